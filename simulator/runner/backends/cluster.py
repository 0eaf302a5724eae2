"""Play on a Dask cluster. It needs the extra `dask`.

A task carries its cell as names, numbers and plug-in source, never as compiled code, so each worker compiles
once and keeps its own cache. Every worker must have the same build of islandsim as the caller, or it might
play other games. The Dask scheduler need not have islandsim.
"""

import logging
import pickle
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import Any
from uuid import uuid4

from islandsim import __version__
from islandsim.simulator.compiler.cache import source_digest
from islandsim.simulator.config.names import quoted
from islandsim.simulator.core.cell import Playable
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.runner.backends.cluster_calls import PackedCall, pack
from islandsim.simulator.runner.backends.pool import PoolBackend, Submit, prepare_cells
from islandsim.simulator.runner.progress import Watcher, run_compiling

CONNECT_SECONDS = 4
REPLY_SECONDS = 16  # to wait for the scheduler's list of workers
REFRESH_SECONDS = 1  # between requests for that list
FIRST_WORKER_SECONDS = 10  # to wait for a worker at the start
NEW_WORKER_SECONDS = 60  # to wait for a worker after all were lost
DIGEST_LENGTH = 8
MAX_REMEMBERED_PARTS = 100_000  # a long training makes new cells without end
COMPILING = "The workers are compiling. This takes up to a minute"


# What every task runs. It must answer even on a worker with another Python, another islandsim or none, so it
# travels as text, for the built-in `eval`: a function would travel as bytecode, which crashes another Python.
_TASK = """
import platform
from distributed import get_worker

try:
    from islandsim.simulator.runner.backends.cluster import build
    from islandsim.simulator.runner.backends.cluster_calls import run_packed

    found = build()
except ImportError:
    found = f"no islandsim that can play on a cluster, on Python {platform.python_version()}"
worker = get_worker()
reply = worker.address, str(worker.name), found, run_packed(message) if found == wanted else b""
"""
_RUN_TASK = f"exec({_TASK!r}) or reply"


def build() -> str:
    """What a worker must share with the caller. It has a digest, since two checkouts may share a version."""
    python = "{}.{}".format(*sys.version_info)
    return f"islandsim {__version__} (build {source_digest()[:DIGEST_LENGTH]}) on Python {python}"


@cache
def _connect(address: str) -> Any:
    """A Dask client of the scheduler at this address. Later calls share it."""
    try:
        import distributed
    except ImportError:
        cure = f"Install it with: pip install distributed. Or leave {arg('scheduler')} out."
        raise InputError(f"{arg('scheduler')} needs Dask. {cure}") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # failures get one message of our own
    warnings.filterwarnings("ignore", category=distributed.versions.VersionMismatchWarning)
    try:
        if not address.strip():
            raise ValueError  # Dask would start a cluster of its own
        return distributed.Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, AssertionError):
        raise InputError(
            f"No Dask scheduler answers at {quoted(address)}. Start one with `dask scheduler`, and give the "
            "address that it prints, such as tcp://127.0.0.1:8786."
        ) from None


def _cluster_error(problem: str) -> ConnectionError:
    return ConnectionError(f"{problem} With {arg('out')}, the run goes on by {arg('resume', True)}.")


class _Sender:
    """Submits calls to a Dask executor. Each part of a call is sent once, and again only on request."""

    def __init__(self, executor: Any, sent: set[str]) -> None:
        self._executor = executor
        self._build = build()
        self._sent = sent

    def submit(self, function: Callable[..., Any], arguments: Sequence[Any]) -> Future[Any]:
        """Start a call. The future gets its result or its error, however many tasks that takes."""
        packed = pack(function, arguments)
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        self._send(future, packed, packed.parts.keys() - self._sent)
        if len(self._sent) > MAX_REMEMBERED_PARTS:
            self._sent.clear()
        self._sent.update(packed.parts)
        return future

    def _send(
        self, future: Future[Any], packed: PackedCall, digests: Iterable[str], **placement: Any
    ) -> None:
        message = packed.call, list(packed.parts), {digest: packed.parts[digest] for digest in digests}
        names = {"wanted": self._build, "message": pickle.dumps(message)}
        task = self._executor.submit(eval, _RUN_TASK, names, key=f"islandsim-{uuid4().hex}", **placement)
        task.add_done_callback(partial(self._receive, future, packed))

    def _receive(self, future: Future[Any], packed: PackedCall, task: Future[Any]) -> None:
        """Settle the call's future by a finished task, or send the call again. Dask's thread calls this."""
        try:
            address, name, found, pickled = task.result()
            if found != self._build:
                problem = f"The worker {name} has {found}, and this is {self._build}."
                raise InputError(f"{problem} Install the same there, or stop that worker.")
            result, error, missing = pickle.loads(pickled)
            if error:
                raise error
            if missing:
                self._send(future, packed, missing, workers=[address], allow_other_workers=True)
            else:
                future.set_result(result)
        except Exception as failure:
            future.set_exception(failure)


class DaskBackend(PoolBackend):
    """Plays on the workers of the Dask scheduler at an address. Workers may join and leave during a run."""

    chunk_scale = 4  # since each task costs a round trip

    def __init__(self, address: str) -> None:
        if _connect(address).status != "running":  # an earlier call's connection has been lost
            _connect.cache_clear()
        self._address = address
        self._client = _connect(address)
        self._compiled: set[tuple[str, object]] = set()  # each a worker, and a policy's function that it has
        self._workers: dict[str, int] = {}  # each worker's number of threads, by its address
        self._sent: set[str] = set()  # the digests of the parts that some worker has been sent
        self._refreshed_at = 0.0
        self._worker_deadline = time.monotonic() + FIRST_WORKER_SECONDS
        while not self._thread_count():
            time.sleep(REFRESH_SECONDS)

    def prepare(self, cells: Sequence[Playable], watcher: Watcher) -> None:
        """Have every worker compile these cells' code. One that joins later compiles with its first chunk."""
        cell_of = {policy.choose: cell for cell in cells for policy in cell.policies}
        needed = {(worker, function) for worker in self._workers for function in cell_of}
        if workers := {worker for worker, _ in needed - self._compiled}:
            self._check_python_versions()
            run_compiling(lambda: self._compile_on(workers, list(cell_of.values())), watcher, COMPILING)
        self._compiled |= needed

    def _check_python_versions(self) -> None:
        """Refuse another version of Python at the start. A worker that joins later is refused by its task."""
        ours = "{}.{}".format(*sys.version_info)
        versions = self._client.get_versions()
        workers = {f"worker {address}": found for address, found in versions["workers"].items()}
        for name, found in {"scheduler": versions["scheduler"], **workers}.items():
            theirs = ".".join(found["host"]["python"].split(".")[:2]) if "host" in found else ours
            if theirs != ours:
                problem = f"The {name} runs Python {theirs}, and this is {ours}."
                raise InputError(f"{problem} Use the same on both.")

    def _compile_on(self, workers: set[str], cells: Sequence[Playable]) -> None:
        with ExitStack() as stack:
            pools = (self._open_pool(workers=[worker], allow_other_workers=True) for worker in workers)
            for future in [stack.enter_context(pool)(prepare_cells, cells) for pool in pools]:
                self._wait_for(future)

    def _scheduler_lost(self) -> ConnectionError:
        return _cluster_error(f"The scheduler at {self._address} stopped answering.")

    def _thread_count(self) -> int:
        now = time.monotonic()
        if now - self._refreshed_at >= REFRESH_SECONDS:
            try:
                self._workers = self._client.nthreads(callback_timeout=REPLY_SECONDS)
            except (OSError, RuntimeError, AttributeError, CancelledError):
                raise self._scheduler_lost() from None
            self._refreshed_at = now
        if self._workers:
            self._worker_deadline = now + NEW_WORKER_SECONDS
        elif now > self._worker_deadline:
            cure = f"Start some with `dask worker {self._address}`."
            raise _cluster_error(f"The scheduler has no workers. {cure}")
        return sum(self._workers.values())

    @contextmanager
    def _open_pool(self, **placement: Any) -> Iterator[Submit]:
        """Open a pool whose tasks run anywhere, or where the `placement` options of Dask's `submit` say."""
        pool = self._client.get_executor(pure=False, **placement)
        sender = _Sender(pool, self._sent)

        def submit(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
            if self._client.status != "running":
                raise self._scheduler_lost()
            return sender.submit(function, arguments)

        try:
            yield submit
        finally:
            if self._client.status == "running":
                pool.shutdown(wait=False)

    def _result(self, future: Future[Any]) -> Any:
        """A call's result. Dask's own failures become ConnectionErrors that say how to go on."""
        from distributed import KilledWorker

        try:
            return future.result()
        except CancelledError:
            raise self._scheduler_lost() from None
        except KilledWorker:
            raise _cluster_error("Several workers died on the same games. See their logs.") from None
