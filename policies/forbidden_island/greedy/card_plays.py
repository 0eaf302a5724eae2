"""The best play of a special card of each effect, and what it gains. reactions.py decides when to play one.

A *play* is a move with its gain in points. Its move is a discard if the card can do no good.
`memory.key_tiles` must be up to date.
"""

from islandsim.policies.arithmetic import lookup, ranked, unranked, value_if
from islandsim.policies.forbidden_island.greedy import evaluate
from islandsim.policies.forbidden_island.greedy.memory import KeyTiles, Memory
from islandsim.policies.forbidden_island.greedy.weights import MAX_POINTS, Weights
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, has, members, size
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.legality import is_available
from islandsim.simulator.forbidden_island.odds import CERTAIN_BITS, flood_chance
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import flood_draws

Play = tuple[int, int]
# The *price* of a designer's own card is what it must gain to be played, and what it costs to discard it.
LIFT_PRICE = 200
SWAP_PRICE = 50
RAISE_PRICE = 100
SKIP_PRICE = 5  # for each flood card skipped
ACTION_PRICE = 70  # for each action added
LOWER_WATER_PRICE = 400
WILD_PRICE = MAX_POINTS  # it can stand for any treasure card, so those are discarded first


@kernel
def price(rules: Rules, w: Weights, card: int) -> int:
    """The price of one of the designer's own cards that is not blank."""
    effect = rules.effect[card]
    if effect == p.SKIP_FLOODS or effect == p.EXTRA_ACTIONS:
        return rules.effect_size[card] * (SKIP_PRICE if effect == p.SKIP_FLOODS else ACTION_PRICE)
    if effect == p.LIFT_PAWNS or effect == p.SWAP_PAWNS:
        return LIFT_PRICE if effect == p.LIFT_PAWNS else SWAP_PRICE
    if effect == p.RAISE_TILE or effect == p.LOWER_WATER:
        return RAISE_PRICE if effect == p.RAISE_TILE else LOWER_WATER_PRICE
    return w.keep_sandbags if effect == p.SHORE_UP else WILD_PRICE


@kernel
def with_more_tiles(rules: Rules, state: State, w: Weights, memory: Memory, move: int) -> Play:
    """A card's shoring of one tile, with the best others that its size allows, and the gain from those."""
    gain = 0
    for _ in range(min(rules.effect_size[e.card_played(move)], size(state.flooded)) - 1):
        evaluate.estimate_risks(rules, state, w, memory)
        best = 0
        for tile in members(state.flooded & ~e.tiles_of(move)):
            best = max(best, ranked(evaluate.shoring_value(rules, state, w, memory, tile), tile))
        value, tile = unranked(best)
        move, gain = e.on_tile(move, tile), gain + value
    return move, gain


@kernel
def best_shoring(rules: Rules, state: State, w: Weights, memory: Memory, holder: int, card: int) -> Play:
    """Shore up the tiles that are most worth it."""
    if not state.flooded:
        return e.pack(e.DISCARD, holder, card), -1
    evaluate.estimate_risks(rules, state, w, memory)
    chosen, best = 0, -1
    for tile in members(state.flooded):
        value = evaluate.shoring_value(rules, state, w, memory, tile)
        chosen = tile if value > best else chosen
        best = max(best, value)
    move, gain = with_more_tiles(rules, state, w, memory, e.on_tile(e.play(card, holder, 0), chosen))
    return move, best + gain


@kernel
def best_lift(rules: Rules, state: State, w: Weights, memory: Memory, holder: int, card: int) -> Play:
    """Lift one pawn to one of its goals."""
    evaluate.summarize_hands(rules, state, memory.hands)
    move, best = e.pack(e.DISCARD, holder, card), 0
    for seat in range(state.players):
        evaluate.find_goals(rules, state, w, memory, seat)
        goals = bit(memory.goals.shrine) | bit(memory.goals.partner) | bit(state.landing)
        tile, gain = evaluate.best_tile(rules, state, w, memory, seat, goals & ~bit(state.pawn[seat]))
        if gain > best:
            move, best = e.on_tile(e.play(card, holder, bit(seat)), tile), gain
    return move, best


@kernel
def _best_swap(rules: Rules, state: State, w: Weights, memory: Memory, holder: int, card: int) -> Play:
    """Swap the two pawns that gain most by it, together."""
    evaluate.summarize_hands(rules, state, memory.hands)
    move, best = e.pack(e.DISCARD, holder, card), 0
    for seat in range(state.players):
        for other in range(seat):  # two pawns on one tile gain nothing
            gain = evaluate.gain_from_moving(rules, state, w, memory, seat, state.pawn[other], other)
            gain += evaluate.gain_from_moving(rules, state, w, memory, other, state.pawn[seat], seat)
            if gain > best:
                move, best = e.play(card, holder, bit(seat) | bit(other)), gain
    return move, best


@inlined
def _raising_value(rules: Rules, state: State, w: Weights, key_tiles: KeyTiles, tile: int) -> int:
    """What a sunk tile would be worth: what it would cost to lose, and more as a pawn's only way out."""
    value = evaluate.sinking_cost(rules, state, w, key_tiles, tile)
    if has(rules.adjacent[state.landing], tile):
        value += lookup(w.beside_landing, size(rules.adjacent[state.landing] & state.land))
    for treasure in range(p.TREASURE_COUNT):
        if has(state.shrines[treasure], tile) and state.wanted and not has(state.captured, treasure):
            is_twin_of_last = state.shrines[treasure] & key_tiles.last_shrines
            value += w.last_shrine if is_twin_of_last else w.shrine_with_dry_twin
    for pawn in members(key_tiles.under_pawns & rules.adjacent[tile]):
        value += value_if(not rules.adjacent[pawn] & state.land, w.danger_by_exits[0])
    return value


@kernel
def _best_raising(rules: Rules, state: State, w: Weights, memory: Memory, holder: int, card: int) -> Play:
    """Raise the sunk tiles that are most worth it."""
    sunk = rules.island & ~state.land
    tiles = gain = 0
    for _ in range(min(rules.effect_size[card], size(sunk))):
        best = 0
        for tile in members(sunk & ~tiles):
            best = max(best, ranked(_raising_value(rules, state, w, memory.key_tiles, tile), tile))
        value, tile = unranked(best)
        tiles, gain = tiles | bit(tile), gain + value
    return e.on_tiles(e.play(card, holder, 0), tiles) if tiles else e.pack(e.DISCARD, holder, card), gain


@kernel
def _skip_floods(rules: Rules, state: State, w: Weights, memory: Memory, holder: int, card: int) -> Play:
    """Skip flood cards. The gain is the expected cost of the tiles that those cards would have sunk."""
    draws = state.draws_left if state.phase == p.FLOOD_DRAW else flood_draws(rules, state)
    if not draws:
        return e.pack(e.DISCARD, holder, card), 0
    gain = 0
    for tile in members(state.flooded):
        saved = flood_chance(state, tile, draws) - flood_chance(state, tile, draws - rules.effect_size[card])
        gain += saved * evaluate.sinking_cost(rules, state, w, memory.key_tiles, tile)
    return e.play(card, holder, 0), gain >> CERTAIN_BITS


@kernel
def best_play(rules: Rules, state: State, w: Weights, memory: Memory, holder: int, card: int) -> Play:
    """The best play of one of the designer's own cards that is not blank."""
    effect = rules.effect[card]
    if effect == p.SHORE_UP:
        return best_shoring(rules, state, w, memory, holder, card)
    if effect == p.LIFT_PAWNS:
        return best_lift(rules, state, w, memory, holder, card)
    if effect == p.SWAP_PAWNS:
        return _best_swap(rules, state, w, memory, holder, card)
    if effect == p.RAISE_TILE:
        return _best_raising(rules, state, w, memory, holder, card)
    if effect == p.SKIP_FLOODS:
        return _skip_floods(rules, state, w, memory, holder, card)
    move = e.play(card, holder, 0)  # lower water and extra actions are worth their price whenever they work
    if is_available(rules, state, move):
        return move, price(rules, w, card)
    return e.pack(e.DISCARD, holder, card), 0
