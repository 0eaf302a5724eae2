"""The pieces of the shipped boards, and the deal."""

from collections import Counter

import pytest
from fireball_kernels import PLAIN, KernelGame
from fireball_reference import COLOURS, HELICOPTER
from fireball_scenes import BOARD, marked
from scipy.stats import chisquare

from islandsim.simulator.config.settings import load_rule_set
from islandsim.simulator.fireball_island.board import SHIPPED_BOARDS
from islandsim.simulator.fireball_island.settings import Settings

shipped = pytest.mark.parametrize("board", SHIPPED_BOARDS)


def dealt(changes=None, players=4, preset="default"):
    return KernelGame(PLAIN, load_rule_set(Settings, preset, changes).settings, "normal", players, 0)


@shipped
def test_there_are_two_bridges_a_ladder_seven_trees_and_six_embers_in_one_of_three_regions(board):
    board = dealt({"board": board}).settings.board
    assert [len(board.spaces_of(terrain)) for terrain in ("bridge", "ladder")] == [2, 1]
    assert (len(board.trees), len(board.embers)) == (7, 6)
    assert len({space.region for space in board.spaces.values()}) == 3
    assert len({board.spaces[ember.space].region for ember in board.embers.values()}) == 1


@shipped
def test_each_region_has_two_snapshot_spaces_of_its_own_colour_with_two_cards_each(board):
    game = dealt({"board": board})
    left, spaces = game.summary()["snapshots_left"], game.settings.board.spaces
    assert list(left.values()) == [2] * 6
    kinds = Counter((spaces[name].region, spaces[name].snapshot) for name in left)
    assert list(kinds.values()) == [2] * 3
    assert [len(set(names)) for names in zip(*kinds, strict=True)] == [3, 3]


@shipped
def test_twelve_tokens_of_each_colour_are_dealt_onto_slabs_that_hold_several(board):
    slabs = dealt({"board": board}).summary()["slabs"].values()
    assert sum(slabs, Counter()) == dict.fromkeys(COLOURS, 12)
    assert min(slab.total() for slab in slabs) > 1


@pytest.mark.parametrize("preset", Settings.presets)
def test_the_pieces_start_in_their_places_and_the_first_seat_starts(preset):
    game = dealt(preset=preset)
    start = game.summary()
    assert (game.kind, start["turn"], start["places"]) == ("CARD", (1, 0), [HELICOPTER] * 4)
    assert (start["fireballs"], start["heart_is_in_place"], start["maw"]) == ((1, 3, 0), True, {"penny": 1})
    assert start["facings"] == {piece: facings[0] for piece, facings in game.pieces}


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_each_player_gets_two_of_30_action_cards_and_one_of_12_souvenirs(players):
    game = dealt(players=players)
    assert (len(game.settings.action_deck), len(game.settings.souvenir_deck)) == (30, 12)
    for deck, each in (("cards", 2), ("souvenirs", 1)):
        hands = game.summary()[deck]
        assert (list(map(len, hands)), len(set().union(*hands))) == ([each] * players, each * players)


@pytest.mark.parametrize(("extra", "held"), [([0, 0, 1, 2], [1, 1, 2, 3]), ([9, 9], [10, 2, 0, 0])])
def test_seats_get_their_extra_souvenirs_while_the_deck_lasts(extra, held):
    assert list(map(len, dealt({"souvenirs_by_seat": extra}).summary()["souvenirs"])) == held


def test_tokens_left_over_from_the_deal_lie_in_the_maw_with_the_penny():
    start = dealt({"board": BOARD}).summary()
    assert sum(start["slabs"].values(), start["maw"]) == dict.fromkeys(COLOURS, 12) | {"penny": 1}
    assert start["maw"].total() == 36 - 2 + 1


def test_tokens_are_dealt_at_random_and_so_are_the_gaps_if_there_are_too_few():
    game, found = dealt(marked(b={"slab": 2}, c={"slab": 4}) | {"tokens_per_colour": 1}), Counter()
    for number in range(300):
        game.deal(number)
        found.update((name, colour) for name, slab in game.summary()["slabs"].items() for colour in slab)
    counts = [found[slab, colour] for slab in "bc" for colour in COLOURS]
    assert chisquare(counts, [100] * 3 + [200] * 3).pvalue > 1e-4
