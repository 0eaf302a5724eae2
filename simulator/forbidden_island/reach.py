"""Where pawns can go and what they can shore up."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import below, first, members, only, rest
from islandsim.simulator.forbidden_island.pieces import DIVER, ENGINEER, EXPLORER, PILOT
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

_FORWARD_DIRECTIONS = 2  # see layouts.DIRECTIONS


@inlined
def neighbours(rules: Rules, ability: int, tile: int) -> int:
    return rules.surrounding[tile] if ability == EXPLORER else rules.adjacent[tile]


@inlined
def adjacent_to_any(rules: Rules, tiles: int) -> int:
    found = 0
    for tile in members(tiles):
        found |= rules.adjacent[tile]
    return found


@kernel
def _turning_dives(rules: Rules, water: int, tile: int) -> int:
    reached = rules.adjacent[tile]
    passed = only(tile)
    while reached & water & ~passed:
        through = first(reached & water & ~passed)
        passed |= only(through)
        reached |= rules.adjacent[through]
    return reached & ~only(tile)


@kernel
def _straight_dives(rules: Rules, water: int, tile: int) -> int:
    """Each line as far as its first dry tile. Tile numbers only rise, or only fall, along a line."""
    reached = 0
    for direction in range(_FORWARD_DIRECTIONS):
        ahead = rules.line[tile, direction]
        dry = ahead & ~water
        reached |= ahead & (dry ^ (dry - 1))
        behind = rules.line[tile, direction + _FORWARD_DIRECTIONS]
        dry = behind & ~water
        while rest(dry):
            dry = rest(dry)
        reached |= behind & -dry if dry else behind
    return reached


@inlined
def steps(rules: Rules, state: State, ability: int, tile: int) -> int:
    """Where one move action leads from `tile`."""
    if ability != DIVER:
        return neighbours(rules, ability, tile) & state.land
    water = state.flooded | ~state.land
    if rules.diver_turns:
        return _turning_dives(rules, water, tile) & state.land
    return _straight_dives(rules, water, tile) & state.land


@kernel
def navigated_reach(rules: Rules, state: State, seat: int) -> int:
    """Where the navigator can move the pawn in `seat` with one action."""
    ability = state.ability[seat]
    wades = ability == DIVER and not rules.navigated_diver_dives
    reached = frontier = only(state.pawn[seat])
    for _ in range(rules.navigator_steps):
        found = 0
        while frontier:
            tile = first(frontier)
            found |= rules.adjacent[tile] if wades else steps(rules, state, ability, tile)
            frontier = rest(frontier)
        frontier = found & ~reached
        reached |= found
    return reached & state.land & ~only(state.pawn[seat])


@kernel
def swim_reach(rules: Rules, state: State, seat: int) -> int:
    """Where the pawn in `seat` could swim if its tile were sunk."""
    tile, ability = state.pawn[seat], state.ability[seat]
    land = state.land & ~only(tile)
    if ability == PILOT:
        return land
    reached = neighbours(rules, ability, tile)
    if ability == DIVER:
        while land and not reached & land:
            reached |= adjacent_to_any(rules, reached)
    return reached & land


@inlined
def within_arm(rules: Rules, ability: int, tile: int) -> int:
    """The tiles that a pawn on `tile` could shore up, were they flooded."""
    return neighbours(rules, ability, tile) | only(tile)


@inlined
def tiles_per_shoring(rules: Rules, ability: int) -> int:
    return rules.engineer_tiles if ability == ENGINEER else 1


@inlined
def can_fly(rules: Rules, state: State) -> bool:
    return state.ability[state.active] == PILOT and state.flights_used < rules.pilot_flights


@inlined
def pawns_on(state: State, tile: int) -> int:
    """The set of seats whose pawns stand on `tile`."""
    seats = 0
    for seat in range(len(state.pawn)):
        seats |= (state.pawn[seat] == tile) << seat
    return seats & below(state.players)


@kernel
def drowning(rules: Rules, state: State) -> int:
    """The set of swimmers with nowhere to swim."""
    seats, waiting = 0, state.swimmers
    while waiting:
        if not swim_reach(rules, state, first(waiting)):
            seats |= only(first(waiting))
        waiting = rest(waiting)
    return seats
