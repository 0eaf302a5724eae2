"""Drop numba's test for a negative index from our own kernels, where it costs a tenth of the time.

So a kernel must not count from an array's end; with bounds checks on, as in the tests, doing so raises.
Plug-ins, their helpers and all other code keep Python's meaning.
"""

from typing import Any

from numba.core import codegen, compiler

# As LLVM spells module names: each part after its length.
_OURS, _PLUG_IN_HELPERS = "_ZN9islandsim", "_ZN9islandsim8policies7plugins"


def never_wrap(slicing: Any) -> None:
    """`slicing` is the module by which a compiler, the processor's or the GPU's, wraps an index."""
    wrapped = slicing.fix_index

    def fix_index(builder: Any, index: Any, length: Any) -> Any:
        name = builder.function.name
        is_ours = name.startswith(_OURS) and not name.startswith(_PLUG_IN_HELPERS)
        return index if is_ours else wrapped(builder, index, length)

    slicing.fix_index = fix_index


_REPLACED = ("_optimize_final_module", "_finalize_final_module", "get_pointer_to_function", "codegen")


class _WithoutMachineCode:
    """numba's code generator, but with no loaded code in which to note a function's environment."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def __getattr__(self, name: str) -> Any:
        return getattr(self._generator, name)

    def set_env(self, _name: str, _environment: Any) -> None:
        pass


class _LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    @property
    def codegen(self) -> Any:
        return _WithoutMachineCode(self._codegen)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        self._ensure_finalized()
        return 0


class LinkOnly(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        if self.state.library is None and all(hasattr(codegen.JITCodeLibrary, name) for name in _REPLACED):
            self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
