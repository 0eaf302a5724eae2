"""Files that are endless, deep or huge are refused before they can fill the memory."""

import json
import tracemalloc
from pathlib import Path

import pytest

import islandsim
from islandsim.simulator.config import readers
from islandsim.simulator.forbidden_island.position import Position
from islandsim.studies.calibrate import exports, log_files, plays, sheets, study

HEADINGS = "difficulty,players,result,quantity,group,rules\n"
ENDLESS_TOML = {
    "key": (lambda: "a." * 40_000 + "a = 1", "dots"),
    "quoted key": (lambda: '"a,".' * 20_000 + "a = 1", "dots"),
    "inline key": (lambda: "a = {" + "b." * 900 + "b = 1}", "dots"),
    "many keys": (lambda: "".join(f"k{n}{'.a' * 150} = 1\n" for n in range(1000)), "50,000 values"),
    "deep": (lambda: "a." * 50 + "a = 1", "too deeply"),
    "number": (lambda: "hand_limit = 0x" + "f" * 5000, "endless number"),
    "size": (lambda: "#" * (readers.MAX_TOML_BYTES + 1), "larger than 4 MB"),
}
HUGE_LOGS = {
    "json": (lambda: '{"plays": [' + "0," * readers.JSON_VALUES.most, "4,000,000 values"),
    "comment": (
        lambda: f"<plays><play><comments>{'a ' * exports.MAX_TEXT_LENGTH}</comments></play></plays>",
        "100000 characters",
    ),
    "xml": (lambda: "<a>" * (exports.XML_VALUES.most + 1), "1,000,000 values"),
    "cells": (lambda: HEADINGS + "\n" * sheets.CSV_VALUES.most, "4,000,000 values"),
    "columns": (lambda: "a," * sheets.MAX_COLUMNS, "1,000 columns"),
    "quantity": (lambda: f"{HEADINGS}novice,2,won,{log_files.MAX_PLAYS + 1}", "100,000 plays"),
    "groups": (
        lambda: HEADINGS + "".join(f"novice,2,won,1,{n}\n" for n in range(plays.MAX_GROUPS + 1)),
        "1,000 groups",
    ),
    "rules": (
        lambda: HEADINGS + "".join(f"novice,2,won,1,,{n}\n" for n in range(study.MAX_RULE_SETS + 1)),
        "100 rule sets",
    ),
}


@pytest.mark.parametrize("words", [("rules", "check"), ("board",), ("moves",)])
@pytest.mark.parametrize("kind", ENDLESS_TOML)
def test_endless_toml_is_refused(command, words, kind):
    text, cause = ENDLESS_TOML[kind]
    Path("file.toml").write_text(text())
    assert cause in command.refusal(*words, "file.toml")


@pytest.mark.slow
@pytest.mark.parametrize("kind", HUGE_LOGS)
def test_a_huge_log_is_refused(command, kind):
    text, cause = HUGE_LOGS[kind]
    Path("log").write_text(text())
    assert cause in command.refusal("calibrate", "log")


def test_a_huge_file_of_positions_is_refused(command):
    Path("many.json").write_text("0\n" * (readers.MAX_JSON_ITEMS + 1))
    assert "100,000 positions" in command.refusal("moves", "many.json")
    with Path("many.json").open("wb") as file:
        file.truncate(readers.MAX_BYTES + 1)
    assert "larger than 64 MB" in command.refusal("moves", "many.json")


def test_only_the_first_bad_entry_of_a_list_costs_memory():
    data = {"tiles": [], "flood_top": [[0] * 100_000]}
    tracemalloc.start()
    try:
        with pytest.raises(islandsim.InputError, match=r"flood_top\[1\]\[1\]"):
            Position.read(
                data
                | {"water_level": 1, "turn": "pilot", "players": [{"role": "pilot", "at": "Gold Gate"}] * 2}
            )
        assert tracemalloc.get_traced_memory()[1] < 5 * readers.MEGABYTE
    finally:
        tracemalloc.stop()


def test_a_study_whose_rows_would_make_a_huge_table_is_refused(tmp_path):
    saved = json.loads((Path(__file__).parent / "stored" / "study-1" / "study.json").read_text("utf-8"))
    saved["tables"]["wide"] = [{str(number): 0} for number in range(100)]
    (tmp_path / "study.json").write_text(json.dumps(saved))
    with pytest.raises(islandsim.InputError, match="different columns"):
        islandsim.load_study(tmp_path)
