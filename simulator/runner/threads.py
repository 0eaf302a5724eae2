"""Play on this machine's cores."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from islandsim.simulator.runner.cell import Playable
from islandsim.simulator.runner.pool import Pool, Submit
from islandsim.simulator.runner.waiting import Watcher, compile_first


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def prepare_cells(cells: Sequence[Playable]) -> None:
    for cell in cells:
        cell.prepare()


class Threads(Pool):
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
