"""The goals that a policy sets each turn, their defaults, and helpers for setting them.

A weight named `..._pull` says how strongly something draws the pawn. For the Heart or a tour, it sets the
cost of each step that a move ends away from it. For tokens it is a factor on the value of those nearby.
"""

from islandsim.policies.arithmetic import NO_VALUE, UNIT, ranked, scaled, unranked
from islandsim.policies.fireball_island.tactics import outlook
from islandsim.simulator.compiler.intrinsics import short_range
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.bits import bit, bit_if, size
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.routes import may_board
from islandsim.simulator.fireball_island.rules import SLAB_RANGES, Rules
from islandsim.simulator.fireball_island.state import View

NEVER, ALWAYS = -1000 * UNIT, 1000 * UNIT  # values that outweigh all others
# A strategy that is named for a prize pays at least this factor of the prize's points for each step away
# from it. Otherwise training, which only counts wins, could make it give the prize up.
LEAST_PULL = UNIT // 16


class CommonWeights(Record):
    """The weights that every trained policy has."""

    caution: int  # the cost of being knocked down
    caution_with_heart: int  # the same, while holding the Heart
    theft: int  # factor on the points that a knock-down takes from a rival
    souvenir: int  # the value of drawing one
    keep_boost: int  # the value of keeping an extra-move souvenir, for each of its steps
    keep_attack: int  # the value of keeping an ember or cataclysm card
    cave_step: int  # the value of each step left on coming out of a cave
    last_pace: int  # steps a move to count on, times UNIT, when heading home
    later_boarding: int  # factor on the points for boarding in a later turn, instead of now
    slab_by_range: Ints = array(len(SLAB_RANGES))  # factors on a slab's best token, for each range it is in


class Goals(Record):
    """What a policy wants this turn: the coefficients by which its options are valued."""

    token: Ints = array(p.COLOUR_COUNT)  # the value of taking one of each colour
    nearby_tokens: int  # factor on the value of the tokens near the end of a move
    snapshot: int  # the value of taking one
    tour: int  # the set of colours to fetch on the way home
    tour_step_cost: int  # for each step of that tour that is left after a move
    heart: int  # the value of taking it
    heart_step_cost: int  # for each step that a move ends away from it
    board: int  # the value of boarding before the last turns
    later_boarding: int  # factor on the points of a boarding that is still within reach after the move
    reach: int  # the steps, times UNIT, that the pawn expects to have left after this move
    pace: int  # the steps, times UNIT, that it expects of one move
    chance_for_step: int  # how much each spare step adds to the chance of getting home, out of UNIT
    theft: Ints = array(p.MAX_PAWNS)  # the value of knocking each of the other pawns down
    cataclysm: int  # the value of moving the Tracker on
    # These are as in CommonWeights.
    caution: int
    souvenir: int
    keep_boost: int
    keep_attack: int
    cave_step: int
    slab_by_range: Ints = array(len(SLAB_RANGES))


class Memory(Record):
    """What a trained policy keeps between the questions of a turn."""

    turn_number: int  # of the turn for which the goals were set
    goals: Goals
    # Worked out from the goals by `finish_goals`.
    best_slabs: Ints = array(p.COLOUR_COUNT)  # the set of slabs whose most valuable token has each colour
    last_token_slabs: int  # the set of slabs with just one token
    maw_points: int  # of the best thing in the Maw
    cave_value: int  # the mean value of standing in a cave
    cave_items: int  # the items for which that was worked out, or NOTHING
    # The move that was planned when the card was chosen.
    card: int
    boost: int  # the extra-move souvenir to use, or DECLINE
    route_steps: int  # the length of the move, or 0 if none is planned
    route: int  # the node at which it ends
    # Worked out by `aiming`.
    lane_gain: Ints = array(p.SEA + 1)  # the expected value of a marble that enters each lane
    present_gain: int  # that of a marble that reaches one fork, as it faces now
    present_fork: int  # the fork for which that was worked out, or NOTHING


PACE_SPREAD = 3  # steps by which the last moves may fall short of the expected pace, or exceed it


@inlined
def needs_goals(view: View, memory: Memory) -> bool:
    """Whether the policy is asked for the first time in a turn of its own."""
    return view.question.seat == view.seat and memory.turn_number != view.turn_number


@inlined
def _loot_points(rules: Rules, view: View, pawn: int) -> int:
    """Roughly the points that a pawn would give up. It keeps the Heart for as long as it has a token."""
    treasures = s.treasures_of(view, pawn)
    return rules.heart_points if treasures == bit(p.HEART) else min(treasures, rules.token_points[1])


@kernel
def set_default_goals(rules: Rules, view: View, w: CommonWeights, goals: Goals) -> None:
    """Set goals that take the points on the way, make no detours, and head home only in the last turns."""
    for colour in range(p.COLOUR_COUNT):
        goals.token[colour] = UNIT * outlook.treasure_points(rules, view, view.seat, colour)
    goals.nearby_tokens = goals.tour = goals.tour_step_cost = goals.heart_step_cost = goals.cataclysm = 0
    goals.snapshot = UNIT
    goals.heart = UNIT * rules.heart_points
    goals.board = NEVER
    goals.later_boarding = w.later_boarding if s.in_last_turns(view) else 0
    moves = outlook.moves_before_last_turns(rules, view) + UNIT * outlook.last_moves(rules, view, view.active)
    goals.reach = scaled(moves, w.last_pace)
    goals.pace = w.last_pace
    goals.chance_for_step = UNIT // (2 * PACE_SPREAD)
    for pawn in short_range(view.pawns):
        goals.theft[pawn] = w.theft * _loot_points(rules, view, pawn)
    goals.caution = w.caution_with_heart if view.heart_holder == view.active else w.caution
    goals.souvenir = w.souvenir
    goals.keep_boost = w.keep_boost
    goals.keep_attack = w.keep_attack
    goals.cave_step = w.cave_step
    for index in range(len(SLAB_RANGES)):
        goals.slab_by_range[index] = w.slab_by_range[index]


@kernel
def best_tour(rules: Rules, view: View, goals: Goals, detour: int, right_to_board: int) -> int:
    """The set of colours to fetch on the way home. It is within reach, and would not end the game.

    Each snapshot is worth a detour of `detour`, and having enough to board early `right_to_board` more. Both
    are in steps times UNIT.
    """
    wanted = outlook.colours_to_fetch(rules, view, view.seat)
    here = s.whereabouts(view, view.active)
    best = ranked(NO_VALUE, outlook.NO_COLOURS)
    tour = wanted
    while True:  # through every subset of `wanted`
        snapshots = outlook.with_colours(view.snapshots[view.seat], tour)
        steps = UNIT * outlook.tour_length(rules, view, tour, here)
        if steps <= goals.reach + goals.pace and not outlook.ends_game(rules, view, snapshots):
            value = size(tour) * detour - steps
            best = max(
                best, ranked(value + (right_to_board if may_board(rules, view, snapshots, True) else 0), tour)
            )
        if not tour:
            return unranked(best)[1]
        tour = (tour - 1) & wanted


@kernel
def head_home(rules: Rules, view: View, goals: Goals, snapshot_bonus: int, detour: int, pull: int) -> None:
    """Set goals that fetch enough snapshots to board, and board as soon as that is allowed."""
    goals.snapshot = UNIT * rules.snapshot_points + snapshot_bonus
    goals.board = ALWAYS
    if not s.in_last_turns(view):
        goals.tour = best_tour(rules, view, goals, detour, ALWAYS)
        goals.tour_step_cost = (LEAST_PULL + pull) * max(rules.snapshot_points, 1)


@kernel
def finish_goals(rules: Rules, view: View, memory: Memory) -> None:
    """Work out from a turn's goals what the valuing of every route will need."""
    token = memory.goals.token
    memory.turn_number = view.turn_number
    memory.card = memory.cave_items = p.NOTHING
    memory.route_steps = 0
    memory.maw_points = outlook.maw_points(rules, view, view.seat)
    for colour in range(p.COLOUR_COUNT):
        slabs = view.slabs_with[colour]
        for other in range(p.COLOUR_COUNT):
            is_better = ranked(token[other], other) > ranked(token[colour], colour)
            slabs &= ~(view.slabs_with[other] if is_better else 0)
        memory.best_slabs[colour] = slabs
    last_token_slabs = 0
    for slab in short_range(rules.slab_count):
        tokens = 0
        for colour in range(p.COLOUR_COUNT):
            tokens += view.slab_tokens[slab, colour]
        last_token_slabs |= bit_if(tokens == 1, slab)
    memory.last_token_slabs = last_token_slabs
