"""Save a run as it goes, so that whatever stops it, it can be resumed and end with the same counts."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from islandsim.simulator.config.files import DRAFTS, contents, delete
from islandsim.simulator.core.cell import Columns
from islandsim.simulator.errors import InputError, StorageError, arg
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import Job
from islandsim.simulator.runner.storage import manifest, per_game
from islandsim.simulator.runner.storage.checkpoint import Checkpoint
from islandsim.simulator.runner.storage.manifest import Manifest

CHECKPOINT_SECONDS = 3.0
MAX_BUFFER_BYTES = 16 * 2**20  # of rows that are not yet written. More bring the checkpoint forward
MAX_UNSAVED_SECONDS = 600  # for which a run plays on while it cannot save
MAX_UNSAVED_BYTES = 16 * MAX_BUFFER_BYTES


def is_run(folder: Path) -> bool:
    """Whether the folder holds a saved run."""
    return (folder / manifest.FILE_NAME).is_file()


def check_destination(folder: Path, *, may_reuse: bool) -> None:
    """Raise InputError unless the folder is new or empty or, with `may_reuse`, holds a run."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give {arg('out')} a folder.")
    if is_run(folder) and not may_reuse:
        cure = f"Add {arg('resume', True)} or {arg('overwrite', True)}, or choose another folder."
        raise InputError(f"{folder} already holds a run. {cure}")
    if folder.is_dir() and not is_run(folder) and contents(folder):
        raise InputError(f"{folder} has other files in it. Choose a new or empty folder.")


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Report a failure of the file operations inside as a StorageError that says how to go on."""
    try:
        yield
    except OSError as error:
        failure = StorageError(
            f"Cannot write in {folder}: {error.strerror or error}. What was saved is intact: "
            f"put that right, and run the command again with {arg('resume', True)}."
        )
        failure.strerror = error.strerror
        raise failure from None


class RunWriter(Watcher):
    """A watcher that saves the jobs into a folder every few seconds, and passes all it hears to another.

    Call `begin`, give the writer to `Backend.run` as its watcher, and call `save` at the end.
    """

    def __init__(self, folder: Path, manifest: Manifest, jobs: Sequence[Job], watcher: Watcher) -> None:
        self._folder = folder
        self._manifest = manifest
        self._jobs = jobs
        self._watcher = watcher
        self._buffer: list[Any] = []  # Arrow tables of the rows that are not yet written
        self._buffer_bytes = 0
        self._parts = 0  # how many files of rows are written
        self._started_at = self._saved_at = self._tried_at = 0.0
        self._earlier_seconds = 0.0  # spent playing before the run was resumed

    def begin(self, saved: Checkpoint) -> None:
        """Write the manifest, restore the jobs from `saved`, and delete whatever that does not count."""
        if self._manifest.per_game or saved.parts:
            per_game.check_parts(self._folder, saved)
        for cell, job in enumerate(self._jobs):
            job.games, job.tally = saved.games[cell], saved.tallies[cell]
            job.store_rows = partial(self._buffer_rows, cell) if self._manifest.per_game else None
        self._parts = saved.parts
        self._earlier_seconds = saved.play_seconds
        with writing_in(self._folder):
            self._folder.mkdir(exist_ok=True)
            per_game.drop_parts_from(self._folder, saved.parts)
            for draft in (*self._folder.glob(DRAFTS), *(self._folder / per_game.FOLDER_NAME).glob(DRAFTS)):
                delete(draft)
            self._manifest.write(self._folder)
        self._started_at = self._saved_at = self._tried_at = time.perf_counter()

    def _buffer_rows(self, cell: int, first: int, columns: Columns) -> None:
        self._buffer.append(per_game.games_table(cell, self._manifest.cells[cell], first, columns))
        self._buffer_bytes += self._buffer[-1].get_total_buffer_size()

    def notice(self, text: str) -> None:
        """Pass the notice on."""
        self._watcher.notice(text)

    def progress(self, done: int, expected: int) -> None:
        """Pass the progress on, and save if a checkpoint is due."""
        self._watcher.progress(done, expected)
        is_full = self._buffer_bytes > MAX_BUFFER_BYTES
        last_failed = self._tried_at > self._saved_at
        if time.perf_counter() - self._tried_at > CHECKPOINT_SECONDS or (is_full and not last_failed):
            self._save_or_warn()

    def _save_or_warn(self) -> None:
        """Save. A failure ends the run only once playing on would put too much at risk."""
        try:
            self.save()
        except StorageError as error:
            self._tried_at = time.perf_counter()
            if (
                self._tried_at - self._saved_at > MAX_UNSAVED_SECONDS
                or self._buffer_bytes > MAX_UNSAVED_BYTES
            ):
                raise
            self.notice(
                f"Cannot save in {self._folder} just now: {error.strerror}. Playing on, to try again."
            )

    def save(self, seconds: float | None = None) -> None:
        """Write the buffered rows, and then the checkpoint.

        `seconds` is the time played since `begin`. By default it is all the time since then.
        """
        seconds = time.perf_counter() - self._started_at if seconds is None else seconds
        with writing_in(self._folder):
            if self._buffer:
                per_game.write_part(self._folder, self._parts, self._buffer)
                self._parts += 1
                self._buffer, self._buffer_bytes = [], 0
            games, tallies = [job.games for job in self._jobs], [job.tally for job in self._jobs]
            saved = Checkpoint(games, tallies, self._earlier_seconds + seconds, self._parts)
            saved.write(self._folder, self._manifest)
        self._saved_at = self._tried_at = time.perf_counter()
