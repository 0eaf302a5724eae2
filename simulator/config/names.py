"""Match names as people type them, and write them back for people."""

import difflib
import os
import shlex
import subprocess
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

from islandsim.simulator.errors import InputError

LONGEST_LIST = 12
LONGEST_QUOTE = 80


@lru_cache(maxsize=4096)
def normalised(text: str) -> str:
    """Drop what people vary: case, spacing, punctuation and a plural's s."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold())).removesuffix("s")


def same(one: str, other: str) -> bool:
    """Whether two texts spell one name, as loosely as people type it."""
    return normalised(one) == normalised(other)


def likely_typos(kind: str, names: Iterable[str], usual: Sequence[str]) -> list[str]:
    """A warning for each of `names` that is new, and looks like a mistyped one of the `usual`."""
    near = {
        name: difflib.get_close_matches(name, usual, n=1, cutoff=0.8) for name in names if name not in usual
    }
    return [
        f"{name!r} adds a new {kind}. Did you mean {found[0]!r}?" for name, found in near.items() if found
    ]


def clipped(text: str, longest: int) -> str:
    """The text, with its middle left out if it has over `longest` characters."""
    return text if len(text) <= longest else f"{text[: longest // 2]}...{text[-longest // 2 :]}"


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    return clipped(repr(value), LONGEST_QUOTE)


def listed(names: Sequence[str]) -> str:
    """Names joined by commas, short enough for a message."""
    rest = len(names) - LONGEST_LIST
    return ", ".join(names[:LONGEST_LIST]) + (f" and {rest} more" if rest > 0 else "")


@lru_cache(maxsize=64)
def _spellings(names: tuple[str, ...], aliases: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """The name that each normalised name or alias stands for."""
    spellings = {normalised(alias): name for alias, name in aliases if name in names}
    return spellings | {normalised(name): name for name in names}


def match(kind: str, text: str, choices: Iterable[str], aliases: Mapping[str, str] | None = None) -> str:
    """The choice that `text` spells, however loosely. Otherwise refuse it as an unknown `kind` of thing."""
    names = tuple(choices)
    if text in names:
        return text
    spellings = _spellings(names, tuple((aliases or {}).items()))
    if normalised(text) in spellings:
        return spellings[normalised(text)]
    near = difflib.get_close_matches(normalised(text[:LONGEST_QUOTE]), spellings, n=1)
    cure = f"Did you mean {spellings[near[0]]!r}?" if near else f"Choose from: {listed(names)}."
    raise InputError(f"Unknown {kind} {quoted(text)}. {cure}")


def repeated(names: Sequence[str]) -> str | None:
    """The first name that occurs twice, if any does."""
    seen = set()
    for name in names:
        if name in seen:
            return name
        seen.add(name)
    return None


def check_distinct(keys: Iterable[object], spelling: Callable[[str], str]) -> None:
    """Refuse a table in which two keys have one `spelling`, so that one would replace the other unnoticed."""
    seen: dict[str, object] = {}
    for key in keys:
        if (earlier := seen.setdefault(spelling(str(key)), key)) != key:
            raise InputError(f"{quoted(earlier)} and {quoted(key)} are one name. Remove or rename one.")


def command_line(words: Iterable[str]) -> str:
    """An islandsim command, quoted for this system's shell."""
    whole = ["islandsim", *words]
    return subprocess.list2cmdline(whole) if os.name == "nt" else shlex.join(whole)
