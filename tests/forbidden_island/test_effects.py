"""Each effect of a designer's own card, rewards, and `treasures_to_win`."""

import pytest
from forbidden_scenes import ALL_TREASURES, PLACES, Scene, places

from islandsim.simulator.errors import InputError

FOUR_EARTH = " earth" * 4


def gadget(effect, size, *players, **position):
    """A scene whose deck has two of the card `gadget`."""
    card = {"effect": effect, "size": size, "copies": 2}
    return Scene(*players, changes={"special_cards.gadget": card} | position.pop("changes", {}), **position)


def test_shore_takes_up_to_its_size_and_no_action():
    scene = gadget("shore", 2, "diver c2", "pilot f2 gadget", flooded="a1 c5 f1")
    assert len(scene.moves("play pilot gadget")) == 3 + 3
    scene.play("play pilot gadget a1 + f1")
    assert (scene.places("flooded"), scene.now.actions_left, scene.now.treasure_discard) == (
        {"c5"},
        3,
        ["gadget"],
    )


def test_a_lift_takes_up_to_its_size():
    scene = gadget("lift", 1, "diver c2 gadget", "pilot c2")
    assert {move.split()[0] for move in scene.moves("play diver gadget")} == {"diver", "pilot"}
    assert (scene.play("play diver gadget pilot f1").at(1), scene.at(0)) == ("f1", "c2")


def test_only_the_helicopter_escapes_or_rescues():
    assert "escape" not in gadget("lift", 6, "diver f2 gadget", captured=ALL_TREASURES).verbs()
    assert (
        gadget("lift", 6, "engineer c0 gadget", sunk="c0 c1 d0", captured=["ocean"]).now.outcome == "drowned"
    )


def test_a_rescue_takes_everyone_whatever_the_helicopter_s_size():
    players, sunk = ("engineer b0 helicopter", "navigator b0"), "b0 b1 c1"
    scene = Scene(*players, sunk=sunk, changes={"special_cards.helicopter.size": 1})
    assert scene.moves() == {
        f"lift engineer engineer+navigator {tile}" for tile in set(PLACES) - places(sunk)
    }


@pytest.mark.parametrize(("level", "lowered"), [(5, 3), (2, 1)])
def test_the_water_falls_no_lower_than_the_first_level(level, lowered):
    scene = gadget("lower-water", 2, "diver c2 gadget gadget", water_level=level).play("play diver gadget")
    assert (scene.now.water_level, "play" in scene.verbs()) == (lowered, lowered > 1)


def test_lower_water_leaves_flood_cards_that_are_already_counted():
    scene = gadget("lower-water", 1, "diver c2 gadget", water_level=3, phase="flood").play(
        "play diver gadget"
    )
    assert (scene.now.water_level, scene.now.draws_left) == (2, 3)


def test_floods_are_skipped_before_or_between_their_draws_and_for_one_turn():
    scene = gadget("skip-floods", 1, "diver c2 gadget gadget", water_level=3)
    assert scene.play("play diver gadget", "end", "draw fire", "draw fire").now.draws_left == 2
    assert scene.play("flood b0", "play diver gadget").now.turn == "messenger"
    assert scene.play("end", "draw wind", "draw wind").now.draws_left == 3


def test_extra_actions_go_to_the_active_player_while_it_has_actions():
    scene = gadget("extra-actions", 2, "diver c2", "pilot f2 gadget gadget").play("play pilot gadget")
    assert (scene.now.turn, scene.now.actions_left) == ("diver", 5)
    assert scene.play("end").moves() == {"pass"}


def test_a_raised_tile_is_dry_and_its_card_is_discarded():
    scene = gadget("raise", 1, "engineer c2 gadget", sunk="c3 c4")
    assert scene.moves("play engineer gadget") == places("c3 c4")
    scene.play("play engineer gadget c3", "move c3")
    assert [scene.places(key) for key in ("sunk", "flooded", "flood_discard")] == [{"c4"}, set(), {"c3"}]


def test_no_card_is_played_while_a_pawn_has_yet_to_swim():
    assert gadget("raise", 1, "engineer c2 gadget", sunk="c2").verbs() == {"swim"}


def test_a_swap_needs_pawns_on_different_tiles():
    scene = gadget("swap", 1, "diver c2 gadget", "engineer c2", "pilot f2")
    assert scene.moves("play diver gadget") == {"diver+pilot", "engineer+pilot"}
    assert (scene.play("play diver gadget pilot + diver").at(0), scene.at(2)) == ("f2", "c2")


@pytest.mark.parametrize(
    ("size", "hand", "left"),
    [
        (1, "earth earth earth gadget gadget", ["gadget"]),
        (1, "earth earth earth earth gadget", ["gadget"]),
        (2, "earth earth earth gadget", []),
        (2, "fire gadget gadget", ["fire"]),
    ],
)
def test_wild_cards_make_up_what_a_capture_lacks(size, hand, left):
    assert gadget("wild", size, f"diver a1 {hand}").play("capture earth").hand(0) == left


def test_a_wild_card_is_given_and_never_played():
    scene = gadget("wild", 1, "diver a1 earth earth gadget", "pilot a1")
    assert (scene.verbs(), scene.moves("give pilot")) == ({"move", "give", "end"}, {"earth", "gadget"})


def test_a_blank_card_only_takes_up_room():
    scene = gadget("blank", 1, "diver c2 gadget", "pilot c2", changes={"hand_limit": 2})
    assert scene.verbs() == {"move", "end"}
    assert scene.play("end", "draw fire", "draw gadget").moves("discard diver") == {"fire", "gadget"}


def test_a_card_that_is_only_a_reward_leaves_the_game():
    changes = {"special_cards.ebb": {"effect": "lower-water"}, "rewards.earth": "ebb"}
    scene = Scene("diver a1" + FOUR_EARTH, water_level=2, changes=changes).play("capture earth")
    assert scene.hand(0) == ["ebb"]
    assert scene.play("play diver ebb", "end").now.treasure_discard == ["earth"] * 4
    with pytest.raises(InputError, match="No such card is left"):
        scene.play("draw ebb")


def test_a_reward_of_the_deck_s_kind_is_one_card_more():
    scene = Scene("diver a1" + FOUR_EARTH, flooded="b0", changes={"rewards.earth": "sandbags"})
    scene.play("capture earth", "sandbag diver b0", "end", "draw sandbags", "draw sandbags")
    assert (scene.hand(0), scene.now.treasure_discard.count("sandbags")) == (["sandbags"] * 2, 1)


def test_fewer_treasures_win_and_one_may_be_lost():
    three = {"treasures_to_win": 3}
    assert "escape" not in Scene("diver f2 helicopter", captured=ALL_TREASURES[:2], changes=three).verbs()
    scene = Scene("diver f2 helicopter", captured=ALL_TREASURES[1:], sunk="a1 a2", changes=three)
    assert scene.play("escape diver").now.outcome == "won"
    scene = Scene("diver c2", sunk="a1 a2 c0", flooded="d0", phase="flood", changes=three)
    assert scene.play("flood d0").now.outcome == "treasure"


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ("", "Unknown event"),
        ("play diver", "Write it as: play HOLDER SPECIAL."),
        ("play diver gadget", "Write it as: play HOLDER SPECIAL TILE."),
        ("play diver gadgte b0", "Did you mean 'gadget'?"),
        ("play diver sandbags b0", "The printed ones have sandbag and lift"),
        ("play diver gadget b0 + b0", "twice"),
        ("play diver gadget b1", "something for it to do. Possible: play diver gadget"),
        ("give messenger " + "+".join(["fire"] * 6), "more than 5 cards"),
        ("take messenger fire", "a role that takes cards"),
        ("peek b0", "awaits an action"),
    ],
)
def test_a_wrong_event_is_refused_with_the_reason(event, cause):
    with pytest.raises(InputError) as refusal:
        gadget("shore", 2, "diver c2 gadget", flooded="b0").play(event)
    assert cause in str(refusal.value)
