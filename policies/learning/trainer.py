"""Train a policy generation by generation, with progress, checkpoints and Ctrl-C.

What a generation does is up to a `Learner`: CMA-ES for a policy's named weights, or self-play for a network.
"""

import io
import time
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from islandsim.simulator.compiler.records import Array
from islandsim.simulator.config.files import delete, write_whole
from islandsim.simulator.config.schema import check_version
from islandsim.simulator.core.cell import stream_key
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.errors import InputError, StorageError, arg
from islandsim.simulator.runner.backends.base import Backend
from islandsim.simulator.runner.interrupts import deferred_interrupt
from islandsim.simulator.runner.progress import Watcher

FORMAT_VERSION = 2  # of checkpoints. Those of format 1 are from before Fireball Island's rules were corrected
CHECKPOINT_SECONDS = 20
MIN_POPULATION, MAX_POPULATION = 4, 1000


@dataclass(frozen=True)
class Hyperparameters:
    """How long to train, and in what steps."""

    generations: int
    population: int  # the candidates in each generation. Self-play has no use for it
    games: int  # the games that each candidate plays in each cell
    step: float  # the initial step size of CMA-ES, or a factor on a network's learning rate


BUILT_IN_DEFAULTS = Hyperparameters(generations=100, population=32, games=300, step=0.3)
PLUG_IN_DEFAULTS = Hyperparameters(generations=30, population=12, games=100, step=0.5)
NETWORK_DEFAULTS = Hyperparameters(generations=200, population=MIN_POPULATION, games=160, step=0.1)


def has_network(policy: Policy) -> bool:
    """Whether the policy's weights include a network, so that it is trained by self-play."""
    return any(isinstance(value, bytes) for value in policy.weights.values())


def default_hyperparameters(policy: Policy) -> Hyperparameters:
    """The hyperparameters that suit this kind of policy."""
    if has_network(policy):
        return NETWORK_DEFAULTS
    return BUILT_IN_DEFAULTS if policy.is_built_in else PLUG_IN_DEFAULTS


@dataclass(frozen=True)
class TrainingConfig:
    """The inputs of every learner: the policy to start from, how to train it, and where to play."""

    start: Policy
    hyperparameters: Hyperparameters
    seed: int
    backend: Backend

    def key(self, *parts: object) -> int:
        """A key for random streams in training. `simulate` never plays its games, whatever the seed."""
        return stream_key("train", self.seed, *parts)


class Learner(Protocol):
    """A way of improving a policy, one generation at a time."""

    config: TrainingConfig

    def prepare(self, watcher: Watcher) -> None:
        """Compile the code that `learn` needs, or load it from the cache."""

    def learn(self, generation: int) -> None:
        """Train for one generation. If this raises KeyboardInterrupt, nothing of it has been learned."""

    def policy(self) -> Policy:
        """The policy as trained so far."""

    def checkpoint_arrays(self) -> dict[str, Array]:
        """The arrays that a checkpoint must hold for `restore` to go on from here."""

    def restore(self, progress: Mapping[str, Array], generations: int) -> None:
        """Go on from a checkpoint's arrays. Raises ValueError if they do not fit that many generations."""


@dataclass(frozen=True)
class TrainingCheckpoint:
    """An .npz file from which training can be resumed."""

    path: Path
    # Digests of the policy, rules and hyperparameters. `write` stores the first, and a stored checkpoint may
    # have any of them.
    identities: Sequence[str]
    why_format_1_is_outdated: str | None = None  # given if the game's rules have changed since that format

    def write(self, learner: Learner, done: int) -> None:
        """Save the learner as it is after `done` generations."""
        content = io.BytesIO()
        header: dict[str, Any] = {"format_version": FORMAT_VERSION, "identity": self.identities[0]}
        header.update(seed=learner.config.seed, done=done)
        np.savez(content, allow_pickle=False, **header, **learner.checkpoint_arrays())
        write_whole(self.path, content.getvalue())

    def write_or_warn(self, learner: Learner, done: int, watcher: Watcher) -> None:
        """Like `write`, but a failure is only a notice, since the weights may still be written."""
        try:
            self.write(learner, done)
        except StorageError as error:
            watcher.notice(f"The training's progress was not saved in {self.path}: {error.strerror}.")

    def matches(self) -> bool:
        """Whether the file holds this training, whole enough to be opened."""
        with suppress(InputError), self._open():
            return True
        return False

    def seed(self, given: int | None) -> int:
        """The seed with which the training began. Raises InputError if another one is `given`."""
        with self._open() as saved:
            seed = int(saved["seed"])
        if given not in (None, seed):
            problem = f"{self.path} was begun with {arg('seed', seed)}."
            raise InputError(f"{problem} Give that one, or leave it out.")
        return seed

    def restore(self, learner: Learner) -> int:
        """Bring the learner to the saved state, and return the number of generations done."""
        with self._open() as saved:
            done = int(saved["done"])
            if not 0 <= done <= learner.config.hyperparameters.generations:
                raise ValueError
            learner.restore(saved, done)
        return done

    @contextmanager
    def _open(self) -> Iterator[dict[str, Array]]:
        """Yield the file's arrays. An error in reading them, or in using them, is reported as damage."""
        overwrite = arg("overwrite", True)
        try:
            with np.load(self.path, allow_pickle=False) as file:
                saved = dict(file)
            check_version({"format_version": int(saved["format_version"])}, "checkpoint", FORMAT_VERSION)
            if int(saved["format_version"]) == 1 and self.why_format_1_is_outdated:
                raise InputError(
                    f"The training in {self.path} can no longer be resumed: {self.why_format_1_is_outdated}. "
                    f"Start again with another {arg('out')}. To keep what it learned, give the weights file "
                    f"that it wrote, if any, as {arg('policy')}."
                )
            if str(saved["identity"]) not in self.identities:
                hint = f"Give the same arguments, or start again with {overwrite}."
                raise InputError(f"{self.path} is of other training. {hint}")
            yield saved
        except FileNotFoundError:
            problem = f"There is nothing to resume: no {self.path}."
            raise InputError(f"{problem} Leave {arg('resume')} out.") from None
        except InputError:  # it is a ValueError too, which the next clause would report as damage
            raise
        except (OSError, ValueError, LookupError, EOFError, TypeError, zipfile.BadZipFile):
            raise InputError(f"{self.path} is damaged. Start again with {overwrite}.") from None


def train(
    learner: Learner, watcher: Watcher, checkpoint: TrainingCheckpoint | None = None, *, resume: bool = False
) -> int:
    """Train the learner for all its generations, or until Ctrl-C, and return how many are done.

    The `checkpoint`, if there is one, is written every CHECKPOINT_SECONDS and at the end. With `resume`,
    training goes on from it.
    """
    learner.prepare(watcher)
    generations = learner.config.hyperparameters.generations
    saved_at = time.monotonic()
    done = checkpoint.restore(learner) if checkpoint and resume else 0
    if checkpoint and not checkpoint.path.exists():  # a trial write finds a full disk before the work
        checkpoint.write(learner, done)
        delete(checkpoint.path)
    with deferred_interrupt() as stop:
        while done < generations and not stop.is_set():
            try:
                learner.learn(done)
            except KeyboardInterrupt:
                break
            done += 1
            watcher.progress(done, generations)
            if checkpoint and time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                checkpoint.write_or_warn(learner, done, watcher)
                saved_at = time.monotonic()
    if checkpoint:
        checkpoint.write_or_warn(learner, done, watcher)
    return done
