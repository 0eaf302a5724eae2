"""Every change that islandsim makes to how numba and LLVM work.

They make compiling or playing faster, or a damaged cache harmless, and none changes a result. They rest on
private parts of numba, so pyproject.toml caps its version. To try a newer numba, or to rule the patches out
as the cause of a fault, set ISLANDSIM_NUMBA_PATCHES=0.
"""

import hashlib
import os
import pickle
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from graphlib import TopologicalSorter
from typing import Any

import llvmlite.binding as llvm
from numba.core import codegen, compiler, targetconfig, types

ENABLED = os.environ.get("ISLANDSIM_NUMBA_PATCHES") != "0"

# The prefixes of our functions' mangled names in LLVM, where each part of a module's name follows its length.
_OUR_CODE = "_ZN9islandsim"
_PLUG_IN_HELPERS = "_ZN9islandsim8policies7plugins"


def skip_index_wraparound(slicing: Any) -> None:
    """Drop the test for a negative index from our own kernels, where it costs a tenth of the time.

    So a kernel must not count from an array's end; with bounds checks on, as in the tests, doing so raises.
    Plug-ins, their helpers and all other code keep Python's meaning. `slicing` is the module in which
    numba's compiler, for the CPU or for CUDA, defines that test.
    """
    original = slicing.fix_index

    def fix_index(builder: Any, index: Any, length: Any) -> Any:
        name = builder.function.name
        is_ours = name.startswith(_OUR_CODE) and not name.startswith(_PLUG_IN_HELPERS)
        return index if is_ours else original(builder, index, length)

    if ENABLED:
        slicing.fix_index = fix_index


def keep_record_descriptions() -> None:
    """Have numba describe each record type only once.

    It describes a function's arguments at every pass of its compiler, and our records have many fields.
    """
    if ENABLED:
        types.Record.__repr__ = cache(types.Record.__repr__)  # type: ignore[method-assign]


@contextmanager
def keeping_conditional_moves() -> Iterator[None]:
    """Stop LLVM from turning x86's conditional moves back into branches, which random games mispredict."""
    applies = ENABLED and platform.machine().lower() in ("x86_64", "amd64")
    if applies:
        llvm.set_option("", "-x86-cmov-converter=false")
    try:
        yield
    finally:
        if applies:
            llvm.set_option("", "-x86-cmov-converter=true")


class _WithoutMachineCode:
    """Wraps numba's code generator to skip `set_env`, which needs machine code to write into."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def __getattr__(self, name: str) -> Any:
        return getattr(self._generator, name)

    def set_env(self, _name: str, _environment: Any) -> None:
        pass


class _LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A function's LLVM code, which is neither optimised nor turned into machine code."""

    @property
    def codegen(self) -> Any:
        return _WithoutMachineCode(self._codegen)

    def _optimize_functions(self, module: Any) -> None:
        """Tidy up the functions that are defined here. numba would set up its passes for every callee too."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def finalize(self) -> None:
        """Link nothing yet. numba would copy each function into all that call it, directly or not."""
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """This function's code, with one copy of all that it calls."""
        own, *callees = map(codegen.JITCodeLibrary._get_module_for_linking, _callers_first(self))
        module = own.clone()
        for callee in callees:
            module.link_in(callee, preserve=True)
        return module

    def get_pointer_to_function(self, _name: str) -> int:
        self._ensure_finalized()
        return 0


def _callers_first(root: Any) -> list[Any]:
    """A library and all that it needs, each before its callees: LLVM links only what is already called."""
    callees: dict[Any, list[Any]] = {}
    waiting = [root]
    while waiting:
        library = waiting.pop()
        if library not in callees:
            callees[library] = library._linking_libraries if isinstance(library, _LinkOnlyLibrary) else []
            waiting += callees[library]
    return list(TopologicalSorter(callees).static_order())[::-1]


class LinkOnlyCompiler(compiler.Compiler):  # type: ignore[misc]
    """Compiles a function only as far as LLVM's intermediate code, which saves two thirds of the time.

    numba optimises every function and makes machine code of it, and does so again inside each caller. A
    kernel is only ever linked into an entry point, so the first round is wasted.
    """

    def compile_extra(self, function: Any) -> Any:
        """Compile as usual, but into a library that stops early."""
        if ENABLED and self.state.library is None:
            self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)

    def define_pipelines(self) -> Any:
        """Show every callee the same options, since numba compiles it anew for each set that a caller has.

        This changes only the copy that callees see. Our kernels set their own `forceinline`.
        """
        if ENABLED:
            targetconfig.ConfigStack().top().forceinline = True
        return super().define_pipelines()


class _CheckedEntries:
    """Wraps numba's cache files to add a checksum to each entry. Damaged machine code would crash LLVM.

    An entry also holds its own key, since two processes that save at once can leave numba's index pointing at
    the wrong entry.
    """

    def __init__(self, files: Any) -> None:
        self._files = files

    def flush(self) -> None:
        self._files.flush()

    def save(self, key: object, entry: object) -> None:
        content = self._files._dump((key, entry))
        self._files.save(key, (hashlib.sha256(content).digest(), content))

    def load(self, key: object) -> Any:
        checksum, content = self._files.load(key) or (None, b"")
        if checksum != hashlib.sha256(content).digest():
            return None
        saved_key, entry = pickle.loads(content)
        return entry if saved_key == key else None


class _TolerantCache:
    """Wraps a function's numba cache, so that a failure to load or to save is only a cache miss."""

    def __init__(self, cache: Any) -> None:
        self._cache = cache
        cache._cache_file = _CheckedEntries(cache._cache_file)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return self._cache.load_overload(*arguments)
        except Exception:  # unpickling can raise nearly anything
            with suppress(OSError):
                self._cache.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            self._cache.save_overload(*arguments)


def tolerate_cache_errors(dispatcher: Any) -> None:
    """Have a function's cache treat a damaged entry as a missing one, and keep nothing on a full disk."""
    if ENABLED:
        dispatcher._cache = _TolerantCache(dispatcher._cache)
