"""How many games a cell gets. Every decision is taken at a fixed game number, whatever the workers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from islandsim.simulator.core.intervals import Z_95, wilson

CHECKPOINT_GROWTH = 1.25


class Target(Protocol):
    def next_stop(self, games: int, rates: Sequence[float]) -> int:
        """The game count to play on to, given the rates so far; `games` itself if the cell is done."""

    def forecast(self, games: int, rates: Sequence[float]) -> int:
        """The likely final count, for showing the time left."""


@dataclass(frozen=True)
class FixedGames:
    games: int

    def next_stop(self, games: int, rates: Sequence[float]) -> int:
        return max(games, self.games)

    forecast = next_stop


@dataclass(frozen=True)
class Precision:
    """Stop at the first checkpoint where the interval is narrow enough for every rate within it.

    Judging by the observed rate alone would stop early just when that rate is by chance too extreme,
    and the intervals would cover less than they claim.
    """

    half_width: float

    def _games_needed(self, games: int, rates: Sequence[float]) -> int:
        nearest_to_even = [min(max(0.5, low), high) for low, high in (wilson(rate, games) for rate in rates)]
        variance = max((rate * (1 - rate) for rate in nearest_to_even), default=0.25)
        return math.ceil(variance * (Z_95 / self.half_width) ** 2)

    def _checkpoint_from(self, games: int) -> int:
        """Checkpoints count down from the games that an even rate needs, so none is played past that."""
        checkpoint = self._games_needed(0, [])
        fewest = max(games, math.ceil(Z_95**2 / self.half_width))
        while checkpoint / CHECKPOINT_GROWTH >= fewest:
            checkpoint = int(checkpoint / CHECKPOINT_GROWTH)
        return checkpoint

    def next_stop(self, games: int, rates: Sequence[float]) -> int:
        if games >= self._games_needed(0, []):
            return games
        at_checkpoint = games == self._checkpoint_from(games)
        if at_checkpoint and games >= self._games_needed(games, rates):
            return games
        return self._checkpoint_from(games + 1)

    def forecast(self, games: int, rates: Sequence[float]) -> int:
        return max(games, self._checkpoint_from(self._games_needed(games, rates)))
