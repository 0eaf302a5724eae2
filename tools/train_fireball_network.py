"""Train the network of Fireball Island's `master`, by TD(lambda) on `balanced`'s games against itself.

The games are on the shipped boards and on generated ones, under both presets, with two to five players.
Run it with the Python of an editable install, after the strategies: python tools/train_fireball_network.py
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from numba import types

from islandsim.policies.fireball_island import CATALOGUE, balanced
from islandsim.policies.fireball_island.master import network
from islandsim.policies.fireball_island.master.features import Features, describe
from islandsim.policies.fireball_island.master.search import Rollout, play_on
from islandsim.simulator.compiler.cache import ALL_SOURCES
from islandsim.simulator.compiler.jit import EntryPoint, type_of
from islandsim.simulator.compiler.records import Array
from islandsim.simulator.config.settings import load_rule_set
from islandsim.simulator.core.bits import has, size
from islandsim.simulator.core.cell import stream_key
from islandsim.simulator.core.policy import ARRAY_DTYPE
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.chance import start_chance
from islandsim.simulator.fireball_island.family import GENERATORS, member_named
from islandsim.simulator.fireball_island.rules import Rules, build_rules
from islandsim.simulator.fireball_island.scoring import winners
from islandsim.simulator.fireball_island.settings import Settings
from islandsim.simulator.fireball_island.setup import set_up
from islandsim.simulator.fireball_island.state import state_of

OUT = Path(__file__).resolve().parent.parent / "policies" / "fireball_island" / "weights" / "master.npy"
GENERATED_BOARDS = range(1001, 1017)  # their seeds, which are far from those of a family
PLAYER_COUNTS = (2, 3, 4, 4, 4, 5)
CELLS, POSITIONS = 12, 8192  # for each generation, and in each of its cells
BATCH = 512
LAMBDA = 0.85
FIRST_RATE, LAST_RATE = 3e-3, 5e-5  # of learning, which falls geometrically
ADAM_DECAYS = 0.9, 0.999


def _play(
    rules: Rules, w: balanced.Weights, players: int, key: int, game: Rollout, seats: Any, wins: Array
) -> int:
    """Fill `seats` with the features of every turn of some games, and return how many turns that is.

    The row of `wins` for a game's last turn gets each seat's share of the win. The other rows stay zeros.
    """
    view, filled, number = game.public, 0, 0
    while filled + rules.max_turns <= len(seats):
        start_chance(game.chance, key, number)
        set_up(rules, state_of(view), game.hands, game.chance, players)
        game.tactics.turn_number = 0
        while view.awaits != e.GAME_OVER:
            describe(rules, view, game.hands, seats[filled])
            play_on(rules, w, view.turn_number, game)
            filled += 1
        won = winners(rules, view)
        for seat in range(players):
            wins[filled - 1, seat] = has(won, seat) / size(won)
        number += 1
    return filled


def _td_targets(chances: Array, wins: Array) -> None:
    """Fill the zero rows of `wins` with lambda-returns: blends of the later estimates and of the result."""
    for turn in range(len(wins) - 2, -1, -1):
        if not wins[turn].sum():
            for seat in range(wins.shape[1]):
                wins[turn, seat] = LAMBDA * wins[turn + 1, seat] + (1 - LAMBDA) * chances[turn + 1, seat]


TABLE = types.float32[:, ::1]
RECORDS = type_of(Rules), type_of(balanced.Weights), types.int64, types.int64, type_of(Rollout)
play = EntryPoint(_play, types.int64(*RECORDS, type_of(Features)[:, ::1], TABLE), ALL_SOURCES)
td_targets = EntryPoint(_td_targets, types.none(TABLE, TABLE))


def member(board: str) -> dict[str, str]:
    """The changes that give a board and, if it is a generated one, its decks."""
    return dict.fromkeys(GENERATORS if member_named(board) else ["board"], board)


def rule_records() -> list[Rules]:
    """The rules to draw from. The default board at `normal` is in it several times."""
    boards = (
        ["crater"] * len(GENERATED_BOARDS) + ["ridge"] * 2 + [f"island-{seed}" for seed in GENERATED_BOARDS]
    )
    levels = ("normal", "calm", "normal", "fierce", "normal")
    return [
        build_rules(load_rule_set(Settings, preset, member(board)).settings, levels[number % len(levels)])
        for preset in Settings.presets
        for number, board in enumerate(boards)
    ]


def forward(weights: Array, inputs: Array) -> tuple[Array, Array]:
    """The hidden layer and the chances, for inputs by position, seat and feature. An empty seat has none."""
    hidden = np.maximum(inputs.reshape(-1, network.FEATURE_COUNT) @ weights[: network.OUTPUT_ROW], 0)
    strength = (hidden @ weights[network.OUTPUT_ROW]).reshape(inputs.shape[:2])
    strength[inputs[:, :, 0] == 0] = -np.inf  # the first feature is a constant
    odds = np.exp(strength - strength.max(axis=1, keepdims=True))
    return hidden, odds / odds.sum(axis=1, keepdims=True)


def gradient(weights: Array, inputs: Array, targets: Array) -> Array:
    """The gradient of the mean cross-entropy."""
    hidden, chances = forward(weights, inputs)
    error = ((chances - targets) / len(inputs)).reshape(-1, 1)
    hidden_error = (hidden > 0) * error * weights[network.OUTPUT_ROW]
    return np.vstack([inputs.reshape(-1, network.FEATURE_COUNT).T @ hidden_error, error.T @ hidden])


def self_play(weights: Array, rules: Rules, players: int, key: int) -> tuple[Array, Array]:
    """The inputs and the targets of some fresh games."""
    seats = np.zeros((POSITIONS, p.MAX_PLAYERS), Features.dtype)
    wins = np.zeros((POSITIONS, p.MAX_PLAYERS), np.float32)
    w = CATALOGUE.find("balanced").weights_record[0]
    count = play(rules, w, players, key, Rollout.blank(), seats, wins)
    inputs = (
        seats[:count].view(np.int64).reshape(count, p.MAX_PLAYERS, -1).astype(np.float32)
        / network.FEATURE_SCALE
    )
    td_targets(forward(weights, inputs)[1], wins[:count])
    return inputs, wins[:count]


def train(generations: int) -> Array:
    """Train a network from scratch, by Adam. Every position is used once."""
    rng, all_rules = np.random.default_rng(1), rule_records()
    weights = rng.normal(0, 0.05, network.SHAPE).astype(np.float32)
    mean, square = np.zeros_like(weights), np.ones_like(weights) / BATCH
    for generation, rate in enumerate(np.geomspace(FIRST_RATE, LAST_RATE, generations).tolist()):
        cells = [(all_rules[rng.integers(len(all_rules))], rng.choice(PLAYER_COUNTS)) for _ in range(CELLS)]
        games = [
            self_play(weights, *cell, stream_key("network", generation, n)) for n, cell in enumerate(cells)
        ]
        inputs, targets = map(np.concatenate, zip(*games, strict=True))
        if generation % 20 == 0:
            loss = -(targets * np.log(forward(weights, inputs)[1] + 1e-9)).sum(axis=1).mean()
            print(f"Generation {generation}: cross-entropy {loss:.4f}", flush=True)
        for batch in np.array_split(rng.permutation(len(inputs)), len(inputs) // BATCH):
            slope = gradient(weights, inputs[batch], targets[batch])
            mean += (1 - ADAM_DECAYS[0]) * (slope - mean)
            square += (1 - ADAM_DECAYS[1]) * (slope**2 - square)
            weights -= rate * mean / (np.sqrt(square) + 1e-8)
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=400)
    limits = np.iinfo(ARRAY_DTYPE)
    trained = train(parser.parse_args().generations) * network.WEIGHT_SCALE
    np.save(OUT, trained.round().clip(limits.min, limits.max).astype(ARRAY_DTYPE))
