"""Find numba's CUDA compiler, and teach it the kernels."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from islandsim.simulator.compiler import jit
from islandsim.simulator.compiler.patches import never_wrap
from islandsim.simulator.compiler.records import blank
from islandsim.simulator.errors import InputError

WIDEST_LOAD = 16  # bytes
_ported = 0  # how many of the implementations


def _import_cuda() -> Any:
    if not find_spec("numba_cuda"):
        raise InputError(
            '--device cuda needs numba-cuda. Install it with: pip install "numba-cuda[cu12]==0.30.*". '
            "Or leave --device out."
        )
    vars(np).setdefault("row_stack", np.vstack)  # numba-cuda 0.30 wants this name, which NumPy 2.5 dropped
    os.environ.setdefault("NUMBA_CUDA_LOW_OCCUPANCY_WARNINGS", "0")  # a run's last launch is always small
    from numba import cuda

    return cuda


cuda = _import_cuda()
IS_SIMULATED = bool(getattr(cuda.config, "ENABLE_CUDASIM", False))


@intrinsic  # type: ignore[untyped-decorator]
def _allocate(_context: Any, layout: Any) -> Any:
    """numba's own local arrays are cleared byte by byte, and those of records are not aligned."""

    def generate(context: Any, builder: Any, signature: Any, _arguments: Any) -> Any:
        with builder.goto_entry_block():
            block = builder.alloca(context.get_data_type(signature.return_type))
            block.align = WIDEST_LOAD
        return block

    return layout.dtype(layout), generate


# A record of this dtype in the thread's own memory, holding anything at all.
local_record: Any = blank if IS_SIMULATED else _allocate


@intrinsic  # type: ignore[untyped-decorator]
def _never_inline_caller(_context: Any) -> Any:
    return types.none(), lambda _context, builder, *_: builder.function.attributes.add("noinline")


def _kept_apart(function: Callable[..., Any]) -> Callable[..., Any]:
    """NVIDIA's compiler would copy a function into each of its callers, far beyond what its caches hold."""
    body = cuda.jit(function, device=True, forceinline=True)

    def call(*arguments: Any) -> Any:
        _never_inline_caller()
        return body(*arguments)

    call.__qualname__ = function.__qualname__
    return lambda *_types: call


def port_kernels() -> None:
    """Register every kernel function that has been imported."""
    global _ported
    from numba.cuda.cpython import slicing
    from numba.cuda.extending import overload

    if not _ported:
        never_wrap(slicing)
    for function, choose, is_inlined in jit.IMPLEMENTATIONS[_ported:]:
        register = overload(function, jit_options={"forceinline": is_inlined}, strict=False)
        register(choose if is_inlined else _kept_apart(function))
    _ported = len(jit.IMPLEMENTATIONS)
