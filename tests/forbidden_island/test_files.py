"""`moves` and `replay` on positions and game records."""

import json
import re
from pathlib import Path

import pytest
from forbidden_scenes import TILE, position_data

CELL = ("--seed", 3, "--difficulty", "normal", "--players", 3)


def write_json(value, name="in.json"):
    Path(name).write_text(json.dumps(value))
    return name


def test_moves_prints_a_list_for_each_line(command):
    lines = [position_data("diver a1", actions_left=0), position_data("diver a1", sunk="a1")]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    printed = command.output("moves", "in.jsonl", "--format", "json").splitlines()
    swims = sorted(f"swim diver {TILE[place]}" for place in ("a2", "b1"))
    assert list(map(json.loads, printed)) == [["pass"], swims]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_encoding_spacing_and_case_do_not_change_a_position(command, encoding):
    data = position_data("pilot f2 fire", flooded="f2")
    text = (
        json.dumps(data | {"water_level": 1.0}, indent="\N{NO-BREAK SPACE}")
        .replace("Fool's Landing", "FOOLS\u2019 landing")
        .replace("pilot", "Pilot")
    )
    Path("typed.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert command.json("moves", "typed.json") == command.json("moves", write_json(data))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": 2, "novelty": 1}, "Upgrade islandsim"),
        ({"water_level": 11}, "water_level is 11"),
        ({"water_level": "high"}, "water_level: It should be a valid integer"),
        ({"turn": "explorer"}, "not playing"),
        ({"floded": []}, "Did you mean 'flooded'?"),
        ({"flooded": ["Gold Gat"]}, "Did you mean 'Gold Gate'?"),
        ({"flooded": ["Gold Gate"], "sunk": ["Gold Gate"]}, "occurs twice"),
        ({"tiles": list(TILE.values())[1:]}, "tiles lacks Temple of the Sun"),
        ({"sunk": ["Shoal 1"]}, "not on an island of 24"),
        ({"treasure_discard": ["sandbags"] * 3}, "3 sandbags cards, but the game has 2"),
        ({"phase": "treasure", "draws_left": 3}, "draws_left is 3"),
        ({"players": [{"role": "diver", "at": "Gold Gate"}] * 2}, "Two players are the diver"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(command, changes, cause):
    message = command.refusal("moves", write_json(position_data("diver a1") | changes))
    assert cause in message
    assert "in.json, line 1" in message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b'{"tiles": [', "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"\0\1\2", "not a text"),
        ('{"turn": "pilot\u2019s"}'.encode("cp1252"), "Save it as UTF-8"),
        (b"7", "named keys"),
    ],
    ids=range(6),
)
def test_a_damaged_file_is_refused_with_the_reason(command, content, cause):
    Path("in.json").write_bytes(content)
    assert cause in command.refusal("moves", "in.json")


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ("draw fire", "awaits an action by the diver"),
        ("move Gold Gate", "Possible: move"),
        ("swim pilot Gold Gate", "The pilot is not in this game"),
        ("give messenger", "Write it as: give ROLE CARD"),
        ("end now", "Write it as: end"),
        ("moev Gold Gate", "Did you mean 'move'?"),
    ],
)
def test_an_impossible_event_is_refused_with_its_line_and_the_reason(command, event, cause):
    records = [{"start": position_data("diver a1"), "events": events} for events in (["end"], [event])]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, records)))
    message = command.refusal("replay", "--file", "in.jsonl")
    assert f"line 2: event 1, '{event}'" in message
    assert cause in message


def test_a_written_record_replays_under_its_own_rules(command):
    rules = ("--rules", "published", "--set", "actions_per_turn=5", "--set", "layout=coral-reef")
    narration = command.output("replay", *CELL, *rules, "--game-number", 7, "--out", "game.json")
    assert command.output("replay", "--file", "game.json") == narration
    assert "Turn 2: " in narration
    assert "actions_left is 5" in command.refusal("replay", "--file", "game.json", "--rules", "published")


def test_every_tile_on_the_map_has_the_same_width(command):
    narration = command.output("replay", *CELL)
    first_map = narration.partition("\n\n")[2].partition("Turn 1:")[0]
    tiles = re.findall(r"[\[~]([A-Za-z ]+)[\]~]", first_map)
    assert len(tiles) == 24
    assert {len(tile) for tile in tiles} == {10}
    assert max(map(len, narration.splitlines())) <= 79


def test_a_record_is_overwritten_only_on_request(command):
    Path("game.json").write_text("mine")
    assert "--overwrite" in command.refusal("replay", *CELL, "--out", "game.json")
    assert Path("game.json").read_text() == "mine"
    command.output("replay", *CELL, "--out", "game.json", "--overwrite")
    assert json.loads(Path("game.json").read_text())["format_version"] == 1


def test_replay_shows_the_games_that_simulate_counted(command):
    endings = [command.json("replay", *CELL, "--game-number", number) for number in range(12)]
    row = command.json("simulate", "--seed", 3, "--games", 12)["rows"][4]
    assert row["wins"] == sum(end["outcome"] == "won" for end in endings)
    assert row["mean_turns"] == pytest.approx(sum(end["position"]["turn_number"] for end in endings) / 12)


def test_replay_asks_for_what_is_missing(command):
    assert "--seed" in command.refusal("replay")
    assert "Choose one --players" in command.refusal("replay", "--seed", 1, "--difficulty", "normal")
