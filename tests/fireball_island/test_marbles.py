"""Card actions, marbles and theft."""

import pytest
from fireball_scenes import BOARD, Scene, always
from scipy.stats import binomtest

from islandsim.simulator.fireball_island import pieces, state
from islandsim.simulator.fireball_island.chance import roll_marble


def test_a_knocked_down_rival_chooses_a_token_to_give_and_draws_a_souvenir():
    scene = Scene("a f").give(1, tokens=(1, 2, 0), snapshots="red").turn(1, "ember", "pad one yellow")
    assert (scene.offered[state.GIVE_UP], scene.asked_seat) == ([{"red", "yellow"}], 1)
    assert (scene.tokens(0), scene.tokens(1), scene.snapshots(1)) == ([0, 1, 0], [1, 1, 0], ["red"])
    assert (scene.is_down(1), scene.view.souvenir_count[1]) == (True, 1)


def test_the_heart_goes_instead_of_a_token():
    scene = Scene("a f").give(1, tokens=(1, 0, 0), heart=True).turn(1, "cataclysm", "pad")
    assert (scene.view.heart_holder, scene.tokens(1)) == (0, [1, 0, 0])


def test_ones_own_marble_costs_a_token_to_the_maw_or_the_heart():
    scene = Scene("f -").give(0, tokens=(2, 0, 0))
    maw = scene.view.maw.sum()
    scene.turn(1, "cataclysm", "g")
    assert (scene.tokens(0), scene.view.maw.sum() - maw, scene.view.souvenir_count[0]) == ([1, 0, 0], 1, 0)
    scene = Scene("f -").give(0, tokens=(2, 0, 0), heart=True).turn(1, "cataclysm", "g")
    assert (scene.tokens(0), scene.view.heart_holder) == ([2, 0, 0], pieces.NOBODY)


def test_a_pawn_already_down_loses_nothing_more():
    scene = Scene("a f", changes={"scar_fireballs": 3}).give(1, tokens=(3, 0, 0)).turn(1, "cataclysm", "pad")
    assert scene.tokens(1) == [2, 0, 0]


def test_a_cataclysm_sends_every_fireball_and_the_island_is_reset():
    changes = {"scar_fireballs": 2, "odds.marble_stops": 1.0}
    scene = Scene("a g e d", changes=changes).turn(1, "cataclysm", "pad")
    assert [scene.is_down(seat) for seat in (1, 2, 3)] == [True, True, False]
    assert (scene.view.scar, scene.view.fireballs_rolled) == (2, 0)


def test_every_action_may_be_declined():
    for action in pieces.ACTIONS[1:]:
        scene = Scene("a f").turn(1, action, "pad no")
        assert (scene.is_down(1), scene.view.facing.any(), scene.view.souvenir_count[0]) == (False, False, 0)


@pytest.mark.parametrize(("difficulty", "pace"), [("calm", 4), ("normal", 3), ("fierce", 2)])
def test_cataclysm_cards_move_the_tracker_even_when_declined(difficulty, pace):
    scene, scars = Scene("- -", difficulty=difficulty), []
    for _ in range(pace):
        scars.append(scene.turn(1, "cataclysm", "no").view.scar)
    assert (scars, scene.view.tracker) == ([1] * (pace - 1) + [2], 2)


def test_a_new_fireball_enters_the_scar_after_the_launch():
    changes = {"scar_fireballs": 0, "difficulties.normal.cataclysms_per_fireball": 1}
    scene = Scene("a f", changes=changes).turn(1, "cataclysm", "pad")
    assert (scene.is_down(1), scene.view.scar) == (False, 1)


def test_vul_kar_turns_a_notch_and_keeps_its_facing():
    scene = Scene("a pad x").turn(1, "turn-vul-kar", "b away")
    assert scene.offered[state.TURN_PIECE] == [{"no", "away", "far"}]
    assert scene.turn(1, "cataclysm").is_down(2)


def test_a_tree_changes_the_way_at_its_fork():
    assert not Scene("y a").turn(1, "cataclysm", "x").is_down(1)
    assert Scene("y a").give(0, souvenir="turn-tree").turn(1, "cataclysm", "x yes open").is_down(1)
    assert Scene("y a").turn(1, "turn-tree", "x open").view.facing[pieces.FIRST_TREE] == 1


def test_two_embers_are_different_ones_and_come_back():
    cards = [{"move": 1, "action": "ember", "amount": 2, "copies": 8}]
    scene = Scene("a -", changes={"action_cards": cards}).turn(script="pad one")
    assert (scene.offered[state.AIM_EMBER], scene.view.embers_rolled) == (
        [{"no", "one", "two"}, {"no", "two"}],
        0,
    )


def test_a_cave_shelters_from_every_marble():
    assert not Scene("a cave2").turn(1, "ember", "pad two").is_down(1)


def test_a_shield_and_an_extra_theft():
    shielded = Scene("a f").give(1, tokens=(2, 0, 0), souvenir="shield").turn(1, "cataclysm", "pad")
    assert (shielded.is_down(1), shielded.tokens(1), shielded.view.souvenir_count[1]) == (False, [2, 0, 0], 0)
    robbed = (
        Scene("a f").give(0, souvenir="extra-theft").give(1, tokens=(3, 0, 0)).turn(1, "cataclysm", "pad")
    )
    assert robbed.tokens(0) == [2, 0, 0]


def test_souvenirs_are_reshuffled_and_none_is_drawn_when_none_is_left():
    scene = Scene("a -", changes={"souvenirs": [{"name": "stick", "effect": "extra-move"}]})
    assert scene.turn(1, "souvenir", "pad").view.souvenir_count.tolist() == [1, 0, 0, 0]
    assert scene.turn(1, "souvenir").view.souvenir_count.tolist() == [1, 0, 0, 0]
    assert scene.turn(1).turn(1, "souvenir").view.souvenir_count.tolist() == [0, 1, 0, 0]


@pytest.mark.slow
def test_an_aimed_ember_hits_as_often_as_worked_out_on_paper():
    # On target by aim (0.6), or else by its own odds (0.4 x 0.5); then a hit at 0.5 x 1.4 on `fierce`.
    changes = {"odds.ember_accuracy": 0.6, "odds.knock_down.path": 0.5}
    scene, hits, trials = Scene("a f", changes=changes, difficulty="fierce"), 0, 1500
    for _ in range(trials):
        scene.view.active, scene.view.turn_number, scene.view.posture[1] = 0, 0, pieces.STANDING
        scene.hidden.souvenirs[1] = 0
        hits += scene.turn(1, "ember", f"{'pad' if scene.at(0) == 'a' else 'a'} one").is_down(1)
    assert binomtest(hits, trials, (0.6 + 0.4 * 0.5) * 0.5 * 1.4).pvalue > 1e-4


def test_a_pawn_is_swept_no_further_than_the_carry():
    landings = set()
    for number in range(0, 60, 2):
        scene = Scene("a g", changes=always("off_path") | {"odds.carry": 2}, number=number)
        roll_marble(scene.game, scene.game.rules.branch_lane[pieces.VUL_KAR, 0, 0])
        landings.add(list(BOARD["spaces"])[scene.view.fell_to[1]])
    assert landings == {"g", "f", "e"}
