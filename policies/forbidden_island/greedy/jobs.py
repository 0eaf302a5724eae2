"""List and price what the active player could spend actions on, apart from moving."""

from islandsim.policies.forbidden_island.greedy.errands import best_place, find_errand
from islandsim.policies.forbidden_island.greedy.hands import cards_to_give, gift_value, wanted_kinds
from islandsim.policies.forbidden_island.greedy.memory import FIRST_DEED, JOB_BITS, MAX_DEEDS, Jobs, Memory
from islandsim.policies.forbidden_island.greedy.tiles import shoring_value
from islandsim.policies.forbidden_island.greedy.weights import Weights, scaled
from islandsim.simulator.bits import below, first, only, rest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import navigated_reach, within_arm
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel

ANYWHERE = -1


@inlined
def jobs_at(rules: Rules, state: State, jobs: Jobs, tile: int) -> int:
    shorings = within_arm(rules, state.ability[state.active], tile) & state.flooded
    return shorings | jobs.deeds_at[tile] | jobs.anywhere


@inlined
def _add_deed(jobs: Jobs, move: int, tiles: int, value: int) -> None:
    if value <= 0 or jobs.deeds == MAX_DEEDS:
        return
    job = FIRST_DEED + jobs.deeds
    jobs.deed_move[jobs.deeds] = move
    jobs.rank[job] = value << JOB_BITS | job
    jobs.deeds += 1
    if tiles == ANYWHERE:
        jobs.anywhere |= only(job)
        return
    while tiles:
        jobs.deeds_at[first(tiles)] |= only(job)
        tiles = rest(tiles)


@kernel
def _add_gifts(rules: Rules, state: State, w: Weights, memory: Memory, treasure: int) -> None:
    """The cards of one kind all go to the player who can use them best."""
    giver, receiver, best = state.active, 0, 0
    others = below(state.players) & ~only(giver)
    while others:
        value = gift_value(rules, state, w, memory, (giver, first(others)), treasure)
        receiver = first(others) if value > best else receiver
        best = max(best, value)
        others = rest(others)
    if best:
        where = ANYWHERE if state.ability[giver] == p.MESSENGER else only(state.pawn[receiver])
        for _ in range(cards_to_give(rules, state, giver, receiver, treasure)):
            _add_deed(memory.jobs, e.stem(e.GIVE, receiver, treasure), where, best)


@kernel
def _add_navigations(rules: Rules, state: State, w: Weights, memory: Memory) -> None:
    for seat in range(state.players):
        tiles = 0 if seat == state.active else navigated_reach(rules, state, seat)
        if tiles:
            find_errand(rules, state, w, memory, seat)
            tile, gain = best_place(rules, state, w, memory, seat, tiles)
            _add_deed(
                memory.jobs, e.on_tile(e.stem(e.NAVIGATE, seat, 0), tile), ANYWHERE, scaled(gain, w.navigate)
            )


@kernel
def list_jobs(rules: Rules, state: State, w: Weights, memory: Memory) -> None:
    jobs, flooded = memory.jobs, state.flooded
    while flooded:
        tile = first(flooded)
        jobs.rank[tile] = (shoring_value(rules, state, w, memory.prices, tile) + 1) << JOB_BITS | tile
        flooded = rest(flooded)
    jobs.deeds = jobs.anywhere = 0
    for tile in range(p.MAX_TILES):
        jobs.deeds_at[tile] = 0
    kinds = wanted_kinds(state, state.active)
    while kinds:
        treasure = first(kinds)
        if state.hand[state.active, treasure] >= rules.cards_to_capture:
            _add_deed(jobs, e.stem(e.CAPTURE, 0, treasure), state.shrines[treasure], w.capture + 1)
        else:
            _add_gifts(rules, state, w, memory, treasure)
        kinds = rest(kinds)
    if state.ability[state.active] == p.NAVIGATOR:
        _add_navigations(rules, state, w, memory)
