"""What a marble is expected to gain, lane by lane, as the pawns and the trees now stand."""

import numpy as np

from islandsim.policies.arithmetic import NO_VALUE, UNIT, UNIT_BITS, ranked, scaled
from islandsim.policies.fireball_island.tactics.aims import ALWAYS, Aims, Memory, boarding_points, ends_game
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import first, rest, size
from islandsim.simulator.fireball_island import movegen as r
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import FAR, Rules
from islandsim.simulator.fireball_island.state import View


@inlined
def fork_gain(rules: Rules, memory: Memory, fork: int, facing: int) -> int:
    gain = 0
    for branch in range(rules.branches[fork, facing]):
        gain += (
            rules.branch_odds[fork, facing, branch]
            * memory.lane_gain[rules.branch_lane[fork, facing, branch]]
        )
    return gain // p.CERTAIN


@kernel
def survey_lanes(rules: Rules, view: View, memory: Memory, own_cost: int) -> None:
    """Fill `lane_gain`, from the sea upward. It ignores that a marble may stop at its first hit."""
    for lane in range(rules.lanes):
        memory.lane_gain[lane] = 0
    upstream = 0
    for seat in range(view.players):
        space = view.space[seat] if view.posture[seat] == p.STANDING else p.OFF_THE_PATH
        gain = -own_cost if seat == view.active else memory.aims.theft[seat]
        lanes = rules.lanes_over[space] if gain else 0
        upstream |= rules.lanes_leading_to[space] if gain else 0
        while lanes:
            memory.lane_gain[first(lanes)] += gain * rules.knock_down[space] // p.CERTAIN
            lanes = rest(lanes)
    while upstream:
        fork = rules.lane_fork[first(upstream)]
        memory.lane_gain[first(upstream)] += fork_gain(rules, memory, fork, view.facing[fork])
        upstream = rest(upstream)


@inlined
def ember_gain(rules: Rules, memory: Memory, fork: int, lane: int) -> int:
    stray = fork_gain(rules, memory, fork, 0)
    return stray + (memory.lane_gain[lane] - stray) * rules.ember_accuracy // p.CERTAIN


@inlined
def cataclysm_gain(rules: Rules, view: View, memory: Memory) -> int:
    return view.scar * fork_gain(rules, memory, p.VUL_KAR, view.facing[p.VUL_KAR])


@kernel
def best_ember_gain(rules: Rules, memory: Memory) -> int:
    best = 0
    for fork in range(p.FIRST_EMBER, p.FIRST_EMBER + rules.embers):
        lane = rules.branch_lane[fork, 0, 0]
        for branch in range(1, rules.branches[fork, 0]):
            other = rules.branch_lane[fork, 0, branch]
            lane = other if memory.lane_gain[other] > memory.lane_gain[lane] else lane
        best = max(best, ember_gain(rules, memory, fork, lane))
    return best


# A token's pull by its distance, out of 256: strong nearby, with a faint tail that leads out of bare regions.
_FADE_BITS = 8
_FADE = np.array([max(0, 15 - steps) ** 2 + max(0, 32 - steps // 2) for steps in range(FAR + 1)])
PACE_SPREAD = 3  # steps by which a turn's move may fall short of the pace, or exceed it


@inlined
def _token_field(rules: Rules, view: View, aims: Aims, space: int, slots: int) -> int:
    field = 0
    while slots:
        slot = first(slots)
        field += aims.token[view.token_colour[slot]] * _FADE[rules.distance[space, rules.slot_space[slot]]]
        slots = rest(slots)
    return field >> _FADE_BITS


@inlined
def _boarding_in_time(rules: Rules, view: View, aims: Aims, space: int, snapshots: int) -> int:
    """In the last turns: the points for boarding, times a rough chance of getting there."""
    spare = aims.last_pace * (view.turns_left[view.active] - 1) - UNIT * rules.tour[0, space]
    chance = max(0, min(UNIT, UNIT // 2 + spare // (2 * PACE_SPREAD)))
    return chance * boarding_points(rules, view, snapshots)


@inlined
def is_final_turn(view: View) -> bool:
    return view.last_turns_cause != p.PLAYING and view.turns_left[view.active] == 1


@kernel
def standing_value(rules: Rules, view: View, aims: Aims, space: int, haul: tuple[int, int, bool]) -> int:
    """`haul` is the tokens taken on the way, the snapshots now held, and whether the Heart was taken."""
    tokens, snapshots, took_heart = haul
    value = -aims.caution * rules.exposure[space] // p.CERTAIN
    if is_final_turn(view):
        return value
    if aims.token_pull:
        value += scaled(_token_field(rules, view, aims, space, view.tokens_lying & ~tokens), aims.token_pull)
    if aims.heart_pull and not took_heart:
        heart = rules.heart_space if view.heart_holder == p.NOBODY else view.space[view.heart_holder]
        value -= aims.heart_pull * rules.distance[space, heart] * (heart < p.MAX_SPACES)
    if view.last_turns_cause != p.PLAYING:
        return value + _boarding_in_time(rules, view, aims, space, snapshots)
    return value - aims.tour_pull * rules.tour[aims.tour & ~snapshots, space]


@inlined
def _token_value(view: View, aims: Aims, slots: int) -> int:
    value = 0
    while slots:
        value += aims.token[view.token_colour[first(slots)]]
        slots = rest(slots)
    return value


@kernel
def _cave_value(rules: Rules, view: View, aims: Aims, haul: tuple[int, int, bool]) -> int:
    total = 0
    for cave in range(rules.caves):
        total += standing_value(rules, view, aims, rules.cave_space[cave], haul)
    return total // rules.caves


@kernel
def route_value(rules: Rules, view: View, memory: Memory, node: int, length: int) -> int:
    aims, routes, held = memory.aims, view.routes, view.snapshots[view.active]
    tokens, heart, new = (
        routes.tokens[node],
        routes.prizes[node] & r.HEART != 0,
        routes.prizes[node] & ~r.HEART & ~held,
    )
    value = _token_value(view, aims, tokens)
    if ends_game(rules, held | new):
        value += ALWAYS * memory.is_winning
        new = new if memory.is_winning else rest(new)
    value += aims.heart * heart + aims.snapshot * size(new) * (view.last_turns_cause == p.PLAYING)
    if routes.kind[node] == r.BOARD:
        is_late = view.last_turns_cause != p.PLAYING
        return value + (boarding_points(rules, view, held | new) << UNIT_BITS if is_late else aims.board)
    if routes.kind[node] == r.CAVE_MOUTH:
        onward = aims.cave_step * (length - routes.steps[node])
        return value + onward + _cave_value(rules, view, aims, (tokens, held | new, heart))
    return value + standing_value(rules, view, aims, routes.space[node], (tokens, held | new, heart))


@kernel
def best_route(rules: Rules, view: View, memory: Memory, length: int) -> int:
    """The best node at which a move of this length can end, ranked."""
    best, required = ranked(NO_VALUE, 0), r.required_steps(view.routes, length)
    for node in range(view.routes.nodes):
        if r.can_end(view.routes, node, required):
            best = max(best, ranked(route_value(rules, view, memory, node, length), node))
    return best
