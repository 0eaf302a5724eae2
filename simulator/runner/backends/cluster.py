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
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from islandsim import __version__
from islandsim.simulator.compiler.cache import source_digest
from islandsim.simulator.config.names import quoted
from islandsim.simulator.core.cell import Playable
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.runner.backends.pool import PoolBackend, Submit, prepare_cells
from islandsim.simulator.runner.progress import Watcher, run_compiling

CONNECT_SECONDS = 4
REPLY_SECONDS = 16  # to wait for the scheduler's list of workers
REFRESH_SECONDS = 1  # between requests for that list
FIRST_WORKER_SECONDS = 10  # to wait for a worker at the start
NEW_WORKER_SECONDS = 60  # to wait for a worker after all were lost
DIGEST_LENGTH = 8
COMPILING = "The workers are compiling. This takes up to a minute"


def build() -> str:
    """The version, and a digest of the code that plays, since two checkouts may share a version."""
    return f"{__version__} (build {source_digest()[:DIGEST_LENGTH]})"


def _make_task() -> Callable[..., Any]:
    """The function that every Dask task runs. It makes a pickled call, if the worker has the wanted build.

    It returns the worker's name, the worker's build, and the pickled (result, error). It must run even on a
    worker with another islandsim or none. So it is a local function, which is pickled as bytecode and not by
    name, and it imports all that it needs: it may use no global of this module.
    """

    def islandsim_task(wanted_build: str, pickled_call: bytes) -> tuple[str, str, bytes]:
        import pickle

        from distributed import get_worker

        try:
            from islandsim.simulator.runner.backends import cluster  # the worker's own copy of this module

            worker_build = f"islandsim {cluster.build()}"
        except ImportError:
            worker_build = "no islandsim that can play on a cluster"
        outcome = b""
        if worker_build == wanted_build:
            try:
                function, arguments = pickle.loads(pickled_call)
                outcome = pickle.dumps((function(*arguments), None))
            except Exception as error:
                outcome = pickle.dumps((None, error))
        return str(get_worker().name), worker_build, outcome

    return islandsim_task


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


class DaskBackend(PoolBackend):
    """Plays on the workers of the Dask scheduler at an address. Workers may join and leave during a run."""

    chunk_scale = 4  # since each task costs a round trip, and carries its rules and weights

    def __init__(self, address: str) -> None:
        if _connect(address).status != "running":  # an earlier call's connection has been lost
            _connect.cache_clear()
        self._address = address
        self._client = _connect(address)
        self._task = _make_task()
        self._build = f"islandsim {build()}"
        self._compiled: set[tuple[str, object]] = set()  # each a worker, and a policy's function that it has
        self._workers: dict[str, int] = {}  # each worker's number of threads, by its address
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
        """Refuse another version of Python, which a task's bytecode would crash before it could answer."""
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

        def submit(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
            if self._client.status != "running":
                raise self._scheduler_lost()
            return pool.submit(self._task, self._build, pickle.dumps((function, arguments)))

        try:
            yield submit
        finally:
            if self._client.status == "running":
                pool.shutdown(wait=False)

    def _result(self, future: Future[Any]) -> Any:
        """Unpack what `islandsim_task` returned: the call's result, or the error to raise."""
        from distributed import KilledWorker

        try:
            worker, worker_build, outcome = future.result()
        except CancelledError:
            raise self._scheduler_lost() from None
        except KilledWorker:
            raise _cluster_error("Several workers died on the same games. See their logs.") from None
        if worker_build != self._build:
            problem = f"The worker {worker} has {worker_build}, and this is {self._build}."
            raise InputError(f"{problem} Install the same there, or stop that worker.")
        result, error = pickle.loads(outcome)
        if error:
            raise error
        return result
