"""Integer arithmetic for policies. With no floating point, every CPU and GPU plays the same games.

A *factor* is a fixed-point multiplier, in which UNIT stands for 1. A *rank* is a value with the number of a
choice (a tile, a seat, an option) in its low bits, so that one `max` finds the best value and its choice.
"""

from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.compiler.records import Ints

UNIT_BITS = 6
UNIT = 1 << UNIT_BITS
NO_VALUE = -(1 << 45)  # below every real value, yet small enough to be ranked
_CHOICE_BITS = 14
_CHOICE_MASK = (1 << _CHOICE_BITS) - 1


@inlined
def scaled(points: int, factor: int) -> int:
    """The points multiplied by a factor, rounded down."""
    return points * factor >> UNIT_BITS


@inlined
def value_if(condition: int, value: int) -> int:
    """The value if the condition holds, or else 0.

    Both arguments are evaluated first, so this compiles to a conditional move. An `if` around a read from
    memory compiles to a branch, which random games often mispredict.
    """
    return value if condition else 0


@inlined
def factor_if(condition: int, factor: int) -> int:
    """The factor if the condition holds, or else UNIT. Like `value_if`, it needs no branch."""
    return factor if condition else UNIT


@inlined
def lookup(entries: Ints, index: int) -> int:
    """The entry at `index`, or the first or last entry if `index` is beyond that end."""
    return entries[max(0, min(index, len(entries) - 1))]


@inlined
def ranked(value: int, choice: int) -> int:
    """Pack a value and a choice into a rank. Ranks are ordered by value, and ties by choice."""
    return value << _CHOICE_BITS | choice


@inlined
def unranked(rank: int) -> tuple[int, int]:
    """Unpack a rank into its value and its choice."""
    return rank >> _CHOICE_BITS, rank & _CHOICE_MASK
