"""Describe a plug-in's failure in a few lines, with the file and line of the user's to look at."""

import linecache
import re
import traceback
from collections.abc import Sequence
from pathlib import Path

MAX_REASON_LENGTH = 240

# The parts of numba's error messages.
_PLACE = re.compile(r'File "(.+?)", line (\d+)')
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_TYPE_DETAILS = re.compile(
    r"(?<=Game)\(Record.*True\)\)|(?<=Record)\(.*True\)|Function\(<[^>]*>\)|\(<module [^>]*>\)"
    r"|TypingError: |islandsim[\w.]*_adapter\."
)
_PREAMBLE = re.compile(r".*Failed in \w+ mode pipeline.*\n|.*raised a specific error:\n")


def _with_source_line(path: str, line: int, reason: str) -> str:
    linecache.checkcache(path)
    source = linecache.getline(path, line).strip()
    return f"{path}, line {line}: {reason[:MAX_REASON_LENGTH]}\n    {source}".rstrip()


def describe_exception(error: BaseException, files: Sequence[str], default_line: int) -> str:
    """Describe an exception at the innermost line of its traceback that is in one of the user's `files`.

    If there is none, it is placed at `default_line` of the first file.
    """
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    path, line = (frames[-1].filename, frames[-1].lineno or 0) if frames else (files[0], default_line)
    return _with_source_line(path, line, f"{type(error).__name__}: {error}")


def describe_compile_error(error: Exception, files: Sequence[str], default_line: int) -> str:
    """Like `describe_exception`, for an error of numba's, whose places are in its text.

    numba nests its messages, with the innermost place first and the innermost reason last.
    """
    text = _COLOURS.sub("", str(error))
    places = [(Path(path).resolve(), int(line)) for path, line in _PLACE.findall(text)]
    own_places = [(str(path), line) for path, line in places if path in map(Path, files)]
    path, line = own_places[0] if own_places else (files[0], default_line)
    lines = [line.strip() for line in _PREAMBLE.split(text)[-1].splitlines() if line.strip()] or [text]
    reason = " ".join(lines[:2]) if lines[0].endswith(":") else lines[0]
    if "yield in a closure" in reason:
        reason = "Generator expressions are not supported. Write a loop, or put it in [ ]."
    return _with_source_line(path, line, " ".join(_TYPE_DETAILS.sub("", reason).split()))
