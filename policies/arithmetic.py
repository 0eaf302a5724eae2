"""Scoring in integers, so that every device plays the same games, and without branches, for speed."""

from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.compiler.records import Ints

UNIT_BITS = 6
UNIT = 1 << UNIT_BITS  # the factor that changes nothing
NO_VALUE = -(1 << 45)
_NUMBER_BITS = 14
_NUMBER = (1 << _NUMBER_BITS) - 1


@inlined
def scaled(points: int, factor: int) -> int:
    return points * factor >> UNIT_BITS


@inlined
def factor_if(condition: bool, factor: int) -> int:
    return UNIT + condition * (factor - UNIT)


@inlined
def pick(table: Ints, index: int) -> int:
    """A table's entry, or its nearest end."""
    return table[max(0, min(index, len(table) - 1))]


@inlined
def ranked(value: int, number: int) -> int:
    """A value with a tile, a seat or an option in its low bits, so that `max` finds both."""
    return value << _NUMBER_BITS | number


@inlined
def unranked(rank: int) -> tuple[int, int]:
    return rank >> _NUMBER_BITS, rank & _NUMBER
