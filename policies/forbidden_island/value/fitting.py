"""Fit the network to listed positions in floating point: AdamW on the log loss, over the factors."""

import math
from typing import Any

import numpy as np
from numba import types

from islandsim.policies.forbidden_island.value.factors import FACTOR_COUNT
from islandsim.policies.forbidden_island.value.network import ROWS, SIGNS, WIDTH, Listing
from islandsim.simulator.cache import ALL_SOURCES
from islandsim.simulator.jit import Entry, inlined, type_of
from islandsim.simulator.lanes import dot, filled, larger, load, store
from islandsim.simulator.records import Ints, Record, Table, array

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
