"""Keep long work responsive to Ctrl-C.

Python handles a signal only on the main thread, and only between its own instructions. So compiled code runs
on other threads, while the main thread waits for it in short spells.

The command line imports this as it starts, so it must not import numba, NumPy or pandas.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

POLL_SECONDS = 0.1  # the longest that the main thread waits at a time
_interrupted = threading.Event()


def start_in_background(work: Callable[[], T]) -> Future[T]:
    """Start `work` on a daemon thread, which the process does not wait for when it exits."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def run_unless_stopped(work: Callable[[], T], stop: threading.Event) -> T | None:
    """Run `work` in the background and return its result, or abandon it and return None if `stop` is set."""
    future = start_in_background(work)
    while not wait([future], POLL_SECONDS).done:
        if stop.is_set():
            return None
    return future.result()


def _note_interrupt(_signal: int, _frame: object) -> None:
    _interrupted.set()


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Have Ctrl-C set the yielded event instead of raising, so that it cannot strike halfway through a count.

    Nested uses share one event. Off the main thread, or if the program has its own handler, Ctrl-C is left
    alone and the event is never set.
    """
    is_main_thread = threading.current_thread() is threading.main_thread()
    handler = signal.getsignal(signal.SIGINT) if is_main_thread else None
    if handler is not signal.default_int_handler:
        yield _interrupted if handler is _note_interrupt else threading.Event()
        return
    _interrupted.clear()
    signal.signal(signal.SIGINT, _note_interrupt)
    try:
        yield _interrupted
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def raise_deferred_interrupt() -> None:
    """Raise KeyboardInterrupt if `deferred_interrupt` is holding one back. Its event stays set."""
    if _interrupted.is_set() and signal.getsignal(signal.SIGINT) is _note_interrupt:
        raise KeyboardInterrupt
