"""Value marbles and routes by a policy's goals. Values have UNIT to the point.

A marble's gain is the expected value of the pawns that it knocks down. `evaluate_lanes` works it out for
every lane, and the `..._gain` functions read the result. A route's value is that of what it collects, plus
that of standing where it ends.
"""

import numpy as np

from islandsim.policies.arithmetic import NO_VALUE, UNIT, ranked, scaled
from islandsim.policies.fireball_island.tactics.goals import ALWAYS, Goals, Memory, boarding_points, ends_game
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import members, rest, size
from islandsim.simulator.fireball_island import movegen
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import FAR, Rules
from islandsim.simulator.fireball_island.state import View, in_last_turns

# How much a token counts at each distance, out of 2 ** _DECAY_BITS: a parabola that ends at 15 steps, and
# a faint line that ends at 64, which leads a pawn out of regions that have no tokens left.
_DECAY_BITS = 8
_DECAY = np.array([max(0, 15 - steps) ** 2 + max(0, 32 - steps // 2) for steps in range(FAR + 1)])
_PACE_SPREAD = 3  # steps by which the last moves may fall short of the expected pace, or exceed it


@inlined
def fork_gain(rules: Rules, memory: Memory, fork: int, facing: int) -> int:
    """The gain of a marble that reaches a fork with this facing."""
    gain = 0
    for branch in range(rules.branch_count[fork, facing]):
        lane = rules.branch_lane[fork, facing, branch]
        gain += rules.branch_odds[fork, facing, branch] * memory.lane_gain[lane]
    return gain // p.CERTAIN


@kernel
def evaluate_lanes(rules: Rules, view: View, memory: Memory, own_fall_cost: int) -> None:
    """Fill `memory.lane_gain` for the pawns and facings as they are, ignoring that a marble can stop.

    A lane gains from the pawns on it, and from the lanes that follow it. Those have lower numbers, so one
    pass in order is enough.
    """
    for lane in range(rules.lane_count):
        memory.lane_gain[lane] = 0
    lanes_to_pawns = 0
    for seat in range(view.players):
        space = view.space[seat] if view.posture[seat] == p.STANDING else p.OFF_THE_PATH
        gain = -own_fall_cost if seat == view.active else memory.goals.theft[seat]
        if gain:
            lanes_to_pawns |= rules.lanes_leading_to[space]
            for lane in members(rules.lanes_over[space]):
                memory.lane_gain[lane] += gain * rules.hit_chance[space] // p.CERTAIN
    for lane in members(lanes_to_pawns):
        fork = rules.lane_fork[lane]
        memory.lane_gain[lane] += fork_gain(rules, memory, fork, view.facing[fork])


@inlined
def ember_gain(rules: Rules, memory: Memory, fork: int, lane: int) -> int:
    """The gain of the ember at a fork, if it is aimed at this lane."""
    unaimed = fork_gain(rules, memory, fork, 0)
    return unaimed + (memory.lane_gain[lane] - unaimed) * rules.ember_accuracy // p.CERTAIN


@inlined
def cataclysm_gain(rules: Rules, view: View, memory: Memory) -> int:
    """The gain of launching every fireball in the Scar."""
    return view.scar * fork_gain(rules, memory, p.VUL_KAR, view.facing[p.VUL_KAR])


@kernel
def best_ember_gain(rules: Rules, memory: Memory) -> int:
    """The gain of the best ember at its best aim, or 0 if none gains anything."""
    best = 0
    for fork in range(p.FIRST_EMBER, p.FIRST_EMBER + rules.ember_count):
        lane = rules.branch_lane[fork, 0, 0]
        for branch in range(1, rules.branch_count[fork, 0]):
            other = rules.branch_lane[fork, 0, branch]
            lane = other if memory.lane_gain[other] > memory.lane_gain[lane] else lane
        best = max(best, ember_gain(rules, memory, fork, lane))
    return best


@inlined
def _nearby_token_value(rules: Rules, view: View, goals: Goals, space: int, slots: int) -> int:
    """The value of the tokens in a set of slots, each discounted by its distance from a space."""
    value = 0
    for slot in members(slots):
        value += goals.token[view.token_colour[slot]] * _DECAY[rules.distance[space, rules.slot_space[slot]]]
    return value >> _DECAY_BITS


@inlined
def _late_boarding_value(rules: Rules, view: View, goals: Goals, space: int, snapshots: int) -> int:
    """The points for boarding, times a rough chance of reaching the helipad in the turns that are left."""
    spare_steps = goals.last_pace * (view.turns_left[view.active] - 1) - UNIT * rules.tour_steps[0, space]
    chance = max(0, min(UNIT, UNIT // 2 + spare_steps // (2 * _PACE_SPREAD)))
    return chance * boarding_points(rules, view, snapshots)


@inlined
def is_final_turn(view: View) -> bool:
    """Whether this is the last of the active player's last turns."""
    return in_last_turns(view) and view.turns_left[view.active] == 1


@kernel
def space_value(rules: Rules, view: View, goals: Goals, space: int, tokens: int, items: int) -> int:
    """The value of standing on a space: how near it is to the goals, less the risk from marbles.

    `tokens` is the set of slots emptied on the way there. `items` is the set of snapshots then held, with
    HEART if the Heart was taken on the way.
    """
    value = -goals.caution * rules.exposure[space] // p.CERTAIN
    if is_final_turn(view):
        return value
    if goals.nearby_tokens:
        nearby = _nearby_token_value(rules, view, goals, space, view.tokens_lying & ~tokens)
        value += scaled(nearby, goals.nearby_tokens)
    if goals.heart_step_cost and not items & movegen.HEART:
        heart = rules.heart_space if view.heart_holder == p.NOBODY else view.space[view.heart_holder]
        if heart < p.MAX_SPACES:
            value -= goals.heart_step_cost * rules.distance[space, heart]
    if in_last_turns(view):
        return value + _late_boarding_value(rules, view, goals, space, items & ~movegen.HEART)
    return value - goals.tour_step_cost * rules.tour_steps[goals.tour & ~items, space]


@kernel
def total_cave_value(rules: Rules, view: View, goals: Goals, tokens: int, items: int) -> int:
    """The sum of `space_value` over the caves."""
    total = 0
    for cave in range(rules.cave_count):
        total += space_value(rules, view, goals, rules.cave_space[cave], tokens, items)
    return total


@kernel
def route_value(rules: Rules, view: View, memory: Memory, node: int, length: int) -> int:
    """The value of ending a move of `length` steps at a node of the tree of routes."""
    goals, routes = memory.goals, view.routes
    held = view.snapshots[view.active]
    tokens = routes.tokens[node]
    heart = routes.items[node] & movegen.HEART
    new_snapshots = routes.items[node] & ~movegen.HEART & ~held
    value = goals.heart if heart else 0
    for slot in members(tokens):
        value += goals.token[view.token_colour[slot]]
    if ends_game(rules, held | new_snapshots):
        if memory.is_winning:
            value += ALWAYS
        else:
            new_snapshots = rest(new_snapshots)  # it will decline one
    if not in_last_turns(view):
        value += goals.snapshot * size(new_snapshots)
    if routes.kind[node] == movegen.BOARD:
        points = boarding_points(rules, view, held | new_snapshots)
        return value + (UNIT * points if in_last_turns(view) else goals.board)
    items = held | new_snapshots | heart
    if routes.kind[node] == movegen.CAVE_MOUTH:
        value += goals.cave_step * (length - routes.steps[node])
        return value + total_cave_value(rules, view, goals, tokens, items) // rules.cave_count
    return value + space_value(rules, view, goals, routes.space[node], tokens, items)


@kernel
def best_route(rules: Rules, view: View, memory: Memory, length: int) -> int:
    """The best end for a move of `length` steps, as its value and its node packed by `ranked`."""
    required = movegen.required_steps(view.routes, length)
    best = ranked(NO_VALUE, 0)
    for node in range(view.routes.node_count):
        if movegen.can_end(view.routes, node, required):
            best = max(best, ranked(route_value(rules, view, memory, node, length), node))
    return best
