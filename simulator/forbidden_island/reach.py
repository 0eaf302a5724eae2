"""Where each role can move, swim and shore up. Tiles and seats are given as bit sets.

The functions take an `ability` rather than a role, since the rules can switch a role's ability off.
"""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, bit_if, first, first_n, members, without_lowest
from islandsim.simulator.forbidden_island.pieces import DIVER, ENGINEER, EXPLORER, MAX_PLAYERS, PILOT
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

_FORWARD_DIRECTIONS = 2  # tile numbers rise along the first two `layouts.DIRECTIONS`, and fall along the rest


@inlined
def neighbours(rules: Rules, ability: int, tile: int) -> int:
    """The tiles adjacent to `tile`, sunk or not. The explorer's include the diagonal ones."""
    return rules.surrounding[tile] if ability == EXPLORER else rules.adjacent[tile]


@inlined
def adjacent_to_any(rules: Rules, tiles: int) -> int:
    """The tiles that are adjacent to at least one of `tiles`, sunk or not."""
    found = 0
    for tile in members(tiles):
        found |= rules.adjacent[tile]
    return found


@kernel
def _turning_dives(rules: Rules, water: int, tile: int) -> int:
    """The tiles that the diver reaches from `tile` by any path through the tiles in `water`."""
    reached = rules.adjacent[tile]
    passed = bit(tile)
    while reached & water & ~passed:
        through = first(reached & water & ~passed)
        passed |= bit(through)
        reached |= rules.adjacent[through]
    return reached & ~bit(tile)


@inlined
def _up_to_lowest(line: int, stops: int) -> int:
    """The tiles of `line` that are numbered no higher than any of `stops`."""
    return line & first_n(first(stops) + 1) if stops else line


@inlined
def _down_to_highest(line: int, stops: int) -> int:
    """The tiles of `line` that are numbered no lower than any of `stops`."""
    while without_lowest(stops):
        stops = without_lowest(stops)
    return line & ~first_n(first(stops)) if stops else line


@kernel
def _straight_dives(rules: Rules, water: int, tile: int) -> int:
    """The tiles that the diver reaches from `tile` without turning: each line up to its nearest dry tile."""
    reached = 0
    for direction in range(_FORWARD_DIRECTIONS):
        ahead = rules.line[tile, direction]
        behind = rules.line[tile, direction + _FORWARD_DIRECTIONS]
        reached |= _up_to_lowest(ahead, ahead & ~water) | _down_to_highest(behind, behind & ~water)
    return reached


@inlined
def steps(rules: Rules, state: State, ability: int, tile: int) -> int:
    """The tiles to which one move action leads from `tile`. The diver may pass flooded and sunk tiles."""
    if ability != DIVER:
        return neighbours(rules, ability, tile) & state.land
    water = state.flooded | ~state.land
    if rules.diver_may_turn:
        return _turning_dives(rules, water, tile) & state.land
    return _straight_dives(rules, water, tile) & state.land


@kernel
def navigated_reach(rules: Rules, state: State, seat: int) -> int:
    """The tiles to which the navigator can move the pawn in `seat` with one action.

    Each step is one of that pawn's own moves, except for a diver whom the rules move by steps. That diver
    goes to an adjacent tile each time, and only the last one must not be sunk.
    """
    ability = state.ability[seat]
    is_stepping_diver = ability == DIVER and not rules.navigated_diver_dives
    reached = frontier = bit(state.pawn[seat])
    for _ in range(rules.navigator_steps):
        found = 0
        for tile in members(frontier):
            found |= rules.adjacent[tile] if is_stepping_diver else steps(rules, state, ability, tile)
        frontier = found & ~reached
        reached |= found
    return reached & state.land & ~bit(state.pawn[seat])


@kernel
def swim_reach(rules: Rules, state: State, seat: int) -> int:
    """The tiles to which the pawn in `seat` could swim if its own tile were sunk.

    The pilot flies to any tile that is not sunk, the diver swims to the nearest ones, and the others to a
    neighbouring one.
    """
    tile = state.pawn[seat]
    ability = state.ability[seat]
    land = state.land & ~bit(tile)
    if ability == PILOT:
        return land
    reached = neighbours(rules, ability, tile)
    if ability == DIVER:
        while land and not reached & land:
            reached |= adjacent_to_any(rules, reached)
    return reached & land


@inlined
def shoring_reach(rules: Rules, ability: int, tile: int) -> int:
    """The tiles that a pawn on `tile` could shore up, were they flooded."""
    return neighbours(rules, ability, tile) | bit(tile)


@inlined
def tiles_per_shoring(rules: Rules, ability: int) -> int:
    """The most tiles that one action shores up."""
    return rules.engineer_tiles if ability == ENGINEER else 1


@inlined
def can_fly(rules: Rules, state: State) -> bool:
    """Whether the active player is the pilot, and has a flight left in this turn."""
    return state.ability[state.active] == PILOT and state.flights_used < rules.pilot_flights


@inlined
def pawns_on(state: State, tile: int) -> int:
    """The set of seats whose pawns stand on `tile`."""
    seats = 0
    for seat in range(MAX_PLAYERS):  # empty seats too, since a loop of fixed length is unrolled
        seats |= bit_if(state.pawn[seat] == tile, seat)
    return seats & first_n(state.players)


@kernel
def drowning_seats(rules: Rules, state: State) -> int:
    """The set of seats whose pawns are on a sunk tile and have nowhere to swim."""
    seats = 0
    for seat in members(state.swimmers):
        if not swim_reach(rules, state, seat):
            seats |= bit(seat)
    return seats
