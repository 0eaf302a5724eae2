"""Name users' files in messages, and write them without losing anything. `readers` reads them."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from islandsim.simulator.config.names import clipped
from islandsim.simulator.errors import InputError, StorageError, arg

LONGEST_QUOTE = 300  # of a path, or of a parser's complaint, in a message
DRAFTS = ".*.islandsim-draft"  # the temporary files of `write_whole`, which a killed process may leave
_SYSTEM_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")


@contextmanager
def error_context(place: str) -> Iterator[None]:
    """Prefix any bad-input message raised inside with where the input came from."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{clipped(place, LONGEST_QUOTE)}: {error}") from None


def user_path(path: str | Path) -> Path:
    """The path with ~ expanded. Unlike `Path.expanduser`, it leaves an unknown ~name as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def check_spelling(name: object) -> None:
    """Refuse a file name that cannot be encoded, since results and saved runs hold it as text."""
    try:
        str(name).encode()
    except UnicodeError:
        raise InputError(
            f"{str(name)!a} has letters that are not {sys.getfilesystemencoding()}, this system's "
            "encoding. Set PYTHONUTF8=1, or use another name."
        ) from None


def contents(folder: Path) -> set[Path]:
    """What a folder holds, apart from the hidden files that systems leave, and our own unfinished ones."""
    return {path for path in folder.iterdir() if path.name not in _SYSTEM_FILES} - {*folder.glob(DRAFTS)}


def check_writable(path: Path, *, overwrite: bool) -> None:
    """Refuse a destination before any work is spent on filling it."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file name.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or add {arg('overwrite', True)}.")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write in {path.parent.resolve()}. Create it, or choose another folder.")


def write_whole(path: Path, content: str | bytes) -> None:
    """Write atomically: a reader, or a crash, finds the old file or the new one."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.islandsim-draft")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        failure = StorageError(
            f"Cannot write {path}: {error.strerror}. Put that right, or choose another place."
        )
        failure.strerror = error.strerror
        raise failure from None
    finally:
        with suppress(OSError):
            draft.unlink()
