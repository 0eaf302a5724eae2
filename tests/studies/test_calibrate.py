"""`calibrate`, on synthetic logs."""

from pathlib import Path

import numpy as np
import pytest

import islandsim
from islandsim.studies.calibrate.skill_fit import SKILLS, fit_skill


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
