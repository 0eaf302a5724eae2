"""Find the line of a TOML file that a message is about. No TOML reader keeps line numbers.

A *path* is the keys that lead to a value. An entry of a list, or one of a repeated `[[table]]`, has its
number from 1 in place of a key, as in messages: `scenario.players[2].at` is ("scenario", "players", 2, "at").
"""

import re
from collections import Counter
from collections.abc import Iterator

from islandsim.simulator.config.names import normalised

KeyPath = tuple[str | int, ...]
Lines = dict[KeyPath, int]

_PUNCTUATION = r"\[\]{},="
_TOKEN = re.compile(
    r'"""(?:\\.|[^\\])*?"{3,5}'  # the four kinds of string
    r"|'''.*?'{3,5}"
    r'|"(?:\\.|[^"\\])*"'
    r"|'[^']*'"
    r"|#[^\n]*"  # a comment
    rf"|[{_PUNCTUATION}\n]"
    rf"""|[^\s{_PUNCTUATION}#"']+""",  # bare keys with their dots, or a piece of a number or a date
    re.DOTALL,
)


class _Scanner:
    """Walks through valid TOML, and notes in `lines` where each path first occurs."""

    def __init__(self, text: str) -> None:
        self.lines: Lines = {}
        self._tokens = self._split(text)
        self._repeats: Counter[KeyPath] = Counter()  # how many of each repeated table have begun
        self._token, self._line = "\n", 1

    @staticmethod
    def _split(text: str) -> Iterator[tuple[str, int]]:
        line = 1
        for token in _TOKEN.findall(text):
            if not token.startswith("#"):
                yield token, line
            line += token.count("\n")

    def _advance(self, over: tuple[str, ...] = ()) -> None:
        """Go to the next token that is not one of `over`. It is empty at the end of the text."""
        self._token, self._line = next((one for one in self._tokens if one[0] not in over), ("", self._line))

    def _note(self, path: KeyPath) -> KeyPath:
        for length in range(1, len(path) + 1):
            self.lines.setdefault(path[:length], self._line)
        return path

    def _key(self) -> list[str]:
        """Read a key, up to its = or ]. Dots part it even inside quotes, as they do in a rules file."""
        text = ""
        while self._token not in ("=", "]", ""):
            text += self._token.strip("\"'")
            self._advance()
        return text.split(".")

    def _header(self) -> KeyPath:
        """Read `[a.b]` or `[[a.b]]`. A repeated table that it passes through is the latest one."""
        self._advance()
        is_repeated = self._token == "["
        if is_repeated:
            self._advance()
        path: KeyPath = ()
        *outer, last = self._key()
        for key in outer:
            path = (*path, key)
            path += (self._repeats[path],) if path in self._repeats else ()
        path = (*path, last)
        if is_repeated:
            self._repeats[path] += 1
            path = (*path, self._repeats[path])
        return self._note(path)

    def _pair(self, table: KeyPath) -> None:
        """Read `key = value`."""
        path = self._note((*table, *self._key()))
        self._advance()
        self._value(path)

    def _value(self, path: KeyPath) -> None:
        """Read a value, up to the token that follows it."""
        if self._token in ("[", "{"):
            is_list, number = self._token == "[", 0
            self._advance(over=("\n",))
            while self._token not in ("]", "}", ""):
                number += 1
                if is_list:
                    self._value(self._note((*path, number)))
                else:
                    self._pair(path)
                if self._token in (",", "\n"):
                    self._advance(over=(",", "\n"))
            self._advance()
        while self._token not in (",", "]", "}", "\n", ""):
            self._advance()

    def scan(self) -> Lines:
        """The line of every path in the text."""
        table: KeyPath = ()
        while self._token:
            self._advance(over=("\n", "]"))
            if self._token == "[":
                table = self._header()
            elif self._token:
                self._pair(table)
        return self.lines


def _located(lines: Lines, message: str) -> KeyPath:
    """The longest path in the file with which the message begins, as "a.b[2]" in "a.b[2].c: It should"."""
    before_colon, first_word = re.split(r"[:,] ", message)[0], message.partition(" ")[0]
    # A key may have spaces in it, and a sentence may go on without a colon, as in "a.b is missing".
    locations = [before_colon, *([first_word] if re.search(r"[.\[]", first_word) else [])]
    spellings = [[normalised(part) for part in re.split(r"[.\[]", one)] for one in locations]
    matching = [
        path
        for path in lines
        if any([normalised(str(key)) for key in path] == parts[: len(path)] for parts in spellings)
    ]
    return max(matching, key=len, default=())


def _words(text: str) -> str:
    """A key or a sentence as plain words, with a space round each, so that one can be found in the other."""
    return "".join(f" {normalised(word)} " for word in re.findall(r"[\w-]+", text))


def _named(lines: Lines, message: str) -> int | None:
    """The line of the key that a message's first sentence names anywhere, if any.

    A key whose whole path is named is preferred; among those, the deepest, and then the one named first. In
    a list or a repeated table, no other key counts.
    """
    sentence = _words(re.split(r"\. [A-Z]", message)[0])
    candidates = []
    for path, line in lines.items():
        keys = [_words(key) for key in path if isinstance(key, str)]
        if isinstance(path[-1], str) and keys[-1] and keys[-1] in sentence:
            depth = len(keys) if all(key in sentence for key in keys) else 0
            if depth or len(keys) == len(path):
                candidates.append((-depth, sentence.index(keys[-1]), line))
    return min(candidates)[-1] if candidates else None


def _line_among(lines: Lines, message: str) -> int | None:
    """Follow the location at the message's start, and look there for what the rest of it names."""
    if not (location := _located(lines, message)):
        return _named(lines, message)
    depth = len(location)
    inside = {path[depth:]: line for path, line in lines.items() if path[:depth] == location != path}
    return _line_among(inside, message.partition(": ")[2]) or lines[location]


def line_about(text: str, message: str) -> int | None:
    """The line of a TOML file's text that a message is about, if it names any of its keys."""
    return _line_among(_Scanner(text).scan(), message)
