"""Search the games of a saved run, by conditions on their per-game columns."""

import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from islandsim.games.grid import items
from islandsim.simulator.config.names import match, quoted
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import Job
from islandsim.simulator.runner.storage.per_game import games_table

_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "!=": operator.ne, "==": operator.eq}
_COMPARISONS |= {"=": operator.eq, "<": operator.lt, ">": operator.gt}
HAS = " has "
_CONDITION = re.compile(rf"\s*([\w-]+)\s*?({HAS}|{'|'.join(_COMPARISONS)})\s*(\S.*?)\s*")
_TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}
_LISTS = {"team": "[+,]", "roles": "[+,]", "lineup": ","}  # columns of several names, and what parts them


@dataclass(frozen=True)
class Condition:
    column: str
    holds: Callable[[pd.Series], pd.Series]
    lowest: float = 0  # that can meet it, if it asks for a number


def _on_names(column: str, sign: str, text: str, known: Any, aliases: Mapping[str, str]) -> Condition:
    """The order within a team or a lineup does not matter."""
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


def parse_condition(text: str, samples: pd.DataFrame, aliases: Mapping[str, str]) -> Condition:
    """`samples` has a game of each cell, and so every name that a column can hold."""
    if not (found := _CONDITION.fullmatch(text)):
        raise InputError(
            f"--where takes a condition such as turns<=5 or 'team has pilot', not {quoted(text)}."
        )
    column = match("column", found[1], samples.columns)
    if isinstance(kind := samples[column].dtype, pd.CategoricalDtype):
        return _on_names(column, found[2], found[3], kind.categories, aliases)
    return _on_numbers(column, found[2], found[3])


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
