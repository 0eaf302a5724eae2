"""The compiled rules one event at a time, for `moves` and `replay`."""

from functools import lru_cache
from typing import Self

import numpy as np
from numba import types

from islandsim.simulator.compiler.jit import EntryPoint, kernel, type_of
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.bits import size
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards
from islandsim.simulator.forbidden_island.cell import Cell
from islandsim.simulator.forbidden_island.chance import draw_flood_card, draw_treasure_card
from islandsim.simulator.forbidden_island.effects import make_move
from islandsim.simulator.forbidden_island.movegen import MoveList, generate_moves, is_legal, nth_move
from islandsim.simulator.forbidden_island.notation import Notation, why_impossible
from islandsim.simulator.forbidden_island.position import (
    GameRecord,
    Position,
    load_state,
    save_position,
    tile_names,
)
from islandsim.simulator.forbidden_island.rules import Rules, build_rules
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.setup import Chance, SetupOptions, set_up
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import loss_by_sinking, update_phase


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
    update_phase(rules, state)
    return True


def _resume(rules: Rules, state: State) -> None:
    """Work out what a loaded position awaits, or that it is already lost."""
    if state.outcome == p.PLAYING:
        state.outcome = p.LOST_WATER if state.water_level > rules.top_level else loss_by_sinking(rules, state)
    update_phase(rules, state)


def _list_moves(rules: Rules, state: State, move_list: MoveList, moves: Ints) -> int:
    """Write as many legal moves as fit, and return how many there are."""
    generate_moves(rules, state, move_list)
    for index in range(min(move_list.moves, len(moves))):
        moves[index] = nth_move(move_list, index)
    return move_list.moves


def _open_game(
    rules: Rules, state: State, setup_options: SetupOptions, chance: Chance, game_number: int
) -> None:
    set_up(rules, state, setup_options, chance, game_number)


_GAME = type_of(Rules), type_of(State)
step = EntryPoint(_step, types.boolean(*_GAME, types.int64))
resume = EntryPoint(_resume, types.none(*_GAME))
list_moves = EntryPoint(_list_moves, types.int64(*_GAME, type_of(MoveList), types.int64[::1]))
open_game = EntryPoint(_open_game, types.none(*_GAME, type_of(SetupOptions), type_of(Chance), types.int64))


@lru_cache(maxsize=32)
def _rules_for(settings_json: str) -> Rules:
    return build_rules(Settings.model_validate_json(settings_json))


class GameStepper:
    def __init__(self, settings: Settings, rules: Rules, state: State) -> None:
        self.settings, self.rules, self.state = settings, rules, state
        roles = [p.ROLES[role] for role in state.role[: state.players]]
        self.notation = Notation(tile_names(rules, state), roles)

    @classmethod
    def resumed(cls, settings: Settings, position: Position) -> Self:
        position.check(settings)
        # Set-up is over, so the number of initial floods need not suit the position's own layout.
        settings = settings.model_copy(
            update={"layout": position.layout or settings.layout, "initial_floods": 0}
        )
        rules = _rules_for(settings.model_dump_json())
        state = load_state(settings, rules, position)
        resume(rules, state)
        return cls(settings, rules, state)

    def position(self) -> Position:
        return save_position(self.settings.layout, self.rules, self.state)

    def legal_events(self) -> list[int]:
        move_list = MoveList.blank()
        moves = np.zeros(list_moves(self.rules, self.state, move_list, np.zeros(0, np.int64)), np.int64)
        list_moves(self.rules, self.state, move_list, moves)
        return moves.tolist()

    def legal_moves(self) -> list[str]:
        return sorted(map(self.notation.text, self.legal_events()))

    def play(self, text: str) -> None:
        """Apply a move or a draw, or refuse it with the reason."""
        event = self.notation.event(text)
        if not step(self.rules, self.state, event):
            raise InputError(
                why_impossible(self.rules, self.state, self.notation, event, self.legal_events())
            )


def prepare_stepping() -> None:
    for entry in (resume, step, list_moves):
        entry.compiled()


def record_of(cell: Cell, key: int, game_number: int) -> GameRecord:
    """The record of one game of a simulation."""
    workspace = cell.new_workspace(key)
    if cell.start is None:
        open_game(cell.rules, workspace.start, workspace.setup_options, workspace.chance, game_number)
    opening = GameStepper(cell.settings, cell.rules, workspace.start)
    events = [opening.notation.text(event) for event in cell.logged(key, game_number)[1].tolist()]
    return GameRecord(rules=cell.settings.model_dump(), start=opening.position(), events=events)
