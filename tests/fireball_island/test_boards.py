"""Board files: refusing bad ones, drawing them, and playing on a designer's own."""

import shlex
from copy import deepcopy
from pathlib import Path

import pytest
import tomlkit
from fireball_scenes import BOARD
from matplotlib.image import imread

RUN = shlex.split("simulate fireball-island --lineup random,random --difficulty calm --games 20 --seed 1")


def board_file(place="name", value="mine"):
    board = section = deepcopy(BOARD)
    *parents, key = place.split(".")
    for parent in parents:
        section = section[parent]
    section[key] = value
    Path("mine.toml").write_text(tomlkit.dumps(board))
    return "mine.toml"


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("spaces.lost", {"at": [0, 0]}, "spaces.lost: It cannot be reached"),
        ("lanes.low.then", {"main": 1.0}, "It loops ("),
        ("lanes.low.over", ["a", "b", "a"], "lanes.low: It loops over a"),
        ("lanes.low.over", ["brige"], "lanes.low.over: Unknown space 'brige'. Did you mean 'bridge'?"),
        ("lanes.main.tree", "oak", "lanes.main.tree: Unknown tree"),
        ("embers.one.lanes", {"main": 0.5, "sea": 0.4}, "embers.one.lanes: The odds sum to 0.9"),
        ("trees.palm.facings.open", {}, "trees.palm.facings.open: The odds sum to 0"),
        ("spaces.cave2.slab", 2, "Nothing can lie on a cave"),
        ("spaces.cave2.cave", 3, "There is no cave 2"),
        ("spaces.cave2.token", True, "Nothing can lie on a cave"),
        ("spaces.a.terrain", "helipad", "Mark one space as the helipad; there are: pad, a"),
        ("spaces.top.heart", False, "Mark one space as the Heart"),
        ("spaces.a.tokn", True, "spaces.a: Unknown key 'tokn'. Did you mean 'token'?"),
        (
            "paths",
            [[one, other] for one in "abcdefg" for other in "abcdefg" if one < other] + BOARD["paths"],
            "neighbours",
        ),
        (
            "paths",
            [[one, other] for one in "acefg" for other in "acefg" if one < other] + BOARD["paths"],
            "too many routes",
        ),
        ("format_version", 3, "Upgrade islandsim"),
    ],
)
def test_a_bad_board_is_refused_with_the_place_and_the_cause(command, place, value, message):
    assert message in command.refusal("board", board_file(place, value))
    assert message in command.refusal(*RUN, "--set", "board=mine.toml")


def test_a_copied_board_plays_as_the_shipped_one(command):
    Path("mine").mkdir()
    command.output("board", "ridge", "--out", "mine/copy.toml")
    Path("mine/rules.toml").write_text('game = "fireball-island"\nboard = "copy.toml"\n')
    copied, shipped = (
        command.json(*RUN, *rules) for rules in (("--rules", "mine/rules.toml"), ("--set", "board=ridge"))
    )
    assert copied["tables"] == shipped["tables"] != command.json(*RUN)["tables"]
    assert (copied["rows"][0]["layout"], copied["rows"][0]["changes"]) == ("ridge", "board=ridge")


def test_an_edited_copy_does_not_pass_for_the_shipped_board(command):
    command.output("board", "--out", "mine.toml")
    Path("mine.toml").write_text(Path("mine.toml").read_text().replace(", slab = 2", "", 1))
    assert (
        command.json(*RUN, "--set", "board=mine.toml", "--set", "odds.marble_stops=.4")["rows"][0]["layout"]
        == "mine.toml"
    )


def test_every_result_says_that_the_board_is_a_model(command):
    assert "is a model" in command.output(*RUN).splitlines()[-1]
    assert "is a model" in command.json(*RUN)["meta"]["caveat"]
    assert "is a model" in command.run(*RUN, "--format", "csv").stderr
    assert "is a model" not in command.output(*RUN, "--set", f"board={board_file('printed', True)}")


def test_a_drawing_keeps_names_as_text(command):
    command.output("board", board_file("name", r"$\bad{ <b>$"), "--out", "mine.svg")
    assert r"$\bad{ &lt;b&gt;$" in Path("mine.svg").read_text()
    command.output("board", "--out", "crater.png")
    assert imread("crater.png").std() > 0
    assert "already exists" in command.refusal("board", "--out", "crater.png")
