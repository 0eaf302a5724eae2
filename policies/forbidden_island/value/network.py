"""The network: one table of 16-bit integers, and the worth of a sum of its rows."""

from typing import Any

import numpy as np

from islandsim.policies.forbidden_island.value.features import FEATURE_COUNT
from islandsim.simulator.compiler.jit import implement, inlined
from islandsim.simulator.compiler.records import Array, Record, array
from islandsim.simulator.compiler.simd import Vector, dot, filled, load, maximum

WIDTH = 32
ONE_BITS = 10  # a weight of 1.0 is stored as 1 << ONE_BITS
LOGIT_BITS = 12  # likewise for a worth
LOGIT = 1 << LOGIT_BITS
SIGNS = FEATURE_COUNT  # the last row: +1 for the lanes that speak for a win, -1 for the others
ROWS = FEATURE_COUNT + 1
MAX_LISTED = 189  # makes a Listing six cache lines. Only huge flooded islands have more features


class Network(Record):
    network: Array = array(ROWS, WIDTH, of=np.int16)


class Sample(Record):
    """Stands in for the network in training, and notes which features a position has."""

    target: Any = np.dtype(np.float32)  # the chance of winning to be learned
    count: Any = np.dtype(np.uint16)
    rows: Array = array(MAX_LISTED, of=np.uint16)


def add(total: Vector, net: Network, row: int) -> Vector:
    """`total` with one more feature."""
    raise NotImplementedError("For compiled code only.")


def _summing(total, net, row):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    return total + load(net.network, row)


def _listing(total, net, row):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    net.rows[min(net.count, MAX_LISTED - 1)] = row
    net.count = min(net.count + 1, MAX_LISTED)
    return total


implement(add, lambda total, net, row: _listing if "count" in net.fields else _summing)


@inlined
def nothing(net: Network) -> Vector:
    """The sum of no features."""
    return filled(load(net.network, SIGNS), 0)


@inlined
def worth(net: Network, total: Vector) -> int:
    """The log-odds of a win, times LOGIT: the squares of the positive lanes, summed with their signs."""
    active = maximum(total, filled(total, 0))
    return dot(active, active * load(net.network, SIGNS)) >> (2 * ONE_BITS - LOGIT_BITS)
