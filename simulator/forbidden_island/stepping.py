"""The compiled rules one event at a time, for `moves` and `replay`."""

from numba import types

from islandsim.simulator.bits import size
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards
from islandsim.simulator.forbidden_island.chance import draw_flood_card, draw_treasure_card
from islandsim.simulator.forbidden_island.effects import make_move
from islandsim.simulator.forbidden_island.flow import loss_by_sinking, settle
from islandsim.simulator.forbidden_island.legal import is_legal
from islandsim.simulator.forbidden_island.menu import Menu, fill_menu, menu_move
from islandsim.simulator.forbidden_island.opening import Chance, Table, set_up
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import Entry, kernel, type_of
from islandsim.simulator.records import Ints


@kernel
def _is_possible(rules: Rules, state: State, event: int) -> bool:
    if e.kind_of(event) == e.DRAW:
        pile = state.deck if state.deck_size else state.discard
        return state.awaits == p.TREASURE_DRAW and pile[e.detail_of(event)] > 0
    if e.kind_of(event) == e.FLOOD:
        card = e.tiles_of(event)
        return state.awaits == p.FLOOD_DRAW and size(card) == 1 and card & next_flood_cards(state) != 0
    return is_legal(rules, state, event)


def _step(rules: Rules, state: State, event: int) -> bool:
    """Apply a move or a draw. False, and no change, if it is impossible."""
    if not _is_possible(rules, state, event):
        return False
    if e.kind_of(event) == e.DRAW:
        draw_treasure_card(rules, state, e.detail_of(event))
    elif e.kind_of(event) == e.FLOOD:
        draw_flood_card(rules, state, e.tile_of(event))
    elif event != e.PASS:
        make_move(rules, state, event)
    settle(rules, state)
    return True


def _resume(rules: Rules, state: State) -> None:
    """Work out what a loaded position awaits, or that it is already lost."""
    if state.outcome == p.PLAYING:
        state.outcome = p.LOST_WATER if state.water_level > rules.top_level else loss_by_sinking(rules, state)
    settle(rules, state)


def _list_moves(rules: Rules, state: State, menu: Menu, moves: Ints) -> int:
    """Write as many legal moves as fit, and return how many there are."""
    fill_menu(rules, state, menu)
    for index in range(min(menu.moves, len(moves))):
        moves[index] = menu_move(menu, index)
    return menu.moves


def _open_game(rules: Rules, state: State, table: Table, chance: Chance, game_number: int) -> None:
    set_up(rules, state, table, chance, game_number)


_GAME = type_of(Rules), type_of(State)
step = Entry(_step, types.boolean(*_GAME, types.int64))
resume = Entry(_resume, types.none(*_GAME))
list_moves = Entry(_list_moves, types.int64(*_GAME, type_of(Menu), types.int64[::1]))
open_game = Entry(_open_game, types.none(*_GAME, type_of(Table), type_of(Chance), types.int64))
