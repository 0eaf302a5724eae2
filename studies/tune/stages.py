"""Search for one rule set that serves all the cells, and play the games that the search asks for.

Most targets take one search. "fair" takes two *stages*: first the strategies are levelled, and then the
seats, from the best rules of the first stage. The seats' cures hardly move the strategies, since each
strategy has every seat equally often. So each stage has few parameters, only the seats need many games, and
a strategy that cannot be levelled does not keep the seats from being evened.
"""

from collections.abc import Sequence
from typing import NamedTuple

from islandsim.simulator.core.intervals import Estimate
from islandsim.simulator.runner.scheduler import Job
from islandsim.studies.tune.candidates import Candidate, CandidateSpace, setting_of
from islandsim.studies.tune.goals import Goal, games_to_judge
from islandsim.studies.tune.request import Found, Request
from islandsim.studies.tune.search import Search

# A search's budget, as a multiple of one finalist's games. Goals after the first add to it, except that the
# seats count as one: their shares add up to the whole, and the same few settings move them all.
BASE_BUDGET, BUDGET_PER_SOLUTION, BUDGET_PER_GOAL = 5, 2, 6


class _Stage(NamedTuple):
    """One search: what it aims for, and what it may change."""

    goals: list[Goal]  # each has a bound
    varied: list[int]  # indices into the space's parameters
    games: int  # for a finalist, in each cell

    def budget(self, solutions: int) -> int:
        """The games in each cell, over all candidates, after which the search begins no further round."""
        goals = sum(not goal.is_seat for goal in self.goals) + any(goal.is_seat for goal in self.goals)
        return self.games * (BASE_BUDGET + BUDGET_PER_SOLUTION * solutions + BUDGET_PER_GOAL * (goals - 1))


def _stages(request: Request, space: CandidateSpace, targets: list[Goal]) -> list[_Stage]:
    """One stage for everything, unless there are strategies to level, and seats that settings can even."""

    def stage(own_targets: list[Goal], varied: list[int]) -> _Stage:
        bounded = [goal for goal in own_targets + request.limits if goal.is_bounded]
        games = request.games or games_to_judge(request.context.game, own_targets, request.cells)
        return _Stage(bounded, varied, games)

    indices = list(range(len(space.parameters)))
    cures = [index for index in indices if setting_of(space.parameters[index]) in space.seat_settings]
    seats = [goal for goal in targets if goal.is_seat]
    if not (seats and cures) or seats == targets:
        return [stage(targets, indices)]
    first = stage(
        [goal for goal in targets if not goal.is_seat], [one for one in indices if one not in cures]
    )
    return [first, stage(seats, cures)] if first.varied else [stage(seats, cures)]


def _search(
    request: Request, space: CandidateSpace, stage: _Stage, start: Candidate, count: int
) -> list[Candidate]:
    """Search for `count` solutions that differ from `start` only in the stage's parameters."""
    jobs: dict[Candidate, list[Job]] = {}

    def whole(part: Candidate) -> Candidate:
        """The candidate that has these values of the stage's parameters."""
        chosen = dict(zip(stage.varied, part, strict=True))
        return tuple(chosen.get(index, value) for index, value in enumerate(start))

    def measure(parts: Sequence[Candidate], games: int) -> list[list[Estimate]]:
        for part in set(parts) - jobs.keys():
            jobs[part] = request.jobs(space.build(whole(part))[1], whole(part))
        request.context.play([job for part in parts for job in jobs[part]], games)
        return [[goal.metric(jobs[part]) for goal in stage.goals] for part in parts]

    search = Search(
        [space.parameters[index] for index in stage.varied],
        tuple(start[index] for index in stage.varied),
        stage.goals,
        stage.games,
        lambda part: space.is_allowed(whole(part)),
        measure,
        request.context.timer.must_skip,
    )
    return [whole(part) for part in search.run(count, stage.budget(count))]


def find_rule_sets(request: Request, space: CandidateSpace, targets: list[Goal], count: int) -> Found:
    """Up to `count` solutions, the best first, or else the nearest candidates."""
    if not any(parameter.has_designs for parameter in space.parameters):
        space.build(space.start)  # this raises if `vary` leaves nothing to play
    stages = _stages(request, space, targets)
    games = request.games or games_to_judge(request.context.game, targets, request.cells)
    request.expect((sum(stage.budget(count) for stage in stages) + count * games) * len(request.cells))
    found = [space.start]
    for number, stage in enumerate(stages):
        with request.context.timer.share(1 / (len(stages) - number)):
            improved = _search(request, space, stage, found[0], count)
        if improved != found[:1]:
            found = improved
    solutions = list(map(space.solution, found))
    return Found(solutions, targets, games, space.varied, space.is_allowed(space.unchanged))
