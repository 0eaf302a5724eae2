"""Play on a copy of the state, with cards drawn from master's own streams."""

from typing import Any

from islandsim.policies.forbidden_island.greedy import player as greedy
from islandsim.policies.forbidden_island.greedy.errands import sum_detours
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.policies.forbidden_island.master.memory import STATE_AS_WORDS, Memory
from islandsim.simulator.bits import size
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.chance import draw_card
from islandsim.simulator.forbidden_island.effects import make_move
from islandsim.simulator.forbidden_island.flow import settle
from islandsim.simulator.forbidden_island.legal import can_only_pass
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel, recast
from islandsim.simulator.records import Ints
from islandsim.simulator.streams import start_stream

# A loss still earns a little for each treasure, which tells plans apart when few games are won.
WIN_REWARD, TREASURE_REWARD = 32, 2


@inlined
def flat(state: State) -> Any:
    """The state as a record with the one field `words`."""
    return recast(state, STATE_AS_WORDS)


@inlined
def copy_words(source: Ints, target: Ints) -> None:
    for word in range(len(source)):
        target[word] = source[word]


@kernel
def begin_trial(memory: Memory, words: Ints, w: Weights) -> None:
    copy_words(words, flat(memory.trial).words)
    memory.greedy.plan.turn = greedy.NO_PLAN
    sum_detours(w, memory.greedy)


@kernel
def greedy_move(rules: Rules, w: Weights, memory: Memory) -> int:
    if can_only_pass(memory.trial):
        return e.PASS
    return greedy.choose(rules, memory.trial, w, memory.greedy, memory.flood)


@kernel
def advance(rules: Rules, memory: Memory, move: int) -> None:
    if move == e.PASS:
        draw_card(rules, memory.trial, memory.treasure, memory.flood)
    else:
        make_move(rules, memory.trial, move)
    settle(rules, memory.trial)


@kernel
def play_out(rules: Rules, w: Weights, memory: Memory, plan: int, key: int, deal: int) -> int:
    """The reward of one game from a plan's end. Plans given the same key and deal meet the same cards."""
    begin_trial(memory, memory.plans.end[plan], w)
    start_stream(memory.treasure, key, deal, 0)
    start_stream(memory.flood, key, deal, 1)
    trial, move = memory.trial, e.PASS
    while trial.awaits != p.NOTHING:
        advance(rules, memory, move)
        move = greedy_move(rules, w, memory) if trial.awaits != p.NOTHING else e.PASS
    return WIN_REWARD if trial.outcome == p.WON else TREASURE_REWARD * size(trial.captured)
