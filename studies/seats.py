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
        best, worst = furthest.iloc[0], furthest.iloc[-1]
        finding = (
            f"With {players} players, the furthest from an even share is seat {worst['seat']} with "
            f"{worst['set_up']}, which wins {rate_with_interval(worst)}."
        )
        most_even = (
            f"The seats are most even with {best['set_up']}, where the furthest is seat {best['seat']}, at "
            f"{rate_with_interval(best)}."
        )
        yield f"{finding} {most_even}" if len(furthest) > 1 else finding
