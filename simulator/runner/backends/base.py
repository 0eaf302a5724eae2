"""Whatever plays the games: this machine's threads, a cluster or a GPU. The counts are the same."""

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
    seconds: float  # from the first game to the last
    interrupted: bool


class Backend(ABC):
    @abstractmethod
    def prepare(self, cells: Sequence[Playable], watcher: Watcher) -> None:
        """Compile, or load from the cache."""

    @abstractmethod
    def _play(
        self, schedulers: Sequence[ChunkScheduler], report: Callable[[], None], stop: threading.Event
    ) -> None:
        """Play until no course has work, or until `stop`, and call `report` often."""

    @abstractmethod
    def map(self, function: Callable[..., T], calls: Iterable[Sequence[Any]]) -> list[T]:
        """The results of a module's function for each list of arguments, in order."""

    def run(self, jobs: Sequence[Job], target: Target, watcher: Watcher) -> Timing:
        """Bring every job to its target, or as far as it got by Ctrl-C."""
        self.prepare([job.cell for job in jobs], watcher)
        schedulers, start = [ChunkScheduler(job, target) for job in jobs], time.perf_counter()

        def report() -> None:
            watcher.progress(
                sum(job.games for job in jobs), sum(scheduler.forecast for scheduler in schedulers)
            )

        with deferred_interrupt() as stop:
            self._play(schedulers, report, stop)
        return Timing(time.perf_counter() - start, stop.is_set())

    def run_step(self, jobs: Sequence[Job], target: Target) -> None:
        """Play one step of a longer search, which has its own progress and no use for half a step."""
        if self.run(jobs, target, Watcher()).interrupted:
            raise KeyboardInterrupt
