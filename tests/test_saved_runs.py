"""Saving, resuming, extending and searching runs."""

import errno
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import islandsim
from islandsim.games.grid import Grid
from islandsim.policies.forbidden_island import CATALOGUE
from islandsim.runs.simulation import SimulationRequest, new_simulation
from islandsim.simulator.core.cell import stream_key
from islandsim.simulator.runner.storage import run_writer

CELLS = ("--difficulty", "normal", "--players", "2,3", "--seed", 1)
FIREBALL = ("fireball-island", "--difficulty", "normal", "--lineup", "raider,random,random", "--seed", 1)


def saved(command, *flags, games=300, out="run"):
    return command.json("simulate", *(flags or CELLS), "--games", games, "--out", out)


def files(folder="run"):
    return {
        path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file() and path.name != ".lock"
    }


def in_order(games):
    return games.sort_values(["cell", "game_number"], ignore_index=True).astype(str)


@pytest.mark.parametrize("flags", [CELLS, FIREBALL])
def test_a_saved_run_loads_as_it_was_and_its_command_repeats_it(command, flags):
    run = saved(command, *flags, "--set", "max_turns=150")
    loaded = islandsim.load("run")
    assert json.loads(loaded.to_json()) == run
    assert command.json(*loaded.command.split()[1:])["rows"] == run["rows"]


@pytest.mark.parametrize("flags", [CELLS, FIREBALL])
def test_an_extended_run_equals_an_unbroken_one(command, flags):
    saved(command, *flags, "--per-game")
    extended = command.json("simulate", "--out", "run", "--resume", "--games", 1000)
    assert extended["rows"] == saved(command, *flags, "--per-game", games=1000, out="whole")["rows"]
    pd.testing.assert_frame_equal(
        *(in_order(pd.read_parquet(f"{folder}/games")) for folder in ("run", "whole"))
    )
    assert islandsim.load("run").command.endswith("--games 1000")
    assert command.json("simulate", "--out", "run", "--resume")["rows"] == extended["rows"]


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_counts_and_was_locked_meanwhile(command):
    flags = ["simulate", *map(str, CELLS), "--precision", "0.25", "--per-game"]
    program = f"import {run_writer.__name__} as k, islandsim.cli as c; k.CHECKPOINT_SECONDS = 0.2; c.main()"
    with subprocess.Popen(
        [sys.executable, "-P", "-c", program, *flags, "--out", "run", "--workers", "1"]
    ) as process:
        while not Path("run/tallies.parquet").exists():
            assert process.poll() is None
            time.sleep(0.02)
        refusal = command.run(*flags, "--out", "run", "--resume")
        process.kill()
    assert "Another islandsim is writing" in refusal.stderr
    assert islandsim.load("run").partial
    rows = command.json(*flags, "--out", "run", "--resume")["rows"]
    assert rows == command.json(*flags[:-1])["rows"]
    games = pd.read_parquet("run/games", columns=["cell", "game_number"])
    assert (len(games), games.duplicated().any()) == (sum(row["games"] for row in rows), False)
    assert not islandsim.load("run").partial


@pytest.mark.slow
@pytest.mark.parametrize("writes", range(6))
def test_a_full_disk_at_any_write_loses_nothing(command, monkeypatch, writes):
    flags, budget, fsync = ("simulate", *CELLS, "--games", 3000, "--per-game"), iter(range(writes)), os.fsync

    def failing(descriptor):
        if next(budget, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(run_writer, "CHECKPOINT_SECONDS", 0)
        patch.setattr(os, "fsync", failing)
        failed = command.run(*flags, "--out", "run")
    assert (failed.returncode, "No space left" in failed.stderr, "--resume" in failed.stderr) == (
        1,
        True,
        True,
    )
    assert command.json(*flags, "--out", "run", "--resume")["rows"] == command.json(*flags[:-1])["rows"]
    assert sorted(pd.read_parquet("run/games")["game_number"]) == sorted([*range(3000)] * 2)


@pytest.mark.parametrize(
    ("flags", "difference"),
    [
        ("--seed 2", "seed was 1 and is now 2"),
        ("--set hand_limit=6", "hand_limit was 5 and is now 6"),
        ("--rules published", "diver_path was 'straight' and is now 'any'"),
        ("--players 2", "--players was 2, 3 and is now 2"),
        ("--policy random", "--policy was greedy and is now random"),
        ("--per-game", "per_game was False"),
        ("--precision 5", "was played with --games"),
        ("--games 10", "already has 300 games"),
        ("fireball-island", "That run is of forbidden-island"),
        ("--overwrite", "Give one of them"),
    ],
)
def test_resuming_something_else_is_refused_with_the_difference(command, flags, difference):
    saved(command)
    before = files()
    assert difference in command.refusal("simulate", "--out", "run", "--resume", *flags.split())
    assert files() == before


def test_changed_weights_are_refused_and_the_saved_ones_need_no_file(command):
    text = 'game = "forbidden-island"\npolicy = "greedy"\n[weights]\nlanding = {}\n'
    Path("mine.toml").write_text(text.format(900))
    saved(command, *CELLS, "--policy", "mine.toml")
    whole = saved(command, *CELLS, "--policy", "mine.toml", games=500, out="whole")
    Path("mine.toml").write_text(text.format(7))
    resume = ("simulate", "--out", "run", "--resume", "--games", 500)
    assert "mine.toml's weight landing was 900 and is now 7" in command.refusal(
        *resume, "--policy", "mine.toml"
    )
    Path("mine.toml").unlink()
    assert command.json(*resume)["rows"] == whole["rows"]


@pytest.mark.parametrize(
    ("game", "suffix", "text"),
    [
        (
            "forbidden-island",
            "toml",
            'game = "forbidden-island"\npolicy = "greedy"\n[weights]\nlanding = 900\n',
        ),
        ("fireball-island", "toml", 'game = "fireball-island"\npolicy = "raider"\n[weights]\n'),
        ("forbidden-island", "py", "def play(game, move):\n    return 0\n"),
    ],
)
def test_a_files_name_and_folder_do_not_change_the_counts_of_a_seed(command, game, suffix, text):
    Path("moved").mkdir()
    counts = []
    for name in (f"one.{suffix}", f"moved/other.{suffix}"):
        Path(name).write_text(text)
        size = {"games": 4, "debug": True} if suffix == "py" else {"games": 100}
        result = islandsim.simulate(
            game, lineup=[f"{name}@0.9", "random"], difficulty="normal", seed=1, **size
        )
        counts.append([[one.tolist() for one in cell.tally.values()] for cell in result.tallies.counts])
    assert counts[0] == counts[1]


def test_each_built_in_keeps_its_key_and_other_weights_get_their_own(command):
    for number in (1, 2):
        Path(f"{number}.toml").write_text(
            f'game="forbidden-island"\npolicy="greedy"\nweights.landing={number}'
        )
    names = [*CATALOGUE.policies, "1.toml", "2.toml"]
    jobs = new_simulation(SimulationRequest(grid=Grid("normal", 2, policy=names), seed=1)).jobs
    assert [job.key for job in jobs[:-2]] == [
        stream_key("simulate", 1, "normal", 2, "any", n) for n in names[:-2]
    ]
    assert len({job.key for job in jobs}) == len(names)


def edit_manifest(change):
    manifest = json.loads(Path("run/manifest.json").read_text())
    change(manifest)
    Path("run/manifest.json").write_text(json.dumps(manifest))


def test_a_policy_whose_code_changed_is_refused(command):
    saved(command)
    edit_manifest(lambda manifest: manifest["policies"]["greedy"].update(fingerprint="of other games"))
    assert "greedy plays differently" in command.refusal("simulate", "--out", "run", "--resume")
    assert "greedy plays differently" in command.refusal("replay", "run")


def test_nothing_is_overwritten_unasked(command):
    saved(command, *CELLS, "--per-game")
    Path("run/notes.txt").write_text("mine")
    before = files()
    assert "--resume or --overwrite" in command.refusal("simulate", "--out", "run")
    assert "Unknown policy" in command.refusal("simulate", "--out", "run", "--overwrite", "--policy", "x")
    assert "other files" in command.refusal("simulate", "--out", ".", "--overwrite")
    assert "not a saved run" in command.refusal("simulate", "--out", "rnu", "--resume")
    assert (files(), Path("rnu").exists()) == (before, False)
    saved(command, *FIREBALL, "--overwrite")
    assert {path.name for path in files()} == {"manifest.json", "tallies.parquet", "notes.txt"}


def flip_a_count():
    data = bytearray(Path("run/tallies.parquet").read_bytes())
    data[len(data) // 3] ^= 1
    Path("run/tallies.parquet").write_bytes(data)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (
            lambda: edit_manifest(lambda manifest: manifest.update(format_version=5, more=1)),
            "Upgrade islandsim",
        ),
        (lambda: edit_manifest(lambda manifest: manifest.update(seed=2)), "the manifest was edited"),
        (lambda: edit_manifest(lambda manifest: manifest.pop("keyed_by_file_names")), "manifest was edited"),
        (lambda: edit_manifest(lambda manifest: manifest.pop("cells")), "cells is missing"),
        (lambda: os.truncate("run/manifest.json", 50), "not valid JSON"),
        (lambda: os.truncate("run/tallies.parquet", 500), "tallies.parquet is damaged"),
        (flip_a_count, "tallies.parquet is damaged"),
        (lambda: Path("run/tallies.parquet").unlink(), "no games yet"),
        (lambda: shutil.rmtree("run"), "not a saved run"),
    ],
)
def test_a_damaged_run_gets_a_clear_message(command, damage, cause):
    saved(command)
    damage()
    assert cause in command.refusal("report", "run")


def test_per_game_rows_agree_with_the_tallies_and_with_replay(command):
    rows = saved(command, *CELLS, "--per-game")["rows"]
    games = islandsim.load("run").per_game()
    by_cell = games.assign(won=games["outcome"] == "won").groupby("cell")
    assert by_cell["won"].sum().tolist() == [row["wins"] for row in rows]
    assert by_cell["turns"].mean().tolist() == pytest.approx([row["mean_turns"] for row in rows])
    for _, game in games[games["players"] == 3].head(8).iterrows():
        record = islandsim.replay(
            seed=1, difficulty="normal", players=3, game_number=game["game_number"]
        ).record
        start = record["start"]
        assert [player["role"] for player in start["players"]] == game[["seat1", "seat2", "seat3"]].tolist()
        assert (start["tiles"].index("Fool's Landing"), pd.isna(game["seat4"])) == (
            game["landing_place"],
            True,
        )
        assert game["landing_flooded"] == ("Fool's Landing" in start["flooded"])
        draws = [event for event in record["events"] if event.startswith("draw")]
        assert game["first_rise_turn"] == draws.index("draw waters-rise") // 2 + 1


def test_fireball_rows_have_each_seats_points(command):
    raider = saved(command, *FIREBALL, "--per-game")["rows"][0]
    games = islandsim.load("run").per_game()
    points = [games[f"seat{seat}_tokens"][games[f"seat{seat}_policy"] == "raider"] for seat in (1, 2, 3)]
    assert pd.concat(points).mean() == pytest.approx(raider["points_tokens"])
    assert games["seat4_score"].isna().all()


@pytest.mark.slow
def test_replay_finds_examples_in_a_saved_run(command):
    saved(command, "--seed", 1, games=10_000)
    drowning = command.json("replay", "run", "--find", "early-drowning", "--players", 3)
    assert (drowning["outcome"], drowning["players"], drowning["position"]["turn_number"] <= 10) == (
        "drowned",
        3,
        True,
    )
    close = command.json("replay", "run", "--find", "last-turn-win", "--where", "seat1=Pilot")["position"]
    assert (close["outcome"], close["water_level"], close["players"][0]["role"]) == ("won", 9, "pilot")
    assert command.json("replay", "run", "--game-number", 2500)["game_number"] == 2500
    assert "No game in run has turns>500" in command.refusal("replay", "run", "--where", "turns>500")
    assert "Did you mean 'turns'?" in command.refusal("replay", "run", "--where", "turms>5")
    assert "--seed does not apply" in command.refusal("replay", "run", "--seed", 1)
    saved(command, *FIREBALL, out="marbles")
    assert "Turn 1" in command.output("replay", "marbles", "--where", "seat2_policy=raider")


def test_replay_takes_the_flags_that_made_the_run(command):
    saved(command, "--roles", "pilot", "--players", 3, "--seed", 1)
    found = command.json("replay", "run", "--roles", "engineer,pilot", "--difficulty", "elite")
    assert found["difficulty"] == "extreme"
    assert {"engineer", "pilot"} < {player["role"] for player in found["position"]["players"]}
    assert command.json("replay", "run", "--where", "team=pilot+diver+engineer")["roles"] == "pilot"
    saved(command, "fireball-island", "--players", 2, games=2, out="marbles")
    assert command.json("replay", "marbles", "--lineup", "balanced,raider")["lineup"] == "raider,balanced"
    assert "photographer" in command.json("replay", "marbles", "--policy", "photographer")["lineup"]


@pytest.mark.slow
def test_extending_a_run_says_that_its_report_is_old(command):
    saved(command, "--players", 2, "--difficulty", "normal", "--report", games=1)
    assert "earlier games" in command.run("simulate", "--out", "run", "--resume", "--games", 5).stderr
