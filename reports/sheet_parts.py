"""The parts from which a rules sheet is made, and the helpers with which each game words them.

A game gives the parts of one combination at a time, in a player's words. `sheet` then finds which of them
hold throughout, and which only at some difficulties or numbers of players. Parts are compared to that end, so
a field that may differ without making another part is left out of the comparison.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import pandas as pd

from islandsim.reports.text import TextTable, joined, player_count, rate_with_interval
from islandsim.simulator.config.overrides import Combination

# Where a sentence goes: under one of the players' two headings, or in the designer's note.
SETUP, PLAY, NOTE = "setup", "play", "note"
EN_DASH = "\u2013"


@dataclass(frozen=True)
class Rule:
    """A sentence about something that differs from the printed game."""

    section: str
    text: str
    drawing: "Drawing | None" = None  # the one that it refers to, so that the two have the same letter


@dataclass(frozen=True)
class Column:
    """A column of the set-up table."""

    heading: str
    printed: str = ""  # its value in the printed game, if that has only one
    is_always_shown: bool = False
    is_prose: bool = False  # whether it holds phrases, and not numbers


@dataclass(frozen=True)
class Value:
    """An entry of the set-up table. If it is the same in every row, its `rule` is shown in its place."""

    column: Column
    text: str
    rule: Rule | None  # None if it is as in the printed game


@dataclass(frozen=True)
class Exhibit:
    """A table, a drawing or a card. Each is shown even if it is as in the printed game."""

    title: str
    is_printed: bool


@dataclass(frozen=True)
class Table(Exhibit):
    """A small table, such as the scores or a deck."""

    section: str
    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Drawing(Exhibit):
    """A picture, which the template of its game draws."""


@dataclass(frozen=True)
class Card(Exhibit):
    """A card to cut out."""

    kind: str  # "role", "special" or "treasure"
    lines: tuple[str, ...]
    footer: str
    colour: str
    copies: int = field(default=1, compare=False)  # the sheet has as many as any combination wants


@dataclass(frozen=True)
class Need:
    """A component of which the printed box has too few."""

    noun: str  # as `count_of` takes it
    count: int = field(default=1, compare=False)


Part = Rule | Value | Exhibit | Need


@dataclass(frozen=True)
class SheetSpec:
    """What a game puts on its rules sheet."""

    # From a combination's settings, the printed game's settings, and the combination.
    parts: Callable[[Any, Any, Combination], Iterable[Part]]
    # From a run's rows, with each policy under its label, and its tables: those of the designer's note.
    win_rates: Callable[[pd.DataFrame, Mapping[str, pd.DataFrame]], list[TextTable]]
    policy: str  # who plays for the note, unless the caller says
    games: int  # in each cell of the note, unless the caller says; fewer for a slow policy
    template: str = "sheet.html"  # a game that has drawings extends this one


class Number(NamedTuple):
    """The words for a setting that is one number."""

    heading: str  # of its column in the set-up table
    section: str
    sentence: str  # with {} for the number and its noun
    noun: str

    def value(self, number: int, printed: int) -> Value:
        """The setting as a part of the sheet."""
        sentence = f"{self.sentence.format(count_of(number, self.noun))}, instead of {printed}."
        rule = None if number == printed else Rule(self.section, sentence)
        return Value(Column(self.heading, str(printed)), str(number), rule)


def number_values(numbers: Mapping[str, Number], settings: object, printed: object) -> Iterator[Value]:
    """The part for each of these settings, which are given by name."""
    for name, number in numbers.items():
        yield number.value(getattr(settings, name), getattr(printed, name))


def count_of(count: int, noun: str) -> str:
    """Such as "no tiles", "1 tile" or "2 tiles". The noun may mark its plural: "tile(s) more"."""
    marked = noun if "(s)" in noun else f"{noun}(s)"
    return f"{count or 'no'} {marked.replace('(s)', '' if count == 1 else 's')}"


def times(count: int) -> str:
    """Such as "once" or "3 times"."""
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def capitalised(text: object) -> str:
    """The text with a capital first letter, and otherwise as it was given."""
    return str(text)[:1].upper() + str(text)[1:]


def rate_text(row: pd.Series) -> str:
    """A row's `win_rate`, with its interval on a second line."""
    return rate_with_interval(row).replace(" (", "\n(")


def player_range(counts: Iterable[int]) -> str:
    """Numbers of players, as "1 player" or "2 or 4 players". Three or more in a row become a range."""
    phrases = []
    for _, pairs in groupby(enumerate(sorted(counts)), lambda pair: pair[1] - pair[0]):
        run = [str(count) for _, count in pairs]
        phrases += [f"{run[0]}{EN_DASH}{run[-1]}"] if len(run) > 2 else run
    return player_count(joined(phrases).replace(" and ", " or "))
