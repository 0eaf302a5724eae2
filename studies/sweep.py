"""Win rates over the values of one or more settings."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from islandsim.games.grid import Grid, Names
from islandsim.games.spec import DEFAULT_GAME
from islandsim.reports.estimates import pooled, standard_error
from islandsim.reports.significance import pairs
from islandsim.reports.tallies import CellCounts, Tallies
from islandsim.reports.text import rate_with_interval
from islandsim.runs import arguments
from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.parameters import asked_to_vary
from islandsim.simulator.config.settings import DEFAULT_PRESET, value_text
from islandsim.simulator.core.cell import Cell, cell_key
from islandsim.simulator.core.intervals import z_for
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import Job
from islandsim.studies.context import StudyContext, described
from islandsim.studies.study import Study

MOST_SERIES = 6  # that a sweep puts into words


def of_sweep(rows: pd.DataFrame, varied: Sequence[str]) -> list[str]:
    said = []
    for (difficulty, policy), part in list(rows.groupby(["difficulty", "policy"], sort=False))[:MOST_SERIES]:
        ends = part.sort_values("win_rate").iloc[[0, -1]]
        lowest, highest = (
            f"{rate_with_interval(row)} with {', '.join(f'{key}={row[key]}' for key in varied)}"
            for _, row in ends.iterrows()
        )
        is_clear = (
            ends["win_rate"].diff().iloc[1]
            > z_for(pairs(len(part))) * (standard_error(ends) ** 2).sum() ** 0.5
        )
        span = (
            f"from {lowest} to {highest}"
            if is_clear
            else "no differently, within the error, across these values"
        )
        said.append(f"On {difficulty}, {policy} wins {span}.")
    return said


MOST_VARIANTS = 2000
Vary = Mapping[str, Any] | Sequence[str] | str | None


def _cell_rows(context: StudyContext, cells: Sequence[Cell], games: int) -> pd.DataFrame:
    """On the deals that `simulate` plays with this seed, and so on the same ones for every variant."""
    jobs = [Job(cell, cell_key(context.seed, cell)) for cell in cells]
    context.play(jobs, games)
    return context.game.rows(Tallies([CellCounts(job.cell.labels(), job.games, job.tally) for job in jobs]))


def sweep(
    game: str = DEFAULT_GAME,
    *,
    vary: Vary,
    difficulty: Names = None,
    players: Names = None,
    roles: Names = None,
    policy: Names = None,
    lineup: Names = None,
    skill: Names = None,
    games: int | None = None,
    retrain: bool = False,
    seed: int | None = None,
    rules: str | Path = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    workers: int | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    watcher: Watcher | None = None,
) -> Study:
    """Play every combination of the values in `vary`, such as {"hand_limit": range(4, 8)}."""
    context = StudyContext.opened(
        game, seed, arguments.choose_backend(workers, device, scheduler), watcher, retrain
    )
    base, grid = (
        context.rule_set(rules, changes),
        context.game.study_grid(Grid(difficulty, players, roles, policy, lineup, skill)),
    )
    parameters = asked_to_vary(base.settings, vary)
    if not parameters or None in parameters.values():
        raise InputError(
            "Say what to vary, with its values, as in --vary hand_limit=4..7 or --vary layout=all."
        )
    if (count := math.prod(map(len, parameters.values()))) > MOST_VARIANTS:
        raise InputError(
            f"That is {count:,} rule sets, and a sweep takes {MOST_VARIANTS:,}. Give fewer, or use tune."
        )
    variants = []
    for values in product(*parameters.values()):
        change = dict(zip(parameters, values, strict=True))
        with error_context(name := "; ".join(f"{key}={value_text(value)}" for key, value in change.items())):
            rule_set = base.changed(change)
            variants.append((name, change, rule_set, context.game.cells(rule_set.settings, grid)))
    first_cells = variants[0][-1]
    each = context.games_each(games, context.game.study_games, first_cells)
    context.expected, frames = each * len(first_cells) * count, []
    for name, change, _, cells in variants:
        shown = {
            key: value if type(value) in (int, float) else value_text(value) for key, value in change.items()
        }
        rows = _cell_rows(context, context.adapted(cells, name), each)
        frames.append(rows.assign(**shown)[[*shown, *rows.columns]])
    by_cell = pd.concat(frames, ignore_index=True)
    rows = pooled(by_cell, [*parameters, "difficulty", "policy"], ["mean_turns"]).drop(
        columns="seats", errors="ignore"
    )
    said = of_sweep(rows, list(parameters)) + context.notes(
        [rule_set for _, _, rule_set, _ in variants], first_cells
    )
    return context.study(
        "sweep",
        base,
        rows,
        said,
        {"by_cell": by_cell},
        played=described(first_cells),
        varied=list(parameters),
    )
