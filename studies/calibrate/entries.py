"""An entry of a log of plays, as every format's reader yields it, and the reasons for leaving one out."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from islandsim.simulator.config.names import LONGEST_QUOTE, clipped, listed, normalised

BGG_ID = "65244"  # Forbidden Island's number on BoardGameGeek
TITLE = "Forbidden Island"


class Reason(StrEnum):
    """Why a play is not counted. Each value follows "Left out 3 plays:" in a finding."""

    OTHER_GAME = "of another game"
    IGNORED = "marked not to count"
    INCOMPLETE = "marked incomplete"
    DUPLICATE = "copies of others"
    NO_PLAYERS = "no players, and so no result"
    PLAYER_COUNT = "a number of players that cannot be simulated"
    NO_LEVEL = "no level named"
    SEVERAL_LEVELS = "several levels named"
    SEVERAL_LAYOUTS = "several layouts named"
    UNREADABLE = "unreadable"


class Seat(NamedTuple):
    """One player in an app's record of a play."""

    role: str  # free text, which may be a role, a colour or anything else
    won: bool


class Entry(NamedTuple):
    """One row or record of a log. An app gives `seats`; a sheet may give `players`, `roles` and `won`."""

    location: str  # where it is in its file, such as "line 4" or "play 17"
    quantity: int = 1  # how many plays it stands for
    ids: tuple[str, ...] = ()  # the ids that identify the same play in other files
    reason: Reason | None = None  # why to leave it out, if the log itself shows that
    detail: str = ""  # more on that reason: the other game's name, or what could not be read
    difficulty: str | None = None  # the level as it was typed, or None if the log has no such column
    board: str = ""  # free text, like `comments`, which may name a level and a layout
    comments: str = ""
    seats: tuple[Seat, ...] | None = None
    players: int = 0
    roles: tuple[str, ...] = ()  # the roles that a sheet names, sorted; the rules have yet to confirm them
    won: bool = False
    rules: str = ""  # a preset or a file
    group: str = ""  # who played


def is_other_game(bgg_id: str, name: str) -> bool:
    """Whether a play is of another game: by its number on BoardGameGeek, or without one by its name."""
    if bgg_id not in ("", "0"):
        return bgg_id != BGG_ID
    is_name = any(map(str.isalpha, name))  # a column "game" may only number the rows
    return is_name and normalised(TITLE) not in normalised(name)


def marked_reason(*, ignored: bool, incomplete: bool) -> Reason | None:
    """The reason to leave out a play with these marks, if there is one."""
    if ignored:
        return Reason.IGNORED
    return Reason.INCOMPLETE if incomplete else None


def short_list(texts: Iterable[str]) -> str:
    """Join the distinct, non-empty texts into a list that is short enough for a finding."""
    return listed([clipped(text, LONGEST_QUOTE) for text in dict.fromkeys(texts) if text])


def play_ids(*, uuid: str = "", bgg_id: str = "") -> tuple[str, ...]:
    """A play's ids in BG Stats and on BoardGameGeek. BG Stats gives 0 for a play that it never posted."""
    ids = {"uuid": uuid.lower(), "bgg": bgg_id}
    return tuple(f"{kind} {value}" for kind, value in ids.items() if value not in ("", "0"))
