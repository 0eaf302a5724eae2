"""The printed facts, on the shipped boards and on generated ones, and playing one member by itself."""

import hashlib
import json
import shlex
from collections import Counter
from itertools import combinations
from math import atan2, dist, pi
from pathlib import Path
from statistics import fmean

import pytest

from islandsim.simulator.config.settings import load_rule_set
from islandsim.simulator.fireball_island.board import SEA, SHIPPED_BOARDS, read_board, steps_from
from islandsim.simulator.fireball_island.family import GENERATORS, member_name
from islandsim.simulator.fireball_island.settings import Settings

MEMBERS = [member_name(number) for number in range(1, 41)]
RUN = shlex.split("simulate fireball-island --lineup random,random --difficulty calm --games 20 --seed 1")


def settings_of(name):
    changes = {"board": name} if name in SHIPPED_BOARDS else dict.fromkeys(GENERATORS, name)
    return load_rule_set(Settings, "published", changes).settings


def check_pieces(board):
    spaces = board.spaces.values()
    regions = {space.region for space in spaces}
    assert len(regions) == 3
    assert None not in regions
    assert len({ember.space for ember in board.embers.values()}) == len(board.embers) == 6
    assert {board.spaces[ember.space].region for ember in board.embers.values()} == {"central"}
    slabs = [space.slab_size for space in spaces if space.slab_size]
    assert sum(slabs) == 36
    assert min(slabs) > 1
    assert (len(board.spaces_of("bridge")), len(board.spaces_of("ladder"))) == (2, 1)
    snapshots = Counter((space.region, space.snapshot) for space in spaces if space.snapshot)
    assert list(snapshots.values()) == [2, 2, 2]
    assert [len(set(names)) for names in zip(*snapshots, strict=True)] == [3, 3]
    assert {space.cave for space in spaces} - {None} == {1, 2, 3, 4, 5, 6}


def check_volcano(board):
    (helipad,) = board.spaces_of("helipad")
    x, y = board.vul_kar.at
    heart = next(space for space in board.spaces.values() if space.heart)
    assert sum(dist(space.at, (x, y)) < dist(heart.at, (x, y)) for space in board.spaces.values()) <= 3
    compass = ["east", "northeast", "north", "northwest", "west", "southwest", "south", "southeast"]
    bearing = atan2(board.spaces[helipad].at[1] - y, board.spaces[helipad].at[0] - x) * 180 / pi
    facing = 45 * compass.index(next(iter(board.vul_kar.facings)))
    assert abs((bearing - facing + 180) % 360 - 180) < 60  # a notch
    assert [next(iter(tree.facings)) for tree in board.trees.values()] == ["roots-in"] * 7
    first_lanes = {lane for odds in board.vul_kar.facings.values() for lane in odds} - {SEA}
    rolled = steps_from("Vul-Kar", board.downhill() | {"Vul-Kar": first_lanes}).keys() - {"Vul-Kar"}
    assert {board.lanes[lane].tree for lane in rolled} >= set(board.trees)  # so every tree matters


def check_printed_facts(name):
    settings = settings_of(name)
    check_pieces(settings.board)
    check_volcano(settings.board)
    assert (len(settings.action_deck), len(settings.souvenir_deck)) == (30, 12)
    shown = Counter(action for card in settings.action_deck for action in card.actions)
    assert shown["rotate"] >= 10
    assert shown["cataclysm"] > 3  # enough to fill the Tracker
    assert not settings.warnings()


@pytest.mark.parametrize("name", [*SHIPPED_BOARDS, *MEMBERS[:12]])
def test_an_island_is_true_to_the_printed_facts(name):
    check_printed_facts(name)


@pytest.mark.slow
def test_every_member_that_a_family_can_have_is_true_to_the_printed_facts():
    for number in range(1, 201):
        check_printed_facts(member_name(number))


def test_the_default_board_has_its_documented_distances():
    board = settings_of("crater").board
    assert (board.steps_to_heart(), board.snapshot_tour()) == (15, 42)


def test_members_differ_in_what_is_assumed():
    members = list(map(settings_of, MEMBERS))
    for measure, least_spread in [
        (lambda one: len(one.board.spaces), 25),
        (lambda one: one.board.steps_to_heart(), 10),
        (lambda one: one.board.snapshot_tour(), 15),
        (lambda one: sum(space.slab > 0 for space in one.board.spaces.values()), 6),
        (lambda one: len(one.board.spaces_of("cave")), 4),
        (lambda one: len(one.board.lanes), 8),
        (lambda one: fmean(card.move for card in one.action_deck), 1.5),
        (lambda one: sum("cataclysm" in card.actions for card in one.action_deck), 4),
        (lambda one: sum(card.effect == "shield" for card in one.souvenir_deck), 3),
    ]:
        values = list(map(measure, members))
        assert max(values) - min(values) >= least_spread


@pytest.mark.parametrize("name", MEMBERS[:12])
def test_no_space_is_drawn_on_another(name):
    spaces = GENERATORS["board"](name).spaces.values()
    assert min(dist(one.at, other.at) for one, other in combinations(spaces, 2)) > 7  # a trail spans 100


def test_a_name_means_the_same_island_everywhere():
    members = [[generate(name) for generate in GENERATORS.values()] for name in MEMBERS[:12]]
    text = json.dumps(members, default=lambda board: board.model_dump(exclude_defaults=True))
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "01951ff3cbc76e85"


def test_a_member_is_copied_out_whole_and_an_edited_copy_loses_its_name(command):
    command.output("board", "Island 3", "--out", "mine.toml")
    assert read_board(Path("mine.toml")) == GENERATORS["board"]("island-3")
    assert settings_of("island-3").board.name == "island-3"
    Path("mine.toml").write_text(Path("mine.toml").read_text().replace("slab = 2", "slab = 3", 1))
    assert load_rule_set(Settings, "default", {"board": "mine.toml"}).settings.board.name == "mine.toml"


def test_a_member_written_as_rules_plays_as_it_does_by_name(command):
    by_name = [word for key in GENERATORS for word in ("--set", f"{key}=island-2")]
    command.output("rules", "show", "fireball-island", *by_name, "--out", "two.toml")
    named, copied = command.json(*RUN, *by_name), command.json(*RUN, "--rules", "two.toml")
    assert named["tables"] == copied["tables"] != command.json(*RUN, *by_name[:2])["tables"]
    assert named["rows"][0]["changes"] == "board=island-2;action_cards=island-2;souvenirs=island-2"
