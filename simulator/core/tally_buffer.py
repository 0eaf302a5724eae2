"""Count games into tables that lie end to end in one array, by the same code on the processor and a GPU."""

import math
from collections.abc import Callable, Mapping

from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.cell import Tally

MAX_TABLES, MAX_AXES = 12, 4
STRAYS = 0  # the array's first count is of anything that had no place

Shapes = Mapping[str, tuple[int, ...]]  # of the tables. Kernels know each by its number in this order


class TallyLayout(Record):
    """Where the tables lie in the array."""

    strays: int
    start: Ints = array(MAX_TABLES)
    lengths: Ints = array(MAX_TABLES, MAX_AXES)


TallyBuffer = tuple[
    TallyLayout, Ints, Callable[[Ints, int, int], None]
]  # and the array, and how to add to it


@inlined
def add_alone(counts: Ints, index: int, amount: int) -> None:
    """For an array that no other thread writes to."""
    counts[index] += amount


@inlined
def add(buffer: TallyBuffer, table: int, place: tuple[int, ...], amount: int) -> None:
    tally_layout, counts, add_to = buffer
    index, fits = 0, True
    for axis in range(len(place)):
        fits &= (place[axis] >= 0) & (place[axis] < tally_layout.lengths[table, axis])
        index = index * tally_layout.lengths[table, axis] + place[axis]
    if not fits:
        add_to(counts, tally_layout.strays, 1)
    elif amount:
        add_to(counts, tally_layout.start[table] + index, amount)


@inlined
def add_moments(buffer: TallyBuffer, table: int, place: tuple[int, ...], value: int) -> None:
    """To a table whose last axis holds a sum, and a sum of squares."""
    add(buffer, table, place + (0,), value)  # noqa: RUF005
    add(buffer, table, place + (1,), value * value)  # noqa: RUF005


def lay_out(tally_layout: TallyLayout, shapes: Shapes, start: int = 0) -> int:
    """Lay the tables out from `start`, and return their end."""
    tally_layout.strays, end = start + STRAYS, start + STRAYS + 1
    for table, shape in enumerate(shapes.values()):
        tally_layout.start[table], tally_layout.lengths[table, : len(shape)] = end, shape
        end += math.prod(shape)
    return end


def read(tally_layout: TallyLayout, shapes: Shapes, counts: Ints) -> Tally:
    if counts[tally_layout.strays]:
        raise RuntimeError("A game could not be counted. This is a fault in islandsim.")
    return {
        name: counts[start : start + math.prod(shape)].reshape(shape).copy()
        for start, (name, shape) in zip(tally_layout.start, shapes.items(), strict=False)
    }
