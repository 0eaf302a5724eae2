"""Find a game in a saved run by what happened in it, and show it."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from islandsim.api.games import Replay
from islandsim.api.plan import Request, plan_from
from islandsim.api.saving import checked_against
from islandsim.simulator.errors import InputError
from islandsim.simulator.names import match, quoted
from islandsim.simulator.runner.course import Job
from islandsim.simulator.runner.threads import Watcher, compile_first, prepare_cells
from islandsim.simulator.saved.checkpoint import Checkpoint
from islandsim.simulator.saved.manifest import Manifest
from islandsim.simulator.saved.per_game import games_table

FIRST_BATCH, LARGEST_BATCH = 64, 4096
_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "!=": operator.ne, "==": operator.eq}
_COMPARISONS |= {"=": operator.eq, "<": operator.lt, ">": operator.gt}
_CONDITION = re.compile(rf"\s*([\w-]+)\s*({'|'.join(_COMPARISONS)})\s*(\S.*?)\s*")
_TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}

Condition = tuple[str, Callable[[Any, Any], Any], Any]


def _condition(text: str, samples: pd.DataFrame) -> Condition:
    """`samples` has a game of each cell, and so every name that a column can hold."""
    if not (parts := _CONDITION.fullmatch(text)):
        raise InputError(
            f"--where takes a column, a comparison and a value, such as turns<=5, not {quoted(text)}."
        )
    column, compare, value = match("column", parts[1], samples.columns), _COMPARISONS[parts[2]], parts[3]
    if isinstance(kind := samples[column].dtype, pd.CategoricalDtype):
        if compare not in (operator.eq, operator.ne):
            raise InputError(f"{column} holds names, so compare it with = or !=.")
        return column, compare, match(column, value, kind.categories)
    try:
        number = float(_TRUTHS.get(value.lower(), value))
        int(number)  # refuses nan and inf
        return column, compare, number
    except (ValueError, OverflowError):
        raise InputError(f"{column} holds numbers, so it cannot be compared with {quoted(value)}.") from None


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


def _conditions(texts: Sequence[str], jobs: list[Job]) -> list[Condition]:
    samples = pa.concat_tables(_games(number, job, 0, 1) for number, job in enumerate(jobs)).to_pandas()
    return [_condition(text, samples) for text in texts]


def _could_hold(job: Job, conditions: list[Condition]) -> bool:
    labels = job.cell.labels()
    return all(compare(labels[column], value) for column, compare, value in conditions if column in labels)


def find_example(
    folder: str | Path,
    *,
    find: str | None = None,
    where: Sequence[str] = (),
    watcher: Watcher | None = None,
) -> Replay:
    """The first game of a saved run that meets every condition, such as "turns<=5", on the per-game columns.

    `find` names a ready-made set of conditions. The games are played again, so --per-game is not needed.
    """
    folder, watcher = Path(folder), watcher or Watcher()
    saved = Manifest.read(folder)
    plan, played = plan_from(saved, Request()), Checkpoint.read(folder, saved).games
    named = plan.game.examples[match("example", find, plan.game.examples)] if find else ()
    prepare_cells(plan.cells, watcher)
    checked_against(saved, plan, folder)
    jobs = [replace(job, games=games) for job, games in zip(plan.jobs(), played, strict=True)]
    texts = [*named, *([where] if isinstance(where, str) else where)]
    conditions = _conditions(texts, jobs)
    wanted = {number: job for number, job in enumerate(jobs) if _could_hold(job, conditions)}
    exact = [
        value for column, compare, value in conditions if (column, compare) == ("game_number", operator.eq)
    ]
    for job, games in _batches(wanted, max(0, int(exact[0])) if exact else 0, watcher):
        for column, compare, value in conditions:
            games = games[compare(games[column].astype(object if isinstance(value, str) else float), value)]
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
