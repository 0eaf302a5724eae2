"""Choose among the plans by successive halving, and play the winner move by move."""

from islandsim.policies.forbidden_island import plans as pl
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.policies.forbidden_island.rollout.proposals import (
    Memory,
    gather_plans,
    greedy_move,
    wake_greedy,
)
from islandsim.simulator.bits import below, first, rest, size
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import kernel
from islandsim.simulator.raw import copy_record
from islandsim.simulator.streams import Stream, roll

# A loss still earns a little for each treasure, which tells plans apart when few games are won.
WIN_REWARD, TREASURE_REWARD = 32, 2
GAMES_PER_ROUND = 320  # shared among the plans still in the running
MOST_DEALS_PER_ROUND = 96
HEAD_START = 2 * WIN_REWARD  # for greedy's own plan, which is right more often than a lucky few games


@kernel
def _play_out(rules: Rules, w: Weights, memory: Memory) -> int:
    state, move = memory.dream.state, e.PASS
    wake_greedy(w, memory)
    while state.awaits != p.NOTHING:
        pl.advance(rules, memory.dream, move)
        move = greedy_move(rules, w, memory)
    return WIN_REWARD if state.outcome == p.WON else TREASURE_REWARD * size(state.captured)


@kernel
def _best_plan(rules: Rules, w: Weights, memory: Memory, luck: Stream) -> int:
    plans, running = memory.plans, below(memory.plans.count)
    for plan in range(plans.count):
        plans.reward[plan] = HEAD_START * (plan == 0)
    while rest(running):
        key, others = roll(luck, pl.KEYS), running
        while others:
            for deal in range(min(GAMES_PER_ROUND // size(running), MOST_DEALS_PER_ROUND)):
                pl.dream_from(plans, first(others), memory.dream, key, deal)
                plans.reward[first(others)] += _play_out(rules, w, memory)
            others = rest(others)
        running = pl.best_few(plans, running, (size(running) + 1) // 2)
    return first(running)


@kernel
def choose(rules: Rules, state: State, w: Weights, memory: Memory, luck: Stream) -> int:
    if not pl.holds(memory.plans, state):
        gather_plans(rules, state, w, memory, luck)
        if not memory.plans.count:
            copy_record(state, memory.dream.state)
            wake_greedy(w, memory)
            return greedy_move(rules, w, memory)
        pl.adopt(memory.plans, _best_plan(rules, w, memory, luck), memory.dream)
    return pl.next_move(memory.plans)
