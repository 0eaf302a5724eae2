"""The goals that a policy sets each turn, their defaults, and helpers for setting them.

Values are whole numbers, with UNIT to the point, and a factor of UNIT changes nothing. A weight named
`..._pull` says how strongly something draws the pawn: for the Heart or the helipad it is the cost of each
step that a move ends away from it, and for tokens a factor on the value of those nearby. A tour is the
shortest walk that collects a set of snapshots and ends on the helipad.
"""

from islandsim.policies.arithmetic import NO_VALUE, UNIT, ranked, scaled, unranked
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.bits import only_if, size
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.movegen import snapshots_needed
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.scoring import points_for_set, score, token_count

NEVER, ALWAYS = -1000 * UNIT, 1000 * UNIT  # values that outweigh all others


class CommonWeights(Record):
    """The weights that every trained policy has."""

    caution: int  # the cost of being knocked down
    caution_with_heart: int  # the same, while holding the Heart
    theft: int  # the value of knocking down a rival who has a token
    souvenir: int  # the value of drawing one
    keep_boost: int  # the value of keeping an extra-move souvenir, for each of its steps
    keep_attack: int  # the value of keeping an ember or cataclysm card
    cave_step: int  # the value of each step left on coming out of a cave
    last_pace: int  # steps a turn to count on, times UNIT, when heading home in the last turns


class Goals(Record):
    """What a policy wants this turn: the coefficients by which `evaluate` values its options."""

    token: Ints = array(p.COLOUR_COUNT)  # the value of taking one of each colour
    nearby_tokens: int  # factor on the value of the tokens near the end of a move
    snapshot: int  # the value of taking one
    tour: int  # the set of snapshots to fetch on the way home
    tour_step_cost: int  # for each step of that tour that is left after a move
    heart: int  # the value of taking it
    heart_step_cost: int  # for each step that a move ends away from it
    board: int  # the value of boarding before the last turns
    theft: Ints = array(p.MAX_PLAYERS)  # the value of knocking each seat down
    cataclysm: int  # the value of moving the Tracker on
    # These are as in CommonWeights.
    caution: int
    souvenir: int
    keep_boost: int
    keep_attack: int
    cave_step: int
    last_pace: int


class Memory(Record):
    """What a trained policy keeps between the questions of a turn."""

    goals: Goals
    is_winning: int  # whether it had the highest score, alone, when it chose its card
    boost: int  # the extra-move souvenir that it means to use with that card, or DECLINE
    route: int  # the node at which it means to end the move
    lane_gain: Ints = array(p.SEA + 1)  # the expected value of a marble that enters each lane


@inlined
def needs_goals(view: s.View) -> bool:
    """Whether the question is one that can open a turn, so that the goals must be set afresh."""
    return view.question.kind == s.CARD or view.question.kind == s.STAND


@inlined
def next_token_points(rules: Rules, view: s.View, colour: int) -> int:
    """The points that one more token of a colour would add to the active player's score."""
    held = view.tokens[view.active, colour]
    return points_for_set(rules, held + 1) - points_for_set(rules, held)


@inlined
def boarding_points(rules: Rules, view: s.View, snapshots: int) -> int:
    """The points for boarding now with a set of snapshots, including the Penny if nobody has it."""
    return rules.snapshot_points * size(snapshots) + (0 if view.aboard else rules.penny_points)


@kernel
def lead(rules: Rules, view: s.View, snapshot_factor: int) -> int:
    """The active player's lead over the best rival, with snapshots not yet aboard scaled by a factor."""
    best_rival, mine = NO_VALUE, 0
    for seat in range(view.players):
        value = UNIT * score(rules, view, seat)
        if not view.boarded[seat]:
            value += snapshot_factor * rules.snapshot_points * size(view.snapshots[seat])
        if seat == view.active:
            mine = value
        else:
            best_rival = max(best_rival, value)
    return mine - best_rival


@inlined
def ends_game(rules: Rules, snapshots: int) -> bool:
    """Whether holding this set of snapshots ends the game at once."""
    return snapshots == p.ALL_COLOURS and rules.consequence[p.THREE_SNAPSHOTS] == p.ENDS_GAME


@kernel
def best_tour(rules: Rules, view: s.View, detour: int) -> int:
    """The set of snapshots to fetch before boarding, if each is worth a detour of `detour` / UNIT steps.

    It is enough to board with, and would not end the game. If there is no such set, it is empty.
    """
    held, here = view.snapshots[view.active], view.space[view.active]
    if here == p.OFF_THE_PATH:
        here = view.fell_to[view.active]
    in_supply = 0
    for colour in range(p.COLOUR_COUNT):
        in_supply |= only_if(view.snapshot_supply[colour] > 0, colour)
    unavailable = held | ~in_supply
    best = ranked(NO_VALUE, 0)
    for tour in range(p.ALL_COLOURS + 1):
        is_enough = size(held | tour) >= snapshots_needed(rules, view)
        if is_enough and not tour & unavailable and not ends_game(rules, held | tour):
            best = max(best, ranked(size(tour) * detour - UNIT * rules.tour_steps[tour, here], tour))
    return unranked(best)[1]


@kernel
def set_default_goals(rules: Rules, view: s.View, w: CommonWeights, goals: Goals) -> None:
    """Set goals that take the points on the way, make no detours, and board only in the last turns."""
    for colour in range(p.COLOUR_COUNT):
        goals.token[colour] = UNIT * next_token_points(rules, view, colour)
    goals.nearby_tokens = goals.tour = goals.tour_step_cost = goals.heart_step_cost = goals.cataclysm = 0
    goals.snapshot = UNIT
    goals.heart = UNIT * rules.heart_points
    goals.board = NEVER
    for seat in range(view.players):
        loot = UNIT if token_count(view, seat) else 0
        if view.heart_holder == seat:
            loot = goals.heart // 2
        goals.theft[seat] = scaled(loot, w.theft)
    goals.caution = w.caution_with_heart if view.heart_holder == view.active else w.caution
    goals.souvenir, goals.keep_boost, goals.keep_attack = w.souvenir, w.keep_boost, w.keep_attack
    goals.cave_step, goals.last_pace = w.cave_step, w.last_pace
