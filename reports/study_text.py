"""A study's tables for reading, in the terminal and on the page."""

import textwrap
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from islandsim.reports.text import aligned, percent, plus_minus, rate_columns


def in_points(row: Any) -> str:
    value, low, high = (f"{100 * row[f'difference{end}']:+.1f}" for end in ("", "_low", "_high"))
    return f"{value} points ({low} to {high})"


def figure_text(name: str, value: float) -> str:
    return f"{value:.1f}" if name == "turns" else percent(value)


WIDTH = 110
Shown = tuple[str, dict[str, Any], int]  # a title, columns of text, and how many of those are labels


def _labels(rows: pd.DataFrame, *names: str, always: int = 1) -> dict[str, Any]:
    """The first few columns, and any other that tells rows apart."""
    return {
        name: rows[name] for number, name in enumerate(names) if number < always or rows[name].nunique() > 1
    }


def _counts(numbers: pd.Series) -> pd.Series:
    return numbers.map("{:,}".format)


def _differences(rows: pd.DataFrame) -> dict[str, list[str]]:
    spans = list(zip(rows["difference"], rows["difference_low"], rows["difference_high"], strict=True))
    return {
        "difference": [f"{100 * value:+.2f}" * (low < high) for value, low, high in spans],
        "its interval": [f"{100 * low:+.2f} to {100 * high:+.2f}" * (low < high) for _, low, high in spans],
    }


def _compare(study: Any) -> Iterator[Shown]:
    rows = study.rows
    labels = {"set-up": rows["side"]} | (
        {"policy": rows["policy"]} if len(rows) > rows["side"].nunique() else {}
    )
    yield (
        "",
        {
            **labels,
            "games": _counts(rows["games"]),
            **rate_columns(rows),
            **_differences(rows),
            "verdict": rows["verdict"],
        },
        len(labels),
    )


def _sweep(study: Any) -> Iterator[Shown]:
    rows, varied = study.rows, study.meta["varied"]
    labels = _labels(rows, *varied, "difficulty", "policy", always=len(varied))
    turns = list(map(plus_minus, rows["mean_turns"], rows["mean_turns_ci"]))
    yield "", {**labels, "games": _counts(rows["games"]), **rate_columns(rows), "turns": turns}, len(labels)


def most_affected(rows: pd.DataFrame) -> pd.DataFrame:
    """For each step, the policy whose win rate it changes most."""
    return rows.loc[rows["difference"].abs().groupby([rows["setting"], rows["step"]], sort=False).idxmax()]


def _steps(title: str, rows: pd.DataFrame) -> Shown:
    shown = most_affected(rows)
    labels = {
        "setting": shown["setting"] + shown["assumed"].map({True: " (assumed)", False: ""}),
        "step": shown["step"],
    }
    labels |= {"most affected": shown["policy"]} if rows["policy"].nunique() > 1 else {}
    return (
        title,
        {
            **labels,
            "games": _counts(shown["games"]),
            "win rate": shown["win_rate"].map(percent),
            **_differences(shown),
        },
        len(labels),
    )


def _sensitivity(study: Any) -> Iterator[Shown]:
    yield _steps("", study.rows)
    if "retrained" in study.tables:
        yield _steps("The steps that lose most, after retraining", study.tables["retrained"])
    if (rows := study.tables.get("conclusions")) is not None:
        leads = {
            name.replace("_", " "): list(map(plus_minus, 100 * rows[name], 100 * rows[f"{name}_ci"]))
            for name in ("lead", "smallest_lead")
        }
        yield (
            "Leads, in points, under the assumed numbers",
            {**_labels(rows, "ahead", "behind", "verdict", always=3), **leads, "under": rows["under"]},
            3,
        )


def _goal_text(row: Any) -> str:
    low, high = (
        None if pd.isna(bound) else figure_text(row["figure"], bound)
        for bound in (row["lowest"], row["highest"])
    )
    return (
        f"{low} to {high}"
        if low and high
        else f"at most {high}"
        if high
        else f"at least {low}"
        if low
        else ""
    )


def _measured(rows: pd.DataFrame) -> dict[str, Any]:
    value, low, high = (
        list(map(figure_text, rows["figure"], rows[name])) for name in ("value", "ci_low", "ci_high")
    )
    spans = [f"{least.rstrip('%')} to {most.rstrip('%')}" for least, most in zip(low, high, strict=True)]
    return {"games": _counts(rows["games"]), "value": value, "95% interval": spans}


def _tune(study: Any) -> Iterator[Shown]:
    for number, rows in study.rows.groupby("solution"):
        goals = [_goal_text(row) for _, row in rows.iterrows()]
        met = [
            "" if not goal else "yes" if is_met else "NO"
            for goal, is_met in zip(goals, rows["met"], strict=True)
        ]
        yield (
            f"Solution {number}: {rows['changes'].iloc[0]}",
            {"figure": rows["figure"], **_measured(rows), "wanted": goals, "met": met},
            1,
        )
    if (rows := study.tables.get("other_players")) is not None:
        labels = _labels(
            rows, "player", *["policy"] * (not rows["policy"].str.contains(",").any()), "figure", always=3
        )
        yield "Solution 1 under other players", labels | _measured(rows), len(labels)


def _calibrate(study: Any) -> Iterator[Shown]:
    rows, fit, predictions = study.rows, study.tables["fit"], study.tables["predictions"]
    spans = [f"{low:.2f} to {high:.2f}" for low, high in zip(rows["ci_low"], rows["ci_high"], strict=True)]
    skills = {
        "skill": rows["skill"].map("{:.2f}".format),
        "95% interval": spans,
        "fit (p)": rows["fit_p_value"].map("{:.2f}".format),
    }
    yield "", {**_labels(rows, "group", "plays", "wins", always=3), **skills}, 1
    labels = {**_labels(fit, "group", "rules", always=0), **_labels(fit, "difficulty", "players", always=2)}
    yield (
        "How well it fits",
        {**labels, "plays": fit["plays"], **rate_columns(fit, "won"), "fitted": fit["fitted"].map(percent)},
        len(labels),
    )
    if len(unplayed := predictions[predictions["plays"] == 0]):
        labels = {
            **_labels(predictions, "group", "rules", always=0),
            **_labels(predictions, "difficulty", "players", always=2),
        }
        yield (
            "Predictions for what has not been played",
            {**{name: column[unplayed.index] for name, column in labels.items()}, **rate_columns(unplayed)},
            len(labels),
        )


_TABLES: dict[str, Callable[[Any], Iterator[Shown]]] = {
    "compare": _compare,
    "sweep": _sweep,
    "sensitivity": _sensitivity,
    "tune": _tune,
    "calibrate": _calibrate,
}


def shown_tables(study: Any) -> list[Shown]:
    return list(_TABLES[study.meta["study"]](study))


def heading(study: Any) -> list[str]:
    meta = study.meta
    return [
        f"{meta['title']}, rules {meta['rules']}, seed {meta['seed']}: "
        f"{meta['games']:,} games in {meta['seconds']:.1f} s",
        f"Played: {meta['played']}",
    ]


def as_text(study: Any) -> str:
    tables = [
        f"{title}\n{aligned(columns, left)}".lstrip("\n") for title, columns, left in shown_tables(study)
    ]
    said = [
        textwrap.fill(text, WIDTH, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False)
        for text in study.findings
    ]
    return "\n\n".join(["\n".join(heading(study)), *tables, "\n".join(said)])
