"""95% confidence intervals. The functions work on numbers, NumPy arrays and pandas columns alike."""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

RISK = 0.05  # the chance that an interval misses the true value
Z_95 = NormalDist().inv_cdf(0.975)
MAX_VARIANCE = 0.25  # the variance of one game's result is greatest at a win rate of 50%


def z_for(comparisons: int) -> float:
    """The z-score at which this many intervals all hold together 95% of the time (Bonferroni)."""
    return NormalDist().inv_cdf(1 - RISK / 2 / max(comparisons, 1))


def wilson(rate: Any, games: Any) -> tuple[Any, Any]:
    """Wilson's score interval for a rate observed over `games` independent games."""
    z2_per_game = Z_95**2 / games
    centre = (rate + z2_per_game / 2) / (1 + z2_per_game)
    half_width = np.sqrt(z2_per_game * rate * (1 - rate) + z2_per_game**2 / 4) / (1 + z2_per_game)
    # At a rate of 0 or 1, rounding could leave the interval just short of it, or just outside 0 to 1.
    return np.clip(centre - half_width, 0, rate), np.clip(centre + half_width, rate, 1)


def mean_and_margin(count: Any, total: Any, squares: Any) -> tuple[Any, Any]:
    """A mean and half the width of its interval, from the count, sum and sum of squares of some values.

    The mean is NaN if there are no values, and the half-width is NaN if there are fewer than two.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.divide(total, count)
        variance = np.maximum(squares - mean * total, 0) / np.where(count > 1, count - 1, np.nan)
        return mean, Z_95 * np.sqrt(variance / count)


class Estimate(NamedTuple):
    """A measured value with its standard error."""

    value: float
    error: float
    games: int = 0  # how many games it rests on, or 0 if that is not reported

    def interval(self, z: float) -> tuple[float, float]:
        """The interval of `z` standard errors on each side of the value."""
        return self.value - z * self.error, self.value + z * self.error
