"""The API as a Python user meets it: help(), errors, dicts in place of files, and notebooks."""

import ast
import doctest
import inspect
import json
import re
import shlex
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer

import islandsim
from islandsim.cli import app
from islandsim.simulator.errors import flag

PACKAGE = Path(islandsim.__file__).parent
PUBLIC = {name: getattr(islandsim, name) for name in islandsim.__all__}
FUNCTIONS = {name: value for name, value in PUBLIC.items() if inspect.isfunction(value)}
POSITION = json.loads((PACKAGE / "examples" / "position.json").read_text("utf-8"))
CELL = {"difficulty": "normal", "players": 2, "games": 40, "seed": 1}


@pytest.mark.slow
@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_gives_every_argument_the_result_and_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(FUNCTIONS[name])
    _, parameters, rest = re.split(r"^(?:Parameters|Returns|Yields)\n-+\n", text, flags=re.MULTILINE)
    documented = ", ".join(re.findall(r"^\*?(\w[\w, ]*?) :", parameters, re.MULTILINE)).split(", ")
    assert sorted(documented) == sorted(inspect.signature(FUNCTIONS[name]).parameters)
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(rest, {}, name, None, 0))
    assert (results.failed, results.attempted > 0) == (0, True)


def _nodes_below_the_command_line():
    for folder in ("api", "studies", "runs", "games", "reports", "policies", "simulator"):
        for path in (PACKAGE / folder).rglob("*.py"):
            tree = ast.parse(path.read_text("utf-8"))
            docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
            yield from ((path, node) for node in ast.walk(tree) if node not in docstrings)


def test_no_message_spells_a_flag_and_each_names_a_real_argument():
    spelled, named = [], set()
    for path, node in _nodes_below_the_command_line():
        if (
            isinstance(node, ast.Constant)
            and re.search(r"--[a-z]", str(node.value))
            and path.stem != "errors"
        ):
            spelled.append(f"{path}, line {node.lineno}")
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "arg":
            named |= {node.args[0].value} if isinstance(node.args[0], ast.Constant) else set()
    assert spelled == []
    commands = typer.main.get_command(app).commands.values()
    flags = {name for command in commands for parameter in command.params for name in parameter.opts}
    arguments = {name for function in FUNCTIONS.values() for name in inspect.signature(function).parameters}
    assert len(named) > 20
    assert (named - arguments, set(map(flag, named)) - flags) == (set(), set())


@pytest.mark.parametrize(
    ("arguments", "flags", "in_python", "on_the_command_line"),
    [
        ({"games": 0}, "--games 0", "`games` must be", "--games must be"),
        ({"per_game": True}, "--per-game", "`per_game` act on a saved run", "--per-game act on a saved run"),
        ({"workers": 1, "device": "cuda"}, "--workers 1 --device cuda", "`device='cuda'`", "--device cuda"),
        ({"start": "x", "family": 2}, "--from x --family 2", "`start` is for", "--from is for"),
    ],
)
def test_an_error_names_what_the_caller_typed(command, arguments, flags, in_python, on_the_command_line):
    assert on_the_command_line in command.refusal("simulate", *flags.split())
    with pytest.raises(islandsim.InputError) as error:
        islandsim.simulate(**arguments)
    assert in_python in str(error.value)
    assert "--" not in str(error.value)


def test_rules_in_a_dict_play_like_their_file_and_the_command_repeats_them(command):
    path = PACKAGE / "examples" / "house-rules.toml"
    result = islandsim.simulate(rules=tomllib.loads(path.read_text("utf-8")), **CELL)
    from_file = islandsim.simulate(rules=path, **CELL)
    pd.testing.assert_frame_equal(result.rows.drop(columns="rules"), from_file.rows.drop(columns="rules"))
    assert result.rows["changes"][0]
    assert command.output(*shlex.split(result.command)[1:], "--format", "csv") == result.to_csv()


def test_everything_that_takes_rules_takes_a_dict(tmp_path):
    rules = {"preset": "published", "hand_limit": np.int64(6), "water_meter": (2, 3, 4, 5)}
    described = "published with hand_limit=6;water_meter=[2,3,4,5]"
    plays = PACKAGE / "examples" / "synthetic-plays.csv"
    results = [
        islandsim.sweep(rules=rules, vary={"sandbag_cards": [1]}, **CELL),
        islandsim.sensitivity(rules=rules, **CELL),
        islandsim.tune(rules=rules, target=50, vary="sandbag_cards", **CELL),
        islandsim.compare(rules=[rules, "default"], **CELL),
        islandsim.calibrate(plays, rules=rules, games=5),
        islandsim.advise(POSITION, rules=rules, games=5),
    ]
    assert {result.meta["rules"] for result in results} == {described}
    trained = islandsim.train(
        out=tmp_path / "w.toml", rules=[rules, "default"], generations=1, population=4, **CELL
    )
    assert trained.weights.training["rules"] == ["published", "default"]
    assert (
        islandsim.replay(rules=rules, seed=1, difficulty="normal", players=2).record["rules"]["hand_limit"]
        == 6
    )


def test_a_position_in_a_dict_is_the_same_as_in_its_file(tmp_path):
    path = PACKAGE / "examples" / "position.json"
    position = POSITION | {
        "tiles": tuple(POSITION["tiles"]),
        "water_level": np.int64(POSITION["water_level"]),
    }
    assert islandsim.legal_moves(position) == islandsim.legal_moves(path)
    saved = islandsim.simulate(start=position, games=20, seed=1, out=tmp_path)
    assert "--from POSITION" in saved.command
    resumed = islandsim.simulate(games=40, out=tmp_path, resume=True)
    assert resumed.to_csv() == islandsim.simulate(start=path, games=40, seed=1).to_csv()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: islandsim.simulate(rules={"hand_limt": 6}), "Did you mean 'hand_limit'"),
        (lambda: islandsim.simulate(rules={3: 6}), "Unknown setting '3'"),
        (lambda: islandsim.simulate(rules={"game": "fireball-island"}), "These rules are for"),
        (lambda: islandsim.simulate(rules=["default"]), "`rules` should be a preset, a rules file or a dict"),
        (lambda: islandsim.legal_moves(POSITION | {"turn": "pirate"}), "The position: turn: Unknown role"),
        (lambda: islandsim.advise(7), "should be a file or a dict"),
        (lambda: next(islandsim.replay_file({"events": []})), "The record: start is missing"),
    ],
)
def test_a_wrong_dict_is_bad_input(call, message):
    with pytest.raises(islandsim.InputError, match=message):
        call()


def test_results_have_short_reprs_print_in_full_and_show_as_escaped_html(tmp_path):
    changes = {"starting_level": {"<b>$x$": 2}}
    cell = {"difficulty": "<b>$x$", "players": 2, "seed": 1, "changes": changes}
    replay = islandsim.replay(**cell)
    escaped = [
        islandsim.simulate(games=5, **cell),
        islandsim.compare(policy="greedy,random", games=5, **cell),
    ]
    tables = [
        *escaped,
        islandsim.simulate("fireball-island", players=2, games=2),
        islandsim.advise(POSITION, games=5),
        islandsim.train(out=tmp_path / "w.toml", generations=1, population=4, games=1, **cell),
    ]
    assert [result for result in (*tables, replay) if len(repr(result)) > 160 or "\n" in repr(result)] == []
    assert [str(result) for result in (*tables, replay)] == [*(one.to_text() for one in tables), replay.text]
    assert all("<table" in result._repr_html_() for result in tables)
    assert replay.text.splitlines()[-1].strip().split()[-1] in replay._repr_html_()
    assert all("&lt;b&gt;$x$" in one._repr_html_() and "<b>$" not in one._repr_html_() for one in escaped)
