"""Compile inner functions only as far as LLVM's intermediate code.

numba optimises every function and makes machine code of it, and does so again inside each caller. A kernel
function is only ever linked into an entry point, so that work is wasted: two thirds of the compile time.
This leans on numba's internals. Should they change, its own pipeline is used, which is only slower.
"""

from typing import Any

from numba.core import codegen, compiler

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
