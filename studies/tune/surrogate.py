"""The surrogate model, which predicts the metrics of candidates not yet played from those that were.

It is a Gaussian process for each goal's metric, on the log-odds scale, where the effects of changes nearly
add up. Its kernel is the sum of four parts: a constant; an effect for each single step from one value of a
parameter to the next; a slope for each parameter whose values are ordered; and an interaction, which is
alike for candidates that are few steps apart.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from islandsim.simulator.config.parameters import Parameter
from islandsim.simulator.core.intervals import Estimate
from islandsim.studies.tune.candidates import Candidate
from islandsim.studies.tune.goals import Goal

# The prior variance of each part of the kernel, in log-odds.
CONSTANT_VARIANCE, STEP_VARIANCE, SLOPE_VARIANCE, INTERACTION_VARIANCE = 4, 0.1, 0.1, 0.03
INTERACTION_STEPS = 4  # the interaction's length scale
JITTER = 1e-6  # keeps variances and probabilities above zero
LOGISTIC_SCALE = 1.7  # makes the logistic curve match the normal distribution's


class _Features(NamedTuple):
    """What the kernel knows of some candidates. Each array has a row for each candidate."""

    steps: Any  # a column for each single step: 1 if it lies between the start and the candidate
    slopes: Any  # a column for each parameter: its signed distance from the start, or 0 if it is not ordered

    def covariance(self, other: "_Features") -> Any:
        """The prior covariance of each of these candidates with each of the others."""
        shared = self.steps @ other.steps.T
        apart = self.steps.sum(axis=1)[:, None] + other.steps.sum(axis=1) - 2 * shared
        additive = CONSTANT_VARIANCE + STEP_VARIANCE * shared + SLOPE_VARIANCE * self.slopes @ other.slopes.T
        return additive + INTERACTION_VARIANCE * np.exp(-apart / INTERACTION_STEPS)

    def variance(self) -> Any:
        """The prior variance of each candidate."""
        additive = STEP_VARIANCE * self.steps.sum(axis=1) + SLOPE_VARIANCE * (self.slopes**2).sum(axis=1)
        return CONSTANT_VARIANCE + additive + INTERACTION_VARIANCE


def _log_probability_between(low: Any, high: Any) -> Any:
    """The log of the probability that a standard normal number lies from `low` to `high`.

    The logistic curve stands in for the normal one, since its long tails still tell far misses apart.
    """
    low, high = low * LOGISTIC_SCALE, high * LOGISTIC_SCALE
    return np.log1p(-np.exp(low - high - JITTER)) - np.logaddexp(0, low) - np.logaddexp(0, -high)


class Surrogate:
    """A model fitted to `measured`, which has an estimate of each goal's metric for each candidate played."""

    def __init__(
        self,
        parameters: Sequence[Parameter],
        start: Candidate,
        goals: Sequence[Goal],
        measured: Mapping[Candidate, Sequence[Estimate]],
    ) -> None:
        self._parameters = parameters
        self._start = start
        self._measured = self._features(list(measured))
        self._fits = []
        prior = self._measured.covariance(self._measured)
        for goal, estimates in zip(goals, zip(*measured.values(), strict=True), strict=True):
            value, error, _ = np.array(estimates).T
            noise = (goal.log_odds(value + error) - goal.log_odds(value - error)) / 2
            inverse = np.linalg.inv(prior + np.diag(noise**2 + JITTER))
            observed = goal.log_odds(np.clip(value, error / 2, goal.maximum - error / 2))
            self._fits.append((goal, inverse, inverse @ observed))

    def _features(self, candidates: Sequence[Candidate]) -> _Features:
        steps, slopes = [], []
        columns = np.array(candidates).T
        for indices, parameter, start in zip(columns, self._parameters, self._start, strict=True):
            # An ordered parameter is coded by which values it is above, and any other by which it is at.
            code = np.greater if parameter.is_ordered else np.equal
            every_index = np.arange(len(parameter.values))
            steps.append(code(indices[:, None], every_index) != code(start, every_index))
            slopes.append((indices - start) * (min(parameter.step_cost, 1) if parameter.is_ordered else 0))
        return _Features(np.hstack(steps).astype(float), np.column_stack(slopes))

    def predict(self, candidates: Sequence[Candidate]) -> tuple[Any, Any]:
        """Predict how well these candidates meet the goals.

        Returns
        -------
        log_probability : array
            For each candidate, the log of the probability that it meets every goal.
        miss : array
            The distance, in log-odds, from its predicted metrics to the goals' ranges.
        """
        features = self._features(candidates)
        covariance = features.covariance(self._measured)
        log_probability = squared_miss = 0
        for goal, inverse, weights in self._fits:
            mean = covariance @ weights
            variance = features.variance() - (covariance @ inverse * covariance).sum(axis=1)
            deviation = np.sqrt(np.maximum(variance, JITTER))
            low, high = goal.log_odds_bounds()
            log_probability += _log_probability_between((low - mean) / deviation, (high - mean) / deviation)
            squared_miss += np.maximum(np.maximum(low - mean, mean - high), 0) ** 2
        return log_probability, np.sqrt(squared_miss)
