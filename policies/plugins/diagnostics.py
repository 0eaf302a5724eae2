"""Format a plug-in's error in a few lines, with the offending line of the user's code."""

import linecache
import re
import traceback
from collections.abc import Sequence
from pathlib import Path

MAX_REASON_LENGTH = 240

# The parts of numba's error messages.
_LOCATION = re.compile(r'File "(.+?)", line (\d+)')
_COLOURS = re.compile(r"\x1b\[[\d;]*m")  # a terminal's escape codes
_PREAMBLE = re.compile(r".*Failed in \w+ mode pipeline.*\n|.*raised a specific error:\n")  # before a reason
# Text that means nothing to a plug-in's author, and is cut out of the reason.
_TYPE_DETAILS = re.compile(
    r"""
      (?<=Game)\(Record.*True\)\)   # Game(Record(...;True), ...) becomes Game
    | (?<=Record)\(.*True\)         # Record(awaits[type=int64;...];True) becomes Record
    | Function\(<[^>]*>\)           # Function(<function f at 0x...>)
    | \(<module\ [^>]*>\)           # Module(<module 'math' ...>) becomes Module
    | TypingError:\                 # the class of a nested error
    | islandsim[\w.]*_adapter\.     # the module in islandsim.policies.plugins.GAME_adapter.Game
    """,
    re.VERBOSE,
)
_GENERATOR_ERROR = "yield in a closure"  # numba's words for a generator expression


def _with_source_line(path: str, line: int, reason: str) -> str:
    linecache.checkcache(path)
    source = linecache.getline(path, line).strip()
    return f"{path}, line {line}: {reason[:MAX_REASON_LENGTH]}\n    {source}".rstrip()


def describe_exception(error: BaseException, files: Sequence[str], default_line: int) -> str:
    """Describe an exception at the innermost line of its traceback that is in one of the user's `files`.

    If there is no such line, the message names `default_line` of the first file.
    """
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    path, line = (frames[-1].filename, frames[-1].lineno or 0) if frames else (files[0], default_line)
    return _with_source_line(path, line, f"{type(error).__name__}: {error}")


def _user_location(message: str, files: Sequence[str]) -> tuple[str, int] | None:
    """The innermost file and line in numba's message that is in the user's `files`. It is listed first."""
    for file, line in _LOCATION.findall(message):
        path = Path(file).resolve()
        if path in map(Path, files):
            return str(path), int(line)
    return None


def _innermost_reason(message: str) -> str:
    """The cause of the error, on one line. numba nests its messages, and the innermost reason comes last."""
    last_part = _PREAMBLE.split(message)[-1]
    lines = [line.strip() for line in last_part.splitlines() if line.strip()] or [message]
    reason = " ".join(lines[:2]) if lines[0].endswith(":") else lines[0]
    if _GENERATOR_ERROR in reason:
        return "Generator expressions are not supported. Write a loop, or put it in [ ]."
    return " ".join(_TYPE_DETAILS.sub("", reason).split())


def describe_compile_error(error: Exception, files: Sequence[str], default_line: int) -> str:
    """Like `describe_exception`, for numba's errors, which give the file and line in their message."""
    message = _COLOURS.sub("", str(error))
    path, line = _user_location(message, files) or (files[0], default_line)
    return _with_source_line(path, line, _innermost_reason(message))
