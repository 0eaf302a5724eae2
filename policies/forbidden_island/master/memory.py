"""Master's scratch space."""

import numpy as np

from islandsim.policies.forbidden_island.greedy.memory import Memory as GreedyMemory
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.simulator.forbidden_island.menu import Menu
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.records import Ints, Record, array, word_count
from islandsim.simulator.streams import Stream

MAX_PLANS = 16
MAX_PLAN_MOVES = 64  # a longer plan is dropped; greedy then plays alone
STATE_WORDS, WEIGHT_WORDS = word_count(State), word_count(Weights)
# Layouts that show a record as plain words, for copying.
STATE_AS_WORDS = np.dtype([("words", np.int64, (STATE_WORDS,))], align=True)
WEIGHTS_AS_WORDS = np.dtype([("words", np.int64, (WEIGHT_WORDS,))], align=True)


class Plans(Record):
    """Ways to play on to the next draw, no two of which end alike. The first is greedy's own."""

    count: int
    length: Ints = array(MAX_PLANS)
    moves: Ints = array(MAX_PLANS, MAX_PLAN_MOVES)
    end: Ints = array(MAX_PLANS, STATE_WORDS)
    reward: Ints = array(MAX_PLANS)


class Memory(Record):
    chosen: int
    played: int  # how many moves of the chosen plan
    passes_at: int  # the moment at which that plan ends
    plans: Plans
    trial: State
    treasure: Stream
    flood: Stream
    whim: Weights  # greedy's weights, shaken
    menu: Menu
    greedy: GreedyMemory
