"""A row for each game, as an analyst gets it."""

from typing import Any

import numpy as np

from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.runner.cell import Coded, Columns, Rows


def _seat_columns(rows: Rows, seat: int, lineup: list[str]) -> Columns:
    """Missing values for a seat that is empty."""

    def column(values: Any, kind: type = np.int16) -> Any:
        return np.ma.masked_array(values[:, seat].astype(kind), np.full(len(rows), seat >= len(lineup)))

    names = list(dict.fromkeys(lineup))
    return {
        "policy": Coded(column(np.array([names.index(name) for name in lineup])[rows["entrant"]]), names),
        "win_share": column(rows["share"] / p.WHOLE_WIN, float),
        "score": column(rows["points"].sum(axis=2)),
        **{source: column(rows["points"][:, :, number]) for number, source in enumerate(p.SOURCES)},
        **{name: column(rows[name]) for name in ("boarded", "knocked_down", "knocked_others")},
    }


def game_columns(rows: Rows, lineup: list[str]) -> Columns:
    ordered = np.sort(rows["points"][:, : len(lineup)].sum(axis=2), axis=1)
    figures = {
        "turns": rows["turns"],
        "margin": ordered[:, -1] - ordered[:, -2],
        "lead_changes": rows["lead_changes"],
        "turns_since_lead_change": rows["turns"] - rows["lead_taken"],
    }
    columns: Columns = {"outcome": Coded(rows["ending"].copy(), p.ENDINGS)}
    columns |= {name: values.astype(np.int16) for name, values in figures.items()}
    for seat in range(p.MAX_PLAYERS):
        columns |= {
            f"seat{seat + 1}_{name}": values for name, values in _seat_columns(rows, seat, lineup).items()
        }
    return columns
