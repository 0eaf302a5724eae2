"""Draw a board, so that its file can be checked by eye.

One panel shows the paths and what lies on them. The other shows the *lanes*, the chains of spaces that a
marble rolls over, and which lanes it can go on to.
"""

from collections.abc import Iterable, Iterator
from itertools import cycle, pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from islandsim.reports import style
from islandsim.simulator.fireball_island.board import SEA, Board

SPACE_AREA = 95  # of a marker, in square points
REGION_AREA = 2600  # of the tinted disc under a space
REGION_COLOURS = ("#FBF3D5", "#E1EEF8", "#FBE6DF", "#E6F2E0", "#F0E6F4")
PANEL_INCHES = 10.5
ASPECT_LIMITS = (0.35, 1.3)  # of a panel's height over its width
WIDE_ASPECT = 0.75  # below this, one panel goes above the other
TERRAIN_MARKERS = {
    "path": ("o", "white"),
    "sheltered": ("o", "#BFE5D6"),
    "bridge": ("s", "#C9A66B"),
    "ladder": ("P", "#C9A66B"),
    "cave": ("8", style.INK),
    "helipad": ("H", style.SKY),
}
SNAPSHOT_COLOURS = {"red": style.VERMILION, "yellow": "#C8B400", "blue": style.BLUE}
LANE_COLOURS = (style.BLUE, style.VERMILION, style.GREEN, style.PURPLE, "#A87200")
LANE_BENDS = (0.25, -0.25)  # lanes curve to alternate sides, since several can cross the same spaces


def _coordinates(board: Board, spaces: Iterable[str]) -> np.ndarray[Any, Any]:
    """An array with a row (x, y) for each of the named spaces."""
    return np.array([board.spaces[name].at for name in spaces], float).reshape(-1, 2)


def draw_paths(board: Board, ax: Axes, colour: str) -> None:
    """Draw the board's paths as lines, and make the axes a map: to scale, and with no ticks or frame."""
    segments = [_coordinates(board, pair) for path in board.paths for pair in pairwise(path)]
    ax.add_collection(LineCollection(segments, colors=colour, linewidths=1.2, zorder=1))
    ax.set_aspect("equal")
    ax.set_axis_off()
    ax.autoscale_view()


def _label(ax: Axes, text: str, at: Any, points_above: float, **look: Any) -> None:
    offset = (0, points_above)
    ax.annotate(text, at, offset, textcoords="offset points", ha="center", va="center", zorder=6, **look)


def _arrow(ax: Axes, start: Any, end: Any, colour: str, gap: float = 4, **look: Any) -> None:
    """Draw an arrow that stops `gap` points short of each end."""
    arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": gap, "shrinkB": gap, **look}
    ax.annotate("", end, start, arrowprops=arrow, zorder=2)


def _scatter(
    ax: Axes, at: Any, label: str, marker: Any, area: float, fill: str, edge: str = style.INK
) -> None:
    """Draw a marker at each of the points `at`. With no points, the legend gets no entry."""
    if len(at):
        x, y = np.transpose(at)
        ax.scatter(x, y, area, marker=marker, facecolors=fill, edgecolors=edge, label=label, zorder=4)


def _draw_spaces(board: Board, ax: Axes) -> None:
    spaces = board.spaces.values()
    for terrain, (marker, colour) in TERRAIN_MARKERS.items():
        _scatter(ax, _coordinates(board, board.spaces_of(terrain)), terrain, marker, SPACE_AREA * 1.3, colour)
    slabs = [space for space in spaces if space.slab_size]
    _scatter(ax, [space.at for space in slabs], "slab, and its tokens", "D", SPACE_AREA * 1.3, style.ORANGE)
    _scatter(ax, [space.at for space in spaces if space.heart], "Heart", "*", 330, style.PURPLE)
    for snapshot, colour in SNAPSHOT_COLOURS.items():
        points = [space.at for space in spaces if space.snapshot == snapshot]
        _scatter(ax, points, f"{snapshot} snapshot", "s", SPACE_AREA * 2.6, "none", colour)
    for name, space in board.spaces.items():
        _label(ax, name, space.at, -10, fontsize=5)
        if space.cave:
            _label(ax, str(space.cave), space.at, -0.5, fontsize=7, weight="bold", color="white")
        elif mark := space.slab_size or (space.snapshot or "")[:1].upper():
            _label(ax, str(mark), space.at, -0.5, fontsize=7, weight="bold", color=style.INK)


def _draw_regions(board: Board, ax: Axes) -> None:
    """Tint the ground under the spaces of each region."""
    spaces = board.spaces
    regions = sorted({space.region for space in spaces.values() if space.region})
    for region, colour in zip(regions, cycle(REGION_COLOURS)):
        x, y = _coordinates(board, (name for name in spaces if spaces[name].region == region)).T
        ax.scatter(x, y, REGION_AREA, colour, linewidths=0, zorder=-1)
        ax.scatter([], [], SPACE_AREA * 2, colour, marker="s", label=f"region: {region}")


def _draw_rivers(board: Board, ax: Axes) -> None:
    for river in board.rivers.values():
        colour = style.VERMILION if river.kind == "lava" else style.SKY
        banks = _coordinates(board, river.beside)
        ax.plot(*banks.T, color=colour, lw=9, alpha=0.4, solid_capstyle="round", zorder=0, label=river.kind)
        for end in _coordinates(board, river.ends):
            _arrow(ax, banks[-1], end, colour, gap=7, linewidth=2)


def _forks(board: Board) -> Iterator[tuple[Any, set[str]]]:
    """Each point where a marble starts or a lane ends, with the lanes that the marble can take from there."""
    yield board.vul_kar.at, {lane for odds in board.vul_kar.facings.values() for lane in odds}
    for ember in board.embers.values():
        yield board.spaces[ember.space].at, set(ember.lanes)
    for name, following in board.downhill().items():
        yield board.spaces[board.lanes[name].over[-1]].at, set(following)


def _draw_lanes(board: Board, ax: Axes) -> None:
    for (name, lane), colour, bend in zip(board.lanes.items(), cycle(LANE_COLOURS), cycle(LANE_BENDS)):
        points = _coordinates(board, lane.over)
        for start, end in pairwise(points):
            _arrow(ax, start, end, colour, gap=1, linewidth=1.6, connectionstyle=f"arc3,rad={bend}")
        middle = points[(len(points) - 1) // 2 : len(points) // 2 + 1].mean(axis=0)
        box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0.5}
        _label(ax, name, middle, 36 * bend, fontsize=6, color=colour, bbox=box)
    for fork, lanes in _forks(board):
        for name in sorted(lanes - {SEA}):
            first_space = board.spaces[board.lanes[name].over[0]]
            _arrow(ax, fork, first_space.at, style.GREY, linestyle=":", linewidth=0.8)
    # Arrows get no entries in the legend, so empty lines stand for them.
    ax.plot([], [], color=style.BLUE, label="lane")
    ax.plot([], [], ":", color=style.GREY, label="can lead to")
    embers = _coordinates(board, (ember.space for ember in board.embers.values()))
    _scatter(ax, _coordinates(board, board.spaces), "space", "o", 14, style.PALE, style.GREY)
    _scatter(ax, embers, "ember", "o", 70, style.ORANGE)
    _scatter(ax, [tree.at for tree in board.trees.values()], "tree", "^", 110, style.GREEN)


def draw_board(board: Board, caveat: str) -> Figure:
    """Draw the board on a new figure, with `caveat` at the end of its title."""
    width, height = np.maximum(np.ptp(_coordinates(board, board.spaces), axis=0), 1e-9)
    aspect = float(np.clip(height / width, *ASPECT_LIMITS))
    rows, columns = (2, 1) if aspect < WIDE_ASPECT else (1, 2)
    inches = PANEL_INCHES * (1.35 if rows == 2 else 1)
    with style.house_style():
        figure = Figure(figsize=(inches * columns, (inches * aspect + 1) * rows), layout="constrained")
        paths, lanes = figure.subplots(rows, columns)
        _draw_spaces(board, paths)
        _draw_rivers(board, paths)
        _draw_regions(board, paths)
        _draw_lanes(board, lanes)
        for ax, title, colour in ((paths, "Paths", style.GREY), (lanes, "Marble lanes", style.PALE)):
            _scatter(ax, [board.vul_kar.at], "Vul-Kar", "X", 260, style.VERMILION)
            draw_paths(board, ax, colour)
            ax.set_title(title)
        entries = {
            label: handle
            for ax in (paths, lanes)
            for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
        }
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=8, markerscale=0.7)
        figure.suptitle(f"{board.name}: {len(board.spaces)} spaces, {len(board.lanes)} lanes. {caveat}")
    return figure
