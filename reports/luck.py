"""The luck-adjusted win rates of a run, as columns of its rows and as text. Other runs have none."""

import pandas as pd

from islandsim.reports import text
from islandsim.reports.tallies import RunData, Tallies
from islandsim.simulator.core.luck import TALLY_NAME, adjusted_rate

PREFIX = "adjusted_"
COLUMNS = [f"{PREFIX}{name}" for name in ("win_rate", "ci_low", "ci_high")]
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


def adjusted_columns(rows: pd.DataFrame) -> dict[str, list[str]]:
    """Text columns for the adjusted win rate and its interval, if the rows have them."""
    if not is_adjusted(rows):
        return {}
    rates, intervals = text.rate_columns(rows[COLUMNS].rename(columns=_unprefixed)).values()
    return {"adjusted": rates, "its interval": intervals}


def _unprefixed(column: str) -> str:
    return column.removeprefix(PREFIX)


def rates_table(run: RunData) -> text.TextTable:
    """Each row's labels, games and win rate, with the adjusted one beside it if there is one."""
    rows = run.rows
    labels = {name: rows[name] for name in [*run.tallies.counts[0].labels, "policy"]}
    return text.TextTable(labels, text.games_column(rows) | text.rate_columns(rows) | adjusted_columns(rows))
