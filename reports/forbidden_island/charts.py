"""The charts of a Forbidden Island report, in the order of its page. `tables` and `roles` make their data."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from islandsim.reports import plots
from islandsim.reports.chart import Chart, ReportSpec, dot_plot_height
from islandsim.reports.forbidden_island import findings, roles, tables
from islandsim.reports.plots import FULL_SCALE_WIN_RATE, WIN_RATE, Quantity
from islandsim.reports.tallies import RunData

POLICY = ("policy",)
POLICY_AND_DIFFICULTIES = ("policy", "difficulties")  # runs of other difficulties get their own series
BY_PLAYERS, BY_SERIES = ("players",), ("series",)
AVERAGED = "averaged over the difficulties played"

MakeTable = Callable[[RunData], pd.DataFrame]


def _share_of(whole: str) -> Quantity:
    return Quantity("share", f"Share of {whole}", 100, "%")


def _difference(column: str, label: str) -> Quantity:
    return Quantity(column, f"{label} (percentage points)", 100, is_difference=True)


def _ranking(table: MakeTable, title: str, caption: str, rows: str, x: Quantity) -> Chart:
    """A dot plot of teams, roles or pairs of roles, best first. It is named after its table's function."""
    plot = partial(plots.dots, rows=rows, x=x, ranked=True)
    height = partial(dot_plot_height, rows=rows)
    section = "Teams and roles"
    return Chart(
        table.__name__, section, title, caption, table, plot, BY_PLAYERS, POLICY_AND_DIFFICULTIES, height
    )


def _by_difficulty(
    table: MakeTable,
    section: str,
    title: str,
    caption: str,
    x: Quantity,
    y: Quantity,
    dash: str | None = None,
) -> Chart:
    """A chart with a line for each difficulty. It is named after its table's function."""
    plot = partial(plots.lines, x=x, y=y, hue="difficulty", dash=dash)
    return Chart(table.__name__, section, title, caption, table, plot, BY_SERIES, POLICY)


def _by_turn(name: str, metric: str, label: str) -> Chart:
    """A chart of a metric's mean after each turn, with lines for wins and for losses at each difficulty."""
    caption = f"The mean after each turn, over games that had it ({tables.MIN_GAMES_IN_TURN} or more)."
    table = partial(tables.mean_by_turn, metric=metric)
    turn = Quantity("turn", "Player turn")
    plot = partial(plots.lines, x=turn, y=Quantity("mean", label), hue="difficulty", dash="result")
    return Chart(name, "Turn by turn", f"{label}, turn by turn", caption, table, plot, BY_SERIES, POLICY)


CHARTS = [
    Chart(
        name="win_rates",
        section="How hard it is",
        title="Win rate",
        caption="By difficulty, players and policy.",
        table=tables.win_rates,
        plot=partial(plots.dots, rows="difficulty", x=FULL_SCALE_WIN_RATE),
        split=BY_PLAYERS,
        series=POLICY,
        height=partial(dot_plot_height, rows="difficulty"),
    ),
    _ranking(roles.teams, "Teams, ranked", f"Each team's win rate, {AVERAGED}.", rows="team", x=WIN_RATE),
    Chart(
        name="role_pairs",
        section="Teams and roles",
        title="Pairs of roles",
        caption=f"The teams that have both roles, {AVERAGED}.",
        table=roles.role_pairs,
        plot=partial(plots.matrix, keys=("role", "partner"), quantity=WIN_RATE),
        split=("series", "players"),
        series=POLICY_AND_DIFFICULTIES,
        height=lambda _: 4.6,
    ),
    _ranking(
        roles.role_effects,
        title="Each role's effect",
        caption=f"Teams with the role, less teams of the same size without it, {AVERAGED}.",
        rows="role",
        x=_difference("effect", "Change in win rate"),
    ),
    _ranking(
        roles.synergy,
        title="Each pair's synergy",
        caption="How much more one role is worth beside the other than without it. "
        "Zero means that they just add up. Rates near 0% or 100% bend, which shows here too.",
        rows="pair",
        x=_difference("synergy", "Synergy"),
    ),
    Chart(
        name="losses",
        section="How games end",
        title="Causes of loss",
        caption="Over all the teams played.",
        table=tables.losses,
        plot=partial(plots.dots, rows="cause", x=_share_of("losses"), hue="difficulty", ranked=True),
        split=BY_SERIES,
        series=POLICY,
        height=partial(dot_plot_height, rows="cause", hue="difficulty"),
    ),
    _by_difficulty(
        tables.game_length,
        section="How games end",
        title="Game length",
        caption="Wins and losses each sum to 100%.",
        x=Quantity("turns", "Player turns"),
        y=_share_of("wins, or of losses"),
        dash="result",
    ),
    _by_turn("water_by_turn", "water_level", "Water level"),
    _by_turn("sunk_by_turn", "sunk", "Tiles sunk"),
    _by_turn("treasures_by_turn", "treasures", "Treasures captured"),
    _by_difficulty(
        tables.treasures_at_loss,
        section="How close games are",
        title="Treasures held at a loss",
        caption="With four, only the escape was missing.",
        x=Quantity("treasures", "Treasures captured"),
        y=_share_of("losses"),
    ),
    _by_difficulty(
        tables.water_at_win,
        section="How close games are",
        title="Water level at a win",
        caption="The skull follows the meter's last level.",
        x=Quantity("water_level", "Water level"),
        y=_share_of("wins"),
    ),
    _by_difficulty(
        tables.tiles_at_win,
        section="How close games are",
        title="Tiles left at a win",
        caption="Dry or flooded.",
        x=Quantity("tiles", "Tiles not sunk"),
        y=_share_of("wins"),
    ),
    Chart(
        name="landing_place",
        section="How the opening matters",
        title="Where Fool's Landing lies",
        caption="Each square is a place on the island; all cells with that layout together.",
        table=tables.landing_place,
        plot=lambda ax, frame: plots.heat_map(ax, frame, (frame["column"], frame["row"]), WIN_RATE),
        split=("series", "layout"),
        series=POLICY,
    ),
    _by_difficulty(
        tables.opening_floods,
        section="How the opening matters",
        title="Key tiles flooded at the start",
        caption="By the set-up's flood cards.",
        x=Quantity("shrines", f"Treasure tiles flooded ({tables.MANY_SHRINES} stands for more too)"),
        y=WIN_RATE,
        dash="landing",
    ),
    _by_difficulty(
        tables.first_rise,
        section="How the opening matters",
        title="The first Waters Rise",
        caption="By the turn in which it is drawn.",
        x=Quantity("turn", f"Player turn ({tables.LATE_RISE} stands for later, or never)"),
        y=WIN_RATE,
    ),
]

REPORT = ReportSpec(CHARTS, findings.findings, findings.comparison)
