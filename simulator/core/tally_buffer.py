"""Let kernels count games into a tally, by the same code on the CPU and on a GPU.

A tally is several named arrays of counts, such as games by outcome and length. A kernel cannot hold a dict of
arrays, so they lie end to end in one flat array. A kernel names an array by its index in the game's `Shapes`.
"""

import math
from collections.abc import Callable, Mapping

from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.cell import Tally

MAX_ARRAYS = 12
MAX_AXES = 4

Shapes = Mapping[str, tuple[int, ...]]


class TallyLayout(Record):
    """Where each array of a tally lies in the flat one."""

    uncounted: int  # the index of an extra element, which counts the additions that were out of range
    start: Ints = array(MAX_ARRAYS)  # the index at which each array begins
    lengths: Ints = array(MAX_ARRAYS, MAX_AXES)  # the shape of each array


# The layout, the flat array, and the function that adds to an element (atomically, on a GPU).
TallyBuffer = tuple[TallyLayout, Ints, Callable[[Ints, int, int], None]]


@inlined
def add_alone(counts: Ints, index: int, amount: int) -> None:
    """Add to an element of an array that no other thread writes to."""
    counts[index] += amount


@inlined
def add(buffer: TallyBuffer, number: int, index: tuple[int, ...], amount: int) -> None:
    """Add `amount` at `index` of the tally's array `number`. An index out of range makes `read` raise."""
    layout, counts, add_to = buffer
    offset = 0
    fits = True
    for axis in range(len(index)):
        fits &= (index[axis] >= 0) & (index[axis] < layout.lengths[number, axis])
        offset = offset * layout.lengths[number, axis] + index[axis]
    if not fits:
        add_to(counts, layout.uncounted, 1)
    elif amount:
        add_to(counts, layout.start[number] + offset, amount)


@inlined
def add_moments(buffer: TallyBuffer, number: int, index: tuple[int, ...], value: int) -> None:
    """Add a value to an array whose last axis holds a sum and a sum of squares, for a mean and its error."""
    add(buffer, number, index + (0,), value)  # noqa: RUF005
    add(buffer, number, index + (1,), value * value)  # noqa: RUF005


def lay_out(layout: TallyLayout, shapes: Shapes, start: int = 0) -> int:
    """Fill in `layout` for arrays of these shapes that begin at `start`, and return where they end."""
    layout.uncounted = start
    end = start + 1
    for number, shape in enumerate(shapes.values()):
        layout.start[number] = end
        layout.lengths[number, : len(shape)] = shape
        end += math.prod(shape)
    return end


def read(layout: TallyLayout, shapes: Shapes, counts: Ints) -> Tally:
    """Cut the flat array into the tally's named arrays."""
    if counts[layout.uncounted]:
        raise RuntimeError("A game could not be counted. This is a fault in islandsim.")
    return {
        name: counts[start : start + math.prod(shape)].reshape(shape).copy()
        for start, (name, shape) in zip(layout.start, shapes.items(), strict=False)
    }
