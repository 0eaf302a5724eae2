"""Play one game from Python, a move or a draw at a time, with the same kernels that simulate games.

This is how a position's moves are listed, and how a game record is written and checked.
"""

import json
from functools import lru_cache
from typing import Self

from numba import types

from islandsim.simulator.compiler.jit import EntryPoint, kernel, type_of
from islandsim.simulator.core.bits import members, size
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards, show_flood_card, unseen_group
from islandsim.simulator.forbidden_island.cell import Cell
from islandsim.simulator.forbidden_island.chance import draw_flood_card, draw_treasure_card
from islandsim.simulator.forbidden_island.effects import make_move
from islandsim.simulator.forbidden_island.legality import is_legal
from islandsim.simulator.forbidden_island.movegen import MoveList, generate_moves
from islandsim.simulator.forbidden_island.notation import Notation, why_impossible
from islandsim.simulator.forbidden_island.position import GameRecord, Position, to_position, to_state
from islandsim.simulator.forbidden_island.rules import Rules, build_rules
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.setup import Chance, SetupOptions, set_up
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import loss_by_sinking, update_phase, update_wanted


@kernel
def _is_possible(rules: Rules, state: State, event: int) -> bool:
    """Whether the event is a legal move, or a card that can be drawn now."""
    if e.kind_of(event) == e.DRAW:
        pile = state.deck if state.deck_size else state.discard
        return state.awaits == p.TREASURE_DRAW and pile[e.detail_of(event)] > 0
    tiles = e.tiles_of(event)
    if e.kind_of(event) == e.PEEK:
        if state.awaits != p.PEEKING or size(tiles) != 1:
            return False
        return tiles & state.flood_deck[unseen_group(state, state.peek_depth)] != 0
    if e.kind_of(event) == e.FLOOD:
        return state.awaits == p.FLOOD_DRAW and size(tiles) == 1 and tiles & next_flood_cards(state) != 0
    return is_legal(rules, state, event)


@kernel
def apply_event(rules: Rules, state: State, event: int) -> bool:
    """Apply a move or a draw, and return True. If it is impossible, change nothing and return False."""
    if not _is_possible(rules, state, event):
        return False
    if e.kind_of(event) == e.DRAW:
        draw_treasure_card(rules, state, e.detail_of(event))
    elif e.kind_of(event) == e.FLOOD:
        draw_flood_card(rules, state, e.tile_of(event))
    elif e.kind_of(event) == e.PEEK:
        show_flood_card(state, e.tile_of(event))
    elif event != e.PASS:
        make_move(rules, state, event)
    update_phase(rules, state)
    return True


def _resume(rules: Rules, state: State) -> None:
    """Work out what a state that was made from a position awaits, or that the game is already lost."""
    update_wanted(rules, state)
    if state.outcome == p.PLAYING:
        state.outcome = p.LOST_WATER if state.water_level > rules.top_level else loss_by_sinking(rules, state)
    update_phase(rules, state)


_RULES, _STATE = type_of(Rules), type_of(State)
step = EntryPoint(apply_event, types.boolean(_RULES, _STATE, types.int64))
resume = EntryPoint(_resume, types.none(_RULES, _STATE))
_generate_moves = EntryPoint(generate_moves, types.none(_RULES, _STATE, type_of(MoveList)))
_set_up = EntryPoint(set_up, types.none(_RULES, _STATE, type_of(SetupOptions), type_of(Chance), types.int64))


@lru_cache(maxsize=32)
def _cached_rules(settings_json: str) -> Rules:
    """`build_rules` for a file of many positions. The settings come as JSON so that they can be hashed."""
    return build_rules(Settings.parse(json.loads(settings_json)))


class GameStepper:
    """A game in progress, which takes its moves and draws as text (see `notation`)."""

    def __init__(self, settings: Settings, rules: Rules, state: State) -> None:
        self.settings = settings
        self.rules = rules
        self.state = state
        self.notation = Notation.for_game(rules, state)

    @classmethod
    def from_position(cls, settings: Settings, position: Position) -> Self:
        """The game that goes on from a position. Raises InputError if the settings do not allow it."""
        position = position.checked(settings)
        settings = settings.after_setup(position.layout or settings.layout)
        rules = _cached_rules(settings.model_dump_json())
        state = to_state(settings, rules, position)
        resume(rules, state)
        return cls(settings, rules, state)

    def position(self) -> Position:
        """The game as it stands, in the form in which it is written to files."""
        return to_position(self.settings.layout, self.rules, self.state)

    def _move_list(self) -> MoveList:
        move_list = MoveList.blank()
        _generate_moves(self.rules, self.state, move_list)
        return move_list

    def legal_events(self) -> list[int]:
        """The listed moves as integers (see `events` and `movegen`), in the order in which they are found."""
        found = self._move_list()
        entries = zip(
            found.stem[: found.entries].tolist(), found.tiles[: found.entries].tolist(), strict=True
        )
        return [
            move for stem, tiles in entries for move in [e.on_tile(stem, t) for t in members(tiles)] or [stem]
        ]

    def legal_moves(self) -> list[str]:
        """The legal moves as text, in alphabetical order. Raises InputError if they are too many to list."""
        if not self._move_list().is_complete:
            raise InputError(
                "This position has too many legal moves to list. "
                "To check one of them, put it in a game record and replay that."
            )
        return sorted(map(self.notation.text, self.legal_events()))

    def play(self, text: str) -> None:
        """Apply a move or a draw. If it is impossible, raise InputError with the reason."""
        event = self.notation.event(text)
        if not step(self.rules, self.state, event):
            reason = why_impossible(self.rules, self.state, self.notation, event, self.legal_events())
            raise InputError(reason)


def prepare_stepping() -> None:
    """Compile the kernels that a GameStepper calls, or load them from the cache."""
    for entry_point in (resume, step, _generate_moves):
        entry_point.compiled()


def record_game(cell: Cell, key: int, game_number: int) -> GameRecord:
    """Play one game of a simulation again, and return its record. `key` seeds the cell's streams."""
    workspace = cell.new_workspace(key)
    if cell.start is None:
        _set_up(cell.rules, workspace.start, workspace.setup_options, workspace.chance, game_number)
    opening = GameStepper(cell.settings, cell.rules, workspace.start)
    _row, log = cell.play_logged(key, game_number)
    events = [opening.notation.text(event) for event in log.tolist()]
    return GameRecord(rules=cell.settings.model_dump(), start=opening.position(), events=events)
