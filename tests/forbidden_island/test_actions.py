"""The actions and the six roles."""

import pytest
from forbidden_scenes import PLACES, Scene, places

from islandsim.simulator.errors import InputError


def test_a_pawn_moves_to_adjacent_tiles_that_are_not_sunk():
    scene = Scene("engineer c2", flooded="c3", sunk="b1")
    assert scene.moves("move") == places("c1 c3 d2")
    assert scene.play("move c3").at(0) == "c3"


@pytest.mark.parametrize("actions", [1, 3, 4])
def test_the_phase_ends_after_the_last_action(actions):
    scene = Scene("engineer c2", changes={"actions_per_turn": actions})
    for step in range(actions):
        assert scene.now.phase == "actions"
        scene.play("move c2" if step % 2 else "move c3")
    assert (scene.now.phase, scene.moves()) == ("treasure", {"pass"})


def test_shoring_dries_ones_own_or_an_adjacent_tile():
    scene = Scene("diver c2", flooded="c2 c3 b2 c4")
    assert scene.moves("shore") == places("c2 c3")
    assert scene.play("shore c3").places("flooded") == places("c2 b2 c4")


def test_only_treasure_cards_are_given_and_only_on_one_tile():
    scene = Scene("diver c2 fire earth helicopter sandbags", "pilot c2", "engineer c3", captured=["fire"])
    assert scene.moves("give") == {"pilot fire", "pilot earth"}
    scene.play("give pilot fire")
    assert (scene.hand(1), "fire" in scene.hand(0)) == (["fire"], False)


def test_a_capture_spends_four_cards_on_a_dry_or_flooded_shrine():
    scene = Scene("diver a1 earth earth earth earth earth", flooded="a1").play("capture earth")
    assert scene.now.captured == ["earth"]
    assert scene.hand(0) == ["earth"]
    assert scene.now.treasure_discard == ["earth"] * 4


@pytest.mark.parametrize(
    ("player", "captured"),
    [
        ("diver a1 earth earth earth", []),
        ("diver c0 earth earth earth earth", []),
        ("diver a1" + " earth" * 4, ["earth"]),
    ],
)
def test_no_capture_without_the_cards_the_tile_or_the_treasure(player, captured):
    assert "capture" not in Scene(player, captured=captured).verbs()


def test_the_cost_of_a_capture_follows_the_setting():
    scene = Scene("diver a1 earth earth earth", changes={"cards_to_capture": 2}).play("capture earth")
    assert scene.hand(0) == ["earth"]


def test_the_explorer_moves_and_shores_diagonally():
    scene = Scene("explorer a1", flooded="b0 c2", sunk="b1")
    assert (scene.moves("move"), scene.moves("shore")) == (places("a2 b0 b2"), {"b0"})


def test_the_messenger_gives_anywhere():
    assert Scene("messenger a1 wind", "diver f1").moves("give") == {"diver wind"}


@pytest.mark.parametrize(("tiles", "ways"), [(1, 3), (2, 6), (3, 7)])
def test_the_engineer_shores_up_several_tiles_in_one_action(tiles, ways):
    scene = Scene("engineer c2", flooded="c1 c2 c3", changes={"engineer_tiles": tiles})
    assert len(scene.moves("shore")) == ways


def test_the_engineers_spare_half_does_not_carry_over():
    scene = Scene("engineer c2", flooded="c1 c2 c3").play("shore c1")
    assert scene.now.actions_left == 2
    assert (scene.play("shore c2 + c3").now.actions_left, scene.now.flooded) == (1, [])


@pytest.mark.parametrize("flights", [0, 1, 2])
def test_the_pilot_flies_a_limited_number_of_times_a_turn(flights):
    scene = Scene("pilot a1", sunk="c3", changes={"pilot_flights": flights})
    if flights:
        assert scene.moves("fly") == set(PLACES) - places("a1 a2 b1 c3")
    scene.play(*["fly f1", "fly a1"][:flights])
    assert "fly" not in scene.verbs()


def test_a_recorded_flight_to_an_adjacent_tile_uses_up_the_flight():
    assert "fly" not in Scene("pilot a1").play("fly a2").verbs()


def test_the_pilot_may_fly_again_in_the_next_turn():
    scene = Scene("pilot a1", "diver c2", turn="diver", pilot_flew=True, phase="flood", draws_left=1)
    assert "fly" in scene.play("flood c3").verbs()


@pytest.mark.parametrize(
    ("path", "reach"), [("straight", "b0 c0 c2 c4 d1"), ("any", "b0 b1 b2 c0 c2 c4 d1 d2 d3")]
)
def test_the_diver_passes_through_water(path, reach):
    scene = Scene("diver c1", flooded="c2", sunk="c3", changes={"diver_path": path})
    assert scene.moves("move") == places(reach)


def test_a_straight_dive_stops_at_the_first_dry_tile_in_every_direction():
    scene = Scene("diver d3", flooded="d2 d0 c3 e2 d4", sunk="b2")
    assert scene.moves("move") == places("d2 d1 c3 a2 e2 f2 d4 d5")


def test_the_diver_does_not_cross_open_sea():
    ring = {"layout": "volcano-island"}  # its hole is between the twelfth and thirteenth tiles
    assert PLACES[12] not in Scene(f"diver {PLACES[11]}", changes=ring).moves("move")


@pytest.mark.parametrize(("steps", "reach"), [(1, "a2 b1"), (2, "a2 b1 b0 c2"), (3, "a2 b1 b0 c2 c1 c3 d2")])
def test_the_navigator_moves_another_pawn_over_land(steps, reach):
    scene = Scene("navigator f1", "pilot a1", sunk="b2", changes={"navigator_steps": steps})
    assert scene.moves("navigate") == {f"pilot {place}" for place in reach.split()}


def test_a_navigated_explorer_steps_diagonally():
    scene = Scene("navigator f1", "explorer a1", sunk="a2 b1 b2")
    assert scene.moves("navigate explorer") == places("b0 c0 c1 c2")


@pytest.mark.parametrize(("way", "reach"), [("steps", "a2 b0 b2"), ("dives", "a2 b2 d2 d1 d3 e1")])
def test_a_navigated_diver_steps_or_dives_as_the_setting_says(way, reach):
    scene = Scene("navigator f1", "diver a1", sunk="b1 c2", changes={"navigated_diver": way})
    assert scene.moves("navigate diver") == places(reach)


@pytest.mark.parametrize("role", ["diver", "engineer", "explorer", "messenger", "navigator", "pilot"])
def test_a_role_without_its_ability_is_a_plain_pawn(role):
    other = "pilot f1" if role == "diver" else "diver f1"
    plain = {"end", "move b1", "move c1", "move c3", "move d2", "shore c3", "shore c2"}
    position = {"flooded": "c2 c3"}
    assert Scene(f"{role} c2 wind", other, **position).moves() > plain
    assert Scene(f"{role} c2 wind", other, **position, changes={f"abilities.{role}": False}).moves() == plain


def test_a_refused_move_changes_nothing():
    scene = Scene("engineer c2")
    before = scene.now
    with pytest.raises(InputError, match="out of reach"):
        scene.play("move f1")
    assert scene.now == before
