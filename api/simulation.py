"""Play a grid of cells, or show one of its games."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from islandsim.api import limits
from islandsim.api.games import DEFAULT_GAME, Replay, find_game
from islandsim.api.grid import Grid, Names
from islandsim.api.result import Result
from islandsim.reports.tallies import CellCounts, Tallies
from islandsim.simulator.errors import InputError
from islandsim.simulator.rulebook import DEFAULT_PRESET
from islandsim.simulator.runner.cell import cell_key
from islandsim.simulator.runner.course import Job
from islandsim.simulator.runner.threads import Watcher, compile_first, run_jobs


def simulate(
    game: str = DEFAULT_GAME,
    *,
    difficulty: Names = None,
    players: Names = None,
    roles: Names = None,
    policy: Names = None,
    lineup: Names = None,
    games: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    rules: str | Path = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    workers: int | None = None,
    watcher: Watcher | None = None,
) -> Result:
    """Play every cell of the grid. The names are the command's flags; `changes` is `--set`.

    After Ctrl-C the result holds the games finished so far, and is marked partial.
    """
    played, watcher = find_game(game), watcher or Watcher()
    rulebook = played.rulebook(rules, changes)
    cells = played.cells(rulebook.settings, Grid(difficulty, players, roles, policy, lineup))
    target = limits.target_of(games, precision, played.default_games)
    seed, workers = limits.seed_or_new(seed), limits.workers_or_all(workers)
    for warning in rulebook.settings.warnings():
        watcher.notice(warning)
    jobs = [Job(cell, cell_key(seed, cell)) for cell in cells]
    timing = run_jobs(jobs, target, workers, watcher)
    counts = [CellCounts(job.cell.labels(), job.games, job.tally) for job in jobs if job.games]
    if not counts:
        raise KeyboardInterrupt
    return Result(played, rulebook, seed, Tallies(counts), timing.seconds, timing.interrupted)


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
    rules: str | Path = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    watcher: Watcher | None = None,
) -> Replay:
    """The game that `simulate` plays as number `game_number`, from 0, of one cell under this seed."""
    played = find_game(game)
    cell, *others = played.cells(
        played.rulebook(rules, changes).settings, Grid(difficulty, players, roles, policy, lineup)
    )
    if others:
        varying = [
            name for name, value in cell.labels().items() if any(o.labels()[name] != value for o in others)
        ]
        flags = " and ".join(f"--{name}" for name in varying)
        raise InputError(
            f"A game belongs to one cell, and these flags leave {len(others) + 1}. Choose one {flags}."
        )
    key = cell_key(limits.seed_or_new(seed), cell)
    number = limits.whole_number("game-number", game_number, 0, limits.MAX_GAMES)
    return compile_first(lambda: played.replay(cell, key, number), watcher or Watcher())
