"""Play jobs on this machine's cores."""

import math
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from islandsim.simulator.runner.cell import Playable
from islandsim.simulator.runner.course import Chunk, Course, Job
from islandsim.simulator.runner.targets import Target

CHUNKS_IN_FLIGHT_PER_WORKER = 2
SLOW_START_SECONDS = 1.5  # longer than loading from the cache takes
POLL_SECONDS = 0.1
PATIENCE_SECONDS = 3  # for the chunks in flight, after Ctrl-C

T = TypeVar("T")


class Watcher:
    """Hears how the work is going. This one ignores it."""

    def notice(self, text: str) -> None:
        """Something that the user should know, apart from the result."""

    def progress(self, done: int, expected: int) -> None:
        """Games played so far, and the likely total."""


@dataclass(frozen=True)
class Timing:
    seconds: float  # from the first game to the last
    interrupted: bool


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def compile_first(prepare: Callable[[], T], watcher: Watcher) -> T:
    """Run `prepare` on another thread, because the compiler does not heed Ctrl-C."""
    done: Future[T] = Future()

    def work() -> None:
        try:
            done.set_result(prepare())
        except Exception as error:
            done.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    if not wait([done], SLOW_START_SECONDS).done:
        watcher.notice("Compiling. This takes up to half a minute, and is kept for later runs.")
    while not wait([done], POLL_SECONDS).done:
        pass
    return done.result()


def prepare_cells(cells: Sequence[Playable], watcher: Watcher) -> None:
    def prepare() -> None:
        for cell in cells:
            cell.prepare()

    compile_first(prepare, watcher)


_interrupt = threading.Event()


def _flag_interrupt(_signal: int, _frame: object) -> None:
    _interrupt.set()


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Turn Ctrl-C into a flag, so that it cannot strike halfway through counting. Nested uses share it."""
    handler = (
        signal.getsignal(signal.SIGINT) if threading.current_thread() is threading.main_thread() else None
    )
    if handler is not signal.default_int_handler:
        yield _interrupt if handler is _flag_interrupt else threading.Event()
        return
    _interrupt.clear()
    signal.signal(signal.SIGINT, _flag_interrupt)
    try:
        yield _interrupt
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _play_chunk(job: Job, first: int, count: int) -> Chunk:
    start = time.perf_counter()
    rows = job.cell.play(job.key, first, count)
    tally, columns = job.cell.tally(rows), job.cell.columns(rows) if job.keep else None
    return Chunk(first, count, tally, time.perf_counter() - start, columns)


@contextmanager
def _threads(workers: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that is left without waiting, since a plug-in may never return."""
    pool = ThreadPoolExecutor(workers)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _play_courses(courses: list[Course], workers: int, watcher: Watcher, stop: threading.Event) -> None:
    """Cells take turns, so that an interrupted run has something to show for each."""
    waiting = deque(course for course in courses if course.has_work)
    running: dict[Future[Chunk], Course] = {}
    stopped_at = math.inf
    with _threads(workers) as pool:
        while running or (waiting and not stop.is_set()):
            while waiting and len(running) < workers * CHUNKS_IN_FLIGHT_PER_WORKER and not stop.is_set():
                course = waiting.popleft()
                running[pool.submit(_play_chunk, course.job, *course.next_chunk())] = course
                if course.has_work:
                    waiting.append(course)
            if stop.is_set():
                running = {future: course for future, course in running.items() if not future.cancel()}
                stopped_at = min(stopped_at, time.monotonic())
                if time.monotonic() - stopped_at > PATIENCE_SECONDS:
                    return
            for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                course = running.pop(future)
                was_idle = not course.has_work
                course.receive(future.result())
                if was_idle and course.has_work:
                    waiting.append(course)
            watcher.progress(sum(c.job.games for c in courses), sum(c.forecast for c in courses))


def run_jobs(jobs: Sequence[Job], target: Target, workers: int, watcher: Watcher) -> Timing:
    """Bring every job to its target, or as far as it got by Ctrl-C."""
    prepare_cells([job.cell for job in jobs], watcher)
    courses = [Course(job, target) for job in jobs]
    start = time.perf_counter()
    with deferred_interrupt() as stop:
        _play_courses(courses, workers, watcher, stop)
    return Timing(time.perf_counter() - start, stop.is_set())


def run_step(jobs: Sequence[Job], target: Target, workers: int) -> None:
    """Play one step of a longer search, which has its own progress and no use for half a step."""
    if run_jobs(jobs, target, workers, Watcher()).interrupted:
        raise KeyboardInterrupt
