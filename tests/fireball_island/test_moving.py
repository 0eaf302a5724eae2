"""The order of a turn, standing up, moving and collecting."""

import pytest
from fireball_scenes import BOARD, SPACES, Scene, always, marked

from islandsim.simulator.fireball_island import pieces as p

SHARED_NUMBER = marked(top={"terrain": "cave", "cave": 2}, g={"heart": True})


def knocked_down(places, fall, changes=None, script=""):
    """Pawn 0 moves to the helipad and sends a fireball at pawn 1, whose turn is next."""
    return Scene(places, changes=always(fall) | (changes or {})).turn(1, "cataclysm", f"pad {script}")


def test_a_turn_is_standing_up_a_card_its_move_its_action_and_a_draw():
    scene = knocked_down("a g", "in_place", {"souvenirs": []}).turn(1, "rotate", "top no")
    assert scene.kinds() == ["STAND", "CARD", "ROUTE", "TAKE_HEART", "TURN_PIECE", "DRAW_CARD"]
    assert (scene.down(), len(scene["cards"][1]), scene["turn"]) == ([], 1, (3, 0))


def test_a_pawn_stays_down_until_its_own_turn():
    assert knocked_down("a z f", "in_place").turn().down() == [2]


def test_a_pawn_across_two_spaces_chooses_one_that_is_free():
    assert knocked_down("a f", "across", script="g").turn().offered("STAND") == [{"f", "g"}]
    assert knocked_down("a f", "across", script="g").put(0, "g").turn().offered("STAND") == [{"f"}]


@pytest.mark.parametrize(("end", "places"), [("y", {"y"}), (["y", "z"], {"y", "z"})])
def test_a_pawn_in_a_river_stands_up_at_an_end_of_its_choice(end, places):
    board = BOARD | {"rivers": {"river": {"beside": ["bridge"], "end": end}}}
    scene = knocked_down("a bridge", "river", {"board": board})
    assert (scene.at(1), scene.turn().offered("STAND")) == (None, [places])


def test_a_pawn_off_the_island_stands_up_in_any_cave_and_does_not_roll_for_it():
    scene = knocked_down("a f", "off_map").turn(1, script="cave2 z")
    assert (scene.offered("STAND"), scene.offered("ROUTE")) == ([{"cave1", "cave2"}], [{"y", "z"}])
    assert "CAVE_DIE" not in scene.kinds()


def test_with_every_cave_taken_it_stands_up_beside_any_of_them():
    assert knocked_down("a f cave1 cave2", "off_map").turn().offered("STAND") == [{"b", "y", "z"}]


@pytest.mark.parametrize("fall", ["off_path", "in_place", "river"])
def test_a_pawn_anywhere_else_or_with_no_river_near_stands_up_on_the_nearest_space(fall):
    assert knocked_down("a f", fall).turn().offered("STAND") == [{"f"}]


def test_a_pawn_whose_place_is_taken_chooses_among_the_nearest_free_ones():
    assert knocked_down("a bridge y", "river").turn().offered("STAND") == [{"x", "cave2"}]


def test_the_first_step_is_from_the_helicopter_onto_the_helipad_or_over_a_pawn_on_it():
    assert Scene("- -").ends(1) == {"pad"}
    assert Scene("- pad").ends(1) == {"a"}


def test_a_move_is_compulsory_and_exact_in_any_direction_without_turning_back():
    assert Scene("c -").ends(2) == {"a", "cave1", "bridge", "x"}


def test_no_space_is_entered_twice_in_a_move():
    loop = {"board": BOARD | {"paths": [*BOARD["paths"], ["g", "e"]]}}
    assert Scene("f -", changes=loop).ends(3) == {"bridge", "top"}


def test_a_full_move_must_be_chosen_or_else_the_longest():
    assert Scene("g -").ends(2) == {"e"}
    paths = [["pad", "a", "b", "c"], ["a", "cave1"], ["cave2", *SPACES[4:10], "x", "y", "z"]]
    assert Scene("pad cave1", changes={"board": BOARD | {"paths": paths}}).ends(5) == {"c"}


def test_a_jumped_space_is_not_counted_and_nothing_on_it_is_taken():
    scene = Scene("a b").turn(1, script="c")
    assert (scene.holds(0), scene["slabs"]) == ({"red": 1}, {"b": {"red": 1}, "c": {}})


def test_a_row_of_pawns_is_jumped_as_one():
    assert Scene("pad a b c").ends(1) == {"d", "cave1"}


def test_a_pawn_with_nothing_behind_it_cannot_be_jumped():
    assert Scene("g top").ends(1) == {"f"}


@pytest.mark.parametrize("terrain", ["bridge", "ladder"])
def test_entering_a_bridge_or_the_ladder_ends_the_move_but_it_can_be_jumped_or_left(terrain):
    changes = marked(bridge={"terrain": terrain})
    scene = Scene("g -", changes=changes).turn(5)
    assert (scene.offered("ROUTE"), scene.at(0)) == ([{"bridge"}], "bridge")
    assert "f" in Scene("d bridge", changes=changes).ends(2)
    assert "f" in Scene("bridge -", changes=changes).ends(2)


def test_entering_a_cave_sends_the_pawn_by_the_die_at_no_cost_and_it_moves_on_without_another_roll():
    scene = Scene("b -").turn(3, script="cave1 die2 x")
    assert (scene.offered("CAVE_DIE"), scene.offered("ROUTE")[1]) == ([{"die1", "die2"}], {"x"})


def test_entering_a_cave_with_the_last_step_rolls_too():
    assert Scene("b -").turn(1, script="cave1 die2").at(0) == "cave2"


def test_a_cave_roll_starts_the_route_afresh_even_from_the_pawns_own_cave():
    assert Scene("b -").turn(2, script="cave1 die1").offered("ROUTE")[1] == {"b"}


def test_starting_on_a_cave_rolls():
    assert Scene("cave1 -").turn(1, script="die2").offered("ROUTE") == [{"y", "z"}]


def test_the_player_picks_among_the_free_caves_that_share_a_number():
    assert Scene("cave1 -", changes=SHARED_NUMBER).turn(1, script="die2").offered("PICK_CAVE") == [
        {"cave2", "top"}
    ]
    assert Scene("cave1 top", changes=SHARED_NUMBER).turn(1, script="die2").offered("PICK_CAVE") == [
        {"cave2"}
    ]


@pytest.mark.parametrize(("start", "script"), [("b", "cave1 die2"), ("cave1", "die2")])
def test_if_all_those_caves_are_occupied_the_pawn_stays_and_its_move_ends(start, script):
    assert Scene(f"{start} cave2 top", changes=SHARED_NUMBER).turn(4, script=script).at(0) == "cave1"


def test_an_occupied_cave_is_jumped_without_a_roll():
    assert "CAVE_DIE" not in Scene("y cave2").turn(1, script="z").kinds()


def test_one_token_of_the_players_choice_may_be_taken_from_each_slab_passed():
    scene = Scene("a -").stock("b", (2, 0, 1)).stock("c", (0, 3, 0)).turn(3, script="d blue no")
    assert scene.offered("TAKE_TOKEN") == [{"no", "red", "blue"}, {"no", "yellow"}]
    assert (scene.holds(0), scene["slabs"]) == ({"blue": 1}, {"b": {"red": 2}, "c": {"yellow": 3}})


def test_the_space_on_which_the_move_starts_counts_as_well():
    assert Scene("b -").turn(1, script="a").holds(0) == {"red": 1}
    assert Scene("d -").turn(1, script="x")["snapshots"][0] == {"red": 1}
    assert Scene("top -").turn(1).holds(0) == {"heart": 1}


def test_a_space_offers_its_token_then_its_snapshot_then_the_heart_and_each_may_be_left():
    changes = marked(a={"slab": 1, "snapshot": "red", "heart": True}, top={})
    scene = Scene("pad -", changes=changes).turn(1, script="no no no")
    assert scene.kinds()[2:-1] == ["TAKE_TOKEN", "TAKE_SNAPSHOT", "TAKE_HEART"]
    assert (scene.holds(0), scene["snapshots"][0]) == ({}, {})


def test_a_snapshot_is_taken_in_passing_if_its_colour_is_new_and_no_other_pawn_is_there():
    assert Scene("c -").turn(2, script="x")["snapshots"][0] == {"red": 1}
    assert Scene("c -").give(0, snapshots="red").turn(2, script="x")["snapshots"][0] == {"red": 1}
    assert Scene("c d").turn(1, script="x")["snapshots"][0] == {}


def test_each_snapshot_space_has_its_own_supply():
    scene = Scene("c y", changes=marked(x={"snapshot": "red"}) | {"snapshots_per_colour": 2})
    assert scene.turn(2, script="bridge")["snapshots_left"]["d"] == 0
    scene.turn(3, script="c no")
    assert (len(scene.offered("TAKE_SNAPSHOT")), scene["snapshots_left"]["x"]) == (1, 1)


@pytest.mark.parametrize("preset", ["default", "published"])
def test_taking_the_heart_from_its_place_at_once_moves_a_fireball_into_the_scar(preset):
    scene = Scene("g -", preset).turn(1, "cataclysm", "top")
    assert (scene.holds(0), scene["fireballs"][:2], len(scene.offered("LANE"))) == ({"heart": 1}, (2, 2), 2)


def test_jumping_the_hearts_holder_may_steal_it_which_adds_no_fireball():
    scene = Scene("pad a").give(1, heart=True).turn(1, script="b yes")
    assert (scene.holds(0)["heart"], scene.holds(1), scene["fireballs"]) == (1, {}, (1, 3, 0))
    assert Scene("pad a").give(1, heart=True).turn(1, script="b no").holds(1) == {"heart": 1}


def test_any_number_of_extra_move_souvenirs_lengthen_a_move_and_are_discarded():
    scene = Scene("pad -").give(0, souvenirs="extra-move extra-move").turn(1, script="use use c")
    assert (scene["souvenirs"][0], scene["used_souvenirs"]) == (set(), {0, 1})


def test_souvenirs_lengthen_a_move_no_further_than_its_limit():
    changes = {"souvenirs": [{"name": "kite", "effect": "extra-move", "amount": 8, "copies": 3}]}
    scene = Scene("pad -", changes=changes).give(0, souvenirs="extra-move " * 3).turn(1, script="use use")
    assert (scene.settings.longest_move, len(scene.offered("USE_EXTRA_MOVE"))) == (p.MAX_MOVE, 2)


def test_a_cave_reroll_replaces_the_roll():
    assert (
        Scene("b -").give(0, souvenirs="cave-reroll").turn(1, script="cave1 die1 use die2").at(0) == "cave2"
    )


def test_played_cards_stay_out_of_the_deck_until_it_is_empty():
    scene = Scene("- -", changes={"action_cards": [{"move": move} for move in (1, 2, 3)]})

    def play_the_card_in_hand():
        (card,) = scene["cards"][scene.view.seat]
        return card, scene.turn(card + 1).offered("DRAW_CARD")[0]

    (first, deck), (second, refilled) = play_the_card_in_hand(), play_the_card_in_hand()
    assert (len(deck), str(first) in deck, refilled) == (1, False, {str(first), str(second)})
