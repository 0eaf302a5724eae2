"""What a simulation returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from islandsim import __version__
from islandsim.games.spec import GameSpec
from islandsim.reports import text
from islandsim.reports.tallies import CellCounts, RunData, Tallies
from islandsim.reports.text import games
from islandsim.runs.simulation import Simulation
from islandsim.simulator.config.settings import GameSettings, RuleSet
from islandsim.simulator.core.policy import FULL_SKILL, SKILL_MARK
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.scheduler import Job

FORMAT_VERSION = 1


def _skill(label: str) -> float:
    """Of a mixed table: the mean over its seats."""
    return fmean(float(seat.partition(SKILL_MARK)[2] or FULL_SKILL) for seat in label.split(","))


def _name(label: str) -> str:
    """A mixed table keeps its seats' skills in its name."""
    return label if "," in label else label.partition(SKILL_MARK)[0]


@dataclass(frozen=True, repr=False)
class Result:
    """A run's counts. `rows`, `tables`, `chart_data` and `per_game` give them as tidy DataFrames."""

    game: GameSpec
    rule_set: RuleSet[GameSettings]
    seed: int
    tallies: Tallies
    play_seconds: float
    partial: bool  # interrupted before every cell was done
    command: str  # that repeats the run
    folder: Path | None = None  # where it is saved
    version: str = __version__  # that played it

    @property
    def meta(self) -> dict[str, Any]:
        return {
            "game": self.game.name,
            "seed": self.seed,
            "rules": self.rule_set.settings.model_dump(),
            "version": self.version,
            "games": sum(cell.games for cell in self.tallies.counts),
            "play_seconds": self.play_seconds,
            "partial": self.partial,
            "caveat": self.rule_set.settings.caveat(),
        }

    @cached_property
    def _labelled_rows(self) -> pd.DataFrame:
        """A policy goes by its label here, so that tables and charts keep its skills apart."""
        figures = self.game.rows(self.tallies)
        identity: dict[str, Any] = {
            "game": self.game.name,
            "rules": self.rule_set.name,
            "changes": self.rule_set.changes,
            "layout": self.rule_set.settings.layout_name,
            "seed": self.seed,
            "skill": figures["policy"].map(_skill),
        }
        return figures.assign(**identity, partial=self.partial)[[*identity, *figures.columns, "partial"]]

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The results. Each row says what it is, so that rows of different runs can be pooled."""
        return self._labelled_rows.assign(policy=self._labelled_rows["policy"].map(_name))

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Further views of the same games, by name."""
        return self.game.tables(self._labelled_rows, self.tallies)

    def as_run(self, name: str = "") -> RunData:
        """This result as reports take it."""
        return RunData(
            name, self.rule_set, self._labelled_rows, self.tallies, self.meta | {"command": self.command}
        )

    def chart_data(self, name: str) -> pd.DataFrame:
        """The table behind one of `islandsim.charts`, by that function's name."""
        return self.game.report_spec.chart(name).table(self.as_run())

    def per_game(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """A row for each game of a run saved with `per_game=True`. `columns` saves memory."""
        from islandsim.simulator.runner.storage.per_game import read_games

        if self.folder is None:
            raise InputError("This run was not saved. Simulate it with out=FOLDER and per_game=True.")
        return read_games(self.folder, [columns] if isinstance(columns, str) else columns).to_pandas()

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self) -> str:
        heading = (
            f"{self.game.title}, rules {self.rule_set.description}, seed {self.seed}: "
            f"{games(self.meta['games'])} in {self.play_seconds:.1f} s"
        )
        partial = ["PARTIAL: interrupted before every game was played."] if self.partial else []
        body = self.game.readout(self._labelled_rows, self.tables)
        return "\n".join([*partial, heading, "", body, self.meta["caveat"]]).rstrip()

    def to_csv(self) -> str:
        return text.to_csv(self.rows)

    def to_json(self) -> str:
        tables = {name: text.records(frame) for name, frame in self.tables.items()}
        return text.to_json(
            {
                "format_version": FORMAT_VERSION,
                "meta": self.meta,
                "rows": text.records(self.rows),
                "tables": tables,
            }
        )


def result_of(
    simulation: Simulation,
    jobs: Sequence[Job],
    seconds: float,
    partial: bool,
    command: str,
    folder: Path | None = None,
) -> Result:
    counts = [CellCounts(job.cell.labels(), job.games, job.tally) for job in jobs if job.games]
    if not counts:
        raise KeyboardInterrupt
    return Result(
        simulation.game,
        simulation.rule_set,
        simulation.seed,
        Tallies(counts),
        seconds,
        partial,
        command,
        folder,
    )
