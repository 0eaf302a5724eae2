"""Read a log of real plays, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from islandsim.simulator.config.files import read_text
from islandsim.simulator.config.names import match, quoted, repeated, same
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import pieces as p

DELIMITERS = ",;\t|"
MOST_TITLE_ROWS = 50
COLUMNS = {
    "difficulty": ("difficulty", "level", "difficulty level", "mode"),
    "players": ("players", "player count", "number of players", "no of players", "num players", "n players"),
    "result": (
        "result",
        "outcome",
        "won",
        "win",
        "win or loss",
        "won or lost",
        "win loss",
        "won lost",
        "w l",
    ),
    "lost": ("lost",),
    "roles": ("roles", "team", "adventurers"),
    "rules": ("rules", "rule set", "rules file", "variant"),
    "group": ("group", "group name", "table", "playtest group"),
}
_WINS = ("win", "won", "w", "victory", "escaped", "success")
_LOSSES = ("loss", "lost", "lose", "l", "defeat", "fail", "failed", *p.OUTCOMES[p.WON + 1 :])
_YES, _NO = ("yes", "y", "true", "1"), ("no", "n", "false", "0")
_COUNT = re.compile(r"(\d)(?:[.,]0+)?\s*(?:p|players?)?", re.IGNORECASE)
_WORDS = {"two": "2", "three": "3", "four": "4"}

Row = tuple[int, list[str]]  # its line, and its cells


class Play(NamedTuple):
    line: int
    difficulty: str  # as it was typed
    players: int
    roles: tuple[str, ...]
    rules: str  # empty if not given
    group: str
    won: bool


def _hides_rows(cell: str, delimiter: str) -> bool:
    """Whether a quoted cell runs on over what look like further plays."""
    lines = [line.lower().split(delimiter) for line in cell.split("\n")[1:]]
    return any(
        len(cells) > 2 and {*map(str.strip, cells)} & {*_WINS, *_LOSSES, *_YES, *_NO} for cells in lines
    )


def _csv_rows(text: str, delimiter: str) -> Iterator[Row]:
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), 1
    for cells in reader:
        if any(_hides_rows(cell, delimiter) for cell in cells):
            raise csv.Error(f"a quotation mark in line {line} is not closed, and hides the rows after it")
        if any(cell.strip() for cell in cells):
            yield line, [" ".join(cell.split()) for cell in cells]
        line = reader.line_num + 1


def _headings(cells: Sequence[str]) -> list[str]:
    """The column that each cell names, or an empty text."""
    return [
        next((name for name, ways in COLUMNS.items() if any(same(cell, way) for way in ways)), "")
        for cell in cells
    ]


def _table(path: Path) -> tuple[list[str], list[Row]]:
    """The heading row and the rows below them, by whichever delimiter makes a heading row."""
    text = read_text(path)
    for delimiter in DELIMITERS:
        try:
            rows = _csv_rows(text, delimiter)
            for _, (_, cells) in zip(range(MOST_TITLE_ROWS), rows, strict=False):
                names = set(_headings(cells))
                if "difficulty" in names and names & {"players", "roles"} and names & {"result", "lost"}:
                    return cells, [row for row in rows if row[1] != cells]
        except csv.Error as error:
            raise InputError(f"{path} is not sound CSV: {error}. Mend it, or save it again.") from None
    raise InputError(f"{path} has no row of headings. It needs the columns difficulty, players and result.")


def _is_yes(text: str, yes: Sequence[str], no: Sequence[str]) -> bool:
    word = re.sub(r"[.,]0+$", "", text).lower().rstrip("!.")
    if word not in (*yes, *no):
        raise InputError(f"The result {quoted(text)} is neither a win nor a loss. Write won or lost.")
    return word in yes


def _has_won(cells: dict[str, str]) -> bool:
    readings = set()
    if cells.get("result") or not cells.get("lost"):
        readings.add(_is_yes(cells.get("result", ""), (*_WINS, *_YES), (*_LOSSES, *_NO)))
    if cells.get("lost"):
        readings.add(_is_yes(cells["lost"], (*_WINS, *_NO), (*_LOSSES, *_YES)))
    if len(readings) > 1:
        raise InputError("Its two columns of results disagree. Correct one.")
    return readings.pop()


def _team(cells: dict[str, str]) -> tuple[int, tuple[str, ...]]:
    names = [
        name
        for name in re.split(r"[\s+,;/&|]+", cells.get("roles", ""))
        if name.lower() not in ("", "and", "any", "random", "-")
    ]
    roles, typed = sorted(match("role", name, p.ROLES) for name in names), cells.get("players", "")
    count = _COUNT.fullmatch(_WORDS.get(typed.lower(), typed or str(len(roles))))
    if not count or not p.MIN_PLAYERS <= int(count[1]) <= p.MAX_PLAYERS:
        raise InputError(f"players should be from {p.MIN_PLAYERS} to {p.MAX_PLAYERS}, not {quoted(typed)}.")
    if repeated(roles) or len(roles) > int(count[1]):
        raise InputError(f"{count[1]} players cannot be {', '.join(roles)}. Correct the roles.")
    return int(count[1]), tuple(roles)


def _plays(headings: Sequence[str], rows: Iterable[Row]) -> Iterator[Play | tuple[int, str]]:
    for line, row in rows:
        cells = dict.fromkeys(headings, "") | dict(zip(headings, row, strict=False))
        try:
            if any(row[len(headings) :]):
                raise InputError(
                    "It has more cells than there are headings. Put quotes round a list of roles."
                )
            yield Play(
                line,
                cells["difficulty"],
                *_team(cells),
                cells.get("rules", ""),
                cells.get("group", ""),
                _has_won(cells),
            )
        except InputError as error:
            yield line, str(error)


class Log(NamedTuple):
    plays: list[Play]
    faults: list[tuple[int, str]]  # the line and the fault of every other row that is not empty
    other_columns: list[str]


def read_plays(path: Path) -> Log:
    titles, rows = _table(path)
    headings = _headings(titles)
    if twice := repeated([name for name in headings if name]):
        raise InputError(f"{path} has two columns that could be the {twice}. Rename one.")
    read = list(_plays(headings, rows))
    return Log(
        [one for one in read if isinstance(one, Play)],
        [one for one in read if not isinstance(one, Play)],
        [title for title, heading in zip(titles, headings, strict=True) if title and not heading],
    )
