"""Greedy's decisions outside the actions: swims, rescues, special cards before a flood, and discards."""

from islandsim.policies.arithmetic import NO_VALUE, scaled
from islandsim.policies.forbidden_island.greedy import evaluate
from islandsim.policies.forbidden_island.greedy.memory import Memory
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.policies.forbidden_island.special_cards import fullest_holder, lift
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, has, members, size
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.odds import CERTAIN_BITS, flood_chance
from islandsim.simulator.forbidden_island.reach import pawns_on, swim_reach
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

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
def _sandbag_before_flood(rules: Rules, state: State, w: Weights, memory: Memory) -> int:
    """A sandbag on a shrine, the landing or a tile beside the landing; or PASS if none is worth the card."""
    key_tiles = memory.key_tiles
    evaluate.find_key_tiles(rules, state, key_tiles)
    move, best = e.PASS, evaluate.special_card_cost(rules, state, w, p.SANDBAGS, w.keep_sandbags)
    candidates = key_tiles.shrines | bit(state.landing) | rules.adjacent[state.landing]
    for tile in members(candidates & state.flooded):
        cost = evaluate.sinking_cost(rules, state, w, key_tiles, tile)
        value = scaled(cost * flood_chance(state, tile, state.draws_left), w.sandbag_now) >> CERTAIN_BITS
        if value > best:
            move, best = e.on_tile(e.pack(e.SANDBAG, fullest_holder(state, p.SANDBAGS), 0), tile), value
    return move


@inlined
def before_flood(rules: Rules, state: State, w: Weights, memory: Memory) -> int:
    """A special card to play before a turn's first flood card, or PASS. The team must hold one.

    A key tile comes first. Then a pawn that may drown is saved, unless the rules let a lift wait until then.
    """
    move = _sandbag_before_flood(rules, state, w, memory) if state.held[p.SANDBAGS] else e.PASS
    if move != e.PASS or rules.helicopter_rescue:
        return move
    seat = _trapped_seat(rules, state, w)
    if seat == _NO_SEAT:
        return e.PASS
    if state.held[p.SANDBAGS]:
        return e.on_tile(e.pack(e.SANDBAG, fullest_holder(state, p.SANDBAGS), 0), state.pawn[seat])
    return rescue(rules, state, w, memory, seat) if size(state.land) > 1 else e.PASS


@kernel
def _cheapest_treasure_card(rules: Rules, state: State, w: Weights, seat: int) -> _Option:
    """The discard of the seat's least useful treasure card. Its cost is _IMPOSSIBLE if there is none."""
    move, cheapest = e.PASS, _IMPOSSIBLE
    for treasure in range(p.TREASURE_COUNT):
        if state.hand[seat, treasure]:
            cost = evaluate.discard_cost(rules, state, w, seat, treasure)
            move = e.pack(e.DISCARD, seat, treasure) if cost < cheapest else move
            cheapest = min(cheapest, cost)
    return move, cheapest


@kernel
def _best_sandbag(rules: Rules, state: State, w: Weights, memory: Memory, holder: int) -> _Option:
    """The best use of the holder's sandbags, which are discarded if no tile is flooded."""
    evaluate.estimate_risks(rules, state, w, memory.risks)
    move, best = e.pack(e.DISCARD, holder, p.SANDBAGS), -1
    for tile in members(state.flooded):
        value = evaluate.shoring_value(rules, state, w, memory, tile)
        move = e.on_tile(e.pack(e.SANDBAG, holder, 0), tile) if value > best else move
        best = max(best, value)
    return move, scaled(w.keep_sandbags, w.sandbag_instead_of_discard) - best


@kernel
def _best_lift(rules: Rules, state: State, w: Weights, memory: Memory, holder: int) -> _Option:
    """The best lift of one pawn to one of its goals. The holder's helicopter is discarded if none gains."""
    evaluate.summarize_hands(rules, state, memory.hands)
    move, best = e.pack(e.DISCARD, holder, p.HELICOPTER), 0
    for seat in range(state.players):
        evaluate.find_goals(rules, state, w, memory, seat)
        goals = bit(memory.goals.shrine) | bit(memory.goals.partner) | bit(state.landing)
        tile, gain = evaluate.best_tile(rules, state, w, memory, seat, goals & ~bit(state.pawn[seat]))
        if gain > best:
            move, best = e.on_tile(e.pack(e.LIFT, holder, bit(seat)), tile), gain
    cost = scaled(evaluate.helicopter_cost(rules, state, w), w.keep_helicopter_instead_of_discard)
    return move, cost - best


@kernel
def discard_or_play(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> int:
    """The cheapest move that takes a card out of a hand over the limit: a discard, or a special card."""
    move, cheapest = _cheapest_treasure_card(rules, state, w, seat)
    if cheapest == 0:
        return move
    evaluate.find_key_tiles(rules, state, memory.key_tiles)
    if state.hand[seat, p.SANDBAGS]:
        other, cost = _best_sandbag(rules, state, w, memory, seat)
        if cost < cheapest:
            move, cheapest = other, cost
    if state.hand[seat, p.HELICOPTER]:
        other, cost = _best_lift(rules, state, w, memory, seat)
        if cost < cheapest:
            move = other
    return move
