"""Swimming, the rescue, and every loss."""

import pytest
from forbidden_scenes import PLACES, Scene, places

CUT_OFF = {"sunk": "a2 b1", "captured": ["earth"]}  # a1 has no land beside it, and Earth is safe


def sinking(place, *players, **others):
    """The scene just after the tile at `place` has sunk."""
    return Scene(*players, phase="flood", flooded=place, **others).play(f"flood {place}")


def test_swimmers_go_at_once_in_any_order_and_before_any_special_card():
    scene = sinking("a1", "engineer a1 helicopter", "navigator a1")
    assert scene.moves() == {
        f"swim {role} {place}" for role in ("engineer", "navigator") for place in ("a2", "b1")
    }
    assert scene.play("swim navigator a2").moves("swim engineer") == places("a2 b1")
    assert scene.play("swim engineer b1").verbs() == {"pass", "lift"}


@pytest.mark.parametrize(
    ("role", "reach"),
    [
        ("explorer", places("b0 b2")),
        ("diver", places("b0 b2 c2")),
        ("pilot", set(PLACES) - places("a1 a2 b1")),
    ],
)
def test_three_roles_swim_further(role, reach):
    assert sinking("a1", f"{role} a1", **CUT_OFF).moves(f"swim {role}") == reach
    without_ability = sinking("a1", f"{role} a1", **CUT_OFF, changes={f"abilities.{role}": False})
    assert without_ability.now.outcome == "drowned"


def test_the_pilots_swim_does_not_use_up_the_flight():
    scene = sinking("a1", "diver c2", "pilot a1", draws_left=1).play("swim pilot f1")
    assert "fly" in scene.verbs()


def test_a_held_helicopter_must_rescue_everyone_on_the_tile():
    scene = sinking("a1", "engineer a1", "pilot a1 helicopter", "diver f1 helicopter sandbags", **CUT_OFF)
    assert {move.rpartition(" ")[0] for move in scene.moves()} == {
        "lift pilot engineer+pilot",
        "lift diver engineer+pilot",
    }
    scene.play("lift diver engineer+pilot c3")
    assert (scene.at(0), scene.at(1), scene.now.outcome, scene.now.draws_left) == ("c3", "c3", None, 1)


@pytest.mark.parametrize(("hand", "rescue"), [("sandbags", True), ("helicopter", False)])
def test_without_a_rescue_the_pawn_drowns(hand, rescue):
    scene = sinking("a1", f"engineer a1 {hand}", changes={"helicopter_rescue": rescue}, **CUT_OFF)
    assert (scene.now.outcome, scene.at(0)) == ("drowned", "a1")


@pytest.mark.parametrize(("captured", "outcome"), [([], "treasure"), (["earth"], None)])
def test_sinking_both_tiles_of_an_uncaptured_treasure_loses(captured, outcome):
    assert sinking("a1", "diver c2", sunk="a2", captured=captured).now.outcome == outcome


def test_sinking_the_landing_loses_and_nobody_swims():
    scene = sinking("f2", "diver f2")
    assert (scene.now.outcome, scene.at(0), scene.moves()) == ("landing", "f2", set())


def test_drowning_is_reported_before_other_losses_unless_a_rescue_prevents_it():
    assert sinking("a1", "engineer a1", sunk="a2 b1").now.outcome == "drowned"
    assert sinking("a1", "engineer a1 helicopter", sunk="a2 b1").now.outcome == "treasure"


@pytest.mark.parametrize(("loses", "outcome", "level"), [(True, "water", 10), (False, None, 9)])
def test_the_skull_loses_or_stops_the_water(loses, outcome, level):
    now = Scene("diver c2", water_level=9, changes={"skull_loses": loses}).play("end", "draw waters-rise").now
    assert (now.outcome, now.water_level) == (outcome, level)


@pytest.mark.parametrize(("turn", "outcome"), [(4, None), (5, "timeout")])
def test_passing_max_turns_is_a_timeout(turn, outcome):
    scene = Scene("diver c2", phase="flood", draws_left=1, turn_number=turn, changes={"max_turns": 5})
    assert (scene.play("flood a1").now.outcome, scene.now.turn_number) == (outcome, 5)
