"""Play chunks on a pool of threads.

`PoolBackend` is the loop that keeps a pool supplied with chunks. `ThreadBackend` gives it this machine's
threads, which run in parallel because the kernels release the GIL. cluster.py gives it those of Dask workers.
"""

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
from islandsim.simulator.runner.progress import Watcher, run_compiling
from islandsim.simulator.runner.scheduler import Chunk, ChunkScheduler

CHUNKS_IN_FLIGHT_PER_THREAD = 2  # one being played and one ready, so that no thread waits for work
GRACE_SECONDS = 3  # how long the chunks in flight get to finish after Ctrl-C

Submit = Callable[..., Future[Any]]  # like Executor.submit: takes a function and its arguments


def play_chunk(cell: Playable, key: int, first: int, count: int, returns_rows: bool) -> Chunk:
    """Play and count `count` games of a cell, from game number `first`. A pool's threads run this."""
    start = time.perf_counter()
    rows = cell.play(key, first, count)
    tally = cell.tally(rows)
    columns = cell.columns(rows) if returns_rows else None
    return Chunk(first, count, tally, time.perf_counter() - start, columns)


def prepare_cells(cells: Sequence[Playable]) -> None:
    """Compile the code that plays these cells in this process, or load it from the cache."""
    for cell in cells:
        cell.prepare()


def cpu_count() -> int:
    """How many CPU cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class PoolBackend(Backend):
    """A backend that submits each chunk as a task to a pool, a bounded number at a time."""

    chunk_scale = 1  # a factor on the size of every chunk

    @abstractmethod
    def _open_pool(self) -> AbstractContextManager[Submit]:
        """A context that gives the pool's `submit`. Leaving it abandons the tasks that are not finished."""

    @abstractmethod
    def _thread_count(self) -> int:
        """How many threads the pool has now. Raises ConnectionError if it has lost them for good."""

    def _play(
        self, schedulers: Sequence[ChunkScheduler], report_progress: Callable[[], None], stop: threading.Event
    ) -> None:
        """Play the jobs' chunks round-robin, so that an interrupted run has some games of every cell."""
        queue = deque(scheduler for scheduler in schedulers if scheduler.has_work)
        in_flight: dict[Future[Chunk], ChunkScheduler] = {}
        deadline = math.inf
        with self._open_pool() as submit:
            while in_flight or (queue and not stop.is_set()):
                capacity = self._thread_count() * CHUNKS_IN_FLIGHT_PER_THREAD
                while queue and len(in_flight) < capacity and not stop.is_set():
                    scheduler = queue.popleft()
                    job = scheduler.job
                    first, count = scheduler.next_chunk(job.chunk_games * self.chunk_scale)
                    future = submit(play_chunk, job.cell, job.key, first, count, bool(job.store_rows))
                    in_flight[future] = scheduler
                    if scheduler.has_work:
                        queue.append(scheduler)
                if stop.is_set():  # cancel the chunks that have not started, and wait a little for the others
                    in_flight = {future: in_flight[future] for future in in_flight if not future.cancel()}
                    deadline = min(deadline, time.monotonic() + GRACE_SECONDS)
                    if time.monotonic() > deadline:
                        return
                for future in wait(in_flight, POLL_SECONDS, FIRST_COMPLETED).done:
                    scheduler = in_flight.pop(future)
                    is_queued = scheduler.has_work
                    scheduler.receive(self._result(future))
                    if scheduler.has_work and not is_queued:  # its target has asked for more games
                        queue.append(scheduler)
                report_progress()

    def map(self, function: Callable[..., T], calls: Iterable[Sequence[Any]]) -> list[T]:
        """Submit each call as a task, and return the results in order."""
        with self._open_pool() as submit:
            futures = [submit(function, *arguments) for arguments in calls]
            return [self._wait_for(future) for future in futures]

    def _wait_for(self, future: Future[T]) -> T:
        """Wait for a task in short spells, so that Ctrl-C is noticed, and return its result."""
        while not wait([future], POLL_SECONDS).done:
            self._thread_count()  # this raises if no worker is left to run the task
        return self._result(future)

    def _result(self, future: Future[T]) -> T:
        """Return a finished task's result, or raise its error."""
        return future.result()


class ThreadBackend(PoolBackend):
    """Plays on a given number of this machine's threads."""

    def __init__(self, threads: int) -> None:
        self._threads = threads

    def prepare(self, cells: Sequence[Playable], watcher: Watcher) -> None:
        """Compile the code that plays these cells, which all the threads share."""
        run_compiling(lambda: prepare_cells(cells), watcher)

    def _thread_count(self) -> int:
        return self._threads

    @contextmanager
    def _open_pool(self) -> Iterator[Submit]:
        pool = ThreadPoolExecutor(self._threads)
        try:
            yield pool.submit
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # a plug-in may never return
