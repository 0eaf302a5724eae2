"""The failures that are reported with a message instead of a traceback, and how a message names an argument.

A message is written once, with `arg`. Python callers read "Add `overwrite=True`", and users of the command
line read "Add --overwrite".
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from islandsim.simulator.printable import printable

# The other arguments are spelled like their flags.
_FLAGS = {"changes": "--set", "columns": "--column", "start": "--from", "variants": "--with"}
_is_command_line = False


class InputError(ValueError):
    """Bad input: an argument, or a file that it names. The message gives the cause and the cure."""

    def __str__(self) -> str:
        return printable(super().__str__())


class StorageError(OSError):
    """A file could not be written. The message says how to go on.

    Attributes
    ----------
    result : Study or None
        The result of the call, if the work was finished all the same.
    """

    result: object = None


class PolicyError(RuntimeError):
    """A policy failed, or broke the rules. The message names the game that shows it.

    Attributes
    ----------
    game : (dict, int) or None
        The labels of that game's cell, and the game's number. None if no game was being played.
    """

    def __init__(self, message: str, game: tuple[Mapping[str, str | int], int] | None = None) -> None:
        super().__init__(message)
        self.game = game


def flag(name: str) -> str:
    """The command-line flag for one of the API's arguments."""
    return _FLAGS.get(name, f"--{name.replace('_', '-')}")


def arg(name: str, value: object = None) -> str:
    """An argument, with its value if one is given, as the caller would write it: in Python or as a flag."""
    if _is_command_line:
        return flag(name) if value is None or value is True else f"{flag(name)} {value}"
    return f"`{name}`" if value is None else f"`{name}={value!r}`"


@contextmanager
def naming_flags() -> Iterator[None]:
    """Have `arg` give flags. This holds for every thread, since a command's work runs on several."""
    global _is_command_line
    _is_command_line = True
    try:
        yield
    finally:
        _is_command_line = False
