"""Decide what a report may claim."""

from dataclasses import dataclass
from enum import Enum, auto
from statistics import NormalDist

import pandas as pd

from islandsim.reports.tallies import evening_weights
from islandsim.reports.text import percent
from islandsim.simulator.core.intervals import wilson

FALSE_CLAIM_CHANCE = 0.05  # for a whole report
NEGLIGIBLE = 0.01  # a difference between rates of under one point


class Verdict(Enum):
    REAL = auto()
    NEGLIGIBLE = auto()
    UNCLEAR = auto()


@dataclass
class Significance:
    """Bonferroni's correction over every comparison of a report. A first reading counts them."""

    allowed_for: int = 1
    made: int = 0

    def count(self, comparisons: int) -> None:
        """Every comparison that could have been picked for a claim counts, not just the one that was."""
        self.made += comparisons

    def verdict(self, difference: float, standard_error: float) -> Verdict:
        doubt = NormalDist().inv_cdf(1 - FALSE_CLAIM_CHANCE / (2 * max(self.allowed_for, 1))) * standard_error
        if abs(difference) + doubt < NEGLIGIBLE:
            return Verdict.NEGLIGIBLE
        return Verdict.REAL if abs(difference) > max(doubt, NEGLIGIBLE) else Verdict.UNCLEAR


def evenly_summed(frame: pd.DataFrame, kind: str, played: str) -> pd.Series:
    """`count` by kind, largest first, with each group of `played` games counting alike."""
    weighted = frame["count"] * evening_weights(frame[played])
    return weighted.groupby(frame[kind], observed=True).sum().sort_values(ascending=False)


def breakdown(counts: pd.Series) -> str:
    """Each kind's share of the total, with the widest of their margins."""
    low, high = wilson(counts / counts.sum(), counts.sum())
    parts = [f"{kind} {percent(count / counts.sum())}" for kind, count in counts.items() if count]
    return f"{', '.join(parts)} (each \u00b1{100 * (high - low).max() / 2:.1f} at most)"


def pairs(count: int) -> int:
    return count * (count - 1) // 2
