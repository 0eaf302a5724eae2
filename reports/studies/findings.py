"""What each study may say, in sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from islandsim.reports.estimates import standard_error
from islandsim.reports.judge import joined, pairs
from islandsim.reports.text import percent, rate_with_interval
from islandsim.simulator.intervals import RISK, z_for
from islandsim.simulator.studies.sequential import HIGHER, LOWER, SAME

LARGEST_STEPS = 3
MOST_SERIES = 6  # that a sweep puts into words


def in_points(row: Any) -> str:
    value, low, high = (f"{100 * row[f'difference{end}']:+.1f}" for end in ("", "_low", "_high"))
    return f"{value} points ({low} to {high})"


def of_comparison(rows: pd.DataFrame, margin: float, *, looks: int, paired: bool) -> list[str]:
    base, said = rows["side"].iloc[0], []
    words = {
        HIGHER: "wins more than",
        LOWER: "wins less than",
        SAME: f"is the same, within the margin of {100 * margin:g}, as",
    }
    follows_several = len(rows) > rows["side"].nunique()
    for _, row in rows[rows["verdict"] != "baseline"].iterrows():
        who = f"For {row['policy']}: " if follows_several else ""
        verb = words.get(row["verdict"], "cannot be told, with these games, from")
        said.append(f'{who}"{row["side"]}" {verb} "{base}": {in_points(row)}.')
    deals = "the same deals" if paired else "different deals"
    allowance = f", and allow for looking up to {looks} times" if looks > 1 else ""
    return [*said, f"The set-ups played {deals}. The differences' intervals hold together at 95%{allowance}."]


def of_sweep(rows: pd.DataFrame, varied: Sequence[str]) -> list[str]:
    said = []
    for (difficulty, policy), part in list(rows.groupby(["difficulty", "policy"], sort=False))[:MOST_SERIES]:
        ends = part.sort_values("win_rate").iloc[[0, -1]]
        lowest, highest = (
            f"{rate_with_interval(row)} with {', '.join(f'{key}={row[key]}' for key in varied)}"
            for _, row in ends.iterrows()
        )
        is_clear = (
            ends["win_rate"].diff().iloc[1]
            > z_for(pairs(len(part))) * (standard_error(ends) ** 2).sum() ** 0.5
        )
        span = (
            f"from {lowest} to {highest}"
            if is_clear
            else "no differently, within the error, across these values"
        )
        said.append(f"On {difficulty}, {policy} wins {span}.")
    return said


def _of_conclusions(conclusions: pd.DataFrame) -> list[str]:
    said = []
    for verdict, opening in (
        ("survives", "Whatever the assumed number varied"),
        ("in doubt", "In doubt"),
        ("reversed", "Reversed"),
    ):
        part = conclusions[conclusions["verdict"] == verdict]
        if verdict == "survives":
            claims = [
                f"{ahead} beats {joined(list(rows['behind']))}"
                for ahead, rows in part.groupby("ahead", sort=False)
            ]
        else:
            claims = [f"{row.ahead} over {row.behind}, by {row.under}" for row in part.itertuples()]
        said += [f"{opening}: {'; '.join(claims)}."] * bool(claims)
    return [*said, "The assumed numbers were varied one at a time."]


def of_sensitivity(rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> list[str]:
    base = [f"{row['policy']} wins {rate_with_interval(row)}" for _, row in tables["baseline"].iterrows()]
    largest = rows.loc[rows["difference"].abs().sort_values(ascending=False).index].drop_duplicates("setting")
    steps = [
        f"{row['setting']} {row['step']}, {in_points(row)}" + f" for {row['policy']}" * (len(base) > 1)
        for _, row in largest.head(LARGEST_STEPS).iterrows()
    ]
    said = [f"Unchanged, {joined(base)}.", f"The largest steps: {'; '.join(steps)}."]
    return said + (_of_conclusions(tables["conclusions"]) if "conclusions" in tables else [])


def figure_text(name: str, value: float) -> str:
    return f"{value:.1f}" if name == "turns" else percent(value)


def _figure_with_interval(row: Any) -> str:
    value, low, high = (figure_text(row["figure"], row[name]) for name in ("value", "ci_low", "ci_high"))
    return f"{row['figure']} {value} ({low} to {high})"


def of_tuning(rows: pd.DataFrame, out: object, searched: Sequence[str]) -> list[str]:
    best = rows[rows["solution"] == 1]
    shown = best[best["target"].notna()] if best["met"].all() else best[~best["met"]]
    figures = joined([_figure_with_interval(row) for _, row in shown.iterrows()])
    change, result = best["changes"].iloc[0], f"{figures}, in {best['games'].max():,} fresh games"
    said = [f"With {change}: {result}."]
    if not best["met"].all():
        keys = ", ".join(dict.fromkeys(key.rstrip("0123456789").rstrip(".") for key in searched))
        said = [
            f"The target is out of this search's reach. The nearest is {change}, which misses with {result}.",
            f"It varied {keys}. Allow more with --vary, or ask for less with --within.",
        ]
    room = best["highest"].astype(float) - best["lowest"].astype(float).fillna(0)
    if (best["ci_high"] - best["ci_low"] > room).any():
        said.append("These are too few games to tell a hit from a miss. Raise --games, or allow more room.")
    return said + [f"Solution 1 is in {out}. To play another, give its changes to --set."] * bool(out)


def _of_group(who: str, row: Any, policy: str) -> str:
    skill, low, high = (f"{row[name]:.2f}" for name in ("skill", "ci_low", "ci_high"))
    said = [f"{who} match --policy {policy} --skill {skill} ({low} to {high})."]
    if row["ci_high"] == 1:
        said.append(f"The scale ends at 1: they may be better than {policy}, so try a stronger --policy too.")
    if row["ci_low"] == 0:
        said.append("The scale ends at 0: they may be weaker still.")
    if row["fit_p_value"] < RISK:
        said.append(f"One skill fits them poorly (p = {row['fit_p_value']:.3f}), so doubt the predictions.")
    return " ".join(said)


def of_calibration(rows: pd.DataFrame, policy: str) -> list[str]:
    names = [f"The players of {group}" for group in rows["group"].iloc[:-1]]
    names.append("All groups together" if names else "These players")
    return [
        *(_of_group(who, row, policy) for who, (_, row) in zip(names, rows.iterrows(), strict=True)),
        "A prediction's interval follows from the skill's, if people find hard what the policy does.",
    ]
