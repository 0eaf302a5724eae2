"""When to play sandbags and helicopters, outside the active player's own route."""

from islandsim.policies.arithmetic import NO_VALUE, pick, scaled
from islandsim.policies.forbidden_island.greedy.evaluate import (
    best_place,
    find_errand,
    keeping_value,
    shoring_value,
    survey_hands,
    survey_key_tiles,
    survey_risks,
    worth,
)
from islandsim.policies.forbidden_island.greedy.memory import Memory
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.policies.forbidden_island.special_cards import fullest_holder, lift
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import first, has, only, rest, size
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.odds import CERTAIN_BITS, flood_chance
from islandsim.simulator.forbidden_island.reach import pawns_on, swim_reach
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@kernel
def _price_in_hand(rules: Rules, state: State, w: Weights, card: int, price: int) -> int:
    is_full = state.hand_size[fullest_holder(state, card)] >= rules.hand_limit
    return scaled(price, w.special_in_full_hand) if is_full else price


@kernel
def helicopter_price(rules: Rules, state: State, w: Weights) -> int:
    """What a lift must gain to be worth the card. The last one is needed to win."""
    price = w.spare_helicopter
    if state.held[p.HELICOPTER] == 1:
        price = pick(w.last_helicopter_by_captured, size(state.captured))
        price = scaled(price, w.helicopter_in_deck) if state.deck[p.HELICOPTER] else price
    return _price_in_hand(rules, state, w, p.HELICOPTER, price)


@kernel
def evacuation(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> int:
    """Lift everyone on this pawn's tile to the best place for it."""
    here = state.pawn[seat]
    survey_key_tiles(rules, state, memory.prices)
    survey_hands(rules, state, memory.hands)
    find_errand(rules, state, w, memory, seat)
    tile, _ = best_place(rules, state, w, memory, seat, state.land & ~only(here))
    return lift(state, pawns_on(state, here), tile)


@kernel
def _trapped_seat(rules: Rules, state: State, w: Weights) -> int:
    """A seat that is likely to drown in this flood, or the number of players if there is none."""
    for seat in range(state.players):
        tile = state.pawn[seat]
        cut_off = has(state.flooded, tile) and not rules.adjacent[tile] & state.land
        would_drown = cut_off and not swim_reach(rules, state, seat)
        if would_drown and flood_chance(state, tile, state.draws_left) > w.airlift_chance:
            return seat
    return state.players


@kernel
def _sandbag_before_flood(rules: Rules, state: State, w: Weights, memory: Memory) -> int:
    survey_key_tiles(rules, state, memory.prices)
    move, best = e.PASS, _price_in_hand(rules, state, w, p.SANDBAGS, w.keep_sandbags)
    tiles = state.flooded & (memory.prices.shrines | only(state.landing) | rules.adjacent[state.landing])
    while tiles:
        tile = first(tiles)
        loss = worth(rules, state, w, memory.prices, tile) * flood_chance(state, tile, state.draws_left)
        value = scaled(loss, w.sandbag_now) >> CERTAIN_BITS
        if value > best:
            move, best = e.on_tile(e.stem(e.SANDBAG, fullest_holder(state, p.SANDBAGS), 0), tile), value
        tiles = rest(tiles)
    return move


@inlined
def before_flood(rules: Rules, state: State, w: Weights, memory: Memory) -> int:
    """A special card to play before a turn's first flood card, or PASS."""
    move = _sandbag_before_flood(rules, state, w, memory) if state.held[p.SANDBAGS] else e.PASS
    if move != e.PASS or rules.helicopter_rescue:
        return move
    seat = _trapped_seat(rules, state, w)
    if seat == state.players:
        return e.PASS
    if state.held[p.SANDBAGS]:
        return e.on_tile(e.stem(e.SANDBAG, fullest_holder(state, p.SANDBAGS), 0), state.pawn[seat])
    return evacuation(rules, state, w, memory, seat) if size(state.land) > 1 else e.PASS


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
