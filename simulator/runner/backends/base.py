"""The interface through which every command plays its games.

`Backend.run` compiles what the jobs need, gives each job a `ChunkScheduler`, and lets the subclass play the
chunks that the schedulers hand out. The usual subclass is `ThreadBackend`, in pool.py.
"""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from islandsim.simulator.core.cell import Playable
from islandsim.simulator.runner.interrupts import T, deferred_interrupt
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import ChunkScheduler, Job
from islandsim.simulator.runner.targets import Target


@dataclass(frozen=True)
class Timing:
    """How long a call of `Backend.run` played, and whether Ctrl-C ended it."""

    seconds: float  # from the first game to the last, without compiling
    interrupted: bool


class Backend(ABC):
    """Runs chunks of games on threads, a Dask cluster or a GPU. All give the same counts."""

    def run(self, jobs: Sequence[Job], target: Target, watcher: Watcher) -> Timing:
        """Play every job until it meets the target, or until Ctrl-C. The results are counted into the jobs.

        Ctrl-C raises nothing during play: the jobs keep what was counted, and the result says `interrupted`.
        """
        self.prepare([job.cell for job in jobs], watcher)
        schedulers = [ChunkScheduler(job, target) for job in jobs]

        def report_progress() -> None:
            watcher.progress(sum(job.games for job in jobs), sum(one.expected_games for one in schedulers))

        start = time.perf_counter()
        with deferred_interrupt() as stop:
            self._play(schedulers, report_progress, stop)
        return Timing(time.perf_counter() - start, stop.is_set())

    def run_step(self, jobs: Sequence[Job], target: Target) -> None:
        """Like `run`, but it reports no progress, and Ctrl-C raises KeyboardInterrupt.

        Use it for one step of a longer task that reports its own progress and cannot use a half-finished
        step.
        """
        if self.run(jobs, target, Watcher()).interrupted:
            raise KeyboardInterrupt

    @abstractmethod
    def prepare(self, cells: Sequence[Playable], watcher: Watcher) -> None:
        """Compile the code that plays these cells, or load it from the cache."""

    @abstractmethod
    def map(self, function: Callable[..., T], calls: Iterable[Sequence[Any]]) -> list[T]:
        """Call `function(*arguments)` for each of `calls` in parallel, and return the results in order.

        The function must be defined at the top of a module, so that it can be sent to a cluster.
        """

    @abstractmethod
    def _play(
        self, schedulers: Sequence[ChunkScheduler], report_progress: Callable[[], None], stop: threading.Event
    ) -> None:
        """Play the schedulers' chunks until none is left or `stop` is set. Call `report_progress` often."""
