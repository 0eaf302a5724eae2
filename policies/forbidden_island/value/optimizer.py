"""Fit the value network's weights to samples: Adam with weight decay, on the cross-entropy of a win.

Most features are rare, so related ones are made to learn from each other. In training, a feature's row is a
sum of *factors*, and those are what the optimizer moves. A row has a factor of its own. It also shares one
with the rows of its block that agree with it on an axis, one with those that agree on a pair of axes, and
one with those that have reached the same threshold on an axis. So a rare row starts out like its neighbours.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from numba import types

from islandsim.policies.forbidden_island.value.features import BLOCKS, ROWS
from islandsim.policies.forbidden_island.value.network import HIDDEN_UNITS, OUTPUT_ROW, Sample
from islandsim.simulator.compiler.cache import ALL_SOURCES
from islandsim.simulator.compiler.jit import EntryPoint, inlined, type_of
from islandsim.simulator.compiler.records import Array, Ints, Record, array
from islandsim.simulator.compiler.simd import dot, filled, load, maximum, store

THRESHOLD, ONE_AXIS, TWO_AXES, MORE_AXES = range(4)  # the kinds of factor, by which rows share it
_NO_FACTOR = -1
_SHORTEST_ORDERED_AXIS = 4  # an axis with fewer values gets no threshold factors
MOMENTUM_RATE, VARIANCE_RATE = np.float32(0.1), 0.002  # Adam's 1 - beta1 and 1 - beta2
EPSILON = np.float32(0.1)  # Adam's epsilon. It is large, so that a factor that is seldom seen barely moves
TINY = np.float32(1e-20)  # keeps the momentum and variance of unused factors clear of slow subnormal numbers


def _factorings(sizes: list[int]) -> Iterator[tuple[Ints, int]]:
    """Yield each way to group the rows of a block whose axes have these sizes.

    Each is an array of every row's factor (numbered from 0, or _NO_FACTOR), and the kind of those factors.
    """
    indices = np.indices(sizes).reshape(len(sizes), -1)
    for kind in (ONE_AXIS, TWO_AXES)[: len(sizes) - 1]:
        for axes in combinations(range(len(sizes)), kind):
            yield np.asarray(np.ravel_multi_index(tuple(indices[list(axes)]), np.take(sizes, axes))), kind
    for axis, size in enumerate(sizes):
        for threshold in range(1, size if size >= _SHORTEST_ORDERED_AXIS else 0):
            yield np.where(indices[axis] >= threshold, 0, _NO_FACTOR), THRESHOLD
    yield np.arange(indices.shape[1]), min(len(sizes), MORE_AXES)  # each row also has a factor of its own


@cache
def factor_links() -> tuple[Ints, Ints, Ints]:
    """List the factors that make up each row.

    Returns
    -------
    rows, factors : ndarray
        Of equal length, and sorted by row: `factors[i]` is a part of `rows[i]`.
    kinds : ndarray
        The kind of each factor.
    """
    rows, factors, kinds = [], [], list[int]()
    for first_row, *sizes in BLOCKS:
        for groups, kind in _factorings(sizes) if first_row != OUTPUT_ROW else ():
            rows.append(first_row + np.flatnonzero(groups != _NO_FACTOR))
            factors.append(len(kinds) + groups[groups != _NO_FACTOR])
            kinds += [kind] * (groups.max() + 1)
    order = np.argsort(np.concatenate(rows), kind="stable")
    return np.concatenate(rows)[order], np.concatenate(factors)[order], np.array(kinds)


FACTOR_COUNT = len(factor_links()[2])


class OptimizerState(Record):
    """A network in training, in floating point."""

    initial: Array = array(ROWS, HIDDEN_UNITS, of=np.float32)  # the weights from which training began
    weights: Array = array(ROWS, HIDDEN_UNITS, of=np.float32)  # `initial`, plus each row's factors
    gradient: Array = array(ROWS, HIDDEN_UNITS, of=np.float32)
    factors: Array = array(FACTOR_COUNT, HIDDEN_UNITS, of=np.float32)
    factor_gradient: Array = array(FACTOR_COUNT, HIDDEN_UNITS, of=np.float32)
    momentum: Array = array(FACTOR_COUNT, HIDDEN_UNITS, of=np.float32)  # the gradient's running mean
    variance: Array = array(FACTOR_COUNT, HIDDEN_UNITS, of=np.float32)  # its square's running mean
    rate_scale: Array = array(FACTOR_COUNT, of=np.float32)  # multiplies the learning rate
    weight_decay: Array = array(FACTOR_COUNT, of=np.float32)
    steps: int  # how many batches have been fitted


@inlined
def _add_gradient(optimizer: OptimizerState, sample: Sample) -> None:
    """Evaluate a sample, and add the gradient of its loss to each of its features' rows."""
    signs = load(optimizer.weights, OUTPUT_ROW)
    acc = filled(signs, 0)
    for index in range(sample.count):
        acc += load(optimizer.weights, sample.rows[index])
    relu = maximum(acc, filled(signs, 0))
    error = 1 / (1 + math.exp(-dot(relu, relu * signs))) - sample.target
    gradient = relu * signs * filled(signs, 2 * error)
    for index in range(sample.count):
        row = sample.rows[index]
        store(optimizer.gradient, row, load(optimizer.gradient, row) + gradient)


@inlined
def _add_rows(source: Array, source_rows: Ints, target: Array, target_rows: Ints) -> None:
    """Add each listed row of `source` to the matching row of `target`."""
    for link in range(len(source_rows)):
        store(target, target_rows[link], load(target, target_rows[link]) + load(source, source_rows[link]))


@inlined
def _adam_step(optimizer: OptimizerState, learning_rate: float) -> None:
    """Move every factor against its gradient, and clear that gradient."""
    optimizer.steps += 1
    variance_rate = np.float32(max(VARIANCE_RATE, 1 / optimizer.steps))  # a plain mean of the first steps
    for factor in range(FACTOR_COUNT):
        rate = np.float32(learning_rate * optimizer.rate_scale[factor])
        decay = optimizer.weight_decay[factor]
        for unit in range(HIDDEN_UNITS):
            at = factor, unit
            gradient = optimizer.factor_gradient[at]
            optimizer.factor_gradient[at] = 0
            optimizer.momentum[at] += MOMENTUM_RATE * (gradient + TINY - optimizer.momentum[at])
            optimizer.variance[at] += variance_rate * (gradient * gradient + TINY - optimizer.variance[at])
            step = optimizer.momentum[at] / (np.sqrt(optimizer.variance[at]) + EPSILON)
            optimizer.factors[at] -= rate * (step + decay * optimizer.factors[at])


def _fit(
    optimizer: OptimizerState, samples: Any, batch: Ints, rows: Ints, factors: Ints, learning_rate: float
) -> None:
    """Take one step on the samples whose indices are in `batch`, and bring the weights up to date.

    `rows` and `factors` are those of `factor_links`.
    """
    for index in batch:
        _add_gradient(optimizer, samples[index])
    _add_rows(optimizer.gradient, rows, optimizer.factor_gradient, factors)
    _adam_step(optimizer, learning_rate)
    for row in range(ROWS):
        store(optimizer.weights, row, load(optimizer.initial, row))
        store(optimizer.gradient, row, filled(load(optimizer.initial, row), 0))
    _add_rows(optimizer.factors, factors, optimizer.weights, rows)


_INTS = types.int64[::1]
_SIGNATURE = types.none(type_of(OptimizerState), type_of(Sample)[::1], _INTS, _INTS, _INTS, types.float64)
fit = EntryPoint(_fit, _SIGNATURE, sources=ALL_SOURCES)
