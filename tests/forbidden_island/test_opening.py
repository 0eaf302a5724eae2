"""Set-up, and probabilities worked out on paper."""

from collections import Counter
from math import comb

import pytest
from scipy.stats import binomtest, chisquare

from islandsim.api.replay import replay
from islandsim.api.simulate import simulate
from islandsim.simulator.forbidden_island.layouts import LAYOUTS
from islandsim.simulator.forbidden_island.pieces import ROLES, TILES

CELL = {"seed": 1, "difficulty": "normal", "players": 4, "policy": "passive"}
SIGNIFICANCE_LEVEL = 1e-4


def start(**changes):
    """The opening position of one simulated game."""
    return replay(**CELL | changes).record["start"]


@pytest.fixture(scope="module")
def starts():
    return [
        start(game_number=number, roles="pilot", players=3, changes={"max_turns": 1}) for number in range(400)
    ]


def test_set_up_follows_the_rulebook(starts):
    tiles = ["Iron Gate", "Bronze Gate", "Copper Gate", "Silver Gate", "Gold Gate", "Fool's Landing"]
    starting_tile = dict(zip(ROLES, tiles, strict=True))
    for opening in starts:
        assert len(opening["flooded"]) == 6
        assert opening["flood_discard"] == opening["flooded"]
        assert opening["turn"] == opening["players"][0]["role"]
        assert len({player["role"] for player in opening["players"]}) == 3
        for player in opening["players"]:
            assert (player["at"], len(player["hand"])) == (starting_tile[player["role"]], 2)
            assert "waters-rise" not in player["hand"]


def test_seats_teams_and_tiles_are_drawn_evenly(starts):
    teams = [[player["role"] for player in opening["players"]] for opening in starts]
    seats = Counter(team.index("pilot") for team in teams)
    partners = Counter(frozenset(team) for team in teams)
    landings = Counter(opening["tiles"].index("Fool's Landing") for opening in starts)
    for counts, kinds in ((seats, 3), (partners, 10), (landings, 24)):
        assert len(counts) == kinds
        assert chisquare(list(counts.values())).pvalue > SIGNIFICANCE_LEVEL


@pytest.mark.parametrize(
    ("difficulty", "level"), [("novice", 1), ("normal", 2), ("Elite", 3), ("legendary", 4), ("mine", 7)]
)
def test_each_difficulty_starts_at_its_water_level(difficulty, level):
    assert start(difficulty=difficulty, changes={"starting_level.mine": 7})["water_level"] == level


def test_the_deck_and_the_deal_follow_the_settings():
    deck = {"cards_per_treasure": 2, "helicopter_cards": 1, "sandbag_cards": 3, "waters_rise_cards": 9}
    opening = start(changes=deck | {"starting_hand": 3, "initial_floods": 11})
    dealt = Counter(card for player in opening["players"] for card in player["hand"])
    assert dealt == {"earth": 2, "ocean": 2, "wind": 2, "fire": 2, "helicopter": 1, "sandbags": 3}
    assert len(opening["flooded"]) == 11


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_has_the_printed_tiles_and_can_be_won(layout):
    assert sorted(start(changes={"layout": layout})["tiles"]) == sorted(TILES[:24])
    result = simulate(difficulty="novice", players=3, games=200, seed=1, changes={"layout": layout})
    assert result.rows["wins"][0] > 20


def test_own_layouts_drop_plain_tiles_or_add_shoals():
    small = start(changes={"layout": "#####/#####/#####"})["tiles"]
    assert "Breakers Bridge" in small
    assert "Cliffs of Abandon" not in small
    assert {"Shoal 1", "Shoal 2", "Watchtower"} < set(start(changes={"layout": "#" * 26})["tiles"])


def first_turn(**changes):
    """The results of many games that stop after one turn."""
    return simulate(**CELL, games=400_000, changes={"max_turns": 1} | changes).rows.iloc[0]


def test_the_chance_of_the_skull_in_the_first_turn():
    # Four players hold 8 cards, so two are drawn from 20, of which 3 are Waters Rise.
    row = first_turn(water_meter=[0, 0])
    chance = 1 - comb(17, 2) / comb(20, 2)
    assert binomtest(row["lost_water"], row["games"], chance).pvalue > SIGNIFICANCE_LEVEL


def test_the_chance_of_losing_the_landing_in_the_first_turn():
    # It is one of the 6 flooded tiles, the waters rise, and its card is the one drawn of those 6.
    row = first_turn(water_meter=[1] * 9)
    chance = 6 / 24 * (1 - comb(17, 2) / comb(20, 2)) * 1 / 6
    assert binomtest(row["lost_landing"], row["games"], chance).pvalue > SIGNIFICANCE_LEVEL
    assert row["lost_landing"] + row["lost_timeout"] == row["games"]
