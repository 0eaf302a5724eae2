"""Random number streams. Each is seeded by a key, a game's number and a purpose, such as the flood deck.

So any game can be played again alone, without the games before it.

The generator is SplitMix64 (Steele, Lea and Flood, 2014), with the constants of Stafford's Mix13.
"""

import numpy as np

from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.compiler.records import Array, Record
from islandsim.simulator.core.bits import nth, size

_GOLDEN_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)
_FIRST_SHIFT, _SECOND_SHIFT, _THIRD_SHIFT = np.uint64(30), np.uint64(27), np.uint64(31)
_HALF_WORD = np.uint64(32)


class Stream(Record):
    """The state of one random number generator."""

    position: int


@inlined
def _mix(word: np.uint64) -> np.uint64:
    """Scramble a 64-bit word, so that consecutive inputs give outputs that look unrelated."""
    word = (word ^ (word >> _FIRST_SHIFT)) * _FIRST_MULTIPLIER
    word = (word ^ (word >> _SECOND_SHIFT)) * _SECOND_MULTIPLIER
    return word ^ (word >> _THIRD_SHIFT)


@inlined
def start_stream(stream: Stream, key: int, game_number: int, purpose: int) -> None:
    """Seed a stream for one game. Each `purpose`, a small number, gets an independent sequence."""
    game = _mix(np.uint64(key) + np.uint64(game_number) * _GOLDEN_STEP)
    stream.position = np.int64(_mix(game + np.uint64(purpose + 1) * _GOLDEN_STEP))  # type: ignore[assignment]


@inlined
def roll(stream: Stream, sides: int) -> int:
    """A uniform random number from 0 to sides - 1.

    It multiplies 32 random bits by `sides`, which is faster than a modulo. The bias is under sides / 2**32.
    """
    position = np.uint64(stream.position) + _GOLDEN_STEP
    stream.position = np.int64(position)  # type: ignore[assignment]
    return np.int64(((_mix(position) >> _HALF_WORD) * np.uint64(sides)) >> _HALF_WORD)  # type: ignore[return-value]


@inlined
def pick_member(stream: Stream, bits: int) -> int:
    """A uniformly random member of a set that is not empty."""
    return nth(bits, roll(stream, size(bits)))


@inlined
def pick_by_count(stream: Stream, counts: Array, total: int) -> int:
    """A random index into `counts`, with a chance in proportion to its count.

    `total` is usually the sum of the counts. A smaller one leaves the last items out of the draw.
    """
    ticket = roll(stream, total)
    index = 0
    cumulative = 0
    for position in range(len(counts)):  # never breaks early, since a CPU would mispredict where
        cumulative += counts[position]
        if cumulative <= ticket:
            index += 1
    return index
