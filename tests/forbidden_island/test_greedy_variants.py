"""How greedy plays a designer's own roles and cards. `forbidden_scenes` has the map of the places."""

from dataclasses import replace
from random import Random

import pytest
from forbidden_scenes import ALL_TREASURES, PLACE, Scene

from islandsim.games.forbidden_island.spec import SPEC
from islandsim.games.grid import Grid
from islandsim.policies.forbidden_island import CATALOGUE
from islandsim.policies.forbidden_island.random_rules import random_design
from islandsim.simulator.config.settings import load_rule_set
from islandsim.simulator.core.policy import new_policy_states
from islandsim.simulator.forbidden_island.settings import Settings

EARTH_SET = "earth earth earth earth"


def with_role(traits, *players, **position):
    """A scene in which the role `own` has these traits."""
    changes = {f"roles.own.{key}": value for key, value in {"starts_on": "Observatory", **traits}.items()}
    return Scene(*players, changes=changes, **position)


def with_card(effect, size, *players, **position):
    """A scene in which the card `own` has this effect."""
    changes = {"special_cards.own.effect": effect, "special_cards.own.size": size}
    return Scene(*players, changes=changes, **position)


def moves(scene, most=20):
    """Play greedy's moves up to the next draw, and return them with places for the tiles."""
    policy, game = CATALOGUE.find("greedy"), scene.match
    policy_state = new_policy_states([policy])[0]
    played = []
    while len(played) < most and not scene.now.outcome:
        move = game.notation.text(policy.compiled()(game.rules, game.state, policy_state))
        if move == "pass":
            break
        game.play(move)
        for tile, place in PLACE.items():
            move = move.replace(tile, place)
        played.append(move)
    return played


def test_it_takes_several_steps_at_once():
    assert "capture earth" in moves(with_role({"steps_per_move": 2}, f"own e1 {EARTH_SET}"))


def test_it_carries_only_a_pawn_that_is_going_its_way():
    scene = with_role({"carries": 1}, f"own c2 {EARTH_SET}", "diver c2 fire fire fire fire")
    assert moves(scene)[-1] == "capture earth"
    assert scene.at(1) == "c2"
    scene = with_role({"carries": 1}, "own c3", "diver c3", captured=ALL_TREASURES)
    moves(scene)
    assert (scene.at(0), scene.at(1)) == ("f2", "f2")


@pytest.mark.parametrize("cost", [0, 2])
def test_it_flies_at_any_cost_to_capture(cost):
    scene = with_role({"flights_per_turn": 1, "flight_cost": cost}, f"own f1 {EARTH_SET}")
    assert moves(scene)[1] == "capture earth"


def test_it_shores_up_before_a_free_flight():
    scene = with_role({"flights_per_turn": 1, "flight_cost": 0}, f"own f1 {EARTH_SET}", flooded="f2")
    shore, flight, capture, *_ = moves(scene)
    assert (shore, flight.split()[0], capture) == ("shore f2", "fly", "capture earth")


def test_it_keeps_its_only_flight_for_a_great_need():
    def flies(traits, player):
        return any(move.startswith("fly") for move in moves(with_role(traits, player, flooded="c1")))

    assert flies({"flights_per_turn": 1}, "own d5")
    assert not flies({"flights_per_game": 1}, "own d5")
    assert flies({"flights_per_game": 1}, f"own f1 {EARTH_SET}")


def test_it_shores_up_several_tiles_from_afar():
    scene = with_role({"shore_range": "any", "shore_tiles": 2}, "own c2", flooded="f2 a1 b0", sunk="a2")
    assert set(moves(scene)[0].split()) == {"shore", "f2", "+", "a1"}


def test_it_walks_into_range_to_give():
    scene = with_role({"give_range": 3}, "own c0 earth", "diver c5 earth earth earth")
    assert "give diver earth" in moves(scene)


def test_it_gives_several_cards_in_one_action():
    scene = with_role({"cards_per_gift": 2}, "own c2 earth earth", "diver c2 earth earth", actions_left=1)
    assert moves(scene) == ["give diver earth+earth"]


def test_it_takes_the_card_that_it_lacks():
    scene = with_role({"takes_cards": True}, "own b1 earth earth earth", "diver b1 earth")
    assert moves(scene) == ["take diver earth", "move a1", "capture earth"]


def test_it_gives_to_whoever_captures_cheaply():
    players = "diver c2 earth earth", "own c2"
    assert moves(with_role({"cards_to_capture": 2}, *players)).count("give own earth") == 2
    assert "give own earth" not in moves(with_role({}, *players))


def test_it_shores_up_the_tile_that_a_peek_has_shown():
    for shown in ("c1", "c3"):
        scene = with_role(
            {"flood_peek": 2}, "own c2", flooded="c1 c3", flood_top=[shown, "b0"], actions_left=1
        )
        assert moves(scene) == [f"shore {shown}"]


def test_it_defends_only_the_treasures_that_it_needs():
    def shored(needed):
        scene = Scene(
            "diver b1 wind wind",
            changes={"treasures_to_win": needed},
            flooded="a1 c1",
            sunk="a2",
            actions_left=1,
        )
        return moves(scene)

    assert shored(4) == ["shore a1"]
    assert shored(1) != ["shore a1"]


def test_it_escapes_with_enough_treasures():
    scene = Scene("diver e1 helicopter", changes={"treasures_to_win": 2}, captured=["earth", "fire"])
    assert moves(scene)[-1] == "escape diver"


def test_it_captures_with_a_wild_card_and_gives_one_that_completes_a_set():
    assert "capture earth" in moves(with_card("wild", 1, "diver b1 earth earth earth own"))
    assert "give pilot own" in moves(with_card("wild", 1, "diver c2 own", "pilot c3 earth earth earth"))
    assert "give pilot own" not in moves(with_card("wild", 1, "diver c2 own", "pilot c2 earth"))


def test_it_fills_a_shoring_card_of_any_size():
    position = {"phase": "flood", "flooded": "f2 a1 b0", "sunk": "a2", "flood_top": ["f2 c2"]}
    own = with_card("shore", 2, "diver c2 own", **position)
    printed = Scene("diver c2 sandbags", changes={"special_cards.sandbags.size": 2}, **position)
    for scene in (own, printed):
        moves(scene)
        assert scene.places("flooded") == {"b0"}


def test_it_lifts_no_more_pawns_than_a_helicopter_holds():
    scene = Scene(
        "engineer b0",
        "navigator b0 helicopter",
        preset="published",
        changes={"special_cards.helicopter.size": 1},
        phase="flood",
        flooded="b0",
        sunk="b1 c1",
        flood_top=["b0 c2"],
    )
    moves(scene)
    assert [scene.at(seat) == "b0" for seat in (0, 1)] == [False, True]


def test_it_spends_its_own_lift_before_a_helicopter():
    played = moves(with_card("lift", 1, f"diver f1 {EARTH_SET}", "pilot f2 own helicopter"))
    assert played[0].startswith("play pilot own diver a")
    assert played[1] == "capture earth"


def test_it_swaps_two_pawns_that_want_each_other_s_place():
    scene = with_card("swap", 1, "diver a1 fire fire fire fire", f"pilot f1 {EARTH_SET} own")
    assert moves(scene)[:2] == ["play pilot own diver+pilot", "capture fire"]


def test_it_adds_actions_only_for_a_purpose():
    assert "capture earth" in moves(with_card("extra-actions", 1, f"diver d2 {EARTH_SET} own"))
    assert "play diver own" not in moves(with_card("extra-actions", 1, "diver d2 own"))


def test_it_lowers_the_water_when_that_wastes_nothing():
    assert moves(with_card("lower-water", 2, "diver c2 own", water_level=3))[0] == "play diver own"
    assert "play diver own" not in moves(with_card("lower-water", 2, "diver c2 own", water_level=2))


def test_it_skips_floods_that_could_sink_a_tile():
    position = {"phase": "flood", "flooded": "f2"}
    threatened = with_card("skip-floods", 2, "diver c2 own", flood_top=["f2 c2"], **position)
    assert moves(threatened, 1) == ["play diver own"]
    assert moves(with_card("skip-floods", 2, "diver c2 own", flood_top=["c1 c2"], **position)) == []


def test_it_raises_the_twin_of_a_last_shrine():
    assert moves(with_card("raise", 1, "diver c2 own", sunk="a1 b3 d2"))[0] == "play diver own a1"


@pytest.mark.parametrize(
    ("effect", "move"),
    [
        ("blank", "discard diver own"),
        ("wild", "discard diver wind"),
        ("skip-floods", "play diver own"),
        ("shore", "play diver own f2"),
    ],
)
def test_a_full_hand_loses_the_right_card(effect, move):
    scene = with_card(effect, 1, "diver c2 earth earth fire fire wind own", phase="flood", flooded="f2")
    assert moves(scene, 1) == [move]


@pytest.mark.parametrize("seed", range(40))
def test_play_is_legal_and_captures_under_random_rules(seed):
    rules, difficulty, players = random_design(Random(seed))
    cell = SPEC.cells(load_rule_set(Settings, rules).settings, Grid(difficulty, players))[0]
    greedy = CATALOGUE.find("greedy")
    full, casual, passive = (  # an illegal move raises PolicyError
        cell.with_policies([policy]).play(seed, 0, 100)["treasures"].sum()
        for policy in (greedy, replace(greedy, skill=0.3), CATALOGUE.find("passive"))
    )
    assert min(full, casual) > passive
