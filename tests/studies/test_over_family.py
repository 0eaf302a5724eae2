"""Runs and studies over a family of generated islands."""

import csv
import io
import shlex
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import islandsim
from islandsim.reports.estimates import with_wilson
from islandsim.studies.family_answers import answers

GAME = "fireball-island"
DUEL = {"lineup": "balanced,random", "games": 60, "seed": 1}
FLAGS = shlex.split("fireball-island --lineup balanced,random --games 60 --seed 1 --family 3")
ISLANDS = ["island-1", "island-2", "island-3"]


def counts(study, question):
    rows = study.tables["counts"]
    return rows[rows["question"] == question].set_index("verdict")["islands"].to_dict()


def test_a_members_rows_are_those_that_it_gives_alone_with_the_users_changes():
    study = islandsim.simulate(GAME, family=3, changes={"score.heart": 20}, **DUEL)
    member = dict.fromkeys(("board", "action_cards", "souvenirs"), "island-2")
    alone = islandsim.simulate(GAME, changes=member | {"score.heart": 20}, difficulty="normal", **DUEL)
    rows = study.rows[study.rows["island"] == "island-2"].drop(columns="island").reset_index(drop=True)
    pd.testing.assert_frame_equal(rows, alone.rows)
    assert study.rows.groupby("island")["mean_turns"].first().nunique() == 3
    assert (study.meta["games"], study.meta["rules"]) == (180, "default with score.heart=20")


def test_a_finding_says_on_how_many_islands_it_holds():
    study = islandsim.simulate(GAME, family=3, lineup="balanced,collector@0,raider@0", games=150, seed=1)
    assert (
        study.findings[0]
        == "Best strategy: balanced wins most on 3 of 3 islands (44 to 100% of all such islands)."
    )
    assert set(study.tables["counts"].groupby("question")["islands"].sum()) == {3}


def test_few_games_settle_nothing():
    study = islandsim.simulate(GAME, family=2, lineup="balanced,collector,raider", games=1, seed=1)
    assert set(study.tables["counts"]["verdict"]) == {"too close to call"}
    assert "nan" not in study.to_text()


def swept(first, last, games):
    rows = pd.DataFrame({"x": [1, 2, 3], "difficulty": "normal", "policy": "a", "games": games})
    rows = with_wilson(rows, "win_rate", pd.Series([first, 0.9, last]), rows["games"])
    return SimpleNamespace(rows=rows, meta={"varied": ["x"]})


def test_a_sweeps_direction_is_judged_from_its_ends_by_their_errors():
    members = [swept(0.2, 0.3, 1000), swept(0.3, 0.2, 1000), swept(0.2, 0.3, 50), swept(0.2, 0.201, 10**6)]
    rows = answers("sweep", dict(zip("abcd", members, strict=True)))
    assert list(rows["verdict"]) == ["wins more", "wins less", "too close to call", "wins the same"]
    assert rows.loc[0, "ci_high"] - 0.1 == pytest.approx(1.96 * (0.37 / 1000) ** 0.5, rel=0.01)


def test_a_sweep_and_a_comparison_count_their_verdicts():
    sweep = islandsim.sweep(GAME, vary="max_turns=1,400", family=2, **DUEL)
    assert set(sweep.rows["island"]) == set(ISLANDS[:2])
    assert counts(sweep, "balanced, with max_turns from 1 to 400") == {"wins more": 2}
    compared = islandsim.compare(GAME, policy="balanced,random", games=100, seed=1, family=2)
    assert counts(compared, '"random"') == {"lower": 2}


def test_rules_given_as_dicts_are_one_question_on_every_island():
    study = islandsim.compare(GAME, rules=[{}, {"hand_size": 3}], family=2, **DUEL)
    assert set(study.tables["answers"].groupby("question").size()) == {2}


@pytest.mark.slow
def test_sensitivity_counts_the_leads_that_survive():
    study = islandsim.sensitivity(GAME, family=2, **DUEL)
    assert counts(study, "balanced over random") == {"survives": 2}
    assert len(study.figures()) == 2


def test_a_board_that_the_user_sets_is_kept_and_the_decks_vary():
    for own in ({"changes": {"board": "ridge"}}, {"rules": {"board": "ridge"}}):
        study = islandsim.simulate(GAME, family=3, **own, **DUEL)
        assert set(study.rows["layout"]) == {"ridge"}
        assert study.tables["islands"]["mean_move"].nunique() > 1
        assert any(finding.startswith("Your rules set board,") for finding in study.findings)


def test_progress_counts_the_whole_family():
    seen = []
    watcher = islandsim.Watcher()
    watcher.progress = lambda done, expected: seen.append((done, expected))
    islandsim.simulate(GAME, family=3, watcher=watcher, **DUEL)
    assert seen == sorted(seen)
    assert {expected for _, expected in seen} == {seen[-1][0]} == {180}


@pytest.mark.slow
def test_it_prints_in_each_format_and_is_saved_with_a_report(command):
    printed = command.output("simulate", *FLAGS, "--out", "saved", "--report")
    assert islandsim.load_study("saved").to_text() + "\n" == printed
    assert " of 3 islands" in Path("saved/report.html").read_text()
    assert Path("saved/charts/family-1.png").is_file()
    rows = csv.DictReader(io.StringIO(command.output("simulate", *FLAGS, "--format", "csv")))
    assert sorted({row["island"] for row in rows}) == ISLANDS
    assert [row["island"] for row in command.json("simulate", *FLAGS)["tables"]["islands"]] == ISLANDS
    assert "already holds a study" in command.refusal("simulate", *FLAGS, "--out", "saved")


def test_python_saves_the_study_in_out(tmp_path):
    study = islandsim.simulate(GAME, family=2, out=tmp_path / "saved", **DUEL)
    assert islandsim.load_study(study.folder).findings == study.findings


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("simulate --family 3", "generates boards for fireball-island"),
        ("compare --rules default,published --family 3", "generates boards for fireball-island"),
        ("simulate fireball-island --family 0", "from 2 to 200"),
        ("sweep fireball-island --vary hand_size=2,3 --family 201", "from 2 to 200"),
        ("simulate fireball-island --family 3 --out run --resume", "--resume is for a run on one board"),
        ("tune fireball-island --target fair --family 3", "--rules tuned.toml --family 3"),
        (
            "simulate fireball-island --family 3 --set board=ridge --set action_cards=island-1 "
            "--set souvenirs=island-1",
            "nothing to vary",
        ),
    ],
)
def test_what_cannot_be_played_over_a_family_is_refused(command, arguments, message):
    assert message in command.refusal(*shlex.split(arguments))
