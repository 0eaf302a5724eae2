"""Full disks, and files that are damaged."""

import errno
import json
import os
from pathlib import Path

import numpy as np
import pytest

import islandsim

CELL = ("--difficulty", "normal", "--players", "2", "--seed", "1")
TRAIN = ("train", *CELL, "--generations=2", "--population=4", "--games=5", "--out=w.toml")


@pytest.fixture
def full_for(monkeypatch):
    """Writing fails for the files with this in their names, until the test undoes it."""

    def fill(name):
        rename = Path.replace

        def failing(draft, target):
            if name and name in target.name:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return rename(draft, target)

        monkeypatch.setattr(Path, "replace", failing)
        return lambda: monkeypatch.setattr(Path, "replace", rename)

    return fill


def test_a_tuning_that_cannot_be_written_is_still_shown_and_saved(command, full_for):
    full_for("r.toml")
    done = command.run(
        "tune", *CELL, "--target=35", "--games=300", "--vary=hand_limit", "--out=r.toml", "--save=ok"
    )
    assert (done.returncode, "Cannot write r.toml" in done.stderr) == (1, True)
    assert "Solution 1:" in done.stdout and "is in r.toml" not in done.stdout
    assert len(islandsim.load_study("ok").rows)


def test_training_on_a_full_disk_fails_at_once_or_can_be_resumed(command, full_for):
    free, watcher = full_for("w.progress"), islandsim.Watcher()
    watcher.progress = lambda *_: pytest.fail("It trained all the same.")
    with pytest.raises(islandsim.StorageError, match=r"w\.progress\.npz"):
        islandsim.train(out="w.toml", watcher=watcher)
    free()
    free = full_for("w.toml")
    assert "--resume" in command.run(*TRAIN).stderr
    free()
    assert "after" in command.output(*TRAIN, "--resume")


@pytest.mark.parametrize(
    "change", [{"done": 99}, {"done": 1}, {"seed": "x"}, {"losses": np.full((2, 4), np.nan)}, {"losses": 0}]
)
def test_an_altered_checkpoint_is_refused(command, full_for, change):
    free = full_for("w.toml")
    command.run(*TRAIN)
    free()
    with np.load("w.progress.npz") as file:
        saved = dict(file)
    np.savez("w.progress.npz", **saved | change)
    assert "is damaged" in command.refusal(*TRAIN, "--resume")


def edit(path, change):
    data = json.loads(Path(path).read_text())
    change(data)
    Path(path).write_text(json.dumps(data))


def test_missing_rows_of_games_are_never_passed_over(command):
    command.output("simulate", *CELL, "--games=24", "--out=claimed")
    edit("claimed/manifest.json", lambda data: data.update(per_game=True))
    assert "vouches for 0 rows" in command.refusal("simulate", "--out=claimed", "--resume", "--games=48")
    command.output("simulate", *CELL, "--games=24", "--out=cut", "--per-game")
    Path("cut/games/part-000000.parquet").write_bytes(b"PAR1")
    assert "is damaged" in command.refusal("simulate", "--out=cut", "--resume", "--games=48")


@pytest.mark.parametrize("key", ["command", "cells"])
def test_an_emptied_part_of_a_manifest_is_refused(command, key):
    command.output("simulate", *CELL, "--games=5", "--out=run")
    edit("run/manifest.json", lambda data: data.update({key: data[key][:0]}))
    assert key in command.refusal("simulate", "--out=run", "--resume")


@pytest.mark.parametrize("key", ["caveat", "game"])
def test_an_altered_study_is_refused(command, key):
    command.output("sweep", *CELL, "--games=5", "--vary=hand_limit=4..5", "--save=study")
    edit("study/study.json", lambda data: data["meta"].pop(key))
    assert "damaged" in command.refusal("report", "study")


@pytest.mark.parametrize(
    "words",
    [
        ("simulate", "--set=hand_limit=0x" + "f" * 5000),
        ("simulate", "--rules=" + "x" * 5000),
        ("simulate", "--out=" + "x" * 5000),
        ("sweep", "--vary=layout=" + "x" * 5000),
    ],
    ids=["number", "rules", "out", "vary"],
)
def test_an_endless_flag_gets_a_short_refusal(command, words):
    assert len(command.refusal(*words)) < 700
