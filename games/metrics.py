"""What `tune` can aim at or limit, and what each game tells the studies about its settings."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from islandsim.simulator.core.intervals import Estimate
from islandsim.simulator.runner.scheduler import Job

Metric = Callable[[Sequence[Job]], Estimate]  # over cells that have equal games


def share(part: float, games: int) -> Estimate:
    """Its error is that of a rate with one more win and loss, so that it is never zero."""
    smoothed = (part * games + 1) / (games + 2)
    return Estimate(float(part), math.sqrt(smoothed * (1 - smoothed) / games), games)


def win_rate(jobs: Sequence[Job], subject: str | None = None) -> Estimate:
    """Of one policy, over the cells that it is in, or else of each cell's first; for one seat."""
    rates, games = [], 0
    for job in jobs:
        labels = [policy.label for policy in job.cell.policies]
        if (own := subject or job.cell.rated_policies()[0]) in job.cell.rated_policies():
            seats = max(labels.count(own), 1)
            rates.append(job.win_rates()[job.cell.rated_policies().index(own)] / seats)
            games += job.games
    return share(float(np.mean(rates)), games)


def mean_turns(jobs: Sequence[Job]) -> Estimate:
    """From the tally `turns`, which every game has, by ending and length."""
    counts = sum((job.tally["turns"].sum(axis=0) for job in jobs), start=np.zeros(1))
    turns = np.arange(len(counts))
    mean = counts @ turns / counts.sum()
    return Estimate(
        float(mean), math.sqrt((counts @ (turns - mean) ** 2 + 1) / counts.sum() ** 2), int(counts.sum())
    )
