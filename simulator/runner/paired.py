"""Play several alternatives on the same deals, so that the luck of the deal drops out of their differences.

This is the method of common random numbers. Each alternative (a rule set, a policy, a plan) is a *side*, and
side 0 is the baseline. A `PairedCell` plays each numbered game once for every side. It tallies the wins and
their products, from which `PairedGames` estimates any difference between sides, with its standard error.
If the sides measure luck, the differences are between their luck-adjusted results.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from islandsim.simulator.core import luck
from islandsim.simulator.core.cell import FULL_WIN, Cell, Columns, Labels, Rows, Tally, stream_key
from islandsim.simulator.core.intervals import Estimate, wilson
from islandsim.simulator.runner.scheduler import CHUNK_SECONDS, Job

if TYPE_CHECKING:
    from islandsim.simulator.core.policy import Policy

SECONDS_PER_SIDE = 0.01  # the least that a chunk spends on a side, so that starting each side costs little
FIRST_POLICY = ""  # the label of each side's first policy, where the sides have different policies
# The names of a tally's sums and of its sums of products, and what a whole win counts in them.
_PLAIN_SUMS = "wins", "products", FULL_WIN
_ADJUSTED_SUMS = "adjusted", "adjusted_products", luck.ADJUSTED_WIN


class Seat(NamedTuple):
    """A place in the turn order of a competitive game, whoever sits there."""

    players: int
    seat: int  # from 1


# A side's number, and whose wins are counted in that side: a policy, by its label, or a seat.
Winner = tuple[int, str | Seat]


@runtime_checkable
class CompetitiveCell(Protocol):
    """A cell whose seats play against each other."""

    def seat_wins(self, rows: Rows) -> Any:
        """By game and seat: its share of the win, out of FULL_WIN."""


def _seats(cell: Cell) -> list[Seat]:
    """The seats whose wins can be counted. There are none where the players win together."""
    players = len(cell.policies) if isinstance(cell, CompetitiveCell) else 0
    return [Seat(players, seat) for seat in range(1, players + 1)]


@dataclass(frozen=True)
class PairedCell:
    """One cell for each side, which the runner plays as a single cell.

    A game's row has one field, `wins`: each side's wins in turn, in units of 1 / FULL_WIN. If the sides
    measure luck, the field `adjusted` has each side's luck-adjusted result too.
    """

    sides: Sequence[Cell]
    rated_count: int = 1  # how many of each side's rated policies have their wins counted
    key_masks: Sequence[int] = ()  # if given, each side's key is XORed with its mask, which unpairs the deals
    counts_seats: bool = False  # whether each side's seats have their wins counted too, after its policies

    @property
    def policies(self) -> list["Policy"]:
        """The policies of all the sides."""
        return [policy for side in self.sides for policy in side.policies]

    def labels(self) -> Labels:
        """The labels of the baseline's cell."""
        return self.sides[0].labels()

    def prepare(self) -> None:
        """Compile every side, or load it from the cache."""
        for side in self.sides:
            side.prepare()

    def keys(self, key: int) -> list[int]:
        """The key of each side's random streams, given the job's key."""
        return [key ^ mask for mask in self.key_masks] or [key] * len(self.sides)

    def play(self, key: int, first: int, count: int) -> Rows:
        """Play `count` games, numbered from `first`, for every side."""
        keys = zip(self.sides, self.keys(key), strict=True)
        return self.scored((side.play(side_key, first, count) for side, side_key in keys), count)

    def scored(self, rows_by_side: Iterable[Rows], count: int) -> Rows:
        """Join each side's rows for the same `count` games into this cell's rows."""
        wins, adjusted = [], []
        for side, own in zip(self.sides, rows_by_side, strict=True):
            wins.append(self._wins(side, own))
            if luck.TALLY_NAME in (own.dtype.names or ()):
                adjusted.append(luck.adjusted_by_prior(wins[-1][:, 0] > 0, own[luck.TALLY_NAME]))
        fields = {"wins": np.hstack(wins)} | ({"adjusted": np.column_stack(adjusted)} if adjusted else {})
        rows: Any = np.zeros(count, [(name, np.int64, one.shape[1:]) for name, one in fields.items()])
        for name, values in fields.items():
            rows[name] = values
        return rows

    def _wins(self, side: Cell, rows: Rows) -> Any:
        """One side's columns of wins."""
        wins = side.wins(rows)[:, : self.rated_count]
        if self.counts_seats and isinstance(side, CompetitiveCell):
            return np.hstack([wins, side.seat_wins(rows)])
        return wins

    def tally(self, rows: Rows) -> Tally:
        """Sum the wins, and the products of every two columns of wins, which give their covariance."""
        wins = rows["wins"]
        tally = {"games": np.array(len(rows)), "wins": wins.sum(axis=0), "products": wins.T @ wins}
        if "adjusted" in (rows.dtype.names or ()):
            adjusted = rows["adjusted"]
            tally |= {"adjusted": adjusted.sum(axis=0), "adjusted_products": adjusted.T @ adjusted}
        return tally

    def columns(self, rows: Rows) -> Columns:
        """Each column of wins, as fractions of a game."""
        return {f"side{number + 1}": wins / FULL_WIN for number, wins in enumerate(rows["wins"].T)}

    @staticmethod
    def win_rates(tally: Tally) -> list[float]:
        """The win rate of each column of wins."""
        return (tally["wins"] / (FULL_WIN * tally["games"])).tolist()


@dataclass(frozen=True)
class PairedGames:
    """A paired job for each cell of a grid, and the estimates that their tallies give once they have run."""

    jobs: Sequence[Job]
    columns: Sequence[Sequence[Winner]]  # for each job: whose wins are in each of its columns

    @classmethod
    def of(
        cls,
        sides: Sequence[Sequence[Cell]],
        *key_parts: object,
        paired: bool = True,
        count_seats: bool = False,
    ) -> "PairedGames":
        """Make the jobs from each side's cells, which must correspond one to one.

        If all the sides have the same policies, the wins of each are counted; otherwise only those of each
        side's first. `key_parts` choose the deals. If `paired` is false, each side gets deals of its own.
        With `count_seats`, the wins of each seat of a competitive game are counted too.
        """
        groups = list(zip(*sides, strict=True))
        are_alike = all(
            one.rated_policies() == cells[0].rated_policies() for cells in groups for one in cells
        )
        key_masks = () if paired else [stream_key("side", side) for side in range(len(sides))]
        seconds = max(CHUNK_SECONDS, len(sides) * SECONDS_PER_SIDE)
        jobs, columns = [], []
        for number, cells in enumerate(groups):
            rated = cells[0].rated_policies() if are_alike else [FIRST_POLICY]
            cell = PairedCell(cells, len(rated), key_masks, count_seats)
            jobs.append(Job(cell, stream_key(*key_parts, number), chunk_seconds=seconds))
            counted = [[*rated, *(_seats(one) if count_seats else ())] for one in cells]
            columns.append([(side, who) for side, own in enumerate(counted) for who in own])
        return cls(jobs, columns)

    @property
    def rated_policies(self) -> list[str]:
        """The labels of the policies whose wins are counted."""
        return list(dict.fromkeys(who for own in self.columns for _, who in own if isinstance(who, str)))

    def seats(self, side: int) -> list[Seat]:
        """The seats whose wins are counted in a side."""
        counted = (who for own in self.columns for number, who in own if number == side)
        return sorted({who for who in counted if isinstance(who, Seat)})

    def for_cell(self, number: int) -> "PairedGames":
        """The games of one cell alone."""
        return PairedGames([self.jobs[number]], [self.columns[number]])

    def games(self, who: Winner) -> int:
        """How many games a policy or a seat has played in a side."""
        return sum(job.games for job, columns in zip(self.jobs, self.columns, strict=True) if who in columns)

    @property
    def is_adjusted(self) -> bool:
        """Whether the luck of the games was measured."""
        return "adjusted" in self.jobs[0].tally

    def _weighted_sum(self, factors: Mapping[Winner, float], adjusted: bool = False) -> Estimate:
        """Estimate a weighted sum of win rates. Each rate is a mean over the cells that its policy plays in.

        The variance counts one more game that each policy wins alone, so that a few games that agree do not
        claim certainty (after Agresti and Min).
        """
        cell_counts = Counter(who for columns in self.columns for who in columns)
        sums, products, unit = _ADJUSTED_SUMS if adjusted else _PLAIN_SUMS
        value = variance = 0.0
        for job, columns in zip(self.jobs, self.columns, strict=True):
            weights = np.array([factors.get(who, 0) / cell_counts[who] for who in columns])
            mean = weights @ job.tally[sums] / (unit * job.games)
            squares = weights @ job.tally[products] @ weights / unit**2 + weights @ weights
            value += mean
            variance += max(squares - job.games * mean**2, 0) / job.games**2
        return Estimate(float(value), math.sqrt(variance))

    def difference(self, who: Winner, other: Winner) -> Estimate:
        """Estimate one win rate minus another."""
        return Estimate(0, 0) if who == other else self._weighted_sum({who: 1, other: -1}, self.is_adjusted)

    def rate(self, who: Winner) -> dict[str, float]:
        """A win rate as the columns of a result: `games`, `win_rate`, and its 95% interval."""
        rate = min(self._weighted_sum({who: 1}).value, 1)
        low, high = wilson(rate, self.games(who))
        columns = {"games": self.games(who), "win_rate": rate, "ci_low": float(low), "ci_high": float(high)}
        return columns | self._adjusted_rate(who) if self.is_adjusted else columns

    def _adjusted_rate(self, who: Winner) -> dict[str, float]:
        """The columns for a luck-adjusted win rate and its 95% interval."""
        mean, games = self._weighted_sum({who: 1}, adjusted=True), self.games(who)
        adjusted = luck.AdjustedRate.of(mean.value, (mean.error * games) ** 2, games)
        return dict(zip(luck.COLUMNS, map(float, (adjusted.rate, *adjusted.interval)), strict=True))

    def versus_baseline(self, side: int, who: str | Seat, z: float) -> dict[str, float]:
        """The columns of `rate`, and the difference from the baseline, give or take `z` standard errors."""
        difference = self.difference((side, who), (0, who))
        low, high = difference.interval(z)
        columns = {"difference": difference.value, "difference_low": low, "difference_high": high}
        return self.rate((side, who)) | columns
