"""Fireball Island's charts."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from islandsim.reports import plots, style
from islandsim.reports.chart import Chart, ReportSpec, height_of_rows
from islandsim.reports.fireball_island import findings, tables
from islandsim.reports.fireball_island.board import draw_paths
from islandsim.reports.plots import WHOLE_SCALE, Measure
from islandsim.reports.tallies import RunData

DIFFICULTY = ("difficulty",)
BY_PLAYERS, BY_RUN, BY_BOTH = ("players",), ("run",), ("run", "players")
ALL_LEVELS = "The difficulties played are taken together."
POINTS = f"Points, rounded down to a multiple of {tables.SCORE_BIN}"
WINS = Measure("win_rate", "Share of wins, for one seat", 100, "%")
GAMES = Measure("share", "Share of games", 100, "%")


def _against_even(ax: Axes, frame: pd.DataFrame, rows: str) -> None:
    even = 100 / frame["players"].iloc[0]
    ax.axvline(even, color=style.GREY, linewidth=1, linestyle="--")
    plots.dots(
        ax,
        frame,
        rows,
        "series",
        Measure(
            "win_rate",
            f"{WINS.label} (dashed: an even share)",
            100,
            "%",
            span=WHOLE_SCALE if rows == "policy" else None,
        ),
        ranked=rows == "policy",
    )


def _shaded_spaces(ax: Axes, frame: pd.DataFrame, what: str) -> None:
    looks: dict[str, Any] = {"cmap": "YlOrBr", "edgecolors": style.GREY, "linewidths": 0.5, "zorder": 3}
    spaces = ax.scatter(
        frame["x"], frame["y"], 46, frame["mean"], vmin=0, vmax=frame["mean"].max() or 1, **looks
    )
    margin = ((frame["ci_high"] - frame["ci_low"]) / 2).max()
    label = f"{what} in a game (\u00b1{margin:.3f} at most)"
    ax.figure.colorbar(spaces, ax=ax, location="bottom", shrink=0.8, aspect=35, pad=0.03, label=label)


def _paths(ax: Axes, run: RunData) -> None:
    board = run.rule_set.settings.board
    draw_paths(board, ax, style.PALE)
    ax.set_aspect("equal", adjustable="datalim")
    for space in board.spaces.values():
        if space.heart or space.terrain in ("helipad", "bridge", "ladder"):
            label = "Heart" if space.heart else space.terrain
            ax.annotate(label, space.at, (6, 4), textcoords="offset points", fontsize=7, zorder=4)


def _spread(name: str, title: str, caption: str, tally: str, x: Measure, step: int = 1) -> Chart:
    table, draw = (
        partial(tables.spread, tally=tally, figure=x.column, step=step),
        partial(plots.lines, x=x, hue="players", measure=GAMES),
    )
    return Chart(name, "How close games are", title, f"{caption} {ALL_LEVELS}", table, draw, BY_RUN)


def _board(name: str, tally: str, what: str, caption: str) -> Chart:
    table, draw = partial(tables.by_space, tally=tally), partial(_shaded_spaces, what=what)
    return Chart(
        name,
        "The board",
        f"{what} by space",
        caption,
        table,
        draw,
        BY_RUN,
        height=lambda _: 5.4,
        backdrop=_paths,
    )


CHARTS = [
    Chart(
        "win_shares",
        "Who wins",
        "Wins by strategy",
        "Averaged over the tables at which each strategy sat.",
        tables.win_shares,
        partial(_against_even, rows="policy"),
        BY_PLAYERS,
        DIFFICULTY,
        height_of_rows("policy"),
    ),
    Chart(
        "head_to_head",
        "Who wins",
        "Head to head",
        f"At the same table; a tie counts half. {ALL_LEVELS}",
        tables.head_to_head,
        partial(
            plots.matrix,
            keys=("policy", "rival"),
            measure=Measure("win_rate", "Games in which the row ends ahead of the column", 100, "%"),
            centre=50,
        ),
        BY_BOTH,
        height=lambda _: 4.6,
    ),
    Chart(
        "seats",
        "Who wins",
        "Wins by seat",
        "Seat 1 starts. Strategies take every seat equally often.",
        tables.seats,
        partial(_against_even, rows="seat"),
        BY_PLAYERS,
        DIFFICULTY,
        height_of_rows("seat"),
    ),
    Chart(
        "points_by_source",
        "Scores",
        "Points by source",
        ALL_LEVELS,
        tables.points_by_source,
        partial(plots.dots, rows="policy", hue="source", measure=Measure("points", "Mean points")),
        BY_BOTH,
        height=height_of_rows("policy", "source"),
    ),
    Chart(
        "scores",
        "Scores",
        "Scores",
        ALL_LEVELS,
        tables.scores,
        partial(
            plots.lines,
            x=Measure("score", POINTS),
            hue="policy",
            measure=GAMES,
        ),
        BY_BOTH,
    ),
    Chart(
        "endings",
        "How games end",
        "Endings",
        "Last turns count under the event that began them, unless everyone got aboard.",
        tables.endings,
        partial(plots.dots, rows="ending", hue="series", measure=replace(GAMES, span=WHOLE_SCALE)),
        BY_PLAYERS,
        DIFFICULTY,
        height_of_rows("ending"),
    ),
    Chart(
        "game_length",
        "How games end",
        "Game length",
        ALL_LEVELS,
        tables.game_length,
        partial(
            plots.lines,
            x=Measure("rounds", "Turns for each player, rounded up"),
            hue="players",
            measure=GAMES,
        ),
        BY_RUN,
    ),
    _spread(
        "winning_margins",
        "Winning margin",
        "The winner's lead on the second.",
        "margins",
        Measure("margin", POINTS),
        tables.SCORE_BIN,
    ),
    _spread(
        "last_place_gaps",
        "How far behind the last player ends",
        "From the winner.",
        "gaps",
        Measure("gap", POINTS),
        tables.SCORE_BIN,
    ),
    _spread(
        "lead_changes",
        "Lead changes",
        "By the score after each turn, in which snapshots count once aboard.",
        "lead_changes",
        Measure("changes", "Changes of the sole leader"),
    ),
    _board("visits", "visits", "Visits", "Steps onto each space, by all the players of all the games."),
    _board("knock_downs", "falls", "Knock-downs", "Where pawns stood when a marble felled them."),
]

REPORT = ReportSpec(CHARTS, findings.findings, findings.comparison)
