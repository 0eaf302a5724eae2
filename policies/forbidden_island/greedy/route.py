"""Search the active player's routes outward, ring by ring, keeping the best way to each tile."""

from islandsim.policies.arithmetic import NO_VALUE, UNIT, ranked, scaled, unranked
from islandsim.policies.forbidden_island.greedy.errands import standing_value
from islandsim.policies.forbidden_island.greedy.jobs import jobs_at
from islandsim.policies.forbidden_island.greedy.memory import BEST_JOBS_KEPT, NO_JOB, START, Memory, Ways
from islandsim.policies.forbidden_island.greedy.specials import helicopter_price
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.simulator.bits import first, only, rest
from islandsim.simulator.forbidden_island.reach import can_fly, steps, tiles_per_shoring
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel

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
