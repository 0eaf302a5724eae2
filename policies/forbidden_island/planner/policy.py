"""Planner's entry point: it follows its plan during the actions, and reacts to everything else."""

from islandsim.policies.forbidden_island.planner import evaluate as ev
from islandsim.policies.forbidden_island.planner import reactions, search
from islandsim.policies.forbidden_island.planner.memory import Memory
from islandsim.policies.forbidden_island.special_cards import finishing_move, lift
from islandsim.policies.forbidden_island.value.card_features import useful_cards
from islandsim.policies.forbidden_island.value.context import BEFORE_DRAWS, update_context
from islandsim.policies.forbidden_island.value.network import Network
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import first, without_lowest
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.legality import is_legal
from islandsim.simulator.forbidden_island.reach import drowning_seats, pawns_on, swim_reach
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import must_discard

NO_PLAN = 0  # the value of `Plan.turn` when there is no plan


@kernel
def _next_planned(rules: Rules, state: State, net: Network, memory: Memory) -> int:
    """The plan's next move, or PASS if the plan is finished or has failed.

    It can fail because a diver has shored up a tile that it meant to dive through.
    """
    plan = memory.plan
    if plan.turn != state.turn_number or plan.played == plan.length:
        return e.PASS
    move = plan.moves[plan.played]
    plan.played += 1
    if not is_legal(rules, state, move):
        plan.turn = NO_PLAN
        return e.PASS
    if e.kind_of(move) == e.LIFT and without_lowest(pawns_on(state, state.pawn[state.active])):
        trial = ev.trial_without_card(rules, state, memory, e.seat_of(move), p.HELICOPTER)
        return ev.add_passengers(rules, trial, net, memory.evaluator, move)[1]
    return move


@inlined
def _make_plan(rules: Rules, state: State, net: Network, memory: Memory) -> None:
    """Plan the rest of the turn. If a capture is in reach, first try a plan that includes it."""
    update_context(rules, state, memory.evaluator.context, BEFORE_DRAWS)
    search.find_reach(rules, state, memory)
    for treasure in range(p.TREASURE_COUNT):
        has_set = useful_cards(state, state.active, treasure) >= rules.cards_to_capture
        if has_set and search.actions_on_arrival(state, memory, state.shrines[treasure] & state.land):
            ev.evaluate_turn_with_capture(rules, state, net, memory, treasure)
            search.plan_turn(rules, state, memory)
            if search.route_captures(memory):
                return
    ev.evaluate_turn(rules, state, net, memory)
    search.plan_turn(rules, state, memory)


@inlined
def _choose_action(rules: Rules, state: State, net: Network, memory: Memory) -> int:
    move = _next_planned(rules, state, net, memory)
    if move == e.PASS and not (memory.plan.turn == state.turn_number and memory.plan.is_complete):
        _make_plan(rules, state, net, memory)
        move = _next_planned(rules, state, net, memory)
    return e.END if move == e.PASS else move


@kernel
def choose(rules: Rules, state: State, net: Network, memory: Memory, _rng: Stream) -> int:
    """Planner's move for whatever the game awaits. It draws no random numbers."""
    if state.captured == p.ALL_TREASURES and state.awaits == state.phase:
        move = finishing_move(state)
        if move != e.PASS:
            return move
    if state.awaits == p.ACTIONS:
        return _choose_action(rules, state, net, memory)
    if state.awaits == p.TREASURE_DRAW:  # a plan may end with a lift after its last action
        return _next_planned(rules, state, net, memory)
    if state.awaits == p.FLOOD_DRAW:
        return reactions.before_flood(rules, state, net, memory)
    if state.awaits == p.DISCARDING:
        return reactions.choose_discard(rules, state, net, memory, first(must_discard(rules, state)))
    if state.awaits == p.SWIMMING:
        seat = first(state.swimmers)
        tile = reactions.choose_new_tile(rules, state, net, memory, seat, swim_reach(rules, state, seat))
        return e.on_tile(e.pack(e.SWIM, seat, 0), tile)
    seat = first(drowning_seats(rules, state))  # only a rescue by helicopter is left
    tile = reactions.choose_new_tile(rules, state, net, memory, seat, state.land)
    return lift(state, pawns_on(state, state.pawn[seat]), tile)
