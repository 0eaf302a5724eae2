"""Arrange the parts of every combination into one rules sheet. The template `sheet.html` shows it.

Whatever holds throughout is said once. A number that varies gets a column in the set-up table. Anything else
that varies gets a *letter*, which the table shows in the rows that it holds for. Parts that hold for the same
rows share their letter.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, product
from string import ascii_uppercase
from typing import Any, NamedTuple

from islandsim.reports import sheet_parts as s
from islandsim.reports.text import TextTable
from islandsim.simulator.config.overrides import Combination, describe
from islandsim.simulator.config.settings import GameSettings

PRINTED_PRESET = "published"
LONGEST_CONDITION = 50  # in characters; the letter alone stands for a longer one


@dataclass(frozen=True)
class Note:
    """The designer's note: the games that were played under the sheet's rules."""

    tables: Sequence[TextTable]
    rules: str  # the name of their file or preset
    meta: Mapping[str, Any]  # as `Result.meta`
    command: str


class Entry(NamedTuple):
    """A part as the page shows it."""

    part: Any
    versions: Mapping[Combination, Any]  # the part as each combination that has it gave it
    letter: str  # empty if it holds throughout, or is the printed game's
    condition: str  # when it holds, in words; empty if it holds throughout


class Row(NamedTuple):
    """A row of the set-up table."""

    level: str
    values: list[list[s.Value]]  # for each column
    letters: list[str]


def _letters() -> Iterator[str]:
    """A to Z, then AA, AB and so on."""
    for length in count(1):
        yield from map("".join, product(ascii_uppercase, repeat=length))


class Sheet:
    """The contents of a rules sheet, for some combinations of settings that may have overrides."""

    def __init__(
        self, spec: s.SheetSpec, settings: GameSettings, combinations: Sequence[Combination]
    ) -> None:
        self.combinations = combinations
        self.counts = sorted({one.players for one in combinations})
        printed = settings.of_preset(PRINTED_PRESET)
        self._versions: dict[s.Part, dict[Combination, Any]] = {}
        for one in combinations:
            for part in spec.parts(settings.for_cell(*one), printed, one):
                self._versions.setdefault(part, {})[one] = part
        self._drop_unwanted_cards()
        self._replace_constant_values()
        lettered = [frozenset(self._versions[part]) for part in self._versions if self._is_lettered(part)]
        partial = dict.fromkeys(some for some in lettered if len(some) < len(combinations))
        self._letters = dict(zip(partial, _letters(), strict=False))

    def _drop_unwanted_cards(self) -> None:
        for part, versions in list(self._versions.items()):
            if isinstance(part, s.Card) and not any(card.copies for card in versions.values()):
                del self._versions[part]

    def _replace_constant_values(self) -> None:
        """Put its sentence, if it has one, in the place of each value that is the same in every row."""
        kept: dict[s.Part, dict[Combination, Any]] = {}
        for part, versions in self._versions.items():
            is_constant = len(versions) == len(self.combinations)
            if not isinstance(part, s.Value) or part.column.is_always_shown or not is_constant:
                kept[part] = versions
            elif part.rule:
                kept[part.rule] = versions
        self._versions = kept

    def _has_other_version(self, card: s.Card) -> bool:
        cards = (one for one in self._versions if isinstance(one, s.Card) and one != card)
        return any((one.kind, one.title) == (card.kind, card.title) for one in cards)

    def _is_lettered(self, part: s.Part) -> bool:
        """Whether a part needs a letter, if it holds only for some combinations.

        A card with one version needs none, since a sentence or the table says when it is in the game.
        """
        if isinstance(part, s.Card) and not self._has_other_version(part):
            return False
        if isinstance(part, s.Exhibit):
            return not part.is_printed
        return isinstance(part, s.Rule) and part.section != s.NOTE

    def _entry(self, part: s.Part) -> Entry:
        versions = self._versions[part]
        letter = self._letters.get(frozenset(versions), "") if self._is_lettered(part) else ""
        some, among = (
            [Combination(s.capitalised(level), players) for level, players in group]
            for group in (versions, self.combinations)
        )
        condition = s.capitalised(describe(some, among))
        if len(condition) > LONGEST_CONDITION and letter:
            condition = f"Where the table shows {letter}"
        elif len(condition) > LONGEST_CONDITION and isinstance(part, s.Exhibit):
            condition = "Unless a letter says otherwise" if part.is_printed else ""
        return Entry(part, versions, letter, condition)

    def _entries(self, kind: type) -> list[Entry]:
        """The parts of one kind, with those that have no letter first, and the others by their letters."""
        entries = [self._entry(part) for part in self._versions if isinstance(part, kind)]
        return sorted(entries, key=lambda entry: (len(entry.letter), entry.letter))

    def rules(self, section: str) -> list[Entry]:
        """The sentences of a section."""
        return [entry for entry in self._entries(s.Rule) if entry.part.section == section]

    def tables(self, section: str) -> list[Entry]:
        """The small tables of a section."""
        return [entry for entry in self._entries(s.Table) if entry.part.section == section]

    @property
    def drawings(self) -> list[Entry]:
        """The drawings, with the versions of each side by side."""
        return sorted(self._entries(s.Drawing), key=lambda entry: entry.part.title)

    @property
    def cards(self) -> list[Entry]:
        """An entry for each copy of a card to cut out, with the versions of each card side by side."""
        titles = [part.title for part in self._versions if isinstance(part, s.Card)]
        entries = sorted(self._entries(s.Card), key=lambda one: (one.part.kind, titles.index(one.part.title)))
        return [entry for entry in entries for _ in range(max(one.copies for one in entry.versions.values()))]

    @property
    def needs(self) -> list[str]:
        """The components to find besides the printed box, enough for every combination."""
        return [
            s.count_of(max(need.count for need in versions.values()), part.noun)
            for part, versions in self._versions.items()
            if isinstance(part, s.Need)
        ]

    @property
    def has_letters(self) -> bool:
        """Whether the set-up table needs a column for letters."""
        return bool(self._letters)

    @property
    def has_changed_values(self) -> bool:
        """Whether any entry of the set-up table differs from the printed game."""
        return any(isinstance(part, s.Value) and part.rule for part in self._versions)

    @property
    def columns(self) -> list[s.Column]:
        """The columns of the set-up table, with the numbers before the phrases."""
        columns = dict.fromkeys(part.column for part in self._versions if isinstance(part, s.Value))
        return sorted(columns, key=lambda column: column.is_prose)

    def _row(self, one: Combination) -> Row:
        values = [part for part, held in self._versions.items() if isinstance(part, s.Value) and one in held]
        return Row(
            s.capitalised(one.difficulty),
            [[value for value in values if value.column == column] for column in self.columns],
            [letter for some, letter in self._letters.items() if one in some],
        )

    @property
    def blocks(self) -> list[tuple[str, list[Row]]]:
        """The set-up table's rows by number of players. Numbers whose rows are all the same share them."""
        rows = {
            players: [self._row(one) for one in self.combinations if one.players == players]
            for players in self.counts
        }
        alike = dict.fromkeys(tuple(n for n in rows if rows[n] == block) for block in rows.values())
        return [(s.player_range(counts), rows[counts[0]]) for counts in alike]

    @property
    def players(self) -> str:
        """The numbers of players that the sheet covers, in words."""
        return s.player_range(self.counts)
