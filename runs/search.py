"""Search a saved run for a game, by conditions on the per-game columns. Its games are played again."""

import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from islandsim.games.grid import items
from islandsim.games.spec import GameSpec
from islandsim.runs.manifests import checked_against, resumed_simulation
from islandsim.runs.simulation import SimulationRequest
from islandsim.simulator.config.names import match, quoted
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.runner.backends.pool import ThreadBackend
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import Job
from islandsim.simulator.runner.storage.checkpoint import Checkpoint
from islandsim.simulator.runner.storage.manifest import Manifest
from islandsim.simulator.runner.storage.per_game import games_table

FIRST_BATCH, LARGEST_BATCH = 64, 4096  # games of each cell
_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "!=": operator.ne, "==": operator.eq}
_COMPARISONS |= {"=": operator.eq, "<": operator.lt, ">": operator.gt}
HAS = " has "
_CONDITION = re.compile(rf"\s*([\w-]+)\s*?({HAS}|{'|'.join(_COMPARISONS)})\s*(\S.*?)\s*")
_TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}
_LISTS = {"team": "[+,]", "roles": "[+,]", "lineup": ","}  # columns of several names, and what separates them


@dataclass(frozen=True)
class Condition:
    """A test of one per-game column, such as turns<=5."""

    column: str
    holds: Callable[[pd.Series], pd.Series]
    lowest: float = 0  # no smaller number meets it


def _on_names(column: str, sign: str, text: str, known: Any, aliases: Mapping[str, str]) -> Condition:
    """A condition on a column of `known` names. The order within a team or a lineup does not matter."""
    if sign not in (HAS, "=", "==", "!="):
        raise InputError(f"{column} holds names, so compare it with =, != or has.")

    def parts(name: str) -> list[str]:
        return sorted(re.split(_LISTS[column], name)) if column in _LISTS else [name]

    names = dict.fromkeys(part for name in known for part in parts(name) if part)
    wanted = sorted(match(column, part.strip(), names, aliases) for part in parts(text))
    meeting = [
        name for name in known if (set(wanted) <= set(parts(name)) if sign == HAS else parts(name) == wanted)
    ]
    return Condition(column, lambda values: values.isin(meeting) != (sign == "!="))


def _on_numbers(column: str, sign: str, text: str) -> Condition:
    try:
        number = float(_TRUTHS.get(text.lower(), text))
    except ValueError:
        number = math.nan
    if sign == HAS or not math.isfinite(number):
        raise InputError(f"{column} holds numbers. Compare it with one, as in {column}<=5.")
    lowest = number if sign in ("=", "==", ">=", ">") else 0
    return Condition(column, lambda values: _COMPARISONS[sign](values.astype(float), number), lowest)


def _parse_condition(text: str, samples: pd.DataFrame, aliases: Mapping[str, str]) -> Condition:
    """`samples` has a game of each cell, and so every name that a column can hold."""
    if not (found := _CONDITION.fullmatch(text)):
        raise InputError(
            f"{arg('where')} takes a condition such as turns<=5 or 'team has pilot', not {quoted(text)}."
        )
    column = match("column", found[1], samples.columns)
    if isinstance(kind := samples[column].dtype, pd.CategoricalDtype):
        return _on_names(column, found[2], found[3], kind.categories, aliases)
    return _on_numbers(column, found[2], found[3])


def _play(cell_number: int, job: Job, first: int, count: int) -> Any:
    """An Arrow table of the per-game columns of some of a job's games."""
    columns = job.cell.columns(job.cell.play(job.key, first, count))
    return games_table(cell_number, job.cell.labels(), first, columns)


def _batches(jobs: dict[int, Job], first: int, watcher: Watcher) -> Iterator[tuple[Job, pd.DataFrame]]:
    """The jobs' games from number `first`, played again: a few of each cell, then more and more."""
    size = FIRST_BATCH
    total = sum(job.games for job in jobs.values())
    while unfinished := {number: job for number, job in jobs.items() if job.games > first}:
        for number, job in unfinished.items():
            yield job, _play(number, job, first, min(size, job.games - first)).to_pandas()
        first += size
        size = min(2 * size, LARGEST_BATCH)
        watcher.progress(sum(min(first, job.games) for job in jobs.values()), total)


def _as_conditions(samples: pd.DataFrame, wanted: Mapping[str, Any]) -> list[str]:
    """Arguments such as `players=3` as conditions. Where the seats compete, a policy is any that plays."""
    forms = {"roles": f"team{HAS}"} | ({} if "policy" in samples else {"policy": f"lineup{HAS}"})
    given = {name: ",".join(items(name, value)) for name, value in wanted.items() if value is not None}
    return [
        forms.get(name, f"{name}=") + value for name, value in given.items() if value not in ("any", "all")
    ]


def _meeting(games: pd.DataFrame, conditions: Iterable[Condition]) -> pd.DataFrame:
    for condition in conditions:
        games = games[condition.holds(games[condition.column])]
    return games


def find_game(
    folder: Path,
    find: str | None,
    where: Sequence[str],
    wanted: Mapping[str, Any],
    watcher: Watcher,
    *,
    trust_code: bool,
) -> tuple[GameSpec, Job, int]:
    """The job and number of a saved run's first game that meets the conditions of `find_example`.

    `wanted` holds its arguments that choose a cell or a game.
    """
    saved = Manifest.read(folder)
    simulation = resumed_simulation(saved, SimulationRequest(trust_code=trust_code))
    game = simulation.game
    for job, played in zip(simulation.jobs, Checkpoint.read(folder, saved).games, strict=True):
        job.games = played
    named = game.examples[match("example", find, game.examples)] if find else ()
    ThreadBackend(1).prepare(simulation.cells, watcher)
    checked_against(saved, simulation, folder)
    samples = pa.concat_tables(_play(*numbered, 0, 1) for numbered in enumerate(simulation.jobs)).to_pandas()
    texts = [*named, *where, *_as_conditions(samples, wanted)]
    conditions = [_parse_condition(text, samples, game.aliases) for text in texts]
    on_labels = [condition for condition in conditions if condition.column in saved.cells[0]]
    jobs = {number: simulation.jobs[number] for number in _meeting(samples, on_labels)["cell"]}
    first = max([0, *(int(one.lowest) for one in conditions if one.column == "game_number")])
    for job, batch in _batches(jobs, first, watcher):
        if len(found := _meeting(batch, conditions)):
            return game, job, int(found["game_number"].iloc[0])
    raise InputError(
        f"No game in {folder} has {' and '.join(texts) or 'been played'}. Ask for less, or play more games."
    )
