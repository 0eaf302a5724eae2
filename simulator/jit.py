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
from typing import Any, NamedTuple, TypeVar

import llvmlite.binding as llvm
import numba
import platformdirs
from numba.cpython import slicing
from numba.extending import overload

from islandsim.simulator.indexing import never_wrap
from islandsim.simulator.linking import LinkOnly

F = TypeVar("F", bound=Callable[..., Any])

CACHE_VARIABLE = "ISLANDSIM_CACHE"
PACKAGE = Path(__file__).parent.parent
ALL_SOURCES = ("simulator", "policies")  # the folders that hold kernels
# Without numba's runtime nothing is reference-counted, and a kernel that allocates fails to compile.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
INNER = {**_OPTIONS, "pipeline_class": LinkOnly, "no_cfunc_wrapper": True, "forceinline": False}
INLINED = {**INNER, "forceinline": True}
_LOCK = threading.RLock()
never_wrap(slicing)


class Implementation(NamedTuple):
    """How a Python function is compiled, on the processor or a GPU."""

    function: Callable[..., Any]
    choose: Callable[..., Any]  # from the types of the arguments, the code
    is_inlined: bool


IMPLEMENTATIONS: list[Implementation] = []


def implement(function: Callable[..., Any], choose: Callable[..., Any], *, is_inlined: bool = True) -> None:
    """Have compiled code that calls `function` run the one that `choose` returns."""
    IMPLEMENTATIONS.append(Implementation(function, choose, is_inlined))
    overload(function, jit_options=INLINED if is_inlined else INNER, strict=False, target="cpu")(choose)


def kernel(function: F) -> F:
    """Mark a function as callable from compiled code. It compiles with the entry point that uses it."""
    implement(function, lambda *_types: function, is_inlined=False)
    return function


def inlined(function: F) -> F:
    """A `kernel` function on the hottest path, which is always merged into its callers."""
    implement(function, lambda *_types: function)
    return function


def specialised(template: Any, name: str, **bindings: object) -> Any:
    """A copy of a function with some of its globals bound anew. numba caches it under `name`."""
    function = FunctionType(template.__code__, {**template.__globals__, **bindings}, name)
    function.__qualname__ = name
    return function


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.py"), key=Path.as_posix):
        digest.update(
            path.relative_to(folder).as_posix().encode() + path.read_bytes().replace(b"\r\n", b"\n")
        )
    return digest.hexdigest()


# Taken before any kernel is imported, to notice a file that is edited while the process runs.
_DIGESTS_AT_IMPORT = {folder: _digest(PACKAGE / folder) for folder in ALL_SOURCES}


def source_digest() -> str:
    return "".join(_DIGESTS_AT_IMPORT.values())


def cache_folder(sources: tuple[str, ...] = ALL_SOURCES) -> Path | None:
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


def use_cache(dispatcher: Any, sources: tuple[str, ...]) -> None:
    """numba reads its cache folder from a global, which belongs to the user's own code."""
    if folder := cache_folder(sources):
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
        use_cache(dispatcher, self._sources)
        with _keeping_conditional_moves():
            dispatcher.compile(self._signature)
        dispatcher.disable_compile()
        return dispatcher

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled()(*arguments)


def type_of(record: Any) -> Any:
    """The numba type of a Record class, for signatures."""
    return numba.from_dtype(record.dtype)
