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
from islandsim.policies.forbidden_island.value.network import ROWS, SIGNS, WIDTH, Sample
from islandsim.simulator.compiler.cache import ALL_SOURCES
from islandsim.simulator.compiler.jit import EntryPoint, inlined, type_of
from islandsim.simulator.compiler.records import Array, Ints, Record, array
from islandsim.simulator.compiler.simd import dot, filled, load, maximum, store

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


class OptimizerState(Record):
    start: Array = array(ROWS, WIDTH, of=np.float32)  # the factors are added to this
    weights: Array = array(ROWS, WIDTH, of=np.float32)
    gradient: Array = array(ROWS, WIDTH, of=np.float32)
    factors: Array = array(FACTOR_COUNT, WIDTH, of=np.float32)
    factor_gradient: Array = array(FACTOR_COUNT, WIDTH, of=np.float32)
    momentum: Array = array(FACTOR_COUNT, WIDTH, of=np.float32)
    variance: Array = array(FACTOR_COUNT, WIDTH, of=np.float32)
    pace: Array = array(FACTOR_COUNT, of=np.float32)  # times the learning rate
    decay: Array = array(FACTOR_COUNT, of=np.float32)
    steps: int


@inlined
def _add_gradient(optimizer_state: OptimizerState, sample: Sample) -> None:
    signs = load(optimizer_state.weights, SIGNS)
    total = filled(signs, 0)
    for index in range(sample.count):
        total += load(optimizer_state.weights, sample.rows[index])
    active = maximum(total, filled(signs, 0))
    error = 1 / (1 + math.exp(-dot(active, active * signs))) - sample.target
    gradient = active * signs * filled(signs, 2 * error)
    for index in range(sample.count):
        store(
            optimizer_state.gradient,
            sample.rows[index],
            load(optimizer_state.gradient, sample.rows[index]) + gradient,
        )


@inlined
def _add_rows(source: Array, origins: Ints, target: Array, destinations: Ints) -> None:
    for link in range(len(origins)):
        store(target, destinations[link], load(target, destinations[link]) + load(source, origins[link]))


@inlined
def _move_factors(optimizer_state: OptimizerState, rate: float) -> None:
    optimizer_state.steps += 1
    variance_rate = np.float32(max(VARIANCE_RATE, 1 / optimizer_state.steps))
    for factor in range(FACTOR_COUNT):
        pace, decay = np.float32(rate * optimizer_state.pace[factor]), optimizer_state.decay[factor]
        for lane in range(WIDTH):
            at = factor, lane
            slope, optimizer_state.factor_gradient[at] = optimizer_state.factor_gradient[at], 0
            optimizer_state.momentum[at] += MOMENTUM_RATE * (slope + TINY - optimizer_state.momentum[at])
            optimizer_state.variance[at] += variance_rate * (
                slope * slope + TINY - optimizer_state.variance[at]
            )
            step = optimizer_state.momentum[at] / (np.sqrt(optimizer_state.variance[at]) + LEAST_DEVIATION)
            optimizer_state.factors[at] -= pace * (step + decay * optimizer_state.factors[at])


def _fit(
    optimizer_state: OptimizerState, samples: Any, batch: Ints, rows: Ints, factors: Ints, rate: float
) -> None:
    """Take one step, and bring the weights up to date. `rows` and `factors` are the links."""
    for number in batch:
        _add_gradient(optimizer_state, samples[number])
    _add_rows(optimizer_state.gradient, rows, optimizer_state.factor_gradient, factors)
    _move_factors(optimizer_state, rate)
    for row in range(ROWS):
        store(optimizer_state.weights, row, load(optimizer_state.start, row))
        store(optimizer_state.gradient, row, filled(load(optimizer_state.start, row), 0))
    _add_rows(optimizer_state.factors, factors, optimizer_state.weights, rows)


_NUMBERS = types.int64[::1]
fit = EntryPoint(
    _fit,
    types.none(type_of(OptimizerState), type_of(Sample)[::1], _NUMBERS, _NUMBERS, _NUMBERS, types.float64),
    sources=ALL_SOURCES,
)
