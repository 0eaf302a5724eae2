"""Tune a policy's weights by CMA-ES, for any game.

The search runs over the weights' logarithms, so a step is a factor and no weight changes sign.
Every candidate of a generation meets the same deals, and each generation gets new ones.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import numpy.typing as npt

from islandsim.policies.weights import MAX_WEIGHT
from islandsim.simulator.policy import Policy, Weights
from islandsim.simulator.runner.cell import Cell, stream_key
from islandsim.simulator.runner.course import Job
from islandsim.simulator.runner.targets import FixedGames
from islandsim.simulator.runner.threads import Watcher, prepare_cells, run_step

# Added before taking logarithms, so that a weight can reach zero and come back.
LOG_OFFSET = 4
# The result is the mean of the search's last centres, which averages out their sampling noise.
AVERAGED_SHARE = 0.1

Point = npt.NDArray[np.float64]
CellsFor = Callable[[Policy], Sequence[Cell]]


@dataclass(frozen=True)
class Effort:
    generations: int
    population: int
    games: int  # for each candidate in each cell
    step: float  # the first steps' size, in natural logarithms


def _to_point(weights: Weights) -> Point:
    return np.log(np.hstack(list(weights.values())) + LOG_OFFSET)


def _to_weights(point: Point, like: Weights) -> Weights:
    values = np.exp(np.minimum(point, np.log(MAX_WEIGHT))) - LOG_OFFSET
    numbers = iter(np.maximum(values, 0).round().astype(int).tolist())
    return {
        name: [next(numbers) for _ in old] if isinstance(old, list) else next(numbers)
        for name, old in like.items()
    }


def _new_search(start: Point, effort: Effort, seed: int) -> Any:
    with warnings.catch_warnings(action="ignore"):
        import cma

    noise = np.random.default_rng(stream_key("search", seed))
    options = {
        "popsize": effort.population,
        "randn": lambda *shape: noise.standard_normal(shape),
        "seed": np.nan,  # leaves NumPy's global generator alone
        "verbose": -9,
        "verb_log": 0,
    }
    return cma.CMAEvolutionStrategy(start, effort.step, options)


@dataclass(frozen=True)
class Trainer:
    """`cells_for` gives the cells that measure a candidate, whose own win rate comes first in each."""

    cells_for: CellsFor
    effort: Effort
    seed: int
    workers: int
    watcher: Watcher

    def jobs(self, policy: Policy, *deals: object) -> list[Job]:
        """Jobs on deals that `simulate` never plays, whatever its seed."""
        cells = enumerate(self.cells_for(policy))
        return [Job(cell, stream_key("train", self.seed, *deals, number)) for number, cell in cells]

    def _losses(self, candidates: list[Policy], generation: int, pace: int) -> tuple[list[float], int]:
        """Each candidate's share of lost games, and the chunk size that suited them."""
        tables = [self.jobs(candidate, generation) for candidate in candidates]
        jobs = [job for table in tables for job in table]
        for job in jobs:
            job.chunk_games = pace
        run_step(jobs, FixedGames(self.effort.games), self.workers)
        losses = [1 - fmean(job.win_rates()[0] for job in table) for table in tables]
        return losses, max(job.chunk_games for job in jobs)

    def train(self, policy: Policy) -> tuple[Policy, int]:
        """The tuned policy and the generations run, which are fewer after Ctrl-C."""
        cells = self.cells_for(policy)
        prepare_cells(cells, self.watcher)
        search = _new_search(_to_point(policy.weights), self.effort, self.seed)
        games = len(cells) * self.effort.population * self.effort.games
        centres, pace = [search.mean.copy()], Job.chunk_games
        try:
            for generation in range(self.effort.generations):
                points = search.ask()
                candidates = [policy.with_weights(_to_weights(point, policy.weights)) for point in points]
                losses, pace = self._losses(candidates, generation, pace)
                search.tell(points, losses)
                centres.append(search.mean.copy())
                self.watcher.progress((generation + 1) * games, self.effort.generations * games)
        except KeyboardInterrupt:
            pass
        centre = np.mean(centres[-max(1, int(len(centres) * AVERAGED_SHARE)) :], axis=0)
        return policy.with_weights(_to_weights(centre, policy.weights)), len(centres) - 1
