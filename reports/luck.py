"""The luck-adjusted win rates of a run, as columns of its rows and as text. Other runs have none."""

from collections.abc import Sequence

import pandas as pd

from islandsim.reports import text
from islandsim.reports.tallies import RunData, Tallies
from islandsim.simulator.core.luck import COLUMNS, TALLY_NAME, adjusted_rate

PREFIX = "adjusted_"
LEGEND = "adjusted: the same win rate, estimated with the luck of the deal and the draws taken out."


def adjusted_rates(tallies: Tallies) -> pd.DataFrame:
    """A row of COLUMNS for each cell, or a frame without columns if the luck was not measured."""
    if not all(TALLY_NAME in cell.tally for cell in tallies.counts):
        return pd.DataFrame(index=tallies.cells.index)
    estimates = [adjusted_rate(cell.tally) for cell in tallies.counts]
    return pd.DataFrame([(one.rate, *one.interval) for one in estimates], tallies.cells.index, COLUMNS)


def is_adjusted(rows: pd.DataFrame) -> bool:
    """Whether these rows have luck-adjusted win rates."""
    return COLUMNS[0] in rows


def pooled_adjusted(rows: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """The mean adjusted win rate of each group of independent rows, in the order of `estimates.pooled`.

    Each end of its interval is combined from the same ends of theirs (Zou and Donner's method).
    """
    rate, low, high = (rows[name] for name in COLUMNS)
    parts = pd.DataFrame({"rate": rate, "below": (rate - low) ** 2, "above": (high - rate) ** 2})
    groups = parts.groupby([rows[key] for key in by], sort=False, observed=True)
    mean, margins = (
        groups["rate"].mean(),
        (groups[["below", "above"]].sum() ** 0.5).div(groups.size(), axis=0),
    )
    pooled = pd.concat([mean, mean - margins["below"], mean + margins["above"]], axis=1, keys=COLUMNS)
    return pooled.reset_index(drop=True)


def adjusted_columns(rows: pd.DataFrame) -> dict[str, list[str]]:
    """Text columns for the adjusted win rate and its interval, if the rows have them."""
    if not is_adjusted(rows):
        return {}
    rates, intervals = text.rate_columns(as_adjusted(rows)).values()
    return {"adjusted": rates, "its interval": intervals}


def as_adjusted(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with the adjusted win rate and its interval in place of the plain ones."""
    return rows.assign(**{name.removeprefix(PREFIX): rows[name] for name in COLUMNS})


def rates_table(run: RunData) -> text.TextTable:
    """Each row's labels, games and win rate, with the adjusted one beside it if there is one."""
    rows = run.rows
    labels = {name: rows[name] for name in [*run.tallies.counts[0].labels, "policy"]}
    return text.TextTable(labels, text.games_column(rows) | text.rate_columns(rows) | adjusted_columns(rows))
