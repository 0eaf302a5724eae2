"""SIMD vectors: one row of a table as a single value, which the compiler keeps in vector registers.

`+`, `-` and `*` work element by element. LLVM splits a vector to suit the CPU, so results are the same
everywhere. For compiled code only.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from islandsim.simulator.compiler.jit import implement
from islandsim.simulator.compiler.records import WORD

Vector = Any  # in annotations
_INT32 = ir.IntType(32)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, count: int) -> None:
        self.element = element
        self.count = count
        super().__init__(f"vector({count} x {element})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        element = manager.lookup(kind.element).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


def _row_address(context: Any, builder: Any, kind: Any, table: Any, row: Any) -> Any:
    """Emit a pointer to one row of a two-dimensional array, typed as a pointer to a vector."""
    count = kind.shape[-1]
    start = builder.gep(
        context.make_array(kind)(context, builder, table).data, [builder.mul(row, row.type(count))]
    )
    return builder.bitcast(start, context.get_value_type(_VectorType(kind.dtype, count)).as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def load(_context: Any, table: Any, _row: Any) -> Any:
    """A row of a record's two-dimensional field, which must be 8-byte aligned. `row` is not checked."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.load(_row_address(context, builder, table, *values), align=WORD)

    return _VectorType(table.dtype, table.shape[-1])(table, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def store(_context: Any, table: Any, _row: Any, vector: Any) -> Any:
    """Write a vector to a row of a table: the opposite of `load`."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        builder.store(values[2], _row_address(context, builder, table, *values[:2]), align=WORD)

    return types.none(table, types.int64, vector), generate


@intrinsic  # type: ignore[untyped-decorator]
def filled(_context: Any, like: Any, number: Any) -> Any:
    """A vector of the same type as `like`, with `number` in every element."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        # Put the number in element 0, and then shuffle with a mask of zeros, which copies it to all.
        blank = values[0].type(None)
        one = builder.insert_element(blank, context.cast(builder, values[1], number, like.element), _INT32(0))
        return builder.shuffle_vector(one, blank, ir.VectorType(_INT32, like.count)(None))

    return like(like, number), generate


def _elementwise(for_integers: Callable[..., Any], for_floats: Callable[..., Any]) -> Any:
    """Make an intrinsic that combines two vectors, with the instruction that suits their elements."""

    @intrinsic  # type: ignore[untyped-decorator]
    def combine(_context: Any, one: Any, other: Any) -> Any:
        build = for_floats if isinstance(one.element, types.Float) else for_integers
        return one(one, other), lambda _context, builder, _signature, values: build(builder, *values)

    return combine


def _select_by(sign: str) -> Any:
    """Make an intrinsic that keeps, element by element, the side for which the comparison `sign` holds."""
    return _elementwise(
        lambda builder, one, other: builder.select(builder.icmp_signed(sign, one, other), one, other),
        lambda builder, one, other: builder.select(builder.fcmp_ordered(sign, one, other), one, other),
    )


minimum = _select_by("<")
maximum = _select_by(">")


def _define_operators(operations: tuple[Any, ...], combine: Any) -> None:
    """Make Python's `operations` call the intrinsic `combine` when they are applied to vectors."""

    def code_for(one, other):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        return (lambda one, other: combine(one, other)) if isinstance(one, _VectorType) else None

    for operation in operations:
        implement(operation, code_for)


_define_operators((operator.add, operator.iadd), _elementwise(ir.IRBuilder.add, ir.IRBuilder.fadd))
_define_operators((operator.sub, operator.isub), _elementwise(ir.IRBuilder.sub, ir.IRBuilder.fsub))
_define_operators((operator.mul, operator.imul), _elementwise(ir.IRBuilder.mul, ir.IRBuilder.fmul))


def _sum_by_halves(builder: Any, vector: Any, add: Callable[..., Any]) -> Any:
    """Emit the sum of a vector's elements, by adding its two halves until one element is left."""
    while (half := vector.type.count // 2) > 0:
        picks = [ir.VectorType(_INT32, half)(list(range(start, start + half))) for start in (0, half)]
        vector = add(*(builder.shuffle_vector(vector, vector, pick) for pick in picks))
    return builder.extract_element(vector, _INT32(0))


@intrinsic  # type: ignore[untyped-decorator]
def dot(_context: Any, one: Any, other: Any) -> Any:
    """The dot product. Integers are multiplied and summed in 32 bits."""

    def of_floats(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _sum_by_halves(builder, builder.fmul(*values), builder.fadd)

    def of_integers(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        wide = ir.VectorType(_INT32, one.count)
        products = builder.mul(*(builder.sext(value, wide) for value in values))
        if context.target_name == "cuda":  # CUDA's older LLVM lacks the instruction below
            return builder.sext(_sum_by_halves(builder, products, builder.add), ir.IntType(64))
        name = f"llvm.vector.reduce.add.v{one.count}i32"
        total = cgutils.get_or_insert_function(builder.module, ir.FunctionType(wide.element, [wide]), name)
        return builder.sext(builder.call(total, [products]), ir.IntType(64))

    if isinstance(one.element, types.Float):
        return one.element(one, other), of_floats
    return types.int64(one, other), of_integers
