"""While work goes on: tell the user, and heed Ctrl-C."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

SLOW_START_SECONDS = 2.5  # longer than loading from the cache takes
POLL_SECONDS = 0.1
COMPILING = "Compiling. This takes up to a minute"

T = TypeVar("T")


class Watcher:
    """Hears how the work is going. This one ignores it."""

    def notice(self, text: str) -> None:
        """Something that the user should know, apart from the result."""

    def progress(self, done: int, expected: int) -> None:
        """Games played so far, and the likely total."""


def _started(work: Callable[[], T]) -> Future[T]:
    """On a thread that the process need not wait for."""
    done: Future[T] = Future()

    def run() -> None:
        try:
            done.set_result(work())
        except Exception as error:
            done.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return done


def _whether_kept() -> str:
    from islandsim.simulator.cache import CACHE_VARIABLE, cache_folder  # which loads numba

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


def in_background(work: Callable[[], T], stop: threading.Event) -> T | None:
    """Its result, or None if `stop` is set first."""
    done = _started(work)
    while not wait([done], POLL_SECONDS).done:
        if stop.is_set():
            return None
    return done.result()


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
