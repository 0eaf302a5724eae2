"""Several cells played on the same deals, so that their differences have the luck of the deal taken out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from islandsim.simulator.runner.cell import WHOLE, Cell, Columns, Labels, Rows, Tally

if TYPE_CHECKING:
    from islandsim.simulator.policy import Policy


@dataclass(frozen=True)
class Contest:
    """Its columns are the first `width` subjects of each side. `offsets` give the sides other deals."""

    sides: Sequence[Cell]
    width: int = 1
    offsets: Sequence[int] = ()

    @property
    def policies(self) -> list["Policy"]:
        return [policy for side in self.sides for policy in side.policies]

    def labels(self) -> Labels:
        return self.sides[0].labels()

    def prepare(self) -> None:
        for side in self.sides:
            side.prepare()

    def keys(self, key: int) -> list[int]:
        """Of each side's streams."""
        return [key ^ offset for offset in self.offsets] or [key] * len(self.sides)

    def play(self, key: int, first: int, count: int) -> Rows:
        keys = zip(self.sides, self.keys(key), strict=True)
        return self.scored((side.play(own, first, count) for side, own in keys), count)

    def scored(self, rows_of_sides: Iterable[Rows], count: int) -> Rows:
        played = [
            side.wins(rows)[:, : self.width] for side, rows in zip(self.sides, rows_of_sides, strict=True)
        ]
        rows: Any = np.zeros(count, [("wins", np.int64, (len(self.sides) * self.width,))])
        rows["wins"] = np.hstack(played)
        return rows

    def tally(self, rows: Rows) -> Tally:
        wins = rows["wins"]
        return {"games": np.array(len(rows)), "wins": wins.sum(axis=0), "products": wins.T @ wins}

    def columns(self, rows: Rows) -> Columns:
        return {f"side{number + 1}": wins / WHOLE for number, wins in enumerate(rows["wins"].T)}

    @staticmethod
    def win_rates(tally: Tally) -> list[float]:
        return (tally["wins"] / (WHOLE * tally["games"])).tolist()
