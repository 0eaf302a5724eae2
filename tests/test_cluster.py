"""--scheduler, against a real scheduler and worker processes on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from distributed import Client

import islandsim
from islandsim.simulator.runner.backends import cluster

ROOT = Path(__file__).parent.parent
PLUG_IN = """from islandsim.policies.plugins.forbidden_island import *
from tastes import liking

def player(game, move, weight=3):
    return liking(move) * weight
"""
FAULTY = "def player(game, move):\n    return 1 // (move - move)\n"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Farm:
    def __init__(self, folder):
        self.folder, self.processes, port = folder, [], free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self._start("scheduler", "--port", port, "--dashboard-address", "127.0.0.1:0")
        self.client = Client(self.address, timeout=60, set_as_default=False)

    def _start(self, *words, **environment):
        command = [sys.executable, "-P", "-m", "dask", *map(str, words), "--host=127.0.0.1", "--no-dashboard"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.processes.append(
            subprocess.Popen(command, cwd=self.folder, env=os.environ | environment, **quiet)
        )
        return self.processes[-1]

    def worker(self, name, **environment):
        count = len(self.client.nthreads())
        process = self._start(
            "worker", self.address, "--name", name, "--nthreads=1", "--no-nanny", **environment
        )
        self.client.wait_for_workers(count + 1, timeout=60)
        return process

    def kill(self, worker):
        count = len(self.client.nthreads())
        worker.kill()
        while len(self.client.nthreads()) == count:
            time.sleep(0.05)


@contextmanager
def started(folder):
    farm = Farm(folder)
    try:
        yield farm
    finally:
        for process in farm.processes:
            process.kill()
            process.wait()
        farm.client.close(timeout=1)


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    with started(tmp_path_factory.mktemp("farm")) as farm:
        farm.worker("steady")
        yield farm


class Saboteur(islandsim.Watcher):
    def __init__(self, after, act):
        self.after, self.act, self.acted_at = after, act, None

    def progress(self, done, expected):
        if done >= self.after and self.acted_at is None:
            self.acted_at = done / expected
            self.act()


def test_a_worker_killed_in_the_middle_changes_no_count(farm):
    flags = {"difficulty": "normal", "games": 30_000, "seed": 3}
    doomed = farm.worker("doomed")
    saboteur = Saboteur(5000, lambda: farm.kill(doomed))
    remote = islandsim.simulate(scheduler=farm.address, watcher=saboteur, **flags)
    assert saboteur.acted_at < 0.9
    assert remote.to_csv() == islandsim.simulate(**flags).to_csv()


@pytest.mark.parametrize(
    "words",
    [
        "simulate fireball-island --lineup balanced,random@0.5 --difficulty normal --games 50",
        "simulate --rules house.toml --policy planner --difficulty novice --players 2 --precision 10",
        "compare --rules default,published --difficulty normal --players 3 --games 500",
        "sweep --vary hand_limit=4..5 --difficulty normal --players 3 --games 300",
    ],
)
def test_commands_give_the_local_rows(farm, command, words):
    shutil.copy(ROOT / "examples" / "house-rules.toml", "house.toml")
    words = [*words.split(), "--seed", 1]
    assert command.json(*words, "--scheduler", farm.address)["rows"] == command.json(*words)["rows"]


def test_each_game_comes_back_for_a_saved_run(farm, tmp_path):
    flags = {"difficulty": "novice", "players": 2, "games": 300, "seed": 1, "per_game": True}
    islandsim.simulate(out=tmp_path / "far", scheduler=farm.address, **flags)
    islandsim.simulate(out=tmp_path / "near", **flags)
    pd.testing.assert_frame_equal(*(pd.read_parquet(tmp_path / name / "games") for name in ("far", "near")))


@pytest.mark.parametrize("policy", ["greedy", "planner"])
def test_training_gives_the_local_weights(farm, tmp_path, policy):
    flags = {"difficulty": "normal", "players": 2, "generations": 2, "population": 4, "games": 10, "seed": 1}
    far = islandsim.train(out=tmp_path / "far.toml", policy=policy, scheduler=farm.address, **flags)
    assert far.weights == islandsim.train(out=tmp_path / "near.toml", policy=policy, **flags).weights


def test_a_plug_in_travels_with_its_imports(farm, tmp_path):
    (tmp_path / "mine.py").write_text(PLUG_IN)
    (tmp_path / "tastes.py").write_text("def liking(move):\n    return move % 7\n")
    flags = {"policy": f"{tmp_path}/mine.py@0.9", "difficulty": "novice", "games": 100, "seed": 1}
    local = islandsim.simulate(**flags)
    assert islandsim.simulate(scheduler=farm.address, **flags).to_csv() == local.to_csv()
    copies = list(Path(os.environ["ISLANDSIM_CACHE"]).glob("*/plug-ins/*/tastes.py"))
    assert copies and all("move % 7" in copy.read_text() for copy in copies)


def test_a_fault_on_a_worker_names_the_file_as_its_author_knows_it(farm, command, tmp_path):
    Path("faulty.py").write_text(FAULTY)
    done = command.run("simulate", "--policy", "faulty.py", "--games", 5, "--scheduler", farm.address)
    assert done.returncode == 1
    assert f"{tmp_path / 'faulty.py'}, line 2: ZeroDivisionError" in done.stderr
    assert "islandsim replay" in done.stderr


def test_a_worker_with_another_version_is_refused_by_name(farm, command, tmp_path):
    (tmp_path / "islandsim").mkdir()
    for folder in ("simulator", "policies"):
        shutil.copytree(ROOT / folder, tmp_path / "islandsim" / folder)
    (tmp_path / "islandsim" / "__init__.py").write_text('__version__ = "0.0.1"')
    stranger = farm.worker("veteran", PYTHONPATH=str(tmp_path))
    try:
        message = command.refusal("simulate", "--games", 5, "--scheduler", farm.address)
    finally:
        farm.kill(stranger)
    assert "The worker veteran has islandsim 0.0.1" in message


def test_another_python_is_refused_before_any_task_can_crash_it(farm, command, monkeypatch):
    monkeypatch.setattr(cluster, "sys", SimpleNamespace(version_info=(3, 99)))
    assert "scheduler runs Python 3." in command.refusal("simulate", "--scheduler", farm.address)


def test_chunks_in_flight_are_bounded(farm):
    counts, watcher = [], islandsim.Watcher()
    watcher.progress = lambda *_: counts.append(sum(map(len, farm.client.processing().values())))
    islandsim.simulate(roles="all", games=100, scheduler=farm.address, watcher=watcher)
    assert 0 < max(counts) <= 2


@pytest.mark.parametrize("address", ["", "127.0.0.1:port", "udp://127.0.0.1:1", None])
def test_an_unreachable_scheduler_is_refused(command, monkeypatch, address):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    address = f"127.0.0.1:{free_port()}" if address is None else address
    assert "No Dask scheduler answers" in command.refusal("simulate", "--scheduler", address)


def test_no_workers_and_then_no_scheduler_each_end_the_run_with_a_message(command, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "FIRST_WORKER_SECONDS", 0)
    with started(tmp_path) as farm:
        assert "has no workers" in command.run("simulate", "--scheduler", farm.address).stderr
        farm.worker("only")
        with pytest.raises(OSError, match=r"stopped answering.*--resume"):
            saboteur = Saboteur(1, farm.scheduler.kill)
            islandsim.simulate(scheduler=farm.address, watcher=saboteur, out="run", games=10**6)
    assert json.loads(Path("run/manifest.json").read_text())["games"] == 10**6


def test_one_place_to_play(command):
    assert "--workers and --scheduler" in command.refusal("simulate", "--workers", 2, "--scheduler", "x:1")
