"""Play one game from Python, an event at a time, with the same kernels that simulate games.

This is how a position's moves are listed, and how a game record is written and checked.
"""

import difflib
import json
from collections.abc import Iterable
from functools import lru_cache
from typing import Self

from numba import types

from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.jit import EntryPoint, type_of
from islandsim.simulator.compiler.records import copied
from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.names import LONGEST_LIST, listed, match, quoted, same
from islandsim.simulator.core.bits import members, size
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.cell import Cell
from islandsim.simulator.fireball_island.chance import cards_in_hand, possible_outcomes
from islandsim.simulator.fireball_island.effects import apply
from islandsim.simulator.fireball_island.engine import Workspace, begin_game
from islandsim.simulator.fireball_island.loading import to_state
from islandsim.simulator.fireball_island.movegen import list_moves
from islandsim.simulator.fireball_island.notation import AWAITED, Notation
from islandsim.simulator.fireball_island.position import GameRecord, Position, to_position
from islandsim.simulator.fireball_island.rules import Rules, build_rules
from islandsim.simulator.fireball_island.settings import Settings
from islandsim.simulator.fireball_island.state import Hands, State, View, state_of
from islandsim.simulator.fireball_island.tally import Row, record_result

SUGGESTIONS = 3  # in place of a list of possible events that is too long for a message
LONGEST_COMPARED = 500  # characters of a mistyped event, in looking for those


def _list_events(rules: Rules, view: View, hands: Hands) -> int:
    """Fill in the question that the game awaits, or else return the set of possible outcomes of chance."""
    if view.awaits == e.GAME_OVER:
        return 0
    if e.is_chance(view.awaits):
        return possible_outcomes(rules, view, hands)
    list_moves(rules, view, hands)
    return 0


_RULES, _VIEW, _HANDS = type_of(Rules), type_of(View), type_of(Hands)
_list = EntryPoint(_list_events, types.int64(_RULES, _VIEW, _HANDS))
_apply = EntryPoint(apply, types.none(_RULES, _VIEW, _HANDS, types.int64))
_record_result = EntryPoint(record_result, types.none(_RULES, _VIEW, type_of(Row)))
_begin_game = EntryPoint(begin_game, types.none(_RULES, type_of(Workspace)))


@lru_cache(maxsize=32)
def _cached_rules(settings_json: str, difficulty: str, players: int) -> tuple[Rules, Notation]:
    """The rules for a file of many positions. The settings come as JSON so that they can be hashed."""
    settings = Settings.parse(json.loads(settings_json))
    settings.check_start(players)
    rules = build_rules(settings, difficulty)
    return rules, Notation(settings, rules)


class GameStepper:
    """A game in progress, which takes its events as text (see `notation`) or as numbers (see `events`).

    It plays on copies of `state` and `hands`. If the hands lack cards, it can list events but not play on.
    """

    def __init__(self, settings: Settings, difficulty: str, state: State, hands: Hands) -> None:
        self.settings = settings
        self.difficulty = difficulty
        self.rules, self.notation = _cached_rules(settings.model_dump_json(), difficulty, int(state.players))
        self.view = View.blank()
        copy_record(state, self.view)
        self.hands = copied(hands)
        self._outcomes = _list(self.rules, self.view, self.hands)

    @classmethod
    def from_position(cls, settings: Settings, position: Position) -> Self:
        """The game that goes on from a position. Raises InputError if the settings do not allow it."""
        return cls(settings, *load_position(settings, position))

    @property
    def state(self) -> State:
        """A copy of all that every player can see."""
        return copied(state_of(self.view))

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return bool(self.view.awaits == e.GAME_OVER)

    @property
    def asked_seat(self) -> int | None:
        """Whose move the game awaits. None if it awaits chance, or is over."""
        return None if self.is_over or e.is_chance(self.view.awaits) else int(self.view.question.seat)

    def position(self) -> Position:
        """The game as it stands, in the form in which it is written to files."""
        board = self.settings.board.name
        return to_position(board, self.difficulty, self.notation, self.rules, self.view, self.hands)

    def result(self) -> Row:
        """The scores and the winners if the game ended now, in a row like those of a simulation."""
        row = Row.blank()
        _record_result(self.rules, self.view, row)
        return row

    def check_known(self, seat: int, reason: str, *, cards: bool = True, souvenirs: bool = True) -> None:
        """Raise InputError, giving `reason`, if some of a seat's cards or souvenirs are unknown."""
        view, key = self.view, f"players[{seat + 1}]"
        if cards and size(self.hands.cards[seat]) < (count := cards_in_hand(self.rules, view, seat)):
            raise InputError(f"{reason} List all {count} in {key}.cards.")
        if souvenirs and size(self.hands.souvenirs[seat]) < view.souvenir_count[seat]:
            raise InputError(f"{reason} Name the hidden_souvenirs of {key} in its souvenirs.")

    def possible_events(self) -> dict[str, int]:
        """The legal moves, or the possible outcomes of chance, by their texts. Copies count once."""
        question = self.view.question
        events: Iterable[int] = members(self._outcomes)
        if self.asked_seat is not None:
            events = question.option[: question.option_count].tolist()
        found: dict[str, int] = {}
        for event in events:
            found.setdefault(self.text(event), event)
        return found

    def legal_moves(self) -> list[str]:
        """The texts of `possible_events`, in alphabetical order."""
        if (seat := self.asked_seat) is not None:
            self.check_known(
                seat,
                f"The moves depend on what seat {seat + 1} holds.",
                cards=self.view.awaits == e.CARD,
                souvenirs=e.is_souvenir_question(self.view.awaits),
            )
        return sorted(self.possible_events())

    def text(self, event: int) -> str:
        """One of the events that can happen next, as text."""
        return self.notation.text(self.view, event)

    def event(self, text: str) -> int:
        """The event that a text spells, however loosely. If it cannot happen next, raise InputError."""
        events = self.possible_events()
        spelled = [text] if text in events else [other for other in events if same(text, other)]
        if len(spelled) != 1:
            raise InputError(self._why_impossible(text, list(events)))
        return events[spelled[0]]

    def step(self, event: int) -> str:
        """Apply an event that can happen next, and return its text."""
        text = self.text(event)
        _apply(self.rules, self.view, self.hands, event)
        self._outcomes = _list(self.rules, self.view, self.hands)
        return text

    def play(self, text: str) -> None:
        """Apply a move or an outcome of chance. If it is impossible, raise InputError with the reason."""
        self.step(self.event(text))

    def _why_impossible(self, text: str, possible: list[str]) -> str:
        if self.is_over:
            return f"The game is already over ({p.ENDINGS[self.view.ending]})."
        who = "" if self.asked_seat is None else f", from seat {self.asked_seat + 1}"
        awaits = f"The game awaits {AWAITED[self.view.awaits].description}{who}."
        if len(possible) <= LONGEST_LIST:
            return f"{awaits} Possible: {listed(sorted(possible))}."
        nearest = difflib.get_close_matches(text[:LONGEST_COMPARED], possible, SUGGESTIONS, cutoff=0)
        return f"{awaits} Of the {len(possible)} possible, the nearest are: {listed(nearest)}."


def load_position(settings: Settings, position: Position) -> tuple[str, State, Hands]:
    """A position's difficulty, state and known cards. Raises InputError if the settings do not allow it."""
    if position.board is not None and not same(position.board, settings.board.name):
        raise InputError(
            f"It is on the board {quoted(position.board)}, but the rules have {settings.board.name}. "
            f"Choose that board with {arg('rules')} or {arg('changes')}."
        )
    with error_context("difficulty"):
        difficulty = match("difficulty", position.difficulty, settings.difficulties)
    rules, notation = _cached_rules(settings.model_dump_json(), difficulty, len(position.players))
    return difficulty, *to_state(notation, rules, position)


def prepare_stepping() -> None:
    """Compile the kernels that a GameStepper calls, or load them from the cache."""
    for entry_point in (_list, _apply, _record_result):
        entry_point.compiled()


def start_of(cell: Cell, key: int, game_number: int) -> GameStepper:
    """One game of a simulation as it was dealt, ready for the events that `Cell.play_logged` gives."""
    workspace = cell.new_workspace(key)
    workspace.game_number = game_number
    _begin_game(cell.rules, workspace)
    return GameStepper(cell.settings, cell.difficulty, state_of(workspace.public), workspace.hands)


def record_game(cell: Cell, key: int, game_number: int) -> GameRecord:
    """Play one game of a simulation again, and return its record. `key` is that of the cell's streams."""
    game = start_of(cell, key, game_number)
    start = game.position()
    row, log = cell.play_logged(key, game_number)
    return GameRecord(
        rules=cell.settings.model_dump(),
        policies=[cell.policies[entrant].label for entrant in row["entrant"][: len(cell.policies)]],
        start=start,
        events=[game.step(event) for event in log.tolist()],
    )
