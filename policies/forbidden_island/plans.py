"""Candidate plans and rollouts, shared by the policies that search: `rollout` and `master`.

A *plan* is a sequence of moves from the present position up to the next draw of a card. A *rollout* plays on
from a plan's end, on a copy of the game, with cards that the policy draws from random streams of its own.

A policy records each candidate with `begin_plan`, `extend_plan` and `finish_plan`, compares the candidates
with `start_rollout`, and picks one with `commit_to`. It then answers with `next_move` while `has_next_move`.
"""

from islandsim.policies.arithmetic import NO_VALUE, ranked, unranked
from islandsim.simulator.compiler.intrinsics import as_words, copy_record
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record, array, word_count
from islandsim.simulator.core.bits import bit, first, members
from islandsim.simulator.core.streams import Stream, start_stream
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.chance import draw_card
from islandsim.simulator.forbidden_island.effects import make_move
from islandsim.simulator.forbidden_island.legality import awaits_draw
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import update_phase

MAX_PLANS = 16
MAX_PLAN_MOVES = 64  # a longer plan is dropped
ROLLOUT_KEYS = 1 << 31  # a key for `start_rollout` is a random number below this
_STATE_WORDS = word_count(State)
_TREASURE_STREAM, _FLOOD_STREAM = range(2)


class Plans(Record):
    """The candidate plans, no two of which end in the same state. A new one is recorded at index `count`."""

    count: int
    chosen: int  # the plan that is being played
    played: int  # how many of its moves have been played
    final_draw: int  # the `_draw_number` of the draw at which it ends
    length: Ints = array(MAX_PLANS + 1)
    moves: Ints = array(MAX_PLANS + 1, MAX_PLAN_MOVES)
    end: Ints = array(MAX_PLANS + 1, _STATE_WORDS)  # the State after the last move, as words
    reward: Ints = array(MAX_PLANS + 1)  # how good the plan is, on a scale of the policy's own


class Rollout(Record):
    """A copy of the game, with the random streams from which its treasure and flood cards are drawn."""

    state: State
    treasure_rng: Stream
    flood_rng: Stream


@inlined
def copy_words(source: Ints, target: Ints) -> None:
    """Copy an array into another of the same length."""
    for word in range(len(source)):
        target[word] = source[word]


@kernel
def advance(rules: Rules, rollout: Rollout, move: int) -> None:
    """Make a move in the rollout's game, or draw the next card if the move is PASS."""
    if move == e.PASS:
        draw_card(rules, rollout.state, rollout.treasure_rng, rollout.flood_rng)
    else:
        make_move(rules, rollout.state, move)
    update_phase(rules, rollout.state)


@kernel
def start_rollout(plans: Plans, plan: int, rollout: Rollout, key: int, deal: int) -> None:
    """Set the rollout to a plan's end. Rollouts with the same `key` and `deal` number draw the same cards."""
    copy_words(plans.end[plan], as_words(rollout.state).words)
    start_stream(rollout.treasure_rng, key, deal, _TREASURE_STREAM)
    start_stream(rollout.flood_rng, key, deal, _FLOOD_STREAM)


@inlined
def begin_plan(plans: Plans, state: State, rollout: Rollout) -> None:
    """Start recording a new plan. Its moves will be made in `rollout`, on a copy of `state`."""
    copy_record(state, rollout.state)
    plans.length[plans.count] = 0


@kernel
def extend_plan(rules: Rules, plans: Plans, rollout: Rollout, move: int) -> bool:
    """Add a move to the new plan, and make it. Returns False if the plan has no room for it."""
    length = plans.length[plans.count]
    if length == MAX_PLAN_MOVES:
        return False
    plans.moves[plans.count, length] = move
    plans.length[plans.count] = length + 1
    advance(rules, rollout, move)
    return True


@kernel
def finish_plan(plans: Plans, rollout: Rollout) -> bool:
    """Record the state in which the new plan ends. Returns False if another plan ends in the same one.

    The caller keeps the plan by adding one to `plans.count`.
    """
    rollout.state.flights_used = 0  # the actions are over, so plans that differ only in this are alike
    copy_words(as_words(rollout.state).words, plans.end[plans.count])
    for other in range(plans.count):
        differing = 0
        for word in range(_STATE_WORDS):
            differing |= plans.end[other, word] ^ plans.end[plans.count, word]
        if not differing:
            return False
    return True


@kernel
def best_members(values: Ints, candidates: int, count: int) -> int:
    """The `count` members of the set `candidates` that have the highest `values`, or all if it has fewer."""
    kept = 0
    for _ in range(count):
        best = ranked(NO_VALUE, first(candidates))
        for candidate in members(candidates & ~kept):
            best = max(best, ranked(values[candidate], candidate))
        kept |= bit(unranked(best)[1])
    return kept


@inlined
def _draw_number(state: State) -> int:
    """A number that identifies the coming draw among all the draws of the game."""
    return ranked(state.turn_number, state.draws_left * len(p.PHASES) + state.phase)


@kernel
def commit_to(plans: Plans, plan: int, rollout: Rollout) -> None:
    """Choose the plan that `next_move` will play. `rollout` is overwritten."""
    start_rollout(plans, plan, rollout, 0, 0)
    plans.chosen = plan
    plans.played = 0
    plans.final_draw = _draw_number(rollout.state)


@inlined
def has_next_move(plans: Plans, state: State) -> bool:
    """Whether the chosen plan says what to do now: it has a move left, or the game awaits its final draw."""
    is_at_end = awaits_draw(state) and plans.final_draw == _draw_number(state)
    return plans.count > 0 and (plans.played < plans.length[plans.chosen] or is_at_end)


@inlined
def next_move(plans: Plans) -> int:
    """Take the next move of the chosen plan, or PASS if all have been played."""
    if plans.played == plans.length[plans.chosen]:
        return e.PASS
    plans.played += 1
    return plans.moves[plans.chosen, plans.played - 1]
