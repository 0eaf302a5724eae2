"""Records as plain memory, for kernels: view, copy and sum them."""

import ctypes
import zlib
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from islandsim.simulator.compiler.jit import implement
from islandsim.simulator.compiler.records import WORD

_ODD_NUMBER = 1_000_003


@intrinsic  # type: ignore[untyped-decorator]
def _recast(_context: Any, block: Any, layout: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))

    return layout.dtype(block, layout), generate


def recast(block: Any, layout: np.dtype[Any]) -> Any:
    """View the memory of the record `block` as a record of the dtype `layout`."""
    memory = np.asarray(block).reshape(1).view(np.uint8)
    return memory[: layout.itemsize].view(layout).view(np.recarray)[0]


implement(recast, lambda block, layout: lambda block, layout: _recast(block, layout))


@intrinsic  # type: ignore[untyped-decorator]
def _record_at(_context: Any, _address: Any, layout: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return layout.dtype(numba.int64, layout), generate


def record_at(address: int, layout: np.dtype[Any]) -> Any:
    """The record of the dtype `layout` at an address. Whoever gave the address keeps it alive."""
    memory = (ctypes.c_char * layout.itemsize).from_address(int(address))
    return np.frombuffer(memoryview(memory), layout).view(np.recarray)[0]


implement(record_at, lambda address, layout: lambda address, layout: _record_at(address, layout))


def _flat(size: int) -> np.dtype[Any]:
    return np.dtype([("words", np.int64, (size // WORD,))], align=True)


def flattened(block: Any) -> Any:
    """A record's memory as a record with one field, `words`."""
    return recast(block, _flat(block.dtype.itemsize))


def _compiled_flattened(block: Any) -> Any:
    layout = _flat(block.size)
    return lambda block: _recast(block, layout)


implement(flattened, _compiled_flattened)


@intrinsic  # type: ignore[untyped-decorator]
def _copy_bytes(_context: Any, source: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        length = context.get_constant(numba.int64, source.size // WORD)
        words = [builder.bitcast(pointer, length.type.as_pointer()) for pointer in arguments]
        cgutils.memcpy(builder, words[1], words[0], length)

    return (numba.none(source, target), generate) if source == target and source.size % WORD == 0 else None


def copy_record(source: Any, target: Any) -> None:
    """Make `target` equal to `source`, another record of its kind."""
    for name in source.dtype.names:
        target[name] = source[name]


implement(copy_record, lambda source, target: lambda source, target: _copy_bytes(source, target))


@intrinsic  # type: ignore[untyped-decorator]
def _load_words(_context: Any, block: Any) -> Any:
    words = numba.types.UniTuple(numba.int64, len(block.fields))

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(builder.bitcast(arguments[0], context.get_value_type(words).as_pointer()))

    return words(block), generate


def fields_of(block: Any) -> tuple[int, ...]:
    """The values of a record whose fields are all integers."""
    return block.tolist()


implement(fields_of, lambda block: lambda block: _load_words(block))


def checksum(block: Any, words: int) -> int:
    """Of so many of a record's first words. Compiled and plain code give different ones."""
    return zlib.crc32(block.tobytes()[: words * WORD])


def _compiled_checksum(block, words):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    total, flat = 0, flattened(block).words
    for word in range(words):
        total += flat[word] * (2 * word * _ODD_NUMBER + 1)
    return total


implement(checksum, lambda block, words: _compiled_checksum)


@intrinsic  # type: ignore[untyped-decorator]
def _population_count(_context: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, values: builder.ctpop(values[0])


@intrinsic  # type: ignore[untyped-decorator]
def _trailing_zeros(_context: Any, _bits: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate
