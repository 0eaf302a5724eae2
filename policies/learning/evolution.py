"""Tune a policy's weights by CMA-ES, the covariance matrix adaptation evolution strategy, for any game.

Each generation draws a population of candidates from a normal distribution, plays games with each, and moves
the distribution towards those that won most. A *point* is a candidate as the search sees it: the logarithms
of its weights, so that a step is a factor and no weight changes sign. Every candidate of a generation meets
the same deals, and each generation gets new ones.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from islandsim.policies.learning.trainer import TrainingConfig
from islandsim.policies.weights import MAX_WEIGHT
from islandsim.simulator.compiler.records import Array
from islandsim.simulator.core.cell import Cell, stream_key
from islandsim.simulator.core.policy import Policy, Weights
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import Job
from islandsim.simulator.runner.targets import FixedGames

LOG_OFFSET = 4  # added before taking logarithms, so that a weight can reach zero and come back
AVERAGED_SHARE = 0.1  # the result averages the means of this last fraction of the generations

CellsFor = Callable[[Policy], Sequence[Cell]]


def _to_point(weights: Weights) -> Array:
    return np.log(np.hstack(list(weights.values())) + LOG_OFFSET)


def _to_weights(point: Array, template: Weights) -> Weights:
    """The nearest whole weights to a point, with the names and shapes of `template`."""
    values = np.exp(np.minimum(point, np.log(MAX_WEIGHT))) - LOG_OFFSET
    numbers = iter(np.maximum(values, 0).round().astype(int).tolist())
    return {
        name: [next(numbers) for _ in old] if isinstance(old, list) else next(numbers)
        for name, old in template.items()
    }


def _new_search(config: TrainingConfig) -> Any:
    with warnings.catch_warnings(action="ignore"):
        import cma

    rng = np.random.default_rng(stream_key("search", config.seed))
    options = {
        "popsize": config.hyperparameters.population,
        "randn": lambda *shape: rng.standard_normal(shape),
        "seed": np.nan,  # leaves NumPy's global generator alone
        "verbose": -9,  # prints nothing
        "verb_log": 0,  # writes no files
    }
    return cma.CMAEvolutionStrategy(_to_point(config.start.weights), config.hyperparameters.step, options)


class Evolution:
    """A `Learner` that tunes weights by CMA-ES.

    `cells_for(candidate)` gives the cells that measure a candidate, whose own win rate comes first in each.
    Its loss, which the search minimises, is 1 minus the mean of those rates.
    """

    def __init__(self, config: TrainingConfig, cells_for: CellsFor) -> None:
        self.config = config
        self._cells_for = cells_for
        self._search = _new_search(config)
        # The distribution's mean at the start, and after each generation.
        self._means = [self._search.mean.copy()]
        self._losses: list[list[float]] = []  # each generation's loss for each candidate
        self._chunk_games = Job.chunk_games  # the chunk size that suited the last generation

    def prepare(self, watcher: Watcher) -> None:
        """Compile the code that plays the candidates, which differ only in their weights."""
        self.config.backend.prepare(self._cells_for(self.config.start), watcher)

    def learn(self, generation: int) -> None:
        """Draw a population, play every candidate, and update the distribution."""
        points = self._search.ask()
        candidates = [self._jobs_for(point, generation) for point in points]
        all_jobs = [job for jobs in candidates for job in jobs]
        self.config.backend.run_step(all_jobs, FixedGames(self.config.hyperparameters.games))
        self._chunk_games = max(job.chunk_games for job in all_jobs)
        losses = [1 - fmean(job.win_rates()[0] for job in jobs) for jobs in candidates]
        self._update(points, losses)

    def policy(self) -> Policy:
        """The policy at the average of the distribution's last means, which evens out their noise."""
        count = max(1, int(len(self._means) * AVERAGED_SHARE))
        return self._policy_at(np.mean(self._means[-count:], axis=0))

    def checkpoint_arrays(self) -> dict[str, Array]:
        """The loss of every candidate so far. With the seed, these decide the whole search."""
        return {"losses": np.array(self._losses)}

    def restore(self, progress: Mapping[str, Array], generations: int) -> None:
        """Run the search again from its seed, with the saved losses in place of games."""
        if len(progress["losses"]) != generations or not np.isfinite(progress["losses"]).all():
            raise ValueError
        for losses in progress["losses"]:
            self._update(self._search.ask(), losses.tolist())

    def _policy_at(self, point: Array) -> Policy:
        return self.config.start.with_weights(_to_weights(point, self.config.start.weights))

    def _jobs_for(self, point: Array, generation: int) -> list[Job]:
        cells = self._cells_for(self._policy_at(point))
        keys = [self.config.key(generation, number) for number in range(len(cells))]
        return [Job(cell, key, chunk_games=self._chunk_games) for cell, key in zip(cells, keys, strict=True)]

    def _update(self, points: list[Array], losses: list[float]) -> None:
        self._search.tell(points, losses)
        self._means.append(self._search.mean.copy())
        self._losses.append(losses)
