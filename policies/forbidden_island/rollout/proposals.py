"""Gather ways to play on to the next draw: greedy's, greedy's with shaken weights, and other first moves."""

import numpy as np

from islandsim.policies.arithmetic import UNIT, scaled
from islandsim.policies.forbidden_island.greedy import player as greedy
from islandsim.policies.forbidden_island.greedy.errands import sum_detours
from islandsim.policies.forbidden_island.greedy.memory import Memory as GreedyMemory
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.policies.forbidden_island.plans import (
    MAX_PLANS,
    Dream,
    Plans,
    begin_draft,
    end_draft,
    extend_draft,
)
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.legal import can_only_pass
from islandsim.simulator.forbidden_island.menu import Menu, fill_menu
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import kernel
from islandsim.simulator.raw import recast
from islandsim.simulator.records import Record, word_count
from islandsim.simulator.streams import Stream, pick_member, roll

SHAKEN_TRIES, OTHER_FIRST_TRIES = 24, 24
SHAKES = (UNIT // 4, UNIT // 2, UNIT, UNIT, UNIT * 2, UNIT * 4)
GREEDYS_OWN = -1
WEIGHT_WORDS = word_count(Weights)
WEIGHTS_AS_WORDS = np.dtype([("words", np.int64, (WEIGHT_WORDS,))], align=True)


class Memory(Record):
    plans: Plans  # the first is greedy's own
    dream: Dream
    whim: Weights  # greedy's weights, shaken
    menu: Menu
    greedy: GreedyMemory


@kernel
def wake_greedy(w: Weights, memory: Memory) -> None:
    memory.greedy.plan.turn = greedy.NO_PLAN
    sum_detours(w, memory.greedy)


@kernel
def greedy_move(rules: Rules, w: Weights, memory: Memory) -> int:
    state = memory.dream.state
    if state.awaits == p.NOTHING or can_only_pass(state):
        return e.PASS
    return greedy.choose(rules, state, w, memory.greedy, memory.dream.flood)


@kernel
def _try(rules: Rules, state: State, w: Weights, memory: Memory, first_move: int) -> None:
    plans = memory.plans
    if plans.count == MAX_PLANS:
        return
    begin_draft(plans, state, memory.dream)
    wake_greedy(w, memory)
    move = greedy_move(rules, w, memory) if first_move == GREEDYS_OWN else first_move
    while move != e.PASS:
        if not extend_draft(rules, plans, memory.dream, move):
            return
        move = greedy_move(rules, w, memory)
    plans.count += end_draft(plans, memory.dream)


@kernel
def _shake(w: Weights, whim: Weights, luck: Stream) -> None:
    steady, shaken = recast(w, WEIGHTS_AS_WORDS).words, recast(whim, WEIGHTS_AS_WORDS).words
    for word in range(WEIGHT_WORDS):
        shaken[word] = scaled(steady[word], SHAKES[roll(luck, len(SHAKES))])


@kernel
def gather_plans(rules: Rules, state: State, w: Weights, memory: Memory, luck: Stream) -> None:
    """Special cards have hundreds of uses, nearly all bad, so only greedy proposes those."""
    memory.plans.count = 0
    _try(rules, state, w, memory, GREEDYS_OWN)
    for _ in range(SHAKEN_TRIES):
        _shake(w, memory.whim, luck)
        _try(rules, state, memory.whim, memory, GREEDYS_OWN)
    menu = memory.menu
    fill_menu(rules, state, menu)
    for _ in range(OTHER_FIRST_TRIES):
        entry = roll(luck, menu.entries)
        stem, tiles = menu.stem[entry], menu.tiles[entry]
        if e.kind_of(stem) != e.LIFT and e.kind_of(stem) != e.SANDBAG and stem != e.END:
            _try(rules, state, w, memory, e.on_tile(stem, pick_member(luck, tiles)) if tiles else stem)
