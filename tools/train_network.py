"""Train the value network of planner and master.

Usage: python tools/train_network.py FOLDER [--keep-printed]

It writes network.npy and weights.toml, which ship in policies/forbidden_island/value. There are two stages:

1. From nothing, it learns the printed roles and cards with two to four players. Most games are of the printed
   game, and the rest have random layouts and settings. `--keep-printed` skips this, and starts from the rows
   that the shipped network has for them.
2. With those rows frozen, it learns the others from games with random roles, cards and numbers of players. So
   the second stage changes no move of the printed game.
"""

import argparse
from dataclasses import asdict
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from islandsim.commands.console import showing_progress
from islandsim.policies.forbidden_island import CATALOGUE
from islandsim.policies.forbidden_island import random_rules as drawn
from islandsim.policies.forbidden_island.self_play import NETWORK_KEY, SelfPlay
from islandsim.policies.forbidden_island.training_range import trained_ranges
from islandsim.policies.forbidden_island.value.features import PRINTED_ROWS
from islandsim.policies.learning.trainer import Hyperparameters, TrainingConfig, train
from islandsim.policies.weights import WeightsFile
from islandsim.simulator.config.settings import load_rule_set
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.forbidden_island.cell import Cell
from islandsim.simulator.forbidden_island.pieces import GAME, PRINTED_PLAYERS
from islandsim.simulator.forbidden_island.rules import build_rules
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.runner.backends.pool import ThreadBackend, cpu_count

SEED = 1
FIRST_STAGE = Hyperparameters(generations=2400, population=1, games=160, step=0.3)
SECOND_STAGE = Hyperparameters(generations=240, population=1, games=120, step=0.6)
VARIANTS = 8  # the random cells in each generation of the first stage, beside the twelve of the printed game
DESIGNS = 16  # the cells in each generation of the second stage
DIFFICULTIES = list(Settings.of_preset("default").starting_level)
GREEDY, PLANNER = CATALOGUE.find("greedy"), CATALOGUE.find("planner")


def cell(rules: dict[str, Any], difficulty: str, players: int) -> Cell:
    settings = load_rule_set(Settings, rules).settings
    return Cell(settings, build_rules(settings), difficulty, players, (), (GREEDY,))


def printed_cells(generation: int) -> list[Cell]:
    """The printed game at each difficulty and player count, and some variants of its settings."""
    rng = Random(generation)
    grid = list(product(DIFFICULTIES, PRINTED_PLAYERS))
    printed = [cell({"preset": rng.choice(list(Settings.presets))}, *labels) for labels in grid]
    return printed + [cell(drawn.random_settings(rng), *rng.choice(grid)) for _ in range(VARIANTS)]


def designed_cells(generation: int) -> list[Cell]:
    """Random roles, cards and numbers of players. No test or benchmark draws from these seeds."""
    rng = Random(f"training {generation}")
    return [cell(*drawn.random_design(rng)) for _ in range(DESIGNS)]


def trained(learner: SelfPlay) -> Policy:
    with showing_progress("generations") as watcher:
        if train(learner, watcher) < learner.config.hyperparameters.generations:
            raise KeyboardInterrupt
    return learner.policy()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--keep-printed", action="store_true")
    arguments = parser.parse_args()
    backend = ThreadBackend(cpu_count())
    policy = PLANNER
    if not arguments.keep_printed:
        policy = trained(SelfPlay(TrainingConfig(policy, FIRST_STAGE, SEED, backend), printed_cells, GREEDY))
    policy = policy.with_weights(
        {NETWORK_KEY: policy.weights_record[NETWORK_KEY][0, :PRINTED_ROWS].tobytes()}
    )
    config = TrainingConfig(policy, SECOND_STAGE, SEED, backend)
    policy = trained(SelfPlay(config, designed_cells, frozen_rows=PRINTED_ROWS))
    training = {
        "rules": list(Settings.presets),
        "changes": ["", ""],
        "varied": [*drawn.SETTING_VALUES, "layout", "treasures_to_win", "roles", "special_cards", "rewards"],
        "seed": SEED,
        **asdict(FIRST_STAGE),
        "second_stage": asdict(SECOND_STAGE),
        "ranges": trained_ranges(),
    }
    arguments.folder.mkdir(parents=True, exist_ok=True)
    np.save(arguments.folder / "network.npy", policy.weights_record[NETWORK_KEY][0])
    weights_file = WeightsFile(game=GAME, policy="planner", training=training, weights={})
    weights_file.write(arguments.folder / "weights.toml")
