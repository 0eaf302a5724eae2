"""Read the entries of several logs, each in whichever format it has."""

import codecs
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from islandsim.simulator.config.names import listed, match, quoted, repeated, same
from islandsim.simulator.config.readers import decode, read_bytes
from islandsim.simulator.errors import InputError, arg
from islandsim.studies.calibrate.entries import Entry, short_list
from islandsim.studies.calibrate.exports import bg_stats_entries, bgg_entries
from islandsim.studies.calibrate.sheets import HEADINGS, Sheet

MAX_PLAYS = 100_000  # in all the files, of any game
# What may come before a file's first character, in any form of Unicode.
_LEADING_BYTES = codecs.BOM_UTF8 + codecs.BOM_UTF16 + b"\0 \t\r\n"

ColumnsArgument = Mapping[str, str] | Sequence[str] | str | None  # headings by column, or "COLUMN=HEADING"


def column_mapping(columns: ColumnsArgument) -> dict[str, str]:
    """The user's own heading for each column that the argument `columns` names."""
    if isinstance(columns, Mapping):
        columns = [f"{column}={heading}" for column, heading in columns.items()]
    texts = [columns] if isinstance(columns, str) else list(map(str, columns or ()))
    if wrong := [text for text in texts if "=" not in text]:
        raise InputError(
            f"{arg('columns')} takes COLUMN=HEADING, as in result=Outcome, not {quoted(wrong[0])}."
        )
    pairs = [(match("column", text.partition("=")[0], HEADINGS), text.partition("=")[2]) for text in texts]
    if twice := repeated([column for column, _ in pairs]):
        raise InputError(f"{arg('columns')} has {twice} twice. Give it one heading.")
    return dict(pairs)


@dataclass
class LogFiles:
    """All that some logs hold."""

    names: str  # of the files, for a message
    entries: list[tuple[Path, Entry]] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)

    @classmethod
    def read(
        cls, paths: Sequence[Path], mapping: Mapping[str, str], encoding: str | None, *, needs_level: bool
    ) -> Self:
        """Read the files. InputError is raised only if one of them cannot be read as a whole.

        `mapping`, `encoding` and `needs_level` are for the sheets among them. Apps' exports are Unicode.
        """
        logs, plays = cls(listed(list(map(str, paths)))), 0
        for path in paths:
            for entry in logs._open(path, mapping, encoding, needs_level):
                if (plays := plays + max(entry.quantity, 1)) > MAX_PLAYS:
                    raise InputError(
                        f"{path}, {entry.place}: That makes more than {MAX_PLAYS:,} plays. Give fewer."
                    )
                logs.entries.append((path, entry))
        headings = [heading for sheet in logs.sheets for heading in sheet.headings]
        for own in filter(None, mapping.values()):
            if not any(same(own, heading) for heading in headings):
                raise InputError(f"No sheet has the heading {quoted(own)}. Correct {arg('columns')}.")
        return logs

    def _open(
        self, path: Path, mapping: Mapping[str, str], encoding: str | None, needs_level: bool
    ) -> Iterable[Entry]:
        data = read_bytes(path)
        first = data.lstrip(_LEADING_BYTES)[:1]
        if first == b"{" or path.suffix.lower() in (".json", ".bgsplay"):
            return bg_stats_entries(path, decode(path, data))
        if first == b"<":
            return bgg_entries(path, decode(path, data))
        cure = (
            f"Save it as CSV UTF-8, or name its encoding: {arg('encoding', 'cp1252')} is Windows' for "
            "Western Europe and the Americas, cp1250 for Central Europe, and cp1251 for Cyrillic"
        )
        self.sheets.append(Sheet(path, decode(path, data, encoding, cure), mapping, needs_level=needs_level))
        return self.sheets[-1].entries()

    def findings(self) -> list[str]:
        """A finding that names the sheets' columns that were not read, if there are any."""
        unused = short_list(heading for sheet in self.sheets for heading in sheet.unused_headings)
        return [f"These columns were not used: {unused}. {arg('columns')} can map one."] if unused else []
