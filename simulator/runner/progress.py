"""Tell the caller how the work is going."""

from collections.abc import Callable
from concurrent.futures import wait

from islandsim.simulator.runner.interrupts import POLL_SECONDS, T, _started

SLOW_START_SECONDS = 2.5  # longer than loading from the cache takes
COMPILING = "Compiling. This takes up to a minute"


class Watcher:
    """Hears how the work is going. This one ignores it."""

    def notice(self, text: str) -> None:
        """Something that the user should know, apart from the result."""

    def progress(self, done: int, expected: int) -> None:
        """Games played so far, and the likely total."""


def _whether_kept() -> str:
    from islandsim.simulator.compiler.cache import (
        CACHE_VARIABLE,  # which loads numba
        cache_folder,  # which loads numba
    )

    if cache_folder():
        return ", and is kept for later runs."
    return f". To keep it for later runs, set {CACHE_VARIABLE} to a folder that can be written in."


def compile_first(prepare: Callable[[], T], watcher: Watcher, notice: str = COMPILING) -> T:
    """Run `prepare` on another thread, because the compiler does not heed Ctrl-C."""
    done = _started(prepare)
    if not wait([done], SLOW_START_SECONDS).done:
        watcher.notice(f"{notice}{_whether_kept()}")
    while not wait([done], POLL_SECONDS).done:
        pass
    return done.result()
