"""Keep long work responsive to Ctrl-C."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import TypeVar

POLL_SECONDS = 0.1

T = TypeVar("T")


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
