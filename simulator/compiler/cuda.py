"""Import numba's CUDA compiler, and register the kernels with it. Only a run on a GPU imports this."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
from numba import types
from numba.core import config
from numba.extending import intrinsic

from islandsim.simulator.compiler import jit
from islandsim.simulator.compiler.patches import skip_index_wraparound
from islandsim.simulator.compiler.records import blank
from islandsim.simulator.errors import InputError, arg

WIDEST_LOAD = 16  # bytes
_registered = 0  # how many of jit.OVERLOADS the CUDA compiler has been given


def _import_cuda() -> Any:
    if not find_spec("numba_cuda"):
        raise InputError(
            f"{arg('device', 'cuda')} needs numba-cuda. Install it with: "
            f'pip install "numba-cuda[cu12]==0.30.*". Or leave {arg("device")} out.'
        )
    vars(np).setdefault("row_stack", np.vstack)  # numba-cuda 0.30 wants this name, which NumPy 2.5 dropped
    os.environ.setdefault("NUMBA_CUDA_LOW_OCCUPANCY_WARNINGS", "0")  # a run's last launch is always small
    config.reload_config()  # numba reads its variables when it compiles, and a cached kernel is not compiled
    from numba import cuda

    return cuda


cuda = _import_cuda()
IS_SIMULATED = bool(getattr(cuda.config, "ENABLE_CUDASIM", False))


@intrinsic  # type: ignore[untyped-decorator]
def _allocate(_context: Any, layout: Any) -> Any:
    """Reserve a record on the stack. `cuda.local.array` would clear it byte by byte, and not align it."""

    def generate(context: Any, builder: Any, signature: Any, _arguments: Any) -> Any:
        with builder.goto_entry_block():
            block = builder.alloca(context.get_data_type(signature.return_type))
            block.align = WIDEST_LOAD
        return block

    return layout.dtype(layout), generate


# local_record(dtype) is an uninitialised record in the thread's own memory.
local_record: Any = blank if IS_SIMULATED else _allocate


@intrinsic  # type: ignore[untyped-decorator]
def _never_inline_caller(_context: Any) -> Any:
    return types.none(), lambda _context, builder, *_: builder.function.attributes.add("noinline")


def _never_inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Keep a kernel a real call. NVIDIA's compiler would inline it all, far beyond the instruction cache."""
    body = cuda.jit(function, device=True, forceinline=True)

    def call(*arguments: Any) -> Any:
        _never_inline_caller()
        return body(*arguments)

    call.__qualname__ = function.__qualname__
    return lambda *_types: call


def register_kernels() -> None:
    """Give the CUDA compiler every kernel that was imported since the last call."""
    global _registered
    from numba.cuda.cpython import slicing
    from numba.cuda.extending import overload

    if not _registered:
        skip_index_wraparound(slicing)
    for function, code_for, is_inlined in jit.OVERLOADS[_registered:]:
        register = overload(function, jit_options={"forceinline": is_inlined}, strict=False)
        register(code_for if is_inlined else _never_inlined(function))
    _registered = len(jit.OVERLOADS)
