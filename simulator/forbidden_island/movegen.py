"""Move generation: list the legal moves, which `legality` defines.

Two kinds of legal move are not listed. One is a flight that costs an action, to a tile that the pawn could
walk to. The other arises when one move may name several tiles in over MAX_WAYS ways, as a role that shores up
three tiles anywhere can. Then only its single tiles are listed, and the list says that it is incomplete.
"""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.bits import bit, members, nth, size, without_lowest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.legality import (
    giveable_cards,
    is_available,
    legal_tiles,
    most_tiles,
)
from islandsim.simulator.forbidden_island.reach import active_traits
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

MAX_ENTRIES = 1024  # six players who each hold a helicopter, all on one tile, take 378
MAX_WAYS = 400  # five tiles out of the nine around an explorer make 381


class MoveList(Record):
    """The legal moves in short form. An entry is a stem and a set of tiles, with one move for each tile."""

    moves: int  # how many moves the entries stand for, in all
    entries: int  # how many entries are in use
    is_complete: int  # 0 if some moves were too many to list
    cursor: int  # the entry at which `nth_move` last stopped
    before_cursor: int  # how many moves the entries before it stand for
    stem: Ints = array(MAX_ENTRIES)
    tiles: Ints = array(MAX_ENTRIES)  # the empty set if `stem` is a whole move by itself


@inlined
def _append(move_list: MoveList, stem: int, tiles: int) -> None:
    if move_list.entries == MAX_ENTRIES:
        move_list.is_complete = False
        return
    move_list.stem[move_list.entries] = stem
    move_list.tiles[move_list.entries] = tiles
    move_list.entries += 1
    move_list.moves += max(1, size(tiles))


@inlined
def _ways_to_choose(count: int, most: int) -> int:
    """In how many ways one can choose from 1 to `most` things out of `count`."""
    total, ways = 0, 1
    for chosen in range(min(most, count)):
        ways = ways * (count - chosen) // (chosen + 1)
        total += ways
    return total


@kernel
def _add_subsets(move_list: MoveList, stem: int, tiles: int, most: int) -> None:
    """Add an entry for each way to complete a stem with up to `most` of `tiles`."""
    if _ways_to_choose(size(tiles), most) > MAX_WAYS:
        move_list.is_complete = False
        most = 1
    subset = tiles
    while subset:
        while size(subset) > most:
            subset = without_lowest(subset)
        _append(move_list, e.on_tiles(stem, subset), 0)
        subset = (subset - 1) & tiles  # counts down through the subsets of `tiles`


@kernel
def _add_if_legal(rules: Rules, state: State, move_list: MoveList, stem: int) -> None:
    """Add the legal moves that have this stem, if there are any."""
    if not is_available(rules, state, stem):
        return
    most = most_tiles(rules, state, stem)
    tiles = legal_tiles(rules, state, stem) if most else 0
    if stem == e.FLY and active_traits(rules, state).flight_cost:
        tiles &= ~legal_tiles(rules, state, e.MOVE)  # to walk there is always as good
    if most > 1 or stem == e.SHORE:
        _add_subsets(move_list, stem, tiles, most)
    elif tiles or not most:
        _append(move_list, stem, tiles)


@kernel
def _add_gifts(rules: Rules, state: State, move_list: MoveList, stem: int) -> None:
    """Add a GIVE or TAKE of one card, and each larger one that goes on with cards of no lower number."""
    entry = move_list.entries
    _add_if_legal(rules, state, move_list, stem)
    while entry < move_list.entries and active_traits(rules, state).cards_per_gift > 1:
        gift = move_list.stem[entry]
        for card in range(rules.card_kinds - 1, -1, -1):
            _add_if_legal(rules, state, move_list, e.with_card(gift, card))
            if e.cards_in_gift(gift, card):
                break
        entry += 1


@kernel
def _add_actions(rules: Rules, state: State, move_list: MoveList) -> None:
    """Add the active player's actions."""
    traits = active_traits(rules, state)
    for kind in (e.MOVE, e.FLY, e.END, e.SHORE):
        _add_if_legal(rules, state, move_list, kind)
    for card in members(giveable_cards(rules)):
        _add_if_legal(rules, state, move_list, e.pack(e.CAPTURE, 0, card))
        for seat in range(state.players if state.hand[state.active, card] else 0):
            _add_gifts(rules, state, move_list, e.pack(e.GIVE, seat, card))
        for seat in range(state.players if traits.takes_cards else 0):
            _add_gifts(rules, state, move_list, e.pack(e.TAKE, seat, card))
    for seat in range(state.players if traits.moves_others else 0):
        _add_if_legal(rules, state, move_list, e.pack(e.NAVIGATE, seat, 0))
    for passengers in range(bit(state.players) if traits.carries else 0):
        _add_if_legal(rules, state, move_list, e.pack(e.CARRY, 0, passengers))


@kernel
def _add_plays(rules: Rules, state: State, move_list: MoveList, holder: int, card: int) -> None:
    """Add every way in which a player can play one kind of special card for its effect."""
    if state.hand[holder, card]:
        moves_pawns = rules.effect[card] == p.LIFT_PAWNS or rules.effect[card] == p.SWAP_PAWNS
        for seats in range(bit(state.players) if moves_pawns else 1):  # every set of seats, or the empty one
            _add_if_legal(rules, state, move_list, e.play(card, holder, seats))


@kernel
def generate_moves(rules: Rules, state: State, move_list: MoveList) -> None:
    """Fill `move_list` with the legal moves of all the players."""
    move_list.moves = move_list.entries = move_list.cursor = move_list.before_cursor = 0
    move_list.is_complete = True
    _add_if_legal(rules, state, move_list, e.PASS)
    if state.awaits == p.ACTIONS:
        _add_actions(rules, state, move_list)
    for seat in range(state.players):
        _add_plays(rules, state, move_list, seat, p.SANDBAGS)
        _add_if_legal(rules, state, move_list, e.pack(e.ESCAPE, seat, 0))
        _add_plays(rules, state, move_list, seat, p.HELICOPTER)
        _add_if_legal(rules, state, move_list, e.pack(e.SWIM, seat, 0))
        for card in range(rules.card_kinds if state.awaits == p.DISCARDING else 0):
            _add_if_legal(rules, state, move_list, e.pack(e.DISCARD, seat, card))
        for card in members(state.own_cards):
            _add_plays(rules, state, move_list, seat, card)


@kernel
def nth_move(move_list: MoveList, index: int) -> int:
    """The move at `index` in the list, from 0 to `move_list.moves` - 1. To read them in order is quickest."""
    entry, before = (
        (move_list.cursor, move_list.before_cursor) if index >= move_list.before_cursor else (0, 0)
    )
    while index >= before + max(1, size(move_list.tiles[entry])):
        before += max(1, size(move_list.tiles[entry]))
        entry += 1
    move_list.cursor, move_list.before_cursor = entry, before
    stem, tiles = move_list.stem[entry], move_list.tiles[entry]
    return e.on_tile(stem, nth(tiles, index - before)) if tiles else stem
