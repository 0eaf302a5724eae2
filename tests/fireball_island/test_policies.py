"""The strategies are what their names say, avoid plain mistakes, and lose to `master`."""

import pytest

from islandsim import simulate
from islandsim.games.fireball_island.spec import SPEC
from islandsim.games.grid import Grid
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island.scoring import score
from islandsim.simulator.fireball_island.state import in_last_turns
from islandsim.simulator.fireball_island.stepping import start_of


def by_strategy(**arguments):
    run = simulate("fireball-island", difficulty="normal", seed=1, rules="published", **arguments)
    return run.tables["by_strategy"].set_index("policy")


@pytest.mark.slow
def test_each_strategy_leads_in_what_it_is_for():
    best = by_strategy(players=3, games=960).drop("balanced").select_dtypes("number").idxmax()
    leaders = best[["points_tokens", "points_penny", "points_heart", "mean_knocked_others"]]
    assert leaders.tolist() == ["collector", "photographer", "heart-hunter", "raider"]


@pytest.mark.parametrize("policy", ["heart-hunter", "balanced"])
def test_a_dearer_heart_is_chased_harder(policy):
    def games_with_heart(points):
        rows = by_strategy(lineup=[policy, *["photographer"] * 3], games=960, changes={"score.heart": points})
        return rows["points_heart"][policy] / points

    assert games_with_heart(28) > 1.3 * games_with_heart(1)


@pytest.mark.slow
def test_balanced_neither_boards_first_from_behind_nor_waits_on_the_helipad():
    (cell,) = SPEC.cells(SPEC.rule_set("default", None).settings, Grid("normal", lineup=["balanced"] * 4))
    leads_on_boarding, ends_on_helipad = [], []
    for number in range(60):
        game = start_of(cell, 1, number)
        view = game.view
        for event in cell.play_logged(1, number)[1].tolist():
            if view.awaits == e.TAKE_FROM_MAW and not in_last_turns(view):
                game.step(event)
                scores = [score(game.rules, view, seat) for seat in range(4)]
                leads_on_boarding.append(scores[view.seat] == max(scores))
                continue
            if view.awaits == e.DRAW_CARD and not in_last_turns(view):
                ends_on_helipad.append(view.space[view.active] == game.rules.helipad)
            game.step(event)
    assert len(leads_on_boarding) >= 5
    assert all(leads_on_boarding)
    assert sum(ends_on_helipad) < 0.01 * len(ends_on_helipad)


@pytest.mark.slow
def test_master_wins_more_than_its_share():
    assert by_strategy(lineup="master,balanced,balanced,balanced", games=144)["ci_low"]["master"] > 0.25


def test_master_is_not_trained_by_train(command):
    assert "master cannot be trained" in command.refusal(
        "train", "fireball-island", "--policy", "master", "--out", "m.toml"
    )
