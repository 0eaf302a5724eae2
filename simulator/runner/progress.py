"""Tell the caller how the work is going.

The command line imports this as it starts, so it must not import numba, NumPy or pandas.
"""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, wait

from islandsim.simulator.runner.interrupts import (
    POLL_SECONDS,
    T,
    raise_deferred_interrupt,
    start_in_background,
)

SLOW_START_SECONDS = 2.5  # loading from the cache takes less than this
COMPILING = "Compiling. This takes up to a minute"


class Watcher:
    """Receives the progress and the notices of a long call.

    The API prints nothing. To follow a call, subclass `Watcher`, override either method, and pass an instance
    as the call's `watcher`. The methods of this class do nothing.

    Examples
    --------
    >>> import islandsim
    >>> class Recorder(islandsim.Watcher):
    ...     def progress(self, done, expected):
    ...         self.latest = f"{done} of {expected} games"
    >>> recorder = Recorder()
    >>> result = islandsim.simulate(difficulty="normal", players=2, games=100, seed=1, watcher=recorder)
    >>> recorder.latest
    '100 of 100 games'
    """

    def notice(self, text: str) -> None:
        """Receive something that the user should know, apart from the result.

        Parameters
        ----------
        text : str
            A message to show as it is: that compiling has begun, say, or a warning about the rules. The same
            text may come more than once.
        """

    def progress(self, done: int, expected: int) -> None:
        """Receive the amount of work done so far.

        This may be called many times a second, and the work waits for it, so it should return quickly.

        Parameters
        ----------
        done : int
            The work done so far. Most calls count games; `train` counts generations, and `bench` and `report`
            count their steps.
        expected : int
            The likely total, in the same unit. It may change, as when a run stops at a given `precision`.
        """


def _finishes(future: Future[T], seconds: float) -> bool:
    """Wait so long for a task, and say whether it is done. Ctrl-C raises, even where it is being deferred."""
    deadline = time.monotonic() + seconds
    while not wait([future], POLL_SECONDS).done and time.monotonic() < deadline:
        raise_deferred_interrupt()
    return future.done()


def run_compiling(prepare: Callable[[], T], watcher: Watcher, notice: str = COMPILING) -> T:
    """Call `prepare`, which may have to compile, and return its result. If it is slow, tell the watcher why.

    It runs on another thread, because the compiler does not respond to Ctrl-C. `notice` has no full stop,
    since a remark on the cache is added to it.
    """
    future = start_in_background(prepare)
    if not _finishes(future, SLOW_START_SECONDS):
        from islandsim.simulator.compiler.cache import CACHE_VARIABLE, cache_folder  # this imports numba

        advice = f"To keep it for later runs, set {CACHE_VARIABLE} to a folder that can be written in."
        watcher.notice(f"{notice}, and is kept for later runs." if cache_folder() else f"{notice}. {advice}")
    _finishes(future, math.inf)
    return future.result()
