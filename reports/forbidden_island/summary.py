"""One row for each cell: its win rate, causes of loss and game length."""

import pandas as pd

from islandsim.reports.tallies import Tallies, mean_of
from islandsim.reports.text import aligned, percent, plus_minus, rate_columns
from islandsim.simulator.core.intervals import wilson
from islandsim.simulator.forbidden_island.pieces import OUTCOMES, WON

LOSSES = OUTCOMES[1:]
LEGEND = (
    "water, drowned, treasure, landing: the share of all games lost that way.\n"
    "turns: the mean number of player turns, with its 95% margin."
)


def rows(tallies: Tallies) -> pd.DataFrame:
    turns = tallies.frame("turns", "outcome", "turns")
    outcomes = turns.groupby(["cell", "outcome"])["count"].sum().unstack(fill_value=0)
    outcomes = outcomes.reindex(columns=range(len(OUTCOMES)), fill_value=0)
    outcomes.columns = ["wins", *(f"lost_{loss}" for loss in LOSSES)]
    rate = outcomes["wins"] / tallies.cells["games"]
    low, high = wilson(rate, tallies.cells["games"])
    parts = [
        tallies.cells,
        outcomes[["wins"]].assign(win_rate=rate, ci_low=low, ci_high=high),
        outcomes.drop(columns="wins"),
        mean_of(turns, "turns", "mean_turns"),
        mean_of(turns[turns["outcome"] == WON], "turns", "mean_turns_won"),
        mean_of(turns[turns["outcome"] != WON], "turns", "mean_turns_lost"),
        mean_of(tallies.frame("sunk", "outcome", "sunk"), "sunk", "mean_sunk"),
        mean_of(tallies.frame("treasures", "outcome", "treasures"), "treasures", "mean_treasures"),
    ]
    return pd.concat(parts, axis="columns").reset_index(drop=True)


def table(rows: pd.DataFrame) -> str:
    """The rows for reading. Teams are shown where any was fixed, and timeouts where any occurred."""
    labels = ["difficulty", "players", *(["roles"] if (rows["roles"] != "any").any() else []), "policy"]
    losses = [loss for loss in LOSSES if loss != "timeout" or rows["lost_timeout"].any()]
    columns = {
        **{label: rows[label] for label in labels},
        "games": rows["games"].map("{:,}".format),
        **rate_columns(rows),
        **{loss: (rows[f"lost_{loss}"] / rows["games"]).map(percent) for loss in losses},
        **{
            f"turns {end}": list(map(plus_minus, rows[f"mean_turns_{end}"], rows[f"mean_turns_{end}_ci"]))
            for end in ("won", "lost")
        },
    }
    return f"{aligned(columns, left=len(labels))}\n\n{LEGEND}"
