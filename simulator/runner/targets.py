"""Stopping rules, which decide how many games a cell gets.

A target looks at the results only at *stops*: numbers of games that it fixes in advance. So where a run ends
does not depend on the number of workers, or on how the games were split into chunks.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from islandsim.simulator.core.cell import Tally
from islandsim.simulator.core.intervals import MAX_VARIANCE, Z_95, wilson
from islandsim.simulator.core.luck import TALLY_NAME, adjusted_rate

STOP_GROWTH = 1.25  # the ratio of each of Precision's stops to the one before


def rates_to_stop_by(win_rates: Sequence[float], tally: Tally) -> tuple[Sequence[float], float]:
    """A target's `rates` and `variance_ratio`: the luck-adjusted ones, if the tally has counted luck."""
    if TALLY_NAME not in tally:
        return win_rates, 1
    adjusted = adjusted_rate(tally)
    return [adjusted.rate], adjusted.variance_ratio


class Target(Protocol):
    """A stopping rule. Its methods take the games played so far, and each policy's win rate in them.

    If the rate is luck-adjusted, `variance_ratio` is a game's variance over that of a plain win or loss.
    """

    def next_stop(self, games: int, rates: Sequence[float], variance_ratio: float = 1) -> int:
        """The number of games to play on to. It is `games` itself if the cell is done."""

    def expected_games(self, games: int, rates: Sequence[float], variance_ratio: float = 1) -> int:
        """The likely final number of games, for showing the time left."""


@dataclass(frozen=True)
class FixedGames:
    """Stop after a given number of games."""

    games: int

    def next_stop(self, games: int, rates: Sequence[float], variance_ratio: float = 1) -> int:
        """The given number of games, unless more have been played already."""
        return max(games, self.games)

    expected_games = next_stop


@dataclass(frozen=True)
class Precision:
    """Stop once every win rate's 95% interval reaches no further than `half_width` to either side.

    The width is judged at the least favourable rate within the interval, which is the one nearest to 50%.
    Judging by the observed rate alone would stop early just when that rate is by chance too extreme, and
    the intervals would cover less than they claim.
    """

    half_width: float  # as a fraction: 0.01 is one percentage point

    def next_stop(self, games: int, rates: Sequence[float], variance_ratio: float = 1) -> int:
        """The first stop after `games`, or `games` itself if the intervals are narrow enough."""
        is_at_stop = games == self._first_stop_from(games)
        is_enough = is_at_stop and games >= self._games_needed(games, rates, variance_ratio)
        if is_enough or games >= self._max_games():
            return games
        return self._first_stop_from(games + 1)

    def expected_games(self, games: int, rates: Sequence[float], variance_ratio: float = 1) -> int:
        """The stop at which the run ends if the rates stay as they are."""
        return max(games, self._first_stop_from(self._games_needed(games, rates, variance_ratio)))

    def _games_needed(self, games: int, rates: Sequence[float], variance_ratio: float = 1) -> int:
        """How many games narrow every interval enough, judging by the `rates` after `games` games."""
        intervals = [wilson(rate, games / variance_ratio) for rate in rates]
        nearest_to_even = [min(max(0.5, low), high) for low, high in intervals]
        variance = max((rate * (1 - rate) for rate in nearest_to_even), default=MAX_VARIANCE)
        return math.ceil(variance * variance_ratio * (Z_95 / self.half_width) ** 2)

    def _max_games(self) -> int:
        """The games that are enough whatever the rates."""
        return self._games_needed(0, [])

    def _first_stop_from(self, games: int) -> int:
        """The first stop at or after `games`. Stops count down from `_max_games`, so none lies beyond it."""
        stop = self._max_games()
        # Even a win rate of 0 needs about Z_95**2 / half_width games, so no stop comes earlier.
        fewest = max(games, math.ceil(Z_95**2 / self.half_width))
        while stop / STOP_GROWTH >= fewest:
            stop = int(stop / STOP_GROWTH)
        return stop
