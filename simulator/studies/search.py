"""Search many rule sets with few games each, for the smallest changes that meet some goals.

A Gaussian process learns what each step of each dial does to each figure, on the log-odds scale, where steps
nearly add up. Games go to the candidates that are likeliest to meet every goal, allowing for the size of
their change, and a candidate's games are multiplied only while it stays among those (successive halving).
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from islandsim.simulator.studies.dials import Dial
from islandsim.simulator.studies.panel import Estimate

Candidate = tuple[int, ...]  # the place of each dial's value
RUNGS, RUNG_GROWTH = 4, 4
BATCH, BEAM, CLIMBS = 6, 12, 3
MOST_ROUNDS = 120
# The prior, as variances in log-odds: of the base, a single step, a dial's slope, and steps not adding up.
BASE_VARIANCE, STEP_VARIANCE, SLOPE_VARIANCE, INTERPLAY_VARIANCE, INTERPLAY_STEPS = 4, 0.1, 0.1, 0.03, 4
NOISE_FLOOR = 1e-6
LOGISTIC_SCALE = 1.7  # makes the logistic curve match the normal one
SURE_ERRORS = 2  # a solution's figures are inside their goals by so many standard errors
LONG_SHOT = math.log(0.25)  # a smaller change that is less likely than this to work is not waited for
FURTHER_STEP_PRICE = 0.6  # of a dial's steps after the first
SIZE_AGAINST_MISS = 0.02  # in log-odds, for each unit of a change's size
REPEAT_PRICE = 4  # for a candidate that changes all that a solution does


class Goal(NamedTuple):
    """A figure from 0 to `most` that should lie from `low` to `high`."""

    name: str
    low: float
    high: float
    most: float = 1

    def scaled(self, value: Any) -> Any:
        share = np.clip(np.divide(value, self.most), 1e-4, 1 - 1e-4)
        return np.log(share / (1 - share))

    @property
    def bounds(self) -> tuple[float, float]:
        far = 100.0
        return self.scaled(self.low) if self.low > 0 else -far, self.scaled(
            self.high
        ) if self.high < self.most else far

    def is_met(self, value: float, slack: float = 0) -> bool:
        return (self.low <= 0 or value - slack >= self.low) and (
            self.high >= self.most or value + slack <= self.high
        )


class Trial(NamedTuple):
    rung: int
    figures: Sequence[Estimate]  # one for each goal


@dataclass
class Search:
    dials: Sequence[Dial]
    start: Candidate
    goals: Sequence[Goal]
    games: int  # at the last rung
    is_allowed: Callable[[Candidate], bool]
    measure: Callable[[Sequence[Candidate], int], Sequence[Sequence[Estimate]]]  # after so many games in all
    trials: dict[Candidate, Trial] = field(default_factory=dict)
    spent: int = 0

    def size(self, candidate: Candidate) -> float:
        """How large a change it is."""
        steps = [
            abs(place - start) if dial.is_ordered else place != start
            for dial, place, start in zip(self.dials, candidate, self.start, strict=True)
        ]
        return sum(
            dial.price * (1 + FURTHER_STEP_PRICE * (count - 1))
            for dial, count in zip(self.dials, steps, strict=True)
            if count
        )

    def _changed(self, candidate: Candidate) -> set[int]:
        return {number for number, place in enumerate(candidate) if place != self.start[number]}

    def _neighbours(self, candidate: Candidate) -> Iterator[Candidate]:
        for number, (dial, place) in enumerate(zip(self.dials, candidate, strict=True)):
            places = (
                {place - 1, place + 1, self.start[number]} if dial.is_ordered else range(len(dial.values))
            )
            for other in places:
                if 0 <= other < len(dial.values) and other != place:
                    yield (*candidate[:number], other, *candidate[number + 1 :])

    def _features(self, candidates: Sequence[Candidate]) -> tuple[Any, Any]:
        """For each candidate: which single steps it takes, and how far it turns each ordered dial."""
        places, steps, slopes = np.array(candidates), [], []
        for column, dial, start in zip(places.T, self.dials, self.start, strict=True):
            marks = np.arange(len(dial.values))
            passed = np.greater if dial.is_ordered else np.equal
            steps.append(passed(column[:, None], marks) != passed(start, marks))
            slopes.append((column - start) * dial.is_ordered * min(dial.price, 1))
        return np.hstack(steps).astype(float), np.column_stack(slopes)

    @staticmethod
    def _covariance(one: tuple[Any, Any], other: tuple[Any, Any]) -> Any:
        shared = one[0] @ other[0].T
        apart = one[0].sum(axis=1)[:, None] + other[0].sum(axis=1) - 2 * shared
        interplay = INTERPLAY_VARIANCE * np.exp(-apart / INTERPLAY_STEPS)
        return BASE_VARIANCE + STEP_VARIANCE * shared + SLOPE_VARIANCE * one[1] @ other[1].T + interplay

    def _forecaster(self) -> Callable[[Sequence[Candidate]], tuple[Any, Any]]:
        """It gives each candidate the log of its chance of meeting every goal, and its expected miss."""
        known = self._features(list(self.trials))
        prior, fits = self._covariance(known, known), []
        for goal, figures in zip(
            self.goals, zip(*(trial.figures for trial in self.trials.values()), strict=True), strict=True
        ):
            value, error, _ = np.array(figures).T
            spread = (goal.scaled(value + error) - goal.scaled(value - error)) / 2
            inverse = np.linalg.inv(prior + np.diag(spread**2 + NOISE_FLOOR))
            fits.append(
                (goal, inverse, inverse @ goal.scaled(np.clip(value, error / 2, goal.most - error / 2)))
            )

        def forecast(candidates: Sequence[Candidate]) -> tuple[Any, Any]:
            new = self._features(candidates)
            across = self._covariance(new, known)
            own = (
                BASE_VARIANCE
                + STEP_VARIANCE * new[0].sum(axis=1)
                + SLOPE_VARIANCE * (new[1] ** 2).sum(axis=1)
                + INTERPLAY_VARIANCE
            )
            chance = miss = np.zeros(len(candidates))
            for goal, inverse, weights in fits:
                mean, (low, high) = across @ weights, goal.bounds
                deviation = np.sqrt(np.maximum(own - (across @ inverse * across).sum(axis=1), NOISE_FLOOR))
                below, above = ((bound - mean) * LOGISTIC_SCALE / deviation for bound in (low, high))
                chance = (
                    chance
                    - np.logaddexp(0, below)
                    - np.logaddexp(0, -above)
                    + np.log1p(-np.exp(below - above - NOISE_FLOOR))
                )
                miss = miss + np.maximum(np.maximum(low - mean, mean - high), 0) ** 2
            return chance, np.sqrt(miss)

        return forecast

    def _is_finished(self, candidate: Candidate) -> bool:
        return candidate in self.trials and self.trials[candidate].rung == RUNGS - 1

    def _is_repeat(self, candidate: Candidate, solutions: Iterable[Candidate]) -> bool:
        return any(self._changed(one) <= self._changed(candidate) for one in solutions if one != self.start)

    def solutions(self) -> list[Candidate]:
        """Those sure to meet every goal, the smallest first. None changes all that an earlier one does."""
        found: list[Candidate] = []
        for candidate in sorted(
            filter(self._is_finished, self.trials), key=lambda one: (self.size(one), self.miss(one))
        ):
            figures = zip(self.goals, self.trials[candidate].figures, strict=True)
            if all(goal.is_met(value, SURE_ERRORS * error) for goal, (value, error, _) in figures):
                found += [] if self._is_repeat(candidate, found) else [candidate]
        return found

    def miss(self, candidate: Candidate) -> float:
        """By how much its figures fall outside their goals, allowing for their errors."""
        gaps = [
            max(
                goal.bounds[0] - goal.scaled(value - SURE_ERRORS * error),
                goal.scaled(value + SURE_ERRORS * error) - goal.bounds[1],
                0,
            )
            for goal, (value, error, _) in zip(self.goals, self.trials[candidate].figures, strict=True)
        ]
        return math.hypot(*gaps)

    def _ranked(
        self, solutions: Sequence[Candidate]
    ) -> tuple[list[tuple[float, Candidate]], list[Candidate]]:
        """Unfinished candidates: by promise, which favours the unknown; and by nearness, which does not."""
        forecast, promise, nearness = self._forecaster(), dict[Candidate, float](), dict[Candidate, float]()
        new = list(self.trials)
        for _ in range(CLIMBS + 1):
            for candidate, chance, miss in zip(new, *forecast(new), strict=True):
                size = self.size(candidate) + REPEAT_PRICE * self._is_repeat(candidate, solutions)
                promise[candidate], nearness[candidate] = chance - size, -miss - SIZE_AGAINST_MISS * size
            leaders = [
                one
                for scores in (promise, nearness)
                for one in sorted(scores, key=scores.__getitem__)[-BEAM:]
            ]
            if not (
                new := sorted({near for one in leaders for near in self._neighbours(one)} - promise.keys())
            ):
                break
        open_ones = [one for one in promise if not self._is_finished(one)]
        return sorted(((promise[one], one) for one in open_ones), reverse=True), sorted(
            open_ones, key=nearness.__getitem__, reverse=True
        )

    def _promote(self, candidates: Iterable[Candidate]) -> None:
        rungs = {one: self.trials[one].rung + 1 if one in self.trials else 0 for one in candidates}
        for rung in set(rungs.values()):
            group, games = (
                [one for one in rungs if rungs[one] == rung],
                math.ceil(self.games / RUNG_GROWTH ** (RUNGS - 1 - rung)),
            )
            self.trials |= {
                one: Trial(rung, figures)
                for one, figures in zip(group, self.measure(group, games), strict=True)
            }
            self.spent += len(group) * (games - games // RUNG_GROWTH * (rung > 0))

    def _first_allowed(self, candidates: Iterable[Candidate], count: int) -> list[Candidate]:
        return [one for one, _ in zip(filter(self.is_allowed, candidates), range(count), strict=False)]

    def _nearest(self, count: int) -> list[Candidate]:
        def shortfall(one: Candidate) -> float:
            return self.miss(one) + SIZE_AGAINST_MISS * self.size(one)

        for _ in range(RUNGS):
            self._promote(
                [one for one in sorted(self.trials, key=shortfall)[:count] if not self._is_finished(one)]
            )
        return sorted(self.trials, key=shortfall)[:count]

    def run(self, wanted: int, budget: int) -> list[Candidate]:
        """Up to `wanted` solutions; or, if there is none, the nearest candidates. `budget` is in games."""
        self._promote([self.start, *filter(self.is_allowed, self._neighbours(self.start))])
        for _ in range(MOST_ROUNDS):
            found = self.solutions()
            promising, near = self._ranked(found)
            batch = self._first_allowed((one for _, one in promising), BATCH // 2)
            best_promise = next((score for score, one in promising if one in batch), -math.inf)
            is_settled = len(found) >= wanted and best_promise < LONG_SHOT - self.size(found[0])
            if is_settled or self.start in found or self.spent >= budget or not batch:
                break
            self._promote(
                batch + self._first_allowed((one for one in near if one not in self.trials or not found), 1)
            )
        found = self.solutions()
        return ([self.start] if self.start in found else found[:wanted]) or self._nearest(wanted)
