"""Word a plug-in's failure in a few lines, with the file and line to look at."""

import linecache
import re
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import FunctionType

LONGEST_REASON = 240
_PLACE = re.compile(r'File "(.+?)", line (\d+)')
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_TYPE_DETAILS = re.compile(
    r"(?<=Game)\(Record.*True\)\)|(?<=Record)\(.*True\)|Function\(<[^>]*>\)|\(<module [^>]*>\)"
    r"|TypingError: |islandsim[\w.]*_adapter\."
)
_PREAMBLE = re.compile(r".*Failed in \w+ mode pipeline.*\n|.*raised a specific error:\n")


def _located(path: str, line: int, reason: str) -> str:
    linecache.checkcache(path)
    return f"{path}, line {line}: {reason}\n    {linecache.getline(path, line).strip()}".rstrip()


def _start_of(function: FunctionType) -> tuple[str, int]:
    return function.__code__.co_filename, function.__code__.co_firstlineno


def at_run_time(error: BaseException, files: Sequence[str], otherwise: tuple[str, int]) -> str:
    """The innermost line of the user's files in the error's traceback, and what was raised."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    place = (frames[-1].filename, frames[-1].lineno or 0) if frames else otherwise
    return _located(*place, f"{type(error).__name__}: {error}"[:LONGEST_REASON])


def in_function(error: BaseException, functions: Sequence[FunctionType]) -> str:
    return at_run_time(error, [_start_of(one)[0] for one in functions], _start_of(functions[0]))


def from_compiler(error: Exception, functions: Sequence[FunctionType]) -> str:
    """numba nests its messages, with the innermost place first and the innermost reason last."""
    text, files = _COLOURS.sub("", str(error)), {Path(_start_of(one)[0]) for one in functions}
    places = [(Path(path).resolve(), int(line)) for path, line in _PLACE.findall(text)]
    path, line = next(((str(path), line) for path, line in places if path in files), _start_of(functions[0]))
    lines = [line.strip() for line in _PREAMBLE.split(text)[-1].splitlines() if line.strip()]
    reason = " ".join(lines[: 1 + lines[0].endswith(":")]) if lines else text
    if "yield in a closure" in reason:
        reason = "Generator expressions are not supported. Write a loop, or put it in [ ]."
    return _located(path, line, " ".join(_TYPE_DETAILS.sub("", reason).split())[:LONGEST_REASON])
