"""Every study can be stopped, by Ctrl-C or a time limit, and resumed to the same answer."""

import shutil
import signal
import sys
from pathlib import Path

import pandas as pd
import pytest

import islandsim
from islandsim.simulator.runner.backends.pool import ThreadBackend
from islandsim.studies import progress_file, timer

ROOT = Path(__file__).parents[2]
CELL = {"difficulty": "normal", "players": 3, "seed": 1, "workers": 1}
STUDIES = {
    "compare": (islandsim.compare, {**CELL, "variants": {"hand_limit": 6}, "games": 2000}),
    "sweep": (islandsim.sweep, {**CELL, "vary": "hand_limit=4..6", "games": 1500}),
    "sensitivity": (islandsim.sensitivity, {**CELL, "games": 40}),
    "tune": (islandsim.tune, {**CELL, "target": 30, "vary": "hand_limit", "skill": 0.7, "games": 500}),
    "calibrate": (
        islandsim.calibrate,
        {"plays": ROOT / "examples" / "synthetic-plays.csv", "games": 6, "seed": 1, "workers": 1},
    ),
    "family": (
        islandsim.sweep,
        {"game": "fireball-island", "vary": "score.heart=0,7", "family": 2, "games": 8, "seed": 1},
    ),
}


@pytest.fixture(autouse=True)
def usual_ctrl_c():
    """A shell's background jobs ignore Ctrl-C, and the tests may be run as one."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


class Killed(BaseException):
    pass


class Stopper(islandsim.Watcher):
    """Calls `stop` once, when the study has played some games."""

    def __init__(self, stop):
        self.stop = stop

    def progress(self, done, expected):
        if done and self.stop:
            stop, self.stop = self.stop, None
            stop()


def kill():
    raise Killed


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.rows, other.rows, check_dtype=False)
    assert (one.findings, one.meta["games"]) == (other.findings, other.meta["games"])


@pytest.mark.slow
@pytest.mark.parametrize("kind", STUDIES)
def test_a_stopped_study_shows_what_it_has_and_resumes_to_the_same_answer(kind, tmp_path):
    function, arguments = STUDIES[kind]
    whole = function(**arguments)
    assert not whole.meta["partial"]
    stopped = function(**arguments, save=tmp_path, watcher=Stopper(ctrl_c))
    assert stopped.meta["interrupted"] and "PARTIAL: Ctrl-C" in stopped.to_text()
    assert 0 < stopped.meta["games"] < whole.meta["games"]
    late = function(**arguments, save=tmp_path, resume=True, time_limit="1ms")
    assert late.meta["partial"] and "PARTIAL: The time limit" in late.to_text()
    assert_same(function(**arguments, save=tmp_path, resume=True), whole)
    assert not progress_file.has_progress(tmp_path)
    assert not islandsim.load_study(tmp_path).meta["partial"]


def test_games_that_were_saved_are_not_played_again(tmp_path, monkeypatch):
    function, arguments = STUDIES["sweep"]
    monkeypatch.setattr("islandsim.studies.running.write_study", lambda *_: kill())
    with pytest.raises(Killed):
        function(**arguments, save=tmp_path)
    monkeypatch.undo()
    whole = function(**arguments)
    run = ThreadBackend.run

    def run_nothing(backend, jobs, *others):
        assert {job.games for job in jobs} == {arguments["games"]}
        return run(backend, jobs, *others)

    monkeypatch.setattr(ThreadBackend, "run", run_nothing)
    assert_same(function(**arguments | {"seed": None}, save=tmp_path, resume=True), whole)


def test_a_stopped_study_is_kept_from_other_arguments_and_from_a_new_start(command):
    run = ("sweep", "--vary", "hand_limit=4..6", "--players", 3, "--games", 10**6, "--save", "study")
    assert "PARTIAL" in command.output(*run, "--time-limit", "1ms")
    before = Path("study/progress.sqlite").read_bytes()
    assert "was begun without --skill" in command.refusal(*run, "--skill", 0.5, "--resume")
    assert "is a sweep" in command.refusal("sensitivity", "--save", "study", "--resume")
    assert "--resume" in command.refusal(*run)
    assert Path("study/progress.sqlite").read_bytes() == before
    Path("study/progress.sqlite").write_bytes(b"no database" * 50)
    assert "is damaged" in command.refusal(*run, "--resume")


def test_stored_progress_still_resumes(command):
    shutil.copytree(ROOT / "tests" / "stored" / "study-progress-1", "study")
    assert islandsim.load_study("study").meta["partial"]
    run = ("sweep", "--vary", "hand_limit=4..5", "--difficulty", "normal", "--players", 3, "--games", 300)
    resumed = command.json(*run, "--save", "study", "--resume")
    assert resumed["rows"] == command.json(*run, "--seed", 7)["rows"]


def test_ctrl_c_prints_the_best_so_far_and_writes_no_rules(command, monkeypatch):
    progress = timer.Timer.progress
    stopper = Stopper(ctrl_c)
    monkeypatch.setattr(timer.Timer, "progress", lambda *all: (progress(*all), stopper.progress(*all[1:])))
    monkeypatch.setattr("islandsim.studies.tune.study.SECONDS_AFTER_INTERRUPT", 0)
    monkeypatch.setattr("os._exit", sys.exit)
    done = command.run("tune", "--target", 50, "--games", 500, "--out", "tuned.toml")
    assert (done.returncode, "PARTIAL" in done.stdout, Path("tuned.toml").exists()) == (130, True, False)


def test_the_time_is_estimated_from_the_speed_so_far(monkeypatch):
    class Listener(islandsim.Watcher):
        def notice(self, text):
            notices.append(text)

    notices, now = [], 0
    monkeypatch.setattr(timer.time, "monotonic", lambda: now)
    clock = timer.Timer(Listener(), 60, None)
    clock.progress(0, 900_000)
    clock.note_restored()
    for now in (1, 3, 6):
        clock.progress(300_000 + 1000 * now, 900_000)
    assert len(notices) == 1
    assert "about 10 minutes, but will stop at the time limit" in notices[0]
