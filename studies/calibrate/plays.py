"""Decide which entries of the logs count, and as what plays; and account for all that is left out."""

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
MAX_PROBLEMS_SHOWN = 5  # in a refusal
MAX_PROBLEMS_LISTED = 100  # in the findings
_MARKS = (Reason.IGNORED, Reason.INCOMPLETE)


class Setup(NamedTuple):
    """How a real game was set up."""

    rules: str  # a preset or a file; empty if not given
    layout: str  # empty if not given
    difficulty: str
    players: int
    roles: tuple[str, ...]  # those that are known, sorted


class Play(NamedTuple):
    """An entry that counts."""

    setup: Setup
    group: str
    won: bool
    quantity: int


class _LeftOut(NamedTuple):
    reason: Reason
    detail: str = ""


class _Verdict(NamedTuple):
    """What becomes of one entry."""

    path: Path
    entry: Entry
    outcome: Play | _LeftOut
    is_level_assumed: bool = False

    @property
    def rank(self) -> tuple[bool, ...]:
        """Of the copies of one play, the highest stands: one marked not to count, or else the fullest."""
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


def _without_copies(verdicts: Sequence[_Verdict]) -> list[_Verdict]:
    """The verdicts, with all but one copy of each play left out."""
    seen: set[str] = set()
    kept = list(verdicts)
    for number, verdict in sorted(enumerate(verdicts), key=lambda pair: pair[1].rank, reverse=True):
        if not seen.isdisjoint(verdict.entry.ids):
            kept[number] = verdict._replace(outcome=_LeftOut(Reason.DUPLICATE))
        seen.update(verdict.entry.ids)
    return kept


def _plays(count: int) -> str:
    return "1 play" if count == 1 else f"{count:,} plays"


@dataclass
class Selection:
    """The plays that count, and an account of the rest. `add` fills it in."""

    load_settings: Callable[[str], Any]  # from a `Setup.rules`
    difficulty: str | None  # for the plays that name none
    plays: list[Play] = field(default_factory=list)
    left_out: Counter[Reason] = field(default_factory=Counter)  # plays, by reason
    _details: dict[Reason, list[str]] = field(default_factory=lambda: defaultdict(list))
    _settings: dict[str, Settings | str] = field(default_factory=dict)  # or their fault, by `Setup.rules`
    _groups: dict[str, str] = field(default_factory=dict)  # each one's first spelling
    _assumed_levels: int = 0
    _unknown_boards: list[str] = field(default_factory=list)
    _unknown_roles: list[str] = field(default_factory=list)

    def add(self, entries: Iterable[tuple[Path, Entry]]) -> None:
        """Count or leave out each entry of some files."""
        if self.difficulty is not None:
            levels = self._settings_of("").starting_level
            self.difficulty = match("difficulty", str(self.difficulty), levels, DIFFICULTY_ALIASES)
        for verdict in _without_copies([self._judge(path, entry) for path, entry in entries]):
            if isinstance(verdict.outcome, Play):
                self._count(verdict, verdict.outcome)
                continue
            reason, detail = verdict.outcome
            self.left_out[reason] += max(verdict.entry.quantity, 1)
            place = f"{verdict.path}, {verdict.entry.place}: " if reason == Reason.UNREADABLE else ""
            self._details[reason].append(place + detail)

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

    def _judge(self, path: Path, entry: Entry) -> _Verdict:
        if entry.reason or not entry.quantity:
            return _Verdict(path, entry, _LeftOut(entry.reason or Reason.IGNORED, entry.detail))
        if entry.seats is not None:
            if not p.MIN_PLAYERS <= (players := len(entry.seats)) <= p.MAX_PLAYERS:
                left_out = (
                    _LeftOut(Reason.PLAYER_COUNT, str(players)) if players else _LeftOut(Reason.NO_PLAYERS)
                )
                return _Verdict(path, entry, left_out)
            won = any(seat.won for seat in entry.seats)  # the players win together
            entry = entry._replace(players=players, roles=_known_roles(entry.seats), won=won)
        if Path(entry.rules).suffix:
            entry = entry._replace(rules=str(path.parent / entry.rules))
        try:
            return self._judge_setup(path, entry)
        except InputError as error:
            return _Verdict(path, entry, _LeftOut(Reason.UNREADABLE, str(error)))

    def _judge_setup(self, path: Path, entry: Entry) -> _Verdict:
        settings = self._settings_of(entry.rules)
        known = settings.starting_level
        levels, layouts = _levels(entry, known), _layouts(entry)
        if len(levels) > 1 or len(layouts) > 1:
            return _Verdict(
                path, entry, _LeftOut(Reason.SEVERAL_LEVELS if levels[1:] else Reason.SEVERAL_LAYOUTS)
            )
        if not (level := levels[0] if levels else self.difficulty):
            if entry.difficulty is None:
                return _Verdict(path, entry, _LeftOut(Reason.NO_LEVEL))
            raise InputError(f"The difficulty is missing. Fill it in, or give {arg('difficulty')}.")
        level = match("difficulty", level, known, DIFFICULTY_ALIASES)
        setup = Setup(entry.rules, "".join(layouts), level, entry.players, entry.roles)
        settings.check_start(level, entry.players)
        return _Verdict(path, entry, Play(setup, entry.group, entry.won, entry.quantity), not levels)

    def _count(self, verdict: _Verdict, play: Play) -> None:
        """Keep a play, under its group's first spelling, and note what in it was assumed or passed over."""
        plain_name = unicodedata.normalize("NFKC", play.group).casefold().rstrip(".")
        self.plays.append(play._replace(group=self._groups.setdefault(plain_name, play.group) or NO_GROUP))
        if len(self._groups) > MAX_GROUPS:
            raise InputError(
                f"{verdict.path} makes more than {MAX_GROUPS:,} groups. Check its column of groups."
            )
        self._assumed_levels += play.quantity * verdict.is_level_assumed
        names = [*self._settings_of(play.setup.rules).starting_level, *LAYOUTS]
        values = board_values(verdict.entry.board)
        self._unknown_boards += [value for value in values if not named_in(value, names, DIFFICULTY_ALIASES)]
        seats = verdict.entry.seats or ()
        self._unknown_roles += [seat.role for seat in seats if role_in(seat.role) not in play.setup.roles]

    def problems(self, most: int) -> list[str]:
        """The place and the fault of each unreadable entry, up to the `most` that are wanted."""
        texts = self._details[Reason.UNREADABLE]
        return texts if len(texts) <= most else [*texts[:most], f"There are {len(texts) - most:,} more."]

    def findings(self) -> list[str]:
        """What was left out and why, and what was assumed in the rest."""
        texts = []
        for reason in filter(self.left_out.__contains__, Reason):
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
