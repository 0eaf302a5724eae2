"""Planner's answer to each question that the engine asks."""

from islandsim.policies.forbidden_island.planner.evaluate import (
    price_turn,
    price_turn_with_capture,
    with_companions,
)
from islandsim.policies.forbidden_island.planner.memory import Memory
from islandsim.policies.forbidden_island.planner.reachability import actions_at, survey_reach
from islandsim.policies.forbidden_island.planner.reactions import before_flood, refuge, shed_card
from islandsim.policies.forbidden_island.planner.search import plan_turn, plans_capture
from islandsim.policies.forbidden_island.special_cards import finishing_move, lift
from islandsim.policies.forbidden_island.value.network import Network
from islandsim.policies.forbidden_island.value.outlook import BEFORE_DRAWS, look_out
from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import first, has, rest
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import spend
from islandsim.simulator.forbidden_island.movegen import is_legal
from islandsim.simulator.forbidden_island.reach import drowning, pawns_on, swim_reach
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import must_discard

NO_PLAN = 0


@kernel
def _next_planned(rules: Rules, state: State, net: Network, memory: Memory) -> int:
    """PASS if the plan is done, or has failed: a diver may have dried the water it meant to dive through."""
    plan = memory.plan
    if plan.turn != state.turn_number or plan.played == plan.length:
        return e.PASS
    move = plan.moves[plan.played]
    plan.played += 1
    if not is_legal(rules, state, move):
        plan.turn = NO_PLAN
        return e.PASS
    if e.kind_of(move) == e.LIFT and rest(pawns_on(state, state.pawn[state.active])):
        copy_record(state, memory.trial)
        spend(rules, memory.trial, e.seat_of(move), p.HELICOPTER, 1)
        return with_companions(rules, memory.trial, net, memory.evaluator, move)[0]
    return move


@inlined
def _think(rules: Rules, state: State, net: Network, memory: Memory) -> None:
    look_out(rules, state, memory.evaluator.outlook, BEFORE_DRAWS)
    survey_reach(rules, state, memory)
    for treasure in range(p.TREASURE_COUNT):
        has_set = (
            state.hand[state.active, treasure] * (1 - has(state.captured, treasure)) >= rules.cards_to_capture
        )
        if has_set and actions_at(state, memory, state.shrines[treasure] & state.land):
            price_turn_with_capture(rules, state, net, memory, treasure)
            plan_turn(rules, state, memory)
            if plans_capture(memory):
                return
    price_turn(rules, state, net, memory)
    plan_turn(rules, state, memory)


@inlined
def _act(rules: Rules, state: State, net: Network, memory: Memory) -> int:
    move = _next_planned(rules, state, net, memory)
    if move == e.PASS and not (memory.plan.turn == state.turn_number and memory.plan.is_whole):
        _think(rules, state, net, memory)
        move = _next_planned(rules, state, net, memory)
    return e.END if move == e.PASS else move


@kernel
def choose(rules: Rules, state: State, net: Network, memory: Memory, _rng: Stream) -> int:
    if state.captured == p.ALL_TREASURES and state.awaits == state.phase:
        move = finishing_move(state)
        if move != e.PASS:
            return move
    if state.awaits == p.ACTIONS:
        return _act(rules, state, net, memory)
    if state.awaits == p.TREASURE_DRAW:
        return _next_planned(rules, state, net, memory)
    if state.awaits == p.FLOOD_DRAW:
        return before_flood(rules, state, net, memory)
    if state.awaits == p.DISCARDING:
        return shed_card(rules, state, net, memory, first(must_discard(rules, state)))
    if state.awaits == p.SWIMMING:
        seat = first(state.swimmers)
        return e.on_tile(
            e.stem(e.SWIM, seat, 0), refuge(rules, state, net, memory, seat, swim_reach(rules, state, seat))
        )
    seat = first(drowning(rules, state))
    return lift(state, pawns_on(state, state.pawn[seat]), refuge(rules, state, net, memory, seat, state.land))
