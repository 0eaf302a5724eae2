"""Search the active player's routes outward, keeping the best way to each tile."""

from islandsim.policies.forbidden_island.greedy.errands import standing_value
from islandsim.policies.forbidden_island.greedy.jobs import jobs_at
from islandsim.policies.forbidden_island.greedy.memory import JOB_BITS, Jobs, Memory
from islandsim.policies.forbidden_island.greedy.specials import helicopter_price
from islandsim.policies.forbidden_island.greedy.tiles import vital_tiles
from islandsim.policies.forbidden_island.greedy.weights import Weights, scaled
from islandsim.simulator.bits import below, first, only, rest
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import can_fly, steps, tiles_per_shoring
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel

NO_VALUE = -(1 << 60)


@inlined
def _four_best(jobs: Jobs, choice: int) -> tuple[int, int, int, int]:
    """The four highest ranks in a set of jobs, or zeros. A longer turn plans again after those."""
    best, second, third, fourth = 0, 0, 0, 0
    while choice:
        rank = jobs.rank[first(choice)]
        best, rank = max(best, rank), min(best, rank)
        second, rank = max(second, rank), min(second, rank)
        third, rank = max(third, rank), min(third, rank)
        fourth = max(fourth, rank)
        choice = rest(choice)
    return best, second, third, fourth


@inlined
def best_job(jobs: Jobs, choice: int) -> int:
    return _four_best(jobs, choice)[0] & below(JOB_BITS)


@inlined
def _work_value(jobs: Jobs, choice: int, actions: int, doubling: int) -> int:
    """The best jobs that fit the actions; the engineer gets as many again, at the factor `doubling`."""
    best, second, third, fourth = _four_best(jobs, choice if actions else 0)
    done = best + second * (actions > 1) + third * (actions > 2) + fourth * (actions > 3)
    doubled = second if actions == 1 else third * (actions == 2) + fourth * (actions < 4)
    return (done + scaled(doubled, doubling)) >> JOB_BITS


@inlined
def _arrive(
    rules: Rules, state: State, w: Weights, memory: Memory, way: tuple[int, int], actions: int
) -> None:
    """Consider the way from its first tile to its second, with `actions` to spare for jobs."""
    route, (origin, tile) = memory.route, way
    choice = route.jobs[origin] | jobs_at(rules, state, memory.jobs, tile)
    doubling = w.second_shoring * (tiles_per_shoring(rules, state.ability[state.active]) > 1)
    work = _work_value(memory.jobs, choice, actions, doubling)
    better = work > route.work[tile]
    route.came_from[tile] = origin if better else route.came_from[tile]
    route.jobs[tile] = choice if better else route.jobs[tile]
    route.work[tile] = max(work, route.work[tile])


@inlined
def _consider_ends(rules: Rules, state: State, w: Weights, memory: Memory, tiles: int, cost: int) -> bool:
    """Make one of these tiles the route's end if that is better. True if it was."""
    route = memory.route
    before = route.value
    while tiles:
        tile = first(tiles)
        value = route.work[tile] + standing_value(rules, state, w, memory, state.active, tile) - cost
        route.end = tile if value > route.value else route.end
        route.value = max(value, route.value)
        tiles = rest(tiles)
    return route.value > before


@kernel
def _spread(
    rules: Rules, state: State, w: Weights, memory: Memory, ring: int, unseen: int, actions: int
) -> int:
    """Take one step from each tile of `ring`, and return the tiles newly reached."""
    reached, flies = 0, can_fly(rules, state)
    while ring:
        origin = first(ring)
        tiles = unseen if flies else steps(rules, state, state.ability[state.active], origin) & unseen
        reached |= tiles
        while tiles:
            _arrive(rules, state, w, memory, (origin, first(tiles)), actions)
            tiles = rest(tiles)
        ring = rest(ring)
    return reached


@kernel
def _try_helicopter(rules: Rules, state: State, w: Weights, memory: Memory) -> bool:
    """Whether a lift to an errand's tile, or to a flooded vital one, beats the best walk."""
    here, errand, route = state.pawn[state.active], memory.errand, memory.route
    goals = only(errand.shrine) | only(errand.partner) | vital_tiles(state, memory.prices) & state.flooded
    goals = tiles = goals & ~only(here) & ~route.path
    while tiles:
        route.work[first(tiles)] = NO_VALUE
        _arrive(rules, state, w, memory, (here, first(tiles)), state.actions_left)
        tiles = rest(tiles)
    return _consider_ends(rules, state, w, memory, goals, helicopter_price(rules, state, w))


@inlined
def _adopt(state: State, memory: Memory) -> None:
    """Trace the way to the best end, and choose the jobs to do on it."""
    route, actions = memory.route, state.actions_left
    tile, route.path = route.end, 0
    while tile != state.pawn[state.active]:
        route.path |= only(tile)
        route.onward[route.came_from[tile]] = tile
        tile, actions = route.came_from[tile], actions - 1
    route.chosen = 0
    for rank in _four_best(memory.jobs, route.jobs[route.end]):
        route.chosen |= (rank > 0 and actions > 0) << (rank & below(JOB_BITS))
        actions -= 1


@kernel
def plan_route(rules: Rules, state: State, w: Weights, memory: Memory) -> bool:
    """Plan the rest of the turn. True if it should begin with a helicopter to `memory.route.end`."""
    route, here = memory.route, state.pawn[state.active]
    for tile in range(p.MAX_TILES):
        route.work[tile] = NO_VALUE
    route.value, route.jobs[here] = NO_VALUE, 0
    _arrive(rules, state, w, memory, (here, here), state.actions_left)
    ring, unseen, taken = only(here), state.land, 0
    while ring:
        _consider_ends(rules, state, w, memory, ring, taken * w.step)
        if taken == state.actions_left:
            break
        unseen, taken = unseen & ~ring, taken + 1
        ring = _spread(rules, state, w, memory, ring, unseen, state.actions_left - taken)
    _adopt(state, memory)
    can_lift = state.held[p.HELICOPTER] > 0 and state.captured != p.ALL_TREASURES
    return can_lift and _try_helicopter(rules, state, w, memory)
