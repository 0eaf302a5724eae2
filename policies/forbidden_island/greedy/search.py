"""List and price what the active player could spend actions on, apart from moving."""

from islandsim.policies.arithmetic import NO_VALUE, UNIT, ranked, scaled, unranked
from islandsim.policies.forbidden_island.greedy.evaluate import (
    best_place,
    cards_to_give,
    find_errand,
    shoring_value,
    standing_value,
    wanted_kinds,
)
from islandsim.policies.forbidden_island.greedy.memory import (
    BEST_JOBS_KEPT,
    FIRST_DEED,
    MAX_DEEDS,
    NO_JOB,
    START,
    Jobs,
    Memory,
    Ways,
)
from islandsim.policies.forbidden_island.greedy.reactions import helicopter_price
from islandsim.policies.forbidden_island.greedy.weights import MOST_POINTS, Weights
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import below, first, only, rest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import (
    can_fly,
    navigated_reach,
    steps,
    tiles_per_shoring,
    within_arm,
)
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@inlined
def jobs_at(rules: Rules, state: State, jobs: Jobs, tile: int) -> int:
    shorings = within_arm(rules, state.ability[state.active], tile) & state.flooded
    return shorings | jobs.deeds_at[tile] | jobs.anywhere


@inlined
def best_job(jobs: Jobs, choice: int) -> int:
    best = 0
    while choice:
        best = max(best, jobs.rank[first(choice)])
        choice = rest(choice)
    return unranked(best)[1]


@inlined
def _new_deed(jobs: Jobs, move: int, value: int) -> int:
    """The set of the one new job, or an empty set if it is worthless or there is no room."""
    if value <= 0 or jobs.deeds == MAX_DEEDS:
        return 0
    job = FIRST_DEED + jobs.deeds
    jobs.deed_move[jobs.deeds] = move
    jobs.rank[job] = ranked(min(value, MOST_POINTS), job)
    jobs.deeds += 1
    return only(job)


@inlined
def _add_card_deeds(rules: Rules, state: State, w: Weights, memory: Memory, treasure: int) -> None:
    """Capture with this kind, or give all of it to the player who can use it best."""
    jobs, mine = memory.jobs, state.hand[state.active, treasure]
    value, receiver = unranked(memory.errand.best_gift[treasure])
    if mine >= rules.cards_to_capture:
        deed = _new_deed(jobs, e.stem(e.CAPTURE, 0, treasure), w.capture + 1)
        jobs.deeds_at[first(state.shrines[treasure])] |= deed
        jobs.deeds_at[first(rest(state.shrines[treasure]))] |= deed
    elif value:
        for _ in range(cards_to_give(rules, mine, state.hand[receiver, treasure])):
            deed = _new_deed(jobs, e.stem(e.GIVE, receiver, treasure), value)
            jobs.deeds_at[state.pawn[receiver]] |= deed
            jobs.anywhere |= deed * (state.ability[state.active] == p.MESSENGER)


@kernel
def _add_navigations(rules: Rules, state: State, w: Weights, memory: Memory) -> None:
    others = below(state.players) & ~only(state.active)
    while others:
        seat = first(others)
        find_errand(rules, state, w, memory, seat)
        tile, gain = best_place(rules, state, w, memory, seat, navigated_reach(rules, state, seat))
        move = e.on_tile(e.stem(e.NAVIGATE, seat, 0), tile)
        memory.jobs.anywhere |= _new_deed(memory.jobs, move, scaled(max(gain, 0), w.navigate))
        others = rest(others)


@kernel
def list_jobs(rules: Rules, state: State, w: Weights, memory: Memory) -> None:
    """Price every job, and leave the active player's errand in memory."""
    jobs, flooded = memory.jobs, state.flooded
    jobs.best_shoring = ranked(0, state.landing)
    while flooded:
        tile = first(flooded)
        jobs.rank[tile] = ranked(shoring_value(rules, state, w, memory.prices, tile) + 1, tile)
        jobs.best_shoring = max(jobs.best_shoring, jobs.rank[tile])
        flooded = rest(flooded)
    jobs.deeds = jobs.anywhere = 0
    for tile in range(p.MAX_TILES):
        jobs.deeds_at[tile] = 0
    if state.ability[state.active] == p.NAVIGATOR:
        _add_navigations(rules, state, w, memory)
    find_errand(rules, state, w, memory, state.active)
    kinds = wanted_kinds(memory.hands, state.active)
    while kinds:
        _add_card_deeds(rules, state, w, memory, first(kinds))
        kinds = rest(kinds)


Ranks = tuple[int, int, int]
_JOBS_PER_PASS = 3  # a step seldom brings more into reach, so the loop's one branch is predictable


@inlined
def _insert(ranks: Ranks, rank: int) -> Ranks:
    best, second, third = ranks
    return max(best, rank), min(best, max(second, rank)), min(second, max(third, rank))


@inlined
def _work_value(ranks: Ranks, actions: int, doubling: int) -> int:
    """The best jobs that fit the actions; the engineer gets the next one too, at the factor `doubling`."""
    best, second, third = ranks
    second_share = doubling if actions == 1 else UNIT
    third_share = 0 if actions == 1 else doubling if actions == 2 else UNIT
    return unranked(best + scaled(second, second_share) + scaled(third, third_share))[0]


@inlined
def _arrive(
    rules: Rules, state: State, w: Weights, memory: Memory, step: tuple[int, int], actions: int
) -> int:
    """Extend a way by a step, with `actions` left for jobs. Returns the value of ending there."""
    ways, (origin, tile) = memory.ways, step
    new = jobs_at(rules, state, memory.jobs, tile) & ~ways.jobs[origin]
    ways.came_from[tile], ways.jobs[tile] = origin, ways.jobs[origin] | new
    ranks = ways.best[origin, 0], ways.best[origin, 1], ways.best[origin, 2]
    while True:
        for _ in range(_JOBS_PER_PASS):
            ranks = _insert(ranks, memory.jobs.rank[first(new | only(NO_JOB))])
            new = rest(new)
        if not new:
            break
    ways.best[tile, 0], ways.best[tile, 1], ways.best[tile, 2] = ranks
    doubling = w.second_shoring * (tiles_per_shoring(rules, state.ability[state.active]) > 1)
    ways.work[tile] = _work_value(ranks, actions, doubling)
    return ways.work[tile] + standing_value(rules, state, w, memory, state.active, tile)


@inlined
def _best_origin(ways: Ways, origins: int) -> int:
    """The better of the first two ways in. There are seldom more."""
    one, other = first(origins), first(rest(origins) | origins * (rest(origins) == 0))
    return unranked(max(ranked(ways.work[one], one), ranked(ways.work[other], other)))[1]


@inlined
def _search_ring(
    rules: Rules, state: State, w: Weights, memory: Memory, rings: tuple[int, int], actions: int
) -> tuple[int, int]:
    """Reach the second ring from the first. Returns its best end, ranked, and all a step beyond it."""
    inner, ring = rings
    best, beyond, is_leap = ranked(NO_VALUE, 0), 0, rest(inner) == 0
    while ring:
        tile = first(ring)
        onward = steps(rules, state, state.ability[state.active], tile)
        origin = _best_origin(memory.ways, inner & (onward | -1 * is_leap))
        best = max(best, ranked(_arrive(rules, state, w, memory, (origin, tile), actions), tile))
        beyond |= onward
        ring = rest(ring)
    return best, beyond


@inlined
def _adopt(state: State, memory: Memory) -> None:
    """Trace the way to the plan's end, and choose the jobs to do on it."""
    plan, ways, actions = memory.plan, memory.ways, state.actions_left
    tile = plan.end
    while ways.came_from[tile] != START:
        ways.onward[ways.came_from[tile]] = tile
        tile, actions = ways.came_from[tile], actions - 1
    plan.chosen, plan.is_final = 0, actions <= BEST_JOBS_KEPT
    for place in range(BEST_JOBS_KEPT):
        rank = ways.best[plan.end, place]
        plan.chosen |= ((rank > 0) & (place < actions)) << unranked(rank)[1]


@inlined
def _last_step(rules: Rules, state: State, w: Weights, memory: Memory, rings: tuple[int, int]) -> int:
    """The best end in a ring that takes every action to reach, ranked."""
    inner, ring = rings
    best = ranked(NO_VALUE, 0)
    while ring:
        best = max(
            best, ranked(standing_value(rules, state, w, memory, state.active, first(ring)), first(ring))
        )
        ring = rest(ring)
    tile = unranked(best)[1]
    origins = inner & steps(rules, state, state.ability[state.active], tile)
    memory.ways.came_from[tile] = first(origins if origins else inner)
    return best


@inlined
def _flight_goals(state: State, memory: Memory) -> int:
    """The few tiles worth flying to: the errand's, and the one most in need of shoring up."""
    return (
        only(memory.errand.shrine) | only(memory.errand.partner) | only(unranked(memory.jobs.best_shoring)[1])
    )


@kernel
def plan_route(rules: Rules, state: State, w: Weights, memory: Memory) -> None:
    """Plan the rest of the turn. A pilot who can still fly needs only one step to get anywhere."""
    inner, ring, unseen = only(START), only(state.pawn[state.active]), state.land
    flights = (_flight_goals(state, memory) | only(state.landing)) * can_fly(rules, state)
    best, actions = ranked(NO_VALUE, 0), state.actions_left
    while ring and actions:
        end, beyond = _search_ring(rules, state, w, memory, (inner, ring), actions)
        best = max(best, end + ranked(actions * w.step, 0))
        unseen &= ~ring
        inner, ring, actions = ring, (beyond | flights) & unseen, actions - 1
        unseen *= flights == 0
    if ring:
        best = max(best, _last_step(rules, state, w, memory, (inner, ring)))
    memory.plan.value, memory.plan.end = unranked(best)
    _adopt(state, memory)


@kernel
def better_by_helicopter(rules: Rules, state: State, w: Weights, memory: Memory) -> int:
    """A set with the tile, if any, to which a lift beats the plan."""
    here = state.pawn[state.active]
    to_beat = memory.plan.value - state.actions_left * w.step + helicopter_price(rules, state, w)
    goals, better = _flight_goals(state, memory) & ~only(here), 0
    while goals:
        value = _arrive(rules, state, w, memory, (here, first(goals)), state.actions_left)
        better = only(first(goals)) if value > to_beat else better
        to_beat = max(to_beat, value)
        goals = rest(goals)
    return better
