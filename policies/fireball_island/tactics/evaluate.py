"""Value routes by a policy's goals: what a route collects, plus the value of standing where it ends."""

from islandsim.policies.arithmetic import NO_VALUE, UNIT, ranked, scaled
from islandsim.policies.fireball_island.tactics import outlook
from islandsim.policies.fireball_island.tactics.goals import ALWAYS, Memory
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import size, without_lowest
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import routes
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.rules import SLAB_RANGES, Rules
from islandsim.simulator.fireball_island.state import Node, View

NO_SLABS = 0


@inlined
def is_final_turn(view: View) -> bool:
    """Whether this is the last of the active pawn's last turns."""
    return s.in_last_turns(view) and not view.turns_left[view.active]


@inlined
def boarding_points(rules: Rules, memory: Memory, snapshots: int) -> int:
    """The points for boarding with a set of snapshots, and for the pick from the Maw."""
    return rules.snapshot_points * size(snapshots) + memory.maw_points


@inlined
def _token_value(memory: Memory, slabs: int) -> int:
    """The value of the best token of each of a set of slabs."""
    value = 0
    for colour in range(p.COLOUR_COUNT):
        value += memory.goals.token[colour] * size(slabs & memory.best_slabs[colour])
    return value


@inlined
def _nearby_token_value(rules: Rules, memory: Memory, space: int, passed: int) -> int:
    """The value of the slabs near a space, without those that are emptied by passing a set of slabs."""
    emptied = passed & memory.last_token_slabs
    value = 0
    for index in range(len(SLAB_RANGES)):
        factor = memory.goals.slab_by_range[index]
        if factor:  # training leaves many at 0
            value += factor * _token_value(memory, rules.slabs_within[space, index] & ~emptied)
    return scaled(value // UNIT, memory.goals.nearby_tokens)


@inlined
def _later_boarding_value(rules: Rules, memory: Memory, space: int, snapshots: int) -> int:
    """The points for boarding, times a rough chance of getting to the helipad in the moves that are left."""
    goals = memory.goals
    spare_steps = goals.reach - UNIT * rules.tour_steps[outlook.NO_COLOURS, space]
    chance = max(0, min(UNIT, UNIT // 2 + scaled(spare_steps, goals.chance_for_step)))
    return scaled(chance * boarding_points(rules, memory, snapshots), goals.later_boarding)


@inlined
def _steps_to_heart(rules: Rules, view: View, space: int) -> int:
    """The distance to the Heart, on its space or with a pawn that is on the island."""
    holder = view.heart_holder
    return int(rules.travel[space, rules.heart_space if holder == p.NOBODY else s.whereabouts(view, holder)])


@kernel
def space_value(rules: Rules, view: View, memory: Memory, space: int, passed: int, items: int) -> int:
    """The value of standing on a space: how near it is to the goals, less the risk from marbles.

    `passed` is the set of slabs on the way there. `items` is the set of snapshots then held, with HEART if
    the Heart was taken on the way.
    """
    goals, snapshots = memory.goals, items & ~routes.HEART
    value = -goals.caution * rules.exposure[space] // p.CERTAIN
    if is_final_turn(view):
        return value
    value += _nearby_token_value(rules, memory, space, passed)
    if goals.heart_step_cost and not items & routes.HEART:
        value -= goals.heart_step_cost * _steps_to_heart(rules, view, space)
    if goals.later_boarding:
        value += _later_boarding_value(rules, memory, space, snapshots)
    if goals.tour_step_cost:
        tour = goals.tour & ~s.colours_of(snapshots & ~view.snapshots[view.seat])
        value -= goals.tour_step_cost * outlook.tour_length(rules, view, tour, space)
    return value


@kernel
def mean_cave_value(rules: Rules, view: View, memory: Memory, items: int) -> int:
    """The mean of `space_value` over the caves. Many routes end in a cave, so the last result is kept."""
    if memory.cave_items != items:
        total = 0
        for cave in range(rules.cave_count):
            total += space_value(rules, view, memory, rules.cave_space[cave], NO_SLABS, items)
        memory.cave_items = items
        memory.cave_value = total // rules.cave_count
    return memory.cave_value


@inlined
def _calls_helicopter(rules: Rules, view: View, node: Node, snapshots: int) -> bool:
    """Whether a route that ends at this node begins the last turns, by reaching the helipad."""
    is_home = node.space == rules.helipad and snapshots == s.every_snapshot(view)
    return is_home and routes.begins_last_turns(rules, p.HELIPAD_CALL) and not s.in_last_turns(view)


@kernel
def route_value(rules: Rules, view: View, memory: Memory, number: int, length: int) -> int:
    """The value of ending a move of `length` steps at a node of the tree of routes."""
    goals, node, held = memory.goals, view.routes.node[number], view.snapshots[view.seat]
    heart = node.items & routes.HEART
    new_snapshots = node.items & ~routes.HEART & ~held
    value = _token_value(memory, node.slabs) + (max(goals.heart, 0) if heart else 0)
    if new_snapshots and outlook.ends_game(rules, view, held | new_snapshots):
        if outlook.lead(rules, view, 0, 0) > 0:
            value += ALWAYS
        else:
            new_snapshots = without_lowest(new_snapshots)  # a player who is behind leaves the last one
    snapshots = held | new_snapshots
    if not s.in_last_turns(view):
        value += goals.snapshot * size(new_snapshots)
    if node.kind == routes.BOARD:
        return value + (
            UNIT * boarding_points(rules, memory, snapshots) if s.in_last_turns(view) else goals.board
        )
    if node.kind == routes.CAVE_MOUTH:
        value += goals.cave_step * (length - node.steps)
        return value + mean_cave_value(rules, view, memory, snapshots | heart)
    if _calls_helicopter(rules, view, node, snapshots):
        return value + goals.board - UNIT  # nearly as good, or as bad, as boarding at once
    return value + space_value(rules, view, memory, node.space, node.slabs, snapshots | heart)


@kernel
def best_route(rules: Rules, view: View, memory: Memory, length: int) -> int:
    """The best end for a move of `length` steps, as its value and its node packed by `ranked`."""
    required = routes.required_steps(view.routes, length)
    best = ranked(NO_VALUE, 0)
    for number in range(view.routes.node_count):
        if routes.can_end(view.routes.node[number], length, required):
            best = max(best, ranked(route_value(rules, view, memory, number, length), number))
    return best
