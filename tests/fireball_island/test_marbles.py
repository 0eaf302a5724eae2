"""Card actions, marbles, and what a felled pawn loses."""

import pytest
from fireball_scenes import Scene, always

from islandsim.simulator.fireball_island import pieces as p

FLIES_OFF = {"odds.ember_flies_off": 1.0}


@pytest.mark.parametrize("action", p.ACTIONS[1:])
def test_every_action_may_be_declined(action):
    scene = Scene("a f").turn(1, action, "pad no")
    assert (len(scene.kinds()), scene.down(), scene["souvenirs"][0]) == (4, [], set())
    assert scene["facings"] == {"vul-kar": "down", "palm": "closed"}


def test_rotate_turns_vul_kar_by_one_notch_either_way_or_one_tree():
    scene = Scene("a -").turn(1, "rotate", "pad far")
    assert scene.offered("TURN_PIECE") == [{"no", "away", "far", "open"}]
    assert scene["facings"] == {"vul-kar": "far", "palm": "closed"}


def test_vul_kar_keeps_his_facing_which_says_where_fireballs_go():
    assert Scene("a top x").turn(1, "turn-vul-kar", "pad away").turn(1, "cataclysm").down() == [2]


def test_a_trees_facing_changes_the_way_at_its_fork():
    assert Scene("y a").turn(1, "cataclysm", "x").down() == []
    assert Scene("y a").give(0, souvenirs="turn-tree").turn(1, "cataclysm", "x use open").down() == [1]
    assert Scene("y a").turn(1, "turn-tree", "x").offered("TURN_PIECE") == [{"no", "open"}]


def test_a_card_may_have_several_actions_and_launches_each_ember_once_a_turn():
    actions = ["rotate", "ember"]
    scene = Scene("a z", changes={"action_cards": [{"move": 1, "action": actions, "amount": 2, "copies": 4}]})
    for _ in range(2):
        scene.turn(1, actions, "no one")
        assert scene.offered("AIM_EMBER") == [{"no", "one", "two"}, {"no", "two"}]
        assert scene.kinds().index("TURN_PIECE") < scene.kinds().index("AIM_EMBER")


def test_an_aimed_ember_can_miss():
    scene = Scene("a f", changes={"odds.ember_accuracy": 0.6}).turn(1, "ember", "pad one sea")
    assert (scene.offered("LANE"), scene.down()) == ([{"main", "sea"}], [])


def test_an_ember_that_flies_off_costs_its_launcher_a_treasure_to_the_maw_and_fells_nobody():
    scene = (
        Scene("a f", changes=FLIES_OFF).give(0, (1, 1, 0)).give(1, (1, 0, 0)).turn(1, "ember", "pad one red")
    )
    assert (scene["treasures"], scene["maw"]) == ([{"yellow": 1}, {"red": 1}], {"red": 1, "penny": 1})
    assert (scene.asked("GIVE_UP"), scene.down(), scene["souvenirs"]) == ([0], [], [set(), set()])


def test_a_launcher_with_no_treasure_pays_nothing():
    assert "GIVE_UP" not in Scene("a f", changes=FLIES_OFF).turn(1, "ember", "pad one").kinds()


def test_a_cataclysm_sends_every_fireball_in_the_scar_one_by_one_and_they_return_to_it():
    scene = Scene("a g e d", changes={"scar_fireballs": 2, "odds.marble_stops": 1.0}).turn(
        1, "cataclysm", "pad"
    )
    assert (scene.down(), scene["fireballs"]) == ([1, 2], (2, 3, 1))


def test_a_marble_that_does_not_stop_goes_on_to_the_next_pawn():
    assert Scene("a g e d").turn(1, "cataclysm", "pad").down() == [1, 2, 3]


def test_the_third_card_on_the_tracker_has_all_played_cards_shuffled_back_and_adds_a_fireball():
    scene = Scene("- - - -").turn(1, "cataclysm", "no").turn(2, "cataclysm", "no").turn(1)
    assert (len(scene["cards_on_tracker"]), len(scene["played_cards"]), scene["fireballs"]) == (
        2,
        1,
        (1, 3, 2),
    )
    scene.turn(3, "cataclysm")
    assert (scene["cards_on_tracker"], scene["played_cards"], scene["fireballs"]) == (set(), set(), (2, 2, 0))
    assert len(scene.offered("DRAW_CARD")[0]) == len(scene.settings.action_deck) - 3


def test_that_fireball_joins_the_scar_after_the_launch():
    changes = {"scar_fireballs": 0, "difficulties.normal.cataclysms_per_fireball": 1}
    scene = Scene("a f", changes=changes).turn(1, "cataclysm", "pad")
    assert (scene.down(), scene["fireballs"]) == ([], (1, 2, 0))


@pytest.mark.parametrize(
    ("level", "pace", "chance"), [("calm", 4, 0.3), ("normal", 3, 0.5), ("fierce", 2, 0.7)]
)
def test_a_level_scales_the_knock_downs_and_the_pace_of_the_tracker(level, pace, chance):
    scene = Scene("- -", changes={"odds.knock_down.path": 0.5}, difficulty=level)
    scars = [scene.turn(1, "cataclysm", "no")["fireballs"][0] for _ in range(pace)]
    assert (scars, scene.rules.hit_chance[scene.rules.heart_space]) == (
        [1] * (pace - 1) + [2],
        chance * p.CERTAIN,
    )


def test_a_felled_rival_gives_the_active_player_a_treasure_of_its_own_choice_and_draws_a_souvenir():
    scene = Scene("a f").give(1, (1, 2, 0), "red", heart=True).turn(1, "ember", "pad one yellow")
    assert (scene.offered("GIVE_UP"), scene.asked("GIVE_UP")) == ([{"red", "yellow", "heart"}], [1])
    assert scene["treasures"] == [{"yellow": 1}, {"red": 1, "yellow": 1, "heart": 1}]
    assert (scene.down(), list(map(len, scene["souvenirs"]))) == ([1], [0, 1])


def test_the_heart_counts_as_a_treasure_and_a_snapshot_does_not():
    assert Scene("a f").give(1, heart=True).turn(1, "cataclysm", "pad").holds(0) == {"heart": 1}
    scene = Scene("a f").give(1, snapshots="red").turn(1, "cataclysm", "pad")
    assert (scene["snapshots"], len(scene["souvenirs"][1])) == ([{}, {"red": 1}], 1)


@pytest.mark.parametrize("treasure", ["red", "heart"])
def test_felled_by_their_own_marble_a_player_loses_it_to_the_maw_and_still_draws(treasure):
    scene = Scene("f -").give(0, (1, 0, 0), heart=True).turn(1, "cataclysm", f"g {treasure}")
    assert (scene["maw"], scene.holds(0).total(), len(scene["souvenirs"][0])) == (
        {treasure: 1, "penny": 1},
        1,
        1,
    )


def test_a_pawn_already_down_loses_nothing_more():
    scene = Scene("a f", changes={"scar_fireballs": 3}).give(1, (3, 0, 0)).turn(1, "cataclysm", "pad")
    assert (scene.holds(1), len(scene["souvenirs"][1])) == ({"red": 2}, 1)


def test_the_chance_of_a_knock_down_depends_on_the_space_and_a_cave_is_safe():
    assert Scene("a f bridge", changes={"odds.knock_down.path": 0.0}).turn(1, "cataclysm", "pad").down() == [
        2
    ]
    assert Scene("a cave2").turn(1, "ember", "pad two").down() == []


@pytest.mark.parametrize(("start", "landings"), [("g", {"g", "f", "e"}), ("d", {"d", "c"})])
def test_a_pawn_is_swept_no_further_than_the_carry_or_the_lanes_end(start, landings):
    scene = Scene(f"a {start}", changes=always("off_path") | {"odds.carry": 2}).turn(1, "cataclysm", "pad")
    assert scene.offered("LANDING") == [landings]


def test_a_shield_keeps_a_pawn_standing():
    scene = Scene("a f").give(1, (2, 0, 0), souvenirs="shield").turn(1, "cataclysm", "pad use")
    assert (scene.asked("USE_SHIELD"), scene.down()) == ([1], [])
    assert (scene.holds(1), scene["souvenirs"][1]) == ({"red": 2}, set())


def test_each_extra_theft_takes_another_treasure_from_a_rival():
    scene = Scene("a f").give(0, souvenirs="extra-theft extra-theft").give(1, (4, 0, 0))
    assert scene.turn(1, "cataclysm", "pad use use")["treasures"] == [{"red": 3}, {"red": 1}]


def test_an_empty_souvenir_deck_is_reshuffled_and_none_is_drawn_if_all_are_held():
    scene = Scene("a -", changes={"souvenirs": [{"name": "stick", "effect": "extra-move"}]})
    assert scene.turn(1, "souvenir", "pad").turn(1, "souvenir")["souvenirs"] == [{0}, set()]
    assert scene.turn(1, script="use").turn(1, "souvenir")["souvenirs"] == [set(), {0}]
