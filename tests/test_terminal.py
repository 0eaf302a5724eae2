"""The command among closed streams, other encodings and odd names."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import islandsim
from islandsim.simulator.config import names

CELL = ("--difficulty", "normal", "--players", "3", "--seed", "1")
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
posix = pytest.mark.skipif(
    os.name != "posix", reason="It needs file descriptors and locales as POSIX has them."
)


def run(command, *words, environment=None, **streams):
    usual = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([*command.process, *words], env=usual | (environment or {}), check=False, **streams)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@posix
@pytest.mark.parametrize("words", [("--version",), ("rules", "show")])
def test_a_closed_pipe_ends_it_quietly(command, closed_pipe, words):
    done = run(command, *words, stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.slow
def test_a_closed_pipe_does_not_lose_a_study(command, closed_pipe):
    run(command, "compare", "--with", "hand_limit=6", *CELL, "--games=9", "--save=kept", stdout=closed_pipe)
    assert len(islandsim.load_study("kept").rows) == 2


@pytest.mark.slow
@posix
def test_with_standard_error_closed_progress_and_errors_go_nowhere(command):
    closing = {"preexec_fn": lambda: os.close(2)}
    assert b"60,000" in run(command, "simulate", *CELL, "--games=60000", "--workers=1", **closing).stdout
    refused = run(command, "simulate", "--players=9", **closing)
    assert (refused.returncode, refused.stdout) == (2, b"")


@pytest.mark.slow
def test_redirected_output_is_utf_8_whatever_the_systems_encoding(command):
    Path("規則.toml").write_text("hand_limit = 6")
    words = "simulate", *CELL, "--games=5", "--rules=規則.toml", "--format=csv"
    assert "規則.toml" in run(command, *words, environment={"PYTHONIOENCODING": "cp1252"}).stdout.decode()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere file names are always Unicode.")
def test_a_name_that_the_system_cannot_spell_is_refused_with_the_cure(command):
    done = run(command, "simulate", "--rules=règles.toml", environment=ASCII)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"PYTHONUTF8=1" in done.stderr


def test_a_tilde_that_names_no_user_is_part_of_the_name(command):
    Path("~$house.toml").write_text("hand_limit = 6")
    assert "No faults" in command.output("rules", "check", "~$house.toml")


def test_a_folder_with_only_a_systems_litter_is_empty(command):
    for folder, words in (("run", ["simulate"]), ("study", ["sweep", "--vary=hand_limit=4..5"])):
        Path(folder).mkdir()
        Path(folder, ".DS_Store").touch()
        assert command.output(*words, *CELL, "--games=5", "--out", folder)


def test_what_looks_like_a_list_but_is_none_is_pointed_out(command):
    assert "compare --rules" in command.refusal("simulate", "--rules", "default,published")


def test_printed_commands_are_quoted_for_the_systems_shell(monkeypatch):
    words = ["--policy", r"My Games\mine.py"]
    for system, quote in (("nt", '"'), ("posix", "'")):
        monkeypatch.setattr(names, "os", SimpleNamespace(name=system))
        assert names.command_line(words) == rf"islandsim --policy {quote}My Games\mine.py{quote}"
