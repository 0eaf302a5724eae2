"""Be the only writer of an output, from before the work begins until it is written.

The system frees a lock if its process is killed, so a lock file that is left behind does no harm.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from islandsim.simulator.config.files import FILE_LOCK, FOLDER_LOCK, check_inside
from islandsim.simulator.errors import InputError, StorageError, arg


def _cannot_write(folder: Path, error: OSError) -> Exception:
    is_bad_place = isinstance(
        error, PermissionError | NotADirectoryError | FileNotFoundError | FileExistsError
    )
    kind = InputError if is_bad_place else StorageError
    return kind(f"Cannot write in {folder}: {error.strerror}. Choose another folder.")


@contextmanager
def _holding(lock_file: Path, output: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout  # slow to import

    check_inside(lock_file.parent, lock_file.name)
    lock = FileLock(lock_file, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another islandsim is writing to {output}. Wait for it, or write elsewhere."
        ) from None
    except OSError as error:
        raise _cannot_write(lock_file.parent, error) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows refuses to delete an open file
            lock_file.unlink()
        lock.release()


@contextmanager
def locked_folder(folder: Path, lock_name: str = FOLDER_LOCK) -> Iterator[None]:
    """Be the folder's only writer. It is created if need be, and then removed again if it stays empty."""
    new_folders = [one for one in (folder, *folder.parents) if not one.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _cannot_write(folder, error) from None
    try:
        with _holding(folder / lock_name, folder):
            yield
    finally:
        with suppress(OSError):
            for one in new_folders:
                one.rmdir()


@contextmanager
def reserved_file(path: Path | None, *, overwrite: bool) -> Iterator[None]:
    """Be the only writer of a file, or refuse it before any work is spent. None is no file."""
    if path is None:
        yield
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file name.")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write in {path.parent.resolve()}. Create it, or choose another folder.")
    with _holding(path.with_name(FILE_LOCK.format(path.name)), path):
        if path.exists() and not overwrite:
            raise InputError(f"{path} already exists. Choose another name, or add {arg('overwrite', True)}.")
        yield
