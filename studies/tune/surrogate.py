"""The surrogate model, which predicts the metrics of candidates not yet played from those that were.

It is a Gaussian process for each goal's metric, on the log-odds scale, where the effects of changes nearly
add up. Its kernel is the sum of four parts: a constant; an effect for each single step from one value of a
parameter to the next; a slope for each parameter whose values are ordered; and an interaction, which is
alike for candidates that are few steps apart.

One model can serve several *groups* of cells, each with a start and measurements of its own. Each group has
its own constant and interaction, while the effects of steps are alike in all. So what is measured in one
group tells of the others.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from islandsim.simulator.config.parameters import Parameter
from islandsim.simulator.core.intervals import Estimate
from islandsim.studies.tune.candidates import Candidate
from islandsim.studies.tune.goals import Goal

# The prior variance of each part of the kernel, in log-odds.
CONSTANT_VARIANCE, STEP_VARIANCE, SLOPE_VARIANCE, INTERACTION_VARIANCE = 4, 0.1, 0.1, 0.03
USUAL_STEP_EFFECT = (STEP_VARIANCE + SLOPE_VARIANCE) ** 0.5  # the one that those variances suit
INTERACTION_STEPS = 4  # the interaction's length scale
MISS_COST = 5
JITTER = 1e-6  # keeps variances and probabilities above zero
LOGISTIC_SCALE = 1.7  # makes the logistic curve match the normal distribution's


class _Features(NamedTuple):
    """What the kernel knows of some candidates. Each array has a row for each candidate."""

    groups: Any  # the number of the candidate's group
    steps: Any  # a column for each single step: 1 or -1 if it lies between the start and the candidate
    slopes: Any  # a column for each parameter: its signed distance from the start, or 0 if it is not ordered

    def covariance(self, other: "_Features", likeness: Any) -> Any:
        """The prior covariance of each of these candidates with each of the others."""
        shared = self.steps @ other.steps.T
        apart = (self.steps**2).sum(axis=1)[:, None] + (other.steps**2).sum(axis=1) - 2 * shared
        additive = STEP_VARIANCE * shared + SLOPE_VARIANCE * self.slopes @ other.slopes.T
        within_group = CONSTANT_VARIANCE + INTERACTION_VARIANCE * np.exp(-apart / INTERACTION_STEPS)
        is_same_group = self.groups[:, None] == other.groups
        return likeness[self.groups][:, other.groups] * additive + is_same_group * within_group

    def variance(self) -> Any:
        """The prior variance of each candidate."""
        additive = STEP_VARIANCE * (self.steps**2).sum(axis=1) + SLOPE_VARIANCE * (self.slopes**2).sum(axis=1)
        return CONSTANT_VARIANCE + additive + INTERACTION_VARIANCE


def _log_probability_between(low: Any, high: Any) -> Any:
    """The log of the probability that a standard normal number lies from `low` to `high`.

    The logistic curve stands in for the normal one, since its long tails still tell far misses apart.
    """
    low, high = low * LOGISTIC_SCALE, high * LOGISTIC_SCALE
    return np.log1p(-np.exp(low - high - JITTER)) - np.logaddexp(0, low) - np.logaddexp(0, -high)


class Surrogate:
    """A model that is fitted to the candidates played so far.

    Parameters
    ----------
    starts, measured : list
        For each group: its start, and an estimate of each goal's metric for each candidate that was played.
    likeness : array, optional
        The correlation of a step's effect between every two groups.
    step_effects : list of float, optional
        For each parameter, roughly what one step does to the log-odds. Default: USUAL_STEP_EFFECT.
    """

    def __init__(
        self,
        parameters: Sequence[Parameter],
        starts: Sequence[Candidate],
        goals: Sequence[Goal],
        measured: Sequence[Mapping[Candidate, Sequence[Estimate]]],
        likeness: Any = ((1,),),
        step_effects: Sequence[float] = (),
    ) -> None:
        self._parameters = parameters
        self._starts = np.array(starts)
        self._goals = goals
        self._likeness = np.array(likeness)
        self._scales = [abs(effect) / USUAL_STEP_EFFECT for effect in step_effects] or [1] * len(parameters)
        groups = [group for group, own in enumerate(measured) for _ in own]
        self._measured = self._features([candidate for own in measured for candidate in own], groups)
        self._fits = []
        prior = self._measured.covariance(self._measured, self._likeness)
        by_goal = zip(*(estimates for own in measured for estimates in own.values()), strict=True)
        for goal, estimates in zip(goals, by_goal, strict=True):
            value, error, _ = np.array(estimates).T
            noise = (goal.log_odds(value + error) - goal.log_odds(value - error)) / 2
            inverse = np.linalg.inv(prior + np.diag(noise**2 + JITTER))
            observed = goal.log_odds(np.clip(value, error / 2, goal.maximum - error / 2))
            self._fits.append((inverse, inverse @ observed))

    def _features(self, candidates: Any, groups: Sequence[int]) -> _Features:
        steps, slopes = [], []
        columns = zip(np.transpose(candidates), self._starts[groups].T, strict=True)
        for (indices, starts), parameter, scale in zip(columns, self._parameters, self._scales, strict=True):
            # An ordered parameter is coded by which values it is above, and any other by which it is at.
            code = np.greater if parameter.is_ordered else np.equal
            every_index = np.arange(len(parameter.values))
            steps.append(
                scale * code(indices[:, None], every_index) - scale * code(starts[:, None], every_index)
            )
            slopes.append(scale * (indices - starts) * parameter.is_ordered * min(parameter.step_cost, 1))
        return _Features(np.array(groups), np.hstack(steps).astype(float), np.column_stack(slopes))

    def log_odds(self, candidates: Any, group: int = 0) -> Iterator[tuple[Any, Any]]:
        """For each goal, yield the candidates' predicted log-odds, and the standard deviations of those."""
        features = self._features(candidates, [group] * len(candidates))
        covariance = features.covariance(self._measured, self._likeness)
        for inverse, weights in self._fits:
            variance = features.variance() - (covariance @ inverse * covariance).sum(axis=1)
            yield covariance @ weights, np.sqrt(np.maximum(variance, JITTER))

    def predict(self, candidates: Sequence[Candidate]) -> tuple[Any, Any]:
        """Predict how well these candidates meet the goals.

        Returns
        -------
        log_probability : array
            For each candidate, the log of the probability that it meets every goal.
        miss : array
            The distance, in log-odds, from its predicted metrics to the goals' ranges.
        """
        log_probability = squared_miss = 0
        for goal, (mean, deviation) in zip(self._goals, self.log_odds(candidates), strict=True):
            low, high = goal.log_odds_bounds()
            log_probability += _log_probability_between((low - mean) / deviation, (high - mean) / deviation)
            squared_miss += np.maximum(np.maximum(low - mean, mean - high), 0) ** 2
        return log_probability, np.sqrt(squared_miss)


def miss_cost(excess: Any, tolerance: Any) -> Any:
    """What a predicted miss counts for, in the units of a change's cost. `excess` is how far it is off.

    A near miss is worth a further change to cure. A far one is not worth a change that barely lessens it.
    """
    return MISS_COST * np.log1p(np.maximum(excess, 0) / tolerance)
