"""Greedy's answer to each question that the engine asks."""

from islandsim.policies.forbidden_island.greedy.evaluate import (
    best_place,
    find_errand,
    sum_detours,
    survey_hands,
    survey_key_tiles,
    survey_risks,
)
from islandsim.policies.forbidden_island.greedy.memory import FIRST_DEED, Memory
from islandsim.policies.forbidden_island.greedy.reactions import before_flood, evacuation, shed_card
from islandsim.policies.forbidden_island.greedy.search import (
    best_job,
    better_by_helicopter,
    jobs_at,
    list_jobs,
    plan_route,
)
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.policies.forbidden_island.special_cards import finishing_move, lift
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import below, first, has, only, size
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import drowning, steps, swim_reach, tiles_per_shoring
from islandsim.simulator.forbidden_island.rules import FAR, Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import must_discard

NO_PLAN = 0


@inlined
def _shore(rules: Rules, state: State, memory: Memory, tile: int, here: int) -> int:
    """Shore up `tile`; the engineer adds the best others in reach."""
    tiles, others = only(tile), here & below(FIRST_DEED)
    while others & ~tiles and size(tiles) < tiles_per_shoring(rules, state.ability[state.active]):
        tiles |= only(best_job(memory.jobs, others & ~tiles))
        memory.plan.is_final = False
    memory.plan.chosen &= ~tiles
    return e.on_tiles(e.SHORE, tiles)


@inlined
def _follow_plan(rules: Rules, state: State, memory: Memory) -> int:
    plan, tile = memory.plan, state.pawn[state.active]
    here = jobs_at(rules, state, memory.jobs, tile)
    if here & plan.chosen:
        # Deeds first: shoring up could dry the water through which a navigated diver is to pass.
        deeds = here & plan.chosen & ~below(FIRST_DEED)
        job = best_job(memory.jobs, deeds if deeds else here & plan.chosen)
        if job < FIRST_DEED:
            return _shore(rules, state, memory, job, here)
        plan.turn = NO_PLAN  # a deed changes the errands
        return memory.jobs.deed_move[job - FIRST_DEED]
    if tile == plan.end:
        return e.END
    onward = memory.ways.onward[tile]
    walks = has(steps(rules, state, state.ability[state.active], tile), onward)
    return e.on_tile(e.MOVE if walks else e.FLY, onward)


@inlined
def _plan_holds(rules: Rules, state: State, memory: Memory) -> bool:
    plan, tile = memory.plan, state.pawn[state.active]
    if plan.turn != state.turn_number:
        return False
    if tile == plan.end:
        return plan.chosen != 0 or plan.is_final != 0
    # A diver may have shored up the water that it meant to dive through.
    is_diver = state.ability[state.active] == p.DIVER
    return not is_diver or has(steps(rules, state, p.DIVER, tile), memory.ways.onward[tile]) == 1


@kernel
def _act(rules: Rules, state: State, w: Weights, memory: Memory) -> int:
    if not _plan_holds(rules, state, memory):
        survey_key_tiles(rules, state, memory.prices)
        survey_risks(rules, state, w, memory.prices)
        survey_hands(rules, state, memory.hands)
        list_jobs(rules, state, w, memory)
        plan_route(rules, state, w, memory)
        memory.plan.turn = state.turn_number
        if state.held[p.HELICOPTER] and state.captured != p.ALL_TREASURES:
            goal = better_by_helicopter(rules, state, w, memory)
            if goal:
                memory.plan.turn = NO_PLAN
                return lift(state, only(state.active), first(goal))
    return _follow_plan(rules, state, memory)


@kernel
def _swim(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> int:
    survey_key_tiles(rules, state, memory.prices)
    survey_hands(rules, state, memory.hands)
    find_errand(rules, state, w, memory, seat)
    tile, _ = best_place(rules, state, w, memory, seat, swim_reach(rules, state, seat))
    return e.on_tile(e.stem(e.SWIM, seat, 0), tile)


@inlined
def choose(rules: Rules, state: State, w: Weights, memory: Memory, _rng: Stream) -> int:
    if state.captured == p.ALL_TREASURES and state.awaits == state.phase:
        move = finishing_move(state)
        if move != e.PASS:
            return move
    if state.awaits == p.TREASURE_DRAW:
        return e.PASS
    if state.awaits == p.FLOOD_DRAW and state.draws_left < rules.flood_cards[state.water_level]:
        return e.PASS
    if not memory.detour[FAR]:
        sum_detours(w, memory)
    if state.awaits == p.ACTIONS:
        return _act(rules, state, w, memory)
    if state.awaits == p.FLOOD_DRAW:
        return before_flood(rules, state, w, memory)
    if state.awaits == p.DISCARDING:
        return shed_card(rules, state, w, memory, first(must_discard(rules, state)))
    if state.awaits == p.SWIMMING:
        return _swim(rules, state, w, memory, first(state.swimmers))
    return evacuation(rules, state, w, memory, first(drowning(rules, state)))
