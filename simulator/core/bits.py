"""Bit sets: sets of small numbers (tiles, seats, treasures) held as the bits of one integer.

`|`, `&` and `& ~` are union, intersection and difference, and 0 is the empty set. Loop over a set with
`for tile in members(tiles)`.
"""

from collections.abc import Iterable

from islandsim.simulator.compiler.intrinsics import members as members
from islandsim.simulator.compiler.intrinsics import population_count, trailing_zeros
from islandsim.simulator.compiler.jit import implement, inlined


def size(bits: int) -> int:
    """How many members the set has."""
    return int(bits).bit_count()


def first(bits: int) -> int:
    """The smallest member of a set that is not empty."""
    return int(bits & -bits).bit_length() - 1


# In compiled code these two are single instructions. numba calls the outer lambda with the argument's type,
# and compiles the inner one.
implement(size, lambda bits: lambda bits: population_count(bits))
implement(first, lambda bits: lambda bits: trailing_zeros(bits))


@inlined
def bit(member: int) -> int:
    """The set with just this member."""
    return 1 << member


@inlined
def bit_if(condition: int, member: int) -> int:
    """The set with just this member if the condition holds, or else the empty set. It never branches."""
    return (condition != 0) << member


@inlined
def has(bits: int, member: int) -> int:
    """Whether the set has the member, as 1 or 0."""
    return (bits >> member) & 1


@inlined
def without_lowest(bits: int) -> int:
    """The set without its smallest member."""
    return bits & (bits - 1)


@inlined
def first_n(count: int) -> int:
    """The set of the numbers from 0 to count - 1."""
    return (1 << count) - 1


@inlined
def nth(bits: int, index: int) -> int:
    """The member at `index` in ascending order, counting from 0.

    This is a binary search of fixed length, because a CPU would mispredict a loop over the members.
    """
    member = 0
    for width in (32, 16, 8, 4, 2, 1):
        if size(bits & first_n(member + width)) <= index:
            member += width
    return member


@inlined
def first_few(bits: int, count: int) -> int:
    """The `count` smallest members of a set, or all if it has no more."""
    return bits if size(bits) <= count else bits & first_n(nth(bits, count))


def set_of(numbers: Iterable[int]) -> int:
    """The set of these numbers. Not for compiled code."""
    return sum({1 << int(number) for number in numbers})
