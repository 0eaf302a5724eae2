"""Read text, TOML and JSON files as people really save them, within limits that bound time and memory.

A parsed value takes up to a hundred times the memory of its text, so a limit on bytes is not enough. Each
format also has a limit on its punctuation, which is counted before parsing and bounds the number of values.
"""

import json
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from islandsim.simulator.config.files import LONGEST_QUOTE, user_path
from islandsim.simulator.config.names import clipped, quoted
from islandsim.simulator.errors import InputError, arg

MEGABYTE = 2**20
MAX_BYTES = 64 * MEGABYTE
MAX_TOML_BYTES = 4 * MEGABYTE  # a network's weights take an eighth of this
MAX_TOML_LINE_DOTS = 200  # a dotted key is on one line, and takes memory by the square of its parts
MAX_JSON_ITEMS = 100_000  # positions or records in one file
MAX_DEPTH = 32  # of nested tables and lists
MAX_NUMBER_BITS = 256
STANDARD_INPUT = "-"
_TOML_START = re.compile(r"\s*(#|\[\[\w|\w+\s*=)")
_NOT_SPACE = re.compile(r"[^\s\ufeff\x1a]")
_SAVE_AS_UTF_8 = "Save it as UTF-8 text"


class ValueLimit(NamedTuple):
    """The most values that a file of one format may hold, counted by the marks that begin or end one."""

    marks: str
    most: int

    def check(self, path: Path, text: str) -> None:
        """Refuse a text that is over the limit."""
        if sum(map(text.count, self.marks)) > self.most:
            raise InputError(
                f"{path} holds more than {self.most:,} values. Split it, or check that it is the right file."
            )


TOML_VALUES = ValueLimit(".,=[{", 50_000)
JSON_VALUES = ValueLimit(",[{", 4_000_000)


def read_bytes(path: Path) -> bytes:
    """The content of a file, or of standard input if the path is "-"."""
    try:
        if str(path) == STANDARD_INPUT:
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with user_path(path).open("rb") as file:
                data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except ValueError:
        raise InputError(f"This system cannot spell {str(path)!a}. Set PYTHONUTF8=1, or rename it.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES // MEGABYTE} MB. Split it into smaller files.")
    return data


def decode(path: Path, data: bytes, encoding: str | None = None, cure: str = _SAVE_AS_UTF_8) -> str:
    """A file's content as text, with plain line endings and spaces. It is Unicode unless `encoding` says.

    `cure` ends the message for content that is not in that encoding.
    """
    try:
        text = data.decode(encoding or json.detect_encoding(data))
    except LookupError:
        raise InputError(f"{arg('encoding')} takes a name such as cp1252, not {quoted(encoding)}.") from None
    except UnicodeError:
        raise InputError(f"{path} is not {encoding or 'UTF-8'} text. {cure}.") from None
    if "\0" in text:
        raise InputError(f"{path} is not a text file. {cure}.")
    for line_ending in ("\r\r\n", "\r\n", "\r"):  # the first is from converting the second twice
        text = text.replace(line_ending, "\n")
    return text.removeprefix("\ufeff").replace("\N{NO-BREAK SPACE}", " ")


def read_text(path: Path) -> str:
    """Read UTF-8 or UTF-16 text, with any byte-order mark and line ending."""
    return decode(path, read_bytes(path))


def _within_limits(data: Any) -> bool:
    """Whether parsed data is shallow enough, and its numbers short enough, to be walked and shown."""
    level = [data]
    for _ in range(MAX_DEPTH):
        if any(isinstance(item, int) and item.bit_length() > MAX_NUMBER_BITS for item in level):
            return False
        groups = (
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        )
        if not (level := [item for group in groups for item in group]):
            return True
    return False


def _beyond_limits(path: Path) -> InputError:
    return InputError(
        f"{path} is nested too deeply, or has an endless number. Check that it is the right file."
    )


def parse_toml(path: Path, text: str) -> dict[str, Any]:
    """Parse the text of a TOML file, or refuse it with the reason."""
    if not text.strip():
        raise InputError(f"{path} is empty. Check that it was saved.")
    if len(text) > MAX_TOML_BYTES:
        raise InputError(
            f"{path} is larger than {MAX_TOML_BYTES // MEGABYTE} MB. Check that it is the right file."
        )
    TOML_VALUES.check(path, text)
    for number, line in enumerate(text.split("\n"), 1):
        if line.count(".") > MAX_TOML_LINE_DOTS:
            raise InputError(
                f"{path}, line {number}: It has more than {MAX_TOML_LINE_DOTS} dots. Break it into several."
            )
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {clipped(str(error), LONGEST_QUOTE)}.") from None
    if not _within_limits(data):
        raise _beyond_limits(path)
    return data


def read_toml(path: Path) -> dict[str, Any]:
    """Parse a TOML file, or refuse it with the reason."""
    return parse_toml(path, read_text(path))


def _number(text: str) -> int | float:
    return int(text.removesuffix(".0")) if text.endswith(".0") else float(text)


def parse_json(path: Path, text: str, *, exact: bool = False) -> Iterator[tuple[int, Any]]:
    """Yield (line, value) for each of the JSON values in a file's text, which follow one another.

    Unless `exact`, 2.0 is read as the whole number 2.
    """
    JSON_VALUES.check(path, text)
    decoder = json.JSONDecoder(parse_float=float if exact else _number)
    start = _NOT_SPACE.search(text)
    if not start:
        raise InputError(f"{path} is empty. Give one JSON object, or one on each line.")
    line = 1
    counted = 0  # how far into the text the lines have been counted
    while start:
        line += text.count("\n", counted, start.start())
        counted = start.start()
        try:
            value, end = decoder.raw_decode(text, counted)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON: {error}.") from None
        if not _within_limits(value):
            raise _beyond_limits(path)
        yield line, value
        start = _NOT_SPACE.search(text, end)


def _json_items(path: Path, text: str, *, exact: bool) -> Iterator[tuple[int, Any]]:
    """Like `parse_json`, but a list is yielded item by item, and there is a limit on how many."""
    count = 0
    for line, value in parse_json(path, text, exact=exact):
        items = value if isinstance(value, list) and value else [value]
        if (count := count + len(items)) > MAX_JSON_ITEMS:
            raise InputError(f"{path} holds more than {MAX_JSON_ITEMS:,} positions or records. Split it.")
        yield from ((line, item) for item in items)


def read_json_values(path: Path, *, exact: bool = False) -> Iterator[tuple[int, Any]]:
    """Yield (line, value) for one JSON value, one on each line, or each item of a list.

    Unless `exact`, 2.0 is read as the whole number 2.
    """
    return _json_items(path, read_text(path), exact=exact)


def read_json_or_toml(path: Path) -> list[tuple[str, Any]]:
    """Each value of a JSON file, or the one of a TOML file, with its file and line for messages."""
    text = read_text(path)
    if path.suffix.lower() == ".toml" or _TOML_START.match(text):
        return [(str(path), parse_toml(path, text))]
    return [(f"{path}, line {line}", value) for line, value in _json_items(path, text, exact=False)]
