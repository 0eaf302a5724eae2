"""Move generation: test whether a move is legal, and list all the legal moves.

A move is a stem and, for most kinds, a set of tiles (see `events`). `is_available` says whether a stem may
be played now, and `legal_tiles` says which tiles may go with it. Both `is_legal` and `generate_moves` are
built on these two, so they agree, with one exception: a flight to a tile that the pilot could walk to is
legal, but is not listed.
"""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.bits import bit, first, first_n, has, members, nth, set_of, size
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island import reach
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import must_discard

MAX_ENTRIES = 128  # room for 60 lifts, 31 shorings, 12 gifts, 4 sandbags, 4 escapes, 3 navigations, and more
MAX_MOVES = 4096  # at most 60 lifts to each of 47 tiles, and a few hundred other moves
_KINDS_WITH_TILES = set_of((e.MOVE, e.FLY, e.NAVIGATE, e.SHORE, e.SANDBAG, e.LIFT, e.SWIM))


class MoveList(Record):
    """The legal moves in short form. An entry is a stem and a set of tiles, with one move for each tile."""

    moves: int  # how many moves the entries stand for, in all
    entries: int  # how many entries are in use
    stem: Ints = array(MAX_ENTRIES)
    tiles: Ints = array(MAX_ENTRIES)  # the empty set if `stem` is a whole move by itself


@inlined
def awaits_draw(state: State) -> bool:
    """Whether a card is about to be drawn. The players may pass, or play a special card first."""
    return state.awaits == p.TREASURE_DRAW or state.awaits == p.FLOOD_DRAW


@inlined
def can_only_pass(state: State) -> bool:
    """Whether a card is about to be drawn, and nobody holds a special card to play before it."""
    return awaits_draw(state) and state.held[p.HELICOPTER] + state.held[p.SANDBAGS] == 0


@inlined
def _is_ready_to_escape(state: State) -> bool:
    """Whether all the treasures are captured, and every pawn is on Fool's Landing."""
    return state.captured == p.ALL_TREASURES and reach.pawns_on(state, state.landing) == first_n(
        state.players
    )


@inlined
def _can_give(state: State, receiver: int, card: int) -> bool:
    """A player gives a treasure card to another on the same tile. The messenger gives to one anywhere."""
    giver = state.active
    in_reach = state.ability[giver] == p.MESSENGER or state.pawn[giver] == state.pawn[receiver]
    return receiver != giver and in_reach and card < p.TREASURE_COUNT and state.hand[giver, card] > 0


@inlined
def _can_capture(rules: Rules, state: State, treasure: int) -> bool:
    """A player captures an uncaptured treasure on one of its two tiles, with enough of its cards."""
    if treasure >= p.TREASURE_COUNT or has(state.captured, treasure):
        return False
    on_shrine = has(state.shrines[treasure], state.pawn[state.active]) == 1
    return on_shrine and state.hand[state.active, treasure] >= rules.cards_to_capture


@inlined
def _can_take_action(rules: Rules, state: State, move: int) -> bool:
    """Whether the active player may take this action, whatever its tiles."""
    kind = e.kind_of(move)
    if kind == e.FLY:
        return reach.can_fly(rules, state)
    if kind == e.NAVIGATE:
        return state.ability[state.active] == p.NAVIGATOR and e.seat_of(move) != state.active
    if kind == e.GIVE:
        return _can_give(state, e.seat_of(move), e.detail_of(move))
    if kind == e.CAPTURE:
        return _can_capture(rules, state, e.detail_of(move))
    return True


@kernel
def _can_lift(rules: Rules, state: State, passengers: int) -> bool:
    """A helicopter lifts pawns that share a tile. A rescue lifts all those on the tile where one drowns."""
    if not passengers:
        return False
    together = reach.pawns_on(state, state.pawn[first(passengers)])
    if state.awaits == p.RESCUE:
        return passengers == together and passengers & reach.drowning_seats(rules, state) != 0
    return passengers & ~together == 0


@kernel
def _can_play_special(rules: Rules, state: State, move: int) -> bool:
    """Whether this sandbag, lift or escape may be played, whatever its tiles.

    Any holder may play a special card before an action or a draw. While a discard is due, only the player
    who must discard may. While a pawn has yet to swim nobody may, except to lift it in a rescue.
    """
    kind, holder = e.kind_of(move), e.seat_of(move)
    if not state.hand[holder, p.SANDBAGS if kind == e.SANDBAG else p.HELICOPTER]:
        return False
    if state.awaits == p.DISCARDING:
        if not has(must_discard(rules, state), holder):
            return False
    elif state.awaits != state.phase and not (state.awaits == p.RESCUE and kind == e.LIFT):
        return False
    if kind == e.LIFT:
        return _can_lift(rules, state, e.detail_of(move))
    return kind == e.SANDBAG or _is_ready_to_escape(state)


@inlined
def is_available(rules: Rules, state: State, move: int) -> bool:
    """Whether the move's stem may be played now. Its tiles are not looked at."""
    kind, seat, detail = e.kind_of(move), e.seat_of(move), e.detail_of(move)
    if seat >= state.players:
        return False
    if kind <= e.END:
        return state.awaits == p.ACTIONS and _can_take_action(rules, state, move)
    if kind == e.PASS:
        return move == e.PASS and awaits_draw(state)
    if kind == e.SWIM:
        return state.awaits == p.SWIMMING and has(state.swimmers, seat) == 1
    if kind == e.DISCARD:
        is_due = state.awaits == p.DISCARDING and has(must_discard(rules, state), seat) == 1
        return is_due and detail < p.CARD_KINDS and state.hand[seat, detail] > 0
    return kind <= e.ESCAPE and _can_play_special(rules, state, move)


@inlined
def _takes_tiles(move: int) -> bool:
    return has(_KINDS_WITH_TILES, e.kind_of(move)) == 1


@inlined
def legal_tiles(rules: Rules, state: State, move: int) -> int:
    """The set of tiles that may go with the stem of `move`, which must be available."""
    kind = e.kind_of(move)
    here = state.pawn[state.active]
    ability = state.ability[state.active]
    if kind == e.MOVE:
        return reach.steps(rules, state, ability, here)
    if kind == e.SHORE:
        return reach.shoring_reach(rules, ability, here) & state.flooded
    if kind == e.FLY:
        return state.land & ~bit(here)
    if kind == e.NAVIGATE:
        return reach.navigated_reach(rules, state, e.seat_of(move))
    if kind == e.SWIM:
        return reach.swim_reach(rules, state, e.seat_of(move))
    if kind == e.LIFT:
        return state.land & ~bit(state.pawn[first(e.detail_of(move))])
    return state.flooded if kind == e.SANDBAG else 0


@inlined
def is_legal(rules: Rules, state: State, move: int) -> bool:
    """Whether `move`, which may be any integer at all, can be made now."""
    if not is_available(rules, state, move):
        return False
    tiles = e.tiles_of(move)
    if not _takes_tiles(move):
        return tiles == 0
    most = reach.tiles_per_shoring(rules, state.ability[state.active]) if e.kind_of(move) == e.SHORE else 1
    return 1 <= size(tiles) <= most and tiles & ~legal_tiles(rules, state, move) == 0


@inlined
def _append(move_list: MoveList, stem: int, tiles: int) -> None:
    move_list.stem[move_list.entries] = stem
    move_list.tiles[move_list.entries] = tiles
    move_list.entries += 1
    move_list.moves += max(1, size(tiles))


@kernel
def _add_if_legal(rules: Rules, state: State, move_list: MoveList, stem: int) -> None:
    """Add an entry for the legal moves that have this stem, if there are any."""
    if not is_available(rules, state, stem):
        return
    tiles = legal_tiles(rules, state, stem)
    if stem == e.FLY:
        tiles &= ~legal_tiles(rules, state, e.MOVE)  # to walk there is always as good
    if tiles or not _takes_tiles(stem):
        _append(move_list, stem, tiles)


@kernel
def _add_actions(rules: Rules, state: State, move_list: MoveList) -> None:
    """Add the active player's actions. Each way to shore up is an entry, as it may name several tiles."""
    for kind in (e.MOVE, e.FLY, e.END):
        _add_if_legal(rules, state, move_list, kind)
    in_reach = subset = legal_tiles(rules, state, e.SHORE)
    while subset:
        if size(subset) <= reach.tiles_per_shoring(rules, state.ability[state.active]):
            _append(move_list, e.on_tiles(e.SHORE, subset), 0)
        subset = (subset - 1) & in_reach  # counts down through every subset of `in_reach`
    for treasure in range(p.TREASURE_COUNT):
        if state.hand[state.active, treasure]:
            _add_if_legal(rules, state, move_list, e.pack(e.CAPTURE, 0, treasure))
            for seat in range(state.players):
                _add_if_legal(rules, state, move_list, e.pack(e.GIVE, seat, treasure))
    for seat in range(state.players):
        _add_if_legal(rules, state, move_list, e.pack(e.NAVIGATE, seat, 0))


@kernel
def _add_specials(rules: Rules, state: State, move_list: MoveList, holder: int) -> None:
    """Add every way to play the sandbags and helicopters in one player's hand."""
    _add_if_legal(rules, state, move_list, e.pack(e.SANDBAG, holder, 0))
    if state.hand[holder, p.HELICOPTER]:
        _add_if_legal(rules, state, move_list, e.pack(e.ESCAPE, holder, 0))
        for passengers in range(1, 1 << state.players):  # every set of seats but the empty one
            _add_if_legal(rules, state, move_list, e.pack(e.LIFT, holder, passengers))


@kernel
def generate_moves(rules: Rules, state: State, move_list: MoveList) -> None:
    """Fill `move_list` with the legal moves of all the players."""
    move_list.moves = move_list.entries = 0
    _add_if_legal(rules, state, move_list, e.PASS)
    if state.awaits == p.ACTIONS:
        _add_actions(rules, state, move_list)
    for seat in range(state.players):
        _add_specials(rules, state, move_list, seat)
        _add_if_legal(rules, state, move_list, e.pack(e.SWIM, seat, 0))
        if state.awaits == p.DISCARDING:
            for card in range(p.CARD_KINDS):
                _add_if_legal(rules, state, move_list, e.pack(e.DISCARD, seat, card))


@kernel
def nth_move(move_list: MoveList, index: int) -> int:
    """The move at `index` in the list, from 0 to `move_list.moves` - 1."""
    entry = 0
    while index >= max(1, size(move_list.tiles[entry])):
        index -= max(1, size(move_list.tiles[entry]))
        entry += 1
    tiles = move_list.tiles[entry]
    return e.on_tile(move_list.stem[entry], nth(tiles, index)) if tiles else move_list.stem[entry]


@kernel
def list_moves(rules: Rules, state: State, move_list: MoveList, moves: Ints) -> int:
    """Write the legal moves one by one into `moves`, an array of MAX_MOVES, and return how many there are.

    `move_list` is scratch space.
    """
    generate_moves(rules, state, move_list)
    count = 0
    for entry in range(move_list.entries):
        if not move_list.tiles[entry]:
            moves[count] = move_list.stem[entry]
            count += 1
        for tile in members(move_list.tiles[entry]):
            moves[count] = e.on_tile(move_list.stem[entry], tile)
            count += 1
    return count
