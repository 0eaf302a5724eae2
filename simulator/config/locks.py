"""File locks, which stop two islandsim processes from writing the same output.

A lock is held from before the work begins until the output is written. The system frees it if its process is
killed, so a lock file that is left behind does no harm.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from islandsim.simulator.config.files import FILE_LOCK, FOLDER_LOCK, check_inside
from islandsim.simulator.errors import InputError, StorageError, arg


def _cannot_write(folder: Path, error: OSError) -> Exception:
    """The error for a folder that cannot be written: bad input if its path is at fault."""
    path_errors = PermissionError, NotADirectoryError, FileNotFoundError, FileExistsError
    kind = InputError if isinstance(error, path_errors) else StorageError
    return kind(f"Cannot write in {folder}: {error.strerror}. Choose another folder.")


@contextmanager
def _holding_lock(lock_file: Path, output: Path) -> Iterator[None]:
    """Hold `lock_file`, and delete it afterwards. Raises InputError if another process holds it."""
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
    """Lock a folder for writing. A missing folder is created, and removed again if it stays empty."""
    new_folders = [one for one in (folder, *folder.parents) if not one.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _cannot_write(folder, error) from None
    try:
        with _holding_lock(folder / lock_name, folder):
            yield
    finally:
        with suppress(OSError):
            for one in new_folders:
                one.rmdir()


@contextmanager
def reserved_file(path: Path | None, *, overwrite: bool) -> Iterator[None]:
    """Lock a file for writing, or raise InputError before any work is spent on it.

    If `path` is None, this does nothing.
    """
    if path is None:
        yield
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file name.")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write in {path.parent.resolve()}. Create it, or choose another folder.")
    with _holding_lock(path.with_name(FILE_LOCK.format(path.name)), path):
        if path.exists() and not overwrite:
            raise InputError(f"{path} already exists. Choose another name, or add {arg('overwrite', True)}.")
        yield
