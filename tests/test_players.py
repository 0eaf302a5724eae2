"""Named players, and the player files that `calibrate` writes."""

from itertools import pairwise
from pathlib import Path

import pytest

import islandsim

ROOT = Path(__file__).parent.parent
CELL = ("--difficulty", "normal", "--players", 3, "--seed", 1)


def test_each_named_player_wins_more_than_the_one_before():
    players = list(islandsim.list_players()["policy"])
    assert players == ["first-game", "casual", "experienced", "expert"]
    rows = islandsim.simulate(policy=players, difficulty="extreme", players=3, games=600, seed=1).rows
    assert all(one.ci_high < other.ci_low for one, other in pairwise(rows.itertuples()))


def test_a_named_player_is_said_to_be_a_model(command):
    for words in (("policies",), ("simulate", *CELL, "--policy", "casual", "--games", 5)):
        done = command.run(*words)
        assert "not measured on people" in done.stdout + done.stderr


def test_a_saved_run_keeps_its_players_skill(command):
    run = ("simulate", *CELL, "--policy", "casual")
    command.output(*run, "--games", 50, "--out", "run")
    resumed = command.json("simulate", "--out", "run", "--resume", "--games", 100)["rows"]
    assert resumed == command.json(*run, "--games", 100)["rows"]
    assert resumed[0]["skill"] == 0.8


@pytest.mark.slow
def test_every_command_takes_the_player_that_calibrate_writes(command):
    fit = ("calibrate", ROOT / "examples" / "synthetic-plays.csv", "--games", 6, "--player", "ours.toml")
    (skill,) = (row["skill"] for row in command.json(*fit)["rows"] if row["group"] == "(all)")
    assert "already exists" in command.refusal(*fit)
    ours, few = ("--policy", "ours.toml"), ("--games", 4)
    assert command.json("simulate", *CELL, *ours, *few)["rows"][0]["skill"] == pytest.approx(skill, abs=0.005)
    for words in (
        ("compare", *CELL, "--with", "hand_limit=6", *few),
        ("sweep", *CELL, "--vary", "hand_limit=5..6", *few),
        ("sensitivity", *CELL, *few),
        ("tune", *CELL, "--target", 50, "--vary", "hand_limit", *few),
    ):
        assert "ours.toml" in command.output(*words, *ours)
    assert command.output("replay", *CELL, *ours)
    assert command.output("advise", ROOT / "examples" / "position.toml", *ours, *few)
    command.output("rules", "sheet", "--out", "sheet.html", *ours, *few)
    assert "ours.toml" in Path("sheet.html").read_text("utf-8")
    assert "has a skill already" in command.refusal(*fit[:-2], *ours)


def test_a_stored_player_file_keeps_its_skill():
    player = ROOT / "tests" / "stored" / "player-2.toml"
    rows = islandsim.simulate(policy=player, difficulty="normal", players=3, games=5, seed=1).rows
    assert rows["skill"][0] == 0.822
