"""How fast each policy plays on one core, and a signature that any change to its play alters."""

import hashlib
import time
from collections.abc import Sequence

import pandas as pd

from islandsim.games.grid import Grid, Names
from islandsim.games.spec import GAMES, GameSpec, get_game
from islandsim.runs import arguments
from islandsim.simulator.core.cell import Cell, stream_key
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.backends.base import Backend
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import Job
from islandsim.simulator.runner.targets import FixedGames

RULES = "published"
SIGNED_GAMES = 200  # in each cell, divided by the policy's slowness; one at least
SIGNATURE_LENGTH = 12
LONGEST_SECONDS = 600


def _signature(jobs: Sequence[Job]) -> str:
    digest = hashlib.sha256()
    for job in jobs:
        digest.update(repr([job.tally[name].tolist() for name in sorted(job.tally)]).encode())
    return digest.hexdigest()[:SIGNATURE_LENGTH]


def _measure(backend: Backend, cells: Sequence[Cell], policy: Policy, seconds: float) -> dict[str, object]:
    """The signed games warm it up. Then it plays on, in doubling batches, until the time is used."""
    jobs = [Job(cell, stream_key("bench", number)) for number, cell in enumerate(cells)]
    games = signed = max(1, SIGNED_GAMES // policy.slowness)
    backend.run_step(jobs, FixedGames(signed))
    signature, start = _signature(jobs), time.perf_counter()
    while games == signed or time.perf_counter() - start < seconds / 2:
        games *= 2
        backend.run_step(jobs, FixedGames(games))
    timed = (games - signed) * len(jobs)
    return {"games": timed, "games_per_second": timed / (time.perf_counter() - start), "signature": signature}


def _cells(game: GameSpec, policy: Policy) -> list[Cell]:
    grid = game.study_grid(Grid(policy=policy.name, known={policy.name: policy}))
    cells = game.cells(game.rule_set(RULES, None).settings, grid)
    return [cell.with_policies([policy] * len(cell.policies)) for cell in cells]


def bench(
    game: str | None = None,
    *,
    policy: Names = None,
    seconds: float = 2,
    device: str = arguments.CPU,
    watcher: Watcher | None = None,
) -> pd.DataFrame:
    """A row for each policy of each game: its games a second on one core or the GPU, and its signature."""
    if not 0 <= seconds <= LONGEST_SECONDS:
        raise InputError(f"--seconds must be from 0 to {LONGEST_SECONDS}, not {seconds:g}.")
    games = [get_game(name) for name in ([game] if game else GAMES[:1] if policy else GAMES)]
    entries = [
        (one, player)
        for one in games
        for player in Grid(policy=policy).policies(one.catalogue, list(one.catalogue.policies))
    ]
    backend = arguments.choose_backend(None if arguments.names_gpu(device) else 1, device)
    watcher, rows = watcher or Watcher(), []
    for done, (played, player) in enumerate(entries, 1):
        backend.prepare(cells := _cells(played, player), watcher)
        rows.append({"game": played.name, "policy": player.label} | _measure(backend, cells, player, seconds))
        watcher.progress(done, len(entries))
    return pd.DataFrame(rows)
