"""The metrics that `tune` can measure in every game. Each game's search space adds its own.

A metric takes the jobs of one rule set, and estimates one
number from their tallies.
"""

import math
from collections.abc import Callable, Sequence
from statistics import harmonic_mean
from typing import NamedTuple

import numpy as np

from islandsim.simulator.core.intervals import Estimate
from islandsim.simulator.runner.scheduler import Job

Metric = Callable[[Sequence[Job]], Estimate]


class FairShare(NamedTuple):
    """A strategy's or a seat's share of the wins in a competitive game."""

    name: str
    metric: Metric
    fair: float  # its size if all were equal
    is_seat: bool = False


class Rate(Estimate):
    """An estimate of a share of the games, whose 95% interval is therefore Wilson's."""


def share(rate: float, games: int) -> Rate:
    """A rate seen in `games` games, with its standard error.

    The error is computed as if one more game had been won and one more lost, so that it is never zero.
    """
    smoothed = (rate * games + 1) / (games + 2)
    return Rate(float(rate), math.sqrt(smoothed * (1 - smoothed) / games), games)


def win_rate(jobs: Sequence[Job], policy: str | None = None) -> Estimate:
    """The mean win rate of `policy` over the cells that it plays in, or else of each cell's first policy.

    Where the policy competes from several seats, this is the rate of one seat. Cells of unequal size count as
    fewer games than their sum.
    """
    rates, games = [], []
    for job in jobs:
        rated = job.cell.rated_policies()
        if (label := policy or rated[0]) in rated:
            seats = sum(seated.label == label for seated in job.cell.policies)
            rates.append(job.win_rates()[rated.index(label)] / max(seats, 1))
            games.append(job.games)
    return share(float(np.mean(rates)), round(len(games) * harmonic_mean(games)))


def mean_turns(jobs: Sequence[Job]) -> Estimate:
    """The mean length of a game in player turns, from the tally that counts games by ending and length."""
    by_cell = [job.tally["turns"].sum(axis=0) for job in jobs]
    counts = np.zeros(max(map(len, by_cell)))  # overrides may give the cells different turn limits
    for own in by_cell:
        counts[: len(own)] += own
    turns, games = np.arange(len(counts)), counts.sum()
    mean = counts @ turns / games
    squares = counts @ (turns - mean) ** 2 + 1  # the 1 keeps the error above zero
    return Estimate(float(mean), math.sqrt(squares / games**2), int(games))
