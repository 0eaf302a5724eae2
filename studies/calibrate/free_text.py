"""Find levels, layouts and roles in what people type into an app, which has no field for any of them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from islandsim.simulator.forbidden_island import pieces as p

# Each role has a pawn of its own colour.
PAWN_COLOURS = {
    "black": "diver",
    "red": "engineer",
    "green": "explorer",
    **dict.fromkeys(("white", "grey", "gray", "silver"), "messenger"),
    "yellow": "navigator",
    "blue": "pilot",
}
TYPO_SIMILARITY = 0.85  # lets "navigater" pass for navigator
MAX_ROLE_WORDS = 8  # that are searched for one


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


def named_in(text: str, names: Iterable[str], aliases: Mapping[str, str] | None = None) -> set[str]:
    """Those of the `names` that occur in the text as whole words. "very hard" does not also name "hard"."""
    meanings = {name: name for name in names}
    meanings |= {alias: name for alias, name in (aliases or {}).items() if name in meanings}
    rest, found = f" {' '.join(_words(text))} ", set()
    for spelling in sorted(meanings, key=len, reverse=True):
        if rest.strip() and (phrase := f" {' '.join(_words(spelling))} ") in rest:
            found.add(meanings[spelling])
            rest = rest.replace(phrase, " / ")
    return found


def board_values(board: str) -> list[str]:
    """The values in a play's `board`, which BG Stats joins with a full-width slash."""
    return [value.strip() for value in re.split(r"[/,;\uff0f]", board) if value.strip()]


@lru_cache(maxsize=1024)
def role_in(text: str) -> str | None:
    """The one role that a text names, or else the one whose pawn's colour it names. Otherwise None."""
    words = _words(text)[:MAX_ROLE_WORDS]
    roles = {role for word in words for role in difflib.get_close_matches(word, p.ROLES, 1, TYPO_SIMILARITY)}
    roles = roles or {PAWN_COLOURS[word] for word in words if word in PAWN_COLOURS}
    return roles.pop() if len(roles) == 1 else None
