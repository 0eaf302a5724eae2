"""What a route is worth: what it picks up, and where it leaves the pawn."""

import numpy as np

from islandsim.policies.arithmetic import NO_VALUE, UNIT, UNIT_BITS, ranked, scaled
from islandsim.policies.fireball_island.tactics.aims import ALWAYS, Aims, Memory, boarding_points, ends_game
from islandsim.simulator.bits import first, rest, size
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import routes as r
from islandsim.simulator.fireball_island.rules import FAR, Rules
from islandsim.simulator.fireball_island.state import View
from islandsim.simulator.jit import inlined, kernel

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
