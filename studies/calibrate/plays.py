"""Decide which entries of the logs count as plays, and report those that are left out."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from islandsim.simulator.config.names import match, repeated
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.layouts import LAYOUTS
from islandsim.simulator.forbidden_island.settings import DIFFICULTY_ALIASES, Settings
from islandsim.studies.calibrate.entries import Entry, Reason, Seat, short_list
from islandsim.studies.calibrate.free_text import board_values, named_in, role_in

NO_GROUP = "(no group)"
MAX_GROUPS = 1000
MAX_PROBLEMS_SHOWN = 5  # the most unreadable entries that an error message lists
MAX_PROBLEMS_LISTED = 100  # the most that the findings list
_MARKS = (Reason.IGNORED, Reason.INCOMPLETE)  # the reasons that the user marked in the log


class Setup(NamedTuple):
    """How a real game was set up."""

    rules: str  # a preset or a file; empty if not given
    layout: str  # empty if not given
    difficulty: str
    players: int
    roles: tuple[str, ...]  # the roles that are known, sorted


class Play(NamedTuple):
    """An entry that counts."""

    setup: Setup
    group: str
    won: bool
    quantity: int


class _LeftOut(NamedTuple):
    """The reason why an entry does not count."""

    reason: Reason
    detail: str = ""


class _Classified(NamedTuple):
    """An entry, with the play that it counts as or the reason why it is left out."""

    path: Path
    entry: Entry
    outcome: Play | _LeftOut
    is_level_assumed: bool = False

    @property
    def rank(self) -> tuple[bool, ...]:
        """A sort key among the copies of one play, of which the highest is kept.

        A copy that is marked not to count ranks highest. Next come the copies that count, by how much they
        say.
        """
        if isinstance(self.outcome, _LeftOut):
            return (self.outcome.reason in _MARKS, False)
        setup = self.outcome.setup
        return (False, True, not self.is_level_assumed, bool(setup.layout), bool(setup.roles))


def _known_roles(seats: Sequence[Seat]) -> tuple[str, ...]:
    """The roles that the seats name. If one is named twice, then none can be trusted."""
    roles = sorted(role for seat in seats if (role := role_in(seat.role)))
    return () if repeated(roles) else tuple(roles)


def _levels(entry: Entry, known: Iterable[str]) -> list[str]:
    """The entry's difficulty, or else the levels that its board names, or else those in its comments."""
    if entry.difficulty:
        return [entry.difficulty]
    in_board = named_in(entry.board, known, DIFFICULTY_ALIASES)
    return sorted(in_board or named_in(entry.comments, known, DIFFICULTY_ALIASES))


def _layouts(entry: Entry) -> list[str]:
    """The layouts that the entry's board names, or else its comments, where "classic" is just a word."""
    return sorted(named_in(entry.board, LAYOUTS) or named_in(entry.comments, LAYOUTS) - {"classic"})


def _without_copies(classified: Sequence[_Classified]) -> list[_Classified]:
    """Mark all but the highest-ranking copy of each play as duplicates. Copies share an id."""
    seen: set[str] = set()
    kept = list(classified)
    for number, item in sorted(enumerate(classified), key=lambda pair: pair[1].rank, reverse=True):
        if not seen.isdisjoint(item.entry.ids):
            kept[number] = item._replace(outcome=_LeftOut(Reason.DUPLICATE))
        seen.update(item.entry.ids)
    return kept


def _plays(count: int) -> str:
    return "1 play" if count == 1 else f"{count:,} plays"


@dataclass
class Selection:
    """The plays that count, and a record of the entries that do not. `add` fills it in."""

    load_settings: Callable[[str], Any]  # loads the settings that a `Setup.rules` names
    difficulty: str | None  # the level of the plays that name none
    plays: list[Play] = field(default_factory=list)
    left_out: Counter[Reason] = field(default_factory=Counter)  # how many plays were left out for each reason
    _details: dict[Reason, list[str]] = field(default_factory=lambda: defaultdict(list))
    # The loaded settings of each `Setup.rules`, or the error message if loading them failed.
    _settings: dict[str, Settings | str] = field(default_factory=dict)
    # Maps each group's normalised name to the first spelling of it in the logs.
    _groups: dict[str, str] = field(default_factory=dict)
    _assumed_levels: int = 0
    _unknown_boards: list[str] = field(default_factory=list)
    _unknown_roles: list[str] = field(default_factory=list)

    def add(self, entries: Iterable[tuple[Path, Entry]]) -> None:
        """Count or leave out each entry of some files."""
        if self.difficulty is not None:
            levels = self._settings_of("").starting_level
            self.difficulty = match("difficulty", str(self.difficulty), levels, DIFFICULTY_ALIASES)
        for item in _without_copies([self._classify(path, entry) for path, entry in entries]):
            if isinstance(item.outcome, Play):
                self._count(item, item.outcome)
                continue
            reason, detail = item.outcome
            self.left_out[reason] += max(item.entry.quantity, 1)
            location = f"{item.path}, {item.entry.location}: " if reason == Reason.UNREADABLE else ""
            self._details[reason].append(location + detail)

    def _settings_of(self, rules: str) -> Settings:
        """The settings of a `Setup.rules`, which are loaded once, even if that fails."""
        if rules not in self._settings:
            try:
                self._settings[rules] = self.load_settings(rules)
            except InputError as error:
                self._settings[rules] = str(error)
        if isinstance(settings := self._settings[rules], str):
            raise InputError(settings)
        return settings

    def _classify(self, path: Path, entry: Entry) -> _Classified:
        """Classify an entry. Its seats, if it has any, give its players, roles and result."""
        if entry.reason or not entry.quantity:
            return _Classified(path, entry, _LeftOut(entry.reason or Reason.IGNORED, entry.detail))
        if entry.seats is not None:
            players = len(entry.seats)
            if not players:
                return _Classified(path, entry, _LeftOut(Reason.NO_PLAYERS))
            if not p.MIN_PLAYERS <= players <= p.MAX_PLAYERS:
                return _Classified(path, entry, _LeftOut(Reason.PLAYER_COUNT, str(players)))
            won = any(seat.won for seat in entry.seats)  # the players win together
            entry = entry._replace(players=players, roles=_known_roles(entry.seats), won=won)
        if Path(entry.rules).suffix:  # a rules file's path is relative to the log
            entry = entry._replace(rules=str(path.parent / entry.rules))
        try:
            return self._classify_setup(path, entry)
        except InputError as error:
            return _Classified(path, entry, _LeftOut(Reason.UNREADABLE, str(error)))

    def _classify_setup(self, path: Path, entry: Entry) -> _Classified:
        """Classify an entry by its level and layout. Raises InputError if its set-up is invalid."""
        settings = self._settings_of(entry.rules)
        known = settings.starting_level
        levels, layouts = _levels(entry, known), _layouts(entry)
        if len(levels) > 1:
            return _Classified(path, entry, _LeftOut(Reason.SEVERAL_LEVELS))
        if len(layouts) > 1:
            return _Classified(path, entry, _LeftOut(Reason.SEVERAL_LAYOUTS))
        level = levels[0] if levels else self.difficulty
        if not level:
            if entry.difficulty is None:
                return _Classified(path, entry, _LeftOut(Reason.NO_LEVEL))
            raise InputError(f"The difficulty is missing. Fill it in, or give {arg('difficulty')}.")
        level = match("difficulty", level, known, DIFFICULTY_ALIASES)
        setup = Setup(entry.rules, layouts[0] if layouts else "", level, entry.players, entry.roles)
        settings.for_cell(level, entry.players).check_start(level, entry.players)
        play = Play(setup, entry.group, entry.won, entry.quantity)
        return _Classified(path, entry, play, is_level_assumed=not levels)

    def _count(self, item: _Classified, play: Play) -> None:
        """Keep a play, under its group's first spelling, and note what in it was assumed or passed over."""
        plain_name = unicodedata.normalize("NFKC", play.group).casefold().rstrip(".")
        group = self._groups.setdefault(plain_name, play.group)
        self.plays.append(play._replace(group=group or NO_GROUP))
        if len(self._groups) > MAX_GROUPS:
            raise InputError(
                f"{item.path} makes more than {MAX_GROUPS:,} groups. Check its column of groups."
            )
        if item.is_level_assumed:
            self._assumed_levels += play.quantity
        names = [*self._settings_of(play.setup.rules).starting_level, *LAYOUTS]
        values = board_values(item.entry.board)
        self._unknown_boards += [value for value in values if not named_in(value, names, DIFFICULTY_ALIASES)]
        seats = item.entry.seats or ()
        self._unknown_roles += [seat.role for seat in seats if role_in(seat.role) not in play.setup.roles]

    def problems(self, most: int) -> list[str]:
        """The location and the error of each unreadable entry. Beyond `most` of them, only their number."""
        texts = self._details[Reason.UNREADABLE]
        return texts if len(texts) <= most else [*texts[:most], f"There are {len(texts) - most:,} more."]

    def findings(self) -> list[str]:
        """Sentences on the plays that were left out and why, and on the assumptions made about the others."""
        texts = []
        for reason in Reason:
            if reason not in self.left_out:
                continue
            text = f"Left out {_plays(self.left_out[reason])}: {reason}"
            if reason == Reason.UNREADABLE:
                texts += [f"{text}.", *self.problems(MAX_PROBLEMS_LISTED)]
            elif reason == Reason.NO_LEVEL:
                texts.append(f"{text}. To count such plays, give their level with {arg('difficulty')}.")
            else:
                details = short_list(self._details[reason])
                texts.append(f"{text} ({details})." if details else f"{text}.")
        if self._assumed_levels:
            texts.append(
                f"Counted as {self.difficulty}, for want of a level: {_plays(self._assumed_levels)}."
            )
        if boards := short_list(self._unknown_boards):
            texts.append(f"These boards name no known level or layout, and made no difference: {boards}.")
        if roles := short_list(self._unknown_roles):
            texts.append(f"These roles are unknown or repeated, so their seats are drawn at random: {roles}.")
        return texts
