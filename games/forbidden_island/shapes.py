"""Draw new shapes for the island at random, measure them, and tell how different two are."""

import math
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import numpy as np

from islandsim.simulator.forbidden_island.layouts import (
    DIRECTIONS,
    LAYOUTS,
    Coordinates,
    is_connected,
    tile_coordinates,
)

TILES = len(tile_coordinates(LAYOUTS["classic"]))
COMPACTNESS = (-1.0, 3.0)  # the range of the log-odds by which a further neighbour makes a place likelier

# By symmetry: the places that must have a tile if (row, column) does, given the last row and column.
SYMMETRIES: dict[str, Callable[[int, int, int, int], set[Coordinates]]] = {
    "none": lambda r, c, _last_r, _last_c: {(r, c)},
    "mirror": lambda r, c, _last_r, last_c: {(r, c), (r, last_c - c)},
    "half-turn": lambda r, c, last_r, last_c: {(r, c), (last_r - r, last_c - c)},
    "two-mirrors": lambda r, c, last_r, last_c: {
        (row, col) for row in (r, last_r - r) for col in (c, last_c - c)
    },
    "quarter-turn": lambda r, c, last, _: {(r, c), (c, last - r), (last - r, last - c), (last - c, r)},
}


def _neighbours(place: Coordinates) -> list[Coordinates]:
    return [(place[0] + down, place[1] + right) for down, right in DIRECTIONS]


def _grown(rng: Random, symmetry: str, rows: int, columns: int) -> set[Coordinates]:
    """Add tiles beside those that there are, each with its images, until there are at least TILES."""
    compactness = rng.uniform(*COMPACTNESS)
    island: set[Coordinates] = set()
    shore = {(rng.randrange(rows), rng.randrange(columns)): 0}  # each empty place's count of neighbours
    while shore and len(island) < TILES:
        [place] = rng.choices(list(shore), [math.exp(compactness * count) for count in shore.values()])
        added = sorted(SYMMETRIES[symmetry](*place, rows - 1, columns - 1))
        island.update(added)
        for row, column in (near for tile in added for near in _neighbours(tile)):
            if 0 <= row < rows and 0 <= column < columns:
                shore[row, column] = shore.get((row, column), 0) + 1
        shore = {place: count for place, count in shore.items() if place not in island}
    return island


def _drawing(island: set[Coordinates]) -> str:
    rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*island, strict=True))
    return "/".join("".join("#" if (row, column) in island else "." for column in columns) for row in rows)


def random_shapes(rng: Random, symmetry: str, size: Coordinates, attempts: int) -> Iterator[str]:
    """Yield connected layouts of the printed tiles, within `size` rows and columns. Some attempts fail."""
    for _ in range(attempts):
        # An odd and an even frame have their axes of symmetry in different places, so both are tried.
        rows, columns = (max(most - rng.randrange(3), 1) for most in size)
        if symmetry == "quarter-turn":
            rows = columns = min(rows, columns)
        island = _grown(rng, symmetry, rows, columns)
        if len(island) == TILES and is_connected(sorted(island)):
            yield _drawing(island)


def measures(layout: str) -> list[float]:
    """What makes a shape easy or hard: its mean walk, its shared sides and corners, and its narrow places."""
    places = np.array(tile_coordinates(layout))
    offsets = np.abs(places[:, None] - places)
    is_adjacent = offsets.sum(axis=2) == 1
    walks = np.where(is_adjacent, 1, np.inf)
    for via in range(len(places)):  # the Floyd-Warshall algorithm
        walks = np.minimum(walks, walks[:, [via]] + walks[via])
    exits = is_adjacent.sum(axis=1)
    return [
        walks.mean(),
        exits.sum(),
        (offsets == 1).all(axis=2).sum(),
        (exits == 1).sum(),
        (exits == 2).sum(),
    ]


def _orientations(places: Any) -> Any:
    """The places as they lie after each turn and reflection."""
    return np.array(
        [one * (down, right) for one in (places, places[:, ::-1]) for down in (1, -1) for right in (1, -1)]
    )


def tiles_apart(layout: str, other: str) -> int:
    """The fewest tiles to move to make one shape of the other, which may be turned, flipped and shifted."""
    own, others = np.array(tile_coordinates(layout)), _orientations(np.array(tile_coordinates(other)))
    shifts = own[:, None] - others[:, None]  # by orientation and pair of tiles: the shift that overlays them
    shifts -= shifts.min()
    span = shifts.max() + 1
    codes = (np.arange(len(others))[:, None, None] * span + shifts[..., 0]) * span + shifts[..., 1]
    return len(own) - int(np.bincount(codes.ravel()).max())
