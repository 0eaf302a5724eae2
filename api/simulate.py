"""Play a grid of cells, or show one of its games."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from islandsim.api.result import Result, result_of
from islandsim.games.grid import Grid, Names
from islandsim.runs import arguments
from islandsim.runs.simulation import SimulationRequest, new_simulation
from islandsim.simulator.config.files import user_path
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.progress import Watcher


def simulate(
    game: str | None = None,
    *,
    difficulty: Names = None,
    players: Names = None,
    roles: Names = None,
    policy: Names = None,
    lineup: Names = None,
    skill: Names = None,
    start: str | Path | None = None,
    debug: bool = False,
    games: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    rules: str | Path | None = None,
    changes: Mapping[str, Any] | None = None,
    workers: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    overwrite: bool = False,
    per_game: bool = False,
    watcher: Watcher | None = None,
) -> Result:
    """Play every cell of the grid. The names and defaults are the command's; `changes` is `--set`,
    and `start` is `--from`.

    After Ctrl-C the result holds the games finished so far, and is marked partial.
    """
    grid = Grid(difficulty, players, roles, policy, lineup, skill, debug=debug)
    request = SimulationRequest(game, grid, games, precision, seed, rules, changes, per_game, start)
    if debug and (scheduler or arguments.names_gpu(device)):
        raise InputError("--debug plays in this process. Leave --device and --scheduler out.")
    backend, watcher = (
        arguments.choose_backend(1 if debug else workers, device, scheduler),
        watcher or Watcher(),
    )
    if out is not None:
        from islandsim.api.saved_runs import simulate_into  # Parquet is slow to import

        return simulate_into(user_path(out), request, backend, watcher, resume=resume, overwrite=overwrite)
    if resume or overwrite or per_game:
        raise InputError(
            "--resume, --overwrite and --per-game act on a saved run. Give its folder with --out."
        )
    simulation = new_simulation(request)
    for warning in simulation.rule_set.settings.warnings():
        watcher.notice(warning)
    jobs = simulation.jobs()
    with simulation.showing_faults():
        timing = backend.run(jobs, simulation.target, watcher)
    return result_of(simulation, jobs, timing.seconds, timing.interrupted, simulation.command)
