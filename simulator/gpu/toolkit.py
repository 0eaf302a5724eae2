"""Find numba's CUDA compiler, and teach it the kernels."""

import os
from importlib.util import find_spec
from typing import Any

import numpy as np

from islandsim.simulator import jit
from islandsim.simulator.errors import InputError

_ported = 0  # how many of the implementations


def _import_cuda() -> Any:
    if not find_spec("numba_cuda"):
        raise InputError(
            '--device cuda needs more packages. Install them with: pip install ".[cuda]" in '
            "islandsim's folder. Or leave --device out."
        )
    vars(np).setdefault("row_stack", np.vstack)  # numba-cuda 0.30 wants this name, which NumPy 2.5 dropped
    os.environ.setdefault("NUMBA_CUDA_LOW_OCCUPANCY_WARNINGS", "0")  # a run's last launch is always small
    from numba import cuda

    return cuda


cuda = _import_cuda()
IS_SIMULATED = bool(getattr(cuda.config, "ENABLE_CUDASIM", False))


def port_kernels() -> None:
    """Register every kernel function that has been imported. The simulator runs them as plain Python."""
    global _ported
    if IS_SIMULATED:
        return
    from numba.cuda.extending import overload

    for function, choose, is_inlined in jit.IMPLEMENTATIONS[_ported:]:
        overload(function, jit_options={"forceinline": is_inlined}, strict=False)(choose)
    _ported = len(jit.IMPLEMENTATIONS)
