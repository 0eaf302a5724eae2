"""Planner's decisions outside its actions: discards, swims, rescues, and special cards before a flood card.

Each looks one move ahead, and takes the move after which the value network's logit of a win is highest.
"""

from islandsim.policies.arithmetic import NO_VALUE
from islandsim.policies.forbidden_island.planner import evaluate as ev
from islandsim.policies.forbidden_island.planner import one_ply
from islandsim.policies.forbidden_island.planner.evaluate import Choice
from islandsim.policies.forbidden_island.planner.memory import Memory
from islandsim.policies.forbidden_island.planner.one_ply import better
from islandsim.policies.forbidden_island.special_cards import fullest_holder
from islandsim.policies.forbidden_island.value.context import stage_of, update_context
from islandsim.policies.forbidden_island.value.evaluate import (
    accumulate,
    add_board,
    add_dangers_and_cards,
    add_hands,
    common_rows,
)
from islandsim.policies.forbidden_island.value.network import LOGIT_SCALE, Network, empty_accumulator, logit
from islandsim.simulator.compiler.intrinsics import short_range
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.simd import Vector
from islandsim.simulator.core.bits import bit, bit_if, first, first_n, has, members, set_of, without_lowest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards
from islandsim.simulator.forbidden_island.reach import pawns_on, swim_reach
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

# The effects that are considered before a treasure card. The water must fall before the floods are counted.
_BEFORE_TREASURE = set_of((p.LOWER_WATER, p.RAISE_TILE, p.SWAP_PAWNS))
_LIFT_MARGIN = LOGIT_SCALE // 7  # a lift that nothing forces must gain this, as the best of many is overrated


@kernel
def _update_context(rules: Rules, state: State, memory: Memory) -> None:
    update_context(rules, state, memory.evaluator.context, stage_of(rules, state))


@kernel
def _best_sandbag(
    rules: Rules, state: State, net: Network, memory: Memory, common: Vector, holder: int, tiles: int
) -> Choice:
    """The best use of a sandbags card on one of `tiles`. With no tiles, the choice is to discard it.

    `common` is what `common_rows` sums for `state`.
    """
    trial = ev.trial_without_card(rules, state, memory, holder, p.SANDBAGS)
    acc = add_dangers_and_cards(common, net, rules, trial, memory.evaluator)
    best = (NO_VALUE if tiles else logit(net, acc)), e.pack(e.DISCARD, holder, p.SANDBAGS)
    for tile in members(tiles):
        value = ev.evaluate_shoring(rules, trial, net, memory.evaluator, acc, tile)
        best = better(best, (value, e.on_tile(e.pack(e.SANDBAG, holder, 0), tile)))
    if tiles and rules.effect_size[p.SANDBAGS] > 1:
        best = one_ply.with_more_tiles(rules, state, net, memory, best)
        _update_context(rules, state, memory)
    return best


@kernel
def _best_lift(
    rules: Rules, state: State, net: Network, memory: Memory, holder: int, card: int, seats: int
) -> Choice:
    """The best lift of one of `seats` and any companions. If no lift gains, the choice is to discard."""
    trial = ev.trial_without_card(rules, state, memory, holder, card)
    acc = accumulate(net, rules, trial, memory.evaluator)
    best = logit(net, acc), e.pack(e.DISCARD, holder, card)
    for seat in members(seats):
        elsewhere = state.land & ~bit(state.pawn[seat])
        value, tile = ev.best_pawn_tile(rules, trial, net, memory, acc, seat, elsewhere)
        best = better(best, (value, e.on_tile(e.play(card, holder, bit(seat)), tile)))
    move = best[1]
    if e.plays_card(move) and without_lowest(pawns_on(state, state.pawn[first(e.detail_of(move))])):
        return ev.add_passengers(rules, trial, net, memory.evaluator, move)
    return best


@kernel
def _best_own_play(
    rules: Rules, state: State, net: Network, memory: Memory, holder: int, card: int, seats: int
) -> Choice:
    """The best play of one of the designer's own cards. A lift is for one of `seats`, or is a discard."""
    if rules.effect[card] == p.LIFT_PAWNS:
        return _best_lift(rules, state, net, memory, holder, card, seats)
    best = one_ply.best_play(rules, state, net, memory, holder, card)
    _update_context(rules, state, memory)
    return best


@kernel
def choose_discard(rules: Rules, state: State, net: Network, memory: Memory, seat: int) -> int:
    """The move by which a seat over the hand limit loses a card: a discard, or playing a special card."""
    kinds = 0
    for card in short_range(rules.card_kinds):
        kinds |= bit_if(state.hand[seat, card], card)
    for card in members(kinds):
        if ev.is_useless(rules, state, card):
            return e.pack(e.DISCARD, seat, card)
    _update_context(rules, state, memory)
    board = add_board(empty_accumulator(net), net, rules, state, memory.evaluator)
    best = NO_VALUE, e.PASS
    for card in members(kinds & (p.ALL_TREASURES | state.own_cards)):
        trial = ev.trial_without_card(rules, state, memory, seat, card)
        value = logit(net, add_hands(board, net, rules, trial, memory.evaluator))
        best = better(best, (value, e.pack(e.DISCARD, seat, card)))
    everyone = first_n(state.players)
    if has(kinds, p.SANDBAGS):
        common = common_rows(net, rules, state, memory.evaluator)
        best = better(best, _best_sandbag(rules, state, net, memory, common, seat, state.flooded))
    if has(kinds, p.HELICOPTER):
        best = better(best, _best_lift(rules, state, net, memory, seat, p.HELICOPTER, everyone))
    for card in members(kinds & state.own_cards & rules.playable_cards):
        best = better(best, _best_own_play(rules, state, net, memory, seat, card, everyone))
    return best[1]


@kernel
def choose_new_tile(rules: Rules, state: State, net: Network, memory: Memory, seat: int, tiles: int) -> int:
    """The best of `tiles` for a pawn whose own tile has sunk."""
    if not without_lowest(tiles):
        return first(tiles)
    _update_context(rules, state, memory)
    acc = accumulate(net, rules, state, memory.evaluator)
    return ev.best_pawn_tile(rules, state, net, memory, acc, seat, tiles)[1]


@kernel
def lift_after_actions(rules: Rules, state: State, net: Network, memory: Memory) -> int:
    """A lift of any pawns before the turn's first treasure card, or PASS."""
    _update_context(rules, state, memory)
    holder = fullest_holder(state, p.HELICOPTER)
    best = ev.evaluate_position(rules, state, net, memory.evaluator) + _LIFT_MARGIN, e.PASS
    best = better(best, _best_lift(rules, state, net, memory, holder, p.HELICOPTER, first_n(state.players)))
    return e.PASS if e.kind_of(best[1]) == e.DISCARD else best[1]


@inlined
def _trapped(rules: Rules, state: State, may_sink: int) -> int:
    """The seats that would drown if one of these tiles sank."""
    seats = 0
    for seat in range(state.players):
        if has(may_sink, state.pawn[seat]) and not swim_reach(rules, state, seat):
            seats |= bit(seat)
    return seats


@kernel
def before_flood(rules: Rules, state: State, net: Network, memory: Memory) -> int:
    """A special card to play before the next flood card, or PASS.

    It tries sandbags on the tiles that the card could sink, and a lift for the pawns that it could drown.
    """
    may_sink = next_flood_cards(state) & state.flooded
    may_shore = state.held[p.SANDBAGS] and may_sink
    may_lift = state.held[p.HELICOPTER] and not rules.helicopter_rescue  # else the lift can wait for a rescue
    trapped = _trapped(rules, state, may_sink) if may_lift else 0
    if not may_shore and not trapped:
        return e.PASS
    _update_context(rules, state, memory)
    common = common_rows(net, rules, state, memory.evaluator)
    best = logit(net, add_dangers_and_cards(common, net, rules, state, memory.evaluator)), e.PASS
    if may_shore:
        holder = fullest_holder(state, p.SANDBAGS)
        best = better(best, _best_sandbag(rules, state, net, memory, common, holder, may_sink))
    if trapped:
        holder = fullest_holder(state, p.HELICOPTER)
        best = better(best, _best_lift(rules, state, net, memory, holder, p.HELICOPTER, trapped))
    return e.PASS if e.kind_of(best[1]) == e.DISCARD else best[1]


@kernel
def own_card_before_draw(rules: Rules, state: State, net: Network, memory: Memory) -> int:
    """One of the designer's own cards to play before the next draw, or PASS.

    A card that shores up waits until the next flood card could sink a tile, and a lift until it could drown.
    Lowering the water gains nothing by waiting once none is wasted, and must not wait at the last level.
    """
    for card in members(state.own_cards if state.phase == p.TREASURE_DRAW else 0):
        is_due = state.water_level > min(rules.effect_size[card], max(rules.top_level - 1, 1))
        if rules.effect[card] == p.LOWER_WATER and is_due:
            return e.play(card, fullest_holder(state, card), 0)
    may_sink = next_flood_cards(state) & state.flooded if state.phase == p.FLOOD_DRAW else 0
    trapped = _trapped(rules, state, may_sink)
    effects = _BEFORE_TREASURE if state.phase == p.TREASURE_DRAW else bit(p.SKIP_FLOODS)
    effects |= bit_if(may_sink, p.SHORE_UP) | bit_if(trapped, p.LIFT_PAWNS)
    _update_context(rules, state, memory)
    best = ev.evaluate_position(rules, state, net, memory.evaluator), e.PASS
    for card in members(state.own_cards):
        if has(effects, rules.effect[card]):
            holder = fullest_holder(state, card)
            best = better(best, _best_own_play(rules, state, net, memory, holder, card, trapped))
    return e.PASS if e.kind_of(best[1]) == e.DISCARD else best[1]
