"""Island shapes. A tile's number is its place in the reading order of its layout."""

import re

from islandsim.simulator.config.names import match
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island.pieces import MAX_TILES, MIN_TILES

LAYOUTS = {
    "classic": "..##../.####./######/######/.####./..##..",
    "treasure-island": "##...##/.#####./..###../..###../.#####./##...##",
    "island-of-shadows": "######/######/######/######",
    "volcano-island": "#####/#####/##.##/#####/#####",
    "island-of-death": "..###../#######/.#####./..###../..###../..###..",
    "bay-of-gulls": "...##.../...##.../#..##..#/########/.######./...##...",
    "bone-island": ".##..##./########/########/.##..##.",
    "coral-reef": ".##..../####.../######./.######/...####/....##.",
    "skull-island": "######/#.##.#/######/.####./.####.",
    "bridge-of-horrors": "###...####/##########/####...###",
    "atoll-of-decisions": "..###../.##.##./##...##/#.....#/##...##/.##.##./..###..",
    "arch-of-fate": "...###.../..#####../.###.###./###...###/##.....##",
}
# (row, column) steps. The first two lead to later tiles in reading order, the last two to earlier ones.
DIRECTIONS = ((0, 1), (1, 0), (0, -1), (-1, 0))
DIAGONALS = ((1, 1), (1, -1), (-1, 1), (-1, -1))

Spot = tuple[int, int]


def spots(layout: str) -> list[Spot]:
    """The (row, column) of each tile of a named or drawn layout."""
    rows = LAYOUTS.get(layout, layout).split("/")
    return [(row, column) for row, text in enumerate(rows) for column, mark in enumerate(text) if mark == "#"]


def _is_connected(places: list[Spot]) -> bool:
    unreached, frontier = set(places[1:]), places[:1]
    while frontier:
        row, column = frontier.pop()
        neighbours = unreached & {(row + down, column + right) for down, right in DIRECTIONS}
        unreached -= neighbours
        frontier += neighbours
    return not unreached


def checked_layout(text: str) -> str:
    """A layout's proper name, or its drawing with rows separated by `/`."""
    if "#" not in text:
        return match("layout", text, LAYOUTS)
    drawing = "/".join(row.strip() for row in re.split(r"[/\n]", text.strip()))
    if stray := re.search(r"[^#./]", drawing):
        raise InputError(f"A layout is drawn with # for a tile and . for sea, not {stray[0]!r}.")
    count = drawing.count("#")
    if not MIN_TILES <= count <= MAX_TILES:
        raise InputError(f"The layout has {count} tiles. Draw {MIN_TILES} to {MAX_TILES}.")
    if not _is_connected(spots(drawing)):
        raise InputError("The layout is in pieces. Join every tile to the rest by a side, not a corner.")
    return drawing
