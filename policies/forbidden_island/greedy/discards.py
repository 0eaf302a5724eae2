"""Over the hand limit: throw away the cheapest card, or play a special one if that costs less."""

from islandsim.policies.arithmetic import NO_VALUE, scaled
from islandsim.policies.forbidden_island.greedy.errands import best_place, find_errand
from islandsim.policies.forbidden_island.greedy.hands import keeping_value, survey_hands
from islandsim.policies.forbidden_island.greedy.memory import Memory
from islandsim.policies.forbidden_island.greedy.specials import helicopter_price
from islandsim.policies.forbidden_island.greedy.tiles import shoring_value, survey_key_tiles, survey_risks
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.simulator.bits import first, only, rest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import kernel


@kernel
def _cheapest_treasure_card(rules: Rules, state: State, w: Weights, seat: int) -> tuple[int, int]:
    """A move and its cost, as are the results below."""
    move, cheapest = e.PASS, -NO_VALUE
    for treasure in range(p.TREASURE_COUNT):
        cost = keeping_value(rules, state, w, seat, treasure) if state.hand[seat, treasure] else -NO_VALUE
        move = e.stem(e.DISCARD, seat, treasure) if cost < cheapest else move
        cheapest = min(cheapest, cost)
    return move, cheapest


@kernel
def _best_sandbag(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> tuple[int, int]:
    survey_risks(rules, state, w, memory.prices)
    move, best, tiles = e.stem(e.DISCARD, seat, p.SANDBAGS), -1, state.flooded
    while tiles:
        value = shoring_value(rules, state, w, memory.prices, first(tiles))
        move = e.on_tile(e.stem(e.SANDBAG, seat, 0), first(tiles)) if value > best else move
        best = max(best, value)
        tiles = rest(tiles)
    return move, scaled(w.keep_sandbags, w.sandbag_instead_of_discard) - best


@kernel
def _best_lift(
    rules: Rules, state: State, w: Weights, memory: Memory, holder: int, price: int
) -> tuple[int, int]:
    survey_hands(rules, state, memory.hands)
    move, best, errand = e.stem(e.DISCARD, holder, p.HELICOPTER), 0, memory.errand
    for seat in range(state.players):
        find_errand(rules, state, w, memory, seat)
        goals = (only(errand.shrine) | only(errand.partner) | only(state.landing)) & ~only(state.pawn[seat])
        tile, gain = best_place(rules, state, w, memory, seat, goals)
        if gain > best:
            move, best = e.on_tile(e.stem(e.LIFT, holder, only(seat)), tile), gain
    return move, price - best


@kernel
def shed_card(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> int:
    move, cheapest = _cheapest_treasure_card(rules, state, w, seat)
    if cheapest == 0:
        return move
    survey_key_tiles(rules, state, memory.prices)
    if state.hand[seat, p.SANDBAGS]:
        other, cost = _best_sandbag(rules, state, w, memory, seat)
        if cost < cheapest:
            move, cheapest = other, cost
    if state.hand[seat, p.HELICOPTER]:
        price = scaled(helicopter_price(rules, state, w), w.keep_helicopter_instead_of_discard)
        other, cost = _best_lift(rules, state, w, memory, seat, price)
        if cost < cheapest:
            move = other
    return move
