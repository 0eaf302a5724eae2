"""Retrain greedy's weights, from those of the first release.

Usage: python tools/train_greedy.py

It overwrites policies/forbidden_island/greedy/weights.toml.
"""

import tempfile
from pathlib import Path

import islandsim
from islandsim.commands.console import showing_progress
from islandsim.policies.weights import WeightsFile

FOLDER = Path(__file__).resolve().parent.parent / "policies" / "forbidden_island" / "greedy"
# The weights that the first release lacked.
SWITCHES = {"passengers": 5, "sandbags_wait": 20}
STARTING_VALUES = {"shrine_without_set": 40, "small_team": 16, "tasks_over_walk": 200, **SWITCHES}
# These are set after the training, which counts only wins. More `tasks_over_walk` is faster, and wins less.
FIXED = {"tasks_over_walk": 32, **SWITCHES}
HYPERPARAMETERS = {"generations": 120, "population": 32, "games": 400, "step": 0.15}


def with_weights(file: WeightsFile, weights: dict[str, int]) -> WeightsFile:
    return file.model_copy(update={"weights": file.weights | weights})


with tempfile.TemporaryDirectory() as folder, showing_progress("generations") as watcher:
    start, out = Path(folder, "start.toml"), Path(folder, "trained.toml")
    with_weights(WeightsFile.read(FOLDER / "first_weights.toml"), STARTING_VALUES).write(start)
    training = islandsim.train(
        policy=start, rules="published", seed=1, out=out, watcher=watcher, **HYPERPARAMETERS
    )
    with_weights(WeightsFile.read(out), FIXED).write(FOLDER / "weights.toml")
print(training)
