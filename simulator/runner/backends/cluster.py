"""Play on a Dask cluster. It needs the extra `dask`.

A task carries its cell as names, numbers and plug-in source, never as compiled code, so each worker compiles
once and keeps its own cache. The scheduler need not have islandsim.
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
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.backends.pool import PoolBackend, Submit, prepare_cells
from islandsim.simulator.runner.interrupts import T
from islandsim.simulator.runner.progress import Watcher, compile_first

CONNECT_SECONDS = 4
FIRST_WORKER_SECONDS, LAST_WORKER_SECONDS = 10, 60  # to wait for one, at the start and after all were lost
ROLL_CALL_SECONDS = 1
BUILD_LENGTH = 8
COMPILING = "The workers are compiling. This takes up to a minute"
_RESUME = "With --out, the run goes on by --resume."


def build() -> str:
    """The version, and a digest of the code that plays, since two checkouts may share a version."""
    return f"{__version__} (build {source_digest()[:BUILD_LENGTH]})"


def _task() -> Callable[..., Any]:
    """It is defined in here so that it travels whole, even to a worker with no islandsim or another one."""

    def islandsim_task(wanted: str, parcel: bytes) -> tuple[str, str, bytes]:
        import pickle

        from distributed import get_worker

        try:
            pass

            found = f"islandsim {build()}"
        except ImportError:
            found = "no islandsim that can play on a cluster"
        outcome = b""
        if found == wanted:
            try:
                function, arguments = pickle.loads(parcel)
                outcome = pickle.dumps((function(*arguments), None))
            except Exception as error:
                outcome = pickle.dumps((None, error))
        return str(get_worker().name), found, outcome

    return islandsim_task


@cache
def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install it with: pip install distributed. Or leave --scheduler out."
        ) from None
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


class DaskBackend(PoolBackend):
    stretch = 4  # since each task costs a round trip, and carries its rules and weights

    def __init__(self, address: str) -> None:
        if _connect(address).status != "running":
            _connect.cache_clear()
        self._address, self._client, self._task = address, _connect(address), _task()
        self._build = f"islandsim {build()}"
        self._prepared: set[tuple[str, object]] = set()  # workers, each with a policy's function
        self._workers: dict[str, int] = {}  # each with its threads
        self._counted_at, self._staffed_at = (
            0.0,
            time.monotonic() - LAST_WORKER_SECONDS + FIRST_WORKER_SECONDS,
        )
        while not self._threads():
            time.sleep(ROLL_CALL_SECONDS)

    def _lost(self) -> OSError:
        return ConnectionError(f"The scheduler at {self._address} stopped answering. {_RESUME}")

    def _threads(self) -> int:
        if (now := time.monotonic()) - self._counted_at >= ROLL_CALL_SECONDS:
            try:
                self._workers = self._client.nthreads(callback_timeout=CONNECT_SECONDS * 4)
            except (OSError, RuntimeError, AttributeError, CancelledError):
                raise self._lost() from None
            self._counted_at, self._staffed_at = now, now if self._workers else self._staffed_at
        if now - self._staffed_at > LAST_WORKER_SECONDS:
            raise ConnectionError(
                f"The scheduler has no workers. Start some with `dask worker {self._address}`. {_RESUME}"
            )
        return sum(self._workers.values())

    @contextmanager
    def _opened(self, **placement: Any) -> Iterator[Submit]:
        pool = self._client.get_executor(pure=False, **placement)

        def submit(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
            if self._client.status != "running":
                raise self._lost()
            return pool.submit(self._task, self._build, pickle.dumps((function, arguments)))

        try:
            yield submit
        finally:
            if self._client.status == "running":
                pool.shutdown(wait=False)

    def _result(self, future: Future[T]) -> T:
        from distributed import KilledWorker

        sent: Any = future
        try:
            worker, found, outcome = sent.result()
        except CancelledError:
            raise self._lost() from None
        except KilledWorker:
            raise ConnectionError(
                f"Several workers died on the same games. See their logs. {_RESUME}"
            ) from None
        if found != self._build:
            raise InputError(
                f"The worker {worker} has {found}, and this is {self._build}. Install the same there, "
                "or stop that worker."
            )
        result, error = pickle.loads(outcome)
        if error:
            raise error
        return result

    def prepare(self, cells: Sequence[Playable], watcher: Watcher) -> None:
        """A worker that joins later compiles with its first chunk."""
        samples = {policy.choose: cell for cell in cells for policy in cell.policies}
        wanted = {(worker, function) for worker in self._workers for function in samples}
        if workers := {worker for worker, _ in wanted - self._prepared}:
            self._check_pythons()
            compile_first(lambda: self._prepare(workers, list(samples.values())), watcher, COMPILING)
        self._prepared |= wanted

    def _check_pythons(self) -> None:
        """A task travels as bytecode, which would crash another Python before it could answer."""
        versions, ours = self._client.get_versions(), "{}.{}".format(*sys.version_info)
        workers = {f"worker {address}": found for address, found in versions["workers"].items()}
        for name, found in {"scheduler": versions["scheduler"], **workers}.items():
            theirs = ".".join(found["host"]["python"].split(".")[:2]) if "host" in found else ours
            if theirs != ours:
                raise InputError(
                    f"The {name} runs Python {theirs}, and this is {ours}. Use the same on both."
                )

    def _prepare(self, workers: set[str], cells: Sequence[Playable]) -> None:
        with ExitStack() as pools:
            places = (self._opened(workers=[worker], allow_other_workers=True) for worker in workers)
            self._gather([pools.enter_context(place)(prepare_cells, cells) for place in places])
