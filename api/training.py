"""Tune a policy's weights, test them on fresh deals, and save them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from islandsim.api import limits
from islandsim.api.games import DEFAULT_GAME, find_game
from islandsim.api.grid import Grid, Names, items
from islandsim.policies.training import Effort, Trainer
from islandsim.policies.weights import WeightsFile
from islandsim.simulator.errors import InputError
from islandsim.simulator.files import check_writable
from islandsim.simulator.intervals import wilson
from islandsim.simulator.policy import Policy
from islandsim.simulator.rulebook import DEFAULT_PRESET
from islandsim.simulator.runner.targets import FixedGames
from islandsim.simulator.runner.threads import Watcher, run_step

MIN_POPULATION, MAX_POPULATION = 4, 1000
MAX_GENERATIONS = 100_000
MAX_STEP = 3
TEST_GAMES_FACTOR = 40  # times the games that one candidate gets


@dataclass(frozen=True)
class Training:
    weights: WeightsFile
    test: pd.DataFrame  # win rates before and after, on deals that the search never met; empty if partial
    partial: bool


def _effort(generations: int, population: int, games: int, step: float) -> Effort:
    if not 0 < step <= MAX_STEP:
        raise InputError(f"--step must be over 0 and at most {MAX_STEP}, not {step:g}.")
    return Effort(
        limits.whole_number("generations", generations, 1, MAX_GENERATIONS),
        limits.whole_number("population", population, MIN_POPULATION, MAX_POPULATION),
        limits.whole_number("games", games, 1, limits.MAX_GAMES),
        step,
    )


def _test(trainer: Trainer, name: str, policy: Policy) -> dict[str, Any]:
    jobs = trainer.jobs(policy, "test")
    run_step(jobs, FixedGames(trainer.effort.games * TEST_GAMES_FACTOR), trainer.workers)
    games, rate = sum(job.games for job in jobs), fmean(job.win_rates()[0] for job in jobs)
    low, high = wilson(rate, games)
    return {"weights": name, "games": games, "win_rate": rate, "ci_low": low, "ci_high": high}


def train(
    game: str = DEFAULT_GAME,
    *,
    out: str | Path,
    policy: str | None = None,
    difficulty: Names = None,
    players: Names = None,
    generations: int = 100,
    population: int = 32,
    games: int = 300,
    step: float = 0.3,
    seed: int | None = None,
    rules: str | Path | Sequence[str | Path] = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    workers: int | None = None,
    overwrite: bool = False,
    watcher: Watcher | None = None,
) -> Training:
    """Tune a policy from its present weights, and write the new ones to `out`, also after Ctrl-C.

    With several `rules`, one set of weights is tuned for all of them together.
    """
    played, out = find_game(game), Path(out).expanduser()
    rulebooks = [played.rulebook(name, changes) for name in items("rules", rules)]
    start = played.catalogue.find(policy or played.trained_policy)
    if not start.weights:
        raise InputError(f"{start.name} has no weights to train. Try --policy {played.trained_policy}.")
    if out.suffix.lower() != ".toml":
        raise InputError(f"--out must end in .toml, so that --policy can read it, not {out.name}.")
    check_writable(out, overwrite=overwrite)
    grids = [played.training_cells(book.settings, Grid(difficulty, players), start) for book in rulebooks]
    effort, seed = _effort(generations, population, games, step), limits.seed_or_new(seed)
    trainer = Trainer(
        lambda one: [cell for grid in grids for cell in grid(one)],
        effort,
        seed,
        limits.workers_or_all(workers),
        watcher or Watcher(),
    )
    tuned, done = trainer.train(start)
    how = {
        "rules": [book.preset for book in rulebooks],
        "changes": [book.changes for book in rulebooks],
        "seed": seed,
        **asdict(effort),
        "generations": done,
    }
    file = WeightsFile(
        game=played.name, policy=played.catalogue.base_name(start), training=how, weights=dict(tuned.weights)
    )
    file.write(out)
    if done < effort.generations:
        return Training(file, pd.DataFrame(), partial=True)
    return Training(
        file, pd.DataFrame([_test(trainer, "before", start), _test(trainer, "after", tuned)]), partial=False
    )
