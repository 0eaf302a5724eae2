"""What a simulation returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from islandsim import __version__
from islandsim.api.games import Game
from islandsim.reports import text
from islandsim.reports.tallies import Tallies
from islandsim.simulator.rulebook import GameSettings, Rulebook

FORMAT_VERSION = 1
FULL_SKILL = 1.0


@dataclass(frozen=True)
class Result:
    game: Game
    rulebook: Rulebook[GameSettings]
    seed: int
    tallies: Tallies
    play_seconds: float
    partial: bool  # interrupted before every cell was done

    @property
    def meta(self) -> dict[str, Any]:
        return {
            "game": self.game.name,
            "seed": self.seed,
            "rules": self.rulebook.settings.model_dump(),
            "version": __version__,
            "games": sum(cell.games for cell in self.tallies.counts),
            "play_seconds": self.play_seconds,
            "partial": self.partial,
            "caveat": self.rulebook.settings.caveat(),
        }

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The results. Each row says what it is, so that rows of different runs can be pooled."""
        identity: dict[str, Any] = {
            "game": self.game.name,
            "rules": self.rulebook.name,
            "changes": self.rulebook.changes,
            "layout": self.rulebook.settings.layout_name,
            "seed": self.seed,
            "skill": FULL_SKILL,
        }
        figures = self.game.rows(self.tallies)
        return figures.assign(**identity, partial=self.partial)[[*identity, *figures.columns, "partial"]]

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Further views of the same games, by name."""
        return self.game.tables(self.rows, self.tallies)

    def to_text(self) -> str:
        changes = f" with {self.rulebook.changes}" if self.rulebook.changes else ""
        heading = (
            f"{self.game.title}, {self.rulebook.name} rules{changes}, seed {self.seed}: "
            f"{self.meta['games']:,} games in {self.play_seconds:.1f} s"
        )
        partial = ["PARTIAL: interrupted before every game was played."] if self.partial else []
        body = self.game.readout(self.rows, self.tables)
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
