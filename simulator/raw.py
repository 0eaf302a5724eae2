"""Records as plain memory, for kernels: view, copy and sum them."""

import zlib
from typing import Any

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic, overload

from islandsim.simulator.jit import INLINED

_ANY_WORDS = np.dtype([("words", np.int64, (1 << 20,))], align=True)
_ODD_NUMBER = 1_000_003


@intrinsic  # type: ignore[untyped-decorator]
def recast(_context: Any, block: Any, layout: Any) -> Any:
    """View the memory of the record `block` as a record of the dtype `layout`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))

    return layout.dtype(block, layout), generate


@intrinsic  # type: ignore[untyped-decorator]
def record_at(_context: Any, _address: Any, layout: Any) -> Any:
    """The record of the dtype `layout` at an address. Whoever gave the address keeps it alive."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return layout.dtype(numba.int64, layout), generate


@intrinsic  # type: ignore[untyped-decorator]
def _copy_bytes(_context: Any, source: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        length = context.get_constant(numba.int64, source.size)
        cgutils.raw_memmove(builder, arguments[1], arguments[0], length, itemsize=1)

    return (numba.none(source, target), generate) if source == target else None


def copy_record(source: Any, target: Any) -> None:
    """Make `target` equal to `source`, another record of its kind."""
    for name in source.dtype.names:
        target[name] = source[name]


overload(copy_record, jit_options=INLINED)(
    lambda source, target: lambda source, target: _copy_bytes(source, target)
)


@intrinsic  # type: ignore[untyped-decorator]
def _load_words(_context: Any, block: Any) -> Any:
    words = numba.types.UniTuple(numba.int64, len(block.fields))

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(builder.bitcast(arguments[0], context.get_value_type(words).as_pointer()))

    return words(block), generate


def fields_of(block: Any) -> tuple[int, ...]:
    """The values of a record whose fields are all integers."""
    return block.tolist()


overload(fields_of, jit_options=INLINED)(lambda block: lambda block: _load_words(block))


def checksum(block: Any, words: int) -> int:
    """Of so many of a record's first words. Compiled and plain code give different ones."""
    return zlib.crc32(block.tobytes()[: words * np.dtype(np.int64).itemsize])


def _compiled_checksum(block, words):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    total, flat = 0, recast(block, _ANY_WORDS).words
    for word in range(words):
        total += flat[word] * (2 * word * _ODD_NUMBER + 1)
    return total


overload(checksum, jit_options=INLINED)(lambda block, words: _compiled_checksum)
