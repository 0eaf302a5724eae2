"""Compile kernels, and cache them under a key that any edit to their sources changes."""

import hashlib
import os
import platform
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import llvmlite.binding as llvm
import numba
import platformdirs
from numba.extending import register_jitable

from islandsim.simulator.linking import LinkOnly

F = TypeVar("F", bound=Callable[..., Any])

CACHE_VARIABLE = "ISLANDSIM_CACHE"
PACKAGE = Path(__file__).parent.parent
# Without numba's runtime nothing is reference-counted, and a kernel that allocates fails to compile.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
INNER = {**_OPTIONS, "pipeline_class": LinkOnly, "no_cfunc_wrapper": True, "forceinline": False}
INLINED = {**INNER, "forceinline": True}
_LOCK = threading.RLock()


def kernel(function: F) -> F:
    """Mark a function as callable from compiled code. It compiles with the entry point that uses it."""
    return register_jitable(**INNER)(function)


def inlined(function: F) -> F:
    """A `kernel` function on the hottest path, which is always merged into its callers."""
    return register_jitable(**INLINED)(function)


def specialised(template: Any, name: str, **bindings: object) -> Any:
    """A copy of a function with some of its globals bound anew. numba caches it under `name`."""
    function = FunctionType(template.__code__, {**template.__globals__, **bindings}, name)
    function.__qualname__ = name
    return function


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.py")):
        digest.update(path.relative_to(folder).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()


# Taken before any kernel is imported, to notice a file that is edited while the process runs.
_DIGESTS_AT_IMPORT = {folder: _digest(PACKAGE / folder) for folder in ("simulator", "policies")}


def _cache_folder(sources: tuple[str, ...]) -> Path | None:
    """A writable folder for code built from these sources, or None if it must not be cached."""
    digests = [_digest(PACKAGE / folder) for folder in sources]
    if digests != [_DIGESTS_AT_IMPORT[folder] for folder in sources]:
        return None
    flags = (numba.__version__, numba.config.BOUNDSCHECK, str(numba.config.OPT))
    root = Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("islandsim"))
    folder = root / hashlib.sha256(repr((digests, flags)).encode()).hexdigest()[:20]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def _cache_in(dispatcher: Any, folder: Path) -> None:
    """numba reads its cache folder from a global, which belongs to the user's own code."""
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        dispatcher.enable_caching()
    finally:
        numba.config.CACHE_DIR = theirs


@contextmanager
def _keeping_conditional_moves() -> Iterator[None]:
    """On x86, LLVM turns a loop's `max` back into a branch, which random games cannot predict."""
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    if is_x86:
        llvm.set_option("", "-x86-cmov-converter=false")
    try:
        yield
    finally:
        if is_x86:
            llvm.set_option("", "-x86-cmov-converter=true")


class Entry:
    """A function that Python calls, compiled or loaded from the cache on first use.

    numba's own cache looks only at the file of the function itself, and would keep stale callees.
    `sources` names the package folders that hold everything this one calls.
    """

    def __init__(
        self, function: Callable[..., Any], signature: Any, sources: tuple[str, ...] = ("simulator",)
    ) -> None:
        self.uncompiled, self._signature, self._sources = function, signature, sources
        self._dispatcher: Any = None

    def compiled(self) -> Any:
        with _LOCK:
            if self._dispatcher is None:
                self._dispatcher = self._build()
        return self._dispatcher

    def _build(self) -> Any:
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(self.uncompiled)
        if folder := _cache_folder(self._sources):
            _cache_in(dispatcher, folder)
        with _keeping_conditional_moves():
            dispatcher.compile(self._signature)
        dispatcher.disable_compile()
        return dispatcher

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled()(*arguments)


def type_of(record: Any) -> Any:
    """The numba type of a Record class, for signatures."""
    return numba.from_dtype(record.dtype)
