"""Distances over the tiles that are left, worked out again after each sinking."""

import numpy as np

from islandsim.policies.forbidden_island.value.features import DISTANCES
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Array, Ints, Record, array
from islandsim.simulator.compiler.simd import filled, load, minimum, store
from islandsim.simulator.core.bits import first, has, only, rest, size
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import neighbours
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

# How a pawn gets about. A diver passes sunk tiles for free; what it gains by flooded ones is left out.
WALKING, DIVING, EXPLORING = range(3)
GAITS = 3
# A gait has a row of distances from each tile, and then from each treasure's nearer shrine.
FIRST_TREASURE = p.MAX_TILES
SOURCES = FIRST_TREASURE + p.TREASURE_COUNT
ROW_LENGTH = 64
DISTANT, CUT_OFF = DISTANCES - 2, DISTANCES - 1
_NO_WAY = 63  # longer than any way, and two of them still fit a byte


class Distances(Record):
    distance: Array = array(GAITS * SOURCES, ROW_LENGTH, of=np.int8)
    land: int  # for which it holds
    ways_home: Ints = array(p.TREASURE_COUNT)  # the tiles on a shortest walk from its shrines to the landing


@inlined
def gait_of(ability: int) -> int:
    return DIVING * (ability == p.DIVER) + EXPLORING * (ability == p.EXPLORER)


@inlined
def source(gait: int, origin: int) -> int:
    """The row of distances from a tile, or from FIRST_TREASURE plus a treasure."""
    return gait * SOURCES + origin


@inlined
def _link_neighbours(rules: Rules, state: State, distances: Distances, ability: int, passable: int) -> None:
    no_ways = filled(load(distances.distance, 0), _NO_WAY)
    for tile in range(rules.tile_count):
        row, beside = source(gait_of(ability), tile), neighbours(rules, ability, tile) & passable
        store(distances.distance, row, no_ways)
        distances.distance[row, tile] = 0
        while beside:
            distances.distance[row, first(beside)] = has(state.land, first(beside))
            beside = rest(beside)


@inlined
def _shorten_ways(rules: Rules, distances: Distances, start: int, passable: int) -> None:
    """Floyd and Warshall's algorithm, on the rows from `start`."""
    while passable:
        via = first(passable)
        onward = load(distances.distance, start + via)
        for row in range(start, start + rules.tile_count):
            by_way_of = onward + filled(onward, distances.distance[row, via])
            store(distances.distance, row, minimum(load(distances.distance, row), by_way_of))
        passable = rest(passable)


@kernel
def _measure(rules: Rules, state: State, distances: Distances, ability: int) -> None:
    start, passable = source(gait_of(ability), 0), rules.island if ability == p.DIVER else state.land
    _link_neighbours(rules, state, distances, ability, passable)
    _shorten_ways(rules, distances, start, passable)
    for row in range(start, start + rules.tile_count):
        steps = load(distances.distance, row)
        # One more than DISTANT where there is no way, and the same elsewhere.
        cut_off = steps - minimum(steps, filled(steps, _NO_WAY - 1))
        store(distances.distance, row, minimum(steps, filled(steps, DISTANT)) + cut_off)
    for treasure in range(p.TREASURE_COUNT):
        tiles = state.shrines[treasure] & state.land
        tiles |= (tiles == 0) << state.landing
        one, other = first(tiles), first(rest(tiles) if rest(tiles) else tiles)
        nearer = minimum(load(distances.distance, start + one), load(distances.distance, start + other))
        store(distances.distance, start + FIRST_TREASURE + treasure, nearer)


@inlined
def _find_ways_home(rules: Rules, state: State, distances: Distances) -> None:
    for treasure in range(p.TREASURE_COUNT):
        whole, tiles = distances.distance[FIRST_TREASURE + treasure, state.landing], 0
        for tile in range(rules.tile_count):
            steps = (
                distances.distance[FIRST_TREASURE + treasure, tile] + distances.distance[state.landing, tile]
            )
            tiles |= only(tile) * (steps == whole)
        distances.ways_home[treasure] = tiles


@kernel
def redraw(rules: Rules, state: State, distances: Distances) -> None:
    distances.land = state.land
    _measure(rules, state, distances, p.NO_ABILITY)
    for seat in range(state.players):
        if gait_of(state.ability[seat]) != WALKING:
            _measure(rules, state, distances, state.ability[seat])
    _find_ways_home(rules, state, distances)


@inlined
def parts_around(rules: Rules, state: State, tile: int) -> int:
    """Into how many groups a tile's neighbours fall without it, if they may join only by its corners."""
    sides, corners = rules.adjacent[tile] & state.land, rules.surrounding[tile] & ~rules.adjacent[tile]
    once, twice, left = 0, 0, sides
    for _ in range(len(rules.line[tile])):
        beside = rules.adjacent[first(left | only(p.MAX_TILES - 1))] * (left != 0)
        twice |= once & beside
        once |= beside
        left = rest(left)
    return size(sides) - size(twice & corners & state.land)
