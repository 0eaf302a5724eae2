"""A folder from someone else runs no code unasked, and leads no write or deletion outside itself."""

import json
import os
import py_compile
import shutil
from pathlib import Path

import numpy as np
import pytest

import islandsim
from islandsim.policies.plugins import local_imports
from islandsim.reports.output_files import write_report_files

EXAMPLES = Path(__file__).parent.parent / "examples"
CELL = ("--difficulty", "normal", "--players", 2, "--seed", 1)
RESUME = ("simulate", "--out", "run", "--resume")
REPLAY = ("replay", "run")
# Each leaves a file behind when it runs.
PLUG_IN = """import tastes
try:
    import extras
except ImportError:
    pass
open("ran", "w").close()
def play(game, move, weight=3):
    return tastes.LIKING * weight
"""
TASTES = "LIKING = 1\n"
INTRUDER = 'open("intruded", "w").close()\n'
STUDY = ("sweep", *CELL, "--vary", "hand_limit=4..5", "--games", 5)


def edit(path, change):
    data = json.loads(Path(path).read_text())
    change(data)
    Path(path).write_text(json.dumps(data))


@pytest.fixture
def run(command, monkeypatch):
    """A run of a plug-in that this user has named. Calling it points the run at a copy, as a new process."""
    Path("mine").mkdir()
    Path("mine/p.py").write_text(PLUG_IN)
    Path("mine/tastes.py").write_text(TASTES)
    command.output("simulate", *CELL, "--policy", "mine/p.py", "--games", 1, "--debug", "--out", "run")

    def copy():
        shutil.copytree("mine", "theirs")
        edit("run/manifest.json", lambda data: data["policies"]["p.py:play"].update(built_in="theirs/p.py"))
        Path("ran").unlink()
        monkeypatch.setattr(local_imports, "_loaded", {})

    return copy


@pytest.mark.slow
@pytest.mark.parametrize("words", [RESUME, REPLAY])
def test_code_that_was_never_named_needs_the_flag_each_time(command, run, trusted_folder, words):
    run()
    shutil.rmtree(trusted_folder)
    message = command.refusal(*words)
    assert ("p.py" in message, "--trust-code" in message, Path("ran").exists()) == (True, True, False)
    command.output(*words, "--trust-code")
    assert Path("ran").exists()
    assert "--trust-code" in command.refusal(*words)


def test_named_code_is_known_by_its_content_wherever_it_lies(command, run):
    run()
    command.output(*RESUME, "--debug")
    assert Path("ran").exists()


@pytest.mark.parametrize("name", ["p.py", "tastes.py"])
def test_a_changed_file_stops_it_before_anything_runs(command, run, name):
    run()
    Path("theirs", name).write_text(INTRUDER + Path("theirs", name).read_text())
    assert "--trust-code" in command.refusal(*RESUME)
    assert not Path("ran").exists() and not Path("intruded").exists()


@pytest.mark.parametrize("name", ["extras.py", "tastes/__init__.py"])
def test_a_new_file_that_an_import_would_find_is_refused(command, run, name):
    run()
    Path("theirs", name).parent.mkdir(exist_ok=True)
    Path("theirs", name).write_text(INTRUDER)
    assert Path(name).name in command.refusal(*RESUME)
    assert not Path("intruded").exists()


def test_bytecode_beside_a_named_file_is_not_run_in_its_place(command, run):
    run()
    Path("theirs/tastes.py").write_text(INTRUDER + TASTES)
    py_compile.compile("theirs/tastes.py", invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    Path("theirs/tastes.py").write_text(TASTES)
    command.output(*RESUME, "--debug")
    assert not Path("intruded").exists()


def test_a_damaged_record_vouches_for_nothing_until_the_code_is_named_again(command, run, trusted_folder):
    (record,) = trusted_folder.iterdir()
    record.write_bytes(b"\0" * 10)
    with pytest.raises(islandsim.InputError, match="`trust_code=True`"):
        islandsim.find_example("run")
    shutil.move("mine", "moved")
    command.output(*RESUME, "--debug", "--policy", "moved/p.py")
    command.output(*RESUME, "--debug")


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data["grid"].update(policy=["p.py"]),
        lambda data: data["grid"].update(policy=["w.toml"]),
        lambda data: data["grid"].update(lineup=["greedy", "p.py"]),
        lambda data: data.update(policies={}, grid={"policy": ["p.py"]}),
        lambda data: data["policies"].update({"p.py@0.5": data["policies"]["greedy"]}),
        lambda data: data["policies"]["greedy"].update(built_in="w.toml"),
    ],
)
def test_no_other_part_of_a_manifest_can_name_code(command, change):
    command.output("simulate", *CELL, "--games", 1, "--out", "run")
    Path("p.py").write_text(INTRUDER)
    Path("w.toml").write_text('game = "forbidden-island"\npolicy = "p.py"\n[weights]\n')
    edit("run/manifest.json", change)
    assert command.refusal(*RESUME) and command.refusal(*REPLAY)
    assert not Path("intruded").exists()


def test_a_training_checkpoint_is_never_unpickled(command):
    class Intruder:
        def __reduce__(self):
            return open, ("intruded", "w")

    np.savez("w.progress.npz", format_version=1, seed=np.array([Intruder()]))
    assert "is damaged" in command.refusal("train", "--out", "w.toml", "--resume")
    assert not Path("intruded").exists()


@pytest.mark.parametrize(
    "words",
    [
        ("simulate",),
        ("replay", "--seed", 1),
        ("train", "--out", "new.toml"),
        ("bench",),
        ("advise", EXAMPLES / "position.toml"),
        ("compare", "--with", "hand_limit=6"),
        ("sweep", "--vary", "hand_limit=4..5"),
        ("sensitivity",),
        ("tune", "--target", 50),
        ("calibrate", EXAMPLES / "synthetic-plays.csv"),
    ],
    ids=lambda words: words[0],
)
def test_a_weights_file_says_which_code_it_runs_before_it_does(command, words):
    Path("p.py").write_text("raise ValueError('stop here')")
    Path("w.toml").write_text('game = "forbidden-island"\npolicy = "p.py:play"\n[weights]\n')
    notices = command.run(*words, "--policy", "w.toml").stderr
    assert notices.index("w.toml runs the Python file 'p.py'") < notices.index("stop here")


@pytest.fixture
def outside(command):
    """A folder whose files have the names that islandsim writes. No test may change it."""
    folder = Path("outside").absolute()
    folder.mkdir()
    names = ("old.png", "old.csv", "part-000000.parquet", "tallies.parquet", ".x.islandsim-draft", "file")
    for name in names:
        (folder / name).write_text("mine")
    yield folder
    assert {path.name: path.read_text() for path in folder.iterdir()} == dict.fromkeys(names, "mine")


@pytest.mark.parametrize("name", ["games", ".lock", ".replacement", ".replacement/games"])
@pytest.mark.parametrize("flag", ["--resume", "--overwrite"])
def test_a_link_in_a_run_is_refused(command, outside, name, flag):
    command.output("simulate", *CELL, "--games", 5, "--out", "run")
    Path("run", name).parent.mkdir(exist_ok=True)
    Path("run", name).symlink_to(outside / "file" if name == ".lock" else outside)
    assert "is a link" in command.refusal("simulate", *CELL, "--games", 9, "--out", "run", flag)


def test_a_linked_file_is_replaced_and_its_target_is_left(command, outside):
    command.output("simulate", *CELL, "--games", 5, "--out", "run")
    command.output(*STUDY, "--save", "study")
    for name in ("run/tallies.parquet", "study/study.json"):
        Path(name).unlink()
        Path(name).symlink_to(outside / "file")
    Path(f"study/.study.json.{os.getpid()}.islandsim-draft").symlink_to(outside / "file")
    command.output("simulate", *CELL, "--games", 9, "--out", "run", "--overwrite")
    command.output(*STUDY, "--save", "study", "--overwrite")
    assert (islandsim.load("run").meta["games"], islandsim.load_study("study").meta["games"]) == (9, 10)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["charts", "tables"])
def test_a_report_neither_writes_nor_deletes_through_a_link(command, outside, name):
    command.output(*STUDY, "--save", "study")
    command.output("simulate", *CELL, "--games", 5, "--out", "run")
    for folder in ("study", "run"):
        Path(folder, name).symlink_to(outside)
        Path(folder, ".report-files").write_text("charts/old.png\ntables/old.csv\n../outside/file")
    assert "is a link" in command.refusal("report", "study", "--overwrite")
    command.output(*STUDY, "--save", "study", "--overwrite")
    command.output("simulate", *CELL, "--games", 5, "--out", "run", "--overwrite")


def test_a_name_that_climbs_out_of_a_report_is_refused(outside):
    with pytest.raises(islandsim.InputError, match="only inside"):
        write_report_files(Path("report"), {"tables/../../outside/old.csv": b""}, overwrite=True)
