"""Set-up, standing up, moving and collecting."""

import pytest
from fireball_scenes import BOARD, SPACES, Scene, always, python_game

from islandsim.games.fireball_island.spec import SPEC
from islandsim.games.grid import Grid
from islandsim.simulator.fireball_island import pieces, state


@pytest.mark.parametrize("board", ["crater", "ridge"])
def test_the_set_up(board):
    settings = SPEC.rule_set("default", {"board": board}).settings
    game = python_game(SPEC.cells(settings, Grid("normal", 4, policy="random"))[0], 0, [])
    view, spaces = game.public, settings.board.spaces.values()
    assert [len(settings.board.spaces_of(terrain)) for terrain in ("bridge", "ladder", "cave")] == [2, 1, 6]
    assert (len(settings.board.trees), len(settings.board.embers), 100 <= len(spaces) <= 150) == (7, 6, True)
    assert sorted(space.snapshot for space in spaces if space.snapshot) == sorted(pieces.COLOURS * 2)
    assert {len(odds) for odds in settings.board.vul_kar.facings.values()} == {3}
    assert (len(settings.action_deck), len(settings.souvenir_deck), view.snapshot_supply.sum()) == (
        30,
        12,
        12,
    )
    assert (view.scar, view.tracker, view.active, view.facing.any()) == (1, 3, 0, False)
    assert (view.heart_holder, view.penny_holder) == (pieces.NOBODY, pieces.NOBODY)
    assert sorted(view.token_colour[:36]) == sorted([0, 1, 2] * 12)
    assert [int(hand).bit_count() for hand in game.hidden.hand] == [2] * 4
    assert [int(hand).bit_count() for hand in game.hidden.souvenirs] == [1] * 4
    assert (view.space == pieces.HELICOPTER).all()


def test_tokens_left_over_go_into_the_maw():
    assert Scene("- -").view.maw.sum() == 36 - 2


def test_a_pawn_steps_out_onto_the_helipad_and_cannot_board_there():
    assert Scene("- -", changes={"snapshots_to_board": 0}).ends(1) == {"pad"}


def test_a_move_is_exact_in_any_direction_without_backtracking():
    assert Scene("c -").ends(2) == {"a", "cave1", "bridge", "x"}


def test_a_full_move_must_be_chosen_or_else_the_longest():
    assert Scene("g -").ends(2) == {"e"}
    assert Scene("g -").ends(1) == {"f", "top"}
    paths = [["pad", "a", "b", "c"], ["a", "cave1"], ["cave2", *SPACES[4:10], "x", "y", "z"]]
    assert Scene("pad cave1", changes={"board": BOARD | {"paths": paths}}).ends(5) == {"c"}


def test_jumped_pawns_are_not_counted_and_nothing_is_collected_there():
    scene = Scene("pad b c").turn(2, script="d")
    assert (scene.at(0), scene.tokens(0)) == ("d", [0, 0, 0])


def test_a_pawn_with_nothing_behind_it_cannot_be_jumped():
    assert Scene("g top").ends(1) == {"f"}


def test_an_unstable_space_ends_the_move_but_can_be_jumped_or_left():
    assert Scene("g -").ends(5) == {"bridge"}
    assert "f" in Scene("d bridge").ends(2)
    assert "f" in Scene("bridge -").ends(2)


def test_a_cave_sends_the_pawn_by_the_die_at_no_cost_and_it_may_turn_back():
    onward = [
        Scene("b -", number=number).turn(2, script="cave1").offered[state.ROUTE][1]
        for number in range(0, 40, 2)
    ]
    assert {frozenset(ends) for ends in onward} == {frozenset({"b"}), frozenset({"y", "z"})}


def test_a_pawn_stays_if_the_cave_rolled_is_occupied():
    assert {Scene("b cave2", number=number).turn(1, script="cave1").at(0) for number in range(10)} == {
        "cave1"
    }


def test_tokens_are_collected_in_passing_and_each_may_be_left():
    assert Scene("a -").turn(3, script="d").tokens(0) == [2, 0, 0]
    scene = Scene("a -").turn(3, script="d no")
    assert (scene.tokens(0), int(scene.view.tokens_lying).bit_count()) == ([1, 0, 0], 1)


def test_a_snapshot_needs_a_new_colour_a_supply_and_a_free_space():
    assert Scene("c -").turn(2, script="x").snapshots(0) == ["red"]
    assert Scene("c -").give(0, snapshots="red").turn(2, script="x").view.snapshot_supply[0] == 4
    assert Scene("c -", changes={"snapshots_per_colour": 0}).turn(2, script="x").snapshots(0) == []
    assert Scene("c d").turn(1, script="x").snapshots(0) == []


def test_the_heart_is_picked_up_or_stolen_by_a_jump():
    assert Scene("g -").turn(1, script="top").view.heart_holder == 0
    assert Scene("a b").give(1, heart=True).turn(1, script="c").view.heart_holder == 0


def test_a_turn_ends_with_a_draw_and_the_played_card_discarded():
    scene = Scene("a -").turn()
    assert (int(scene.hidden.hand[0]).bit_count(), scene.view.action_discard, scene.view.active) == (1, 1, 1)


def knocked_down(places, fall):
    """Seat 0 moves to the helipad and sends a fireball at seat 1."""
    return Scene(places, changes=always(fall)).turn(1, "cataclysm", "pad")


def test_a_pawn_across_two_spaces_chooses_one():
    scene = knocked_down("a f", "across").turn()
    assert scene.offered[state.STAND][0] in ({"f", "e"}, {"f", "g"})
    assert not scene.is_down(1)


def test_a_pawn_in_a_river_starts_from_its_end():
    scene = knocked_down("a bridge", "river")
    assert scene.at(1) is None
    assert scene.ends(1) == {"x", "cave2"}


def test_a_pawn_off_the_map_starts_from_any_cave_without_rolling():
    scene = knocked_down("a f", "off_map").turn(1, script="cave2")
    assert (scene.offered[state.STAND], scene.offered[state.ROUTE]) == ([{"cave1", "cave2"}], [{"y", "z"}])


@pytest.mark.parametrize("fall", ["off_path", "river", "in_place"])
def test_a_pawn_elsewhere_starts_from_the_nearest_space(fall):
    assert knocked_down("a f", fall).ends(1) == {"e", "g"}


def test_a_pawn_whose_place_is_taken_uses_the_nearest_free_one():
    assert knocked_down("a bridge y", "river").turn().offered[state.STAND] == [{"x", "cave2"}]


def test_an_extra_move_souvenir_is_used_once():
    scene = Scene("pad -").give(0, souvenir="extra-move").turn(1)
    assert (scene.at(0), scene.hidden.souvenirs[0], scene.view.souvenir_discard) == ("b", 0, 1)


def test_a_cave_reroll():
    def caves(script):
        return [
            Scene("b -", number=n).give(0, souvenir="cave-reroll").turn(1, script=script).at(0)
            for n in range(0, 24, 2)
        ]

    assert caves("cave1 no") != caves("cave1 yes")
