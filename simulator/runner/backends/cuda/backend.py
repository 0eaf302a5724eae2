"""Play jobs on a GPU, in launches that are short enough for progress and Ctrl-C.

A *launch* is one call of the GPU's kernel. It plays a chunk of every unfinished job, each game on a thread of
its own. A paired job's chunk is played once for each of its sides.
"""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from islandsim.simulator.core.cell import Playable, stream_key
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.runner.backends.base import Backend
from islandsim.simulator.runner.backends.cuda.device import Device
from islandsim.simulator.runner.backends.cuda.launch import Batch, Launcher, Output
from islandsim.simulator.runner.backends.cuda.program import Program
from islandsim.simulator.runner.interrupts import T, run_unless_stopped
from islandsim.simulator.runner.paired import PairedCell
from islandsim.simulator.runner.progress import Watcher, run_compiling
from islandsim.simulator.runner.scheduler import Chunk, ChunkScheduler, Job

LAUNCH_SECONDS = 0.25
MAX_LAUNCH_GROWTH = 8  # the largest factor by which a launch exceeds the one before
MAX_LAUNCH_GAMES = 1 << 24
MAX_LAUNCH_ROWS = 1 << 18  # a lower limit for launches whose rows are copied back, to bound memory
MAX_THREAD_BYTES = 480 * 1024  # of the 512 KiB that CUDA gives a thread at most
WATCHDOG_SLOWNESS = 10  # policies this slow get a warning on a GPU that drives a display
CHECKED_GAMES = 32  # for each policy's function, divided by its slowness; one at least
COMPILING = "Compiling for the GPU. This takes a few minutes"


def _sides(cell: Playable) -> Sequence[Any]:
    """The plain cells that are played for this one: a paired cell's sides, or else itself."""
    return cell.sides if isinstance(cell, PairedCell) else [cell]


def _batches(job: Job, first: int, count: int) -> list[Batch]:
    """The batches that play one chunk of a job: one for each side."""
    if isinstance(job.cell, PairedCell):
        sides = zip(_sides(job.cell), job.cell.keys(job.key), strict=True)
        return [Batch(side, key, first, count, Output.WINNERS) for side, key in sides]
    return [Batch(job.cell, job.key, first, count, Output.TALLY_AND_ROWS if job.store_rows else Output.TALLY)]


def _share_out(schedulers: Sequence[ChunkScheduler], games: int) -> Iterator[tuple[ChunkScheduler, int, int]]:
    """Take an equal share of `games` from each scheduler, and yield it with its chunk's first game and count.

    Those with the fewest games left come first, so that what they cannot use goes to the others.
    """
    for served, scheduler in enumerate(sorted(schedulers, key=lambda one: one.games_left)):
        sides = len(_sides(scheduler.job.cell))
        first, count = scheduler.next_chunk(max(1, games // (len(schedulers) - served) // sides))
        games -= count * sides
        yield scheduler, first, count


def _play_chunks(
    launcher: Launcher, schedulers: Sequence[ChunkScheduler], games: int
) -> dict[ChunkScheduler, Chunk]:
    """Play about `games` games in one launch, and return each scheduler's chunk."""
    shares = list(_share_out(schedulers, games))
    batches = [batch for scheduler, first, count in shares for batch in _batches(scheduler.job, first, count)]
    start = time.perf_counter()
    results = iter(launcher.play(batches))
    seconds = time.perf_counter() - start
    chunks = {}
    for scheduler, first, count in shares:
        cell = scheduler.job.cell
        if isinstance(cell, PairedCell):
            rows = cell.scored([next(results).rows for _ in cell.sides], count)
            tally = cell.tally(rows)
        else:
            tally, rows = next(results)
        columns = cell.columns(rows) if scheduler.job.store_rows else None
        chunks[scheduler] = Chunk(first, count, tally, seconds, columns)
    return chunks


class CudaBackend(Backend):
    """Plays on this machine's GPU. It takes built-in policies only."""

    def __init__(self) -> None:
        self._device = Device()
        self._launch_games: dict[Program, int] = {}  # the size of each compiled program's next launch
        self._program: Program  # for the cells that were last prepared

    def prepare(self, cells: Sequence[Playable], watcher: Watcher) -> None:
        """Compile one kernel for all these cells, and check it against the CPU."""
        sides = [side for cell in cells for side in _sides(cell)]
        if plug_ins := [policy for side in sides for policy in side.policies if not policy.is_built_in]:
            raise InputError(
                f"{plug_ins[0].name} is a plug-in, and a GPU cannot check or report a plug-in's errors. "
                f"Leave {arg('device')} out, or use {arg('scheduler')}."
            )
        self._program = program = Program.for_cells(sides)
        if program.thread_memory.itemsize > MAX_THREAD_BYTES:
            raise InputError(
                f"One game of these rules and policies takes {program.thread_memory.itemsize // 1024} KB, "
                f"which is too much for a GPU's thread. Leave {arg('device')} out."
            )
        if program not in self._launch_games:
            self._device.check_memory(program)
            self._warn_of_watchdog(sides, watcher)
            run_compiling(lambda: self._device.compile(program), watcher, COMPILING)
            run_compiling(lambda: self._check_against_cpu(sides), watcher)
            self._launch_games[program] = self._device.threads_to_fill

    def _warn_of_watchdog(self, cells: Sequence[Any], watcher: Watcher) -> None:
        """No launch is shorter than its longest game, so a slow policy's may be ended by the system."""
        slowest = max((one for cell in cells for one in cell.policies), key=lambda one: one.slowness)
        if slowest.slowness >= WATCHDOG_SLOWNESS and self._device.has_watchdog:
            watcher.notice(
                "This GPU drives a display, so the system ends any launch that lasts a few seconds, as a "
                f"game of {slowest.name} may. If the run fails, use a GPU without a display, or leave "
                f"{arg('device')} out."
            )

    def _check_against_cpu(self, cells: Sequence[Any]) -> None:
        """Play a few games of each policy on both, so that a faulty compiler or GPU cannot pass unseen."""
        key = stream_key("check")
        cell_of = {policy.choose: cell for cell in cells for policy in cell.policies}
        for cell in cell_of.values():
            slowness = max(policy.slowness for policy in cell.policies)
            games = max(1, min(self._device.block_threads, CHECKED_GAMES // slowness))
            batch = Batch(cell, key, 0, games, Output.TALLY_AND_ROWS)
            tally, rows = Launcher(self._device, self._program).play([batch])[0]
            expected = cell.play(key, 0, games)
            same_counts = all((tally[name] == counts).all() for name, counts in cell.tally(expected).items())
            if rows.tobytes() != expected.tobytes() or not same_counts:
                problem = "This GPU plays other games than the CPU does."
                raise OSError(f"{problem} Leave {arg('device')} out.")

    def map(self, function: Callable[..., T], calls: Iterable[Sequence[Any]]) -> list[T]:
        """Refuse, since a GPU runs nothing but its kernel. Only the training of a network asks for this."""
        cure = f"Leave {arg('device')} out, or use {arg('scheduler')}."
        raise InputError(f"A network learns on CPUs only. {cure}")

    def _play(
        self, schedulers: Sequence[ChunkScheduler], report_progress: Callable[[], None], stop: threading.Event
    ) -> None:
        """Launch until no job has work, and size each launch by the time that the one before took."""
        launcher = Launcher(self._device, self._program)
        returns_rows = any(one.job.store_rows or isinstance(one.job.cell, PairedCell) for one in schedulers)
        max_games = MAX_LAUNCH_ROWS if returns_rows else MAX_LAUNCH_GAMES
        quickest = math.inf
        while (active := [scheduler for scheduler in schedulers if scheduler.has_work]) and not stop.is_set():
            games = min(self._launch_games[self._program], max_games)
            chunks = run_unless_stopped(partial(_play_chunks, launcher, active, games), stop)
            if chunks is None:
                return
            for scheduler, chunk in chunks.items():
                scheduler.receive(chunk)
            played = sum(chunk.count * len(_sides(scheduler.job.cell)) for scheduler, chunk in chunks.items())
            seconds = chunks[active[0]].seconds
            # No launch ends before its longest game, so a slow policy's may last twice the quickest so far.
            quickest = min(quickest, seconds)
            growth = min(MAX_LAUNCH_GROWTH, max(LAUNCH_SECONDS, 2 * quickest) / seconds)
            self._launch_games[self._program] = max(self._device.threads_to_fill, int(played * growth))
            report_progress()
