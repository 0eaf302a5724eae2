"""Choose among the plans by successive halving, and play the winner move by move."""

from islandsim.policies.arithmetic import NO_VALUE, ranked, unranked
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.policies.forbidden_island.master.imagining import (
    WIN_REWARD,
    begin_trial,
    flat,
    greedy_move,
    play_out,
)
from islandsim.policies.forbidden_island.master.memory import Memory, Plans
from islandsim.policies.forbidden_island.master.plans import gather_plans
from islandsim.simulator.bits import below, first, only, rest, size
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel
from islandsim.simulator.streams import Stream, roll

GAMES_PER_ROUND = 320  # shared among the plans still in the running
MOST_DEALS_PER_ROUND = 96
HEAD_START = 2 * WIN_REWARD  # for greedy's own plan, which is right more often than a lucky few games
KEYS = 1 << 31


@kernel
def _better_half(plans: Plans, running: int) -> int:
    kept = 0
    for _ in range((size(running) + 1) // 2):
        best, others = ranked(NO_VALUE, 0), running & ~kept
        while others:
            best = max(best, ranked(plans.reward[first(others)], first(others)))
            others = rest(others)
        kept |= only(unranked(best)[1])
    return kept


@kernel
def _best_plan(rules: Rules, w: Weights, memory: Memory, luck: Stream) -> int:
    plans, running = memory.plans, below(memory.plans.count)
    for plan in range(plans.count):
        plans.reward[plan] = HEAD_START * (plan == 0)
    while rest(running):
        key, deals, others = (
            roll(luck, KEYS),
            min(GAMES_PER_ROUND // size(running), MOST_DEALS_PER_ROUND),
            running,
        )
        while others:
            for deal in range(deals):
                plans.reward[first(others)] += play_out(rules, w, memory, first(others), key, deal)
            others = rest(others)
        running = _better_half(plans, running)
    return first(running)


@inlined
def _moment(state: State) -> int:
    """A number for each draw of a game."""
    return ranked(state.turn_number, state.draws_left * len(p.PHASES) + state.phase)


@kernel
def _think(rules: Rules, state: State, w: Weights, memory: Memory, luck: Stream) -> None:
    gather_plans(rules, state, w, memory, luck)
    memory.chosen, memory.played = _best_plan(rules, w, memory, luck) if memory.plans.count else 0, 0
    begin_trial(memory, memory.plans.end[memory.chosen], w)
    memory.passes_at = _moment(memory.trial)


@inlined
def _has_move_planned(memory: Memory) -> bool:
    return memory.plans.count > 0 and memory.played < memory.plans.length[memory.chosen]


@kernel
def choose(rules: Rules, state: State, w: Weights, memory: Memory, luck: Stream) -> int:
    planned_pass = (
        state.awaits == state.phase and memory.passes_at == _moment(state) and memory.plans.count > 0
    )
    if not _has_move_planned(memory) and not planned_pass:
        _think(rules, state, w, memory, luck)
    if _has_move_planned(memory):
        memory.played += 1
        return memory.plans.moves[memory.chosen, memory.played - 1]
    if memory.plans.count:
        return e.PASS
    begin_trial(memory, flat(state).words, w)
    return greedy_move(rules, w, memory)
