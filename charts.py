"""The report's charts, one at a time, on your own axes.

    charts.teams(result, ax, players=3)

Each function takes a result, a saved run's folder, or a list of them to show side by side. It draws on
`ax`, or on a new pyplot figure, and returns the axes. Keywords keep only the rows of the chart's table
(`Result.chart_data`) that have those values; they are needed where a report would draw several panels.
"""

from collections.abc import Sequence
from typing import Protocol

from matplotlib.axes import Axes

from islandsim.api.report import Source, as_list, named_runs
from islandsim.reports.chart import Panel
from islandsim.reports.style import house_style
from islandsim.simulator.config.names import listed, match
from islandsim.simulator.errors import InputError


class ChartFunction(Protocol):
    def __call__(
        self, runs: Source | Sequence[Source], ax: Axes | None = None, **only: str | int
    ) -> Axes: ...


def _panel(name: str, sources: Sequence[Source], only: dict[str, str | int]) -> Panel:
    results, runs = zip(*named_runs(sources), strict=True)
    if len({result.game.name for result in results}) > 1:
        raise InputError("One chart shows one game. Pass runs of the same game.")
    chart = results[0].game.report_spec.chart(name)
    frame = chart.combined(runs)
    for key, value in only.items() if len(frame) else ():
        column = frame[match(f"column of {name}", key, frame.columns)].astype(str)
        frame = frame[column == match(key, str(value), column.unique())]
    panels = list(chart.panels(frame, runs))
    if not panels:
        raise InputError(f"These games have no data for {name}. Play more, or a wider grid.")
    if len(panels) > 1:
        keys = [
            key
            for split in chart.split
            for key in (("run", *chart.series) if split == "series" else (split,))
        ]
        choices = [
            f"{key}= ({listed(list(map(str, frame[key].unique())))})"
            for key in keys
            if frame[key].nunique() > 1
        ]
        raise InputError(
            f"{name} has {len(panels)} panels for these games. Choose one with {' and '.join(choices)}."
        )
    return panels[0]


def _chart(name: str, summary: str) -> ChartFunction:
    def draw(runs: Source | Sequence[Source], ax: Axes | None = None, **only: str | int) -> Axes:
        panel = _panel(name, as_list(runs), only)
        if ax is None:
            from matplotlib import pyplot

            with house_style():
                _, ax = pyplot.subplots(figsize=panel.figure_size(), layout="constrained")
        return panel.draw(ax)

    draw.__name__ = draw.__qualname__ = name
    draw.__doc__ = summary
    return draw


game_length = _chart("game_length", "The distribution of game lengths, in either game.")

# Forbidden Island
win_rates = _chart("win_rates", "Win rate by difficulty and policy, for one number of players.")
teams = _chart("teams", "The teams of one size, ranked.")
role_pairs = _chart("role_pairs", "A heat map of the teams that have both of two roles.")
role_effects = _chart("role_effects", "Teams with each role, less teams without it.")
synergy = _chart("synergy", "What each pair of roles is worth beyond its parts.")
losses = _chart("losses", "Causes of loss.")
water_by_turn = _chart("water_by_turn", "The water level turn by turn, for wins and for losses.")
sunk_by_turn = _chart("sunk_by_turn", "Tiles sunk turn by turn, for wins and for losses.")
treasures_by_turn = _chart("treasures_by_turn", "Treasures captured turn by turn, for wins and for losses.")
treasures_at_loss = _chart("treasures_at_loss", "Treasures held at a loss.")
water_at_win = _chart("water_at_win", "The water level at a win.")
tiles_at_win = _chart("tiles_at_win", "Tiles left at a win.")
landing_place = _chart("landing_place", "Win rate by where Fool's Landing lies.")
opening_floods = _chart("opening_floods", "Win rate by the key tiles flooded at the start.")
first_rise = _chart("first_rise", "Win rate by the turn of the first Waters Rise.")

# Fireball Island
win_shares = _chart("win_shares", "Share of wins by strategy and difficulty, for one number of players.")
head_to_head = _chart("head_to_head", "How often each strategy ends ahead of each other.")
seats = _chart("seats", "Share of wins by seat.")
points_by_source = _chart("points_by_source", "Each strategy's mean points by source.")
scores = _chart("scores", "Each strategy's distribution of scores.")
endings = _chart("endings", "How games end.")
winning_margins = _chart("winning_margins", "The winner's lead on the second.")
last_place_gaps = _chart("last_place_gaps", "How far behind the last player ends.")
lead_changes = _chart("lead_changes", "How often the lead changes.")
visits = _chart("visits", "The board, shaded by visits.")
knock_downs = _chart("knock_downs", "The board, shaded by knock-downs.")
