"""Which moves are legal. The check and the list of moves both rest on `is_available` and `targets`."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.bits import below, first, has, nth, only, size
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island import reach
from islandsim.simulator.forbidden_island.reach import tiles_per_shoring
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import must_discard


@inlined
def awaits_draw(state: State) -> bool:
    return state.awaits == p.TREASURE_DRAW or state.awaits == p.FLOOD_DRAW


@inlined
def can_only_pass(state: State) -> bool:
    return awaits_draw(state) and state.held[p.HELICOPTER] + state.held[p.SANDBAGS] == 0


@inlined
def ready_to_escape(state: State) -> bool:
    """Whether only a helicopter is needed to win."""
    return state.captured == p.ALL_TREASURES and reach.pawns_on(state, state.landing) == below(state.players)


@inlined
def _can_give(state: State, receiver: int, card: int) -> bool:
    giver = state.active
    in_reach = state.ability[giver] == p.MESSENGER or state.pawn[giver] == state.pawn[receiver]
    return receiver != giver and in_reach and card < p.TREASURE_COUNT and state.hand[giver, card] > 0


@inlined
def _can_capture(rules: Rules, state: State, treasure: int) -> bool:
    if treasure >= p.TREASURE_COUNT or has(state.captured, treasure):
        return False
    on_shrine = has(state.shrines[treasure], state.pawn[state.active]) == 1
    return on_shrine and state.hand[state.active, treasure] >= rules.cards_to_capture


@inlined
def _action_is_open(rules: Rules, state: State, move: int) -> bool:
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
def _can_board(rules: Rules, state: State, passengers: int) -> bool:
    """Passengers share a tile. A rescue takes everyone from the tile where a pawn would drown."""
    if not passengers:
        return False
    together = reach.pawns_on(state, state.pawn[first(passengers)])
    if state.awaits == p.RESCUE:
        return passengers == together and passengers & reach.drowning(rules, state) != 0
    return passengers & ~together == 0


@kernel
def _special_is_open(rules: Rules, state: State, move: int) -> bool:
    kind, holder = e.kind_of(move), e.seat_of(move)
    if not state.hand[holder, p.SANDBAGS if kind == e.SANDBAG else p.HELICOPTER]:
        return False
    if state.awaits == p.DISCARDING:
        if not has(must_discard(rules, state), holder):
            return False
    elif state.awaits != state.phase and not (state.awaits == p.RESCUE and kind == e.LIFT):
        return False
    if kind == e.LIFT:
        return _can_board(rules, state, e.detail_of(move))
    return kind == e.SANDBAG or ready_to_escape(state)


@inlined
def is_available(rules: Rules, state: State, move: int) -> bool:
    """Whether the move may be made now, its tiles aside."""
    kind, seat, detail = e.kind_of(move), e.seat_of(move), e.detail_of(move)
    if seat >= state.players:
        return False
    if kind <= e.END:
        return state.awaits == p.ACTIONS and _action_is_open(rules, state, move)
    if kind == e.PASS:
        return move == e.PASS and awaits_draw(state)
    if kind == e.SWIM:
        return state.awaits == p.SWIMMING and has(state.swimmers, seat) == 1
    if kind == e.DISCARD:
        due = state.awaits == p.DISCARDING and has(must_discard(rules, state), seat) == 1
        return due and detail < p.CARD_KINDS and state.hand[seat, detail] > 0
    return kind <= e.ESCAPE and _special_is_open(rules, state, move)


_KINDS_WITH_TILES = sum(1 << kind for kind in (e.MOVE, e.FLY, e.NAVIGATE, e.SHORE, e.SANDBAG, e.LIFT, e.SWIM))


@inlined
def takes_tiles(move: int) -> bool:
    return has(_KINDS_WITH_TILES, e.kind_of(move)) == 1


@inlined
def targets(rules: Rules, state: State, move: int) -> int:
    """The tiles that an open move may name."""
    kind, here, ability = e.kind_of(move), state.pawn[state.active], state.ability[state.active]
    if kind == e.MOVE:
        return reach.steps(rules, state, ability, here)
    if kind == e.SHORE:
        return reach.within_arm(rules, ability, here) & state.flooded
    if kind == e.FLY:
        return state.land & ~only(here)
    if kind == e.NAVIGATE:
        return reach.navigated_reach(rules, state, e.seat_of(move))
    if kind == e.SWIM:
        return reach.swim_reach(rules, state, e.seat_of(move))
    if kind == e.LIFT:
        return state.land & ~only(state.pawn[first(e.detail_of(move))])
    return state.flooded if kind == e.SANDBAG else 0


@inlined
def is_legal(rules: Rules, state: State, move: int) -> bool:
    """Whether `move`, which may be any integer at all, can be made now."""
    if not is_available(rules, state, move):
        return False
    tiles = e.tiles_of(move)
    if not takes_tiles(move):
        return tiles == 0
    most = reach.tiles_per_shoring(rules, state.ability[state.active]) if e.kind_of(move) == e.SHORE else 1
    return 1 <= size(tiles) <= most and tiles & ~targets(rules, state, move) == 0


# At most 60 lifts, 31 shorings, 12 gifts, 4 sandbags, 4 escapes, 3 navigations and a few single moves.
MAX_ENTRIES = 128


class MoveList(Record):
    moves: int  # in all the entries together
    entries: int
    stem: Ints = array(MAX_ENTRIES)
    tiles: Ints = array(MAX_ENTRIES)  # one move for each; empty if the stem is a whole move


@inlined
def _append(move_list: MoveList, stem: int, tiles: int) -> None:
    move_list.stem[move_list.entries] = stem
    move_list.tiles[move_list.entries] = tiles
    move_list.entries += 1
    move_list.moves += max(1, size(tiles))


@kernel
def _offer(rules: Rules, state: State, move_list: MoveList, stem: int) -> None:
    if not is_available(rules, state, stem):
        return
    tiles = targets(rules, state, stem)
    if stem == e.FLY:
        tiles &= ~targets(rules, state, e.MOVE)
    if tiles or not takes_tiles(stem):
        _append(move_list, stem, tiles)


@kernel
def _offer_actions(rules: Rules, state: State, move_list: MoveList) -> None:
    for kind in (e.MOVE, e.FLY, e.END):
        _offer(rules, state, move_list, kind)
    in_reach = chosen = targets(rules, state, e.SHORE)
    while chosen:
        if size(chosen) <= tiles_per_shoring(rules, state.ability[state.active]):
            _append(move_list, e.on_tiles(e.SHORE, chosen), 0)
        chosen = (chosen - 1) & in_reach  # the next subset
    for treasure in range(p.TREASURE_COUNT):
        if state.hand[state.active, treasure]:
            _offer(rules, state, move_list, e.stem(e.CAPTURE, 0, treasure))
            for seat in range(state.players):
                _offer(rules, state, move_list, e.stem(e.GIVE, seat, treasure))
    for seat in range(state.players):
        _offer(rules, state, move_list, e.stem(e.NAVIGATE, seat, 0))


@kernel
def _offer_specials(rules: Rules, state: State, move_list: MoveList, holder: int) -> None:
    _offer(rules, state, move_list, e.stem(e.SANDBAG, holder, 0))
    if state.hand[holder, p.HELICOPTER]:
        _offer(rules, state, move_list, e.stem(e.ESCAPE, holder, 0))
        for passengers in range(1, 1 << state.players):
            _offer(rules, state, move_list, e.stem(e.LIFT, holder, passengers))


@kernel
def generate_moves(rules: Rules, state: State, move_list: MoveList) -> None:
    move_list.moves = move_list.entries = 0
    _offer(rules, state, move_list, e.PASS)
    if state.awaits == p.ACTIONS:
        _offer_actions(rules, state, move_list)
    for seat in range(state.players):
        _offer_specials(rules, state, move_list, seat)
        _offer(rules, state, move_list, e.stem(e.SWIM, seat, 0))
        if state.awaits == p.DISCARDING:
            for card in range(p.CARD_KINDS):
                _offer(rules, state, move_list, e.stem(e.DISCARD, seat, card))


@kernel
def nth_move(move_list: MoveList, index: int) -> int:
    """Move number `index`, from 0 to `move_list.moves` - 1."""
    entry = 0
    while index >= max(1, size(move_list.tiles[entry])):
        index -= max(1, size(move_list.tiles[entry]))
        entry += 1
    tiles = move_list.tiles[entry]
    return e.on_tile(move_list.stem[entry], nth(tiles, index)) if tiles else move_list.stem[entry]
