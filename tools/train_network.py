"""Train the value network of planner and master from nothing.

Usage: python tools/train_network.py FOLDER

It writes network.npy and weights.toml, which ship in policies/forbidden_island/value.
Most games are of the printed game. The rest have random layouts and settings, so that the network learns
what those mean.
"""

import random
import sys
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from islandsim.commands.console import showing_progress
from islandsim.policies.forbidden_island import CATALOGUE
from islandsim.policies.forbidden_island.self_play import SelfPlay
from islandsim.policies.learning.trainer import Hyperparameters, TrainingConfig, train
from islandsim.policies.weights import WeightsFile
from islandsim.simulator.config.settings import load_rule_set
from islandsim.simulator.forbidden_island.cell import Cell
from islandsim.simulator.forbidden_island.layouts import LAYOUTS
from islandsim.simulator.forbidden_island.pieces import GAME, ROLES
from islandsim.simulator.forbidden_island.rules import build_rules
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.runner.backends.pool import ThreadBackend, cpu_count

SEED = 1
HYPERPARAMETERS = Hyperparameters(generations=2400, population=1, games=160, step=0.3)
VARIANTS = 8  # the random cells in each generation, beside the twelve of the printed game
CHANGE_CHANCE = 0.08  # the chance that a variant changes any one setting in CHOICES
LAYOUT_CHANCE = 0.5  # the chance that a variant's layout is drawn at random
METERS = (
    [2, 2, 2, 3, 3, 3, 4, 4, 5, 5],
    [2, 3, 3, 3, 4, 4, 5, 5],
    [2, 2, 3, 3, 4, 4, 5, 5, 6],
    [1, 2, 2, 3, 3, 4, 4, 4, 5],
)
# The values that a variant may give to each setting. A value that is listed twice is twice as likely.
CHOICES: dict[str, list[Any]] = {
    "actions_per_turn": [2, 4],
    "hand_limit": [4, 6, 6, 7],
    "treasure_draws": [1, 3],
    "cards_per_treasure": [4, 6, 7],
    "cards_to_capture": [3, 3, 5],
    "waters_rise_cards": [2, 4],
    "helicopter_cards": [1, 2, 4, 5],
    "sandbag_cards": [0, 1, 3, 4],
    "initial_floods": [3, 4, 8, 10],
    "water_meter": list(METERS),
    "skull_loses": [False],
    "starting_level.legendary": [5, 6],
    **{f"abilities.{role}": [False] for role in ROLES},
}
PRESETS = {name: load_rule_set(Settings, name).settings for name in Settings.presets}
RULES = {name: build_rules(settings) for name, settings in PRESETS.items()}
GREEDY = CATALOGUE.find("greedy")
DIFFICULTIES_AND_PLAYERS = list(product(PRESETS["default"].starting_level, (2, 3, 4)))


def random_variant(rng: random.Random) -> Cell:
    """A cell with a few settings changed at random. If they cause a warning, they are drawn again."""
    changes = {key: rng.choice(values) for key, values in CHOICES.items() if rng.random() < CHANGE_CHANCE}
    changes["layout"] = rng.choice(list(LAYOUTS)) if rng.random() < LAYOUT_CHANCE else "classic"
    settings = load_rule_set(Settings, rng.choice(list(PRESETS)), changes).settings
    if settings.warnings():
        return random_variant(rng)
    difficulty, players = rng.choice(DIFFICULTIES_AND_PLAYERS)
    return Cell(settings, build_rules(settings), difficulty, players, (), (GREEDY,))


def cells_in(generation: int) -> list[Cell]:
    """A generation's cells: the printed game at each difficulty and player count, and some variants."""
    rng = random.Random(generation)
    printed = []
    for difficulty, players in DIFFICULTIES_AND_PLAYERS:
        preset = rng.choice(list(PRESETS))
        printed.append(Cell(PRESETS[preset], RULES[preset], difficulty, players, (), (GREEDY,)))
    return printed + [random_variant(rng) for _ in range(VARIANTS)]


if __name__ == "__main__":
    config = TrainingConfig(CATALOGUE.find("planner"), HYPERPARAMETERS, SEED, ThreadBackend(cpu_count()))
    learner = SelfPlay(config, cells_in, teacher=GREEDY)
    with showing_progress("generations") as watcher:
        generations = train(learner, watcher)
    training = {
        "rules": list(PRESETS),
        "changes": ["", ""],
        "varied": [*CHOICES, "layout"],
        "seed": SEED,
        **asdict(HYPERPARAMETERS),
        "generations": generations,
    }
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "network.npy", learner.policy().weights_record["network"][0])
    WeightsFile(game=GAME, policy="planner", training=training, weights={}).write(folder / "weights.toml")
