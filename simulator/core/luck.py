"""Estimate a win rate with the luck taken out of each game's result, by the method of control variates.

A game's luck comes as a few sums, each with an expectation of exactly zero. Its *adjusted result* is 1 for a
win or 0 for a loss, less each sum times a coefficient. That has the same expectation as the result, whatever
the coefficients are, as long as they do not depend on the game itself.

So the games are divided by their numbers into *blocks* that double in size, and each block is adjusted with
coefficients that are fitted to the blocks before it. The tally keeps the sums of products that this needs.
Paired games keep the first block's coefficients throughout, so that each has one adjusted result to compare.
"""

import math
from typing import NamedTuple, Self

import numpy as np
import numpy.typing as npt

from islandsim.simulator.core.cell import Tally
from islandsim.simulator.core.intervals import MAX_VARIANCE, wilson

# The kinds of luck, which `policies/forbidden_island/luck.py` measures. Saved runs fix their order and scale.
DEAL, TREASURE_CARDS, FLOOD_CARDS, SURVIVAL = range(4)
LUCK_KINDS = 4
LUCK_SCALE = 1 << 12  # the luck that is worth a whole win. A finer scale would overflow in long runs
TALLY_NAME = "luck"
COLUMNS = ["adjusted_win_rate", "adjusted_ci_low", "adjusted_ci_high"]  # of a result

# Where the fit starts: the least-squares coefficients of pilot games of `master`, rounded.
PRIOR_COEFFICIENTS = np.array([0.8, 1.05, 0.4, 1.0])
_TWENTIETHS = 20  # the prior coefficients are whole numbers of these
ADJUSTED_WIN = _TWENTIETHS * LUCK_SCALE  # a whole win, in the results of `adjusted_by_prior`
PRIOR_WEIGHT = 8.0  # the ridge penalty: the prior counts as much as games whose squared luck sums to this
BLOCK_STARTS = np.array([0, *(32 << doublings for doublings in range(35))])

_ONE, _RESULT, _LUCK = 0, 1, slice(2, None)  # the terms of a game, whose products the tally sums

Ints = npt.NDArray[np.int64]
Floats = npt.NDArray[np.float64]


class AdjustedRate(NamedTuple):
    """The mean of some games' adjusted results."""

    rate: float
    variance_ratio: float  # the variance of an adjusted result, over that of a plain win or loss
    games: int

    @classmethod
    def of(cls, mean: float, squared_deviations: float, games: int) -> Self:
        """From the mean of the adjusted results, and the sum of their squared deviations from it.

        One more game of the greatest variance is counted, so that a few that agree do not claim certainty.
        Plain results do not vary at a rate of 0 or 1, so the rate counts as at least half a standard error
        from those.
        """
        rate = float(np.clip(mean, 0, 1))
        variance = (squared_deviations + MAX_VARIANCE) / games
        return cls(rate, variance / max(rate * (1 - rate), math.sqrt(variance / games) / 2), games)

    @property
    def interval(self) -> tuple[float, float]:
        """The rate's 95% interval: Wilson's, for the number of plain games that would be as precise."""
        return wilson(self.rate, self.games / self.variance_ratio)


def sum_products(game_numbers: Ints, won: npt.NDArray[np.bool_], luck: Ints) -> Ints:
    """The tally's array for some games: by block, the sum of the product of every two terms of a game.

    The terms are 1, the result and each kind of luck, all in units of 1 / LUCK_SCALE, except for the 1.
    """
    terms = np.column_stack([np.ones_like(game_numbers), won * LUCK_SCALE, luck])
    blocks = np.searchsorted(BLOCK_STARTS, game_numbers, side="right") - 1
    products = np.zeros((len(BLOCK_STARTS), terms.shape[1], terms.shape[1]), np.int64)
    for block in np.unique(blocks):
        products[block] = terms[blocks == block].T @ terms[blocks == block]
    return products


def _coefficients(products: Floats) -> Floats:
    """Regress the result on the luck, with a ridge penalty for leaving the prior."""
    means = products[_ONE] / max(products[_ONE, _ONE], 1)
    centred = products - np.outer(means, products[_ONE])
    penalised = centred[_LUCK, _LUCK] + PRIOR_WEIGHT * np.eye(LUCK_KINDS)
    return np.linalg.solve(penalised, centred[_LUCK, _RESULT] + PRIOR_WEIGHT * PRIOR_COEFFICIENTS)


def adjusted_by_prior(won: npt.NDArray[np.bool_], luck: Ints) -> Ints:
    """Each game's adjusted result, out of ADJUSTED_WIN, with coefficients that are fitted to none of them."""
    return won * ADJUSTED_WIN - luck @ np.round(PRIOR_COEFFICIENTS * _TWENTIETHS).astype(np.int64)


def adjusted_rate(tally: Tally) -> AdjustedRate:
    """The luck-adjusted win rate of a tally that has counted the luck of at least one game."""
    units = np.array([1, *[LUCK_SCALE] * (1 + LUCK_KINDS)])
    blocks = tally[TALLY_NAME] / np.outer(units, units)
    earlier = np.zeros_like(blocks[0])
    total = squares = 0.0
    for block in blocks[blocks[:, _ONE, _ONE] > 0]:
        weights = np.array([0, 1, *-_coefficients(earlier)])  # of the terms, in an adjusted result
        total += block[_ONE] @ weights
        squares += weights @ block @ weights
        earlier += block
    games = int(earlier[_ONE, _ONE])
    return AdjustedRate.of(total / games, squares - total**2 / games, games)
