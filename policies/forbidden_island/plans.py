"""Whole ways to play on to the next draw, for the policies that compare them by playing them out."""

from islandsim.policies.arithmetic import NO_VALUE, ranked, unranked
from islandsim.simulator.compiler.intrinsics import as_words, copy_record
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record, array, word_count
from islandsim.simulator.core.bits import first, only, rest
from islandsim.simulator.core.streams import Stream, start_stream
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.chance import draw_card
from islandsim.simulator.forbidden_island.effects import make_move
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import update_phase

MAX_PLANS = 16
MAX_PLAN_MOVES = 64  # a longer plan is dropped
STATE_WORDS = word_count(State)
KEYS = 1 << 31  # of imagined deals


class Plans(Record):
    """No two end alike. A new one is drafted in the place after the last."""

    count: int
    chosen: int
    played: int  # how many moves of the chosen plan
    passes_at: int  # the moment at which that plan ends
    length: Ints = array(MAX_PLANS + 1)
    moves: Ints = array(MAX_PLANS + 1, MAX_PLAN_MOVES)
    end: Ints = array(MAX_PLANS + 1, STATE_WORDS)
    reward: Ints = array(MAX_PLANS + 1)


class Rollout(Record):
    """A copy of the game, with cards of the policy's own shuffling."""

    state: State
    treasure: Stream
    flood: Stream


@inlined
def copy_words(source: Ints, target: Ints) -> None:
    for word in range(len(source)):
        target[word] = source[word]


@kernel
def advance(rules: Rules, rollout: Rollout, move: int) -> None:
    if move == e.PASS:
        draw_card(rules, rollout.state, rollout.treasure, rollout.flood)
    else:
        make_move(rules, rollout.state, move)
    update_phase(rules, rollout.state)


@kernel
def start_rollout(plans: Plans, plan: int, rollout: Rollout, key: int, deal: int) -> None:
    """Go to a plan's end. Plans given the same key and deal meet the same cards."""
    copy_words(plans.end[plan], as_words(rollout.state).words)
    start_stream(rollout.treasure, key, deal, 0)
    start_stream(rollout.flood, key, deal, 1)


@inlined
def begin_draft(plans: Plans, state: State, rollout: Rollout) -> None:
    copy_record(state, rollout.state)
    plans.length[plans.count] = 0


@kernel
def extend_draft(rules: Rules, plans: Plans, rollout: Rollout, move: int) -> bool:
    """False if there is no room for the move."""
    length = plans.length[plans.count]
    if length == MAX_PLAN_MOVES:
        return False
    plans.moves[plans.count, length], plans.length[plans.count] = move, length + 1
    advance(rules, rollout, move)
    return True


@kernel
def end_draft(plans: Plans, rollout: Rollout) -> bool:
    """Note where the draft ends. False if another plan ends there."""
    rollout.state.flights_used = 0  # the actions are over, so plans that differ only in this are alike
    copy_words(as_words(rollout.state).words, plans.end[plans.count])
    for other in range(plans.count):
        differing = 0
        for word in range(STATE_WORDS):
            differing |= plans.end[other, word] ^ plans.end[plans.count, word]
        if not differing:
            return False
    return True


@kernel
def best_few(plans: Plans, running: int, count: int) -> int:
    """So many of a set of plans, by their rewards."""
    kept = 0
    for _ in range(count):
        best, others = ranked(NO_VALUE, first(running)), running & ~kept
        while others:
            best = max(best, ranked(plans.reward[first(others)], first(others)))
            others = rest(others)
        kept |= only(unranked(best)[1])
    return kept


@inlined
def _moment(state: State) -> int:
    """A number for each draw of a game."""
    return ranked(state.turn_number, state.draws_left * len(p.PHASES) + state.phase)


@kernel
def adopt(plans: Plans, plan: int, rollout: Rollout) -> None:
    start_rollout(plans, plan, rollout, 0, 0)
    plans.chosen, plans.played, plans.passes_at = plan, 0, _moment(rollout.state)


@inlined
def holds(plans: Plans, state: State) -> bool:
    """Whether the chosen plan has the answer to what the game now awaits."""
    is_at_end = state.awaits == state.phase and plans.passes_at == _moment(state)
    return plans.count > 0 and (plans.played < plans.length[plans.chosen] or is_at_end)


@inlined
def next_move(plans: Plans) -> int:
    if plans.played == plans.length[plans.chosen]:
        return e.PASS
    plans.played += 1
    return plans.moves[plans.chosen, plans.played - 1]
