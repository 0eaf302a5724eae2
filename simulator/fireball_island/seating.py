"""Seat a lineup of policies, and ask them for their moves, with the mistakes of their skill.

An entrant is an index into the lineup. The entrants change seats from game to game.
"""

import math
from functools import cache
from itertools import permutations
from typing import Any

import numpy as np

from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.compiler.records import Bytes, Ints, Record, array
from islandsim.simulator.core.policy import PolicyState, makes_mistake
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Question, View

# How often a player with no skill makes each mistake, in percent. These are guesses, and were not fitted.
_WRONG_YES_OR_NO = 20
_TAKES_NEXT_BEST = 70


class Seating(Record):
    """Who sits where in a cell's games."""

    players: int
    policy_number: Ints = array(p.MAX_PLAYERS)  # by entrant; those with the same policy share a number
    last_asked: int  # an entrant
    order_count: int
    order: Bytes = array(math.factorial(p.MAX_PLAYERS), p.MAX_PLAYERS, of=np.uint8)  # see `seat_orders`


@cache
def seat_orders(players: int) -> Ints:
    """Every way to seat a lineup, as rows that give the entrant at each seat.

    The games take the rows in turn. In each block of `players` rows, every entrant has every seat once.
    """
    circles = [(0, *others) for others in permutations(range(1, players))]
    return np.array([np.roll(circle, shift) for circle in circles for shift in range(players)])


@inlined
def _overlooks_choice(policy_state: PolicyState, question: Question) -> bool:
    """Roll for whether an unskilled player misses the option that its policy chose."""
    is_yes_or_no = question.option_count == 2 and question.option[0] == e.DECLINE
    percent = _WRONG_YES_OR_NO if is_yes_or_no else _TAKES_NEXT_BEST
    return question.option_count > 1 and makes_mistake(policy_state, percent)


@inlined
def _remove_option(question: Question, index: int) -> None:
    question.option_count -= 1
    for later in range(index, question.option_count):
        question.option[later] = question.option[later + 1]
    question.option[question.option_count] = 0


@inlined
def ask(rules: Rules, view: View, policy: Any, policy_state: PolicyState) -> int:
    """The index of the option that a player takes, or NOTHING if its policy gave an index that is none.

    After a mistake the chosen option is removed and the policy is asked again, which can go wrong again.
    A lone option is taken without asking, unless it is a card or a route: policies plan their turn on those.
    """
    question = view.question
    while question.option_count > 1 or view.awaits == e.CARD or view.awaits == e.ROUTE:
        index = policy(rules, view, policy_state)
        if not 0 <= index < question.option_count:
            return p.NOTHING
        if not (policy_state.error_rate and _overlooks_choice(policy_state, question)):
            return index
        _remove_option(question, index)
    return 0
