"""Greedy's search for the best use of the turn: the best route past the tasks that task_list.py has valued.

`plan_route` searches breadth first from the pawn's tile, and keeps one route to each tile. A *frontier*
is the set of tiles that are first reached with the same number of moves. A route is worth its best tasks, as
many as it leaves actions for, plus the value of standing on its last tile, less a cost for each move.

This is greedy's hottest code, so its loops avoid branches that a CPU could not predict.
"""

from islandsim.policies.arithmetic import NO_VALUE, factor_if, ranked, scaled, unranked, value_if
from islandsim.policies.forbidden_island.greedy import evaluate
from islandsim.policies.forbidden_island.greedy import memory as m
from islandsim.policies.forbidden_island.greedy.memory import Memory, Routes
from islandsim.policies.forbidden_island.greedy.task_list import tasks_at
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.policies.forbidden_island.special_cards import lift
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, bit_if, first, members, without_lowest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island import reach
from islandsim.simulator.forbidden_island.rules import Rules, Traits
from islandsim.simulator.forbidden_island.state import State

_Ranks = tuple[int, int, int]  # the ranks of a route's TASKS_PER_ROUTE best tasks, the best first
# A move seldom brings more tasks than this into reach. Taking this many at a time, padded with NO_TASK, makes
# a loop that nearly always runs once, which a CPU predicts.
_TASKS_PER_PASS = 3


@inlined
def _insert_rank(ranks: _Ranks, rank: int) -> _Ranks:
    """The highest three of `ranks` and `rank`, in order."""
    best, second, third = ranks
    return max(best, rank), min(best, max(second, rank)), min(second, max(third, rank))


@inlined
def _task_value(ranks: _Ranks, actions: int, extra_factor: int) -> int:
    """The value of the best task for each action, plus that of the next best times `extra_factor`.

    The ranks are summed as they are, since the task numbers in their low bits come to less than a point.
    """
    best, second, third = ranks
    second_factor = factor_if(actions == 1, extra_factor)
    third_factor = value_if(actions != 1, factor_if(actions == 2, extra_factor))
    return unranked(best + scaled(second, second_factor) + scaled(third, third_factor))[0]


@inlined
def _extend_route(
    rules: Rules,
    state: State,
    w: Weights,
    memory: Memory,
    traits: Traits,
    origin: int,
    tile: int,
    actions: int,
) -> int:
    """Extend the route to `origin` on to `tile`, with `actions` left for tasks, and return its value."""
    routes = memory.routes
    new = tasks_at(state, traits, memory.tasks, tile) & ~routes.tasks[origin]
    routes.tasks[tile] = routes.tasks[origin] | new
    routes.came_from[tile] = origin
    ranks = routes.best_ranks[origin, 0], routes.best_ranks[origin, 1], routes.best_ranks[origin, 2]
    while True:
        for _ in range(_TASKS_PER_PASS):
            ranks = _insert_rank(ranks, memory.tasks.rank[first(new | bit(m.NO_TASK))])
            new = without_lowest(new)
        if not new:
            break
    routes.best_ranks[tile, 0], routes.best_ranks[tile, 1], routes.best_ranks[tile, 2] = ranks
    routes.task_value[tile] = _task_value(ranks, actions, value_if(traits.shore_tiles > 1, w.second_shoring))
    return routes.task_value[tile] + evaluate.standing_value(rules, state, w, memory, traits, tile)


@inlined
def _best_origin(routes: Routes, origins: int) -> int:
    """Whichever of the first two `origins` has the route with the better tasks. There are seldom more."""
    one, other = evaluate.first_two(origins)
    return unranked(max(ranked(routes.task_value[one], one), ranked(routes.task_value[other], other)))[1]


@inlined
def _search_frontier(
    rules: Rules, state: State, w: Weights, memory: Memory, previous: int, frontier: int, actions: int
) -> tuple[int, int]:
    """Extend the routes from the previous frontier to this one, where `actions` are left for tasks.

    Returns the best route's value, ranked with its last tile, and the set of tiles one move further on.
    """
    # A lone origin need not be one step away: it may be ROOT, or the tile from which the pilot flies.
    sole_origin = 0 if without_lowest(previous) else previous
    best = ranked(NO_VALUE, 0)
    beyond = 0
    traits = reach.active_traits(rules, state)
    for tile in members(frontier):
        steps = reach.move_reach(rules, state, traits, tile)
        origin = _best_origin(memory.routes, (previous & steps) | sole_origin)
        best = max(best, ranked(_extend_route(rules, state, w, memory, traits, origin, tile, actions), tile))
        beyond |= steps
    return best, beyond


@inlined
def _search_last_frontier(
    rules: Rules, state: State, w: Weights, memory: Memory, previous: int, frontier: int
) -> int:
    """The best tile of a frontier that leaves no action for a task, ranked by the value of standing there."""
    traits = reach.active_traits(rules, state)
    best = ranked(NO_VALUE, 0)
    for tile in members(frontier):
        best = max(best, ranked(evaluate.standing_value(rules, state, w, memory, traits, tile), tile))
    end = unranked(best)[1]
    origins = previous & reach.move_reach(rules, state, traits, end)
    memory.routes.came_from[end] = first(origins if origins else previous)
    return best


@inlined
def _is_good_enough(w: Weights, memory: Memory, end: int, actions: int) -> bool:
    """Whether to settle for the route to `end`, and not try longer ones that leave only so many actions."""
    goals = memory.goals
    pulls = goals.shrine_priority + goals.partner_priority + goals.landing_priority
    lead = memory.routes.task_value[end] - actions * memory.tasks.best_value
    return scaled(lead, w.tasks_over_walk) > pulls


@inlined
def _trace_route(memory: Memory, start: int, actions: int) -> None:
    """Link the tiles of the route to the plan's end, and choose the tasks to do along it."""
    plan, routes = memory.plan, memory.routes
    tile = plan.end
    while tile != start:
        routes.next_tile[routes.came_from[tile]] = tile
        tile = routes.came_from[tile]
        actions -= 1
    plan.is_final = actions <= m.TASKS_PER_ROUTE
    plan.tasks = 0
    for index in range(m.TASKS_PER_ROUTE):
        rank = routes.best_ranks[plan.end, index]
        plan.tasks |= bit_if((rank > 0) & (index < actions), unranked(rank)[1])


@inlined
def flight_targets(memory: Memory) -> int:
    """The few tiles worth a flight or a lift: the shrine, the partner, and the best tile to shore up."""
    _, tile_to_shore = unranked(memory.tasks.best_shoring)
    return bit(memory.goals.shrine) | bit(memory.goals.partner) | bit(tile_to_shore)


@kernel
def plan_route(
    rules: Rules, state: State, w: Weights, memory: Memory, origin: int, start: int, turn_actions: int
) -> None:
    """Fill `memory.plan` with the best route from `start` for some actions. `list_tasks` must come first.

    `origin` is ROOT, or else a tile whose route is in memory, and from which the pawn gets to `start` free.
    """
    can_fly = reach.can_fly(rules, state) and evaluate.flies_like_pilot(reach.active_traits(rules, state))
    flights = (flight_targets(memory) | bit(state.landing)) if can_fly else 0
    previous, frontier = bit(origin), bit(start)
    unseen = state.land & ~previous
    actions = turn_actions
    best = ranked(NO_VALUE, 0)
    while frontier and actions:
        end, beyond = _search_frontier(rules, state, w, memory, previous, frontier, actions)
        best = max(best, end + ranked(actions * w.step, 0))
        unseen &= ~frontier
        previous, frontier = frontier, (beyond | flights) & unseen
        actions -= 1
        if flights:  # a pilot who can still fly needs only one move to get anywhere
            unseen = 0
        if _is_good_enough(w, memory, unranked(best)[1], actions):
            frontier = 0
    if frontier:
        best = max(best, _search_last_frontier(rules, state, w, memory, previous, frontier))
    memory.plan.value, memory.plan.end = unranked(best)
    _trace_route(memory, start, turn_actions)


@kernel
def better_by_helicopter(rules: Rules, state: State, w: Weights, memory: Memory) -> tuple[int, int]:
    """The best lift of the active pawn and any passengers, and by how much it beats the plan; or PASS."""
    here, traits = state.pawn[state.active], reach.active_traits(rules, state)
    to_beat = memory.plan.value - state.actions_left * w.step + evaluate.helicopter_cost(rules, state, w)
    better = best_gain = 0
    for tile in members(flight_targets(memory) & ~bit(here)):
        gain = _extend_route(rules, state, w, memory, traits, here, tile, state.actions_left) - to_beat
        better = tile if gain > best_gain else better
        best_gain = max(best_gain, gain)
    if not best_gain:
        return e.PASS, 0
    places = min(w.passengers, rules.effect_size[p.HELICOPTER] - 1)
    others = evaluate.willing_passengers(rules, state, w, memory, state.active, better, places)[0]
    evaluate.find_goals(rules, state, w, memory, state.active)  # the passengers' goals have replaced these
    return lift(state, bit(state.active) | others, better), best_gain
