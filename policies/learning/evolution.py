"""Tune a policy's weights by CMA-ES, for any game.

The search runs over the weights' logarithms, so a step is a factor and no weight changes sign.
Every candidate of a generation meets the same deals, and each generation gets new ones.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
import numpy.typing as npt

from islandsim.policies.learning.trainer import TrainingConfig
from islandsim.policies.weights import MAX_WEIGHT
from islandsim.simulator.compiler.records import Array
from islandsim.simulator.core.cell import Cell, stream_key
from islandsim.simulator.core.policy import Policy, Weights
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import Job
from islandsim.simulator.runner.targets import FixedGames

# Added before taking logarithms, so that a weight can reach zero and come back.
LOG_OFFSET = 4
# The result is the mean of the search's last centres, which averages out their sampling noise.
AVERAGED_SHARE = 0.1

Point = npt.NDArray[np.float64]
CellsFor = Callable[[Policy], Sequence[Cell]]


def _to_point(weights: Weights) -> Point:
    return np.log(np.hstack(list(weights.values())) + LOG_OFFSET)


def _to_weights(point: Point, like: Weights) -> Weights:
    values = np.exp(np.minimum(point, np.log(MAX_WEIGHT))) - LOG_OFFSET
    numbers = iter(np.maximum(values, 0).round().astype(int).tolist())
    return {
        name: [next(numbers) for _ in old] if isinstance(old, list) else next(numbers)
        for name, old in like.items()
    }


def _new_search(config: TrainingConfig) -> Any:
    with warnings.catch_warnings(action="ignore"):
        import cma

    noise = np.random.default_rng(stream_key("search", config.seed))
    options = {
        "popsize": config.hyperparameters.population,
        "randn": lambda *shape: noise.standard_normal(shape),
        "seed": np.nan,  # leaves NumPy's global generator alone
        "verbose": -9,
        "verb_log": 0,
    }
    return cma.CMAEvolutionStrategy(_to_point(config.start.weights), config.hyperparameters.step, options)


class Evolution:
    """`cells_for` gives the cells that measure a candidate, whose own win rate comes first in each."""

    def __init__(self, config: TrainingConfig, cells_for: CellsFor) -> None:
        self.config, self.cells_for = config, cells_for
        self.search = _new_search(config)
        self.centres, self.losses = [self.search.mean.copy()], list[list[float]]()
        self.chunk_games = Job.chunk_games  # that suited the last generation

    def prepare(self, watcher: Watcher) -> None:
        self.config.backend.prepare(self.cells_for(self.config.start), watcher)

    def _with(self, point: Point) -> Policy:
        return self.config.start.with_weights(_to_weights(point, self.config.start.weights))

    def _jobs(self, point: Point, generation: int) -> list[Job]:
        cells = enumerate(self.cells_for(self._with(point)))
        return [
            Job(cell, self.config.key(generation, number), chunk_games=self.chunk_games)
            for number, cell in cells
        ]

    def _tell(self, points: list[Point], losses: list[float]) -> None:
        self.search.tell(points, losses)
        self.centres.append(self.search.mean.copy())
        self.losses.append(losses)

    def learn(self, generation: int) -> None:
        points = self.search.ask()
        tables = [self._jobs(point, generation) for point in points]
        jobs = [job for table in tables for job in table]
        self.config.backend.run_step(jobs, FixedGames(self.config.hyperparameters.games))
        self.chunk_games = max(job.chunk_games for job in jobs)
        self._tell(points, [1 - fmean(job.win_rates()[0] for job in table) for table in tables])

    def policy(self) -> Policy:
        return self._with(np.mean(self.centres[-max(1, int(len(self.centres) * AVERAGED_SHARE)) :], axis=0))

    def progress(self) -> dict[str, Array]:
        return {"losses": np.array(self.losses)}

    def restore(self, progress: Mapping[str, Array], generations: int) -> None:
        """The search is decided by its seed and the results, so it is run again without the games."""
        if len(progress["losses"]) != generations or not np.isfinite(progress["losses"]).all():
            raise ValueError
        for losses in progress["losses"]:
            self._tell(self.search.ask(), losses.tolist())
