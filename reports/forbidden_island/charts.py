"""Forbidden Island's charts."""

from dataclasses import replace
from functools import partial

from islandsim.reports import plots
from islandsim.reports.chart import Chart, ReportSpec, height_of_rows
from islandsim.reports.forbidden_island import findings, roles, tables
from islandsim.reports.plots import WHOLE_SCALE, WIN_RATE, Measure

POLICY = ("policy",)
OVER_LEVELS = ("policy", "difficulties")  # runs that played other difficulties are named by theirs
BY_PLAYERS, BY_SERIES = ("players",), ("series",)
AVERAGED = "averaged over the difficulties played"
TURN = Measure("turn", "Player turn")


def _share_of(games: str) -> Measure:
    return Measure("share", f"Share of {games}", 100, "%")


def _points(column: str, label: str) -> Measure:
    return Measure(column, f"{label} (percentage points)", 100, is_difference=True)


def _ranking(name: str, title: str, caption: str, rows: str, measure: Measure) -> Chart:
    draw = partial(plots.dots, rows=rows, hue="series", measure=measure, ranked=True)
    return Chart(
        name,
        "Teams and roles",
        title,
        caption,
        getattr(roles, name),
        draw,
        BY_PLAYERS,
        OVER_LEVELS,
        height_of_rows(rows),
    )


def _by_difficulty(
    name: str, section: str, title: str, caption: str, x: Measure, y: Measure, dash: str | None = None
) -> Chart:
    draw = partial(plots.lines, x=x, hue="difficulty", measure=y, dash=dash)
    return Chart(name, section, title, caption, getattr(tables, name), draw, BY_SERIES, POLICY)


def _course(name: str, figure: str, what: str) -> Chart:
    caption = f"The mean after each turn, over games that had it ({tables.FEWEST_GAMES_IN_A_TURN} or more)."
    draw = partial(plots.lines, x=TURN, hue="difficulty", measure=Measure("mean", what), dash="result")
    return Chart(
        name,
        "Turn by turn",
        f"{what}, turn by turn",
        caption,
        partial(tables.course, figure=figure),
        draw,
        BY_SERIES,
        POLICY,
    )


CHARTS = [
    Chart(
        "win_rates",
        "How hard it is",
        "Win rate",
        "By difficulty, players and policy.",
        tables.win_rates,
        partial(plots.dots, rows="difficulty", hue="series", measure=replace(WIN_RATE, span=WHOLE_SCALE)),
        BY_PLAYERS,
        POLICY,
        height_of_rows("difficulty"),
    ),
    _ranking("teams", "Teams, ranked", f"Each team's win rate, {AVERAGED}.", "team", WIN_RATE),
    Chart(
        "role_pairs",
        "Teams and roles",
        "Pairs of roles",
        f"The teams that have both roles, {AVERAGED}.",
        roles.role_pairs,
        partial(plots.matrix, keys=("role", "partner"), measure=WIN_RATE),
        ("series", "players"),
        OVER_LEVELS,
        lambda _: 4.6,
    ),
    _ranking(
        "role_effects",
        "Each role's effect",
        f"Teams with the role, less teams of the same size without it, {AVERAGED}.",
        "role",
        _points("effect", "Change in win rate"),
    ),
    _ranking(
        "synergy",
        "Each pair's synergy",
        "How much more one role is worth beside the other than without it. Zero means that they just add up. "
        "Rates near 0% or 100% bend, which shows here too.",
        "pair",
        _points("synergy", "Synergy"),
    ),
    Chart(
        "losses",
        "How games end",
        "Causes of loss",
        "Over all the teams played.",
        tables.losses,
        partial(plots.dots, rows="cause", hue="difficulty", measure=_share_of("losses"), ranked=True),
        BY_SERIES,
        POLICY,
        height_of_rows("cause", "difficulty"),
    ),
    _by_difficulty(
        "game_length",
        "How games end",
        "Game length",
        "Wins and losses each sum to 100%.",
        Measure("turns", "Player turns"),
        _share_of("wins, or of losses"),
        "result",
    ),
    _course("water_by_turn", "water_level", "Water level"),
    _course("sunk_by_turn", "sunk", "Tiles sunk"),
    _course("treasures_by_turn", "treasures", "Treasures captured"),
    _by_difficulty(
        "treasures_at_loss",
        "How close games are",
        "Treasures held at a loss",
        "With four, only the escape was missing.",
        Measure("treasures", "Treasures captured"),
        _share_of("losses"),
    ),
    _by_difficulty(
        "water_at_win",
        "How close games are",
        "Water level at a win",
        "The skull follows the meter's last level.",
        Measure("water_level", "Water level"),
        _share_of("wins"),
    ),
    _by_difficulty(
        "tiles_at_win",
        "How close games are",
        "Tiles left at a win",
        "Dry or flooded.",
        Measure("tiles", "Tiles not sunk"),
        _share_of("wins"),
    ),
    Chart(
        "landing_place",
        "How the opening matters",
        "Where Fool's Landing lies",
        "Each square is a place on the island; all cells together.",
        tables.landing_place,
        lambda ax, frame: plots.heat(ax, frame, (frame["column"], frame["row"]), WIN_RATE),
        BY_SERIES,
        POLICY,
    ),
    _by_difficulty(
        "opening_floods",
        "How the opening matters",
        "Key tiles flooded at the start",
        "By the set-up's flood cards.",
        Measure("shrines", f"Treasure tiles flooded ({tables.MANY_SHRINES} stands for more too)"),
        WIN_RATE,
        "landing",
    ),
    _by_difficulty(
        "first_rise",
        "How the opening matters",
        "The first Waters Rise",
        "By the turn in which it is drawn.",
        Measure("turn", f"Player turn ({tables.LATE_RISE} stands for later, or never)"),
        WIN_RATE,
    ),
]

REPORT = ReportSpec(CHARTS, findings.findings, findings.comparison)
