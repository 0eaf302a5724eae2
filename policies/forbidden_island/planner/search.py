"""Find the active pawn's best route through the rest of its turn, by dynamic programming.

A route's value is the sum of the gains of its tasks (shorings, gifts, captures and navigations), plus the
value of the tile on which it ends. The search works backward from the last action. With n actions left, a
route from a tile does some tasks there, and then ends, or moves and goes on by a best route with the rest.

A turn may have one air move: a flight, which usually takes an action, or a lift, which does not.
So the search has two layers, one for before that move and one for after it.

A route is packed into one integer. From the high bits down, it holds its value, the set of its tasks, and a
step. So `max` compares routes by their values, and carries the rest along.
"""

from islandsim.policies.arithmetic import ranked
from islandsim.policies.forbidden_island.planner import memory as m
from islandsim.policies.forbidden_island.planner.memory import Candidates, Memory, Tasks
from islandsim.simulator.compiler.intrinsics import short_range
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.bits import bit, bit_if, first, first_n, has, members, without_lowest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import active_traits, move_reach
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

_TASKS_SHIFT = 8
_VALUE_SHIFT = _TASKS_SHIFT + m.MAX_TASKS + 1
_STEP_MASK = (1 << _TASKS_SHIFT) - 1
_BY_AIR, _STAY = 64, 128  # a step is a tile to walk to, _BY_AIR plus a tile, or _STAY
_NO_ROUTE = -(1 << 63)
_MOVE_COST = 1 << _VALUE_SHIFT  # the smallest unit of value. Each move costs it, so no pawn moves in vain
_USUAL_EXITS = 4  # a tile has at most this many exits, except for the explorer and the diver


@inlined
def find_reach(rules: Rules, state: State, memory: Memory, air_move: int) -> None:
    """Fill in the active pawn's air move, how far it can walk, and the exits of the tiles it may leave."""
    routes = memory.routes
    seat, traits = state.active, active_traits(rules, state)
    routes.air_move = air_move
    routes.air_cost = traits.flight_cost if air_move == e.FLY else 0
    routes.within[1] = 0  # in case no action is left
    reached = frontier = routes.within[state.actions_left] = bit(state.pawn[seat])
    for actions in range(state.actions_left - 1, -1, -1):
        found = 0
        for tile in members(frontier):
            routes.exits[tile] = move_reach(rules, state, traits, tile)
            found |= routes.exits[tile]
        frontier = found & ~reached
        reached = routes.within[actions] = reached | found
    if routes.air_move != m.NO_AIR_MOVE:
        for tile in members(state.land & ~routes.within[1]):
            routes.exits[tile] = move_reach(rules, state, traits, tile)


@inlined
def actions_on_arrival(state: State, memory: Memory, tiles: int) -> int:
    """The most actions that the active pawn can have left on reaching one of `tiles`, after `find_reach`."""
    routes = memory.routes
    on_foot = 0
    for actions in range(1, state.actions_left + 1):
        on_foot += 1 if routes.within[actions] & tiles else 0
    by_air = state.actions_left - routes.air_cost
    return on_foot if routes.air_move == m.NO_AIR_MOVE else max(on_foot, by_air)


@inlined
def nearest_tile(state: State, memory: Memory, tiles: int) -> int:
    """One of `tiles` to which the active pawn can walk in the fewest actions, or else any of them."""
    nearest = tiles
    for actions in range(1, state.actions_left + 1):
        on_foot = memory.routes.within[actions] & tiles
        nearest = on_foot if on_foot else nearest
    return first(nearest)


@inlined
def _rank_tasks(candidates: Candidates, tasks: Tasks) -> None:
    """Copy the best candidates into `tasks`. A task's number is how many candidates are better."""
    tasks.shorings = 0
    for tile in range(p.MAX_TILES):
        tasks.at[tile] = bit(m.NO_TASK)
    for candidate in range(candidates.count):
        rank = ranked(candidates.gain[candidate], candidate)
        tiles = candidates.tiles[candidate]
        task = 0
        for other in range(candidates.count):
            task += 1 if ranked(candidates.gain[other], other) > rank else 0
        if task < m.MAX_TASKS:
            tasks.gain[task], tasks.move[task] = candidates.gain[candidate], candidates.move[candidate]
            tasks.shorings |= bit_if(e.kind_of(candidates.move[candidate]) == e.SHORE, task)
            for tile in range(p.MAX_TILES):  # all of them, so that the loop is vectorised
                tasks.at[tile] |= has(tiles, tile) << task


@inlined
def _tasks_of(route: int) -> int:
    return (route >> _TASKS_SHIFT) & first_n(m.MAX_TASKS)


@inlined
def _with_task(tasks: Tasks, route: int, task: int) -> int:
    """The route with a task and its gain added. NO_TASK adds nothing."""
    task_bit = bit(task) & first_n(m.MAX_TASKS)
    return (route + (tasks.gain[task] << _VALUE_SHIFT)) | (task_bit << _TASKS_SHIFT)


@inlined
def _route_by_staying(tasks: Tasks, route: int, tile: int, tiles_per_action: int) -> int:
    """The route from `tile` with one more action before it, spent on the best task there that it lacks.

    If that task is a shoring, an engineer does the next best shorings in the same action.
    """
    undone = tasks.at[tile] & ~_tasks_of(route)
    route = _with_task(tasks, route, first(undone))
    more = (without_lowest(undone) & tasks.shorings) if has(tasks.shorings, first(undone)) else 0
    for _ in range(tiles_per_action - 1):
        route = _with_task(tasks, route, first(more | bit(m.NO_TASK)))
        more = without_lowest(more)
    return route


@inlined
def _route_by_walking(routes_from: Ints, exits: int) -> int:
    """The best route that starts with a move to one of `exits`.

    The exits are tried four at a time, padded with NO_TILE, since a loop over them would mispredict.
    """
    best = _NO_ROUTE + _MOVE_COST
    while True:
        for _ in range(_USUAL_EXITS):
            best = max(best, routes_from[first(exits | bit(m.NO_TILE))])
            exits = without_lowest(exits)
        if not exits:
            return best - _MOVE_COST


@inlined
def _route_with_tasks(
    memory: Memory, layer: int, tile: int, actions: int, leaving: int, tiles_per_action: int
) -> int:
    """The best route from `tile` that does any number of tasks there, and then leaves.

    `leaving` is the best that does none. The step of the result is the number of actions left on leaving.
    """
    after_tasks = memory.routes.after_tasks
    best = after_tasks[layer, tile, actions] = (leaving & ~_STEP_MASK) | actions
    for left in short_range(actions):
        route = _route_by_staying(memory.tasks, after_tasks[layer, tile, left], tile, tiles_per_action)
        after_tasks[layer, tile, left] = route
        best = max(best, route)
    return best


@inlined
def _fill_layer(
    memory: Memory, layer: int, actions: int, tiles: int, by_air: int, tiles_per_action: int
) -> int:
    """Find the best route from each of `tiles`, in this layer and with `actions` left.

    `by_air` is the best route that starts with an air move, which can be taken from any tile. Returns the
    best of the routes found, with an air move to its tile as its first step.
    """
    routes = memory.routes
    best = routes.best[layer, actions, m.NO_TILE] = _NO_ROUTE
    for tile in members(tiles):
        if actions:
            route = _route_by_walking(routes.best[layer, actions - 1], routes.exits[tile])
        else:
            route = (routes.end_value[layer, tile] << _VALUE_SHIFT) | _STAY
        routes.leaving[layer, tile, actions] = route = max(route, by_air)
        route = _route_with_tasks(memory, layer, tile, actions, route, tiles_per_action)
        routes.left_on_leaving[layer, actions, tile] = route & _STEP_MASK
        route = (route & ~_STEP_MASK) | tile  # from here on its step is the one that leads to this tile
        routes.best[layer, actions, tile] = route
        best = max(best, route)
    return best + _BY_AIR - 2 * _MOVE_COST  # costs two moves, so that a step on foot is preferred


@inlined
def _search(rules: Rules, state: State, memory: Memory) -> None:
    """Fill both layers. A flight needs an action left, even if it takes none; a lift may follow the last."""
    routes = memory.routes
    tiles_per_action = active_traits(rules, state).shore_tiles
    has_air_move = routes.air_move != m.NO_AIR_MOVE
    for actions in range(state.actions_left + 1):
        by_air = _NO_ROUTE
        if has_air_move and actions >= routes.air_cost:
            left = actions - routes.air_cost
            by_air = _fill_layer(memory, m.AFTER_AIR_MOVE, left, state.land, _NO_ROUTE, tiles_per_action)
        by_air = _NO_ROUTE if routes.air_move == e.FLY and not actions else by_air
        _fill_layer(memory, m.BEFORE_AIR_MOVE, actions, routes.within[actions], by_air, tiles_per_action)


@inlined
def _append_move(plan: m.Plan, move: int) -> None:
    plan.moves[plan.length] = move
    plan.length += 1


@inlined
def _append_tasks(memory: Memory, route: int, tile: int, actions: int, tiles_per_action: int) -> None:
    """Add to the plan the tasks that fill some actions on `tile`, before the rest of a route.

    A task that is not a shoring changes the gains, so it comes first and ends the plan.
    """
    tasks, plan = memory.tasks, memory.plan
    length_on_arrival = plan.length
    for _ in range(actions):
        longer = _route_by_staying(tasks, route, tile, tiles_per_action)
        done, route = _tasks_of(longer ^ route), longer
        if done & ~tasks.shorings:
            plan.length, plan.is_complete = length_on_arrival, False
            _append_move(plan, tasks.move[first(plan.tasks & tasks.at[tile] & ~tasks.shorings)])
            return
        move = 0
        for task in members(done):
            move |= tasks.move[task]  # an engineer's shorings merge into one move
        if done:
            _append_move(plan, move)


@inlined
def _write_plan(state: State, memory: Memory, tiles_per_action: int) -> None:
    """Follow the best route's steps and write down its moves, as far as a task that is not a shoring."""
    routes, plan = memory.routes, memory.plan
    layer, actions, tile = m.BEFORE_AIR_MOVE, state.actions_left, state.pawn[state.active]
    plan.tasks = _tasks_of(routes.best[layer, actions, tile])
    plan.value = routes.best[layer, actions, tile] >> _VALUE_SHIFT
    while True:
        left = routes.left_on_leaving[layer, actions, tile]
        route = routes.leaving[layer, tile, left]
        if plan.is_complete:
            _append_tasks(memory, route, tile, actions - left, tiles_per_action)
        step = route & _STEP_MASK
        if step == _STAY:
            plan.end, plan.has_air_move = tile, layer == m.AFTER_AIR_MOVE
            return
        stem, destination = (routes.air_move, step - _BY_AIR) if step >= _BY_AIR else (e.MOVE, step)
        if plan.is_complete and destination != tile:
            _append_move(plan, e.on_tile(stem, destination))
        layer = layer if stem == e.MOVE else m.AFTER_AIR_MOVE
        actions, tile = left - (1 if stem == e.MOVE else routes.air_cost), destination


@inlined
def route_captures(memory: Memory) -> bool:
    """Whether the best route has a capture among its tasks."""
    tasks = memory.plan.tasks & ~memory.tasks.shorings
    while tasks and e.kind_of(memory.tasks.move[first(tasks)]) != e.CAPTURE:
        tasks = without_lowest(tasks)
    return tasks != 0


@kernel
def plan_turn(rules: Rules, state: State, memory: Memory) -> None:
    """Make the best plan for the candidates and end values that `evaluate_turn` has left in memory."""
    plan = memory.plan
    plan.turn = state.turn_number
    plan.length = plan.played = 0
    plan.is_complete = True
    _rank_tasks(memory.candidates, memory.tasks)
    _search(rules, state, memory)
    _write_plan(state, memory, active_traits(rules, state).shore_tiles)
