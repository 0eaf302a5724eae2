"""Wins by seat in `sweep` and `compare`, and evening them with `tune`."""

import pandas as pd
import pytest

import islandsim
from islandsim.games.fireball_island.spec import SPEC
from islandsim.games.grid import Grid
from islandsim.studies.tune.goals import fair_goals

GAME = "fireball-island"
SURE_WIN = 200  # points, which no rival can make up


def test_a_sweep_has_the_seats_that_simulate_has():
    grid = {"policy": "raider,collector", "difficulty": "normal", "players": [2, 5], "games": 24, "seed": 1}
    study = islandsim.sweep(GAME, **grid, vary={"points_by_seat.2": [0, SURE_WIN]})
    seats = study.tables["by_seat"].set_index("points_by_seat.2")
    alone = islandsim.simulate(GAME, **grid).tables["by_seat"]
    pd.testing.assert_frame_equal(seats.loc[0].reset_index(drop=True), alone)
    assert seats.loc[SURE_WIN, "win_rate"].tolist() == [0, 1, 0, 1, 0, 0, 0]
    text = " ".join(study.to_text().split())
    assert "Wins by seat with 5 players" in text
    assert f"even share is seat 2 with points_by_seat.2={SURE_WIN}, which wins 100.0%" in text


@pytest.mark.parametrize("players", [3, 5])
def test_a_comparison_has_each_seats_wins_and_their_change(players):
    variant = {f"points_by_seat.{players}": SURE_WIN}
    study = islandsim.compare(GAME, variants=variant, players=players, games=24, seed=1)
    before, after = (rows for _, rows in study.tables["by_seat"].groupby("side", sort=False))
    assert before["win_rate"].sum() == pytest.approx(1)
    assert after["win_rate"].tolist() == pytest.approx([0] * (players - 1) + [1])
    assert after["difference"].tolist() == pytest.approx(after["win_rate"].to_numpy() - before["win_rate"])
    assert after["difference_low"].iloc[-1] > 0
    assert len(study.rows) == 2 * 5  # the seats are not among the strategies


def test_tables_of_different_sizes_have_seats_but_no_differences():
    study = islandsim.compare(GAME, lineup=["raider,collector", "raider,collector,balanced"], games=6, seed=1)
    seats = study.tables["by_seat"]
    assert seats[["players", "seat"]].to_numpy().tolist() == [[2, 1], [2, 2], [3, 1], [3, 2], [3, 3]]
    assert seats["difference"].isna().tolist() == [False, False, True, True, True]
    assert '"difference": null' in study.to_json()
    assert "no seat's wins differ" in " ".join(study.findings)


def test_players_who_win_together_have_no_seats():
    cell = {"difficulty": "normal", "players": 2, "games": 5}
    assert list(islandsim.compare(**cell, variants={"hand_limit": 6}).tables) == ["by_cell"]
    assert list(islandsim.sweep(**cell, vary="hand_limit=5..6").tables) == ["by_cell"]


@pytest.mark.slow
@pytest.mark.parametrize("words", ["sweep --vary points_by_seat.2=0..13", "compare --with equal_turns=on"])
def test_a_saved_studys_report_has_the_seats(command, words):
    kind, *flags = words.split()
    command.output(kind, GAME, *flags, "--lineup", "raider,raider", "--games", 8, "--save", "study")
    page = islandsim.report("study")
    assert page.read_text("utf-8").count("Wins by seat") == 2  # a chart and a table
    assert set(pd.read_csv(page.parent / "tables" / f"{kind}-by-seat.csv")["seat"]) == {1, 2}


def test_a_seat_is_held_to_its_share_from_both_sides_and_a_strategy_from_above():
    cells = SPEC.cells(SPEC.rule_set("default", None).settings, SPEC.study_grid(Grid()))
    bounds = {goal.name: (goal.low, goal.high) for goal in fair_goals(SPEC, cells, None)}
    assert bounds["seat 4 of 4"] == pytest.approx((0.23, 0.27))
    assert bounds["raider of 4"] == pytest.approx((0, 0.30))


@pytest.mark.slow
def test_tune_evens_four_seats_on_other_deals(tmp_path):
    table = {"policy": "balanced", "players": 4, "difficulty": "normal"}
    head_start = {"points_by_seat": [3]}  # so that the seats are uneven, however the strategy is trained
    out = tmp_path / "fair.toml"
    study = islandsim.tune(GAME, **table, target="fair", changes=head_start, solutions=2, seed=1, out=out)
    assert study.meta["reached"]
    assert study.rows["changes"][0] != "no change"
    seats = islandsim.simulate(GAME, **table, rules=out, games=40_000, seed=2).tables["by_seat"]
    assert seats["win_rate"].tolist() == pytest.approx([0.25] * 4, abs=0.02)


@pytest.mark.slow
def test_a_strategy_that_cannot_be_levelled_does_not_keep_the_seats_uneven():
    study = islandsim.tune(
        GAME,
        target="fair",
        lineup="balanced,balanced,random",
        changes={"points_by_seat": [12]},
        vary=["score.penny=5..6", "points_by_seat"],
        within=5,
        games=12_000,  # with the default 3,025, a solution near the limit can fail its fresh deals by chance
        solutions=1,
        seed=1,
    )
    assert (study.meta["reached"], study.meta["seats_reached"]) == (False, True)
    assert study.findings[0].startswith("The seats are fair with")
    assert "points_by_seat" in study.rows["changes"][0]
    assert "reach: balanced of 3" in study.findings[1]


@pytest.mark.parametrize(("rules", "is_boarding_assumed"), [("default", True), ("published", False)])
def test_sensitivity_steps_every_rule_and_knows_which_are_assumed(rules, is_boarding_assumed):
    settings = SPEC.rule_set(rules, None).settings
    steps = list(SPEC.search_space.steps(settings))
    assumed = {step.setting.partition(".")[0]: step.is_assumed for step in steps}
    assert set(SPEC.settings.model_fields) - set(assumed) == {
        "aboard_to_end",
        "max_turns",
        "difficulties",
        "overrides",
    }
    assert {key for key in assumed if assumed[key]} - {"snapshots_to_board"} == {
        "odds",
        "board",
        "action_cards",
        "souvenirs",
    }
    assert assumed["snapshots_to_board"] == is_boarding_assumed
    (embers,) = (step.changes["action_cards"] for step in steps if step.text == "ember cards, each +1 copy")
    added = [new["copies"] - old.copies for new, old in zip(embers, settings.action_cards, strict=True)]
    assert added == [int("ember" in card.actions) for card in settings.action_cards]
