"""The best use of a turn at given prices, found backward from its last action.

A way is one integer: its value, then the set of jobs it does, then a step. So `max` picks all three.
"""

from islandsim.policies.arithmetic import ranked
from islandsim.policies.forbidden_island.planner.memory import (
    MAX_JOBS,
    NO_JOB,
    NO_LEAP,
    NO_TILE,
    READY_TO_LEAP,
    WALKING,
    Jobs,
    Memory,
    Offers,
)
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.bits import below, first, has, only, rest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import tiles_per_shoring
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

_JOBS_SHIFT, _VALUE_SHIFT = 8, 8 + MAX_JOBS + 1
_STEP = (1 << _JOBS_SHIFT) - 1
_LEAP_TO, _WORK = 64, 128  # a step is a tile to walk to, _LEAP_TO plus a tile, or _WORK
_NO_WAY = -(1 << 63)
_EFFORT = 1 << _VALUE_SHIFT  # the least cost, so that no pawn moves for nothing
_USUAL_EXITS = 4  # looked at without a branch


@inlined
def _rank_jobs(offers: Offers, jobs: Jobs) -> None:
    jobs.shorings = 0
    for tile in range(p.MAX_TILES):
        jobs.at[tile] = only(NO_JOB)
    for offer in range(offers.count):
        job, rank, tiles = 0, ranked(offers.price[offer], offer), offers.tiles[offer]
        for other in range(offers.count):
            job += ranked(offers.price[other], other) > rank
        if job < MAX_JOBS:
            jobs.price[job], jobs.move[job] = offers.price[offer], offers.move[offer]
            jobs.shorings |= (e.kind_of(offers.move[offer]) == e.SHORE) << job
            for tile in range(p.MAX_TILES):
                jobs.at[tile] |= has(tiles, tile) << job


@inlined
def _jobs_of(way: int) -> int:
    return way >> _JOBS_SHIFT & below(MAX_JOBS)


@inlined
def _with_job(jobs: Jobs, way: int, job: int) -> int:
    return way + (jobs.price[job] << _VALUE_SHIFT) | (only(job) & below(MAX_JOBS)) << _JOBS_SHIFT


@inlined
def _working(jobs: Jobs, way: int, tile: int, shorings: int) -> int:
    """A way with an action put before it, on the best job here that it leaves undone."""
    left = jobs.at[tile] & ~_jobs_of(way)
    way = _with_job(jobs, way, first(left))
    more = rest(left) & jobs.shorings * has(jobs.shorings, first(left))
    for _ in range(shorings - 1):
        way, more = _with_job(jobs, way, first(more | only(NO_JOB))), rest(more)
    return way & ~_STEP | _WORK


@inlined
def _walking(ways: Ints, exits: int) -> int:
    best = _NO_WAY + _EFFORT
    while True:
        for _ in range(_USUAL_EXITS):
            best, exits = max(best, ways[first(exits | only(NO_TILE))]), rest(exits)
        if not exits:
            return best - _EFFORT


@inlined
def _fill(memory: Memory, layer: int, actions: int, tiles: int, leap: int, shorings: int) -> int:
    """The best way on from each of `tiles` with so many actions. Returns the best of them, as a leap."""
    routes, best_of_all = memory.routes, _NO_WAY
    routes.best[layer, actions, NO_TILE] = _NO_WAY
    while tiles:
        tile, tiles = first(tiles), rest(tiles)
        if actions:
            later = routes.best[layer, actions - 1]
            way = max(
                _working(memory.jobs, later[tile], tile, shorings), _walking(later, routes.onward[tile])
            )
        else:
            way = routes.standing[layer, tile] << _VALUE_SHIFT | _WORK
        way = max(way, leap)
        routes.step[layer, actions, tile] = way & _STEP
        routes.best[layer, actions, tile] = way = way & ~_STEP | tile
        best_of_all = max(best_of_all, way)
    return best_of_all + _LEAP_TO - 2 * _EFFORT


@inlined
def _search(rules: Rules, state: State, memory: Memory) -> None:
    routes, shorings = memory.routes, tiles_per_shoring(rules, state.ability[state.active])
    leap = _NO_WAY
    for actions in range(state.actions_left + 1):
        if routes.leap != NO_LEAP and routes.leap != e.FLY:
            leap = _fill(memory, WALKING, actions, state.land, _NO_WAY, shorings)
        _fill(memory, READY_TO_LEAP, actions, routes.within[actions], leap, shorings)
        if routes.leap == e.FLY and actions < state.actions_left:
            leap = _fill(memory, WALKING, actions, state.land, _NO_WAY, shorings)


@inlined
def _work_move(jobs: Jobs, done: int) -> int:
    """One deed, or all the shorings of one action."""
    move = 0
    while done:
        move, done = move | jobs.move[first(done)], rest(done)
    return move


@inlined
def _add_move(memory: Memory, move: int) -> None:
    memory.plan.moves[memory.plan.length] = move
    memory.plan.length += 1


@inlined
def _add_work(memory: Memory, tile: int, done: int, on_arrival: int) -> None:
    """A deed goes before any shoring from the same tile, and the best deed first. It changes the prices."""
    jobs, plan = memory.jobs, memory.plan
    if done & ~jobs.shorings:
        plan.length, plan.is_whole, done = (
            on_arrival,
            False,
            only(first(plan.jobs & jobs.at[tile] & ~jobs.shorings)),
        )
    if done:
        _add_move(memory, _work_move(jobs, done))


@inlined
def _trace(state: State, memory: Memory) -> None:
    """Write the best way down, as far as its first deed: any job but a shoring."""
    routes, plan = memory.routes, memory.plan
    layer, actions, tile, on_arrival = READY_TO_LEAP, state.actions_left, state.pawn[state.active], 0
    plan.jobs = _jobs_of(routes.best[layer, actions, tile])
    while plan.is_whole and (actions or routes.step[layer, 0, tile] != _WORK):
        step = routes.step[layer, actions, tile]
        if step == _WORK:
            done = _jobs_of(routes.best[layer, actions, tile] ^ routes.best[layer, actions - 1, tile])
            _add_work(memory, tile, done, on_arrival)
            actions -= 1
        else:
            stem, goal = (routes.leap, step - _LEAP_TO) if step >= _LEAP_TO else (e.MOVE, step)
            if goal != tile:
                _add_move(memory, e.on_tile(stem, goal))
            layer = layer if stem == e.MOVE else WALKING
            actions, tile, on_arrival = actions - (e.kind_of(stem) != e.LIFT), goal, plan.length


@inlined
def plans_capture(memory: Memory) -> bool:
    deeds = memory.plan.jobs & ~memory.jobs.shorings
    while deeds and e.kind_of(memory.jobs.move[first(deeds)]) != e.CAPTURE:
        deeds = rest(deeds)
    return deeds != 0


@kernel
def plan_turn(rules: Rules, state: State, memory: Memory) -> None:
    """Make the plan that is best at the prices in memory."""
    plan = memory.plan
    plan.turn, plan.length, plan.played, plan.is_whole = state.turn_number, 0, 0, True
    _rank_jobs(memory.offers, memory.jobs)
    _search(rules, state, memory)
    _trace(state, memory)
