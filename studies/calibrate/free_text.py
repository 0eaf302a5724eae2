"""Find levels, layouts and roles in what people type into an app, which has no field for any of them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

# Each printed role has a pawn of its own colour.
PAWN_COLOURS = {
    "black": "diver",
    "red": "engineer",
    "green": "explorer",
    **dict.fromkeys(("white", "grey", "gray", "silver"), "messenger"),
    "yellow": "navigator",
    "blue": "pilot",
}
TYPO_SIMILARITY = 0.85  # lets "navigater" pass for navigator
MAX_ROLE_WORDS = 8  # only this many words of a text are searched for a role


def _words(text: str) -> list[str]:
    """Split a text into its runs of letters and digits, in lower case."""
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


def named_in(text: str, names: Iterable[str], aliases: Mapping[str, str] | None = None) -> set[str]:
    """The `names` that occur in the text as whole words, themselves or by one of their `aliases`.

    Longer spellings are matched first and then struck out, so "very hard" does not also name "hard".
    """
    meanings = {name: name for name in names}
    meanings |= {alias: name for alias, name in (aliases or {}).items() if name in meanings}
    # Spaces round the text and round each phrase make `in` match whole words only.
    unmatched = f" {' '.join(_words(text))} "
    found = set()
    for spelling in sorted(meanings, key=len, reverse=True):
        if unmatched.strip() and (phrase := f" {' '.join(_words(spelling))} ") in unmatched:
            found.add(meanings[spelling])
            unmatched = unmatched.replace(phrase, " / ")  # the slash keeps the neighbouring words apart
    return found


def board_values(board: str) -> list[str]:
    """The values in a play's `board`, which BG Stats joins with a full-width slash."""
    return [value.strip() for value in re.split(r"[/,;\uff0f]", board) if value.strip()]


@lru_cache(maxsize=1024)
def role_in(text: str, known: tuple[str, ...]) -> str | None:
    """The one `known` role that a text names, or else the one whose pawn's colour it names. Otherwise None.

    A name of several words is looked for first, so "stunt pilot" does not name the pilot.
    """
    words = _words(text)[:MAX_ROLE_WORDS]
    roles = named_in(" ".join(words), [role for role in known if len(_words(role)) > 1])
    roles = roles or {
        role for word in words for role in difflib.get_close_matches(word, known, 1, TYPO_SIMILARITY)
    }
    roles = roles or {PAWN_COLOURS[word] for word in words if PAWN_COLOURS.get(word) in known}
    return roles.pop() if len(roles) == 1 else None
