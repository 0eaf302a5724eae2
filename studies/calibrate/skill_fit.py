"""Fit a skill to real results, by maximum likelihood over simulated curves of win rate against skill."""

from typing import Any, NamedTuple

import numpy as np

from islandsim.simulator.core.intervals import Z_95

TRIED_SKILLS = np.linspace(0, 1, 9)  # that are simulated
SKILLS = np.linspace(0, 1, 501)  # that are fitted
DEGREE = 2  # of the curves, in log-odds
BOOTSTRAPS = 2000


class Fit(NamedTuple):
    """The first three are places in SKILLS."""

    best: int
    low: int
    high: int
    p_value: float  # the chance of a fit this poor, were the model right


def smooth_curve(wins: Any, games: int) -> Any:
    """The win rate at each of SKILLS, from the wins at TRIED_SKILLS."""
    rate = (np.asarray(wins) + 0.5) / (games + 1)
    shape = np.polyfit(TRIED_SKILLS, np.log(rate / (1 - rate)), DEGREE, w=np.sqrt(rate * (1 - rate)))
    return 1 / (1 + np.exp(-np.polyval(shape, SKILLS)))


def _log_likelihood(rates: Any, wins: Any, plays: Any) -> Any:
    return wins @ np.log(rates) + (plays - wins) @ np.log1p(-rates)


def _misfit(curves: Any, wins: Any, plays: Any, kinds: Any) -> Any:
    """Pearson's statistic over the kinds of table, at the best skill. `wins` has a row for each log."""
    rates = curves[:, _log_likelihood(curves, wins, plays).argmax(axis=1)].T
    members = np.eye(kinds.max() + 1)[kinds]
    return (((wins - plays * rates) @ members) ** 2 / (plays * rates * (1 - rates) @ members)).sum(axis=1)


def fit_skill(curves: Any, wins: Any, plays: Any, kinds: Any, noise: np.random.Generator) -> Fit:
    """`curves` has a row for each cell. Cells of one kind are added up in judging the fit.

    The interval holds the skills that a likelihood-ratio test would not reject. The p-value is from logs
    drawn at the best skill, since playtest counts are too small for the chi-squared approximation.
    """
    likelihood = _log_likelihood(curves, wins, plays)
    best, inside = int(likelihood.argmax()), np.flatnonzero(likelihood >= likelihood.max() - Z_95**2 / 2)
    logs = np.vstack([wins, noise.binomial(plays, curves[:, best], (BOOTSTRAPS, len(plays)))])
    misfits = _misfit(curves, logs, plays, np.unique(kinds, return_inverse=True)[1])
    return Fit(best, int(inside[0]), int(inside[-1]), float(np.mean(misfits.round(9) >= misfits[0].round(9))))
