"""Keep the games of `random` apart from those of the strategies that are being measured.

`random` hardly ever wins, so its tables lift every other share of the wins and widen every margin. The
default round robin gives it one table for each difficulty and number of players. Those tables are the
*baseline*: they are in a run's rows, and in none of its averages. A round robin in which the user names
`random` seats it at several tables or at all, and those count like any others.
"""

from dataclasses import replace

import pandas as pd

from islandsim.reports.tallies import RunData, Tallies

BASELINE_POLICY = "random"
COUNTED_NOTE = (
    f"{BASELINE_POLICY} is counted in these figures. Beside it, other strategies win more, and by more "
    "points, than among themselves."
)


def is_random(policies: pd.Series) -> pd.Series:
    """Whether each of these labels is that of `random`, at any skill, as in "random@0.5"."""
    return policies.str.fullmatch(f"{BASELINE_POLICY}(@.*)?")


def is_baseline(tallies: Tallies) -> pd.Series:
    """For each cell: whether it is `random`'s only table, beside others that it does not sit at."""
    cells = tallies.cells
    seated = cells.assign(policy=cells["lineup"].str.split(",")).explode("policy").reset_index()
    seated["is_random"] = is_random(seated["policy"])
    group = ["difficulty", "players"]
    has_random = seated.groupby("cell")["is_random"].any()
    has_others = (~has_random).groupby([cells[label] for label in group]).transform("any")
    has_one_table = seated.groupby([*group, "policy"])["cell"].transform("nunique") == 1
    return has_others & (seated["is_random"] & has_one_table).groupby(seated["cell"]).any()


def other_tallies(tallies: Tallies) -> Tallies:
    """The tallies of the cells that are not the baseline."""
    pairs = zip(tallies.counts, is_baseline(tallies), strict=True)
    return Tallies([cell for cell, is_apart in pairs if not is_apart])


def without_baseline(run: RunData) -> RunData:
    """The run as its charts and findings take it."""
    return replace(run, rows=run.rows[~run.rows["baseline"]], tallies=other_tallies(run.tallies))


def counts_random(rows: pd.DataFrame) -> bool:
    """Whether these rows, which are not the baseline's, have both `random` and other policies."""
    return is_random(rows["policy"]).nunique() > 1
