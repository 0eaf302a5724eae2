"""Every study is printed, saved, loaded and reported."""

import io
from pathlib import Path

import pandas as pd
import pytest

import islandsim

NAME = "=<b>$x$"
CELL = ("--difficulty", "normal", "--players", 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        ("compare", "--rules", f"default,{NAME}.toml", "--difficulty", "normal"),
        (
            "sweep",
            *CELL,
            "--rules",
            f"{NAME}.toml",
            "--vary",
            "sandbag_cards=1..3",
            "--vary",
            "reshuffle=all",
        ),
        ("sensitivity", *CELL, "--rules", f"{NAME}.toml"),
        ("tune", *CELL, "--rules", f"{NAME}.toml", "--target", 50, "--vary", "initial_floods"),
        ("calibrate", "plays.csv"),
    ],
    ids=lambda words: words[0],
)
def test_a_study_keeps_its_numbers_and_its_users_text(command, words):
    Path(f"{NAME}.toml").write_text("hand_limit = 6")
    Path("plays.csv").write_text(f"group,difficulty,players,result\n{NAME},novice,2,won\nb,normal,3,lost\n")
    run = (*words, "--games", 30, "--seed", 1)
    printed = command.output(*run, "--save", "study")
    assert islandsim.load_study("study").to_text() + "\n" == printed
    assert "already holds a study" in command.refusal(*run, "--save", "study")
    table = pd.read_csv(io.StringIO(command.output(*run, "--format", "csv")))
    assert len(table) == len(islandsim.load_study("study").rows)
    assert not table.astype(str).map(lambda cell: str(cell).startswith("=")).any(axis=None)
    page = Path(command.output("report", "study").strip()).read_text("utf-8")
    assert ("<b>" in page, "&lt;b&gt;$x$" in page, "data:image/svg" in page) == (False, True, True)


def test_a_study_is_not_saved_among_other_files_and_a_damaged_one_is_refused(command):
    run = ("sweep", *CELL, "--vary", "hand_limit=5", "--games", 5)
    command.output(*run, "--out", "study")
    assert "holds other files" in command.refusal(*run, "--out", ".")
    Path("study/study.json").write_text(Path("study/study.json").read_text().replace("win_rate", "rate"))
    assert "damaged" in command.refusal("report", "study")
