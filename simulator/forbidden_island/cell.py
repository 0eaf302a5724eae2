"""One cell of a Forbidden Island grid, as the runner plays it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from islandsim.simulator.bits import set_of
from islandsim.simulator.errors import PolicyError
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.engine import Workbench, play_games
from islandsim.simulator.forbidden_island.row import Row, count_games, game_columns, sum_courses
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.state import Rules
from islandsim.simulator.policy import Policy
from islandsim.simulator.records import Ints
from islandsim.simulator.runner.cell import Columns, Labels, Rows, Tally

ANY_TEAM = "any"
_NO_LOG = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Cell:
    settings: Settings
    rules: Rules  # built from the settings, once for a whole grid
    difficulty: str
    players: int
    roles: tuple[str, ...]  # in every team; the other seats are drawn
    policy: Policy

    @property
    def policies(self) -> tuple[Policy]:
        return (self.policy,)

    def labels(self) -> Labels:
        return {
            "difficulty": self.difficulty,
            "players": self.players,
            "roles": "+".join(sorted(self.roles)) or ANY_TEAM,
            "policy": self.policy.name,
        }

    def prepare(self) -> None:
        play_games.compiled()
        sum_courses.compiled()
        self.policy.compiled()

    def workbench(self, key: int) -> Workbench:
        bench = Workbench.blank()
        bench.table.key = key
        bench.table.players = self.players
        bench.table.water_level = self.settings.starting_level[self.difficulty]
        bench.table.fixed_roles = set_of(map(p.ROLES.index, self.roles))
        self.policy.load_into(bench.mind)
        return bench

    def _play(self, bench: Workbench, first: int, count: int, log: Ints) -> Rows:
        rows: Any = np.zeros(count, Row.dtype)
        played = play_games(self.rules, bench, self.policy.compiled(), first, rows, log)
        if played < count:
            raise PolicyError(
                f"{self.policy.name} chose an illegal move in turn {bench.state.turn_number} "
                f"of game {first + played} in the cell {self.labels()}."
            )
        return rows

    def play(self, key: int, first: int, count: int) -> Rows:
        return self._play(self.workbench(key), first, count, _NO_LOG)

    def events(self, key: int, game_number: int) -> list[int]:
        """Every event of one game. It is played twice: first to learn how long its log must be."""
        bench = self.workbench(key)
        self._play(bench, game_number, 1, _NO_LOG)
        log = np.zeros(bench.events, np.int64)
        self._play(bench, game_number, 1, log)
        return log.tolist()

    def tally(self, rows: Rows) -> Tally:
        return count_games(rows, self.settings)

    def columns(self, rows: Rows) -> Columns:
        return game_columns(rows, self.settings, self.players)

    @staticmethod
    def win_rates(tally: Tally) -> list[float]:
        return [tally["treasures"][p.WON].sum() / tally["treasures"].sum()]
