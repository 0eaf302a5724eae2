"""--skill, and tables whose seats differ."""

from itertools import pairwise

import pytest

import islandsim

CELL = {"difficulty": "normal", "seed": 1}
LEVELS = [0, 0.25, 0.5, 0.75, 1]


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["greedy", "planner"])
def test_wins_rise_with_skill_and_without_a_leap(policy):
    rows = islandsim.simulate(**CELL, players=3, policy=policy, skill=LEVELS, games=1500).rows
    assert (list(rows["skill"]), set(rows["policy"])) == (LEVELS, {policy})
    for (_, lower), (_, higher) in pairwise(rows.iterrows()):
        assert lower["ci_high"] < higher["ci_low"] < lower["win_rate"] + 0.35


def test_full_skill_is_the_policy_itself_and_nearly_full_is_nearly_so():
    plain, full, nearly = (
        islandsim.simulate(**CELL, players=4, games=20_000, **skill).rows.iloc[0]
        for skill in ({}, {"skill": 1}, {"skill": 0.999})
    )
    assert plain["wins"] == full["wins"]
    assert nearly["win_rate"] == pytest.approx(plain["win_rate"], abs=0.015)


def test_skill_orders_a_table_of_fireball_island():
    lineup = [f"balanced@{skill}" for skill in (0.2, 0.6, 0.85, 1)]
    rows = islandsim.simulate("fireball-island", **CELL, lineup=lineup, games=1200).rows
    assert list(rows["skill"]) == [0.2, 0.6, 0.85, 1]
    assert all(low["ci_high"] < high["ci_low"] for (_, low), (_, high) in pairwise(rows.iterrows()))


@pytest.mark.parametrize("strategy", islandsim.list_policies("fireball-island")["policy"])
def test_every_fireball_strategy_plays_legally_with_no_skill(strategy):
    games = 3 if strategy == "master" else 60  # it searches afresh after each mistake
    assert (
        islandsim.simulate("fireball-island", lineup=[strategy] * 3, skill=0, games=games).meta["games"] > 0
    )


def test_a_parent_with_a_child_lies_between_two_of_each():
    children, mixed, parents = (
        islandsim.simulate(**CELL, lineup=lineup, games=2000).rows.iloc[0]
        for lineup in ("greedy@0.3,greedy@0.3", "planner,greedy@0.3", "planner,planner")
    )
    assert children["ci_high"] < mixed["ci_low"] < mixed["ci_high"] < parents["ci_low"]
    assert (mixed["policy"], mixed["skill"], mixed["players"]) == ("planner,greedy@0.3", 0.65, 2)


def test_each_seat_acts_for_itself_and_the_seats_rotate():
    for number, idle in ((0, 0), (1, 1)):
        record = islandsim.replay(**CELL, lineup="passive,greedy", game_number=number).record
        assert (record["events"][0] == "end") == (idle == 0)


@pytest.mark.slow
def test_a_run_with_skills_is_resumed_searched_and_reported(command):
    run = (
        "simulate",
        "--difficulty",
        "normal",
        "--lineup",
        "greedy,defender@0.5",
        "--skill",
        "0.4,1",
        "--seed",
        1,
    )
    command.output(*run, "--games", 100, "--out", "run")
    resumed = command.json("simulate", "--out", "run", "--resume", "--games", 200)["rows"]
    assert resumed == command.json(*run, "--games", 200)["rows"]
    assert "greedy@0.4,defender@0.5" in command.output("replay", "run", "--find", "loss")
    assert "greedy@0.4,defender@0.5" in islandsim.report("run").read_text("utf-8")


@pytest.mark.parametrize("flags", [("--skill", "70"), ("--skill", "nan"), ("--policy", "greedy@high")])
def test_a_skill_out_of_range_is_refused(command, flags):
    assert "from 0 to 1" in command.refusal("simulate", *flags)
