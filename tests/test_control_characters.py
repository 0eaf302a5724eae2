"""Control characters in users' text are written out, wherever that text goes."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

import islandsim

NAME = "a\x1b[2J\x07\x9b\u202e\uffffz"
SHOWN = r"a\x1b[2J\x07\x9b\u202e\uffffz"


def is_safe(text):
    return text.replace("\n", "").replace("\t", "").isprintable()


def check_report(folder):
    for path in Path(folder).rglob("*"):
        if path.suffix in (".html", ".csv", ".svg"):
            assert is_safe(path.read_text("utf-8").replace("\N{NO-BREAK SPACE}", "")), path
    assert [ElementTree.parse(path) for path in Path(folder).rglob("*.svg")]
    assert SHOWN in Path(folder, "report.html").read_text("utf-8")


@pytest.fixture
def rules(command):
    Path("mine.toml").write_text(f"[starting_level]\n{json.dumps(NAME.lower())} = 2")
    return "mine.toml"


@pytest.mark.parametrize(
    "words", [("simulate",), ("simulate", "--format=csv"), ("simulate", "--difficulty=?")]
)
def test_a_levels_name_in_the_terminal(command, rules, words):
    done = command.run(*words, "--rules", rules, "--games=1", "--policy=passive")
    assert SHOWN.lower() in done.stdout + done.stderr
    assert is_safe(done.stdout + done.stderr)


def test_a_levels_name_in_python(rules):
    result = islandsim.simulate(rules=rules, games=1, policy="passive")
    assert NAME.lower() in set(result.rows["difficulty"])
    assert all(map(is_safe, (str(result), result._repr_html_(), result.to_csv(), result.to_json())))
    with pytest.raises(islandsim.InputError) as refusal:
        islandsim.simulate(rules=rules, difficulty="?")
    assert SHOWN.lower() in str(refusal.value)


@pytest.mark.slow
def test_a_logs_text_in_a_report(command):
    text = f"group,difficulty,players,result,{NAME}\n{NAME},novice,2,won\nb,novice,2,lost"
    Path("plays.csv").write_text(text, "utf-8")
    printed = command.output(
        "calibrate", "plays.csv", "--games=1", "--policy=passive", "--report", "--save=s"
    )
    assert is_safe(printed)
    table = printed.split("\n\n")[1].split("\n")
    assert (table[1].startswith(SHOWN), len(set(map(len, table)))) == (True, 1)
    check_report("s")
