"""What a chart is, and how its table is split into panels with their titles."""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from islandsim.reports import style
from islandsim.reports.plots import short
from islandsim.reports.significance import Significance
from islandsim.reports.tallies import RunData
from islandsim.simulator.config.names import match

WIDTH_INCHES = 5.6
TITLE_CHARACTERS, NOTE_CHARACTERS = 58, 84
NOTE_POINTS = 7.5
MOST_NAMES_IN_A_NOTE = 6

Tables = Mapping[str, pd.DataFrame]  # by chart


def usual_height(_frame: pd.DataFrame) -> float:
    return 3.9


def height_of_rows(rows: str, hue: str = "series") -> Callable[[pd.DataFrame], float]:
    def height(frame: pd.DataFrame) -> float:
        series = frame[hue].nunique()
        return max(2.6, 1.5 + 0.12 * series + frame[rows].nunique() * (0.17 + 0.07 * series))

    return height


@dataclass(frozen=True)
class Chart:
    name: str
    section: str
    title: str
    caption: str
    table: Callable[[RunData], pd.DataFrame]
    draw: Callable[[Axes, pd.DataFrame], None]
    split: tuple[str, ...]  # a panel for each combination of these columns
    # What tells series apart besides the run; the column `series` names them by whichever of these vary.
    series: tuple[str, ...] = ()
    height: Callable[[pd.DataFrame], float] = usual_height
    backdrop: Callable[[Axes, RunData], None] | None = None  # for a chart that is split by run

    def combined(self, runs: Sequence[RunData]) -> pd.DataFrame:
        """The runs' tables as one, with the run's name in front."""
        tables = [table.assign(run=run.name) for run in runs if len(table := self.table(run))]
        if not tables:
            return pd.DataFrame()
        frame = pd.concat(tables, ignore_index=True)
        return frame[["run", *frame.columns.drop("run")]]

    def panels(self, frame: pd.DataFrame, runs: Sequence[RunData]) -> Iterator["Panel"]:
        if frame.empty:
            return
        keys = (
            [key for key in ("run", *self.series) if frame[key].nunique() > 1]
            or list(self.series[:1])
            or ["run"]
        )
        named = frame.assign(series=frame[keys].astype(str).agg(", ".join, axis="columns"))
        shown = [key for key in self.split if key not in ("run", "series") or named[key].nunique() > 1]
        for _, part in named.groupby(list(self.split), sort=False, observed=True):
            first = part.iloc[0]
            about = [f"{first[key]} players" if key == "players" else short(first[key]) for key in shown]
            yield Panel(self, part, about, [run for run in runs if run.name in set(part["run"])])


def _names(values: Any) -> str:
    names = list(dict.fromkeys(short(value, 2 * NOTE_CHARACTERS) for value in values))
    rest = len(names) - MOST_NAMES_IN_A_NOTE
    return ", ".join(names[:MOST_NAMES_IN_A_NOTE]) + (f" and {rest} more" if rest > 0 else "")


@dataclass(frozen=True)
class Panel:
    chart: Chart
    frame: pd.DataFrame
    about: list[str]  # what tells it from the chart's other panels
    runs: list[RunData]

    @property
    def title(self) -> str:
        return f"{self.chart.title}: {', '.join(self.about)}" if self.about else self.chart.title

    @property
    def note(self) -> str:
        """Who played under which rules, and how many games each figure rests on."""
        played = pd.concat([run.rows for run in self.runs])
        policies = (self.frame if "policy" in self.frame else played)["policy"]
        rules = _names(run.rule_set.description for run in self.runs)
        fewest, most = self.frame["games"].min(), self.frame["games"].max()
        games = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
        sentences = [f"Policy: {_names(policies)}. Rules: {rules}. Games a figure: {games}; 95% intervals."]
        sentences += dict.fromkeys(run.meta["caveat"] for run in self.runs)
        return " ".join([*sentences, "PARTIAL run." * any(run.meta["partial"] for run in self.runs)]).strip()

    def _plot(self, ax: Axes) -> None:
        self.chart.draw(ax, self.frame)
        if self.chart.backdrop:
            self.chart.backdrop(ax, self.runs[0])

    def draw(self, ax: Axes) -> Axes:
        return _titled(ax, self.title, self.note, self._plot)

    def figure_size(self) -> tuple[float, float]:
        return _size(self.note, self.chart.height(self.frame))

    def figure(self) -> Figure:
        return titled_figure(self.title, self.note, self.chart.height(self.frame), self._plot)


def _size(note: str, height: float) -> tuple[float, float]:
    return WIDTH_INCHES, height + 0.13 * len(textwrap.wrap(note, NOTE_CHARACTERS))


def _titled(ax: Axes, title: str, note: str, plot: Callable[[Axes], None]) -> Axes:
    """Titles end at the axes' right edge, since long labels on the left move the left one."""
    with style.house_style():
        plot(ax)
        lines = textwrap.wrap(note, NOTE_CHARACTERS)
        ax.annotate(
            "\n".join(lines),
            (1, 1),
            (0, 6),
            xycoords="axes fraction",
            textcoords="offset points",
            ha="right",
            va="bottom",
            fontsize=NOTE_POINTS,
            color=style.GREY,
        )
        pad = 12 + 1.25 * NOTE_POINTS * len(lines)
        ax.set_title(textwrap.fill(title, TITLE_CHARACTERS), loc="right", pad=pad, weight="bold")
    return ax


def titled_figure(title: str, note: str, height: float, plot: Callable[[Axes], None]) -> Figure:
    with style.house_style():
        figure = Figure(_size(note, height), layout="constrained")
        _titled(figure.subplots(), title, note, plot)
    return figure


@dataclass(frozen=True)
class ReportSpec:
    """All that a report says of one game."""

    charts: Sequence[Chart]
    findings: Callable[[Tables, Significance], list[str]]  # from one run's tables
    comparison: Callable[[Tables, Significance], list[str]]  # from all the runs' tables

    def chart(self, name: str) -> Chart:
        by_name = {chart.name: chart for chart in self.charts}
        return by_name[match("chart", name, by_name)]
