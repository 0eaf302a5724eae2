"""Play a grid of cells, or show one of its games."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from islandsim.api import limits
from islandsim.api.games import DEFAULT_GAME, Replay
from islandsim.api.grid import Grid, Names
from islandsim.api.plan import Request, new_plan
from islandsim.api.result import Result, result_of
from islandsim.simulator.errors import InputError
from islandsim.simulator.files import user_path
from islandsim.simulator.rulebook import DEFAULT_PRESET
from islandsim.simulator.runner.cell import cell_key
from islandsim.simulator.runner.waiting import Watcher, compile_first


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
    request = Request(game, grid, games, precision, seed, rules, changes, per_game, start)
    if debug and (scheduler or limits.names_gpu(device)):
        raise InputError("--debug plays in this process. Leave --device and --scheduler out.")
    crew, watcher = limits.crew_of(1 if debug else workers, device, scheduler), watcher or Watcher()
    if out is not None:
        from islandsim.api.saving import simulate_into  # Parquet is slow to import

        return simulate_into(user_path(out), request, crew, watcher, resume=resume, overwrite=overwrite)
    if resume or overwrite or per_game:
        raise InputError(
            "--resume, --overwrite and --per-game act on a saved run. Give its folder with --out."
        )
    plan = new_plan(request)
    for warning in plan.rulebook.settings.warnings():
        watcher.notice(warning)
    jobs = plan.jobs()
    with plan.showing_faults():
        timing = crew.run(jobs, plan.target, watcher)
    return result_of(plan, jobs, timing.seconds, timing.interrupted, plan.command)


def replay(
    game: str = DEFAULT_GAME,
    *,
    seed: int,
    game_number: int = 0,
    difficulty: Names = None,
    players: Names = None,
    roles: Names = None,
    policy: Names = None,
    lineup: Names = None,
    skill: Names = None,
    start: str | Path | None = None,
    debug: bool = False,
    rules: str | Path = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    watcher: Watcher | None = None,
) -> Replay:
    """The game that `simulate` plays as number `game_number`, from 0, of one cell under this seed."""
    grid = Grid(difficulty, players, roles, policy, lineup, skill, debug=debug)
    plan = new_plan(Request(game, grid, seed=seed, rules=rules, changes=changes, start=start))
    cell, *others = plan.cells
    if others:
        varying = [
            name for name, value in cell.labels().items() if any(o.labels()[name] != value for o in others)
        ]
        flags = " and ".join(f"--{name}" for name in varying)
        raise InputError(
            f"A game belongs to one cell, and these flags leave {len(others) + 1}. Choose one {flags}."
        )
    key = cell_key(plan.seed, cell)
    number = limits.whole_number("game-number", game_number, 0, limits.MAX_GAMES)
    return compile_first(lambda: plan.game.replay(cell, key, number), watcher or Watcher())
