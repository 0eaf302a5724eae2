"""Replacing a run, two writers at once, and failures that need not end the work."""

import errno
import signal
from contextlib import suppress
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

import islandsim
from islandsim.policies.learning import trainer
from islandsim.simulator.config import files
from islandsim.simulator.config.locks import locked_folder, reserved_file
from islandsim.simulator.runner.backends.pool import ThreadBackend
from islandsim.simulator.runner.storage import run_writer

CELL = ("--difficulty", "normal", "--players", 2, "--seed", 1)
RUN = {"difficulty": "normal", "players": 2, "per_game": True, "workers": 1}
OLD, NEW = RUN | {"seed": 1, "games": 300}, RUN | {"seed": 2, "games": 3000}
TRAINING = {"difficulty": "normal", "players": 2, "generations": 3, "population": 4, "games": 5, "seed": 1}

pytestmark = pytest.mark.usefixtures("command")  # for its empty working folder


def snapshot():
    return {path: path.read_bytes() for path in Path("run").rglob("*") if path.is_file()}


def assert_holds(arguments):
    """The folder has that run, whole, and nothing else."""
    result = islandsim.load("run")
    assert result.to_csv() == islandsim.simulate(**arguments | {"per_game": False}).to_csv()
    assert sorted(pd.read_parquet("run/games")["game_number"]) == list(range(arguments["games"]))
    assert {path.name for path in Path("run").iterdir()} == {"manifest.json", "tallies.parquet", "games"}


class Watcher(islandsim.Watcher):
    """Keeps the notices, and calls `act` at the first progress."""

    def __init__(self, act=lambda: None):
        self.acts, self.notices = [act], []

    def notice(self, text):
        self.notices.append(text)

    def progress(self, done, expected):
        if done and self.acts:
            self.acts.pop()()


def interrupter():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    return Watcher(lambda: signal.raise_signal(signal.SIGINT))


@pytest.fixture
def refuse_renames(monkeypatch):
    """Have the system refuse each rename for which `is_refused(target)` holds."""
    rename = Path.replace

    def refuse(is_refused, error=PermissionError(errno.EACCES, "Access is denied")):  # noqa: B008
        def refusing(path, target):
            if is_refused(target):
                raise error
            return rename(path, target)

        monkeypatch.setattr(Path, "replace", refusing)

    monkeypatch.setattr(files, "RETRY_SECONDS", [0] * len(files.RETRY_SECONDS))
    return refuse


def test_an_overwrite_that_fails_leaves_the_old_run_and_its_report(command, refuse_renames):
    islandsim.simulate(out="run", **OLD)
    Path("run/report.html").write_text("page")
    Path("run/.report-files").write_text("report.html")
    Path("faulty.py").write_text("def play(game, move):\n    return 1 // 0\n")
    before, overwrite = snapshot(), ("simulate", *CELL, "--games", 5, "--out", "run", "--overwrite")
    assert "ZeroDivisionError" in command.run(*overwrite, "--policy", "faulty.py", "--debug").stderr
    assert snapshot() == before
    refuse_renames(lambda target: target.name == "tallies.parquet")
    assert "Its old run is intact" in command.run(*overwrite).stderr
    assert snapshot() == before
    refuse_renames(lambda target: False)
    command.output(*overwrite)
    assert not Path("run/report.html").exists()


def test_an_interrupted_overwrite_keeps_both_runs(command):
    islandsim.simulate(out="run", **OLD)
    watcher = interrupter()
    partial = islandsim.simulate(out="run", overwrite=True, watcher=watcher, **NEW)
    assert partial.partial and len(partial.per_game()) == partial.meta["games"]
    assert "both `resume=True` and `overwrite=True`" in watcher.notices[-1]
    assert islandsim.simulate(out="run", resume=True).seed == islandsim.load("run").seed == OLD["seed"]
    command.output("simulate", "--out", "run", "--resume", "--overwrite")
    assert_holds(NEW)


class Killed(BaseException):
    pass


@pytest.mark.slow
def test_a_kill_at_any_rename_leaves_the_old_run_or_the_way_to_the_new(refuse_renames, monkeypatch):
    seeds = []
    for fatal in count():
        refuse_renames(lambda target: False)
        monkeypatch.setattr(run_writer, "CHECKPOINT_SECONDS", 0)  # so the old run has more parts than the new
        islandsim.simulate(out="run", overwrite=True, **OLD)
        monkeypatch.setattr(run_writer, "CHECKPOINT_SECONDS", 1000)
        renames = count()
        refuse_renames(lambda target: next(renames) == fatal, Killed())  # noqa: B023
        with suppress(Killed):
            islandsim.simulate(out="run", overwrite=True, **NEW)
            break
        refuse_renames(lambda target: False)
        result = islandsim.simulate(out="run", resume=True)
        seeds.append(result.seed)
        assert result.play_seconds and len(result.per_game()) == result.meta["games"]
        if result.seed == NEW["seed"]:
            assert_holds(NEW)
    assert seeds == [1, 1, 1, 1, 2, 2]
    assert_holds(NEW)


def test_a_rename_is_tried_again(refuse_renames):
    tries = count()
    refuse_renames(lambda target: next(tries) % 4 < 3)
    islandsim.simulate(out="run", **OLD)
    assert_holds(OLD)


@pytest.mark.parametrize("name", ["tallies.parquet", "part-000000.parquet"])
def test_a_periodic_save_may_fail(refuse_renames, monkeypatch, name):
    monkeypatch.setattr(run_writer, "CHECKPOINT_SECONDS", 0)
    watcher = Watcher()

    def complaints():
        return [text for text in watcher.notices if "Access is denied. Playing on" in text]

    refuse_renames(lambda target: target.name == name and not complaints())
    islandsim.simulate(out="run", watcher=watcher, **NEW)
    assert len(complaints()) == 1
    assert_holds(NEW)


@pytest.mark.parametrize("limit", ["MAX_UNSAVED_SECONDS", "MAX_UNSAVED_BYTES"])
def test_a_run_that_can_never_save_stops(refuse_renames, monkeypatch, limit):
    monkeypatch.setattr(run_writer, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(run_writer, limit, 0)
    refuse_renames(lambda target: target.suffix == ".parquet")
    with pytest.raises(islandsim.StorageError, match="Access is denied"):
        islandsim.simulate(out="run", **NEW | {"games": 10**9})


def test_training_outlives_its_checkpoint(refuse_renames, monkeypatch):
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    watcher = Watcher(lambda: refuse_renames(lambda target: target.suffix == ".npz"))
    assert not islandsim.train(out="w.toml", watcher=watcher, **TRAINING).partial
    assert any("progress was not saved" in text for text in watcher.notices)


def test_training_anew_keeps_the_old_progress_until_it_has_its_own():
    islandsim.train(out="w.toml", watcher=interrupter(), **TRAINING)
    before = Path("w.progress.npz").read_bytes()
    with pytest.raises(ZeroDivisionError):
        islandsim.train(out="w.toml", overwrite=True, watcher=Watcher(lambda: 1 / 0), **TRAINING)
    assert Path("w.progress.npz").read_bytes() == before


@pytest.mark.parametrize("error", [ConnectionError("The scheduler stopped."), OSError("The GPU failed.")])
def test_a_backends_failure_is_reported_as_itself_and_its_games_are_kept(command, monkeypatch, error):
    results = count()

    def failing(_backend, future):
        if next(results) == 3:
            raise error
        return future.result()

    monkeypatch.setattr(ThreadBackend, "_result", failing)
    done = command.run("simulate", *CELL, "--workers", 1, "--out", "run")
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, f"Error: {error}")
    assert islandsim.load("run").partial


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("x.toml", ("train",)),
        ("x.toml", ("tune", "--target", 50)),
        ("x.toml", ("rules", "show")),
        ("x.toml", ("board",)),
        ("x.py", ("policies", "new")),
        ("x.json", ("replay", *CELL)),
    ],
)
def test_a_file_has_one_writer(command, name, words):
    with reserved_file(Path(name), overwrite=False):
        assert f"Another islandsim is writing to {name}" in command.refusal(
            *words, "--out", name, "--overwrite"
        )
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("function", "arguments"), [("train", TRAINING), ("tune", {"target": 50, "difficulty": "normal"})]
)
def test_a_long_command_holds_its_lock_while_it_works(function, arguments):
    rival = Watcher(lambda: islandsim.train(out="x.toml", overwrite=True, **TRAINING))
    with pytest.raises(islandsim.InputError, match="Another islandsim"):
        getattr(islandsim, function)(out="x.toml", watcher=rival, **arguments)
    assert not list(Path().iterdir())


def test_a_study_and_a_report_have_one_writer(command, monkeypatch):
    sweep, words = islandsim.sweep, ("sweep", *CELL, "--vary", "hand_limit=4..5", "--games", 5, "--save")

    def sweep_with_rival(**arguments):
        def rival(*_progress):
            with pytest.raises(islandsim.InputError, match="Another islandsim"):
                earlier.save("study")
            refusals.append(True)

        earlier = sweep(**arguments | {"save": None})
        arguments["watcher"].progress = rival
        return sweep(**arguments)

    monkeypatch.setattr(islandsim, "sweep", sweep_with_rival)
    refusals = []
    command.output(*words, "study")
    assert refusals
    with locked_folder(Path("study"), files.FILE_LOCK.format("report")):
        assert "Another islandsim" in command.refusal("report", "study")
    assert "Unknown" in command.refusal(*words, "new/study", "--policy", "x")
    assert not Path("new").exists()
