"""The shapes of the island: the named layouts, and the check of a designer's own.

A layout is drawn in rows from top to bottom, separated by `/`, with `#` for a tile and `.` for open sea. The
tiles are numbered from 0 in reading order.
"""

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
# Steps as (rows, columns): right, down, left, up.
DIRECTIONS = ((0, 1), (1, 0), (0, -1), (-1, 0))
DIAGONALS = ((1, 1), (1, -1), (-1, 1), (-1, -1))
_HOW_TO_DRAW = "Use # for a tile and . for sea, as in ..##.. for the top row of the classic island."

Coordinates = tuple[int, int]  # a row and a column


def tile_coordinates(layout: str) -> list[Coordinates]:
    """The row and column of each tile of a layout, which is given by its name or as a drawing."""
    rows = LAYOUTS.get(layout, layout).split("/")
    return [(row, column) for row, text in enumerate(rows) for column, mark in enumerate(text) if mark == "#"]


def is_connected(places: list[Coordinates]) -> bool:
    """Whether every tile can be reached from the first by steps to adjacent tiles."""
    unreached, frontier = set(places[1:]), places[:1]
    while frontier:
        row, column = frontier.pop()
        neighbours = unreached & {(row + down, column + right) for down, right in DIRECTIONS}
        unreached -= neighbours
        frontier += neighbours
    return not unreached


def _is_shaped_by_spaces(rows: list[str]) -> bool:
    """Whether the indentation of a drawing's rows may be meant as sea."""
    drawn = [row.rstrip() for row in rows if row.strip()]
    indents = {len(row) - len(row.lstrip()) for row in drawn}
    is_full_grid = any("." in row for row in drawn) and len({len(row.lstrip()) for row in drawn}) == 1
    return len(indents) > 1 and not is_full_grid


def checked_layout(text: str) -> str:
    """A layout as a user typed it, in its standard form: a proper name, or a drawing on one line.

    Raises InputError for an unknown name, or a drawing that cannot be played on.
    """
    rows = re.split(r" / |[/\n]", text)
    if "#" not in text and sum(bool(row.strip()) for row in rows) <= 1:
        return match("layout", text, LAYOUTS)
    drawing = "/".join(row.strip() for row in rows).strip("/")
    if stray := re.search(r"[^#./]", drawing):
        raise InputError(f"The layout has {stray[0]!r}. {_HOW_TO_DRAW}")
    if _is_shaped_by_spaces(rows):
        raise InputError(f"The layout's rows are indented unevenly, and a space is not sea. {_HOW_TO_DRAW}")
    count = drawing.count("#")
    if not MIN_TILES <= count <= MAX_TILES:
        raise InputError(f"The layout has {count} tiles. Draw {MIN_TILES} to {MAX_TILES}.")
    if not is_connected(tile_coordinates(drawing)):
        raise InputError("The layout is in pieces. Join every tile to the rest by a side, not a corner.")
    return drawing
