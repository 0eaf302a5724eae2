"""Greedy's *shortcuts*: the moves in a turn that the route search does not know.

They are a flight that is not like the pilot's, a move with passengers, and a designer's own card that lifts,
swaps or adds actions. Each leaves the active pawn on some tile with some actions, so each is judged by the
best route from there, less a *price* in points for what it uses up. The printed game has none.
"""

from islandsim.policies.arithmetic import scaled
from islandsim.policies.forbidden_island.greedy import card_plays, evaluate, search
from islandsim.policies.forbidden_island.greedy.memory import ROOT, Memory
from islandsim.policies.forbidden_island.greedy.task_list import tasks_at
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.policies.forbidden_island.special_cards import fullest_holder
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, members
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island import reach
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

LAST_FLIGHT_PRICE = 500  # in points. It is divided by the number of flights that the role has left
SLOW_FLIGHT_PRICE = 50  # for each action that a flight takes beyond the first
PASSENGER_FACTOR = 12  # on what the other pawns gain by a shortcut


@inlined
def _origin(state: State) -> int:
    """Where a shortcut's route begins: on the pawn's tile, unless a task there would end the turn."""
    return state.pawn[state.active] if state.actions_left > 1 else ROOT


@inlined
def _targets(state: State, memory: Memory) -> int:
    """The tiles that are worth a flight or a lift."""
    return (search.flight_targets(memory) | bit(state.landing)) & ~bit(state.pawn[state.active])


@kernel
def _try(
    rules: Rules, state: State, w: Weights, memory: Memory, move: int, tile: int, actions: int, price: int
) -> None:
    """Keep a shortcut, which leaves the pawn on `tile` with some actions, if it is the best so far."""
    best = memory.shortcut
    evaluate.find_goals(rules, state, w, memory, state.active)
    search.plan_route(rules, state, w, memory, _origin(state), tile, actions)
    if memory.plan.value - price > best.value:
        best.move, best.value, best.tile, best.actions = move, memory.plan.value - price, tile, actions


@kernel
def _try_flights(rules: Rules, state: State, w: Weights, memory: Memory, targets: int) -> None:
    cost = reach.active_traits(rules, state).flight_cost
    actions = state.actions_left - cost
    price = LAST_FLIGHT_PRICE // state.flights_left[state.active] + SLOW_FLIGHT_PRICE * max(cost - 1, 0)
    for tile in members(targets):
        _try(rules, state, w, memory, e.on_tile(e.FLY, tile), tile, actions, price)


@kernel
def _try_carrying(rules: Rules, state: State, w: Weights, memory: Memory) -> None:
    traits = reach.active_traits(rules, state)
    for tile in members(reach.move_reach(rules, state, traits, state.pawn[state.active])):
        seats, gain = evaluate.willing_passengers(rules, state, w, memory, state.active, tile, traits.carries)
        if seats:
            move = e.on_tile(e.pack(e.CARRY, 0, seats), tile)
            _try(rules, state, w, memory, move, tile, state.actions_left - 1, -scaled(gain, PASSENGER_FACTOR))


@kernel
def _try_lifts(rules: Rules, state: State, w: Weights, memory: Memory, card: int, targets: int) -> None:
    places = rules.effect_size[card] - 1
    for tile in members(targets):
        seats, gain = evaluate.willing_passengers(rules, state, w, memory, state.active, tile, places)
        move = e.on_tile(e.play(card, fullest_holder(state, card), seats | bit(state.active)), tile)
        price = card_plays.price(rules, w, card) - scaled(gain, PASSENGER_FACTOR)
        _try(rules, state, w, memory, move, tile, state.actions_left, price)


@kernel
def _try_swaps(rules: Rules, state: State, w: Weights, memory: Memory, card: int, targets: int) -> None:
    here = state.pawn[state.active]
    for seat in range(state.players):
        tile = state.pawn[seat]
        if targets & bit(tile):
            gain = evaluate.gain_from_moving(rules, state, w, memory, seat, here, state.active)
            move = e.play(card, fullest_holder(state, card), bit(seat) | bit(state.active))
            _try(
                rules,
                state,
                w,
                memory,
                move,
                tile,
                state.actions_left,
                card_plays.price(rules, w, card) - gain,
            )


@kernel
def _try_extra_actions(rules: Rules, state: State, w: Weights, memory: Memory, card: int) -> None:
    """Such a card waits for the turn's last action, when it is clearest what more actions would bring."""
    if state.actions_left == 1:
        move = e.play(card, fullest_holder(state, card), 0)
        actions = min(1 + rules.effect_size[card], p.MAX_ACTIONS)
        _try(
            rules, state, w, memory, move, state.pawn[state.active], actions, card_plays.price(rules, w, card)
        )


@inlined
def _try_all(rules: Rules, state: State, w: Weights, memory: Memory) -> None:
    traits, here = reach.active_traits(rules, state), state.pawn[state.active]
    targets = _targets(state, memory)
    # To swap with the partner would bring it no nearer.
    swaps = state.land & ~bit(here) & ~(bit(memory.goals.partner) if memory.goals.partner_priority else 0)
    if reach.can_fly(rules, state) and not evaluate.flies_like_pilot(traits):
        _try_flights(rules, state, w, memory, targets)
    if traits.carries and reach.pawns_on(state, here) != bit(state.active):
        _try_carrying(rules, state, w, memory)
    for card in members(state.own_cards):
        if rules.effect[card] == p.LIFT_PAWNS:
            _try_lifts(rules, state, w, memory, card, targets)
        elif rules.effect[card] == p.SWAP_PAWNS:
            _try_swaps(rules, state, w, memory, card, swaps)
        elif rules.effect[card] == p.EXTRA_ACTIONS:
            _try_extra_actions(rules, state, w, memory, card)


@kernel
def best_shortcut(rules: Rules, state: State, w: Weights, memory: Memory, lift: int, lift_gain: int) -> int:
    """The shortcut to take now, or else `lift`: a helicopter's, which beats the plan by `lift_gain`, or PASS.

    A plan must just have been made. After a PASS, its next move is the one to make. If a shortcut is best but
    a task on the pawn's own tile comes before it, that task becomes the whole plan.
    """
    best, plan, here = memory.shortcut, memory.plan, state.pawn[state.active]
    best.move, best.value = e.PASS, plan.value + lift_gain
    _try_all(rules, state, w, memory)
    evaluate.find_goals(rules, state, w, memory, state.active)
    if best.move == e.PASS:
        search.plan_route(rules, state, w, memory, ROOT, here, state.actions_left)
        return lift
    if _origin(state) == ROOT:
        return best.move
    search.plan_route(rules, state, w, memory, here, best.tile, best.actions)
    plan.tasks &= tasks_at(state, reach.active_traits(rules, state), memory.tasks, here)
    plan.end = here
    return e.PASS if plan.tasks else best.move
