"""`train`, and the weights files that it writes."""

from pathlib import Path

import pytest

from islandsim.policies.weights import WeightsFile

TRAIN = ("train", "--difficulty", "normal", "--players", 3, "--seed", 1, "--population", 12, "--games", 150)


def weights_file(weights, name="start.toml", game="forbidden-island"):
    WeightsFile(game=game, policy="greedy", weights=weights).write(Path(name))
    return name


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
