"""Two players with two pawns each, under `published`. Pawns 0 and 2 are the first seat's."""

import pytest
from fireball_scenes import ALL, Scene

from islandsim.simulator.fireball_island import pieces as p

SIX = f"{ALL} {ALL}"


def two_each(places, changes=None):
    return Scene(places, "published", changes, players=2)


@pytest.mark.parametrize(
    ("preset", "players", "pawns"), [("published", 2, 4), ("published", 3, 3), ("default", 2, 2)]
)
def test_only_two_players_under_published_have_two_pawns_each(preset, players, pawns):
    assert len(Scene("", preset, players=players)["places"]) == pawns


def test_a_players_pawns_take_its_turns_alternately():
    scene = two_each("- - - -")
    turns = [(scene.view.active, *scene.turn().asked("CARD")) for _ in range(5)]
    assert turns == [(0, 0), (1, 1), (2, 0), (3, 1), (0, 0)]


def test_cards_and_souvenirs_are_the_players():
    assert two_each("- - - -").turn().turn().turn(1, "souvenir").view.souvenir_count.tolist()[:3] == [1, 0, 0]
    assert (
        two_each("pad top x z").give(0, souvenirs="extra-move").turn().turn().turn(1, script="use c").at(2)
        == "c"
    )


def test_treasure_is_each_pawns_own_until_it_is_pooled_for_scoring():
    scene = two_each("a top f z").give(0, (2, 0, 0)).give(2, (2, 1, 0))
    assert scene.result()[0] == [10 + 1, 0]
    scene = two_each("top a z f").give(1, (3, 0, 0)).turn(1, "ember", "one")
    assert (3 in scene.down(), scene.holds(1)) == (True, {"red": 3})


@pytest.mark.parametrize(("held", "after"), [("", 1), ("red", 2), ("red red", 2)])
def test_a_player_may_hold_two_snapshots_of_a_colour(held, after):
    assert two_each("c - - -").give(2, snapshots=held).turn(1, script="d")["snapshots"][0] == {"red": after}


@pytest.mark.parametrize(("held", "cause"), [(f"{ALL} red blue", None), (SIX, "helipad")])
def test_it_takes_six_snapshots_to_call_the_helicopter(held, cause):
    assert two_each("a - - -").give(0, snapshots=held).turn(1, script="pad")["last_turns_cause"] == cause


def test_felling_ones_other_pawn_counts_as_felling_oneself():
    scene = two_each("a - f -").give(2, (1, 0, 0)).turn(1, "cataclysm", "pad")
    assert (scene.holds(0), scene["maw"], len(scene["souvenirs"][0])) == ({}, {"red": 1, "penny": 1}, 1)


def test_ones_pawns_may_steal_the_heart_from_each_other():
    assert two_each("pad - a -").give(2, heart=True).turn(1, script="b").holds(0)["heart"] == 1


def test_each_pawn_has_two_last_turns():
    scene = two_each("a top z y").give(0, snapshots=SIX).turn(1, script="pad")
    assert scene.remaining_turns() == [1, 2, 3, 0] * 2


def test_each_pawn_takes_from_the_maw_and_snapshots_score_only_with_both_aboard():
    scene = two_each("a top b z").give(0, snapshots=SIX).stock("b", (0, 0, 0)).give(p.MAW, (1, 0, 0))
    assert scene.turn(2, script="aboard penny").result()[0][0] == 6
    assert scene.turn().turn(3, script="aboard red").result()[0][0] == 6 + 1 + 6 * 5


def test_a_player_counts_as_aboard_for_the_ending_only_with_both_pawns():
    scene = two_each("a b c z", {"aboard_to_end": 1}).give(0, snapshots=SIX)
    assert scene.turn(2, script="aboard").turn(3, script="aboard")["ending"] is None
    assert scene.turn(4, script="aboard")["ending"] == "all_aboard"
