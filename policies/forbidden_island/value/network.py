"""The value network's weights, and its two layers: summing features' rows, and turning the sum into a logit.

The weights are one matrix of 16-bit fixed-point numbers, with a row for each feature and a column for each
hidden unit. One more row holds the output layer.
"""

from typing import Any

import numpy as np

from islandsim.policies.forbidden_island.value.features import OUTPUT, PRINTED_ROWS, ROWS
from islandsim.simulator.compiler.intrinsics import recast
from islandsim.simulator.compiler.jit import implement, inlined
from islandsim.simulator.compiler.records import Array, Record, array
from islandsim.simulator.compiler.simd import Vector, dot, filled, load, maximum

HIDDEN_UNITS = 64
EARLIER_SHAPES = ((PRINTED_ROWS, 32),)  # of the networks that earlier releases stored
WEIGHT_BITS = 10  # a weight of 1.0 is stored as 1 << WEIGHT_BITS
LOGIT_BITS = 12
LOGIT_SCALE = 1 << LOGIT_BITS  # a logit of 1.0, as an integer
OUTPUT_ROW = OUTPUT[0]  # +1 for each hidden unit that counts toward a win, and -1 for the others
LARGE_TEAM = 5  # the fewest players for whom the second network plays
MAX_SAMPLE_FEATURES = 317  # a Sample then fills ten cache lines. Only huge flooded islands have more

Accumulator = Vector  # a sum of features' rows


class Network(Record):
    """The weights of the value network."""

    network: Array = array(ROWS, HIDDEN_UNITS, of=np.int16)


class Networks(Record):
    """A policy's two networks, whose fields are the keys of a weights file.

    Five or six players each get few turns, which changes the worth of too many features for one network to
    serve both them and a smaller team.
    """

    network: Array = array(ROWS, HIDDEN_UNITS, of=np.int16)
    large_team_network: Array = array(ROWS, HIDDEN_UNITS, of=np.int16)


_AS_PAIR = np.dtype([("pair", Network.dtype, (2,))], align=True)  # the same memory as Networks


@inlined
def network_for(networks: Networks, players: int) -> Network:
    """The network that plays for this many players."""
    return recast(networks, _AS_PAIR).pair[1 if players >= LARGE_TEAM else 0]


class Sample(Record):
    """A position to train on. Passed to `add` in place of a Network, it collects the active features."""

    target: Any = np.dtype(np.float32)  # the chance of winning that the network should learn
    count: Any = np.dtype(np.uint16)
    rows: Array = array(MAX_SAMPLE_FEATURES, of=np.uint16)  # the first `count` are the active features


def add(acc: Accumulator, net: Network, row: int) -> Accumulator:
    """The accumulator with one feature's row added.

    If `net` is a Sample, the feature is appended to it instead, and the accumulator is returned unchanged. So
    play and training share the code that finds a position's features.
    """
    raise NotImplementedError("For compiled code only.")


def _add_row(acc, net, row):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    return acc + load(net.network, row)


def _append_to_sample(acc, net, row):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    net.rows[min(net.count, MAX_SAMPLE_FEATURES - 1)] = row
    net.count = min(net.count + 1, MAX_SAMPLE_FEATURES)
    return acc


# numba calls the lambda with the arguments' types, and compiles the function that it returns.
implement(add, lambda acc, net, row: _append_to_sample if "count" in net.fields else _add_row)


@inlined
def empty_accumulator(net: Network) -> Accumulator:
    """The accumulator of no features: all zeros."""
    return filled(load(net.network, OUTPUT_ROW), 0)


@inlined
def logit(net: Network, acc: Accumulator) -> int:
    """The log-odds of a win, times LOGIT_SCALE: the signed sum of the hidden units' squared ReLUs."""
    relu = maximum(acc, filled(acc, 0))
    return dot(relu, relu * load(net.network, OUTPUT_ROW)) >> (2 * WEIGHT_BITS - LOGIT_BITS)
