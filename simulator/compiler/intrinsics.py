"""Operations that Python cannot express for numba, written as LLVM instructions.

Most treat a record as plain memory. These come in pairs: a Python function, for kernels that run uncompiled,
and an intrinsic, which `implement` puts in its place in compiled code.

In an `@intrinsic`, the outer function gets the arguments' numba types. It returns a signature, written
`return_type(*argument_types)`, and a function that emits the instructions. The doubled lambdas given to
`implement` work alike: numba calls the outer one with types, and compiles the inner one.
"""

import ctypes
import zlib
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from islandsim.simulator.compiler.jit import implement
from islandsim.simulator.compiler.records import WORD

_CHECKSUM_MULTIPLIER = 1_000_003  # gives each word its own odd factor, so a change to any one word shows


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

    return layout.dtype(types.int64, layout), generate


def record_at(address: int, layout: np.dtype[Any]) -> Any:
    """The record of the dtype `layout` at an address. The caller must keep that memory alive."""
    memory = (ctypes.c_char * layout.itemsize).from_address(int(address))
    return np.frombuffer(memoryview(memory), layout).view(np.recarray)[0]


implement(record_at, lambda address, layout: lambda address, layout: _record_at(address, layout))


def _words_dtype(size: int) -> np.dtype[Any]:
    return np.dtype([("words", np.int64, (size // WORD,))], align=True)


def as_words(block: Any) -> Any:
    """A record's memory as a record with one field, `words`."""
    return recast(block, _words_dtype(block.dtype.itemsize))


def _compile_as_words(block: Any) -> Any:
    layout = _words_dtype(block.size)
    return lambda block: _recast(block, layout)


implement(as_words, _compile_as_words)


@intrinsic  # type: ignore[untyped-decorator]
def _copy_bytes(_context: Any, source: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        length = context.get_constant(types.int64, source.size // WORD)
        words = [builder.bitcast(pointer, length.type.as_pointer()) for pointer in arguments]
        cgutils.memcpy(builder, words[1], words[0], length)

    # Returning None tells numba that these types are not supported.
    return (types.none(source, target), generate) if source == target and source.size % WORD == 0 else None


def copy_record(source: Any, target: Any) -> None:
    """Make `target` equal to `source`, another record of its kind."""
    for name in source.dtype.names:
        target[name] = source[name]


implement(copy_record, lambda source, target: lambda source, target: _copy_bytes(source, target))


@intrinsic  # type: ignore[untyped-decorator]
def _load_words(_context: Any, block: Any) -> Any:
    words = types.UniTuple(types.int64, len(block.fields))

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(builder.bitcast(arguments[0], context.get_value_type(words).as_pointer()))

    return words(block), generate


def fields_of(block: Any) -> tuple[int, ...]:
    """The values of a record whose fields are all integers."""
    return block.tolist()


implement(fields_of, lambda block: lambda block: _load_words(block))


def checksum(block: Any, words: int) -> int:
    """A checksum of a record's first `words` words. Compiled and uncompiled code give different ones."""
    return zlib.crc32(block.tobytes()[: words * WORD])


def _compiled_checksum(block, words):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    flat = as_words(block).words
    total = 0
    for word in range(words):
        total += flat[word] * (2 * word * _CHECKSUM_MULTIPLIER + 1)
    return total


implement(checksum, lambda block, words: _compiled_checksum)


@intrinsic  # type: ignore[untyped-decorator]
def population_count(_context: Any, _bits: Any) -> Any:
    """How many bits of an integer are set. For compiled code only."""
    return types.int64(types.int64), lambda _c, builder, _s, values: builder.ctpop(values[0])


@intrinsic  # type: ignore[untyped-decorator]
def trailing_zeros(_context: Any, _bits: Any) -> Any:
    """The index of an integer's lowest set bit. For compiled code only."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def clamped_index(_context: Any, block: Any, numbers: Any) -> Any:
    """Compute `start + np.ravel_multi_index(numbers, shape, mode="clip")`, in compiled code only.

    `block` is the tuple `(start, *shape)`.
    """

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        start, *sizes = cgutils.unpack_tuple(builder, values[0])
        zero = offset = start.type(0)
        for size, kind, given in zip(sizes, numbers, cgutils.unpack_tuple(builder, values[1]), strict=True):
            number = context.cast(builder, given, kind, types.int64)
            last = builder.sub(size, size.type(1))
            number = builder.select(builder.icmp_signed("<", number, zero), zero, number)
            number = builder.select(builder.icmp_signed(">", number, last), last, number)
            offset = builder.add(builder.mul(offset, size), number)
        return builder.add(start, offset)

    return types.int64(block, numbers), generate


def members(bits: int) -> list[int]:
    """The indices of an integer's set bits, from the lowest. Compiled code can only loop over them."""
    return [member for member in range(int(bits).bit_length()) if int(bits) >> member & 1]


def short_range(count: int) -> range:
    """`range(count)`, for a count from 0 to 63, in a hot loop that has only a few rounds.

    LLVM would vectorise and unroll a plain `range`, which makes such a loop several times slower. Compiled
    code loops over the members of a bit set instead, which LLVM leaves alone.
    """
    return range(count)


class _BitIteratorType(types.SimpleIteratorType):  # type: ignore[misc]
    """What `members` and `short_range` return in compiled code. It points to the bits still to come."""


_BIT_ITERATOR = _BitIteratorType("bit_iterator", types.int64)


@register_model(_BitIteratorType)
class _BitIteratorModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("remaining", types.EphemeralPointer(types.int64))])


type_callable(members)(lambda _context: lambda bits: _BIT_ITERATOR(types.int64))
type_callable(short_range)(lambda _context: lambda count: _BIT_ITERATOR(types.int64))


@lower_builtin(members, types.int64)  # type: ignore[untyped-decorator]
def _start_iterating(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
    iterator = context.make_helper(builder, _BIT_ITERATOR)
    iterator.remaining = cgutils.alloca_once_value(builder, values[0])
    return iterator._getvalue()


@lower_builtin(short_range, types.int64)  # type: ignore[untyped-decorator]
def _start_counting(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    one = values[0].type(1)
    return _start_iterating(context, builder, signature, [builder.sub(builder.shl(one, values[0]), one)])


@lower_builtin("iternext", _BitIteratorType)  # type: ignore[untyped-decorator]
def _next_bit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """One step of the loop, as numba wants it: the next member, and whether there was one."""
    remaining = context.make_helper(builder, _BIT_ITERATOR, values[0]).remaining
    bits = builder.load(remaining)
    # `bits & (bits - 1)` clears the lowest set bit.
    builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), remaining)
    step = context.make_helper(builder, signature.return_type)
    step.first = builder.cttz(bits, context.get_constant(types.boolean, False))
    step.second = cgutils.is_not_null(builder, bits)
    return step._getvalue()
