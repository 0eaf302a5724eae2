"""Mark functions as kernels, and compile them."""

import platform
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any, NamedTuple, TypeVar

import llvmlite.binding as llvm
import numba
from numba.cpython import slicing
from numba.extending import overload

from islandsim.simulator.compiler.cache import use_cache
from islandsim.simulator.compiler.patches import LinkOnly, never_wrap

F = TypeVar("F", bound=Callable[..., Any])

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


def with_globals(template: Any, name: str, **bindings: object) -> Any:
    """A copy of a function with some of its globals bound anew. numba caches it under `name`."""
    function = FunctionType(template.__code__, {**template.__globals__, **bindings}, name)
    function.__qualname__ = name
    return function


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


class EntryPoint:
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
