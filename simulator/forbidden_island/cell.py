"""One cell of a Forbidden Island grid, as the runner plays it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from islandsim.simulator.bits import set_of
from islandsim.simulator.faults import Scene, play_checked
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.engine import Workbench, play_games
from islandsim.simulator.forbidden_island.lapses import Lapse
from islandsim.simulator.forbidden_island.row import Row, count_games, game_columns, sum_courses
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.policy import Policy, new_minds
from islandsim.simulator.raw import copy_record
from islandsim.simulator.records import Ints, copied
from islandsim.simulator.runner.cell import WHOLE, Columns, Labels, Rows, Tally

ANY_TEAM = "any"
FROM_POSITION = "position"  # in place of a difficulty
_NO_LOG = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Cell:
    settings: Settings
    rules: Rules  # built from the settings, once for a whole grid
    difficulty: str
    players: int
    roles: tuple[str, ...]  # in every team; the other seats are drawn
    policies: tuple[Policy, ...]  # one for all the seats, or one for each
    start: State | None = None  # of every game, instead of a deal
    draws_first: bool = False  # whether the draw that `start` awaits is made without asking

    def labels(self) -> Labels:
        return {
            "difficulty": self.difficulty,
            "players": self.players,
            "roles": "+".join(sorted(self.roles)) or ANY_TEAM,
            "policy": ",".join(policy.label for policy in self.policies),
        }

    def prepare(self) -> None:
        play_games.compiled()
        sum_courses.compiled()
        for policy in self.policies:
            policy.compiled()

    def workbench(self, key: int) -> Workbench:
        bench = Workbench.blank()
        bench.table.key = key
        bench.table.players = self.players
        bench.table.fixed_roles = set_of(map(p.ROLES.index, self.roles))
        bench.seating.entrants, bench.draws_first = len(self.policies), self.draws_first
        if self.start is None:
            bench.table.water_level = self.settings.starting_level[self.difficulty]
        else:
            copy_record(self.start, bench.start)
        return bench

    def _play(self, bench: Workbench, first: int, count: int, log: Ints) -> Rows:
        minds, lapses = new_minds(self.policies), np.zeros(len(self.policies), Lapse.dtype).view(np.recarray)
        rows: Any = np.zeros(count, Row.dtype)

        def scene() -> Scene:
            entrant, number = bench.seating.last_asked, first + int(np.count_nonzero(rows["team"])) - 1
            seen = bench.seating.seen if minds[entrant].carelessness else bench.state
            return Scene(
                self.policies[entrant], (self.rules, seen, minds[entrant]), number, bench.state.turn_number
            )

        arguments = bench, minds, lapses, first, rows.view(np.recarray), log
        play_checked(self, play_games, self.rules, arguments, count, scene)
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

    def seating(self, policies: Sequence[Policy]) -> Self:
        return replace(self, policies=tuple(policies))

    def subjects(self) -> list[str]:
        return [str(self.labels()["policy"])]

    def wins(self, rows: Rows) -> Ints:
        return WHOLE * (rows["outcome"] == p.WON)[:, None]

    def tally(self, rows: Rows) -> Tally:
        return count_games(rows, self.settings)

    def columns(self, rows: Rows) -> Columns:
        return game_columns(rows, self.settings, self.players)

    @staticmethod
    def win_rates(tally: Tally) -> list[float]:
        return [tally["treasures"][p.WON].sum() / tally["treasures"].sum()]


def cell_from(settings: Settings, rules: Rules, state: State, policies: tuple[Policy, ...]) -> Cell:
    """Games that all go on from one position. Their turns are counted from there."""
    start, roles = copied(state), tuple(p.ROLES[role] for role in state.role[: state.players])
    start.turn_number = 1
    return Cell(settings, rules, FROM_POSITION, len(roles), roles, policies, start)
