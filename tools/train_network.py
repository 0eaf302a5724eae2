"""Train the value network of planner and master.

Usage: python tools/train_network.py FOLDER

It writes the two networks and weights.toml, which ship in policies/forbidden_island/value. Each stage keeps
its progress in the folder, so the same command goes on after an interruption. The stages:

1. From nothing, it learns the printed roles and cards with two to four players. Most games are of the printed
   game, and the rest have random layouts and settings.
2. With those rows frozen, it learns the others from games of one to four players with random roles and cards.
   So this stage changes no move of the printed game.
3. A copy of that network, with nothing frozen, learns the same for five and six players.
"""

import argparse
from dataclasses import asdict
from functools import cache, partial
from itertools import count, islice, product
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from islandsim.commands.console import showing_progress
from islandsim.policies.forbidden_island import CATALOGUE
from islandsim.policies.forbidden_island import random_rules as drawn
from islandsim.policies.forbidden_island.self_play import LARGE_TEAM_KEY, NETWORK_KEY, SelfPlay
from islandsim.policies.forbidden_island.training_range import trained_ranges
from islandsim.policies.forbidden_island.value.features import PRINTED_ROWS
from islandsim.policies.forbidden_island.value.network import LARGE_TEAM
from islandsim.policies.learning.trainer import Hyperparameters, TrainingCheckpoint, TrainingConfig, train
from islandsim.policies.weights import WeightsFile
from islandsim.simulator.config.settings import load_rule_set
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.forbidden_island.cell import Cell
from islandsim.simulator.forbidden_island.pieces import GAME, PRINTED_PLAYERS
from islandsim.simulator.forbidden_island.rules import build_rules
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.runner.backends.pool import ThreadBackend, cpu_count

SEED = 1
FIRST_STAGE = Hyperparameters(generations=1800, population=1, games=160, step=0.3)
SECOND_STAGE = Hyperparameters(generations=360, population=1, games=80, step=0.4)
THIRD_STAGE = Hyperparameters(generations=360, population=1, games=80, step=0.2)
VARIANTS = 8  # the random cells in each generation of the first stage, beside the twelve of the printed game
DESIGNS = 24  # the cells in each generation of the later stages
DIFFICULTIES = list(Settings.of_preset("default").starting_level)
GREEDY, PLANNER = CATALOGUE.find("greedy"), CATALOGUE.find("planner")


def cell(rules: dict[str, Any], difficulty: str, players: int) -> Cell:
    settings = load_rule_set(Settings, rules).settings
    return Cell(settings, build_rules(settings), difficulty, players, (), (GREEDY,))


@cache
def printed_cell(preset: str, difficulty: str, players: int) -> Cell:
    return cell({"preset": preset}, difficulty, players)


def printed_cells(generation: int) -> list[Cell]:
    """The printed game at each difficulty and player count, and some variants of its settings."""
    rng = Random(generation)
    grid = list(product(DIFFICULTIES, PRINTED_PLAYERS))
    printed = [printed_cell(rng.choice(list(Settings.presets)), *labels) for labels in grid]
    return printed + [cell(drawn.random_settings(rng), *rng.choice(grid)) for _ in range(VARIANTS)]


def designed_cells(is_large_team: bool, generation: int) -> list[Cell]:
    """Random roles, cards and numbers of players. No test or benchmark draws from these seeds."""
    rng = Random(f"training {is_large_team} {generation}")
    designs = (drawn.random_design(rng) for _ in count())
    suitable = (design for design in designs if (design[2] >= LARGE_TEAM) == is_large_team)
    return [cell(*design) for design in islice(suitable, DESIGNS)]


def trained(learner: SelfPlay, path: Path) -> Policy:
    """Run one stage, or the rest of it if `path` has its progress."""
    how = learner.config.hyperparameters
    with showing_progress("generations") as watcher:
        done = train(learner, watcher, TrainingCheckpoint(path, [repr(how)]), resume=path.exists())
        if done < how.generations:
            raise KeyboardInterrupt
    return learner.policy()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    backend = ThreadBackend(cpu_count())
    config = TrainingConfig(PLANNER, FIRST_STAGE, SEED, backend)
    policy = trained(SelfPlay(config, printed_cells, GREEDY), folder / "first-stage.npz")
    printed = policy.weights_record[NETWORK_KEY][0].copy()
    printed[PRINTED_ROWS:] = 0
    policy = policy.with_weights({NETWORK_KEY: printed.tobytes()})
    config = TrainingConfig(policy, SECOND_STAGE, SEED, backend)
    learner = SelfPlay(config, partial(designed_cells, False), frozen_rows=PRINTED_ROWS)
    policy = trained(learner, folder / "second-stage.npz")
    policy = policy.with_weights(dict.fromkeys((NETWORK_KEY, LARGE_TEAM_KEY), policy.weights[NETWORK_KEY]))
    config = TrainingConfig(policy, THIRD_STAGE, SEED, backend)
    policy = trained(SelfPlay(config, partial(designed_cells, True)), folder / "third-stage.npz")
    training = {
        "rules": list(Settings.presets),
        "changes": ["", ""],
        "varied": [*drawn.SETTING_VALUES, "layout", "treasures_to_win", "roles", "special_cards", "rewards"],
        "seed": SEED,
        **asdict(FIRST_STAGE),
        "second_stage": asdict(SECOND_STAGE),
        "third_stage": asdict(THIRD_STAGE),
        "ranges": trained_ranges(),
    }
    for key in (NETWORK_KEY, LARGE_TEAM_KEY):
        np.save(folder / f"{key}.npy", policy.weights_record[key][0])
    weights_file = WeightsFile(game=GAME, policy="planner", training=training, weights={})
    weights_file.write(folder / "weights.toml")
