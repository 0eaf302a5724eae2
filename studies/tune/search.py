"""Search many rule sets with few games each, for the smallest changes that meet some goals.

Games go to the candidates that are likeliest to meet every goal, allowing for the size of their change, and
a candidate's games are multiplied only while it stays among those (successive halving).
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from islandsim.simulator.config.parameters import Parameter
from islandsim.simulator.core.intervals import Estimate
from islandsim.studies.tune.surrogate import Candidate, Goal, Surrogate

RUNGS, RUNG_GROWTH = 4, 4
Scores = dict[Candidate, float]
BATCH, BEAM, CLIMBS = 3, 12, 3
MOST_ROUNDS = 120
SURE_ERRORS = 2  # a solution's figures are inside their goals by so many standard errors
LONG_SHOT = math.log(0.25)  # a smaller change that is less likely than this to work is not waited for
FURTHER_STEP_PRICE = 0.6  # of a dial's steps after the first
SIZE_AGAINST_MISS = 0.02  # in log-odds, for each unit of a change's size
UNMET_AGAINST_MISS = 0.2  # likewise for each goal that is missed, however narrowly
REPEAT_PRICE = 4  # for a candidate that changes all that a solution does


def _best_first(scores: Scores) -> list[Candidate]:
    return sorted(scores, key=scores.__getitem__, reverse=True)


class Trial(NamedTuple):
    rung: int
    figures: Sequence[Estimate]  # one for each goal


@dataclass
class Search:
    parameters: Sequence[Parameter]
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
            abs(place - start) if parameter.is_ordered else place != start
            for parameter, place, start in zip(self.parameters, candidate, self.start, strict=True)
        ]
        return sum(
            parameter.price * (1 + FURTHER_STEP_PRICE * (count - 1))
            for parameter, count in zip(self.parameters, steps, strict=True)
            if count
        )

    def _changed(self, candidate: Candidate) -> set[int]:
        return {number for number, place in enumerate(candidate) if place != self.start[number]}

    def _neighbours(self, candidate: Candidate) -> Iterator[Candidate]:
        for number, (parameter, place) in enumerate(zip(self.parameters, candidate, strict=True)):
            places = (
                {place - 1, place + 1, self.start[number]}
                if parameter.is_ordered
                else range(len(parameter.values))
            )
            for other in places:
                if 0 <= other < len(parameter.values) and other != place:
                    yield (*candidate[:number], other, *candidate[number + 1 :])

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

    def _scores(self, solutions: Sequence[Candidate]) -> tuple[Scores, Scores]:
        """Promise, which favours the unknown, and nearness, which does not; climbing from the best so far."""
        known = {candidate: trial.figures for candidate, trial in self.trials.items()}
        surrogate = Surrogate(self.parameters, self.start, self.goals, known)
        promise, nearness, new = Scores(), Scores(), list(known)
        for _ in range(CLIMBS + 1):
            for candidate, chance, miss in zip(new, *surrogate.forecast(new), strict=True):
                size = self.size(candidate) + REPEAT_PRICE * self._is_repeat(candidate, solutions)
                promise[candidate], nearness[candidate] = chance - size, -miss - SIZE_AGAINST_MISS * size
            leaders = _best_first(promise)[:BEAM] + _best_first(nearness)[:BEAM]
            new = sorted({near for one in leaders for near in self._neighbours(one)} - promise.keys())
            if not new:
                break
        return promise, nearness

    def _promote(self, candidates: Iterable[Candidate]) -> None:
        rungs = {one: self.trials[one].rung + 1 if one in self.trials else 0 for one in candidates}
        for rung in set(rungs.values()):
            group = [one for one in rungs if rungs[one] == rung]
            games = math.ceil(self.games / RUNG_GROWTH ** (RUNGS - 1 - rung))
            for candidate, figures in zip(group, self.measure(group, games), strict=True):
                self.trials[candidate] = Trial(rung, figures)
            self.spent += len(group) * (games - games // RUNG_GROWTH * (rung > 0))

    def _first_open(self, candidates: Iterable[Candidate], count: int) -> list[Candidate]:
        return list(
            islice((one for one in candidates if not self._is_finished(one) and self.is_allowed(one)), count)
        )

    def _nearest(self, count: int) -> list[Candidate]:
        def shortfall(one: Candidate) -> float:
            figures = zip(self.goals, self.trials[one].figures, strict=True)
            unmet = sum(not goal.is_met(figure.value) for goal, figure in figures)
            return self.miss(one) + UNMET_AGAINST_MISS * unmet + SIZE_AGAINST_MISS * self.size(one)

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
            promise, nearness = self._scores(found)
            batch = self._first_open(_best_first(promise), BATCH)
            if not batch or self.start in found or self.spent >= budget:
                break
            if len(found) >= wanted and promise[batch[0]] < LONG_SHOT - self.size(found[0]):
                break
            near = (one for one in _best_first(nearness) if one not in self.trials or not found)
            self._promote(batch + self._first_open(near, 1))
        found = self.solutions()
        return ([self.start] if self.start in found else found[:wanted]) or self._nearest(wanted)
