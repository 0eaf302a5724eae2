"""Draw a board, so that its file can be checked by eye."""

from collections.abc import Iterator
from itertools import cycle, pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from islandsim.reports import style
from islandsim.simulator.fireball_island.board import SEA, Board

SPACE_AREA = 95
PANEL_INCHES = 10.5
TERRAIN_LOOKS = {
    "path": ("o", "white"),
    "sheltered": ("o", "#BFE5D6"),
    "bridge": ("s", "#C9A66B"),
    "ladder": ("P", "#C9A66B"),
    "cave": ("8", style.INK),
    "helipad": ("H", style.SKY),
}
SNAPSHOT_COLOURS = {"red": style.VERMILION, "yellow": "#C8B400", "blue": style.BLUE}
LANE_COLOURS = (style.BLUE, style.VERMILION, style.GREEN, style.PURPLE, "#A87200")


def points(board: Board, names: Any) -> np.ndarray[Any, Any]:
    return np.array([board.spaces[name].at for name in names], float).reshape(-1, 2)


def draw_paths(board: Board, ax: Axes, colour: str = style.GREY) -> None:
    segments = [points(board, pair) for path in board.paths for pair in pairwise(path)]
    ax.add_collection(LineCollection(segments, colors=colour, linewidths=1.2, zorder=1))
    ax.set_aspect("equal")
    ax.set_axis_off()
    ax.autoscale_view()


def _label(ax: Axes, text: str, at: Any, offset: tuple[float, float], **looks: Any) -> None:
    ax.annotate(
        text, at, xytext=offset, textcoords="offset points", ha="center", va="center", zorder=6, **looks
    )


def _arrow(ax: Axes, start: Any, end: Any, colour: str, **looks: Any) -> None:
    arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": 4, "shrinkB": 4, **looks}
    ax.annotate("", end, start, arrowprops=arrow, zorder=2)


def _mark(
    ax: Axes, at: Any, label: str, marker: Any, area: float, colour: str, edge: str = style.INK
) -> None:
    if len(at):
        x, y = np.transpose(at)
        ax.scatter(x, y, area, marker=marker, facecolors=colour, edgecolors=edge, label=label, zorder=4)


def _draw_spaces(board: Board, ax: Axes) -> None:
    spaces = board.spaces
    for terrain, (marker, colour) in TERRAIN_LOOKS.items():
        _mark(ax, points(board, board.spaces_of(terrain)), terrain, marker, SPACE_AREA * 1.3, colour)
    _mark(ax, [one.at for one in spaces.values() if one.token], "token", "D", 22, style.ORANGE, style.ORANGE)
    _mark(ax, [one.at for one in spaces.values() if one.heart], "Heart", "*", 330, style.PURPLE)
    for colour, ink in SNAPSHOT_COLOURS.items():
        shots = [one.at for one in spaces.values() if one.snapshot == colour]
        _mark(ax, shots, f"{colour} snapshot", "s", SPACE_AREA * 2.6, "none", ink)
    for name, space in spaces.items():
        _label(ax, name, space.at, (0, -10), fontsize=5)
        if space.cave or space.snapshot:
            mark = str(space.cave or space.snapshot)[: None if space.cave else 1].upper()
            _label(
                ax,
                mark,
                space.at,
                (0, -0.5),
                fontsize=7,
                weight="bold",
                color="white" if space.cave else style.INK,
            )


def _draw_rivers(board: Board, ax: Axes) -> None:
    for river in board.rivers.values():
        colour = style.VERMILION if river.kind == "lava" else style.SKY
        course = points(board, [*river.beside, river.end])
        ax.plot(
            *course.T,
            color=colour,
            linewidth=9,
            alpha=0.3,
            solid_capstyle="round",
            zorder=0,
            label=river.kind,
        )
        _arrow(ax, course[-2], course[-1], colour, linewidth=1.5)


def _feeds(board: Board) -> Iterator[tuple[Any, set[str]]]:
    """Each place where a marble starts or a lane ends, with the lanes that it can take there."""
    yield board.vul_kar.at, {lane for odds in board.vul_kar.facings.values() for lane in odds}
    for ember in board.embers.values():
        yield board.spaces[ember.space].at, set(ember.lanes)
    for name, following in board.downhill().items():
        yield board.spaces[board.lanes[name].over[-1]].at, set(following)


def _draw_lanes(board: Board, ax: Axes) -> None:
    for (name, lane), colour, bend in zip(board.lanes.items(), cycle(LANE_COLOURS), cycle((0.25, -0.25))):
        course = points(board, lane.over)
        for start, end in pairwise(course):
            _arrow(
                ax,
                start,
                end,
                colour,
                linewidth=1.6,
                shrinkA=1,
                shrinkB=1,
                connectionstyle=f"arc3,rad={bend}",
            )
        middle = course[(len(course) - 1) // 2 : len(course) // 2 + 1].mean(axis=0)
        box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0.5}
        _label(ax, name, middle, (0, 36 * bend), fontsize=6, color=colour, bbox=box)
    for start, lanes in _feeds(board):
        for following in sorted(lanes - {SEA}):
            _arrow(
                ax,
                start,
                board.spaces[board.lanes[following].over[0]].at,
                style.GREY,
                linestyle=":",
                linewidth=0.8,
            )
    ax.plot([], [], color=style.BLUE, label="lane")
    ax.plot([], [], ":", color=style.GREY, label="can lead to")
    _mark(ax, points(board, board.spaces), "space", "o", 14, style.PALE, style.GREY)
    _mark(ax, points(board, (ember.space for ember in board.embers.values())), "ember", "o", 70, style.ORANGE)
    _mark(ax, [tree.at for tree in board.trees.values()], "tree", "^", 110, style.GREEN)


def draw_board(board: Board, caveat: str) -> Figure:
    """Two panels: the paths with what lies on them, and the marble lanes."""
    width, height = np.maximum(np.ptp(points(board, board.spaces), axis=0), 1e-9)
    shape = float(np.clip(height / width, 0.35, 1.3))
    rows, columns = (2, 1) if shape < 0.75 else (1, 2)
    inches = PANEL_INCHES * (1.35 if rows == 2 else 1)
    with style.house_style():
        figure = Figure(figsize=(inches * columns, (inches * shape + 1) * rows), layout="constrained")
        paths, lanes = figure.subplots(rows, columns)
        _draw_spaces(board, paths)
        _draw_rivers(board, paths)
        _draw_lanes(board, lanes)
        for ax, title, ink in ((paths, "Paths", style.GREY), (lanes, "Marble lanes", style.PALE)):
            _mark(ax, [board.vul_kar.at], "Vul-Kar", "X", 260, style.VERMILION)
            draw_paths(board, ax, ink)
            ax.set_title(title)
            entries = dict(zip(*ax.get_legend_handles_labels()[::-1], strict=True))
            ax.legend(
                entries.values(),
                entries,
                loc="upper center",
                bbox_to_anchor=(0.5, 0),
                ncols=7,
                markerscale=0.7,
            )
        figure.suptitle(f"{board.name}: {len(board.spaces)} spaces, {len(board.lanes)} lanes. {caveat}")
    return figure
