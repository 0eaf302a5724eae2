"""Planner's decisions outside its actions: discards, swims, rescues, and special cards before a flood card.

Each looks one move ahead, and takes the move after which the value network's logit of a win is highest.
"""

from islandsim.policies.arithmetic import NO_VALUE
from islandsim.policies.forbidden_island.planner import evaluate as ev
from islandsim.policies.forbidden_island.planner.evaluate import Choice
from islandsim.policies.forbidden_island.planner.memory import Memory
from islandsim.policies.forbidden_island.special_cards import fullest_holder
from islandsim.policies.forbidden_island.value.context import stage_of, update_context
from islandsim.policies.forbidden_island.value.evaluate import accumulate, add_board, add_hands
from islandsim.policies.forbidden_island.value.network import Network, empty_accumulator, logit
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, first, first_n, has, members, without_lowest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards
from islandsim.simulator.forbidden_island.reach import pawns_on, swim_reach
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@inlined
def _better(one: Choice, other: Choice) -> Choice:
    """The choice with the higher value, or the first if they tie."""
    return other if other[0] > one[0] else one


@kernel
def _best_sandbag(
    rules: Rules, state: State, net: Network, memory: Memory, holder: int, tiles: int
) -> Choice:
    """The best use of a sandbags card on one of `tiles`. With no tiles, the choice is to discard it."""
    trial = ev.trial_without_card(rules, state, memory, holder, p.SANDBAGS)
    acc = accumulate(net, rules, trial, memory.evaluator)
    best = (NO_VALUE if tiles else logit(net, acc)), e.pack(e.DISCARD, holder, p.SANDBAGS)
    for tile in members(tiles):
        value = ev.evaluate_shoring(rules, trial, net, memory.evaluator, acc, tile)
        best = _better(best, (value, e.on_tile(e.pack(e.SANDBAG, holder, 0), tile)))
    return best


@kernel
def _best_lift(rules: Rules, state: State, net: Network, memory: Memory, holder: int, seats: int) -> Choice:
    """The best lift of one of `seats` and any companions. If no lift gains, the choice is to discard."""
    trial = ev.trial_without_card(rules, state, memory, holder, p.HELICOPTER)
    acc = accumulate(net, rules, trial, memory.evaluator)
    best = logit(net, acc), e.pack(e.DISCARD, holder, p.HELICOPTER)
    for seat in members(seats):
        elsewhere = state.land & ~bit(state.pawn[seat])
        value, tile = ev.best_pawn_tile(rules, trial, net, memory, acc, seat, elsewhere)
        best = _better(best, (value, e.on_tile(e.pack(e.LIFT, holder, bit(seat)), tile)))
    move = best[1]
    if e.kind_of(move) == e.LIFT and without_lowest(pawns_on(state, state.pawn[first(e.detail_of(move))])):
        return ev.add_passengers(rules, trial, net, memory.evaluator, move)
    return best


@kernel
def choose_discard(rules: Rules, state: State, net: Network, memory: Memory, seat: int) -> int:
    """The move by which a seat over the hand limit loses a card: a discard, or playing a special card."""
    for treasure in range(p.TREASURE_COUNT):
        if has(state.captured, treasure) & (state.hand[seat, treasure] > 0):
            return e.pack(e.DISCARD, seat, treasure)
    update_context(rules, state, memory.evaluator.context, stage_of(rules, state))
    board = add_board(empty_accumulator(net), net, rules, state, memory.evaluator)
    best = NO_VALUE, e.PASS
    for treasure in range(p.TREASURE_COUNT):
        if state.hand[seat, treasure]:
            trial = ev.trial_without_card(rules, state, memory, seat, treasure)
            value = logit(net, add_hands(board, net, rules, trial, memory.evaluator))
            best = _better(best, (value, e.pack(e.DISCARD, seat, treasure)))
    if state.hand[seat, p.SANDBAGS]:
        best = _better(best, _best_sandbag(rules, state, net, memory, seat, state.flooded))
    if state.hand[seat, p.HELICOPTER]:
        best = _better(best, _best_lift(rules, state, net, memory, seat, first_n(state.players)))
    return best[1]


@kernel
def choose_new_tile(rules: Rules, state: State, net: Network, memory: Memory, seat: int, tiles: int) -> int:
    """The best of `tiles` for a pawn whose own tile has sunk."""
    if not without_lowest(tiles):
        return first(tiles)
    update_context(rules, state, memory.evaluator.context, stage_of(rules, state))
    acc = accumulate(net, rules, state, memory.evaluator)
    return ev.best_pawn_tile(rules, state, net, memory, acc, seat, tiles)[1]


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
    update_context(rules, state, memory.evaluator.context, stage_of(rules, state))
    best = ev.evaluate_position(rules, state, net, memory.evaluator), e.PASS
    if may_shore:
        holder = fullest_holder(state, p.SANDBAGS)
        best = _better(best, _best_sandbag(rules, state, net, memory, holder, may_sink))
    if trapped:
        holder = fullest_holder(state, p.HELICOPTER)
        best = _better(best, _best_lift(rules, state, net, memory, holder, trapped))
    return e.PASS if e.kind_of(best[1]) == e.DISCARD else best[1]
