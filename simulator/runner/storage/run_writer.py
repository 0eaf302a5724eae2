"""Store a run as it goes, so that whatever stops it, it can go on to the same counts."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from islandsim.simulator.config.files import DRAFTS, contents
from islandsim.simulator.core.cell import Columns
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import Job
from islandsim.simulator.runner.storage import checkpoint, manifest, per_game
from islandsim.simulator.runner.storage.checkpoint import Checkpoint
from islandsim.simulator.runner.storage.manifest import Manifest

LOCK_NAME = ".lock"
CHECKPOINT_SECONDS = 3.0
MAX_WAITING_BYTES = 16 * 2**20  # of games not yet written


def is_run(folder: Path) -> bool:
    return (folder / manifest.FILE_NAME).is_file()


def check_destination(folder: Path, *, may_reuse: bool) -> None:
    """A run goes into a new or empty folder, or, if asked, into one that holds a run."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    if is_run(folder) and not may_reuse:
        raise InputError(
            f"{folder} already holds a run. Add --resume or --overwrite, or choose another folder."
        )
    if folder.is_dir() and not is_run(folder) and contents(folder) - {folder / LOCK_NAME}:
        raise InputError(f"{folder} has other files in it. Choose a new or empty folder.")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the folder's only writer. The system frees the lock if the process is killed."""
    lock = FileLock(folder / LOCK_NAME, blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another islandsim is writing to {folder}. Wait for it, or choose another folder."
        ) from None
    except (PermissionError, NotADirectoryError, FileNotFoundError) as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}. Choose another folder.") from None
    try:
        yield
    finally:
        lock.release()


class RunWriter(Watcher):
    """Watches a run and writes its checkpoints. Games are written before the counts that include them."""

    def __init__(self, folder: Path, described: Manifest, jobs: Sequence[Job], watcher: Watcher) -> None:
        self._folder, self._manifest, self._jobs, self._watcher = folder, described, jobs, watcher
        self._waiting: list[Any] = []
        self._parts, self._waiting_bytes, self._started, self._saved_at = 0, 0, 0.0, 0.0
        self.earlier_seconds = 0.0
        for number, job in enumerate(jobs):
            job.keep = partial(self._keep, number) if described.per_game else None

    def begin(self, saved: Checkpoint | None) -> None:
        """Go on from a checkpoint, or else from nothing, in place of any run that the folder holds."""
        if saved is None:
            (self._folder / checkpoint.FILE_NAME).unlink(missing_ok=True)
            saved = Checkpoint.read(self._folder, self._manifest)
        if self._manifest.per_game or saved.parts:
            per_game.check_parts(self._folder, saved)
        for job, games, tally in zip(self._jobs, saved.games, saved.tallies, strict=True):
            job.games, job.tally = games, tally
        self._parts, self.earlier_seconds = saved.parts, saved.play_seconds
        per_game.drop_parts_from(self._folder, saved.parts)
        for draft in (*self._folder.glob(DRAFTS), *(self._folder / per_game.FOLDER_NAME).glob(DRAFTS)):
            draft.unlink()
        self._manifest.write(self._folder)
        self._started = self._saved_at = time.perf_counter()

    def _keep(self, cell: int, first: int, columns: Columns) -> None:
        self._waiting.append(per_game.games_table(cell, self._manifest.cells[cell], first, columns))
        self._waiting_bytes += self._waiting[-1].get_total_buffer_size()

    def notice(self, text: str) -> None:
        self._watcher.notice(text)

    def progress(self, done: int, expected: int) -> None:
        self._watcher.progress(done, expected)
        is_due = time.perf_counter() - self._saved_at > CHECKPOINT_SECONDS
        if is_due or self._waiting_bytes > MAX_WAITING_BYTES:
            self.save(time.perf_counter() - self._started)

    def save(self, seconds: float) -> None:
        """`seconds` have been spent playing since this process began."""
        if self._waiting:
            per_game.write_part(self._folder, self._parts, self._waiting)
            self._parts, self._waiting, self._waiting_bytes = self._parts + 1, [], 0
        games, tallies = [job.games for job in self._jobs], [job.tally for job in self._jobs]
        Checkpoint(games, tallies, self.earlier_seconds + seconds, self._parts).write(
            self._folder, self._manifest
        )
        self._saved_at = time.perf_counter()
