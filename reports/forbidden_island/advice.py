"""Plans for a position, ranked by their chances of winning."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from islandsim.reports.significance import pairs
from islandsim.reports.text import aligned, joined, rate_columns
from islandsim.simulator.core.intervals import z_for
from islandsim.simulator.runner.paired import PairedGames

WIDTH = 100


def rows(plans: Sequence[str], paired_games: PairedGames) -> pd.DataFrame:
    """The best plan is picked by these same games, so the gaps' intervals allow for every pair of plans."""
    (subject,) = paired_games.rated_policies
    frame = pd.DataFrame(
        {"plan": plan} | paired_games.rate((side, subject)) for side, plan in enumerate(plans)
    )
    best, z = int(frame["win_rate"].argmax()), z_for(pairs(len(plans)))
    gaps = [paired_games.difference((best, subject), (side, subject)) for side in range(len(plans))]
    frame["behind"], frame["behind_ci"] = [gap.value for gap in gaps], [z * gap.error for gap in gaps]
    frame["too_close_to_call"] = (frame["behind"] <= frame["behind_ci"]) & (frame.index != best)
    frame = frame.sort_values("win_rate", ascending=False, kind="stable", ignore_index=True)
    return frame.assign(rank=frame.index + 1)[["rank", *frame.columns]]


def verdict(rows: pd.DataFrame) -> str:
    close = [str(rank) for rank in rows["rank"][rows["too_close_to_call"]]]
    if len(rows) == 1:
        return "There is one plan."
    if not close:
        return "Plan 1 is the best of these, beyond the margin of error."
    return f"Too close to call between plans {joined(['1', *close])}. More --games may part them."


def readout(rows: pd.DataFrame, verdict: str, meta: Mapping[str, Any]) -> str:
    heading = (
        f"{meta['position']}, rules {meta['rules']}, seed {meta['seed']}: each plan played out "
        f"{rows['games'].iloc[0]:,} times by {meta['policy']}"
    )
    gaps = [
        f"{100 * gap:.1f} +-{100 * margin:.1f}"
        for gap, margin in zip(rows["behind"], rows["behind_ci"], strict=True)
    ]
    figures = aligned({"": rows["rank"], **rate_columns(rows), "points behind": ["", *gaps[1:]]}).split("\n")
    indent = max(map(len, figures)) + 2
    lines = [
        textwrap.fill(plan, WIDTH, initial_indent=line.ljust(indent), subsequent_indent=" " * indent)
        for line, plan in zip(figures, ["plan", *rows["plan"]], strict=True)
    ]
    partial = ["PARTIAL: interrupted before every game was played."] if meta["partial"] else []
    return "\n".join([*partial, heading, "", *lines, "", verdict])
