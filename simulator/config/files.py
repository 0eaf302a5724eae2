"""Name users' files in messages, and write them without losing anything. `readers` reads them."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from islandsim.simulator.config.names import clipped
from islandsim.simulator.errors import InputError, StorageError

LONGEST_QUOTE = 300  # of a path, or of a parser's complaint, in a message
DRAFTS = ".*.islandsim-draft"  # the temporary files of `write_whole`, which a killed process may leave
FOLDER_LOCK = ".lock"  # in a folder that is being written
FILE_LOCK = ".{}.islandsim-lock"  # beside a file that is being written, with its name
RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.6, 1.0)  # the waits between tries of a refused rename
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
    """What a folder holds, apart from the hidden files that systems leave, and our own locks and drafts."""
    hidden = (*_SYSTEM_FILES, FOLDER_LOCK)
    ours = {*folder.glob(DRAFTS), *folder.glob(FILE_LOCK.format("*"))}
    return {path for path in folder.iterdir() if path.name not in hidden} - ours


def is_inside(folder: Path, name: str | Path) -> bool:
    """Whether a relative path really lies in the folder, and does not lead out by a link or by `..`."""
    return not Path(name).anchor and Path(os.path.realpath(folder / name)) == folder.resolve() / name


def check_inside(folder: Path, *names: str | Path) -> None:
    """Refuse paths through which writing or deleting could reach outside the folder."""
    for name in names:
        if not is_inside(folder, name):
            raise InputError(
                f"{str(folder / name)!r} is a link, or leads through one, and islandsim writes only inside "
                f"{folder}. Remove the link, or choose another folder."
            )


def _patiently(operation: Callable[[], object]) -> None:
    """Rename or delete a file. Windows refuses while a reader or a virus scanner holds it, so try again."""
    for seconds in RETRY_SECONDS:
        try:
            operation()
        except PermissionError:
            time.sleep(seconds)
        else:
            return
    operation()


def delete(path: Path) -> None:
    """Delete a file, if it is there. A link is deleted itself, and not its target."""
    _patiently(lambda: path.unlink(missing_ok=True))


def rename(path: Path, target: Path) -> None:
    """Put a file in the place of `target`, in one step."""
    _patiently(lambda: path.replace(target))


def write_whole(path: Path, content: str | bytes) -> None:
    """Write atomically: a reader, or a crash, finds the old file or the new one. No link is followed."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.islandsim-draft")
    try:
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        rename(draft, path)
    except OSError as error:
        failure = StorageError(
            f"Cannot write {path}: {error.strerror}. Put that right, or choose another place."
        )
        failure.strerror = error.strerror
        raise failure from None
    finally:
        with suppress(OSError):
            draft.unlink()
