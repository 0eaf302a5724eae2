"""A study's time: the estimate at its start, its time limit, and Ctrl-C.

A study that runs out of time, or is interrupted, is *stopped*. Its remaining jobs get no more games than they
need to have an estimate, and it returns what those games show.
"""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import pandas as pd

from islandsim.simulator.config.names import quoted
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.runner.interrupts import deferred_interrupt
from islandsim.simulator.runner.progress import Watcher

ESTIMATE_AFTER_SECONDS = 2  # of play, which is enough to measure its speed
SHORTEST_ESTIMATE_SECONDS = 5  # a quicker study is over before an estimate is of use


class OutOfTime(Exception):
    """Raised from a progress callback, to end the work that called it."""


def parse_time_limit(given: float | str | None) -> float:
    """The argument `time_limit` in seconds. A plain number is seconds already, and None is no limit."""
    if given is None:
        return math.inf
    with suppress(ValueError, OverflowError):
        text = str(given).strip().lower()
        is_number = text.replace(".", "").isdigit()
        if (seconds := pd.Timedelta(f"{text}s" if is_number else text).total_seconds()) > 0:
            return seconds
    raise InputError(f"{arg('time_limit')} takes a time such as 90s, 5m or 1h30m, not {quoted(given)}.")


def duration_text(seconds: float) -> str:
    """A rough duration, in seconds, minutes or hours, of which there are at least two."""
    unit, length = next(
        one for one in (("hours", 3600), ("minutes", 60), ("seconds", 1)) if seconds >= 2 * one[1]
    )
    return f"{seconds / length:.0f} {unit}"


class Timer(Watcher):
    """Says when a study must stop, and passes its progress on to the caller's watcher with an estimate.

    Its clock counts seconds from the study's start, without those of compiling.

    Attributes
    ----------
    is_stopped : bool
        Whether any of the study's work was left undone. Whoever leaves some out sets it.
    """

    def __init__(self, watcher: Watcher, limit: float, cleanup: ExitStack) -> None:
        self.is_stopped = False
        self.is_interrupted = False
        self._watcher = watcher
        self._limit = limit
        self._cleanup = cleanup  # is closed when the study ends
        self._origin = time.monotonic()
        self._deadline = limit  # of the present part of the study
        self._interrupt_deadline = math.inf
        self._ctrl_c: threading.Event | None = None
        self._timed_from: tuple[float, int] | None = None  # the time, and the games done by then
        self._has_estimated = False

    def _now(self) -> float:
        return time.monotonic() - self._origin

    @contextmanager
    def compiling(self) -> Iterator[None]:
        """Stop the clock. From then on Ctrl-C stops the study, and does not raise, so no game is lost."""
        before = time.monotonic()
        yield
        self._origin += time.monotonic() - before
        if self._ctrl_c is None:
            self._ctrl_c = self._cleanup.enter_context(deferred_interrupt())

    def is_up(self) -> bool:
        """Whether the present part of the study must stop. A second Ctrl-C raises KeyboardInterrupt."""
        if self._ctrl_c and self._ctrl_c.is_set():
            if self.is_interrupted:
                raise KeyboardInterrupt
            self._ctrl_c.clear()
            self.is_interrupted = True
            self._interrupt_deadline = self._now()
        return self._now() >= min(self._deadline, self._interrupt_deadline)

    def must_skip(self) -> bool:
        """Like `is_up`, for a caller that then leaves work undone."""
        is_up = self.is_up()
        self.is_stopped |= is_up
        return is_up

    @contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """Give a part of the study at most this fraction of the time that is left."""
        outer, now = self._deadline, self._now()
        self._deadline = now + fraction * (outer - now)
        try:
            yield
        finally:
            self._deadline = outer

    def allow_after_interrupt(self, seconds: float) -> None:
        """If there has been a Ctrl-C, go on for so long, to measure the best so far."""
        if self.is_interrupted:
            self._interrupt_deadline = self._now() + seconds

    def note_restored(self) -> None:
        """Measure the speed of play afresh, since some games came from a progress file and took no time."""
        self._timed_from = None

    def notice(self, text: str) -> None:
        """Pass a notice on."""
        self._watcher.notice(text)

    def progress(self, done: int, expected: int) -> None:
        """Pass the progress on. Once the speed of play is known, say how long the study will take."""
        self._watcher.progress(done, expected)
        start, done_before = self._timed_from = self._timed_from or (self._now(), done)
        seconds, played = self._now() - start, done - done_before
        if self._has_estimated or seconds < ESTIMATE_AFTER_SECONDS or played <= 0:
            return
        total = self._now() + seconds * (expected - done) / played
        if total >= SHORTEST_ESTIMATE_SECONDS:
            self._has_estimated = True
            stop = ", but will stop at the time limit" if total > self._limit else ""
            self.notice(f"This may take about {duration_text(total)}{stop}. Ctrl-C shows the best so far.")
