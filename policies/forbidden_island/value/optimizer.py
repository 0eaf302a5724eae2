"""Let related features learn from each other.

In training, a row is a sum of factors: its own, one for each number and each pair of numbers that index
it, and a step for each threshold that an index has passed. A rare row then starts out like its neighbours.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from numba import types

from islandsim.policies.forbidden_island.value.features import BLOCKS
from islandsim.policies.forbidden_island.value.network import ROWS, SIGNS, WIDTH, Listing
from islandsim.simulator.compiler.cache import ALL_SOURCES
from islandsim.simulator.compiler.jit import Entry, inlined, type_of
from islandsim.simulator.compiler.records import Ints, Record, Table, array
from islandsim.simulator.compiler.simd import dot, filled, larger, load, store

STEP, SINGLE, PAIR, OWN = range(4)  # kinds of factor, by how many numbers decide them
NONE = -1
SHORTEST_SCALE = 4  # an axis with fewer values gets no steps


def _factorings(sizes: list[int]) -> Iterator[tuple[Ints, int]]:
    """Ways to share out a block: each row's factor or NONE, and their kind."""
    numbers = np.indices(sizes).reshape(len(sizes), -1)
    for kind in (SINGLE, PAIR)[: len(sizes) - 1]:
        for axes in combinations(range(len(sizes)), kind):
            yield np.asarray(np.ravel_multi_index(tuple(numbers[list(axes)]), np.take(sizes, axes))), kind
    for axis, size in enumerate(sizes):
        for threshold in range(1, size if size >= SHORTEST_SCALE else 0):
            yield np.where(numbers[axis] >= threshold, 0, NONE), STEP
    yield np.arange(numbers.shape[1]), min(len(sizes), OWN)


@cache
def links() -> tuple[Ints, Ints, Ints]:
    """Matching lists of rows and their factors, in the order of the rows; and each factor's kind."""
    rows, factors, kinds = [], [], list[int]()
    for start, *sizes in BLOCKS:
        for shares, kind in _factorings(sizes):
            rows.append(start + np.flatnonzero(shares != NONE))
            factors.append(len(kinds) + shares[shares != NONE])
            kinds += [kind] * (shares.max() + 1)
    order = np.argsort(np.concatenate(rows), kind="stable")
    return np.concatenate(rows)[order], np.concatenate(factors)[order], np.array(kinds)


FACTOR_COUNT = len(links()[2])

MOMENTUM_RATE, VARIANCE_RATE = np.float32(0.1), 0.002  # Adam's 1 - beta
LEAST_DEVIATION = np.float32(0.1)  # Adam's epsilon: so large that a factor seldom seen stays put
TINY = np.float32(1e-20)  # keeps the moments of unused factors clear of slow subnormal numbers


class Pupil(Record):
    start: Table = array(ROWS, WIDTH, of=np.float32)  # the factors are added to this
    weights: Table = array(ROWS, WIDTH, of=np.float32)
    gradient: Table = array(ROWS, WIDTH, of=np.float32)
    factors: Table = array(FACTOR_COUNT, WIDTH, of=np.float32)
    factor_gradient: Table = array(FACTOR_COUNT, WIDTH, of=np.float32)
    momentum: Table = array(FACTOR_COUNT, WIDTH, of=np.float32)
    variance: Table = array(FACTOR_COUNT, WIDTH, of=np.float32)
    pace: Table = array(FACTOR_COUNT, of=np.float32)  # times the learning rate
    decay: Table = array(FACTOR_COUNT, of=np.float32)
    steps: int


@inlined
def _add_gradient(pupil: Pupil, listing: Listing) -> None:
    signs = load(pupil.weights, SIGNS)
    total = filled(signs, 0)
    for index in range(listing.count):
        total += load(pupil.weights, listing.rows[index])
    active = larger(total, filled(signs, 0))
    error = 1 / (1 + math.exp(-dot(active, active * signs))) - listing.target
    gradient = active * signs * filled(signs, 2 * error)
    for index in range(listing.count):
        store(pupil.gradient, listing.rows[index], load(pupil.gradient, listing.rows[index]) + gradient)


@inlined
def _add_rows(source: Table, origins: Ints, target: Table, destinations: Ints) -> None:
    for link in range(len(origins)):
        store(target, destinations[link], load(target, destinations[link]) + load(source, origins[link]))


@inlined
def _move_factors(pupil: Pupil, rate: float) -> None:
    pupil.steps += 1
    variance_rate = np.float32(max(VARIANCE_RATE, 1 / pupil.steps))
    for factor in range(FACTOR_COUNT):
        pace, decay = np.float32(rate * pupil.pace[factor]), pupil.decay[factor]
        for lane in range(WIDTH):
            at = factor, lane
            slope, pupil.factor_gradient[at] = pupil.factor_gradient[at], 0
            pupil.momentum[at] += MOMENTUM_RATE * (slope + TINY - pupil.momentum[at])
            pupil.variance[at] += variance_rate * (slope * slope + TINY - pupil.variance[at])
            step = pupil.momentum[at] / (np.sqrt(pupil.variance[at]) + LEAST_DEVIATION)
            pupil.factors[at] -= pace * (step + decay * pupil.factors[at])


def _fit(pupil: Pupil, listings: Any, batch: Ints, rows: Ints, factors: Ints, rate: float) -> None:
    """Take one step, and bring the weights up to date. `rows` and `factors` are the links."""
    for number in batch:
        _add_gradient(pupil, listings[number])
    _add_rows(pupil.gradient, rows, pupil.factor_gradient, factors)
    _move_factors(pupil, rate)
    for row in range(ROWS):
        store(pupil.weights, row, load(pupil.start, row))
        store(pupil.gradient, row, filled(load(pupil.start, row), 0))
    _add_rows(pupil.factors, factors, pupil.weights, rows)


_NUMBERS = types.int64[::1]
fit = Entry(
    _fit,
    types.none(type_of(Pupil), type_of(Listing)[::1], _NUMBERS, _NUMBERS, _NUMBERS, types.float64),
    sources=ALL_SOURCES,
)
