"""--device cuda without a GPU: in the simulator, and as NVIDIA's compiler gets it (see host_device.py)."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from islandsim.simulator.fireball_island.pieces import MAX_ROUTE_NODES

pytest.importorskip("numba_cuda", reason="There is no numba-cuda for this system or this Python.")

from host_device import HostDevice, assembled, kernel_of

import islandsim
from islandsim.games.grid import Grid
from islandsim.games.spec import get_game
from islandsim.runs.simulation import SimulationRequest, new_simulation
from islandsim.simulator.compiler.records import WORD
from islandsim.simulator.core.policy import _parameter_types
from islandsim.simulator.runner.backends.cuda import backend, device, launch
from islandsim.simulator.runner.backends.cuda.program import Program

POSITION = Path(__file__).parent.parent / "examples" / "position.toml"
FAST = "--policy passive,random,greedy"
TABLE = "fireball-island --lineup balanced,random,random@0.5 --difficulty normal"


@pytest.fixture
def host(monkeypatch):
    """The stand-in card. Every run on it gets the widest program of its game, so few are compiled."""
    stand_in, narrow = HostDevice(), Program.for_cells

    def widest(cells):
        if cells[0].engine.game == "fireball_island":
            return replace(narrow(cells), room=((MAX_ROUTE_NODES, 768),))
        is_planner = cells[0].policies[0].name == "planner"
        others = (
            []
            if is_planner
            else new_simulation(SimulationRequest(grid=Grid(policy="passive,random,greedy"))).cells
        )
        return narrow([*cells, *others])

    monkeypatch.setattr(backend, "Device", lambda: stand_in)
    monkeypatch.setattr(Program, "for_cells", widest)
    return stand_in


@pytest.mark.parametrize(
    "words",
    [
        f"simulate {FAST} --games 150",
        f"simulate {FAST} --rules published --set layout=skull-island --skill 0.5 --players 3 --games 70",
        f"simulate --from {POSITION} --precision 5",
        "simulate --policy planner --rules published --games 12",
        f"simulate {TABLE} --games 100",
        f"simulate {TABLE} --rules published --set board=ridge --games 100",
        "compare --rules default,published --difficulty normal --players 3 --games 500",
        f"compare {TABLE} --rules default,published --games 60",
        "sweep --vary hand_limit=4..6 --difficulty normal --players 3 --games 300",
    ],
)
def test_the_rows_are_the_processors(host, command, words):
    words = [*words.split(), "--seed", 1]
    assert command.json(*words, "--device", "cuda")["rows"] == command.json(*words)["rows"]
    assert len(host.launches) > 1


def test_a_saved_run_has_the_same_tallies_and_games(host, tmp_path):
    flags = {"difficulty": "novice", "games": 200, "seed": 1, "per_game": True}
    results = [islandsim.simulate(out=tmp_path / name, device=name, **flags) for name in ("cuda", "cpu")]
    for one, other in zip(*(result.tallies.counts for result in results), strict=True):
        assert all((one.tally[name] == counts).all() for name, counts in other.tally.items())
    games = (pd.read_parquet(tmp_path / name / "games") for name in ("cuda", "cpu"))
    pd.testing.assert_frame_equal(
        *(one.sort_values(["cell", "game_number"], ignore_index=True) for one in games)
    )


def test_a_generation_of_training_shares_its_launches(host, tmp_path):
    flags = {"difficulty": "normal", "generations": 2, "population": 4, "games": 5, "seed": 1}
    on_card = islandsim.train(out=tmp_path / "device.toml", device="cuda", **flags)
    assert on_card.weights == islandsim.train(out=tmp_path / "cores.toml", **flags).weights
    assert max(host.launches) == 4 * 3


def test_the_kernel_assembles_for_an_h100_with_a_small_state(host):
    program = Program.for_cells(
        new_simulation(SimulationRequest("fireball-island", Grid(lineup="balanced,random"))).cells
    )
    registers, local_bytes = assembled(program)
    assert registers <= 128
    assert re.search(r"\.local \.align 16 ", kernel_of(program).ptx)
    assert program.locals.itemsize <= local_bytes < 80 * 1024


def test_a_thread_has_room_for_every_route_and_option():
    for board in ("crater", "ridge"):
        cells = new_simulation(SimulationRequest("fireball-island", changes={"board": board})).cells
        bench = Program.for_cells(cells).bench["public"]
        for field in (bench["routes"]["parent"], bench["question"]["option"]):
            assert cells[0].settings.route_nodes <= field.shape[0] < MAX_ROUTE_NODES


def test_a_card_that_plays_other_games_is_caught(host, command, monkeypatch):
    honest = launch._workspace_words
    monkeypatch.setattr(launch, "_workspace_words", lambda *given: np.append(7, honest(*given)[1:]))
    done = command.run("simulate", "--games", 5, "--device", "cuda")
    assert (done.returncode, done.stdout) == (1, "")
    assert "plays other games" in done.stderr


def test_what_cannot_run_there_is_refused(host, command, monkeypatch):
    Path("mine.py").write_text("def player(game, move):\n    return 1\n")
    assert "is a plug-in" in command.refusal("simulate", "--policy", "mine.py", "--device", "cuda")
    assert "processors only" in command.refusal("train", "--policy=planner", "--out=w.toml", "--device=cuda")
    assert "cpu, cuda" in command.refusal("simulate", "--device", "metal")
    monkeypatch.setattr(device, "MAX_THREAD_BYTES", 1000)
    assert "too much for a GPU" in command.refusal("simulate", "--device", "cuda")


def unaligned_tables(dtype, start=0):
    for name, (field, offset, *_) in dtype.fields.items():
        if field.base.names:
            yield from unaligned_tables(field.base, start + offset)
        elif len(field.shape) == 2 and field.base in (np.int8, np.int16):
            yield from [name] * bool((start + offset) % WORD or field.itemsize // field.shape[0] % WORD)


def test_rows_of_lanes_start_on_a_word_as_a_gpu_demands():
    assert list(unaligned_tables(np.dtype([("odd", np.int16), ("rows", np.int16, (2, 32))]))) == ["rows"]
    for policy in get_game("forbidden-island").catalogue.policies.values():
        assert not [name for kind in _parameter_types(policy.choose) for name in unaligned_tables(kind.dtype)]


def run(words, **environment):
    command = [
        sys.executable,
        "-P",
        "-m",
        "islandsim",
        "simulate",
        *words.split(),
        "--seed=1",
        "--format=json",
    ]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    "words", [f"{FAST} --difficulty legendary --players 2 --games 5", f"{TABLE} --games 2"]
)
def test_numbas_simulator_gives_the_processors_rows(words):
    simulated = run(f"{words} --device cuda", NUMBA_ENABLE_CUDASIM="1")
    assert simulated.returncode == 0, simulated.stderr
    assert json.loads(simulated.stdout)["rows"] == json.loads(run(words).stdout)["rows"]


def test_with_no_gpu_nothing_falls_back():
    done = run("--device cuda", CUDA_VISIBLE_DEVICES="")
    assert (done.returncode, done.stdout) == (2, "")
    assert "no NVIDIA GPU" in done.stderr
