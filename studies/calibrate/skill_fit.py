"""Fit a skill to the results of real plays, by maximum likelihood.

Each cell is simulated at a few skills, and a polynomial in log-odds through those win rates is the cell's
*curve*: its win rate at every skill of a fine grid. The fitted skill is the one whose rates make the real
wins and losses likeliest.
"""

from typing import Any, NamedTuple

import numpy as np

from islandsim.simulator.core.intervals import Z_95

SIMULATED_SKILLS = np.linspace(0, 1, 9)
SKILLS = np.linspace(0, 1, 501)  # the fine grid
CURVE_DEGREE = 2
BOOTSTRAP_SAMPLES = 2000
TIE_DIGITS = 9  # statistics that agree to this many digits are equal


class Fit(NamedTuple):
    """A fitted skill and the ends of its 95% interval, as indices into SKILLS, and the goodness of fit."""

    best: int
    low: int
    high: int
    p_value: float  # the chance of a fit this poor, if the model is right


def smooth_curve(wins: Any, games: int) -> Any:
    """A cell's win rate at each of SKILLS, from its wins in `games` games at each of SIMULATED_SKILLS."""
    rate = (np.asarray(wins) + 0.5) / (games + 1)  # never 0 or 1, whose log-odds are infinite
    log_odds = np.log(rate / (1 - rate))
    # Each point is weighted by the inverse of its standard error in log-odds.
    polynomial = np.polyfit(SIMULATED_SKILLS, log_odds, CURVE_DEGREE, w=np.sqrt(rate * (1 - rate)))
    return 1 / (1 + np.exp(-np.polyval(polynomial, SKILLS)))


def _log_likelihood(curves: Any, wins: Any, plays: Any) -> Any:
    """The binomial log-likelihood of the wins at each of SKILLS, summed over the cells."""
    return wins @ np.log(curves) + (plays - wins) @ np.log1p(-curves)


def _chi_squared(curves: Any, wins: Any, plays: Any, pools: Any) -> Any:
    """Pearson's statistic over the pools, for each row of `wins` at that row's own best skill."""
    best_skills = _log_likelihood(curves, wins, plays).argmax(axis=1)
    rates = curves[:, best_skills].T
    in_pool = np.eye(pools.max() + 1)[pools]  # multiplying by this matrix adds up the cells of each pool
    residuals = (wins - plays * rates) @ in_pool
    variances = (plays * rates * (1 - rates)) @ in_pool
    return (residuals**2 / variances).sum(axis=1)


def fit_skill(curves: Any, wins: Any, plays: Any, pools: Any, rng: np.random.Generator) -> Fit:
    """Fit one skill to the real results in several cells.

    The interval holds the skills that a likelihood-ratio test would not reject. The p-value is from a
    parametric bootstrap, since a playtest's counts are too small for the chi-squared approximation.

    Parameters
    ----------
    curves : array of shape (cells, len(SKILLS))
        The simulated win rates.
    wins, plays : arrays of shape (cells,)
        The real counts.
    pools : array of shape (cells,)
        Cells that have the same number here are added together in testing the fit.
    rng : numpy.random.Generator
        Draws the bootstrap's samples.
    """
    likelihood = _log_likelihood(curves, wins, plays)
    best = int(likelihood.argmax())
    plausible = np.flatnonzero(likelihood >= likelihood.max() - Z_95**2 / 2)
    resampled_wins = rng.binomial(plays, curves[:, best], (BOOTSTRAP_SAMPLES, len(plays)))
    pool_indices = np.unique(pools, return_inverse=True)[1]
    misfits = _chi_squared(curves, np.vstack([wins, resampled_wins]), plays, pool_indices).round(TIE_DIGITS)
    p_value = float(np.mean(misfits >= misfits[0]))  # the first row is the real wins
    return Fit(best, int(plausible[0]), int(plausible[-1]), p_value)
