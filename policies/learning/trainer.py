"""Run any way of training generation by generation, with progress, checkpoints and Ctrl-C."""

import io
import time
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from islandsim.simulator.compiler.records import Array
from islandsim.simulator.config.files import write_whole
from islandsim.simulator.config.schema import check_version
from islandsim.simulator.core.cell import stream_key
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.backends.base import Backend
from islandsim.simulator.runner.interrupts import deferred_interrupt
from islandsim.simulator.runner.progress import Watcher

FORMAT_VERSION = 1
CHECKPOINT_SECONDS = 20


@dataclass(frozen=True)
class Hyperparameters:
    generations: int
    population: int
    games: int  # for each candidate in each cell
    step: float  # how far the weights stray at first


@dataclass(frozen=True)
class TrainingConfig:
    start: Policy
    hyperparameters: Hyperparameters
    seed: int
    backend: Backend

    def key(self, *deals: object) -> int:
        """For deals that `simulate` never plays, whatever its seed."""
        return stream_key("train", self.seed, *deals)


class Learner(Protocol):
    config: TrainingConfig

    def prepare(self, watcher: Watcher) -> None:
        """Compile."""

    def learn(self, generation: int) -> None:
        """A whole generation, or, if it raises KeyboardInterrupt, none of it."""

    def policy(self) -> Policy: ...

    def progress(self) -> dict[str, Array]:
        """All that `restore` needs to go on from here."""

    def restore(self, progress: Mapping[str, Array], generations: int) -> None:
        """Raises ValueError if that is not the progress of so many generations."""


@dataclass(frozen=True)
class TrainingCheckpoint:
    """A file from which training can go on. `identity` says what is being trained, and how."""

    path: Path
    identity: str

    def write(self, learner: Learner, done: int) -> None:
        content = io.BytesIO()
        header: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "identity": self.identity,
            "seed": learner.config.seed,
        }
        np.savez(content, allow_pickle=False, **header, done=done, **learner.progress())
        write_whole(self.path, content.getvalue())

    def seed(self, given: int | None) -> int:
        with self._reading():
            seed = int(self.read()["seed"])
        if given not in (None, seed):
            raise InputError(f"{self.path} was begun with --seed {seed}. Give that one, or leave it out.")
        return seed

    def restore(self, learner: Learner) -> int:
        """Returns the generations done."""
        saved = self.read()
        with self._reading():
            if not 0 <= (done := int(saved["done"])) <= learner.config.hyperparameters.generations:
                raise ValueError
            learner.restore(saved, done)
        return done

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise InputError(f"There is nothing to resume: no {self.path}. Leave --resume out.") from None
        except InputError:
            raise
        except (OSError, ValueError, LookupError, EOFError, TypeError, zipfile.BadZipFile):
            raise InputError(f"{self.path} is damaged. Start again with --overwrite.") from None

    def read(self) -> dict[str, Array]:
        with self._reading(), np.load(self.path) as file:
            saved = dict(file)
            check_version({"format_version": int(saved["format_version"])}, "checkpoint", FORMAT_VERSION)
            is_same = str(saved["identity"]) == self.identity
        if not is_same:
            raise InputError(
                f"{self.path} is of other training. Give the same flags, or start again with --overwrite."
            )
        return saved


def train(
    learner: Learner, watcher: Watcher, checkpoint: TrainingCheckpoint | None = None, *, resume: bool = False
) -> int:
    """Returns the generations done, which are fewer after Ctrl-C."""
    learner.prepare(watcher)
    done, generations, saved_at = 0, learner.config.hyperparameters.generations, time.monotonic()
    if checkpoint and resume:
        done = checkpoint.restore(learner)
    elif checkpoint:  # a disk that cannot hold it is found before the work, not after
        checkpoint.write(learner, done)
        checkpoint.path.unlink()
    with deferred_interrupt() as stop:
        while done < generations and not stop.is_set():
            try:
                learner.learn(done)
            except KeyboardInterrupt:
                break
            done += 1
            watcher.progress(done, generations)
            if checkpoint and time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                checkpoint.write(learner, done)
                saved_at = time.monotonic()
    if checkpoint:
        checkpoint.write(learner, done)
    return done


MIN_POPULATION, MAX_POPULATION = 4, 1000
BUILT_IN_DEFAULTS = Hyperparameters(generations=100, population=32, games=300, step=0.3)
PLUG_IN_DEFAULTS = Hyperparameters(generations=30, population=12, games=100, step=0.5)
NETWORK_DEFAULTS = Hyperparameters(generations=200, population=MIN_POPULATION, games=160, step=0.1)


def has_network(policy: Policy) -> bool:
    return any(isinstance(value, bytes) for value in policy.weights.values())


def default_hyperparameters(policy: Policy) -> Hyperparameters:
    return (
        NETWORK_DEFAULTS
        if has_network(policy)
        else BUILT_IN_DEFAULTS
        if policy.is_built_in
        else PLUG_IN_DEFAULTS
    )
