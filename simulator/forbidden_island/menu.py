"""The list of every legal move, held compactly as stems with their sets of tiles."""

from islandsim.simulator.bits import nth, size
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.legal import is_open, takes_tiles, targets
from islandsim.simulator.forbidden_island.reach import tiles_per_shoring
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel
from islandsim.simulator.records import Ints, Record, array

# At most 60 lifts, 31 shorings, 12 gifts, 4 sandbags, 4 escapes, 3 navigations and a few single moves.
MAX_ENTRIES = 128


class Menu(Record):
    moves: int  # in all the entries together
    entries: int
    stem: Ints = array(MAX_ENTRIES)
    tiles: Ints = array(MAX_ENTRIES)  # one move for each; empty if the stem is a whole move


@inlined
def _append(menu: Menu, stem: int, tiles: int) -> None:
    menu.stem[menu.entries] = stem
    menu.tiles[menu.entries] = tiles
    menu.entries += 1
    menu.moves += max(1, size(tiles))


@kernel
def _offer(rules: Rules, state: State, menu: Menu, stem: int) -> None:
    if not is_open(rules, state, stem):
        return
    tiles = targets(rules, state, stem)
    if stem == e.FLY:
        tiles &= ~targets(rules, state, e.MOVE)
    if tiles or not takes_tiles(stem):
        _append(menu, stem, tiles)


@kernel
def _offer_actions(rules: Rules, state: State, menu: Menu) -> None:
    for kind in (e.MOVE, e.FLY, e.END):
        _offer(rules, state, menu, kind)
    in_reach = chosen = targets(rules, state, e.SHORE)
    while chosen:
        if size(chosen) <= tiles_per_shoring(rules, state.ability[state.active]):
            _append(menu, e.on_tiles(e.SHORE, chosen), 0)
        chosen = (chosen - 1) & in_reach  # the next subset
    for treasure in range(p.TREASURE_COUNT):
        if state.hand[state.active, treasure]:
            _offer(rules, state, menu, e.stem(e.CAPTURE, 0, treasure))
            for seat in range(state.players):
                _offer(rules, state, menu, e.stem(e.GIVE, seat, treasure))
    for seat in range(state.players):
        _offer(rules, state, menu, e.stem(e.NAVIGATE, seat, 0))


@kernel
def _offer_specials(rules: Rules, state: State, menu: Menu, holder: int) -> None:
    _offer(rules, state, menu, e.stem(e.SANDBAG, holder, 0))
    if state.hand[holder, p.HELICOPTER]:
        _offer(rules, state, menu, e.stem(e.ESCAPE, holder, 0))
        for passengers in range(1, 1 << state.players):
            _offer(rules, state, menu, e.stem(e.LIFT, holder, passengers))


@kernel
def fill_menu(rules: Rules, state: State, menu: Menu) -> None:
    menu.moves = menu.entries = 0
    _offer(rules, state, menu, e.PASS)
    if state.awaits == p.ACTIONS:
        _offer_actions(rules, state, menu)
    for seat in range(state.players):
        _offer_specials(rules, state, menu, seat)
        _offer(rules, state, menu, e.stem(e.SWIM, seat, 0))
        if state.awaits == p.DISCARDING:
            for card in range(p.CARD_KINDS):
                _offer(rules, state, menu, e.stem(e.DISCARD, seat, card))


@kernel
def menu_move(menu: Menu, index: int) -> int:
    """Move number `index`, from 0 to `menu.moves` - 1."""
    entry = 0
    while index >= max(1, size(menu.tiles[entry])):
        index -= max(1, size(menu.tiles[entry]))
        entry += 1
    tiles = menu.tiles[entry]
    return e.on_tile(menu.stem[entry], nth(tiles, index)) if tiles else menu.stem[entry]
