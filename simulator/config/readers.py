"""Read text, TOML and JSON files as people really save them, within limits of size and depth."""

import codecs
import json
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from islandsim.simulator.config.files import LONGEST_QUOTE, user_path
from islandsim.simulator.config.names import clipped
from islandsim.simulator.errors import InputError

MAX_BYTES = 256 * 2**20
MAX_TOML_BYTES = 8 * 2**20  # a network's weights take a sixteenth of this
MAX_DEPTH = 32  # of nested tables and lists
MAX_NUMBER_BITS = 256
# Parsing a dotted key takes memory by the square of its length.
_ENDLESS_KEY = re.compile(rf"^(?:[^=\n,.#]+\.){{{MAX_DEPTH}}}[^\n]*[=\]]", re.MULTILINE)
STANDARD_INPUT = "-"
_TOML_START = re.compile(r"\s*(#|\[\[\w|\w+\s*=)")
_NOT_SPACE = re.compile(r"[^\s\ufeff\x1a]")


def _read_bytes(path: Path) -> bytes:
    if str(path) == STANDARD_INPUT:
        return sys.stdin.buffer.read(MAX_BYTES + 1)
    try:
        with user_path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except ValueError:
        raise InputError(f"This system cannot spell {str(path)!a}. Set PYTHONUTF8=1, or rename it.") from None


def read_text(path: Path) -> str:
    """Read UTF-8, UTF-16 or Windows text, with any byte-order mark and line ending."""
    data = _read_bytes(path)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES // 2**20} MB. Split it into smaller files.")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if wide else ("utf-8-sig", "cp1252"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return re.sub(r"\r+\n?", "\n", text).replace("\N{NO-BREAK SPACE}", " ")
    raise InputError(f"{path} is not a text file. Save it as UTF-8 text.")


def within_limits(data: Any) -> bool:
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


def _parse_toml(path: Path, text: str) -> dict[str, Any]:
    if not text.strip():
        raise InputError(f"{path} is empty. Check that it was saved.")
    if len(text) > MAX_TOML_BYTES:
        raise InputError(
            f"{path} is larger than {MAX_TOML_BYTES // 2**20} MB. Check that it is the right file."
        )
    try:
        data = None if _ENDLESS_KEY.search(text) else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {clipped(str(error), LONGEST_QUOTE)}.") from None
    if data is None or not within_limits(data):
        raise _beyond_limits(path)
    return data


def read_toml(path: Path) -> dict[str, Any]:
    """Parse a TOML file, or refuse it with the reason."""
    return _parse_toml(path, read_text(path))


def _number(text: str) -> int | float:
    return int(text.removesuffix(".0")) if text.endswith(".0") else float(text)


def read_json_values(path: Path, *, exact: bool = False) -> Iterator[tuple[int, Any]]:
    """Yield (line, value) for one JSON value, one on each line, or each item of a list.

    Unless `exact`, 2.0 is read as the whole number 2.
    """
    return _parse_json(path, read_text(path), exact=exact)


def read_json_or_toml(path: Path) -> list[tuple[str, Any]]:
    """Each value of a JSON file, or the one of a TOML file, with its file and line for messages."""
    text = read_text(path)
    if path.suffix.lower() == ".toml" or _TOML_START.match(text):
        return [(str(path), _parse_toml(path, text))]
    return [(f"{path}, line {line}", value) for line, value in _parse_json(path, text, exact=False)]


def _parse_json(path: Path, text: str, *, exact: bool) -> Iterator[tuple[int, Any]]:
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
        if not within_limits(value):
            raise _beyond_limits(path)
        for item in value if isinstance(value, list) and value else [value]:
            yield line, item
        start = _NOT_SPACE.search(text, end)
