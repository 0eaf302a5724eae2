"""How planner and master play a designer's own roles and cards."""

from random import Random

import numpy as np
import pytest
from forbidden_scenes import TILE, Scene, choices, play_actions

from islandsim.api.simulate import simulate
from islandsim.games.forbidden_island.spec import SPEC
from islandsim.games.grid import Grid
from islandsim.policies.forbidden_island import CATALOGUE
from islandsim.policies.forbidden_island.random_rules import random_design
from islandsim.policies.forbidden_island.training_range import trained_ranges
from islandsim.policies.forbidden_island.value.features import PRINTED_ROWS
from islandsim.policies.weights import WeightsFile, encode_weights
from islandsim.simulator.forbidden_island.pieces import GAME, WON

DOOMED_LANDING = {"flooded": "f2", "flood_top": ["f2 b2"]}


def with_role(**traits):
    return {"changes": {"roles": {"hero": {"starts_on": "Observatory", **traits}}}}


def with_card(effect, size=1):
    return {"changes": {"special_cards": {"gadget": {"effect": effect, "size": size}}}}


@pytest.mark.parametrize("name", ["planner", "master"])
@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (["hero a1", "diver a2"], with_role(shore_range="any")),
        (["hero a1", "diver a2"], with_role(steps_per_move=3)),
        (["hero a1", "diver a2"], with_role(flights_per_game=1)),
        (["hero a1", "diver a2"], with_role(flights_per_turn=1, flight_cost=2)),
        (["hero b2", "diver a2"], with_role(actions_per_turn=4)),
        (["engineer b2 gadget", "diver a2"], with_card("extra-actions")),
        (["engineer a1 gadget", "diver e2"], with_card("swap")),
        (["engineer a1 gadget", "diver a2"], with_card("lift")),
    ],
)
def test_a_trait_or_a_card_is_used_to_save_the_landing(name, players, rules):
    scene = Scene(*players, **rules, **DOOMED_LANDING, treasure_discard=["waters-rise"] * 3)
    assert f"shore {TILE['f2']}" in play_actions(scene, name)


@pytest.mark.parametrize("effect", ["shore", "skip-floods"])
def test_a_card_holds_back_a_flood_that_would_lose(effect):
    scene = Scene("diver a1", "pilot a1 gadget", phase="flood", **with_card(effect, 2), **DOOMED_LANDING)
    assert choices("planner", scene)[0].startswith("play pilot gadget")


def test_the_water_is_lowered_from_its_last_level():
    scene = Scene(
        "diver a1", "pilot a1 gadget", phase="treasure", water_level=9, **with_card("lower-water", 2)
    )
    assert choices("planner", scene) == ["play pilot gadget"]


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (["hero b1 earth earth earth"], with_role(cards_to_capture=3)),
        (["engineer b1 earth earth earth gadget"], with_card("wild")),
    ],
)
def test_a_capture_is_made_in_a_new_way(players, rules):
    assert "capture earth" in play_actions(Scene(*players, **rules), "planner")


def test_several_cards_are_taken_to_complete_a_set():
    scene = Scene(
        "hero a1 earth", "diver a1 earth earth earth", **with_role(takes_cards=True, cards_per_gift=3)
    )
    assert choices("planner", scene) == ["take diver earth+earth+earth"]
    assert "capture earth" in play_actions(scene, "planner")


def test_a_pawn_is_carried_to_the_escape():
    rules = {"changes": with_role(carries=1)["changes"] | {"treasures_to_win": 1}}
    scene = Scene("hero d3 helicopter", "diver d3", captured=["fire"], **rules)
    assert play_actions(scene, "planner")[-1] == "escape hero"


@pytest.mark.slow
@pytest.mark.parametrize(("name", "rule_sets", "games"), [("planner", 60, 20), ("master", 15, 1)])
def test_every_move_is_legal_under_random_rules(name, rule_sets, games):
    rng, wins = Random(name), 0
    for _ in range(rule_sets):
        rules, difficulty, players = random_design(rng)
        [cell] = SPEC.cells(SPEC.rule_set(rules, None).settings, Grid(difficulty, players, policy=name))
        wins += (cell.play(1, 0, games)["outcome"] == WON).sum()  # an illegal move raises
    assert wins > rule_sets * games * 0.4


def test_a_network_of_an_earlier_release_fills_a_corner_and_still_plays_well(tmp_path):
    table = np.frombuffer(CATALOGUE.find("planner").earlier_weights["network"], np.int16).reshape(-1, 32)
    file = WeightsFile(game=GAME, policy="planner", weights=encode_weights({"network": table.tobytes()}))
    file.write(tmp_path / "old.toml")
    network = CATALOGUE.find(str(tmp_path / "old.toml")).weights_record["network"][0]
    assert (network[:PRINTED_ROWS, :32] == table).all() and np.count_nonzero(network) == np.count_nonzero(
        table
    )
    rows = simulate(policy=tmp_path / "old.toml", difficulty="normal", players=3, games=200, seed=1).rows
    assert rows["win_rate"][0] > 0.8
    assert (
        simulate(policy=tmp_path / "old.toml", difficulty="novice", players=5, games=50).rows["wins"][0] > 0
    )


def warnings(policy, players=3, **changes):
    settings = SPEC.rule_set("default", changes).settings
    return SPEC.training_warnings(SPEC.cells(settings, Grid(players=players, policy=policy)))


def test_rules_outside_a_policys_training_get_a_warning():
    assert CATALOGUE.find("planner").training["ranges"] == trained_ranges()
    assert warnings("planner,greedy,random", hand_limit=6) == []
    assert warnings("planner,random", 6, **with_role(actions_per_turn=4)["changes"]) == []
    [warning] = warnings("planner", **with_role(actions_per_turn=9)["changes"])
    assert "planner was not trained on roles.hero.actions_per_turn of 9 (only 2 to 5)" in warning
    [warning] = warnings("greedy", 5, **with_card("swap")["changes"])
    assert "greedy was not trained on changed special_cards, 5 players" in warning
