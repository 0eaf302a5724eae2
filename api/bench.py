"""How fast each policy plays on one core, and a signature that any change to its play alters."""

import hashlib
import time
from collections.abc import Sequence

import pandas as pd

from islandsim.games.grid import Grid, Names
from islandsim.games.spec import DEFAULT_GAME, GAMES, GameSpec, get_game
from islandsim.runs import arguments
from islandsim.simulator.core.cell import Cell, stream_key
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.runner.backends.base import Backend
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import Job
from islandsim.simulator.runner.targets import FixedGames

RULES = "published"
SIGNATURE_GAMES = 200  # in each cell, divided by the policy's slowness; one at least
SIGNATURE_LENGTH = 12
LONGEST_SECONDS = 600


def _signature(jobs: Sequence[Job]) -> str:
    digest = hashlib.sha256()
    for job in jobs:
        digest.update(repr([job.tally[name].tolist() for name in sorted(job.tally)]).encode())
    return digest.hexdigest()[:SIGNATURE_LENGTH]


def _measure(backend: Backend, cells: Sequence[Cell], policy: Policy, seconds: float) -> dict[str, object]:
    """The signature's games warm it up. Then it plays on, in doubling batches, until the time is used."""
    jobs = [Job(cell, stream_key("bench", number)) for number, cell in enumerate(cells)]
    games = untimed = max(1, SIGNATURE_GAMES // policy.slowness)
    backend.run_step(jobs, FixedGames(untimed))
    signature = _signature(jobs)
    start = time.perf_counter()
    while games == untimed or time.perf_counter() - start < seconds / 2:
        games *= 2
        backend.run_step(jobs, FixedGames(games))
    timed = (games - untimed) * len(jobs)
    return {"games": timed, "games_per_second": timed / (time.perf_counter() - start), "signature": signature}


def _cells(game: GameSpec, policy: Policy) -> list[Cell]:
    """The cells that a study of the game plays, with this policy in every seat."""
    grid = game.study_grid(Grid(policy=policy.name, saved_policies={policy.name: policy}))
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
    """Time policies on one core or a GPU, and take a signature of their play.

    A signature is a hash of the results of some fixed games, so any change to how a policy plays alters it.

    Parameters
    ----------
    game : {"forbidden-island", "fireball-island"}, optional
        Default: both, or Forbidden Island if `policy` is given.
    policy : str or list, optional
        Which policies. Default: all the built-in ones.
    seconds : float, default 2
        About how long to time each.
    device : {"cpu", "cuda"}, default "cpu"
        "cuda" plays on an NVIDIA GPU.
    watcher : Watcher, optional
        Receives notices and progress. Without one, the call is silent.

    Returns
    -------
    DataFrame
        For each `game` and `policy`: the `games` timed, `games_per_second` and the `signature`.

    Examples
    --------
    >>> import islandsim
    >>> islandsim.bench(policy="passive", seconds=0)["signature"].tolist()
    ['4bb24b6eac28']
    """
    if not 0 <= seconds <= LONGEST_SECONDS:
        raise InputError(f"{arg('seconds')} must be from 0 to {LONGEST_SECONDS}, not {seconds:g}.")
    watcher = watcher or Watcher()
    names = [game or DEFAULT_GAME] if game or policy else GAMES
    entries = [
        (spec, player)
        for spec in map(get_game, names)
        for player in Grid(policy=policy, watcher=watcher).policies(
            spec.catalogue, list(spec.catalogue.policies)
        )
    ]
    backend = arguments.choose_backend(None if arguments.names_gpu(device) else 1, device)
    rows = []
    for done, (spec, player) in enumerate(entries, 1):
        cells = _cells(spec, player)
        backend.prepare(cells, watcher)
        rows.append({"game": spec.name, "policy": player.label} | _measure(backend, cells, player, seconds))
        watcher.progress(done, len(entries))
    return pd.DataFrame(rows)
