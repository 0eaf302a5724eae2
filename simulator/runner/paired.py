"""Several cells played on the same deals, so that their differences have the luck of the deal taken out."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from islandsim.simulator.core.cell import FULL_WIN, Cell, Columns, Labels, Rows, Tally, stream_key
from islandsim.simulator.core.intervals import Estimate, wilson
from islandsim.simulator.runner.scheduler import CHUNK_SECONDS, Job

if TYPE_CHECKING:
    from islandsim.simulator.core.policy import Policy


@dataclass(frozen=True)
class PairedCell:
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
        return {f"side{number + 1}": wins / FULL_WIN for number, wins in enumerate(rows["wins"].T)}

    @staticmethod
    def win_rates(tally: Tally) -> list[float]:
        return (tally["wins"] / (FULL_WIN * tally["games"])).tolist()


Entrant = tuple[int, str]  # a side, and a policy that is followed in it
SECONDS_PER_SIDE = 0.01  # of a chunk, so that setting each side up is a small part of it
FIRST = ""  # stands for each side's first policy, whatever its name


@dataclass(frozen=True)
class PairedGames:
    """A job for each cell of the grid, in which every side plays that cell."""

    jobs: Sequence[Job]
    entrants: Sequence[Sequence[Entrant]]  # of each job, in the order of its columns

    @classmethod
    def of(cls, sides: Sequence[Sequence[Cell]], *deals: object, paired: bool = True) -> "PairedGames":
        """If the sides seat the same policies, each is followed; otherwise only each side's first."""
        tables = list(zip(*sides, strict=True))
        are_alike = all(
            cell.rated_policies() == table[0].rated_policies() for table in tables for cell in table
        )
        offsets = () if paired else [stream_key("side", side) for side in range(len(sides))]
        jobs, entrants, seconds = [], [], max(CHUNK_SECONDS, len(sides) * SECONDS_PER_SIDE)
        for number, table in enumerate(tables):
            rated_policies = table[0].rated_policies() if are_alike else [FIRST]
            jobs.append(
                Job(
                    PairedCell(table, len(rated_policies), offsets),
                    stream_key(*deals, number),
                    chunk_seconds=seconds,
                )
            )
            entrants.append([(side, subject) for side in range(len(sides)) for subject in rated_policies])
        return cls(jobs, entrants)

    @property
    def rated_policies(self) -> list[str]:
        return list(dict.fromkeys(subject for entrants in self.entrants for _, subject in entrants))

    def only(self, number: int) -> "PairedGames":
        return PairedGames([self.jobs[number]], [self.entrants[number]])

    def games(self, entrant: Entrant) -> int:
        return sum(
            job.games for job, entrants in zip(self.jobs, self.entrants, strict=True) if entrant in entrants
        )

    def estimate(self, factors: Mapping[Entrant, float]) -> Estimate:
        """Of a weighted sum of entrants' rates. An entrant's rate is the mean over the cells that it is in.

        One more game that each entrant wins alone is counted into the variance, so that a few games that
        agree do not claim certainty (after Agresti and Min).
        """
        cells = Counter(entrant for entrants in self.entrants for entrant in entrants)
        value = variance = 0.0
        for job, entrants in zip(self.jobs, self.entrants, strict=True):
            weights = np.array([factors.get(entrant, 0) / cells[entrant] for entrant in entrants])
            mean = weights @ job.tally["wins"] / (FULL_WIN * job.games)
            squares = weights @ job.tally["products"] @ weights / FULL_WIN**2 + weights @ weights
            value += mean
            variance += max(squares - job.games * mean**2, 0) / job.games**2
        return Estimate(float(value), math.sqrt(variance))

    def difference(self, entrant: Entrant, other: Entrant) -> Estimate:
        return Estimate(0, 0) if entrant == other else self.estimate({entrant: 1, other: -1})

    def rate(self, entrant: Entrant) -> dict[str, float]:
        """The columns of a row: its games, its rate and that rate's interval."""
        rate, games = min(self.estimate({entrant: 1}).value, 1), self.games(entrant)
        low, high = wilson(rate, games)
        return {"games": games, "win_rate": rate, "ci_low": float(low), "ci_high": float(high)}
