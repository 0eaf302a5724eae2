"""Bring jobs to their targets on a GPU, in launches short enough for progress and Ctrl-C."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from islandsim.simulator.core.cell import Playable, stream_key
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.backends.base import Backend
from islandsim.simulator.runner.backends.cuda import launch
from islandsim.simulator.runner.backends.cuda.device import Device
from islandsim.simulator.runner.backends.cuda.launch import Batch, DeviceRecords, Output
from islandsim.simulator.runner.backends.cuda.program import Program
from islandsim.simulator.runner.interrupts import T, in_background
from islandsim.simulator.runner.paired import PairedCell
from islandsim.simulator.runner.progress import Watcher, compile_first
from islandsim.simulator.runner.scheduler import Chunk, ChunkScheduler, Job

LAUNCH_SECONDS = 0.25
MAX_GROWTH = 8
MAX_LAUNCH_GAMES = 1 << 24
MAX_KEPT_GAMES = 1 << 18  # in a launch whose rows come back, to bound memory
CHECKED_GAMES = 32  # of each policy's function, divided by its slowness; one at least
COMPILING = "Compiling for the GPU. This takes a few minutes"


def _sides(cell: Playable) -> Sequence[Any]:
    return cell.sides if isinstance(cell, PairedCell) else [cell]


def _batches(job: Job, first: int, count: int) -> list[Batch]:
    if isinstance(job.cell, PairedCell):
        sides = zip(_sides(job.cell), job.cell.keys(job.key), strict=True)
        return [Batch(side, key, first, count, Output.WINNERS) for side, key in sides]
    return [Batch(job.cell, job.key, first, count, Output.TALLY_AND_ROWS if job.keep else Output.TALLY)]


def _shares(schedulers: Sequence[ChunkScheduler], games: int) -> Iterable[tuple[ChunkScheduler, int]]:
    """Equal shares, with what a course cannot use going to the others."""
    for done, scheduler in enumerate(sorted(schedulers, key=lambda one: one.games_left)):
        sides = len(_sides(scheduler.job.cell))
        share = min(scheduler.games_left, max(1, games // (len(schedulers) - done) // sides))
        games -= share * sides
        yield scheduler, share


class CudaBackend(Backend):
    def __init__(self) -> None:
        self._device = Device()
        self._programs: dict[Program, int] = {}  # each with the games that suit one launch
        self._program: Program

    def prepare(self, cells: Sequence[Playable], watcher: Watcher) -> None:
        tables = [side for cell in cells for side in _sides(cell)]
        for policy in (policy for table in tables for policy in table.policies if not policy.is_built_in):
            raise InputError(
                f"{policy.name} is a plug-in, and a GPU cannot check or report a plug-in's errors. "
                "Leave --device out, or use --scheduler."
            )
        self._program = Program.for_cells(tables)
        if self._program not in self._programs:
            compile_first(lambda: self._device.compile(self._program), watcher, COMPILING)
            compile_first(lambda: self._check(tables), watcher)
            self._programs[self._program] = self._device.wave

    def _check(self, tables: Sequence[Any]) -> None:
        """Play a few games on the processor too, so that a faulty compiler or card cannot pass unseen."""
        key = stream_key("check")
        for cell in {policy.choose: table for table in tables for policy in table.policies}.values():
            games = max(
                1, min(self._device.block, CHECKED_GAMES // max(one.slowness for one in cell.policies))
            )
            batch = Batch(cell, key, 0, games, Output.TALLY_AND_ROWS)
            ((tally, rows),) = launch.play(self._program, DeviceRecords(self._device), [batch])
            expected = cell.play(key, 0, games)
            same_counts = all((tally[name] == counts).all() for name, counts in cell.tally(expected).items())
            if rows.tobytes() != expected.tobytes() or not same_counts:
                raise OSError("This GPU plays other games than the processor does. Leave --device out.")

    def map(self, function: Callable[..., T], calls: Iterable[Sequence[Any]]) -> list[T]:
        raise InputError("A network learns on processors only. Leave --device out, or use --scheduler.")

    def _launch(
        self, records: DeviceRecords, schedulers: Sequence[ChunkScheduler], games: int
    ) -> list[tuple[ChunkScheduler, Chunk]]:
        parts = [(scheduler, *scheduler.next_chunk(share)) for scheduler, share in _shares(schedulers, games)]
        batches = [_batches(scheduler.job, first, count) for scheduler, first, count in parts]
        start = time.perf_counter()
        results = iter(launch.play(self._program, records, [one for own in batches for one in own]))
        seconds, chunks = time.perf_counter() - start, []
        for (scheduler, first, count), own in zip(parts, batches, strict=True):
            cell, played = scheduler.job.cell, [next(results) for _ in own]
            tally, rows = played[0]
            if isinstance(cell, PairedCell):
                tally = cell.tally(rows := cell.scored([rows for _, rows in played], count))
            columns = cell.columns(rows) if scheduler.job.keep else None
            chunks.append((scheduler, Chunk(first, count, tally, seconds, columns)))
        return chunks

    def _play(
        self, schedulers: Sequence[ChunkScheduler], report: Callable[[], None], stop: threading.Event
    ) -> None:
        """No launch is quicker than its longest game, so a slow policy's may last twice the quickest one."""
        records, quickest = DeviceRecords(self._device), float("inf")
        keeps_rows = any(
            scheduler.job.keep or isinstance(scheduler.job.cell, PairedCell) for scheduler in schedulers
        )
        most = MAX_KEPT_GAMES if keeps_rows else MAX_LAUNCH_GAMES
        while (active := [scheduler for scheduler in schedulers if scheduler.has_work]) and not stop.is_set():
            games = min(self._programs[self._program], most)
            chunks = in_background(lambda: self._launch(records, active, games), stop)  # noqa: B023
            if chunks is None:
                return
            for scheduler, chunk in chunks:
                scheduler.receive(chunk)
            played = sum(chunk.count * len(_sides(scheduler.job.cell)) for scheduler, chunk in chunks)
            seconds = chunks[0][1].seconds
            quickest = min(quickest, seconds)
            growth = min(MAX_GROWTH, max(LAUNCH_SECONDS, 2 * quickest) / seconds)
            self._programs[self._program] = max(self._device.wave, int(played * growth))
            report()
