"""Find a game in a saved run by what happened in it, and show it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from islandsim.api.conditions import HAS, Condition, parse_condition
from islandsim.api.games import Replay
from islandsim.api.grid import Names, items
from islandsim.api.plan import Request, plan_from
from islandsim.api.saving import checked_against
from islandsim.simulator.errors import InputError
from islandsim.simulator.files import user_path
from islandsim.simulator.names import match
from islandsim.simulator.runner.course import Job
from islandsim.simulator.runner.threads import Threads
from islandsim.simulator.runner.waiting import Watcher, compile_first
from islandsim.simulator.saved.checkpoint import Checkpoint
from islandsim.simulator.saved.manifest import Manifest
from islandsim.simulator.saved.per_game import games_table

FIRST_BATCH, LARGEST_BATCH = 64, 4096


def _games(number: int, job: Job, first: int, count: int) -> Any:
    return games_table(
        number, job.cell.labels(), first, job.cell.columns(job.cell.play(job.key, first, count))
    )


def _batches(jobs: dict[int, Job], start: int, watcher: Watcher) -> Iterator[tuple[Job, pd.DataFrame]]:
    """The run's games, played again: a few of each cell, then more and more."""
    first, size, total = start, FIRST_BATCH, sum(job.games for job in jobs.values())
    while unfinished := {number: job for number, job in jobs.items() if job.games > first}:
        for number, job in unfinished.items():
            yield job, _games(number, job, first, min(size, job.games - first)).to_pandas()
        first, size = first + size, min(2 * size, LARGEST_BATCH)
        watcher.progress(sum(min(first, job.games) for job in jobs.values()), total)


def _selection(samples: pd.DataFrame, cell: dict[str, Any]) -> list[str]:
    """The flags that choose cells, as conditions. At a shared table, a policy is one that sits there."""
    forms = {"roles": f"team{HAS}"} | ({} if "policy" in samples else {"policy": f"lineup{HAS}"})
    given = {name: ",".join(items(name, value)) for name, value in cell.items() if value is not None}
    return [
        forms.get(name, f"{name}=") + value for name, value in given.items() if value not in ("any", "all")
    ]


def _meeting(games: pd.DataFrame, conditions: Iterable[Condition]) -> pd.DataFrame:
    for condition in conditions:
        games = games[condition.holds(games[condition.column])]
    return games


def find_example(
    folder: str | Path,
    *,
    find: str | None = None,
    where: Sequence[str] = (),
    difficulty: Names = None,
    players: Names = None,
    roles: Names = None,
    policy: Names = None,
    lineup: Names = None,
    game_number: int | None = None,
    watcher: Watcher | None = None,
) -> Replay:
    """The first game of a saved run that meets every condition, such as "turns<=5", on the per-game columns.

    `find` names a ready-made set of conditions. The games are played again, so --per-game is not needed.
    """
    folder, watcher = user_path(folder), watcher or Watcher()
    saved = Manifest.read(folder)
    plan, played = plan_from(saved, Request()), Checkpoint.read(folder, saved).games
    named = plan.game.examples[match("example", find, plan.game.examples)] if find else ()
    Threads(1).prepare(plan.cells, watcher)
    checked_against(saved, plan, folder)
    jobs = [replace(job, games=games) for job, games in zip(plan.jobs(), played, strict=True)]
    samples = pa.concat_tables(_games(number, job, 0, 1) for number, job in enumerate(jobs)).to_pandas()
    cell = {"difficulty": difficulty, "players": players, "roles": roles, "policy": policy, "lineup": lineup}
    texts = [
        *named,
        *([where] if isinstance(where, str) else where),
        *_selection(samples, cell | {"game_number": game_number}),
    ]
    conditions = [parse_condition(text, samples, plan.game.aliases) for text in texts]
    on_cells = [condition for condition in conditions if condition.column in saved.cells[0]]
    wanted = {number: jobs[number] for number in _meeting(samples, on_cells)["cell"]}
    start = max([0, *(int(one.lowest) for one in conditions if one.column == "game_number")])
    for job, batch in _batches(wanted, start, watcher):
        games = _meeting(batch, conditions)
        if len(games):
            return _shown(plan.game.replay, job, int(games["game_number"].iloc[0]), watcher)
    raise InputError(
        f"No game in {folder} has {' and '.join(texts) or 'been played'}. Ask for less, or play more games."
    )


def _shown(replay: Callable[[Any, int, int], Replay], job: Job, number: int, watcher: Watcher) -> Replay:
    game, labels = compile_first(lambda: replay(job.cell, job.key, number), watcher), job.cell.labels()
    title = f"Game {number} of the cell: {', '.join(f'{name} {value}' for name, value in labels.items())}."
    return replace(
        game, text=f"{title}\n\n{game.text}", ending={**labels, "game_number": number, **game.ending}
    )
