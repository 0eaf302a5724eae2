"""Boarding, the endings, and scores worked out on paper."""

import pytest
from fireball_scenes import Scene

ALL = "red yellow blue"
QUICK_TRACKER = {"tracker_fireballs": 1, "difficulties.normal.cataclysms_per_fireball": 1}


def remaining_turns(scene):
    """The seats that play before the game ends, when nobody boards."""
    seats = []
    while not scene.ending:
        seats.append(int(scene.view.active))
        scene.turn()
    return seats


@pytest.mark.parametrize(
    ("preset", "held", "may"),
    [
        ("default", "", False),
        ("default", "red", True),
        ("published", "red blue", False),
        ("published", ALL, True),
    ],
)
def test_boarding_needs_its_snapshots_and_ends_the_move(preset, held, may):
    assert ("aboard" in Scene("a -", preset).give(0, snapshots=held).ends(4)) == may


def test_a_snapshot_on_the_way_counts_for_boarding():
    scene = Scene("x -").turn(5, script="aboard no no")
    assert (scene.at(0), scene.snapshots(0)) == ("-", ["red"])


@pytest.mark.parametrize("last_turns", [0, 1, 2])
def test_the_first_to_board_takes_the_penny_and_the_others_get_their_last_turns(last_turns):
    scene = (
        Scene("a z top", changes={"last_turns": last_turns}).give(0, snapshots="red").turn(1, script="aboard")
    )
    assert (scene.view.penny_holder, remaining_turns(scene), scene.ending) == (
        0,
        [1, 2] * last_turns,
        "boarding",
    )


def test_in_the_last_turns_no_snapshot_is_needed_and_all_aboard_ends_the_game():
    scene = Scene("a b", "published").give(0, snapshots=ALL).turn(1, script="aboard").turn(2, script="aboard")
    assert (scene.ending, scene.view.penny_holder) == ("all_aboard", 0)


def test_aboard_to_end():
    scene = Scene("a z", changes={"aboard_to_end": 1}).give(0, snapshots="red").turn(1, script="aboard")
    assert scene.ending == "all_aboard"


@pytest.mark.parametrize(("preset", "ending"), [("default", "snapshots"), ("published", None)])
def test_a_third_snapshot(preset, ending):
    scene = Scene("c -", preset).give(0, snapshots="yellow blue").turn(1, script="d")
    assert (scene.ending, scene.result()[0]) == (ending, [0, 0])


@pytest.mark.parametrize(("preset", "seats"), [("default", []), ("published", [1, 0, 1, 0])])
def test_the_last_fireball(preset, seats):
    scene = Scene("z top", preset, QUICK_TRACKER).turn(1, "cataclysm", "no")
    assert (remaining_turns(scene), scene.ending) == (seats, "fireball")


@pytest.mark.parametrize(
    ("consequence", "seats", "ending"),
    [("last-turns-unless-begun", [0], "fireball"), ("last-turns", [0, 0], "boarding")],
)
def test_a_boarding_in_the_last_turns(consequence, seats, ending):
    scene = Scene("z a", "published", QUICK_TRACKER | {"first_boarding": consequence}).turn(
        1, "cataclysm", "no"
    )
    scene.turn(1, script="pad").turn().turn(1, script="aboard")
    assert (remaining_turns(scene), scene.ending) == (seats, ending)


def test_a_stalled_game_times_out():
    scene = Scene("z top", changes={"max_turns": 3})
    assert (remaining_turns(scene), scene.ending) == ([0, 1, 0], "timeout")


@pytest.mark.parametrize(
    ("tokens", "points"), [(0, 0), (1, 1), (2, 3), (3, 6), (4, 10), (5, 15), (6, 15), (20, 15)]
)
def test_token_sets(tokens, points):
    assert Scene("- -").give(0, tokens=(tokens, 0, 0)).result()[0] == [points, 0]


def test_a_whole_score():
    scene = (
        Scene("a z")
        .give(0, tokens=(3, 1, 0), snapshots="red blue")
        .give(1, (5, 2, 4), "red blue", heart=True)
    )
    # Seat 0: tokens 6 + 1, the Penny 6, snapshots 2 x 5. Seat 1: tokens 15 + 3 + 10, the Heart 7.
    assert scene.turn(1, script="aboard").result() == ([23, 35], [0, 1])


def test_changed_scores():
    changes = {"score": {"tokens": [2, 9], "heart": 1, "penny": 20, "snapshot": 100}}
    scene = Scene("a z", changes=changes).give(0, tokens=(3, 1, 0), snapshots="red", heart=True)
    assert scene.turn(1, script="aboard").result()[0] == [9 + 2 + 1 + 20 + 100, 0]


def test_a_tie_goes_to_whoever_boarded_first_or_is_shared():
    scene = Scene("a z").give(0, snapshots="red").give(1, tokens=(4, 1, 0)).turn(1, script="aboard")
    assert scene.result() == ([11, 11], [1, 0])
    assert Scene("a z top").give(0, tokens=(1, 0, 0)).give(2, tokens=(0, 1, 0)).result()[1] == [0.5, 0, 0.5]
