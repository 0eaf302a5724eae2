"""What `tune` can aim at or limit, and what each game tells the studies about its settings."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from islandsim.simulator.runner.course import Job
from islandsim.simulator.studies.dials import Dial, Step
from islandsim.simulator.studies.panel import Estimate

Figure = Callable[[Sequence[Job]], Estimate]  # over cells that have equal games


def share(part: float, games: int) -> Estimate:
    """Its error is that of a rate with one more win and loss, so that it is never zero."""
    smoothed = (part * games + 1) / (games + 2)
    return Estimate(float(part), math.sqrt(smoothed * (1 - smoothed) / games), games)


def win_rate(jobs: Sequence[Job], subject: str | None = None) -> Estimate:
    """Of one policy, over the cells that it is in, or else of each cell's first; for one seat."""
    rates, games = [], 0
    for job in jobs:
        labels = [policy.label for policy in job.cell.policies]
        if (own := subject or job.cell.subjects()[0]) in job.cell.subjects():
            seats = max(labels.count(own), 1)
            rates.append(job.win_rates()[job.cell.subjects().index(own)] / seats)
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


@dataclass(frozen=True)
class Levers:
    steps: Callable[[Any], Iterable[Step]]  # from the settings: what `sensitivity` tries
    dials: Callable[[Any, Sequence[str]], Iterable[Dial]]  # and the difficulties played: what `tune` may turn
    shares: dict[str, Figure]  # that `tune --limit` takes, besides the length
    # From the cells of a competitive game: each share that `--target fair` holds down, and its fair size.
    fair_shares: Callable[[Sequence[Any]], dict[str, tuple[Figure, float]]] | None = None
