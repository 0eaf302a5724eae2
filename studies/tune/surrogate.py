"""Predict the figures of rule sets not yet played, from those that were.

A Gaussian process learns what each step of each dial does to each figure, on the log-odds scale, where steps
nearly add up.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from islandsim.simulator.config.parameters import Parameter
from islandsim.simulator.core.intervals import Estimate

Candidate = tuple[int, ...]  # the place of each dial's value
# The prior, as variances in log-odds: of the base, a single step, a dial's slope, and steps not adding up.
BASE_VARIANCE, STEP_VARIANCE, SLOPE_VARIANCE, INTERPLAY_VARIANCE = 4, 0.1, 0.1, 0.03
INTERPLAY_STEPS = 4  # between two rule sets, over which their interplay stops being alike
NOISE_FLOOR = 1e-6
LOGISTIC_SCALE = 1.7  # makes the logistic curve match the normal one
RAREST, UNBOUNDED = 1e-4, 100.0  # a share, and log-odds far beyond it


class Goal(NamedTuple):
    """A figure from 0 to `most` that should lie from `low` to `high`."""

    name: str
    low: float
    high: float
    most: float = 1

    def scaled(self, value: Any) -> Any:
        share = np.clip(np.divide(value, self.most), RAREST, 1 - RAREST)
        return np.log(share / (1 - share))

    @property
    def bounds(self) -> tuple[float, float]:
        return self.scaled(self.low) if self.low > 0 else -UNBOUNDED, self.scaled(
            self.high
        ) if self.high < self.most else UNBOUNDED

    def is_met(self, value: float, slack: float = 0) -> bool:
        return (self.low <= 0 or value - slack >= self.low) and (
            self.high >= self.most or value + slack <= self.high
        )


class _Features(NamedTuple):
    steps: Any  # by candidate: which single steps it takes
    slopes: Any  # and how far it turns each ordered dial

    def covariance(self, other: "_Features") -> Any:
        shared = self.steps @ other.steps.T
        apart = self.steps.sum(axis=1)[:, None] + other.steps.sum(axis=1) - 2 * shared
        interplay = INTERPLAY_VARIANCE * np.exp(-apart / INTERPLAY_STEPS)
        return (
            BASE_VARIANCE + STEP_VARIANCE * shared + SLOPE_VARIANCE * self.slopes @ other.slopes.T + interplay
        )

    def variance(self) -> Any:
        additive = STEP_VARIANCE * self.steps.sum(axis=1) + SLOPE_VARIANCE * (self.slopes**2).sum(axis=1)
        return BASE_VARIANCE + additive + INTERPLAY_VARIANCE


def _log_chance_between(low: Any, high: Any) -> Any:
    """Of a standard normal number, by the logistic curve, whose tails still tell far misses apart."""
    low, high = low * LOGISTIC_SCALE, high * LOGISTIC_SCALE
    return np.log1p(-np.exp(low - high - NOISE_FLOOR)) - np.logaddexp(0, low) - np.logaddexp(0, -high)


class Surrogate:
    def __init__(
        self,
        parameters: Sequence[Parameter],
        start: Candidate,
        goals: Sequence[Goal],
        known: Mapping[Candidate, Sequence[Estimate]],
    ) -> None:
        self._parameters, self._start = parameters, start
        self._known = self._features(list(known))
        prior = self._known.covariance(self._known)
        self._fits = []
        for goal, figures in zip(goals, zip(*known.values(), strict=True), strict=True):
            value, error, _ = np.array(figures).T
            spread = (goal.scaled(value + error) - goal.scaled(value - error)) / 2
            inverse = np.linalg.inv(prior + np.diag(spread**2 + NOISE_FLOOR))
            seen = goal.scaled(np.clip(value, error / 2, goal.most - error / 2))
            self._fits.append((goal, inverse, inverse @ seen))

    def _features(self, candidates: Sequence[Candidate]) -> _Features:
        steps, slopes = [], []
        for column, parameter, start in zip(
            np.array(candidates).T, self._parameters, self._start, strict=True
        ):
            marks = np.arange(len(parameter.values))
            passed = np.greater if parameter.is_ordered else np.equal
            steps.append(passed(column[:, None], marks) != passed(start, marks))
            slopes.append((column - start) * parameter.is_ordered * min(parameter.price, 1))
        return _Features(np.hstack(steps).astype(float), np.column_stack(slopes))

    def forecast(self, candidates: Sequence[Candidate]) -> tuple[Any, Any]:
        """For each: the log of its chance of meeting every goal, and its expected miss in log-odds."""
        new = self._features(candidates)
        across, chance, miss = new.covariance(self._known), 0, 0
        for goal, inverse, weights in self._fits:
            mean, (low, high) = across @ weights, goal.bounds
            unexplained = new.variance() - (across @ inverse * across).sum(axis=1)
            deviation = np.sqrt(np.maximum(unexplained, NOISE_FLOOR))
            chance += _log_chance_between((low - mean) / deviation, (high - mean) / deviation)
            miss += np.maximum(np.maximum(low - mean, mean - high), 0) ** 2
        return chance, np.sqrt(miss)
