"""Search many candidates, with few games each, for the smallest changes that meet every goal.

This is Bayesian optimisation with successive halving. Each round fits the surrogate to all that has been
measured, and *promotes* the candidates that are likeliest to meet the goals for their *cost*, which is the
size of their change. A promotion takes a candidate up one *rung*, a level of precision: on rung 0 it has
played few games, and on each further rung four times as many. So only a candidate that stays among the best
reaches the top rung, where it is a *finalist*. A *solution* is a finalist that surely meets every goal.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from islandsim.simulator.config.parameters import Parameter
from islandsim.simulator.core.intervals import Estimate
from islandsim.studies.tune.candidates import Candidate, change_costs
from islandsim.studies.tune.goals import SURE_ERRORS, Goal, helps
from islandsim.studies.tune.surrogate import Surrogate

RUNGS = 4
RUNG_GROWTH = 4  # each rung has this many times the games of the one below
MAX_ROUNDS = 120
BATCH_SIZE = 3  # the likeliest candidates, which a round promotes
BEAM_WIDTH, BEAM_DEPTH = 12, 3  # of the beam search over the surrogate's predictions
MIN_LOG_PROBABILITY = math.log(0.25)  # the search does not wait for a smaller change less likely than this
SUPERSET_COST = 4  # added for a candidate that changes all that some solution does
MISS_PER_COST = 0.02  # the miss, in log-odds, that is as bad as one unit of cost
MISS_PER_UNMET_GOAL = 0.2  # the miss that is as bad as failing a goal at all, however narrowly

Scores = dict[Candidate, float]  # higher is better


class Trial(NamedTuple):
    """What has been measured of one candidate."""

    rung: int
    estimates: Sequence[Estimate]  # of each goal's metric


def _best_first(scores: Scores) -> list[Candidate]:
    return sorted(scores, key=scores.__getitem__, reverse=True)


@dataclass
class Search:
    """One search from the candidate `start`. It knows no game: it learns about candidates from `measure`."""

    parameters: Sequence[Parameter]
    start: Candidate
    goals: Sequence[Goal]
    finalist_games: int  # in each cell, on the top rung
    is_allowed: Callable[[Candidate], bool]
    # Plays on until each candidate has this many games in each cell, and returns the estimates of each.
    measure: Callable[[Sequence[Candidate], int], Sequence[Sequence[Estimate]]]
    must_stop: Callable[[], bool] = lambda: False  # says when the search is to settle for what it has
    trials: dict[Candidate, Trial] = field(default_factory=dict)
    games_spent: int = 0  # in each cell, over all candidates

    def cost(self, candidate: Candidate) -> float:
        """How large a change from the start the candidate is."""
        return float(change_costs(self.parameters, self.start, candidate))

    def _changed_parameters(self, candidate: Candidate) -> set[object]:
        """The numbers of the parameters that it changes. A design counts as a parameter of its own."""
        return {
            (number, index) if self.parameters[number].has_designs else number
            for number, index in enumerate(candidate)
            if index != self.start[number]
        }

    def _is_superset(self, candidate: Candidate, solutions: Iterable[Candidate]) -> bool:
        """Whether the candidate changes every parameter that one of the solutions does."""
        changed = self._changed_parameters(candidate)
        return any(self._changed_parameters(one) <= changed for one in solutions if one != self.start)

    def _neighbours(self, candidate: Candidate) -> Iterator[Candidate]:
        """Yield the candidates that differ in one parameter: by a step, or by going back to the start."""
        for number, (parameter, index) in enumerate(zip(self.parameters, candidate, strict=True)):
            indices = range(len(parameter.values))
            for other in {index - 1, index + 1, self.start[number]} if parameter.is_ordered else indices:
                if other in indices and other != index:
                    yield (*candidate[:number], other, *candidate[number + 1 :])

    def _is_finalist(self, candidate: Candidate) -> bool:
        return candidate in self.trials and self.trials[candidate].rung == RUNGS - 1

    def _results(self, candidate: Candidate) -> Iterator[tuple[Goal, Estimate]]:
        return zip(self.goals, self.trials[candidate].estimates, strict=True)

    def _miss(self, candidate: Candidate) -> float:
        """How far, in log-odds, the intervals of the candidate's metrics reach outside the goals."""
        gaps = []
        for goal, estimate in self._results(candidate):
            lowest, highest = goal.log_odds_bounds()
            low, high = map(goal.log_odds, estimate.interval(SURE_ERRORS))
            gaps.append(max(lowest - low, high - highest, 0))
        return math.hypot(*gaps)

    def _solutions(self) -> list[Candidate]:
        """The solutions so far, the smallest first. None changes all that an earlier one does."""
        solutions: list[Candidate] = []
        finalists = filter(self._is_finalist, self.trials)
        for candidate in sorted(finalists, key=lambda one: (self.cost(one), self._miss(one))):
            results = self._results(candidate)
            is_sure = all(goal.is_met(value, SURE_ERRORS * error) for goal, (value, error, _) in results)
            if is_sure and not self._is_superset(candidate, solutions):
                solutions.append(candidate)
        return solutions

    def _score(self, solutions: Sequence[Candidate]) -> tuple[Scores, Scores]:
        """Score the measured candidates, and those that a beam search from the best of them reaches.

        There are two scores, both less the cost. The first is the log of the probability of meeting the
        goals, which favours what is still uncertain. The second is minus the predicted miss, which does not.
        """
        measured = {candidate: trial.estimates for candidate, trial in self.trials.items()}
        surrogate = Surrogate(self.parameters, [self.start], self.goals, [measured])
        by_probability, by_miss = Scores(), Scores()
        frontier = list(measured)
        for _ in range(BEAM_DEPTH + 1):
            costs = change_costs(self.parameters, self.start, frontier)
            predictions = zip(frontier, costs, *surrogate.predict(frontier), strict=True)
            for candidate, cost, log_probability, miss in predictions:
                if self._is_superset(candidate, solutions):
                    cost += SUPERSET_COST
                by_probability[candidate] = log_probability - cost
                by_miss[candidate] = -miss - MISS_PER_COST * cost
            beam = _best_first(by_probability)[:BEAM_WIDTH] + _best_first(by_miss)[:BEAM_WIDTH]
            frontier = sorted({near for one in beam for near in self._neighbours(one)} - by_miss.keys())
            if not frontier:
                break
        return by_probability, by_miss

    def _promotable(self, candidates: Iterable[Candidate], count: int) -> list[Candidate]:
        """The first `count` of the candidates that are allowed and are not yet on the top rung."""
        promotable = (one for one in candidates if not self._is_finalist(one) and self.is_allowed(one))
        return list(islice(promotable, count))

    def _promote(self, candidates: Iterable[Candidate]) -> None:
        """Play each candidate up to its next rung."""
        rungs = {one: self.trials[one].rung + 1 if one in self.trials else 0 for one in candidates}
        for rung in sorted(set(rungs.values())):
            group = [one for one in rungs if rungs[one] == rung]
            games = math.ceil(self.finalist_games / RUNG_GROWTH ** (RUNGS - 1 - rung))
            for candidate, estimates in zip(group, self.measure(group, games), strict=True):
                self.trials[candidate] = Trial(rung, estimates)
            games_before = games // RUNG_GROWTH if rung > 0 else 0
            self.games_spent += len(group) * (games - games_before)

    def _shortfall(self, candidate: Candidate) -> float:
        """How poor a substitute for a solution a measured candidate is."""
        unmet = sum(not goal.is_met(estimate.value) for goal, estimate in self._results(candidate))
        return self._miss(candidate) + MISS_PER_UNMET_GOAL * unmet + MISS_PER_COST * self.cost(candidate)

    def _nearest(self, count: int) -> list[Candidate]:
        """The `count` candidates that come nearest to the goals, after more games for the leading ones."""
        for _ in range(0 if self.must_stop() else RUNGS):
            leaders = sorted(self.trials, key=self._shortfall)[:count]
            self._promote([one for one in leaders if not self._is_finalist(one)])
        return sorted(self.trials, key=self._shortfall)[:count]

    def _is_needed(self, candidate: Candidate, without: Candidate) -> bool:
        """Whether the one change by which a candidate differs from `without` helps, or makes it a hit."""
        while not self.must_stop():
            if without in self.trials:
                if helps(self.goals, self.trials[candidate].estimates, self.trials[without].estimates):
                    return True
                if self._is_finalist(without):
                    return self._is_hit(candidate) and not self._is_hit(without)
            self._promote([without])
        return True

    def _is_hit(self, candidate: Candidate) -> bool:
        return all(goal.is_met(estimate.value) for goal, estimate in self._results(candidate))

    def _pruned(self, candidate: Candidate) -> Candidate:
        """The candidate without the changes that do not help."""
        for number, start in enumerate(self.start):
            without = (*candidate[:number], start, *candidate[number + 1 :])
            if without != candidate and self.is_allowed(without) and not self._is_needed(candidate, without):
                return self._pruned(without)
        return candidate

    def run(self, count: int, budget: int) -> list[Candidate]:
        """Return up to `count` solutions, the smallest first; or, if there is none, the nearest candidates.

        None has a change that does not help. If the start is a solution, it is the only one.
        No round begins once `games_spent` reaches `budget`.
        """
        self._promote(filter(self.is_allowed, [self.start, *self._neighbours(self.start)]))
        for _ in range(MAX_ROUNDS):
            found = self._solutions()
            by_probability, by_miss = self._score(found)
            batch = self._promotable(_best_first(by_probability), BATCH_SIZE)
            if not batch or self.start in found or self.games_spent >= budget or self.must_stop():
                break
            if len(found) >= count and by_probability[batch[0]] < MIN_LOG_PROBABILITY - self.cost(found[0]):
                break
            # Also play the nearest miss. Once there is a solution, it must be one that was never played.
            nearest = (one for one in _best_first(by_miss) if one not in self.trials or not found)
            self._promote(batch + self._promotable(nearest, 1))
        found = self._solutions()
        best = [self.start] if self.start in found else found[:count] or self._nearest(count)
        return list(dict.fromkeys(map(self._pruned, best)))
