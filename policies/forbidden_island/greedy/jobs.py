"""List and price what the active player could spend actions on, apart from moving."""

from islandsim.policies.arithmetic import ranked, scaled, unranked
from islandsim.policies.forbidden_island.greedy.errands import best_place, find_errand
from islandsim.policies.forbidden_island.greedy.hands import cards_to_give, wanted_kinds
from islandsim.policies.forbidden_island.greedy.memory import FIRST_DEED, MAX_DEEDS, Jobs, Memory
from islandsim.policies.forbidden_island.greedy.tiles import shoring_value
from islandsim.policies.forbidden_island.greedy.weights import MOST_POINTS, Weights
from islandsim.simulator.bits import below, first, only, rest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import navigated_reach, within_arm
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel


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
