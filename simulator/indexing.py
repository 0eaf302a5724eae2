"""Drop numba's test for a negative index from our own kernels, where it costs a tenth of the time.

So a kernel must not count from an array's end; with bounds checks on, as in the tests, doing so raises.
Plug-ins, their helpers and all other code keep Python's meaning.
"""

from typing import Any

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
