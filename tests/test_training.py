"""`train`, and the weights files that it writes."""

import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import islandsim
from islandsim.games.forbidden_island.spec import SPEC
from islandsim.games.grid import Grid
from islandsim.policies.forbidden_island.self_play import FACTOR_KEYS, SelfPlay
from islandsim.policies.forbidden_island.value.network import OUTPUT_ROW, WEIGHT_BITS
from islandsim.policies.learning.trainer import Hyperparameters, TrainingConfig, train
from islandsim.policies.weights import WeightsFile
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.runner.backends.pool import ThreadBackend

TRAIN = ("train", "--difficulty", "normal", "--players", 3, "--seed", 1, "--population", 12, "--games", 150)


def weights_file(weights, name="start.toml", game="forbidden-island"):
    WeightsFile(game=game, policy="greedy", weights=weights).write(Path(name))
    return name


@pytest.mark.slow
def test_training_mends_bad_weights_and_simulate_reads_the_result(command):
    start = weights_file({"landing": 10, "last_shrine": 10})
    before, after = command.json(
        *TRAIN, "--policy", start, "--generations", 30, "--step", 0.6, "--out", "new.toml"
    )["rows"]
    assert after["ci_low"] > before["ci_high"]
    cell = ("simulate", "--difficulty", "normal", "--players", 3, "--games", 5000, "--seed", 1)
    old, new = command.json(*cell, "--policy", "start.toml,new.toml")["rows"]
    assert new["ci_low"] > old["ci_high"]


def test_training_repeats_whatever_the_workers(command):
    for workers in (1, 3):
        command.output(*TRAIN, "--generations", 2, "--workers", workers, "--out", f"{workers}.toml")
    assert Path("1.toml").read_text() == Path("3.toml").read_text()
    assert {path.name for path in Path().iterdir()} == {"1.toml", "3.toml"}


def test_training_refuses_before_it_starts(command):
    assert "no weights" in command.refusal(*TRAIN, "--policy", "random", "--out", "new.toml")
    assert "already exists" in command.refusal(*TRAIN, "--out", weights_file({}))
    assert "Cannot write" in command.refusal(*TRAIN, "--out", "nowhere/new.toml")


@pytest.mark.parametrize(
    ("weights", "cause"),
    [({"landng": 1}, "Did you mean 'landing'?"), ({"detour": [1]}, "should be a list of 6")],
)
def test_a_faulty_weights_file_gets_its_reason(command, weights, cause):
    assert cause in command.refusal("simulate", "--policy", weights_file(weights))


class Interrupter(islandsim.Watcher):
    def progress(self, done, expected):
        if done == 2:
            signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("policy", ["greedy", "planner"])
def test_interrupted_training_resumes_to_the_same_weights(command, policy):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    config = {
        "policy": policy,
        "difficulty": "normal",
        "players": 3,
        "generations": 4,
        "population": 4,
        "games": 20,
    }
    islandsim.train(**config, out="whole.toml", seed=5, workers=1)
    assert islandsim.train(**config, out="broken.toml", seed=5, watcher=Interrupter()).partial
    assert WeightsFile.read(Path("broken.toml")).training["generations"] == 2
    for flags, cause in (
        ({}, "unfinished training"),
        ({"resume": True, "step": 0.2}, "other training"),
        ({"resume": True, "seed": 6}, "`seed=5`"),
    ):
        with pytest.raises(islandsim.InputError, match=cause):
            islandsim.train(**config, out="broken.toml", **flags)
    assert len(islandsim.train(**config, out="broken.toml", resume=True).test) == 2
    assert Path("broken.toml").read_text() == Path("whole.toml").read_text()
    assert {path.name for path in Path().iterdir()} == {"broken.toml", "whole.toml"}


@pytest.mark.slow
def test_self_play_teaches_a_network_from_nothing():
    cells, planner = SPEC.cells(Settings(), Grid("novice", 3)), SPEC.catalogue.find("planner")
    learner = SelfPlay(
        TrainingConfig(planner, Hyperparameters(60, 4, 1000, 2.0), 1, ThreadBackend(2)),
        lambda _: cells,
        cells[0].policies[0],
    )

    def win_rate():
        cell = replace(cells[0], policies=(learner.policy(),))
        return cell.win_rates(cell.tally(cell.play(1, 0, 500)))[0]

    assert win_rate() < 0.05
    train(learner, islandsim.Watcher())
    assert win_rate() > 0.5


@pytest.mark.slow
def test_training_that_began_from_an_earlier_releases_network_resumes(command):
    """The checkpoint is as release 3a30e96 wrote it for these arguments, but with nothing yet learned."""
    table = SPEC.catalogue.find("planner").earlier_weights["network"]
    weights = np.frombuffer(table, np.int16).reshape(-1, 32) / np.float32(1 << WEIGHT_BITS)
    weights[OUTPUT_ROW] = np.sign(weights[OUTPUT_ROW])
    identity = "3fa1e2f10b11d5c37073fa66a7572c1b04c2298d7104d817d4231352dbd1211c"
    blank = dict.fromkeys(FACTOR_KEYS, np.zeros((12258, 32), np.float32))
    np.savez(
        "n.progress.npz",
        format_version=1,
        identity=identity,
        seed=1,
        done=10,
        steps=0,
        weights=weights,
        **blank,
    )
    words = "train --policy planner --difficulty normal --players 3 --generations 12 --games 100 --out n.toml"
    command.output(*words.split(), "--resume")
    trained = SPEC.catalogue.find("n.toml").weights_record["network"][0]
    assert not trained[:OUTPUT_ROW, 32:].any()
    assert trained[:OUTPUT_ROW, :32] / (1 << WEIGHT_BITS) == pytest.approx(weights[:OUTPUT_ROW], abs=0.02)


def test_a_damaged_network_is_refused(command):
    WeightsFile(game="forbidden-island", policy="planner", weights={"network": "eJwr\n"}).write(
        Path("cut.toml")
    )
    assert "network is damaged" in command.refusal("simulate", "--policy", "cut.toml")
