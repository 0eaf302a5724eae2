"""Summarise a Forbidden Island run as `Result.rows`, and as the text that `simulate` prints."""

import pandas as pd

from islandsim.reports import luck
from islandsim.reports.estimates import mean_of
from islandsim.reports.tallies import Tallies
from islandsim.reports.text import TextTable, games_column, percent, plus_minus, rate_columns
from islandsim.simulator.core.intervals import wilson
from islandsim.simulator.forbidden_island.pieces import ANY_TEAM, OUTCOMES, WON

LOSSES = OUTCOMES[1:]
LEGEND = (
    "water, drowned, treasure, landing: the share of all games lost that way.\n"
    "turns: the mean number of player turns, with its 95% margin."
)


def rows(tallies: Tallies) -> pd.DataFrame:
    """A row for each cell: its win rate, its losses by cause, and the means of its turns and final state."""
    turns = tallies.frame("turns", "outcome", "turns")
    outcomes = turns.groupby(["cell", "outcome"])["count"].sum().unstack(fill_value=0)
    outcomes = outcomes.reindex(columns=range(len(OUTCOMES)), fill_value=0)
    outcomes.columns = ["wins", *(f"lost_{loss}" for loss in LOSSES)]
    rate = outcomes["wins"] / tallies.cells["games"]
    low, high = wilson(rate, tallies.cells["games"])
    parts = [
        tallies.cells,
        outcomes[["wins"]].assign(win_rate=rate, ci_low=low, ci_high=high),
        luck.adjusted_rates(tallies),
        outcomes.drop(columns="wins"),
        mean_of(turns, "turns", "mean_turns"),
        mean_of(turns[turns["outcome"] == WON], "turns", "mean_turns_won"),
        mean_of(turns[turns["outcome"] != WON], "turns", "mean_turns_lost"),
        mean_of(tallies.frame("sunk", "outcome", "sunk"), "sunk", "mean_sunk"),
        mean_of(tallies.frame("treasures", "outcome", "treasures"), "treasures", "mean_treasures"),
    ]
    return pd.concat(parts, axis="columns").reset_index(drop=True)


def to_text(rows: pd.DataFrame) -> str:
    """The rows as text, with a legend. Teams are shown if any was fixed, and timeouts if any occurred."""
    labels = {label: rows[label] for label in ("difficulty", "players", "roles", "policy")}
    if (rows["roles"] == ANY_TEAM).all():
        del labels["roles"]
    values = games_column(rows) | rate_columns(rows) | luck.adjusted_columns(rows)
    for loss in LOSSES:
        if loss != "timeout" or rows["lost_timeout"].any():
            values[loss] = (rows[f"lost_{loss}"] / rows["games"]).map(percent)
    for result in ("won", "lost"):
        turns = f"mean_turns_{result}"
        values[f"turns {result}"] = list(map(plus_minus, rows[turns], rows[f"{turns}_ci"]))
    legend = f"{luck.LEGEND}\n{LEGEND}" if luck.is_adjusted(rows) else LEGEND
    return f"{TextTable(labels, values)}\n\n{legend}"
