"""Estimate each seat's chance of winning, with a small neural network in integers.

One hidden layer of rectified units turns a seat's features into its *strength*. The chances are the softmax
of the seats' strengths. tools/train_fireball_network.py trains the weights.
"""

from typing import Any

import numpy as np

from islandsim.policies.fireball_island.master.features import Features, describe
from islandsim.simulator.compiler.intrinsics import as_words
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Array, Ints, Record, array, word_count
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Hands, State

FEATURE_COUNT = word_count(Features)
HIDDEN_UNITS = 64
OUTPUT_ROW = FEATURE_COUNT  # the network has a row of weights for each feature, and then the output's row
SHAPE = (FEATURE_COUNT + 1, HIDDEN_UNITS)
FEATURE_SCALE = 32  # a feature of this size is an input of 1
WEIGHT_SCALE = 1024  # a stored weight of this size is a weight of 1
STRENGTH_SCALE = 256  # a strength of this size is a logit of 1
SURE_WIN = 1 << 20

# exp(-gap / STRENGTH_SCALE) times SURE_WIN, by repeated multiplication, which rounds alike on every system.
_DECAY = np.array(
    [SURE_WIN * (STRENGTH_SCALE - 1) ** gap // STRENGTH_SCALE**gap for gap in range(10 * STRENGTH_SCALE)],
    np.int32,
)


class Scratch(Record):
    """The memory that the network works in."""

    seats: Any = array(p.MAX_PLAYERS, of=Features.dtype)
    strength: Ints = array(p.MAX_PLAYERS)
    hidden: Array = array(HIDDEN_UNITS, of=np.int32)


@inlined
def _strength(network: Array, features: Features, hidden: Array) -> int:
    for unit in range(HIDDEN_UNITS):
        hidden[unit] = 0
    inputs = as_words(features).words
    for feature in range(FEATURE_COUNT):
        value = inputs[feature]
        if value:
            for unit in range(HIDDEN_UNITS):
                hidden[unit] += value * network[feature, unit]
    total = 0
    for unit in range(HIDDEN_UNITS):
        total += max(int(hidden[unit]), 0) * int(network[OUTPUT_ROW, unit])
    return total // (FEATURE_SCALE * WEIGHT_SCALE**2 // STRENGTH_SCALE)


@kernel
def win_chance(rules: Rules, state: State, hands: Hands, seat: int, network: Array, scratch: Scratch) -> int:
    """A seat's chance of winning, out of SURE_WIN, in a game at the start of a turn."""
    describe(rules, state, hands, scratch.seats)
    for other in range(state.players):
        scratch.strength[other] = _strength(network, scratch.seats[other], scratch.hidden)
    strongest = scratch.strength[0]
    for other in range(state.players):
        strongest = max(strongest, scratch.strength[other])
    total = own = 0
    for other in range(state.players):
        odds = int(_DECAY[min(strongest - scratch.strength[other], len(_DECAY) - 1)])
        total += odds
        own = odds if other == seat else own
    return SURE_WIN * own // total
