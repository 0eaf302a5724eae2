"""Feed chunks to a pool of threads or workers, a bounded number at a time."""

import math
import os
import threading
import time
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from islandsim.simulator.core.cell import Playable
from islandsim.simulator.runner.backends.base import Backend
from islandsim.simulator.runner.interrupts import POLL_SECONDS, T
from islandsim.simulator.runner.progress import Watcher, compile_first
from islandsim.simulator.runner.scheduler import Chunk, ChunkScheduler

CHUNKS_IN_FLIGHT_PER_THREAD = 2
PATIENCE_SECONDS = 3  # for the chunks in flight, after Ctrl-C

Submit = Callable[..., Future[Any]]  # takes a function and its arguments


def play_chunk(cell: Playable, key: int, first: int, count: int, keeps_games: bool) -> Chunk:
    start = time.perf_counter()
    rows = cell.play(key, first, count)
    tally, columns = cell.tally(rows), cell.columns(rows) if keeps_games else None
    return Chunk(first, count, tally, time.perf_counter() - start, columns)


class PoolBackend(Backend):
    stretch = 1  # how many times longer than usual its chunks are

    @abstractmethod
    def _opened(self) -> AbstractContextManager[Submit]:
        """Leaving it drops the work that is not done."""

    @abstractmethod
    def _threads(self) -> int:
        """How many there are now."""

    def _result(self, future: Future[T]) -> T:
        return future.result()

    def _gather(self, futures: Sequence[Future[T]]) -> list[T]:
        results = []
        for future in futures:
            while not wait([future], POLL_SECONDS).done:
                self._threads()  # which fails if there will be none
            results.append(self._result(future))
        return results

    def map(self, function: Callable[..., T], calls: Iterable[Sequence[Any]]) -> list[T]:
        with self._opened() as submit:
            return self._gather([submit(function, *arguments) for arguments in calls])

    def _play(
        self, schedulers: Sequence[ChunkScheduler], report: Callable[[], None], stop: threading.Event
    ) -> None:
        """Cells take turns, so that an interrupted run has something to show for each."""
        waiting = deque(scheduler for scheduler in schedulers if scheduler.has_work)
        running: dict[Future[Chunk], ChunkScheduler] = {}
        stopped_at = math.inf
        with self._opened() as submit:
            while running or (waiting and not stop.is_set()):
                room = self._threads() * CHUNKS_IN_FLIGHT_PER_THREAD
                while waiting and len(running) < room and not stop.is_set():
                    job = (scheduler := waiting.popleft()).job
                    games = scheduler.next_chunk(job.chunk_games * self.stretch)
                    running[submit(play_chunk, job.cell, job.key, *games, bool(job.keep))] = scheduler
                    waiting.extend([scheduler] * scheduler.has_work)
                if stop.is_set():
                    running = {
                        future: scheduler for future, scheduler in running.items() if not future.cancel()
                    }
                    stopped_at = min(stopped_at, time.monotonic())
                    if time.monotonic() - stopped_at > PATIENCE_SECONDS:
                        return
                for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                    scheduler = running.pop(future)
                    was_idle = not scheduler.has_work
                    scheduler.receive(self._result(future))
                    waiting.extend([scheduler] * (was_idle and scheduler.has_work))
                report()


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def prepare_cells(cells: Sequence[Playable]) -> None:
    for cell in cells:
        cell.prepare()


class ThreadBackend(PoolBackend):
    def __init__(self, count: int) -> None:
        self.count = count

    def prepare(self, cells: Sequence[Playable], watcher: Watcher) -> None:
        compile_first(lambda: prepare_cells(cells), watcher)

    def _threads(self) -> int:
        return self.count

    @contextmanager
    def _opened(self) -> Iterator[Submit]:
        """It is left without waiting, since a plug-in may never return."""
        pool = ThreadPoolExecutor(self.count)
        try:
            yield pool.submit
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
