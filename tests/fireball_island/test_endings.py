"""Boarding, the endings, and scores worked out on paper."""

import pytest
from fireball_reference import HELICOPTER
from fireball_scenes import ALL, BOARD, SPACES, Scene

from islandsim.simulator.fireball_island import pieces as p

QUICK_TRACKER = {"tracker_fireballs": 1, "difficulties.normal.cataclysms_per_fireball": 1}
NO_POINTS = {"score": {"tokens": [0], "heart": 0, "penny": 0, "snapshot": 0}}


def in_last_turns(places, changes=None):
    """Under `published`, pawn 0 has played the cataclysm that calls the helicopter back."""
    return Scene(places, "published", QUICK_TRACKER | (changes or {})).turn(1, "cataclysm", "no")


@pytest.mark.parametrize(
    ("preset", "held", "may"),
    [
        ("default", "", False),
        ("default", "red", True),
        ("published", "red blue", False),
        ("published", ALL, True),
    ],
)
def test_who_may_board_before_the_last_turns(preset, held, may):
    assert ("aboard" in Scene("a -", preset).give(0, snapshots=held).ends(4)) == may


@pytest.mark.parametrize(
    ("start", "move", "may"), [("a", 1, False), ("a", 2, True), ("a", 5, True), ("pad", 1, True)]
)
def test_boarding_is_one_more_step_from_the_helipad_and_needs_no_exact_count(start, move, may):
    assert ("aboard" in Scene(f"{start} -").give(0, snapshots="red").ends(move)) == may


def test_a_pawn_on_the_helipad_is_jumped_into_the_helicopter():
    assert Scene("a pad").give(0, snapshots="red").turn(1, script="aboard")["aboard"] == [0]


def test_nobody_is_forced_aboard():
    paths = [["pad", "a", "cave1"], ["cave2", *SPACES[2:10], "x", "y", "z"]]
    changes = {"board": BOARD | {"paths": paths}, "snapshots_to_board": 0}
    assert Scene("a cave1", changes=changes).ends(2) == {"aboard", "pad"}


def test_a_pawn_that_leaves_the_helicopter_cannot_step_back_into_it():
    assert Scene("- -", changes={"snapshots_to_board": 0}).ends(2) == {"a"}


def test_a_snapshot_on_the_way_counts_for_boarding_and_cannot_be_left_if_it_is_needed():
    assert Scene("d -").turn(5, script="aboard").offered("TAKE_SNAPSHOT") == [{"yes"}]
    scene = Scene("d -").give(0, snapshots="blue").turn(5, script="aboard")
    assert scene.offered("TAKE_SNAPSHOT") == [{"yes", "no"}]


def test_each_player_who_boards_takes_one_thing_of_their_choice_from_the_maw():
    scene = Scene("pad a b", changes={"snapshots_to_board": 0}).give(p.MAW, (2, 0, 0), heart=True)
    assert scene.turn(1, script="aboard heart").offered("TAKE_FROM_MAW") == [{"red", "heart", "penny"}]
    scene.turn(2, script="aboard penny").turn(3, script="aboard no red")
    assert (scene["treasures"], scene["maw"]) == ([{"heart": 1}, {"penny": 1}, {"red": 1}], {"red": 1})


def test_a_player_aboard_stays_there_and_plays_a_card_for_its_action_alone():
    scene = (
        Scene("pad g")
        .give(0, snapshots="red")
        .give(1, (1, 0, 0))
        .turn(1, script="aboard")
        .turn(1, script="f")
    )
    scene.turn(3, "cataclysm")
    assert ("ROUTE" in scene.kinds(), scene.at(0), scene.holds(0)) == (
        False,
        HELICOPTER,
        {"penny": 1, "red": 1},
    )


def test_a_player_aboard_cannot_be_jumped_or_robbed():
    scene = Scene("pad a z").give(0, snapshots="red", heart=True).turn(1, script="aboard")
    assert scene.turn(2, "cataclysm", "aboard").holds(0) == {"heart": 1, "penny": 1}


def test_the_penny_is_never_lost():
    scene = Scene("pad z", changes={"odds.ember_flies_off": 1.0}).give(0, snapshots="red")
    assert scene.turn(1, "ember", "aboard one").holds(0) == {"penny": 1}


@pytest.mark.parametrize("last_turns", [0, 1, 2])
def test_under_default_the_first_boarding_gives_each_player_last_turns_after_the_one_in_progress(last_turns):
    scene = (
        Scene("pad z top", changes={"last_turns": last_turns})
        .give(0, snapshots="red")
        .turn(1, script="aboard")
    )
    assert (scene.remaining_turns(), scene["ending"]) == ([1, 2, 0] * last_turns, "boarding")


@pytest.mark.parametrize(("preset", "held"), [("default", "red"), ("published", ALL)])
def test_anyone_may_board_in_the_last_turns_and_the_game_ends_with_everyone_aboard(preset, held):
    scene = Scene("a b", preset).give(0, snapshots=held).turn(2, script="aboard").turn(3, script="aboard")
    assert (scene.kind, scene["ending"]) == ("GAME_OVER", "all_aboard")


def test_fewer_players_aboard_can_be_made_to_end_the_game():
    scene = Scene("pad z", changes={"aboard_to_end": 1}).give(0, snapshots="red").turn(1, script="aboard")
    assert (scene.kind, scene["ending"]) == ("GAME_OVER", "all_aboard")


def test_under_default_a_third_snapshot_ends_the_game_at_once_and_none_of_the_three_scores():
    scene = Scene("x -").give(0, snapshots="yellow blue").turn(3, "ember", "b")
    assert (scene.kind, scene["ending"], scene.at(0), scene.result()[0]) == (
        "GAME_OVER",
        "snapshots",
        "d",
        [0, 0],
    )


def test_under_published_a_third_snapshot_does_nothing_yet():
    scene = Scene("c -", "published").give(0, snapshots="yellow blue").turn(1, script="d")
    assert (scene["snapshots"][0].total(), scene["ending"], scene["last_turns_cause"]) == (3, None, None)


def test_under_published_entering_the_helipad_with_all_three_calls_the_helicopter_and_begins_the_last_turns():
    scene = Scene("a z", "published").give(0, snapshots=ALL).turn(1, script="pad")
    assert (scene.remaining_turns(), scene["ending"]) == ([1, 0, 1, 0], "helipad")


def test_jumping_the_helipad_does_not_call_the_helicopter():
    assert "aboard" not in Scene("a pad", "published").give(0, snapshots=ALL).ends(3)


def test_a_player_may_board_in_the_turn_in_which_the_helicopter_returns():
    scene = Scene("a z", "published").give(0, snapshots=ALL).turn(2, script="aboard")
    assert (scene["aboard"], scene["last_turns_cause"]) == ([0], "helipad")


@pytest.mark.parametrize(("preset", "pawns"), [("default", []), ("published", [1, 0, 1, 0])])
def test_the_fourth_fireball_in_the_scar_ends_the_game_or_calls_the_helicopter(preset, pawns):
    scene = Scene("z cave1", preset, {"difficulties.normal.cataclysms_per_fireball": 1})
    for _ in range(3):
        assert (scene["ending"], scene["last_turns_cause"]) == (None, None)
        scene.turn(1, "cataclysm", "no")
    assert (scene["fireballs"][0], scene.remaining_turns(), scene["ending"]) == (4, pawns, "fireball")


def test_the_fourth_fireball_counts_only_at_the_end_of_the_turn():
    scene = Scene("g f", changes={"scar_fireballs": 3, "tracker_fireballs": 1}).turn(1, "cataclysm", "top")
    assert (scene.down(), scene.kind, scene["ending"]) == ([1], "GAME_OVER", "fireball")


@pytest.mark.parametrize(
    ("consequence", "pawns", "ending"),
    [("last-turns-unless-begun", [0, 1, 0], "fireball"), ("last-turns", [0, 1, 0, 1], "boarding")],
)
def test_a_boarding_begins_the_last_turns_again_only_if_the_settings_say_so(consequence, pawns, ending):
    scene = in_last_turns("top a", {"first_boarding": consequence}).turn(2, script="aboard")
    assert (scene.remaining_turns(), scene["ending"]) == (pawns, ending)


@pytest.mark.parametrize(("preset", "pawns"), [("default", [1, 2]), ("published", [1, 2, *[0, 1, 2] * 2])])
def test_with_equal_turns_the_round_is_finished(preset, pawns):
    scene = Scene("top z a", preset, QUICK_TRACKER | {"equal_turns": True}).turn(1, "cataclysm", "no")
    assert (scene.remaining_turns(), scene["ending"]) == (pawns, "fireball")


def test_a_stalled_game_times_out():
    scene = Scene("z top", changes={"max_turns": 3})
    assert (scene.remaining_turns(), scene["ending"]) == ([0, 1, 0], "timeout")


@pytest.mark.parametrize(
    ("tokens", "points"), [(0, 0), (1, 1), (2, 3), (3, 6), (4, 10), (5, 15), (6, 15), (20, 15)]
)
def test_the_points_for_tokens_of_one_colour(tokens, points):
    assert Scene("- -").give(0, (tokens, 0, 0)).result()[0] == [points, 0]


def test_everyone_scores_but_snapshots_only_aboard_and_the_highest_total_wins():
    scene = Scene("pad z").give(0, (3, 1, 0), "red blue").give(1, (5, 2, 4), "red blue", heart=True)
    # Seat 0: tokens 6 + 1, the Penny 6, snapshots 2 x 5. Seat 1: tokens 15 + 3 + 10, the Heart 7.
    assert scene.turn(1, script="aboard").result() == ([23, 35], [1])


def test_scores_follow_the_settings():
    changes = {
        "score": {"tokens": [2, 9], "heart": 1, "penny": 20, "snapshot": 100},
        "points_by_seat": [0, 4],
    }
    scene = Scene("pad z", changes=changes).give(0, (3, 1, 0), "red", heart=True)
    assert scene.turn(1, script="aboard").result()[0] == [9 + 2 + 1 + 20 + 100, 4]


def test_a_tie_goes_to_whoever_reached_the_helipad_first_even_if_another_boarded_first():
    scene = in_last_turns("top a b", NO_POINTS).turn(1, script="pad").turn(2, script="aboard")
    assert (scene["aboard"], scene.result()) == ([2], ([0, 0, 0], [1]))


def test_a_pawn_has_reached_the_helipad_only_with_the_right_to_board():
    assert Scene("a z").turn(1, script="pad")["arrivals"] == []
    assert Scene("a z").give(0, snapshots="red").turn(1, script="pad")["arrivals"] == [0]
    assert in_last_turns("top pad")["arrivals"] == [1]


@pytest.mark.parametrize(("places", "winners"), [("d c top", [1]), ("cave1 c top", [0, 1])])
def test_otherwise_a_tie_goes_to_the_nearest_to_the_helipad_or_is_shared(places, winners):
    assert Scene(places).result() == ([0, 0, 0], winners)
