"""A fitting chart for each kind of study."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from islandsim.reports import plots, style
from islandsim.reports.chart import NOTE_CHARACTERS, height_of_rows, titled_figure, usual_height
from islandsim.reports.plots import WHOLE_SCALE, WIN_RATE, Measure
from islandsim.reports.study_text import most_affected

DIFFERENCE = Measure("difference", "Change in win rate, in points", 100, is_difference=True)
MOST_STEPS, MOST_SOLUTIONS, MOST_PANELS = 24, 3, 24
MOST_HEAT_COLUMNS = 14


class Picture(NamedTuple):
    title: str
    frame: pd.DataFrame
    draw: Callable[[Axes, pd.DataFrame], None]
    height: float


def _series(rows: pd.DataFrame, *keys: str) -> pd.DataFrame:
    varying = [key for key in keys if rows[key].nunique() > 1] or [keys[0]]
    return rows.assign(series=rows[varying].astype(str).agg(", ".join, axis="columns"))


def _dots(title: str, frame: pd.DataFrame, rows: str, measure: Measure, **more: Any) -> Picture:
    draw = partial(plots.dots, rows=rows, hue="series", measure=measure, **more)
    return Picture(title, frame, draw, height_of_rows(rows)(frame))


def _differences(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(ci_low=rows["difference_low"], ci_high=rows["difference_high"])


def _compare(study: Any) -> Iterator[Picture]:
    rows, cells, base = study.rows, study.tables["by_cell"], study.rows["side"].iloc[0]
    rows = rows.assign(series=rows["policy"] if len(rows) > rows["side"].nunique() else "")
    yield _dots(f"Against {plots.short(base)}", _differences(rows[rows["side"] != base]), "side", DIFFERENCE)
    yield _dots("Win rates", rows, "side", replace(WIN_RATE, span=WHOLE_SCALE))
    cells = cells[cells["side"] != base].assign(
        cell=lambda frame: frame["difficulty"] + ", " + frame["players"].astype(str) + " players"
    )
    if 1 < cells["cell"].nunique() == len(cells) / cells["side"].nunique():
        yield _dots(
            f"Against {plots.short(base)}, cell by cell",
            _differences(_series(cells, "side")),
            "cell",
            DIFFERENCE,
        )


def _curve(key: str, ax: Axes, frame: pd.DataFrame) -> None:
    plots.lines(ax, frame, Measure(key, key), "series", WIN_RATE)
    ax.xaxis.set_major_locator(
        MaxNLocator(9, integer=pd.api.types.is_integer_dtype(frame[key]), min_n_ticks=1)
    )


def _heat(keys: tuple[str, str], ax: Axes, frame: pd.DataFrame) -> None:
    down, along = (list(frame[key].unique()) for key in keys)
    plots.heat(ax, frame, (frame[keys[1]].map(along.index), frame[keys[0]].map(down.index)), WIN_RATE)
    is_named = not pd.api.types.is_numeric_dtype(frame[keys[1]])
    slant: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if is_named else {}
    ax.set_yticks(range(len(down)), map(plots.short, down))
    ax.set_xticks(range(len(along)), map(plots.short, along), **slant)
    ax.set(xlabel=keys[1], ylabel=keys[0])


def _sweep(study: Any) -> Iterator[Picture]:
    rows, varied = study.rows, study.meta["varied"]
    if len(varied) > 1:
        keys = tuple(sorted(varied[:2], key=lambda key: -rows[key].nunique()))
        parts = _series(rows, "difficulty", "policy", *varied[2:]).groupby("series", sort=False)
        for name, part in list(parts)[:MOST_PANELS]:
            yield Picture(
                f"Win rate: {name}",
                part,
                partial(_heat, keys),
                2.2 + 0.42 * min(part[keys[0]].nunique(), MOST_HEAT_COLUMNS),
            )
    elif pd.api.types.is_numeric_dtype(rows[key := varied[0]]):
        yield Picture(
            f"Win rate by {key}",
            _series(rows, "difficulty", "policy"),
            partial(_curve, key),
            usual_height(rows),
        )
    else:
        yield _dots(
            f"Win rate by {key}",
            _series(rows, "difficulty", "policy"),
            key,
            replace(WIN_RATE, span=WHOLE_SCALE),
            ranked=True,
        )


def _sensitivity(study: Any) -> Iterator[Picture]:
    rows = study.rows.assign(
        name=study.rows["setting"] + " " + study.rows["step"], series=study.rows["policy"]
    )
    for assumed, part in rows.groupby("assumed"):
        largest = most_affected(part)["name"].head(
            MOST_STEPS if part["policy"].nunique() == 1 else MOST_STEPS // 2
        )
        title = f"The largest steps{' in assumed numbers' * bool(assumed)}"
        yield _dots(title, _differences(part[part["name"].isin(largest)]), "name", DIFFERENCE)


def _with_targets(ax: Axes, frame: pd.DataFrame) -> None:
    plots.dots(ax, frame, "figure", "series", replace(WIN_RATE, column="value"))
    for place, (_, row) in enumerate(frame.drop_duplicates("figure").iterrows()):
        low, high = (
            100 * (row["target"] if pd.isna(row[name]) else row[name]) for name in ("lowest", "highest")
        )
        ax.fill_betweenx((place - 0.45, place + 0.45), low, high, color=style.GREEN, alpha=0.15, linewidth=0)
        ax.vlines(100 * row["target"], place - 0.45, place + 0.45, color=style.GREEN)
    ends = 100 * frame[["ci_low", "ci_high", "target", "lowest", "highest"]].astype(float)
    ax.set_xlim(max(ends.min().min() - 2, 0), min(ends.max().max() + 2, WHOLE_SCALE[1]))


def _tune(study: Any) -> Iterator[Picture]:
    rows = study.rows[study.rows["target"].notna() & (study.rows["solution"] <= MOST_SOLUTIONS)]
    rows = rows.assign(series=rows["solution"].astype(str) + ": " + rows["changes"])
    yield Picture(
        "Solutions on fresh deals, against the target (green)",
        rows,
        _with_targets,
        0.6 + height_of_rows("figure")(rows),
    )
    if (others := study.tables.get("other_players")) is not None:
        own = rows[rows["solution"] == 1].assign(series="as tuned")
        names = others["player"] + (": " + others["policy"]).where(~others["policy"].str.contains(","), "")
        both = pd.concat([own, others.assign(series=names)])
        yield _dots(
            "Solution 1 under other players",
            both,
            "figure",
            replace(WIN_RATE, column="value", span=WHOLE_SCALE),
        )


def _calibrate(study: Any) -> Iterator[Picture]:
    skills = study.rows.assign(series="", games=study.rows["plays"])
    yield _dots(
        f"Skill, on the scale of {plots.short(study.meta['played'])}",
        skills,
        "group",
        Measure("skill", "Skill"),
    )
    played = study.tables["fit"].assign(series="played", games=study.tables["fit"]["plays"])
    both = pd.concat([study.tables["predictions"].assign(series="predicted"), played], ignore_index=True)
    both["cell"] = both["difficulty"] + ", " + both["players"].astype(str) + " players"
    for (group, rules), part in list(both.groupby(["group", "rules"], sort=False))[:MOST_PANELS]:
        yield _dots(
            f"Predicted and played: {plots.short(group)}, {plots.short(rules)}",
            part,
            "cell",
            replace(WIN_RATE, span=WHOLE_SCALE),
        )


_PICTURES = {
    "compare": _compare,
    "sweep": _sweep,
    "sensitivity": _sensitivity,
    "tune": _tune,
    "calibrate": _calibrate,
}


def _plot(draw: Callable[[Axes, pd.DataFrame], None], frame: pd.DataFrame, ax: Axes) -> None:
    draw(ax, frame)


def charts(study: Any) -> Iterator[tuple[str, Figure]]:
    """Each with its title and note as one text."""
    for title, frame, draw, height in _PICTURES[study.meta["study"]](study):
        fewest, most = frame["games"].min(), frame["games"].max()
        games = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
        played, rules = (plots.short(study.meta[name], 2 * NOTE_CHARACTERS) for name in ("played", "rules"))
        note = f"Played: {played}. Rules: {rules}. Games a figure: {games}; 95% intervals. "
        note += study.meta["caveat"]
        yield f"{title}. {note}", titled_figure(title, note.strip(), height, partial(_plot, draw, frame))
