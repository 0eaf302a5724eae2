"""Let planner play on a copy of the game, and value where it gets to."""

import numpy as np

from islandsim.policies.forbidden_island.master.memory import Memory
from islandsim.policies.forbidden_island.planner import policy as planner
from islandsim.policies.forbidden_island.planner.evaluate import worth_of
from islandsim.policies.forbidden_island.plans import advance
from islandsim.policies.forbidden_island.value.network import LOGIT, Network
from islandsim.policies.forbidden_island.value.outlook import look_out, moment_of
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.movegen import can_only_pass
from islandsim.simulator.forbidden_island.rules import Rules

SURE = 12 * LOGIT  # the worth of a win; a loss is its negative
ALL_BUT_SURE = SURE - LOGIT  # the most that the network is believed
WHOLE = 1 << 24  # a certain win, as a chance
_GRAIN = LOGIT // 32
_CHANCES = np.round(WHOLE / (1 + np.exp(-np.arange(-SURE, SURE + 2 * _GRAIN, _GRAIN) / LOGIT))).astype(
    np.int64
)


@inlined
def chance_of(value: int) -> int:
    """The chance of winning, out of WHOLE, for a worth from -SURE to SURE."""
    index, part = divmod(max(value + SURE, 0), _GRAIN)
    return _CHANCES[index] + (_CHANCES[index + 1] - _CHANCES[index]) * part // _GRAIN


@kernel
def planner_move(rules: Rules, net: Network, memory: Memory) -> int:
    state = memory.rollout.state
    if state.awaits == p.NOTHING or can_only_pass(state):
        return e.PASS
    return planner.choose(rules, state, net, memory.planner, memory.rollout.flood)


@kernel
def rollout_worth(rules: Rules, net: Network, memory: Memory) -> int:
    state, evaluator = memory.rollout.state, memory.planner.evaluator
    if state.awaits == p.NOTHING:
        return SURE if state.outcome == p.WON else -SURE
    look_out(rules, state, evaluator.outlook, moment_of(rules, state))
    return max(-ALL_BUT_SURE, min(worth_of(rules, state, net, evaluator), ALL_BUT_SURE))


@kernel
def play_on(rules: Rules, net: Network, memory: Memory, turns: int) -> int:
    """The chance of winning at the end of the actions, so many turns on from a draw."""
    state, move = memory.rollout.state, e.PASS
    last_turn = state.turn_number + turns
    memory.planner.plan.turn = planner.NO_PLAN
    while state.awaits != p.NOTHING and (move != e.PASS or state.turn_number < last_turn):
        advance(rules, memory.rollout, move)
        move = planner_move(rules, net, memory)
    return chance_of(rollout_worth(rules, net, memory))
