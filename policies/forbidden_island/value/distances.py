"""Shortest distances over the tiles that have not sunk, for the value network's features.

They are kept in one matrix of bytes, with a column for each tile. For each kind of movement it has a row for
each tile, and then a row for each treasure, which holds the distances from the nearer of its shrines. A row
is one SIMD vector, so the matrix is cheap to work out again after each sinking.
"""

import numpy as np

from islandsim.policies.forbidden_island.value.features import DISTANCES
from islandsim.simulator.compiler.intrinsics import recast
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Array, Ints, Record, array
from islandsim.simulator.compiler.simd import filled, load, minimum, store
from islandsim.simulator.core.bits import bit, bit_if, first, has, members, size, without_lowest
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.layouts import DIRECTIONS
from islandsim.simulator.forbidden_island.reach import adjacent_to_any, traits_of
from islandsim.simulator.forbidden_island.rules import Rules, Traits
from islandsim.simulator.forbidden_island.state import State

# Kinds of movement. A diver passes sunk tiles for free; what it gains by flooded ones is left out.
# A pawn that takes several steps for an action is taken to walk two.
WALKING, DIVING, EXPLORING, RUNNING = range(4)
MOVEMENTS = 4
FIRST_TREASURE = p.MAX_TILES  # within one kind of movement, the treasures' rows start here
ROWS_PER_MOVEMENT = FIRST_TREASURE + p.TREASURE_COUNT
ROW_LENGTH = 64  # MAX_TILES, rounded up to whole SIMD vectors
DISTANT = DISTANCES - 2  # longer distances are stored as this, and a tile that is cut off as one more
_NO_PATH = 63  # longer than any path, and twice it still fits a signed byte


class Distances(Record):
    """The distance matrix of one shape of the island."""

    steps: Array = array(MOVEMENTS * ROWS_PER_MOVEMENT, ROW_LENGTH, of=np.int8)  # by `distance_row` and tile
    land: int  # the `State.land` for which the matrix was worked out
    movement: Ints = array(p.MAX_PLAYERS)  # the kind of movement of each seat
    treasure_paths: Ints = array(p.TREASURE_COUNT)  # the tiles on a shortest walk from shrine to landing


_HALF_ROW = ROW_LENGTH // 2
# The same memory as `Distances.steps`, which must stay the first field. Row n has become rows 2n and 2n + 1.
_AS_HALF_ROWS = np.dtype([("steps", np.int8, (2 * MOVEMENTS * ROWS_PER_MOVEMENT, _HALF_ROW))], align=True)


@inlined
def _movement_of(traits: Traits) -> int:
    """The kind of movement that best describes a role."""
    if traits.steps_per_move > 1:
        return RUNNING
    return DIVING if traits.dives else EXPLORING if traits.diagonals else WALKING


@inlined
def distance_row(movement: int, origin: int) -> int:
    """The row of the distances from `origin`, which is a tile, or FIRST_TREASURE plus a treasure."""
    return movement * ROWS_PER_MOVEMENT + origin


@inlined
def _link_neighbours(rules: Rules, state: State, distances: Distances, movement: int, passable: int) -> None:
    """Start each tile's row with the paths of one step. A step onto a sunk tile costs nothing."""
    no_paths = filled(load(distances.steps, 0), _NO_PATH)
    for tile in range(rules.tile_count):
        row = distance_row(movement, tile)
        beside = (rules.surrounding[tile] if movement == EXPLORING else rules.adjacent[tile]) & passable
        if movement == RUNNING:
            beside |= adjacent_to_any(rules, beside) & passable & ~bit(tile)
        store(distances.steps, row, no_paths)
        distances.steps[row, tile] = 0
        for neighbour in members(beside):
            distances.steps[row, neighbour] = has(state.land, neighbour)


@inlined
def _floyd_warshall(rules: Rules, distances: Distances, first_row: int, passable: int) -> None:
    """Turn the paths of one step into shortest paths, by the Floyd-Warshall algorithm.

    It takes half a row at a time, since most islands need only the first half.
    """
    halves = recast(distances, _AS_HALF_ROWS).steps
    for via in members(passable):
        for half in range(2 if rules.tile_count > _HALF_ROW else 1):
            onward = load(halves, 2 * (first_row + via) + half)
            for row in range(first_row, first_row + rules.tile_count):
                detour = onward + filled(onward, distances.steps[row, via])
                store(halves, 2 * row + half, minimum(load(halves, 2 * row + half), detour))


@kernel
def _fill_rows(rules: Rules, state: State, distances: Distances, movement: int) -> None:
    """Work out all the rows of one kind of movement."""
    first_row = distance_row(movement, 0)
    passable = rules.island if movement == DIVING else state.land
    _link_neighbours(rules, state, distances, movement, passable)
    _floyd_warshall(rules, distances, first_row, passable)
    for row in range(first_row, first_row + rules.tile_count):
        steps = load(distances.steps, row)
        is_cut_off = steps - minimum(steps, filled(steps, _NO_PATH - 1))  # 1 or 0 for each tile
        store(distances.steps, row, minimum(steps, filled(steps, DISTANT)) + is_cut_off)
    for treasure in range(p.TREASURE_COUNT):
        shrines = state.shrines[treasure] & state.land
        shrines |= bit_if(shrines == 0, state.landing)  # a treasure may have none left
        one = load(distances.steps, first_row + first(shrines))
        other = load(
            distances.steps,
            first_row + first(without_lowest(shrines) if without_lowest(shrines) else shrines),
        )
        store(distances.steps, first_row + FIRST_TREASURE + treasure, minimum(one, other))


@inlined
def _find_treasure_paths(rules: Rules, state: State, distances: Distances) -> None:
    """Fill in, for each treasure, the tiles on a shortest walk from its nearer shrine to the landing."""
    for treasure in range(p.TREASURE_COUNT):
        row = distance_row(WALKING, FIRST_TREASURE + treasure)
        shortest = distances.steps[row, state.landing]
        tiles = 0
        for tile in range(rules.tile_count):
            through_tile = distances.steps[row, tile] + distances.steps[state.landing, tile]
            tiles |= bit_if(through_tile == shortest, tile)
        distances.treasure_paths[treasure] = tiles


@kernel
def update_distances(rules: Rules, state: State, distances: Distances) -> None:
    """Work out the distances over the land that is left, for walking and for each movement the team has."""
    distances.land = state.land
    movements = bit(WALKING)
    for seat in range(state.players):
        distances.movement[seat] = _movement_of(traits_of(rules, state, seat))
        movements |= bit(distances.movement[seat])
    for movement in members(movements):
        _fill_rows(rules, state, distances, movement)
    _find_treasure_paths(rules, state, distances)


@inlined
def is_bridge(rules: Rules, state: State, tile: int) -> bool:
    """Whether a tile's neighbours would fall into several groups if it sank.

    The test is local: two neighbours count as joined only by the diagonal tile that touches both.
    """
    sides = unseen = rules.adjacent[tile] & state.land
    corners = rules.surrounding[tile] & ~rules.adjacent[tile]
    touched_once = touched_twice = 0
    for _ in range(len(DIRECTIONS)):  # always all four directions, so that the loop has no branch
        adjacent = rules.adjacent[first(unseen | bit(p.MAX_TILES - 1))]  # any valid tile if none is left
        touched = adjacent if unseen else 0
        touched_twice |= touched_once & touched
        touched_once |= touched
        unseen = without_lowest(unseen)
    # Each corner tile that touches two neighbours joins them, which makes one group fewer.
    return size(sides) - size(touched_twice & corners & state.land) > 1
