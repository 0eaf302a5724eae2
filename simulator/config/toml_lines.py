"""Find the line of a TOML file that a message is about. No TOML reader keeps line numbers."""

import re
from collections.abc import Iterator

_KEY = r"""(?:[\w-]+|"[^"\n]*"|'[^'\n]*')"""  # a bare or quoted key
_DOTTED = rf"{_KEY}(?:[ \t]*\.[ \t]*{_KEY})*"  # keys joined by dots
# Matches "[a.b]" or "[[a.b]]", with the path in group 1, or "a.b =", with the path in group 2.
_STATEMENT = re.compile(rf"[ \t]*(?:\[\[?[ \t]*({_DOTTED})[ \t]*\]|({_DOTTED})[ \t]*=)")


def _keys(text: str) -> Iterator[tuple[list[str], int]]:
    """Yield the whole path of each table and each key, with its line number."""
    table: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        if found := _STATEMENT.match(line):
            header, key = found.groups()
            parts = [part.strip("\"'") for part in re.findall(_KEY, header or key)]
            if header:
                table = parts
            yield (table if header else table + parts), number


def _key_word(text: str) -> str:
    """Normalise a key, or a word of a message, so that the two can be compared."""
    return text.lower().replace("-", "_").removesuffix("s")


def line_about(text: str, message: str) -> int | None:
    """The line of the key that a message's first sentence names, if any.

    A key whose whole path is named is preferred; among those, the deepest, and then the one named first.
    """
    first_sentence = re.split(r"\. [A-Z]", message)[0]
    words = [_key_word(word) for word in re.findall(r"[\w-]+", first_sentence)]
    # Each candidate is (minus its depth, its index among the words, its line), so the least is the best.
    named = [
        (-len(path), words.index(_key_word(path[-1])), line)
        for path, line in _keys(text)
        if all(_key_word(part) in words for part in path)
    ]
    named = named or [
        (0, words.index(_key_word(path[-1])), line)
        for path, line in _keys(text)
        if _key_word(path[-1]) in words
    ]
    return min(named)[-1] if named else None
