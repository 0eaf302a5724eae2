"""Each trait of a designer's own role, in the smallest scene that shows it."""

import pytest
from forbidden_scenes import PLACES, TILE, Scene, places

from islandsim.simulator.errors import InputError

PLAIN_STEPS = places("b1 c1 c3 d2")  # from c2


def hero(traits, *players, **position):
    """A scene whose rules have the role `hero`, with these traits."""
    changes = {"roles.hero": {"starts_on": "Observatory"} | traits} | position.pop("changes", {})
    return Scene(*players, changes=changes, **position)


def test_a_role_without_traits_is_a_plain_pawn():
    scene = hero({}, "hero c2 fire", flooded="b0 b1")
    assert (scene.verbs(), scene.moves("move"), scene.moves("shore")) == (
        {"move", "shore", "end"},
        PLAIN_STEPS,
        {"b1"},
    )


def test_actions_and_draws_are_the_role_s_own():
    scene = hero({"actions_per_turn": 4, "treasure_draws": 0}, "hero c2")
    assert scene.now.actions_left == 4
    scene.play("end", "flood b0", "flood b1")
    assert (scene.now.actions_left, scene.play("end").now.draws_left) == (3, 2)


def test_the_hand_limit_is_that_of_the_holder():
    scene = hero({"hand_limit": 2}, "diver c2 fire fire fire", "hero c2 wind wind")
    assert scene.play("give hero fire").moves() == {"discard hero fire", "discard hero wind"}


def test_a_cheaper_capture_leaves_the_other_cards():
    assert "capture" not in hero({"cards_to_capture": 3}, "diver a1 earth earth earth").verbs()
    assert hero({"cards_to_capture": 3}, "hero a1" + " earth" * 4).play("capture earth").hand(0) == ["earth"]


def test_several_steps_go_round_a_sunk_tile_and_not_over_it():
    assert hero({"steps_per_move": 2}, "hero a1", sunk="b1").moves("move") == places("a2 b2")


def test_a_diagonal_dive_follows_a_diagonal():
    scene = hero({"dives": True, "diagonals": True}, "hero a1", sunk="b2", flooded="c4")
    assert scene.moves("move") == places("a2 b0 b1 c4 d5")


@pytest.mark.parametrize(
    ("swims", "tiles"), [("adjacent", ""), ("nearest", "b0 b2 c2"), ("anywhere", " ".join(PLACES[1:]))]
)
def test_swimming(swims, tiles):
    scene = hero({"swims": swims}, "hero a1", sunk="a1 a2 b1", captured=["earth"])
    assert scene.moves("swim hero") == places(tiles) - places("a2 b1")
    assert scene.now.outcome == (None if tiles else "drowned")


def test_a_carrier_takes_so_many_of_the_pawns_on_its_tile():
    scene = hero({"carries": 1}, "hero c2", "diver c2", "pilot c2", "engineer c3")
    assert scene.moves("carry") == {f"{role} {tile}" for role in ("diver", "pilot") for tile in PLAIN_STEPS}
    with pytest.raises(InputError, match="carries so many"):
        scene.play("carry diver+pilot c1")
    scene.play("carry pilot c1")
    assert ([scene.at(seat) for seat in range(3)], scene.now.actions_left) == (["c1", "c2", "c1"], 2)


def test_a_moved_pawn_does_not_use_its_own_long_move():
    scene = hero({"steps_per_move": 3}, "navigator f2", "hero c2", changes={"navigator_steps": 1})
    assert scene.moves("navigate hero") == PLAIN_STEPS
    assert hero({"moves_others": 1}, "hero f2", "diver c2").moves("navigate diver") == PLAIN_STEPS


def test_free_flights_go_anywhere_and_are_counted_by_the_turn():
    scene = hero({"flights_per_turn": 2, "flight_cost": 0}, "hero c2")
    assert scene.moves("fly") == set(PLACES) - {"c2"}
    scene.play("fly a1", "fly f1")
    assert (scene.now.actions_left, scene.moves("fly")) == (3, set())


def test_a_dear_flight_needs_its_actions():
    traits = {"flights_per_turn": 1, "flight_cost": 2}
    assert hero(traits, "hero c2").play("fly f1").now.actions_left == 1
    assert "fly" not in hero(traits, "hero c2", actions_left=1).verbs()


def test_a_flight_for_the_game_does_not_come_back():
    scene = hero({"flights_per_game": 1, "treasure_draws": 0, "fewer_floods": 2}, "hero c2", solo=True)
    scene.play("fly f1", "end")
    assert (scene.now.turn_number, scene.now.players[0].flights_made) == (2, 1)
    assert "fly" not in scene.verbs()


@pytest.mark.parametrize(("steps", "tiles"), [(0, "c2"), (2, "c2 c4"), ("any", "c2 c4 f1")])
def test_the_range_of_shoring_crosses_sunk_tiles(steps, tiles):
    assert hero({"shore_range": steps}, "hero c2", flooded="c2 c4 f1", sunk="c3").moves("shore") == places(
        tiles
    )


def test_shoring_three_tiles():
    scene = hero({"shore_tiles": 3}, "hero c2", flooded="c1 c2 c3 d2")
    assert len(scene.moves("shore")) == 4 + 6 + 4
    assert scene.play("shore c1 + c3 + d2").places("flooded") == {"c2"}


def test_moves_that_are_too_many_to_list_can_still_be_played():
    scene = hero({"shore_tiles": 3, "shore_range": "any"}, "hero c2", flooded=" ".join(PLACES))
    with pytest.raises(InputError, match="too many legal moves"):
        scene.moves()
    assert len(scene.play("shore a1 + c5 + f2").now.flooded) == 21


def test_gifts_of_several_cards_at_a_distance():
    scene = hero(
        {"give_range": 2, "cards_per_gift": 2}, "hero c2 fire fire wind sandbags", "diver c4", "pilot c5"
    )
    assert scene.moves("give") == {"diver fire", "diver wind", "diver fire+fire", "diver fire+wind"}
    assert (scene.play("give diver wind + fire").hand(1), scene.now.actions_left) == (["fire", "wind"], 2)


def test_taking_has_the_range_of_giving_and_leaves_special_cards():
    scene = hero({"takes_cards": True}, "hero c2", "diver c2 fire helicopter", "pilot c3 wind")
    assert scene.moves("take") == {"diver fire"}
    assert (scene.play("take diver fire").hand(0), scene.hand(1)) == (["fire"], ["helicopter"])


def scout_s_turn(**position):
    """The turn of a role that peeks at three cards has just begun."""
    scene = hero({"flood_peek": 3}, "diver c2 sandbags", "hero c2", phase="flood", draws_left=1, **position)
    return scene.play("flood b0")


def test_a_peek_comes_first_and_fixes_the_next_cards():
    scene = scout_s_turn()
    assert scene.moves() == {"pass"}
    with pytest.raises(InputError, match="at which the hero peeks"):
        scene.play("end")
    scene.play("peek b1", "peek b2", "peek b3", "end", "draw fire", "draw fire")
    assert scene.now.flood_top == [[TILE["b1"]], [TILE["b2"]], [TILE["b3"]]]
    with pytest.raises(InputError, match="cannot come up yet"):
        scene.play("flood b2")


def test_a_peek_passes_over_cards_that_are_known():
    scene = scout_s_turn(flood_top=["b0", "b1 b2"])
    with pytest.raises(InputError, match="cannot come up yet"):
        scene.play("peek c3")
    assert "end" in scene.play("peek b2", "peek c3").moves()


def test_waters_rise_covers_the_cards_that_were_seen():
    scene = scout_s_turn().play("peek b1", "peek b2", "peek b3", "end", "draw waters-rise", "draw fire")
    assert scene.play("flood b0", "flood b1").places("sunk") == {"b0"}


def test_fewer_floods_are_only_for_the_role_s_own_turn():
    scene = hero({"fewer_floods": 1}, "hero c2").play("end", "draw fire", "draw fire")
    assert scene.now.draws_left == 1
    assert scene.play("flood b0", "end", "draw wind", "draw wind").now.draws_left == 2


def test_like_follows_the_other_role_s_setting_and_not_its_switch():
    changes = {"pilot_flights": 2, "abilities.pilot": False, "roles.diver.in_game": False}
    scene = hero({"like": "pilot", "flight_cost": 0}, "hero c2", changes=changes).play("fly a1", "fly f1")
    assert (scene.at(0), scene.now.actions_left) == ("f1", 3)
    with pytest.raises(InputError, match="Unknown role 'diver'"):
        hero({}, "diver c2", changes=changes)


def test_an_own_role_s_ability_can_be_switched_off():
    scene = hero({"diagonals": True, "actions_per_turn": 5}, "hero c2", changes={"abilities.hero": False})
    assert (scene.moves("move"), scene.now.actions_left) == (PLAIN_STEPS, 3)
