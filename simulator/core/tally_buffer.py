"""Count games into tables that lie end to end in one array, by the same code on the processor and a GPU."""

import math
from collections.abc import Callable, Mapping

from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.cell import Tally

MAX_TABLES, MAX_AXES = 12, 4
STRAYS = 0  # the array's first count is of anything that had no place

Shapes = Mapping[str, tuple[int, ...]]  # of the tables. Kernels know each by its number in this order


class Ruling(Record):
    """Where the tables lie in the array."""

    strays: int
    start: Ints = array(MAX_TABLES)
    lengths: Ints = array(MAX_TABLES, MAX_AXES)


Sheet = tuple[Ruling, Ints, Callable[[Ints, int, int], None]]  # and the array, and how to add to it


@inlined
def add_alone(counts: Ints, index: int, amount: int) -> None:
    """For an array that no other thread writes to."""
    counts[index] += amount


@inlined
def add(sheet: Sheet, table: int, place: tuple[int, ...], amount: int) -> None:
    ruling, counts, add_to = sheet
    index, fits = 0, True
    for axis in range(len(place)):
        fits &= (place[axis] >= 0) & (place[axis] < ruling.lengths[table, axis])
        index = index * ruling.lengths[table, axis] + place[axis]
    if not fits:
        add_to(counts, ruling.strays, 1)
    elif amount:
        add_to(counts, ruling.start[table] + index, amount)


@inlined
def add_moments(sheet: Sheet, table: int, place: tuple[int, ...], value: int) -> None:
    """To a table whose last axis holds a sum, and a sum of squares."""
    add(sheet, table, place + (0,), value)  # noqa: RUF005
    add(sheet, table, place + (1,), value * value)  # noqa: RUF005


def rule(ruling: Ruling, shapes: Shapes, start: int = 0) -> int:
    """Lay the tables out from `start`, and return their end."""
    ruling.strays, end = start + STRAYS, start + STRAYS + 1
    for table, shape in enumerate(shapes.values()):
        ruling.start[table], ruling.lengths[table, : len(shape)] = end, shape
        end += math.prod(shape)
    return end


def read(ruling: Ruling, shapes: Shapes, counts: Ints) -> Tally:
    if counts[ruling.strays]:
        raise RuntimeError("A game could not be counted. This is a fault in islandsim.")
    return {
        name: counts[start : start + math.prod(shape)].reshape(shape).copy()
        for start, (name, shape) in zip(ruling.start, shapes.items(), strict=False)
    }
