"""The few kinds of plot that every chart is made of. Each shows `ci_low` to `ci_high`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.patheffects import withStroke
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import ScaledTranslation

from islandsim.reports import style

LONGEST_LABEL = 44
LEGEND_CHARACTERS = 62  # that fit in one row under a chart
LEGEND_DROP_INCHES = 0.48  # below the axis, to clear its numbers and its label
MARKERS = "osD^vP"
LINE_STYLES = ("-", "--", ":")
MOST_LABELLED_SERIES = 2
DODGE = 0.62  # of the distance between rows, for their several series


@dataclass(frozen=True)
class Measure:
    """The column that is estimated, and how its axis reads."""

    column: str
    label: str
    scale: int = 1
    unit: str = ""
    is_difference: bool = False
    span: tuple[float, float] | None = None  # of the axis, where panels are to be compared


WIN_RATE = Measure("win_rate", "Win rate", 100, "%")
WHOLE_SCALE = (0, 100)


def short(label: object, longest: int = LONGEST_LABEL) -> str:
    text = str(label)
    longest -= min(text.count("#"), longest) // 2  # the tiles of a drawn layout are wide
    half = longest // 2
    return text if len(text) <= longest else f"{text[: half - 1]}\u2026{text[-half:]}"


def _series(frame: pd.DataFrame, hue: str) -> Iterator[tuple[int, str, pd.DataFrame]]:
    for number, (name, part) in enumerate(frame.groupby(hue, sort=False, observed=True)):
        yield number, f"{name} players" if hue == "players" else short(name, LEGEND_CHARACTERS), part


def _legend(ax: Axes, entries: list[tuple[Any, str]]) -> None:
    """Handles are passed in, because matplotlib would skip a name that starts with an underscore."""
    handles, labels = zip(*entries, strict=True)
    per_row = max(1, LEGEND_CHARACTERS // (max(map(len, labels)) + 6))
    below = ax.transAxes + ScaledTranslation(0, -LEGEND_DROP_INCHES, ax.figure.dpi_scale_trans)
    ax.legend(
        handles,
        labels,
        loc="upper right",
        bbox_to_anchor=(1, 0),
        bbox_transform=below,
        ncols=per_row,
        borderaxespad=0,
        columnspacing=1.2,
        handletextpad=0.4,
    )


def _label_axis(axis: Any, measure: Measure) -> None:
    axis.set_label_text(measure.label)
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value, 6) + 0:g}{measure.unit}"))
    axis.grid(True)


def _spans(part: pd.DataFrame, measure: Measure) -> tuple[Any, Any, Any]:
    value, low, high = (
        part[name].to_numpy(float) * measure.scale for name in (measure.column, "ci_low", "ci_high")
    )
    return value, low, high


def _label_dots(ax: Axes, places: Any, spans: tuple[Any, Any, Any], measure: Measure) -> None:
    """Each figure goes beside its bar, on the side with more room."""
    for place, value, low, high in zip(places, *spans, strict=True):
        end, offset, side = (high, 6, "left") if value < WHOLE_SCALE[1] / 2 else (low, -6, "right")
        looks: dict[str, Any] = {"textcoords": "offset points", "ha": side, "va": "center", "fontsize": 8}
        halo = [withStroke(linewidth=4, foreground="white")]
        ax.annotate(f"{value:.1f}{measure.unit}", (end, place), (offset, 0), path_effects=halo, **looks)


def dots(
    ax: Axes, frame: pd.DataFrame, rows: str, hue: str, measure: Measure, *, ranked: bool = False
) -> None:
    """A row for each category, with a dot and an error bar for each series."""
    means = frame.groupby(rows, sort=False, observed=True)[measure.column].mean()
    order = list(means.sort_values(ascending=False).index if ranked else means.index)
    count, entries = frame[hue].nunique(), []
    for number, name, part in _series(frame, hue):
        value, low, high = _spans(part, measure)
        places = np.array([order.index(row) for row in part[rows]]) + DODGE * ((number + 0.5) / count - 0.5)
        errors = np.nan_to_num([value - low, high - value]).clip(0)
        looks: dict[str, Any] = {"fmt": MARKERS[number % len(MARKERS)], "markersize": 4.5, "capsize": 2.5}
        entries.append(
            (
                ax.errorbar(value, places, xerr=errors, color=style.colour(number), clip_on=False, **looks),
                name,
            )
        )
        if measure.span and count <= MOST_LABELLED_SERIES:
            _label_dots(ax, places, (value, low, high), measure)
    for place in range(0, len(order), 2):
        ax.axhspan(place - 0.5, place + 0.5, color=style.BAND, zorder=0, linewidth=0)
    ax.set_yticks(
        range(len(order)), [f"{rows} {row}" if isinstance(row, int) else short(row) for row in order]
    )
    ax.set_ylim(len(order) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0, pad=7)
    if measure.is_difference:
        ax.axvline(0, color=style.GREY, linewidth=1)
    elif measure.span:
        ax.set_xlim(measure.span)
    else:
        ax.set_xlim(*np.clip(ax.get_xlim(), 0, WHOLE_SCALE[1] if measure.unit == "%" else None))
    _label_axis(ax.xaxis, measure)
    if count > 1:
        _legend(ax, entries)


def lines(
    ax: Axes, frame: pd.DataFrame, x: Measure, hue: str, measure: Measure, dash: str | None = None
) -> None:
    """A line with its band for each series, along whole numbers. `dash` names a column for line styles."""
    entries: list[tuple[Any, str]] = []
    kinds = list(frame[dash].unique()) if dash else [None]
    for number, name, series in _series(frame, hue):
        for kind, line_style in zip(kinds, LINE_STYLES, strict=False):
            part = (series[series[dash] == kind] if dash else series).sort_values(x.column)
            value, low, high = _spans(part, measure)
            ax.fill_between(part[x.column], low, high, color=style.colour(number), alpha=0.18, linewidth=0)
            marker = MARKERS[number % len(MARKERS)] if frame[x.column].nunique() <= 14 else ""
            ax.plot(
                part[x.column], value, line_style, color=style.colour(number), marker=marker, markersize=3.5
            )
        entries.append((ax.plot([], [], color=style.colour(number), marker=marker, markersize=3.5)[0], name))
    if dash:
        entries += [
            (ax.plot([], [], way, color=style.INK)[0], str(kind))
            for kind, way in zip(kinds, LINE_STYLES, strict=False)
        ]
    ax.set_ylim(0, min(ax.get_ylim()[1], 101 if measure.unit == "%" else np.inf))
    _label_axis(ax.yaxis, measure)
    ax.set_xlabel(x.label)
    ax.xaxis.set_major_locator(MaxNLocator(9, integer=True, min_n_ticks=1))
    _legend(ax, entries)


def heat(
    ax: Axes, frame: pd.DataFrame, at: tuple[Any, Any], measure: Measure, centre: float | None = None
) -> None:
    """A square at (column, row) for each estimate, with its figure and its interval."""
    value, low, high = _spans(frame, measure)
    columns, rows = (np.asarray(axis) - np.min(axis) for axis in at)
    grid = np.full((rows.max() + 1, columns.max() + 1), np.nan)
    grid[rows, columns] = value
    reach = max(np.abs(value - (centre or 0)).max(), 1e-9)
    norm = (
        Normalize(value.min(), value.max()) if centre is None else Normalize(centre - reach, centre + reach)
    )
    colours = colormaps["Blues" if centre is None else "RdBu"]
    ax.pcolormesh(
        np.arange(grid.shape[1]), np.arange(len(grid)), grid, cmap=colours, norm=norm, edgecolors="white"
    )
    size = min(9, 52 / grid.shape[1], 52 / len(grid))
    for column, row, figure, least, most in zip(columns, rows, value, low, high, strict=True):
        ink = "white" if np.dot(colours(norm(figure))[:3], style.LUMINANCE) < 0.5 else style.INK
        looks: dict[str, Any] = {"ha": "center", "color": ink}
        ax.text(column, row, f"{figure:.1f}{measure.unit}", va="bottom", fontsize=size, **looks)
        ax.text(column, row + 0.06, f"{least:.1f}\u2013{most:.1f}", va="top", fontsize=0.78 * size, **looks)
    ax.set(xticks=[], yticks=[], ylim=(len(grid) - 0.5, -0.5), xlabel=measure.label)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)


def matrix(
    ax: Axes, frame: pd.DataFrame, keys: tuple[str, str], measure: Measure, centre: float | None = None
) -> None:
    """A heat map with the first key down the side and the second along the foot."""
    down = list(frame[keys[0]].unique())
    along = sorted(frame[keys[1]].unique(), key=lambda name: down.index(name) if name in down else len(down))
    heat(
        ax,
        frame,
        ([along.index(name) for name in frame[keys[1]]], [down.index(name) for name in frame[keys[0]]]),
        measure,
        centre,
    )
    ax.set_yticks(range(len(down)), map(short, down))
    ax.set_xticks(range(len(along)), map(short, along), rotation=30, ha="right", rotation_mode="anchor")
