"""Sets of small numbers (tiles, seats, treasures) held as the bits of one integer."""

from collections.abc import Iterable

from islandsim.simulator.compiler.intrinsics import _population_count, _trailing_zeros
from islandsim.simulator.compiler.jit import implement, inlined


def size(bits: int) -> int:
    """How many members the set has."""
    return int(bits).bit_count()


def first(bits: int) -> int:
    """The smallest member of a set that is not empty."""
    return int(bits & -bits).bit_length() - 1


implement(size, lambda bits: lambda bits: _population_count(bits))
implement(first, lambda bits: lambda bits: _trailing_zeros(bits))


@inlined
def only(member: int) -> int:
    return 1 << member


@inlined
def has(bits: int, member: int) -> int:
    """1 if the set has the member, else 0, so that it can also multiply a score."""
    return (bits >> member) & 1


@inlined
def rest(bits: int) -> int:
    """The set without its smallest member."""
    return bits & (bits - 1)


@inlined
def below(count: int) -> int:
    """The set of 0 to count - 1."""
    return (1 << count) - 1


@inlined
def nth(bits: int, index: int) -> int:
    """The member with `index` smaller ones: a binary search, since a loop would mispredict."""
    member = 0
    for width in (32, 16, 8, 4, 2, 1):
        member += width * (size(bits & below(member + width)) <= index)
    return member


def members(bits: int) -> list[int]:
    """The members in order. Not for compiled code."""
    return [member for member in range(int(bits).bit_length()) if int(bits) >> member & 1]


def set_of(numbers: Iterable[int]) -> int:
    """The set of these numbers. Not for compiled code."""
    return sum({1 << int(number) for number in numbers})
