"""Read a CSV log of real Forbidden Island plays, in the many forms in which people and spreadsheets save one.

The delimiter, the title rows above the headings, the columns' names and the words for a win all vary. A row
that cannot be read is never dropped silently: it is returned as a problem, with its line.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from islandsim.simulator.config.names import match, quoted, repeated, same
from islandsim.simulator.config.readers import read_text
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import pieces as p

DELIMITERS = ",;\t|"
MAX_TITLE_ROWS = 50  # the headings must be among this many first rows
_RESULT = ("result", "outcome", "won", "win", "win or loss", "won or lost", "win loss", "won lost", "w l")
HEADINGS = {  # by which each column may be headed
    "difficulty": ("difficulty", "level", "difficulty level", "mode"),
    "players": ("players", "player count", "number of players", "no of players", "num players", "n players"),
    "result": _RESULT,
    "lost": ("lost",),
    "roles": ("roles", "team", "adventurers"),
    "rules": ("rules", "rule set", "rules file", "variant"),
    "group": ("group", "group name", "table", "playtest group"),
}
_WINS = ("win", "won", "w", "victory", "escaped", "success")
_LOSSES = ("loss", "lost", "lose", "l", "defeat", "fail", "failed", *p.OUTCOMES[p.WON + 1 :])
_YES, _NO = ("yes", "y", "true", "1"), ("no", "n", "false", "0")
_NOT_ROLES = ("", "and", "any", "random", "-")
_PLAYER_COUNT = re.compile(r"(\d)(?:[.,]0+)?\s*(?:p|players?)?", re.IGNORECASE)
_NUMBER_WORDS = {"two": "2", "three": "3", "four": "4"}

CsvRow = tuple[int, list[str]]  # the number of its first line, and its fields


class Play(NamedTuple):
    """One real game, from one row of the log."""

    line: int
    difficulty: str  # as it was typed
    players: int
    roles: tuple[str, ...]  # those that are known, sorted
    rules: str  # a preset or a file; empty if not given
    group: str  # who played; empty if not given
    won: bool


class Log(NamedTuple):
    """All that a log holds."""

    plays: list[Play]
    problems: list[tuple[int, str]]  # the line of each row that could not be read, and why
    unused_headings: list[str]


def _hides_rows(field: str, delimiter: str) -> bool:
    """Whether a quoted field runs on over lines that look like further plays."""
    lines = [line.lower().split(delimiter) for line in field.split("\n")[1:]]
    results = {*_WINS, *_LOSSES, *_YES, *_NO}
    return any(len(fields) > 2 and {*map(str.strip, fields)} & results for fields in lines)


def _csv_rows(text: str, delimiter: str) -> Iterator[CsvRow]:
    """Yield the rows that are not empty, with their white space tidied."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for fields in reader:
        if any(_hides_rows(field, delimiter) for field in fields):
            raise csv.Error(f"a quotation mark in line {line} is not closed, and hides the rows after it")
        if any(field.strip() for field in fields):
            yield line, [" ".join(field.split()) for field in fields]
        line = reader.line_num + 1


def _column(heading: str) -> str:
    """The column that a heading names, or "" if it names none."""
    return next((name for name, forms in HEADINGS.items() if any(same(heading, one) for one in forms)), "")


def _read_table(path: Path) -> tuple[list[str], list[CsvRow]]:
    """The headings and the rows below them, split at the first delimiter that gives a row of headings."""
    text = read_text(path)
    for delimiter in DELIMITERS:
        try:
            rows = _csv_rows(text, delimiter)
            for _, headings in islice(rows, MAX_TITLE_ROWS):
                found = set(map(_column, headings))
                if "difficulty" in found and found & {"players", "roles"} and found & {"result", "lost"}:
                    return headings, [(line, fields) for line, fields in rows if fields != headings]
        except csv.Error as error:
            raise InputError(f"{path} is not sound CSV: {error}. Mend it, or save it again.") from None
    raise InputError(f"{path} has no row of headings. It needs the columns difficulty, players and result.")


def _means_win(text: str, wins: Sequence[str], losses: Sequence[str]) -> bool:
    word = re.sub(r"[.,]0+$", "", text).lower().rstrip("!.")
    if word not in (*wins, *losses):
        raise InputError(f"The result {quoted(text)} is neither a win nor a loss. Write won or lost.")
    return word in wins


def _has_won(result: str, lost: str) -> bool:
    """Read a row's fields "result" and "lost". Either may be empty, and in the second a yes is a loss."""
    readings = set()
    if result or not lost:
        readings.add(_means_win(result, (*_WINS, *_YES), (*_LOSSES, *_NO)))
    if lost:
        readings.add(_means_win(lost, (*_WINS, *_NO), (*_LOSSES, *_YES)))
    if len(readings) > 1:
        raise InputError("Its two columns of results disagree. Correct one.")
    return readings.pop()


def _team(players: str, team: str) -> tuple[int, tuple[str, ...]]:
    """Read a row's number of players and its roles. If the number is empty, the roles are counted."""
    names = [name for name in re.split(r"[\s+,;/&|]+", team) if name.lower() not in _NOT_ROLES]
    roles = sorted(match("role", name, p.ROLES) for name in names)
    count = _PLAYER_COUNT.fullmatch(_NUMBER_WORDS.get(players.lower(), players or str(len(roles))))
    if not count or not p.MIN_PLAYERS <= int(count[1]) <= p.MAX_PLAYERS:
        raise InputError(f"players should be from {p.MIN_PLAYERS} to {p.MAX_PLAYERS}, not {quoted(players)}.")
    if repeated(roles) or len(roles) > int(count[1]):
        raise InputError(f"{count[1]} players cannot be {', '.join(roles)}. Correct the roles.")
    return int(count[1]), tuple(roles)


def _read_play(line: int, columns: Sequence[str], fields: Sequence[str]) -> Play:
    if any(fields[len(columns) :]):
        raise InputError("It has more cells than there are headings. Put quotes round a list of roles.")
    row = dict.fromkeys(HEADINGS, "") | dict(zip(columns, fields, strict=False))
    players, roles = _team(row["players"], row["roles"])
    won = _has_won(row["result"], row["lost"])
    return Play(line, row["difficulty"], players, roles, row["rules"], row["group"], won)


def read_log(path: Path) -> Log:
    """Read a log. InputError is raised only if the file as a whole cannot be read."""
    headings, rows = _read_table(path)
    columns = [_column(heading) for heading in headings]
    if twice := repeated([column for column in columns if column]):
        raise InputError(f"{path} has two columns that could be the {twice}. Rename one.")
    plays, problems = [], []
    for line, fields in rows:
        try:
            plays.append(_read_play(line, columns, fields))
        except InputError as error:
            problems.append((line, str(error)))
    return Log(plays, problems, [heading for heading in headings if heading and not _column(heading)])
