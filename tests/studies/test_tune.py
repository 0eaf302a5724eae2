"""`tune`, and its search."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import islandsim
from islandsim.games.metrics import share
from islandsim.policies.weights import WeightsFile
from islandsim.simulator.config.parameters import Parameter
from islandsim.studies.tune.goals import Goal
from islandsim.studies.tune.search import Search
from islandsim.studies.tune.verdict import goal_rows, verdict_of

CELL = {"difficulty": "normal", "players": 3}
FLAGS = ("--difficulty", "normal", "--players", 3)


@pytest.mark.slow
def test_the_rules_file_hits_the_target_on_another_seed(command):
    study = command.json("tune", *FLAGS, "--target", 35, "--within", 2.5, "--seed", 1, "--out", "tuned.toml")
    checked = command.json("simulate", *FLAGS, "--rules", "tuned.toml", "--games", 30_000, "--seed", 2)[
        "rows"
    ][0]
    assert checked["win_rate"] == pytest.approx(0.35, abs=0.025)
    assert study["meta"]["reached"]
    assert len({row["changes"] for row in study["rows"]}) > 1
    weaker, stronger = study["tables"]["other_players"]
    assert weaker["ci_high"] < 0.35 < stronger["ci_low"]
    assert "already exists" in command.refusal("tune", *FLAGS, "--target", 35, "--out", "tuned.toml")


def test_rules_that_already_hit_are_left_alone():
    now = islandsim.simulate(**CELL, games=20_000, seed=1).rows["win_rate"][0]
    assert set(islandsim.tune(**CELL, target=round(100 * now), within=5, seed=1).rows["changes"]) == {
        "no change"
    }


@pytest.mark.slow
def test_out_of_reach_gives_the_nearest_within_the_bounds():
    study = islandsim.tune(
        **CELL, target=97, vary={"sandbag_cards": "1..4", "hand_limit": [5, 6]}, within=2, games=4000, seed=1
    )
    assert not study.meta["reached"]
    assert study.rows["changes"][0] == "sandbag_cards 2 to 4; hand_limit 5 to 6"
    assert "out of this search's reach" in study.findings[0]


def test_a_rate_has_wilsons_interval():
    (row,) = goal_rows([Goal("rate", 0, 1, lambda _: share(0.05, 100))], []).to_dict("records")
    assert (row["ci_low"], row["ci_high"]) == pytest.approx((0.0215, 0.1118), abs=1e-4)


@pytest.mark.parametrize(
    ("low", "value", "high", "verdict"),
    [
        (0.495, 0.50, 0.505, "reached"),
        (0.502, 0.508, 0.514, "reached"),
        (0.508, 0.512, 0.516, "missed"),
        (0.55, 0.60, 0.65, "missed"),
        (0.45, 0.50, 0.55, "too few games"),
        (0.50, 0.55, 0.60, "too few games"),
    ],
)
def test_there_is_one_verdict(low, value, high, verdict):
    row = {"lowest": 0.49, "highest": 0.51, "ci_low": low, "ci_high": high, "met": 0.49 <= value <= 0.51}
    assert verdict_of(pd.DataFrame([row])) == verdict


def test_a_change_that_does_not_help_is_not_written(tmp_path):
    """No game lasts long enough for the limit on turns to matter."""
    vary, out = ["max_turns=150,200", "hand_limit=5..6"], tmp_path / "tuned.toml"
    asked = {**CELL, "target": 99, "games": 600, "seed": 1, "policy": "first-game"}
    assert set(islandsim.tune(**asked, vary=vary, out=out).rows["changes"]) == {"hand_limit 5 to 6"}
    assert "max_turns" not in out.read_text()
    assert set(islandsim.tune(**asked, vary=vary[0]).rows["changes"]) == {"no change"}


def test_the_changes_can_be_pasted_after_set(command):
    vary = ("--vary", "water_meter.9=6", "--vary", "layout=skull-island", "--vary", "starting_level.normal=3")
    study = command.json("tune", *FLAGS, "--target", 30, *vary, "--games", 5, "--out", "tuned.toml")
    run = ("simulate", *FLAGS, "--games", 1)
    written = command.json(*run, "--rules", "tuned.toml")["meta"]["rules"]
    assert written["layout"] == "skull-island"
    for column in ("changes", "set"):
        assert command.json(*run, "--set", study["rows"][0][column])["meta"]["rules"] == written


@pytest.mark.slow
def test_a_limit_steers_it_away_from_a_bad_game():
    asked = {**CELL, "target": 47, "within": 7.5, "solutions": 1, "seed": 1}
    asked["vary"] = [
        "starting_level.normal=2..3",
        "cards_per_treasure=5,4",
        "helicopter_cards=1..3",
        "hand_limit=4..5",
    ]
    free = islandsim.tune(**asked).rows.set_index("figure")["value"]
    limited = islandsim.tune(**asked, limit=f"turns={free['turns'] + 0.5}..")
    assert limited.meta["reached"]
    assert limited.rows.set_index("figure")["value"]["turns"] > free["turns"] + 0.5


@pytest.mark.slow
def test_a_target_for_each_difficulty_and_for_each_number_of_players():
    by_level = islandsim.tune(
        target="novice=68,normal=44", players=3, vary="starting_level", within=5, seed=1
    )
    assert by_level.rows["changes"][0] == "starting_level.novice 1 to 2; starting_level.normal 2 to 3"
    even = islandsim.tune(target="even", difficulty="normal", vary="initial_floods", games=500, seed=1).rows
    assert list(even["figure"][:3]) == ["2 players", "3 players", "4 players"]
    assert even["target"].nunique() == 1


@pytest.mark.slow
def test_a_fair_score_table_holds_the_leader_down(tmp_path):
    # Two kinds of a plug-in, so that the leader does not depend on how the built-in strategies are trained.
    plug_in = str(Path(__file__).parent.parent / "stored" / "plug_in_1_fireball.py")
    kinds = {
        tmp_path / "tourist.toml": {"points": 5},
        tmp_path / "hoarder.toml": {"snapshot": 0, "homeward": 0},
    }
    for path, weights in kinds.items():
        WeightsFile(game="fireball-island", policy=plug_in, weights=weights).write(path)
    table = {"policy": list(kinds), "players": 2, "difficulty": "normal", "seed": 1}
    lavish, out = {"score.snapshot": 25}, tmp_path / "fair.toml"
    assert islandsim.simulate("fireball-island", **table, changes=lavish).rows["ci_low"].max() > 0.6
    study = islandsim.tune(
        "fireball-island", **table, changes=lavish, target="fair", within=10, vary="score.snapshot", out=out
    )
    assert study.meta["reached"]
    tuned = islandsim.simulate("fireball-island", **table, rules=out)
    assert tuned.meta["rules"]["score"]["snapshot"] < 25
    assert tuned.rows["win_rate"].max() < 0.6


@pytest.mark.parametrize("seed", range(5))
def test_the_search_finds_the_smallest_change_without_playing_everything(seed):
    rng, effects = np.random.default_rng(seed), np.array([0.9, 0.31, -0.5, 0.13, 0.07, -0.22, 0.61, 0.04])

    def rate(candidate):
        return 1 / (1 + math.exp(-effects @ (np.array(candidate) - 3)))

    def measure(candidates, games):
        return [[share(rng.binomial(games, rate(one)) / games, games)] for one in candidates]

    goal = rate((4, 4, 3, 3, 3, 3, 3, 3))
    parameters = [Parameter(str(number), range(7)) for number in range(len(effects))]
    search = Search(
        parameters, (3,) * 8, [Goal("rate", goal - 0.01, goal + 0.01)], 75_000, lambda _: True, measure
    )
    best = search.run(1, 800_000)[0]
    assert rate(best) == pytest.approx(goal, abs=0.01)
    assert search.cost(best) <= 2
    assert len(search.trials) < 200


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--target", "0.5"), "ambiguous"),
        (("--target", "150"), "from 0 to 100"),
        (("--target", "novice=80,3=50"), "Name one kind"),
        (("--target", "noivce=80"), "Did you mean 'novice'"),
        (("--target", "50", "--save", "."), "a folder of its own"),
        (("--target", "fair"), "win together"),
        (("--target", "50", "--limit", "length=3"), "Unknown limit"),
        (("--target", "50", "--vary", "hand_limit=0..5"), "--vary hand_limit"),
        (("--target", "50", "--policy", "greedy,defender"), "for one player"),
        (("--target", "85/65/45"), "has 3 rates"),
        (("--target", "roles", "--each-cell"), "do not go together"),
        (("--target", "roles", "--roles", "pilot"), "drawn at random"),
        (("--target", "roles", "--players", "6"), "Give fewer --players"),
        (("--target", "roles", "--vary", "hand_limit"), "takes roles.diver"),
        (("--target", "50", "--symmetry", "none"), "Add --vary shape"),
        (("--target", "50", "--vary", "shape", "--max-size", "4x5"), "No new shape of 24 tiles fits"),
        (("--target", "50", "--vary", "shape", "--max-size", "big"), "such as 6x8"),
        (("--target", "50", "--in-the-box", "--set", "sandbag_cards=4"), "already need"),
        (("--target", "50", "--in-the-box", "--vary", "water_meter"), "Leave out --vary water_meter"),
        (("--target", "50", "--time-limit", "soon"), "such as 90s"),
        (("--target", "50", "--resume"), "Give it as --save"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(command, flags, cause):
    assert cause in command.refusal("tune", *flags, "--out", "tuned.toml")
    assert not Path("tuned.toml").exists()
