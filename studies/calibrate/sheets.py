"""Read a CSV sheet of plays, in the many forms in which people, spreadsheets and BoardGameGeek save one.

The delimiter, the title rows above the headings, the columns' names and the words for a win all vary. A row
that cannot be read is never dropped silently: its entry says why, with its line.

A *heading* is the text that the sheet has above a column, and a *column* is our name for its meaning: a key
of HEADINGS. BoardGameGeek's *wide form* has several columns for each seat, such as "player 2 win".
"""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from islandsim.simulator.config.names import clipped, listed, normalised, quoted, repeated
from islandsim.simulator.config.readers import ValueLimit
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.studies.calibrate.entries import (
    BGG_ID,
    Entry,
    Reason,
    Seat,
    is_other_game,
    marked_reason,
    play_ids,
)

DELIMITERS = ",;\t|"
CSV_VALUES = ValueLimit(DELIMITERS + "\n", 4_000_000)
MAX_TITLE_ROWS = 50  # the headings must be among this many first rows
MAX_COLUMNS = 1000
LONGEST_HEADING = 40  # the most characters of a heading that a message quotes
_RESULT = ("result", "outcome", "won", "win", "win or loss", "won or lost", "win loss", "won lost", "w l")
HEADINGS = {  # the headings that each column may have
    "difficulty": ("difficulty", "level", "difficulty level", "mode"),
    "players": ("players", "player count", "number of players", "no of players", "num players", "n players"),
    "result": _RESULT,
    "lost": ("lost",),
    "winner": ("winner",),  # the result, in a sheet that has no other
    "roles": ("roles", "team", "adventurers"),
    "rules": ("rules", "rule set", "rules file", "variant"),
    "group": ("group", "group name", "table", "playtest group"),
    "game": ("game", "game name", "game title"),
    "game_id": ("game id", "object id"),
    "quantity": ("quantity", "qty"),
    "incomplete": ("incomplete",),
    "ignored": ("ignored", "no win stats"),
    "board": ("board", "layout"),
    "comments": ("comments", "notes"),
    "play_id": ("play id",),
    "uuid": ("uuid",),
}
_COLUMN_OF = {normalised(heading): column for column, forms in HEADINGS.items() for heading in forms}
_FREE_TEXT = ("board", "comments")  # several columns may hold each of these
# A normalised heading of BoardGameGeek's wide form, such as "player 2 win".
_SEAT_COLUMN = re.compile(
    r"player(\d{1,3})(username|name|startposition|color|colour|role|score|new|rating|win)"
)
_WINS = ("win", "won", "w", "victory", "escaped", "success")
_LOSSES = ("loss", "lost", "lose", "l", "defeat", "fail", "failed", *p.OUTCOMES[p.WON + 1 :])
_YES, _NO = ("yes", "y", "true", "1"), ("no", "n", "false", "0")
_UNKNOWN_ROLES = ("any", "random", "-", "?")
_PLAYER_COUNT = re.compile(r"(\d)\s*(?:p|players?)?")
_NUMBER_WORDS = {"one": "1", "solo": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6"}
_ZERO_DECIMALS = re.compile(r"(?<=\d)[.,]0{1,2}$")  # a spreadsheet may add these to a whole number

CsvRow = tuple[int, list[str]]  # the number of its first line, and its fields


def _csv_rows(path: Path, text: str, delimiter: str) -> Iterator[CsvRow]:
    """Yield the rows that are not empty."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for fields in reader:
            if len(fields) > MAX_COLUMNS:
                raise csv.Error(f"it has more than {MAX_COLUMNS:,} columns")
            if any(field.strip() for field in fields):
                yield line, fields
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}, is not sound CSV: {error}. Mend it, or save it again."
        ) from None


def _collapse_spaces(fields: Sequence[str]) -> list[str]:
    return [" ".join(field.split()) for field in fields]


def _columns(headings: Sequence[str], mapping: Mapping[str, str]) -> list[str]:
    """The column that each heading names, or "". `mapping` gives the user's own heading for some columns."""
    spelled = [normalised(heading) for heading in headings]
    mapped = {column: normalised(heading) for column, heading in mapping.items()}
    # A mapped heading that this sheet lacks is for another sheet. An empty one leaves its column unread.
    mapped = {column: heading for column, heading in mapped.items() if not heading or heading in spelled}
    column_of = {heading: column for heading, column in _COLUMN_OF.items() if column not in mapped}
    column_of |= {heading: column for column, heading in mapped.items() if heading}
    # In the wide form, a seat's heading is its own column name.
    return [column_of.get(one) or (one if _SEAT_COLUMN.fullmatch(one) else "") for one in spelled]


def _has_seats(columns: Sequence[str]) -> bool:
    """Whether the players and the result are in columns for each seat, as BoardGameGeek exports them."""
    return "player1win" in columns


def _missing(columns: Sequence[str], *, needs_level: bool) -> list[str]:
    """The columns that a sheet needs and lacks."""
    # Map each needed column to the columns that can supply it.
    sources = {"difficulty": {"difficulty", *_FREE_TEXT}} if needs_level else {}
    if not _has_seats(columns):
        sources |= {"players": {"players", "roles"}, "result": {"result", "lost", "winner"}}
    return [column for column, any_of in sources.items() if any_of.isdisjoint(columns)]


def _find_headings(
    path: Path, text: str, mapping: Mapping[str, str], needs_level: bool
) -> tuple[str, list[str], Iterator[CsvRow]]:
    """Find the first delimiter that gives a row with every needed column.

    Returns the delimiter, that row's headings, and the rows below it.
    """
    candidates = []
    for delimiter in DELIMITERS:
        rows = _csv_rows(path, text, delimiter)
        for _, fields in islice(rows, MAX_TITLE_ROWS):
            headings = _collapse_spaces(fields)
            if not (missing := _missing(_columns(headings, mapping), needs_level=needs_level)):
                return delimiter, headings, rows
            candidates.append((missing, [clipped(one, LONGEST_HEADING) for one in headings if one]))
    if not candidates:
        raise InputError(f"{path} is empty. Check that it was saved.")
    # Report the row that came nearest: it lacks the fewest columns, and then has the most headings.
    missing, nearest = min(candidates, key=lambda one: (len(one[0]), -len(one[1])))
    hint = f"Say which heading it has, as in {_mapping_argument(missing[0])}"
    if missing[0] == "difficulty":
        hint += f", or give the level of every play with {arg('difficulty')}"
    raise InputError(
        f"{path} has no column for the {' or the '.join(missing)}, "
        f"among its headings {listed(nearest)}. {hint}."
    )


def _mapping_argument(column: str) -> str:
    """The argument or flag that gives a column's heading, for a message."""
    return arg("columns", f"{column}=HEADING")


def _ambiguous_columns(columns: Sequence[str], text: str) -> set[str]:
    """The columns whose headings mean something in an export, but may mean something else in this sheet."""
    ambiguous = {"winner"} if {"result", "lost"} & set(columns) else set()
    if not _has_seats(columns):
        ambiguous |= {column for column in columns if _SEAT_COLUMN.fullmatch(column)}
        # A sheet of one's own may just number its rows in these columns.
        ambiguous |= {"play_id"} if BGG_ID in text else {"play_id", "game_id"}
    return ambiguous


def _plain_value(text: str) -> str:
    """A field in lower case, without a final "!" or ".", and without the ".0" of a whole number."""
    return _ZERO_DECIMALS.sub("", text).lower().rstrip("!.")


def _means_win(text: str, wins: Sequence[str], losses: Sequence[str]) -> bool:
    """Whether a field is one of the words `wins`. Raises InputError if it is not in `losses` either."""
    if _plain_value(text) not in (*wins, *losses):
        raise InputError(f"The result {quoted(text)} is neither a win nor a loss. Write won or lost.")
    return _plain_value(text) in wins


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


def _is_ticked(column: str, text: str) -> bool:
    """Read a field that holds yes or no. An empty one is no."""
    if _plain_value(text) not in (*_YES, *_NO, "x", ""):
        raise InputError(f"{column} should be yes or no, not {quoted(text)}.")
    return _plain_value(text) in (*_YES, "x")


def _quantity(text: str) -> int:
    if not re.fullmatch(r"\d{0,9}", _plain_value(text)):
        raise InputError(f"quantity should be a whole number, not {quoted(text)}.")
    return int(_plain_value(text) or 1)


def _team(players: str, team: str) -> tuple[int, tuple[str, ...]]:
    """Read a row's number of players and its roles. If the number is empty, the roles are counted."""
    seats = [name for name in re.split(r"[\s+,;/&|\uff0f]+", team) if name.lower() not in ("", "and")]
    roles = sorted(name.lower() for name in seats if name.lower() not in _UNKNOWN_ROLES)
    if not players and len(seats) <= 1:  # a lone role may be just that of the person who kept the log
        raise InputError("The number of players is missing. Fill it in, or name every player's role.")
    typed_count = _NUMBER_WORDS.get(players.lower(), _plain_value(players))
    found = _PLAYER_COUNT.fullmatch(typed_count or str(len(seats)))
    if not found or not p.MIN_PLAYERS <= int(found[1]) <= p.MAX_PLAYERS:
        given = quoted(players or len(seats))
        raise InputError(f"players should be from {p.MIN_PLAYERS} to {p.MAX_PLAYERS}, not {given}.")
    return int(found[1]), tuple(roles)


def _seats(row: Mapping[str, str]) -> tuple[Seat, ...]:
    """The seats of a row in the wide form, leaving out any that has only empty fields and zeros."""
    seats: dict[str, dict[str, str]] = {}
    for column, text in row.items():
        if _plain_value(text) not in ("", *_NO) and (found := _SEAT_COLUMN.fullmatch(column)):
            number, attribute = found.groups()
            seats.setdefault(number, {})[attribute] = text
    return tuple(
        Seat(
            role=" ".join(seat.get(name, "") for name in ("role", "color", "colour")).strip(),
            won=_has_won(seat.get("win", "no"), lost=""),
        )
        for seat in seats.values()
    )


class Sheet:
    """A sheet whose row of headings has been found, at the first delimiter that gives one.

    `mapping` gives the user's own heading for some columns, or "" to leave one unread. Unless `needs_level`,
    the sheet need have no column for the difficulty.
    """

    def __init__(self, path: Path, text: str, mapping: Mapping[str, str], *, needs_level: bool) -> None:
        CSV_VALUES.check(path, text)
        self._path = path
        self._delimiter, self.headings, self._rows = _find_headings(path, text, mapping, needs_level)
        columns = _columns(self.headings, mapping)
        unread = _ambiguous_columns(columns, text).difference(mapping)
        self._columns = ["" if column in unread else column for column in columns]
        if twice := repeated([column for column in self._columns if column not in ("", *_FREE_TEXT)]):
            hint = f"Rename one, or choose one with {_mapping_argument(twice)}."
            raise InputError(f"{path} has two columns that could be the {twice}. {hint}")

    @property
    def unused_headings(self) -> list[str]:
        """The headings of the columns that are not read."""
        return [one for one, column in zip(self.headings, self._columns, strict=True) if one and not column]

    def entries(self) -> Iterator[Entry]:
        """Yield an entry for each row below the headings."""
        for line, fields in self._rows:
            if any(map(self._hides_rows, fields)):
                raise InputError(
                    f"{self._path} is not sound CSV: a quotation mark in line {line} is not closed, "
                    "and hides the rows after it. Mend it, or save it again."
                )
            if (fields := _collapse_spaces(fields)) != self.headings:  # skip any repeat of the headings
                try:
                    yield self._entry(f"line {line}", fields)
                except InputError as error:
                    yield Entry(f"line {line}", reason=Reason.UNREADABLE, detail=str(error))

    def _hides_rows(self, field: str) -> bool:
        """Whether a quoted field runs on over lines that look like further plays."""
        lines = [line.lower().split(self._delimiter) for line in field.split("\n")[1:]]
        results = {*_WINS, *_LOSSES, *_YES, *_NO}
        # A line of a real comment may contain delimiters too, but hardly this many.
        most_in_prose = max(2, len(self.headings) // 4)
        return any(len(fields) > most_in_prose and {*map(str.strip, fields)} & results for fields in lines)

    def _row(self, fields: Sequence[str]) -> dict[str, str]:
        """The fields by column, with "" for each column that the sheet lacks."""
        if any(fields[len(self._columns) :]):
            raise InputError("It has more cells than there are headings. Put quotes round a list of roles.")
        row = dict.fromkeys(HEADINGS, "")
        for column, field in zip(self._columns, fields, strict=False):
            row[column] = f"{row[column]}; {field}" if row.get(column) else field
        return row

    def _entry(self, location: str, fields: Sequence[str]) -> Entry:
        """Convert one row to an entry. Raises InputError if a field cannot be read."""
        row = self._row(fields)
        ids = play_ids(uuid=row["uuid"], bgg_id=_plain_value(row["play_id"]))
        entry = Entry(location, _quantity(row["quantity"]), ids)
        if is_other_game(_plain_value(row["game_id"]), row["game"]):
            return entry._replace(reason=Reason.OTHER_GAME, detail=row["game"])
        ignored = _is_ticked("ignored", row["ignored"])
        incomplete = _is_ticked("incomplete", row["incomplete"])
        if reason := marked_reason(ignored=ignored, incomplete=incomplete):
            return entry._replace(reason=reason)
        entry = entry._replace(
            difficulty=row["difficulty"].strip(" ,") if "difficulty" in self._columns else None,
            board=row["board"],
            comments=row["comments"],
            rules=row["rules"],
            group=row["group"],
        )
        if _has_seats(self._columns):
            return entry._replace(seats=_seats(row))
        players, roles = _team(row["players"], row["roles"])
        won = _has_won(row["result"] or row["winner"], row["lost"])
        return entry._replace(players=players, roles=roles, won=won)
