"""What `sweep` and `compare` say about the seats of a competitive game."""

from collections.abc import Iterator

import pandas as pd

from islandsim.reports.estimates import standard_error
from islandsim.reports.text import rate_with_interval
from islandsim.simulator.core.intervals import z_for


def seat_findings(by_seat: pd.DataFrame, set_ups: pd.Series) -> Iterator[str]:
    """For each number of players: where the seats are least and most even, if any is clearly off its share.

    `set_ups` names what was played in each row of `by_seat`.
    """
    table = by_seat.assign(set_up=set_ups, gap=(by_seat["win_rate"] - 1 / by_seat["players"]).abs())
    for players, rows in table.groupby("players"):
        if not (rows["gap"] > z_for(len(rows)) * standard_error(rows)).any():
            yield f"With {players} players, no seat's wins differ from an even share by more than the error."
            continue
        furthest = rows.loc[rows.groupby("set_up", sort=False)["gap"].idxmax()].sort_values("gap")
        best, worst = (
            f"seat {row['seat']} with {row['set_up']}, which wins {rate_with_interval(row)}"
            for _, row in furthest.iloc[[0, -1]].iterrows()
        )
        most_even = f" Where the seats are most even, it is {best}." if len(furthest) > 1 else ""
        yield f"With {players} players, the furthest from an even share is {worst}.{most_even}"
