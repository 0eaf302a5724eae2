"""The failures that are reported with a message instead of a traceback."""

from collections.abc import Mapping


class InputError(ValueError):
    """Bad input. The message names the cause and the cure."""


class StorageError(OSError):
    """A file could not be written. The message says how to go on."""

    result: object = None  # of the work, where it was finished all the same


class PolicyError(RuntimeError):
    """A policy broke the rules. The message names the game that shows it."""

    def __init__(self, message: str, game: tuple[Mapping[str, str | int], int] | None = None) -> None:
        super().__init__(message)
        self.game = game  # its cell's labels, and its number
