"""Draws, reshuffles, the hand limit and the special cards."""

import pytest
from forbidden_scenes import ALL_TREASURES, PLACES, Scene, places

from islandsim.simulator.errors import InputError

DIVER_WITH_FULL_HAND = "diver c2 earth earth wind wind fire"
DECK = sorted(ALL_TREASURES * 5 + ["helicopter"] * 3 + ["sandbags"] * 2 + ["waters-rise"] * 3)


def deck_without(*cards):
    left = list(DECK)
    for card in cards:
        left.remove(card)
    return left


@pytest.mark.parametrize("draws", [1, 2, 3])
def test_the_number_of_treasure_draws_follows_the_setting(draws):
    scene = Scene("diver c2", changes={"treasure_draws": draws}).play("end", *["draw fire"] * draws)
    assert (scene.now.phase, scene.hand(0)) == ("flood", ["fire"] * draws)


@pytest.mark.parametrize(("level", "cards"), list(enumerate([2, 2, 3, 3, 3, 4, 4, 5, 5], 1)))
def test_the_water_level_sets_the_number_of_flood_cards(level, cards):
    assert Scene("diver c2", water_level=level).play("end", "draw fire", "draw fire").now.draws_left == cards


def test_a_changed_meter_may_draw_nothing():
    scene = Scene("diver c2", changes={"water_meter": [0, 7]}).play("end", "draw fire", "draw fire")
    assert (scene.now.turn, scene.now.phase) == ("messenger", "actions")
    assert scene.play("end", "draw waters-rise", "draw fire").now.draws_left == 7


def test_waters_rise_is_not_replaced_and_stacks_the_discards_on_top():
    scene = Scene("diver c2", water_level=2, flood_discard="a1 a2")
    scene.play("end", "draw waters-rise", "draw fire")
    assert (scene.hand(0), scene.now.treasure_discard, scene.now.draws_left) == (["fire"], ["waters-rise"], 3)
    with pytest.raises(InputError, match="cannot come up yet"):
        scene.play("flood c3")
    assert scene.play("flood a2", "flood a1", "flood c3").places("flood_discard") == places("a1 a2 c3")


def test_a_flooded_tile_sinks_and_its_card_leaves_the_game():
    scene = Scene("diver c2", flooded="c4", phase="flood").play("flood c4", "flood c3")
    assert scene.places("sunk") == {"c4"}
    assert scene.places("flooded") == scene.places("flood_discard") == {"c3"}


def test_turns_go_round_in_seat_order():
    scene = Scene("diver c2", "pilot c2", "engineer c2", changes={"water_meter": [0], "treasure_draws": 1})
    order = [scene.play("end", "draw fire").now.turn for _ in range(4)]
    assert order == ["pilot", "engineer", "diver", "pilot"]


def test_each_card_counts_against_the_limit_at_once():
    scene = Scene(DIVER_WITH_FULL_HAND, changes={"hand_limit_check": "each-card"}).play("end", "draw ocean")
    assert scene.moves() == {f"discard diver {card}" for card in ALL_TREASURES}


def test_after_draws_the_limit_waits_for_both_cards():
    scene = Scene(DIVER_WITH_FULL_HAND).play("end", "draw ocean")
    assert scene.moves() == {"pass"}
    scene.play("draw ocean", "discard diver fire")
    assert scene.verbs() == {"discard"}
    assert scene.play("discard diver wind").moves() == {"pass"}


@pytest.mark.parametrize("actions_left", [1, 2])
def test_a_gift_counts_at_once_even_as_the_last_action(actions_left):
    scene = Scene("pilot c2 ocean", DIVER_WITH_FULL_HAND, actions_left=actions_left).play("give diver ocean")
    assert scene.verbs() == {"discard"}


def test_the_hand_limit_follows_the_setting():
    assert Scene("diver c2 fire fire fire", changes={"hand_limit": 2}).moves() == {"discard diver fire"}
    assert "discard" not in Scene(DIVER_WITH_FULL_HAND + " fire", changes={"hand_limit": 6}).verbs()


def test_only_the_overfull_player_may_play_a_special_card_instead():
    scene = Scene("pilot c2 helicopter", DIVER_WITH_FULL_HAND + " sandbags", flooded="a1")
    assert scene.verbs() == {"discard", "sandbag"}
    assert "end" in scene.play("sandbag diver a1").moves()


@pytest.mark.parametrize(("reshuffle", "discards"), [("when-needed", 28), ("when-empty", 0)])
def test_when_the_treasure_deck_is_reshuffled(reshuffle, discards):
    scene = Scene("diver c2", treasure_discard=deck_without("waters-rise"), changes={"reshuffle": reshuffle})
    assert len(scene.play("end", "draw waters-rise").now.treasure_discard) == discards
    assert scene.play("draw fire").now.treasure_discard == []


@pytest.mark.parametrize(("reshuffle", "returns"), [("when-needed", True), ("when-empty", False)])
def test_a_discard_after_the_last_card_joins_only_a_late_reshuffle(reshuffle, returns):
    held = ["earth", "earth", "wind", "wind", "fire", "ocean"]
    changes = {"reshuffle": reshuffle, "hand_limit_check": "each-card"}
    scene = Scene(DIVER_WITH_FULL_HAND, treasure_discard=deck_without(*held), changes=changes)
    scene.play("end", "draw ocean", "discard diver ocean", "draw sandbags")
    assert scene.now.treasure_discard == ([] if returns else ["ocean"])


@pytest.mark.parametrize(("reshuffle", "discards"), [("when-needed", 24), ("when-empty", 0)])
def test_when_the_flood_deck_is_reshuffled(reshuffle, discards):
    all_but_a1 = " ".join(PLACES[1:])
    scene = Scene("diver c2", phase="flood", flood_discard=all_but_a1, changes={"reshuffle": reshuffle})
    assert len(scene.play("flood a1").now.flood_discard) == discards
    assert scene.play("flood a2").places("flood_discard") == {"a2"}


def test_with_no_cards_anywhere_the_draw_is_skipped():
    tiny = {"cards_per_treasure": 1, "helicopter_cards": 0, "sandbag_cards": 0, "waters_rise_cards": 0}
    scene = Scene("diver c2 earth wind fire", changes=tiny).play("end", "draw ocean")
    assert scene.now.phase == "flood"


@pytest.mark.parametrize(
    "moment", [{}, {"phase": "treasure", "draws_left": 1}, {"phase": "flood", "draws_left": 1}]
)
def test_anyone_plays_a_special_card_before_any_action_or_draw_for_free(moment):
    scene = Scene("diver c2", "pilot f1 sandbags helicopter", flooded="a1", **moment)
    before = scene.now
    after = scene.play("sandbag pilot a1", "lift pilot diver c5").now
    assert (after.actions_left, after.draws_left) == (before.actions_left, before.draws_left)
    assert (after.flooded, scene.at(0), after.treasure_discard) == ([], "c5", ["helicopter", "sandbags"])


def test_a_helicopter_lifts_any_of_the_pawns_on_one_tile():
    scene = Scene("diver c2 helicopter", "pilot c2", "engineer c3", sunk="a1")
    passengers = {move.split()[0] for move in scene.moves("lift diver")}
    assert passengers == {"diver", "pilot", "diver+pilot", "engineer"}
    assert scene.moves("lift diver diver+pilot") == set(PLACES) - places("a1 c2")


def test_the_escape_wins_from_a_flooded_landing_too():
    scene = Scene("diver f2", "pilot f2 helicopter", captured=ALL_TREASURES, flooded="f2")
    scene.play("escape pilot")
    assert (scene.now.outcome, scene.now.treasure_discard, scene.moves()) == ("won", ["helicopter"], set())


@pytest.mark.parametrize(("at", "captured"), [("f1", ALL_TREASURES), ("f2", ALL_TREASURES[1:])])
def test_no_escape_without_every_pawn_and_every_treasure(at, captured):
    assert "escape" not in Scene(f"diver {at}", "pilot f2 helicopter", captured=captured).verbs()
