"""Gather ways to play on to the next draw: greedy's, greedy's with shaken weights, and other first moves."""

from islandsim.policies.arithmetic import UNIT, scaled
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.policies.forbidden_island.master.imagining import (
    advance,
    begin_trial,
    copy_words,
    flat,
    greedy_move,
)
from islandsim.policies.forbidden_island.master.memory import (
    MAX_PLAN_MOVES,
    MAX_PLANS,
    STATE_WORDS,
    WEIGHT_WORDS,
    WEIGHTS_AS_WORDS,
    Memory,
    Plans,
)
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.menu import fill_menu
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import kernel, recast
from islandsim.simulator.streams import Stream, pick_member, roll

SHAKEN_TRIES, OTHER_FIRST_TRIES = 24, 24
SHAKES = (UNIT // 4, UNIT // 2, UNIT, UNIT, UNIT * 2, UNIT * 4)
GREEDYS_OWN = -1


@kernel
def _is_new(plans: Plans) -> bool:
    for other in range(plans.count):
        differing = 0
        for word in range(STATE_WORDS):
            differing |= plans.end[other, word] ^ plans.end[plans.count, word]
        if not differing:
            return False
    return True


@kernel
def _try(rules: Rules, state: State, w: Weights, memory: Memory, first_move: int) -> None:
    plans, length = memory.plans, 0
    if plans.count == MAX_PLANS:
        return
    begin_trial(memory, flat(state).words, w)
    move = greedy_move(rules, w, memory) if first_move == GREEDYS_OWN else first_move
    while move != e.PASS:
        if length == MAX_PLAN_MOVES:
            return
        plans.moves[plans.count, length] = move
        length += 1
        advance(rules, memory, move)
        move = e.PASS if memory.trial.awaits == p.NOTHING else greedy_move(rules, w, memory)
    memory.trial.flights_used = 0  # the actions are over, so plans that differ only in this are alike
    plans.length[plans.count] = length
    copy_words(flat(memory.trial).words, plans.end[plans.count])
    plans.count += _is_new(plans)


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
        kind, tiles = e.kind_of(menu.stem[entry]), menu.tiles[entry]
        if kind != e.LIFT and kind != e.SANDBAG and kind != e.END:
            _try(
                rules,
                state,
                w,
                memory,
                e.on_tile(menu.stem[entry], pick_member(luck, tiles)) if tiles else menu.stem[entry],
            )
