"""Greedy's search for the best use of the turn: list the tasks, then find the best route past them.

A *task* is something to spend an action on, other than moving: a shoring, or a *team task* (a gift, a
capture or a navigation). `list_tasks` values them all.

`plan_route` then searches breadth first from the pawn's tile, and keeps one route to each tile. A *frontier*
is the set of tiles that are first reached with the same number of moves. A route is worth its best tasks, as
many as it leaves actions for, plus the value of standing on its last tile, less a cost for each move.

This is greedy's hottest code, so its loops avoid branches that a CPU could not predict.
"""

from islandsim.policies.arithmetic import NO_VALUE, factor_if, ranked, scaled, unranked, value_if
from islandsim.policies.forbidden_island.greedy import evaluate
from islandsim.policies.forbidden_island.greedy import memory as m
from islandsim.policies.forbidden_island.greedy.memory import Memory, Routes, Tasks
from islandsim.policies.forbidden_island.greedy.weights import MAX_POINTS, Weights
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, bit_if, first, first_n, members, without_lowest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island import reach
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

_Ranks = tuple[int, int, int]  # the ranks of a route's TASKS_PER_ROUTE best tasks, the best first
# A move seldom brings more tasks than this into reach. Taking this many at a time, padded with NO_TASK, makes
# a loop that nearly always runs once, which a CPU predicts.
_TASKS_PER_PASS = 3


@inlined
def tasks_at(rules: Rules, state: State, tasks: Tasks, tile: int) -> int:
    """The set of tasks that the active player could do from `tile`."""
    shorings = reach.active_traits(rules, state).shore_reach[tile] & state.flooded
    return shorings | tasks.team_at[tile] | tasks.anywhere


@inlined
def best_task(tasks: Tasks, candidates: int) -> int:
    """The most valuable of a set of tasks."""
    best = 0
    for task in members(candidates):
        best = max(best, tasks.rank[task])
    return unranked(best)[1]


@inlined
def _add_team_task(tasks: Tasks, move: int, value: int) -> int:
    """List a team task. Returns the task as a set of one, or 0 if it is worthless or the list is full."""
    if value <= 0 or tasks.team_count == m.MAX_TEAM_TASKS:
        return 0
    task = m.FIRST_TEAM_TASK + tasks.team_count
    tasks.team_move[tasks.team_count] = move
    tasks.rank[task] = ranked(min(value, MAX_POINTS), task)
    tasks.team_count += 1
    return bit(task)


@inlined
def _add_card_tasks(rules: Rules, state: State, w: Weights, memory: Memory, treasure: int) -> None:
    """List the capture of this treasure, or else a gift of each card that its best receiver can use."""
    tasks = memory.tasks
    cards = state.hand[state.active, treasure]
    value, receiver = unranked(memory.goals.best_gift[treasure])
    if cards >= rules.cards_to_capture:
        capture = _add_team_task(tasks, e.pack(e.CAPTURE, 0, treasure), w.capture + 1)
        for shrine in members(state.shrines[treasure]):
            tasks.team_at[shrine] |= capture
    elif value:
        for _ in range(evaluate.cards_to_give(rules, cards, state.hand[receiver, treasure])):
            gift = _add_team_task(tasks, e.pack(e.GIVE, receiver, treasure), value)
            tasks.team_at[state.pawn[receiver]] |= gift
            tasks.anywhere |= gift if reach.active_traits(rules, state).ability == p.MESSENGER else 0


@kernel
def _add_navigations(rules: Rules, state: State, w: Weights, memory: Memory) -> None:
    """List the best navigation of each other pawn."""
    for seat in members(first_n(state.players) & ~bit(state.active)):
        evaluate.find_goals(rules, state, w, memory, seat)
        tiles = reach.navigated_reach(rules, state, seat)
        tile, gain = evaluate.best_tile(rules, state, w, memory, seat, tiles)
        move = e.on_tile(e.pack(e.NAVIGATE, seat, 0), tile)
        memory.tasks.anywhere |= _add_team_task(memory.tasks, move, scaled(max(gain, 0), w.navigate))


@kernel
def list_tasks(rules: Rules, state: State, w: Weights, memory: Memory) -> None:
    """Fill `memory.tasks`, and leave the active player's goals in `memory.goals`.

    Shorings and captures get one point more than their value, so that they are never worthless.
    """
    tasks = memory.tasks
    tasks.best_shoring = ranked(0, state.landing)
    for tile in members(state.flooded):
        tasks.rank[tile] = ranked(evaluate.shoring_value(rules, state, w, memory, tile) + 1, tile)
        tasks.best_shoring = max(tasks.best_shoring, tasks.rank[tile])
    tasks.team_count = tasks.anywhere = 0
    for tile in range(p.MAX_TILES):
        tasks.team_at[tile] = 0
    if reach.active_traits(rules, state).ability == p.NAVIGATOR:
        _add_navigations(rules, state, w, memory)
    evaluate.find_goals(rules, state, w, memory, state.active)
    for treasure in members(evaluate.useful_treasures(memory.hands, state.active)):
        _add_card_tasks(rules, state, w, memory, treasure)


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
    rules: Rules, state: State, w: Weights, memory: Memory, origin: int, tile: int, actions: int
) -> int:
    """Extend the route to `origin` on to `tile`, with `actions` left for tasks, and return its value."""
    routes = memory.routes
    new = tasks_at(rules, state, memory.tasks, tile) & ~routes.tasks[origin]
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
    shores_several = reach.active_traits(rules, state).shore_tiles > 1
    routes.task_value[tile] = _task_value(ranks, actions, value_if(shores_several, w.second_shoring))
    return routes.task_value[tile] + evaluate.standing_value(rules, state, w, memory, state.active, tile)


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
    for tile in members(frontier):
        steps = reach.move_reach(rules, state, reach.active_traits(rules, state), tile)
        origin = _best_origin(memory.routes, (previous & steps) | sole_origin)
        best = max(best, ranked(_extend_route(rules, state, w, memory, origin, tile, actions), tile))
        beyond |= steps
    return best, beyond


@inlined
def _search_last_frontier(
    rules: Rules, state: State, w: Weights, memory: Memory, previous: int, frontier: int
) -> int:
    """The best tile of a frontier that leaves no action for a task, ranked by the value of standing there."""
    best = ranked(NO_VALUE, 0)
    for tile in members(frontier):
        best = max(best, ranked(evaluate.standing_value(rules, state, w, memory, state.active, tile), tile))
    end = unranked(best)[1]
    origins = previous & reach.move_reach(rules, state, reach.active_traits(rules, state), end)
    memory.routes.came_from[end] = first(origins if origins else previous)
    return best


@inlined
def _trace_route(state: State, memory: Memory) -> None:
    """Link the tiles of the route to the plan's end, and choose the tasks to do along it."""
    plan, routes = memory.plan, memory.routes
    actions = state.actions_left
    tile = plan.end
    while routes.came_from[tile] != m.ROOT:
        routes.next_tile[routes.came_from[tile]] = tile
        tile = routes.came_from[tile]
        actions -= 1
    plan.is_final = actions <= m.TASKS_PER_ROUTE
    plan.tasks = 0
    for index in range(m.TASKS_PER_ROUTE):
        rank = routes.best_ranks[plan.end, index]
        plan.tasks |= bit_if((rank > 0) & (index < actions), unranked(rank)[1])


@inlined
def _flight_targets(memory: Memory) -> int:
    """The few tiles worth a flight or a lift: the shrine, the partner, and the best tile to shore up."""
    _, tile_to_shore = unranked(memory.tasks.best_shoring)
    return bit(memory.goals.shrine) | bit(memory.goals.partner) | bit(tile_to_shore)


@kernel
def plan_route(rules: Rules, state: State, w: Weights, memory: Memory) -> None:
    """Fill `memory.plan` with the best route for the rest of the turn. `list_tasks` must come first."""
    flights = (_flight_targets(memory) | bit(state.landing)) if reach.can_fly(rules, state) else 0
    previous, frontier = bit(m.ROOT), bit(state.pawn[state.active])
    unseen = state.land
    actions = state.actions_left
    best = ranked(NO_VALUE, 0)
    while frontier and actions:
        end, beyond = _search_frontier(rules, state, w, memory, previous, frontier, actions)
        best = max(best, end + ranked(actions * w.step, 0))
        unseen &= ~frontier
        previous, frontier = frontier, (beyond | flights) & unseen
        actions -= 1
        if flights:  # a pilot who can still fly needs only one move to get anywhere
            unseen = 0
    if frontier:
        best = max(best, _search_last_frontier(rules, state, w, memory, previous, frontier))
    memory.plan.value, memory.plan.end = unranked(best)
    _trace_route(state, memory)


@kernel
def better_by_helicopter(rules: Rules, state: State, w: Weights, memory: Memory) -> int:
    """The best tile to lift the active pawn to, as a set of one. The set is empty if the plan is better."""
    here = state.pawn[state.active]
    to_beat = memory.plan.value - state.actions_left * w.step + evaluate.helicopter_cost(rules, state, w)
    better = 0
    for tile in members(_flight_targets(memory) & ~bit(here)):
        value = _extend_route(rules, state, w, memory, here, tile, state.actions_left)
        better = bit(tile) if value > to_beat else better
        to_beat = max(to_beat, value)
    return better
