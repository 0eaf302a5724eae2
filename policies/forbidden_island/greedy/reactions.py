"""Greedy's decisions outside its plan: swims, rescues, when to play special cards, and discards."""

from islandsim.policies.arithmetic import NO_VALUE, scaled
from islandsim.policies.forbidden_island.greedy import card_plays, evaluate
from islandsim.policies.forbidden_island.greedy.memory import Memory
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.policies.forbidden_island.special_cards import fullest_holder, lift
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, first, first_few, has, members, size
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards
from islandsim.simulator.forbidden_island.odds import CERTAIN, CERTAIN_BITS, flood_chance
from islandsim.simulator.forbidden_island.reach import pawns_on, swim_reach
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import flood_draws

SHOWN_SANDBAG_FACTOR = 40  # on a sandbag's gain, for a shown tile that the team can do without
_NO_SEAT = -1
_IMPOSSIBLE = -NO_VALUE  # a cost above every real one
_Option = tuple[int, int]  # a move that takes a card out of a hand, and its cost


@kernel
def _best_refuge(rules: Rules, state: State, w: Weights, memory: Memory, seat: int, tiles: int) -> int:
    """The best of `tiles` for a pawn that must leave its own."""
    evaluate.find_key_tiles(rules, state, memory.key_tiles)
    evaluate.summarize_hands(rules, state, memory.hands)
    evaluate.find_goals(rules, state, w, memory, seat)
    return evaluate.best_tile(rules, state, w, memory, seat, tiles)[0]


@kernel
def swim(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> int:
    """The move by which a pawn on a sunk tile swims to the best tile in reach."""
    tile = _best_refuge(rules, state, w, memory, seat, swim_reach(rules, state, seat))
    return e.on_tile(e.pack(e.SWIM, seat, 0), tile)


@kernel
def rescue(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> int:
    """The move that lifts everyone on this pawn's tile to the best other tile for this pawn."""
    here = state.pawn[seat]
    tile = _best_refuge(rules, state, w, memory, seat, state.land & ~bit(here))
    return lift(state, pawns_on(state, here), tile)


@kernel
def _trapped_seat(rules: Rules, state: State, w: Weights) -> int:
    """A seat that is likely to drown in this flood, or _NO_SEAT."""
    for seat in range(state.players):
        tile = state.pawn[seat]
        is_cut_off = has(state.flooded, tile) and not rules.adjacent[tile] & state.land
        would_drown = is_cut_off and not swim_reach(rules, state, seat)
        if would_drown and flood_chance(state, tile, state.draws_left) > w.airlift_chance:
            return seat
    return _NO_SEAT


@kernel
def _save_trapped_pawn(rules: Rules, state: State, w: Weights, memory: Memory, seat: int, card: int) -> int:
    """Shore up the pawn's tile, or lift it and as many others there as fit, by the card's effect; or PASS."""
    here, holder = state.pawn[seat], fullest_holder(state, card)
    if rules.effect[card] == p.SHORE_UP:
        evaluate.find_key_tiles(rules, state, memory.key_tiles)
        move = e.on_tile(e.play(card, holder, 0), here)
        return card_plays.with_more_tiles(rules, state, w, memory, move)[0]
    if rules.effect[card] != p.LIFT_PAWNS or size(state.land) == 1:
        return e.PASS
    others = first_few(pawns_on(state, here) & ~bit(seat), rules.effect_size[card] - 1)
    tile = _best_refuge(rules, state, w, memory, seat, state.land & ~bit(here))
    return e.on_tile(e.play(card, holder, bit(seat) | others), tile)


@kernel
def _shore_before_flood(rules: Rules, state: State, w: Weights, memory: Memory, card: int) -> int:
    """Shore up a shrine, the landing or a tile beside the landing; or PASS if none is worth the card."""
    key_tiles = memory.key_tiles
    at_risk = state.flooded & next_flood_cards(state) if w.sandbags_wait else state.flooded
    if not at_risk:
        return e.PASS
    evaluate.find_key_tiles(rules, state, key_tiles)
    chosen, best = 0, evaluate.special_card_cost(state, w, card, w.keep_sandbags)
    candidates = key_tiles.shrines | bit(state.landing) | rules.adjacent[state.landing]
    for tile in members(candidates & at_risk):
        cost = evaluate.sinking_cost(rules, state, w, key_tiles, tile)
        chance = flood_chance(state, tile, state.draws_left)
        value = scaled(cost * chance, w.sandbag_now) >> CERTAIN_BITS
        if memory.team.peeks and chance == CERTAIN and not has(evaluate.fatal_tiles(state, key_tiles), tile):
            value = scaled(value, SHOWN_SANDBAG_FACTOR)
        if value > best:
            chosen, best = bit(tile), value
    if not chosen:
        return e.PASS
    move = e.on_tiles(e.play(card, fullest_holder(state, card), 0), chosen)
    return card_plays.with_more_tiles(rules, state, w, memory, move)[0]


@inlined
def is_before_flood(rules: Rules, state: State) -> bool:
    """Whether the turn's first flood card is next. Only shoring up is considered before the others."""
    return state.awaits == p.FLOOD_DRAW and state.draws_left >= flood_draws(rules, state)


@inlined
def before_flood(rules: Rules, state: State, w: Weights, memory: Memory) -> int:
    """Sandbags or a helicopter to play before a flood card, or PASS.

    A key tile comes first. Then a pawn that may drown is saved, unless the rules let a lift wait until then.
    """
    if not w.sandbags_wait and not is_before_flood(rules, state):
        return e.PASS
    move = _shore_before_flood(rules, state, w, memory, p.SANDBAGS) if state.held[p.SANDBAGS] else e.PASS
    if move != e.PASS or rules.helicopter_rescue or not is_before_flood(rules, state):
        return move
    seat = _trapped_seat(rules, state, w)
    card = p.SANDBAGS if state.held[p.SANDBAGS] else p.HELICOPTER
    if seat == _NO_SEAT or not state.held[card]:
        return e.PASS
    return _save_trapped_pawn(rules, state, w, memory, seat, card)


@kernel
def _lower_water(rules: Rules, state: State, card: int) -> int:
    """Lower the water at once, unless some of the card would be wasted and no flood card saved; or PASS."""
    lowered = state.water_level - rules.effect_size[card]
    is_due = lowered >= 1 or rules.flood_cards[1] < rules.flood_cards[state.water_level]
    is_last_level = 1 < state.water_level == rules.top_level
    return e.play(card, fullest_holder(state, card), 0) if is_due or is_last_level else e.PASS


@kernel
def _play_if_worth_price(rules: Rules, state: State, w: Weights, memory: Memory, card: int) -> int:
    """The best play of one of the designer's own cards, or PASS if it gains no more than the card's price."""
    evaluate.find_key_tiles(rules, state, memory.key_tiles)
    move, gain = card_plays.best_play(rules, state, w, memory, fullest_holder(state, card), card)
    return move if gain > card_plays.price(rules, w, card) else e.PASS


@kernel
def _lift_home(rules: Rules, state: State, w: Weights, memory: Memory, card: int) -> int:
    """Once only the escape is left, lift the pawn that gains most, and those with it; or PASS."""
    move = _play_if_worth_price(rules, state, w, memory, card)
    if move == e.PASS:
        return move
    others = pawns_on(state, state.pawn[first(e.detail_of(move))]) & ~e.detail_of(move)
    return e.with_seats(move, first_few(others, rules.effect_size[card] - 1))


@kernel
def _own_card_before_flood(rules: Rules, state: State, w: Weights, memory: Memory, card: int) -> int:
    """The play of one of the designer's own cards before a turn's first flood card, or PASS."""
    effect, move = rules.effect[card], e.PASS
    if effect == p.SHORE_UP:
        move = _shore_before_flood(rules, state, w, memory, card)
    elif effect == p.SKIP_FLOODS or effect == p.RAISE_TILE:
        move = _play_if_worth_price(rules, state, w, memory, card)
    elif effect == p.LIFT_PAWNS and not state.wanted and state.held[p.HELICOPTER]:
        move = _lift_home(rules, state, w, memory, card)
    seat = _trapped_seat(rules, state, w)
    if move != e.PASS or seat == _NO_SEAT:
        return move
    return _save_trapped_pawn(rules, state, w, memory, seat, card)


@kernel
def own_card_now(rules: Rules, state: State, w: Weights, memory: Memory) -> int:
    """One of the designer's own cards to play before this action or draw, or PASS.

    Those that lift, swap or add actions in the active player's turn are left to shortcuts.py.
    """
    for card in members(state.own_cards & rules.playable_cards):
        move = e.PASS
        if rules.effect[card] == p.LOWER_WATER:
            move = _lower_water(rules, state, card)
        elif is_before_flood(rules, state):
            move = _own_card_before_flood(rules, state, w, memory, card)
        elif rules.effect[card] == p.SHORE_UP and state.awaits == p.FLOOD_DRAW and w.sandbags_wait:
            move = _shore_before_flood(rules, state, w, memory, card)
        elif rules.effect[card] == p.RAISE_TILE and state.awaits == p.ACTIONS:
            move = _play_if_worth_price(rules, state, w, memory, card)
        if move != e.PASS:
            return move
    return e.PASS


@kernel
def _cheapest_treasure_card(rules: Rules, state: State, w: Weights, seat: int) -> _Option:
    """The discard of the seat's least useful treasure card. Its cost is _IMPOSSIBLE if there is none."""
    move, cheapest = e.PASS, _IMPOSSIBLE
    team_set = evaluate.smallest_set(state)
    for treasure in range(p.TREASURE_COUNT):
        cost = evaluate.discard_cost(rules, state, w, seat, treasure, team_set)
        cost = cost if state.hand[seat, treasure] else _IMPOSSIBLE
        move = e.pack(e.DISCARD, seat, treasure) if cost < cheapest else move
        cheapest = min(cheapest, cost)
    return move, cheapest


@kernel
def _cheapest_own_card(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> _Option:
    """The cheapest way to be rid of one of the designer's own cards. It is _IMPOSSIBLE if none is held."""
    move, cheapest = e.PASS, _IMPOSSIBLE
    for card in members(state.own_cards):
        if state.hand[seat, card]:
            if evaluate.is_useless(rules, state, card):
                return e.pack(e.DISCARD, seat, card), -_IMPOSSIBLE
            other, gain = card_plays.best_play(rules, state, w, memory, seat, card)
            cost = card_plays.price(rules, w, card) - gain
            if cost < cheapest:
                move, cheapest = other, cost
    return move, cheapest


@kernel
def discard_or_play(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> int:
    """The cheapest move that takes a card out of a hand over the limit: a discard, or a special card."""
    move, cheapest = _cheapest_treasure_card(rules, state, w, seat)
    if cheapest == 0:
        return move
    evaluate.find_key_tiles(rules, state, memory.key_tiles)
    if state.own_cards:
        other, cost = _cheapest_own_card(rules, state, w, memory, seat)
        if cost < cheapest:
            move, cheapest = other, cost
    if state.hand[seat, p.SANDBAGS]:
        other, gain = card_plays.best_shoring(rules, state, w, memory, seat, p.SANDBAGS)
        cost = scaled(w.keep_sandbags, w.sandbag_instead_of_discard) - gain
        if cost < cheapest:
            move, cheapest = other, cost
    if state.hand[seat, p.HELICOPTER]:
        other, gain = card_plays.best_lift(rules, state, w, memory, seat, p.HELICOPTER)
        cost = scaled(evaluate.helicopter_cost(rules, state, w), w.keep_helicopter_instead_of_discard)
        if cost - gain < cheapest:
            move = other
    return move
