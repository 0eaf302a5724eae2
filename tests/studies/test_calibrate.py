"""`calibrate`, on synthetic logs."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import islandsim
from islandsim.studies.calibrate.playtest_log import read_log
from islandsim.studies.calibrate.skill_fit import SKILLS, fit_skill

CLEAN = "difficulty,players,result,roles,group\nnovice,2,won,diver+pilot,Café\nextreme,4,lost,,Café\n"


def synthetic_log(skills, plays):
    lines, rng = ["group,difficulty,players,result"], np.random.default_rng(1)
    for group, skill in skills.items():
        rows = islandsim.simulate(difficulty="novice,normal", skill=skill, games=3000, seed=9).rows
        for _, row in rows.sample(plays, replace=True, random_state=1).iterrows():
            lines.append(
                f"{group},{row['difficulty']},{row['players']},{int(rng.random() < row['win_rate'])}"
            )
    Path("plays.csv").write_text("\n".join(lines))
    return "plays.csv"


@pytest.mark.slow
def test_it_finds_each_groups_skill_and_predicts_a_level_not_played(command):
    study = islandsim.calibrate(
        synthetic_log({"a": 0.4, "b": 0.8}, 600), games=600, seed=1, variants={"hand_limit": 6}
    )
    rows = study.rows.set_index("group")
    for group, skill in (("a", 0.4), ("b", 0.8)):
        assert rows["ci_low"][group] < skill < rows["ci_high"][group] < rows["ci_low"][group] + 0.15
    predicted = study.tables["predictions"].set_index(["group", "rules", "difficulty", "players"])
    truth = islandsim.simulate(
        difficulty="extreme", players=3, skill=0.8, games=5000, seed=3, changes={"hand_limit": 6}
    )
    row = predicted.loc[("b", "default with hand_limit=6", "extreme", 3)]
    assert (row["plays"], row["win_rate"]) == (0, pytest.approx(truth.rows["win_rate"][0], abs=0.06))


@pytest.mark.slow
def test_the_interval_covers_and_a_wrong_model_is_noticed():
    rng, plays, pools = np.random.default_rng(1), np.full(6, 10), np.arange(6)
    curves = 1 / (1 + np.exp(-(4 * SKILLS - np.linspace(1, 3.5, 6)[:, None])))
    fits = [
        (truth, fit_skill(curves, rng.binomial(plays, curves[:, truth]), plays, pools, rng))
        for truth in rng.integers(100, 450, 300)
    ]
    assert 0.92 < np.mean([fit.low <= truth <= fit.high for truth, fit in fits]) < 0.98
    assert np.mean([fit.p_value < 0.05 for _, fit in fits]) < 0.09
    assert fit_skill(curves, np.array([0, 1, 2, 8, 9, 10]), plays, pools, rng).p_value < 0.01


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").encode("cp1252"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        ("\ufeffsep=,\nOur playtests, spring\n,,,\n" + CLEAN.replace("\n", "\n,,,,\n\n")).encode(),
        "Date;Level;# Players;Won?;Team;Group;Notes\n"
        '1.2.;novice;2,0;YES;"Pilot, Diver";Café;"long;\nnote"\n;extreme;4 players;0;;Café\n'.encode(),
        "difficulty,players,lost,roles,group\nnovice,,no,pilot and diver,Café\n"
        "extreme,four,TRUE,random,Café".encode(),
    ],
)
def test_a_log_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (tmp_path / "clean.csv").write_text(CLEAN, "utf-8")
    (tmp_path / "saved.csv").write_bytes(saved)
    (clean, *_), (plays, problems, _) = read_log(tmp_path / "clean.csv"), read_log(tmp_path / "saved.csv")
    assert ([play[1:] for play in plays], problems) == ([play[1:] for play in clean], [])


def test_no_row_is_dropped_silently(command):
    Path("plays.csv").write_text(CLEAN + "novice,2,abandoned\nmythic,3,won\nnovice,5,won\n", "utf-8")
    refusal = command.refusal("calibrate", "plays.csv")
    study = command.json("calibrate", "plays.csv", "--skip-bad-rows", "--games", 10)
    assert study["rows"][0]["plays"] == 2
    for line in (4, 5, 6):
        assert f"line {line}:" in refusal
        assert f"line {line}:" in " ".join(study["findings"])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [('novice,2,yes,,"great game\nnovice,3,no,,x', "line 2 is not closed"), ("novice,2,1,1", "disagree")],
)
def test_a_log_that_could_be_misread_is_refused(command, rows, cause):
    Path("plays.csv").write_text(f"difficulty,players,won,lost,notes\n{rows}\n")
    assert cause in command.refusal("calibrate", "plays.csv")


def test_a_rows_own_rules_stand_and_unused_columns_are_named(command):
    Path("plays.csv").write_text(
        "difficulty,players,result,rules,mood\nnovice,2,won,published\nnovice,2,won\n"
    )
    study = islandsim.calibrate("plays.csv", changes={"hand_limit": 6}, games=5)
    assert set(study.tables["fit"]["rules"]) == {"published", "default with hand_limit=6"}
    assert "not used: mood" in study.to_text()


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from([*CLEAN.replace("\n", ",").split(","), *',;\t"\n\r \0', "2.0"]) | st.text(max_size=3),
        max_size=40,
    )
)
def test_any_log_is_read_or_refused(tmp_path, pieces):
    for start in ("", CLEAN):
        (tmp_path / "plays.csv").write_text(start + "".join(pieces), "utf-8", errors="replace")
        try:
            plays, problems, _ = read_log(tmp_path / "plays.csv")
        except islandsim.InputError as error:
            assert "plays.csv" in str(error)
        else:
            assert len(plays) + len(problems) >= 2 * bool(start)
