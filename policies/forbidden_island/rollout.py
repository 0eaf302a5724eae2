"""The `rollout` policy.

Before each draw it gathers a few different ways to play on to that draw, and plays the rest of the game
out from each, many times, with greedy and cards of its own shuffling. It keeps the way that won most.
It leans on no network, so it is the check on `master` under rules far from those that the network met.
"""

import numpy as np

from islandsim.policies.arithmetic import UNIT, scaled
from islandsim.policies.forbidden_island import plans as pl
from islandsim.policies.forbidden_island.greedy import policy as greedy
from islandsim.policies.forbidden_island.greedy.evaluate import sum_detours
from islandsim.policies.forbidden_island.greedy.memory import Memory as GreedyMemory
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.policies.forbidden_island.plans import (
    MAX_PLANS,
    Plans,
    Rollout,
    begin_draft,
    end_draft,
    extend_draft,
)
from islandsim.simulator.compiler.intrinsics import copy_record, recast
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Record, word_count
from islandsim.simulator.core.bits import below, first, rest, size
from islandsim.simulator.core.streams import Stream, pick_member, roll
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.movegen import MoveList, can_only_pass, generate_moves
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

SHAKEN_TRIES, OTHER_FIRST_TRIES = 24, 24
SHAKES = (UNIT // 4, UNIT // 2, UNIT, UNIT, UNIT * 2, UNIT * 4)
GREEDYS_OWN = -1
WEIGHT_WORDS = word_count(Weights)
WEIGHTS_AS_WORDS = np.dtype([("words", np.int64, (WEIGHT_WORDS,))], align=True)


class Memory(Record):
    plans: Plans  # the first is greedy's own
    rollout: Rollout
    whim: Weights  # greedy's weights, shaken
    move_list: MoveList
    greedy: GreedyMemory


@kernel
def wake_greedy(w: Weights, memory: Memory) -> None:
    memory.greedy.plan.turn = greedy.NO_PLAN
    sum_detours(w, memory.greedy)


@kernel
def greedy_move(rules: Rules, w: Weights, memory: Memory) -> int:
    state = memory.rollout.state
    if state.awaits == p.NOTHING or can_only_pass(state):
        return e.PASS
    return greedy.choose(rules, state, w, memory.greedy, memory.rollout.flood)


@kernel
def _try(rules: Rules, state: State, w: Weights, memory: Memory, first_move: int) -> None:
    plans = memory.plans
    if plans.count == MAX_PLANS:
        return
    begin_draft(plans, state, memory.rollout)
    wake_greedy(w, memory)
    move = greedy_move(rules, w, memory) if first_move == GREEDYS_OWN else first_move
    while move != e.PASS:
        if not extend_draft(rules, plans, memory.rollout, move):
            return
        move = greedy_move(rules, w, memory)
    plans.count += end_draft(plans, memory.rollout)


@kernel
def _shake(w: Weights, whim: Weights, rng: Stream) -> None:
    steady, shaken = recast(w, WEIGHTS_AS_WORDS).words, recast(whim, WEIGHTS_AS_WORDS).words
    for word in range(WEIGHT_WORDS):
        shaken[word] = scaled(steady[word], SHAKES[roll(rng, len(SHAKES))])


@kernel
def gather_plans(rules: Rules, state: State, w: Weights, memory: Memory, rng: Stream) -> None:
    """Special cards have hundreds of uses, nearly all bad, so only greedy proposes those."""
    memory.plans.count = 0
    _try(rules, state, w, memory, GREEDYS_OWN)
    for _ in range(SHAKEN_TRIES):
        _shake(w, memory.whim, rng)
        _try(rules, state, memory.whim, memory, GREEDYS_OWN)
    move_list = memory.move_list
    generate_moves(rules, state, move_list)
    for _ in range(OTHER_FIRST_TRIES):
        entry = roll(rng, move_list.entries)
        stem, tiles = move_list.stem[entry], move_list.tiles[entry]
        if e.kind_of(stem) != e.LIFT and e.kind_of(stem) != e.SANDBAG and stem != e.END:
            _try(rules, state, w, memory, e.on_tile(stem, pick_member(rng, tiles)) if tiles else stem)


# A loss still earns a little for each treasure, which tells plans apart when few games are won.
WIN_REWARD, TREASURE_REWARD = 32, 2
GAMES_PER_ROUND = 320  # shared among the plans still in the running
MOST_DEALS_PER_ROUND = 96
HEAD_START = 2 * WIN_REWARD  # for greedy's own plan, which is right more often than a lucky few games


@kernel
def _play_out(rules: Rules, w: Weights, memory: Memory) -> int:
    state, move = memory.rollout.state, e.PASS
    wake_greedy(w, memory)
    while state.awaits != p.NOTHING:
        pl.advance(rules, memory.rollout, move)
        move = greedy_move(rules, w, memory)
    return WIN_REWARD if state.outcome == p.WON else TREASURE_REWARD * size(state.captured)


@kernel
def _best_plan(rules: Rules, w: Weights, memory: Memory, rng: Stream) -> int:
    plans, running = memory.plans, below(memory.plans.count)
    for plan in range(plans.count):
        plans.reward[plan] = HEAD_START * (plan == 0)
    while rest(running):
        key, others = roll(rng, pl.KEYS), running
        while others:
            for deal in range(min(GAMES_PER_ROUND // size(running), MOST_DEALS_PER_ROUND)):
                pl.start_rollout(plans, first(others), memory.rollout, key, deal)
                plans.reward[first(others)] += _play_out(rules, w, memory)
            others = rest(others)
        running = pl.best_few(plans, running, (size(running) + 1) // 2)
    return first(running)


@kernel
def choose(rules: Rules, state: State, w: Weights, memory: Memory, rng: Stream) -> int:
    if not pl.holds(memory.plans, state):
        gather_plans(rules, state, w, memory, rng)
        if not memory.plans.count:
            copy_record(state, memory.rollout.state)
            wake_greedy(w, memory)
            return greedy_move(rules, w, memory)
        pl.adopt(memory.plans, _best_plan(rules, w, memory, rng), memory.rollout)
    return pl.next_move(memory.plans)
