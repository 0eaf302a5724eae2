"""Tune a policy's weights, test them on fresh deals, and save them."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from islandsim.games.grid import Grid, Names, items
from islandsim.games.spec import DEFAULT_GAME, get_game, learner_for
from islandsim.policies.learning import trainer
from islandsim.policies.learning.evolution import CellsFor
from islandsim.policies.learning.trainer import (
    MAX_POPULATION,
    MIN_POPULATION,
    Hyperparameters,
    TrainingCheckpoint,
    TrainingConfig,
    default_hyperparameters,
)
from islandsim.policies.weights import WeightsFile, encode_weights
from islandsim.reports.text import aligned, rate_columns
from islandsim.runs import arguments
from islandsim.simulator.config.files import check_writable, user_path
from islandsim.simulator.config.schema import stable_dump
from islandsim.simulator.config.settings import DEFAULT_PRESET, GameSettings, RuleSet
from islandsim.simulator.core.intervals import wilson
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.errors import InputError, StorageError
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import Job
from islandsim.simulator.runner.targets import FixedGames

MAX_GENERATIONS = 100_000
MAX_STEP = 3
TEST_GAMES_FACTOR = 40  # times the games that one candidate gets
FASTEST_TESTED = 100  # a policy slower than this gets fewer test games, in proportion


@dataclass(frozen=True)
class Training:
    weights: WeightsFile
    test: pd.DataFrame  # win rates before and after, on deals that the search never met; empty if partial
    partial: bool

    @property
    def verdict(self) -> str:
        """What the test says of the new weights."""
        if self.partial:
            return "The new weights are untested."
        before, after = self.test.iloc[0], self.test.iloc[1]
        if after["ci_low"] > before["ci_high"]:
            return "The new weights are better."
        how = "worse" if after["ci_high"] < before["ci_low"] else "not clearly better"
        return (
            f"The new weights are {how}. Keep the old ones, or train with more --games or a smaller --step."
        )

    def to_text(self) -> str:
        """The test and its verdict, as the command prints them."""
        if self.partial:
            return self.verdict
        columns = {"weights": self.test["weights"], "fresh games": self.test["games"].map("{:,}".format)}
        return f"{aligned(columns | rate_columns(self.test), left=1)}\n\n{self.verdict}"


def _hyperparameters(policy: Policy, **given: Any) -> Hyperparameters:
    hyperparameters = replace(
        default_hyperparameters(policy), **{name: value for name, value in given.items() if value is not None}
    )
    if not 0 < hyperparameters.step <= MAX_STEP:
        raise InputError(f"--step must be over 0 and at most {MAX_STEP}, not {hyperparameters.step:g}.")
    return Hyperparameters(
        arguments.whole_number("generations", hyperparameters.generations, 1, MAX_GENERATIONS),
        arguments.whole_number("population", hyperparameters.population, MIN_POPULATION, MAX_POPULATION),
        arguments.whole_number("games", hyperparameters.games, 1, arguments.MAX_GAMES),
        hyperparameters.step,
    )


def _test(config: TrainingConfig, cells_for: CellsFor, name: str, policy: Policy) -> dict[str, Any]:
    jobs = [Job(cell, config.key("test", number)) for number, cell in enumerate(cells_for(policy))]
    each = config.hyperparameters.games * TEST_GAMES_FACTOR // max(1, policy.slowness // FASTEST_TESTED)
    config.backend.run_step(jobs, FixedGames(max(each, 1)))
    games, rate = sum(job.games for job in jobs), fmean(job.win_rates()[0] for job in jobs)
    low, high = wilson(rate, games)
    return {"weights": name, "games": games, "win_rate": rate, "ci_low": low, "ci_high": high}


def _checkpoint(out: Path, decisive: object, *, resume: bool, overwrite: bool) -> TrainingCheckpoint:
    if out.suffix.lower() != ".toml":
        raise InputError(f"--out must end in .toml, so that --policy can read it, not {out.name}.")
    if resume and overwrite:
        raise InputError("--resume goes on with the training, and --overwrite starts anew. Give one of them.")
    path = out.with_suffix(".progress.npz")
    if path.exists() and not resume and not overwrite:
        raise InputError(
            f"{path} holds unfinished training. Add --resume to go on, or --overwrite to start anew."
        )
    check_writable(out, overwrite=overwrite or resume)
    return TrainingCheckpoint(path, hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest())


@contextmanager
def _resumable(checkpoint: TrainingCheckpoint) -> Iterator[None]:
    try:
        yield
    except StorageError as error:
        if not checkpoint.path.exists():
            raise
        raise StorageError(f"{error} {checkpoint.path} is intact: add --resume to go on from it.") from None


def _source_from(folder: Path, policy: Policy) -> str:
    """A plug-in is named relative to the weights file, so that the two can move together."""
    try:
        return (
            policy.source
            if policy.is_built_in
            else Path(os.path.relpath(policy.source, folder.resolve())).as_posix()
        )
    except ValueError:  # on another drive
        return policy.source


def _how(rule_sets: Sequence[RuleSet[GameSettings]], config: TrainingConfig, done: int) -> dict[str, Any]:
    rules = {"rules": [book.preset for book in rule_sets], "changes": [book.changes for book in rule_sets]}
    return rules | {"seed": config.seed, **asdict(config.hyperparameters), "generations": done}


def train(
    game: str = DEFAULT_GAME,
    *,
    out: str | Path,
    policy: str | None = None,
    difficulty: Names = None,
    players: Names = None,
    generations: int | None = None,
    population: int | None = None,
    games: int | None = None,
    step: float | None = None,
    seed: int | None = None,
    rules: str | Path | Sequence[str | Path] = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    workers: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    watcher: Watcher | None = None,
) -> Training:
    """Tune a policy from its present weights, and write the new ones to `out`, also after Ctrl-C.

    With several `rules`, one set of weights is tuned for all of them together.
    """
    played, out, watcher = get_game(game), user_path(out), watcher or Watcher()
    rule_sets = [played.rule_set(name, changes) for name in items("rules", rules)]
    start = played.catalogue.find(str(policy or played.trained_policy))
    if not start.weights:
        cure = (
            f"Try --policy {played.trained_policy}"
            if start.is_built_in
            else "Add some, as in (game, move, shoring=100)"
        )
        raise InputError(f"{start.name} has no weights to train. {cure}.")
    grids = [played.training_cells(book.settings, Grid(difficulty, players), start) for book in rule_sets]

    def cells_for(one: Policy) -> list[Any]:
        return [cell for grid in grids for cell in grid(one)]

    hyperparameters = _hyperparameters(
        start, generations=generations, population=population, games=games, step=step
    )
    tables = [cell.labels() for cell in cells_for(start)]
    decisive = [
        start.choose.__name__,  # a plug-in's holds a digest of its code
        encode_weights(start.weights),
        [stable_dump(book.settings) for book in rule_sets],
        tables,
        asdict(hyperparameters),
    ]
    checkpoint = _checkpoint(out, decisive, resume=resume, overwrite=overwrite)
    seed = checkpoint.seed(seed) if resume else arguments.seed_or_new(seed)
    config = TrainingConfig(
        start, hyperparameters, seed, arguments.choose_backend(workers, device, scheduler)
    )
    learner = learner_for(played, config, cells_for)
    with _resumable(checkpoint):
        done = trainer.train(learner, watcher, checkpoint, resume=resume)
    tuned, how = learner.policy(), _how(rule_sets, config, done)
    file = WeightsFile(
        game=played.name,
        policy=_source_from(out.parent, start),
        training=how,
        weights=encode_weights(tuned.weights),
    )
    with _resumable(checkpoint):
        file.write(out)
    if done < hyperparameters.generations:
        return Training(file, pd.DataFrame(), partial=True)
    watcher.notice(f"Wrote {out} after {done} generations with seed {seed}. Testing it on fresh deals.")
    test = pd.DataFrame([_test(config, cells_for, "before", start), _test(config, cells_for, "after", tuned)])
    checkpoint.path.unlink()
    return Training(file, test, partial=False)
