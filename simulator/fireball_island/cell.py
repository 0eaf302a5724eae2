"""One table of Fireball Island, as the runner plays it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import permutations
from typing import Any, Self

import numpy as np

from islandsim.simulator.faults import Scene, play_checked
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.chronicle import EVENT_FIELDS, Row
from islandsim.simulator.fireball_island.engine import play_games
from islandsim.simulator.fireball_island.play import Workbench
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.settings import Settings
from islandsim.simulator.fireball_island.tally import SHARE, count_games, game_columns
from islandsim.simulator.policy import Policy, new_minds
from islandsim.simulator.records import Ints
from islandsim.simulator.runner.cell import WHOLE, Columns, Labels, Rows, Tally

_NO_LOG = np.zeros((0, EVENT_FIELDS), np.int64)


@cache
def seatings(players: int) -> Ints:
    """Every order of the lineup, taken by the games in turn. Each `players` games are one full rotation."""
    circles = [(0, *others) for others in permutations(range(1, players))]
    return np.array([np.roll(circle, shift) for circle in circles for shift in range(players)])


@dataclass(frozen=True)
class Cell:
    settings: Settings
    rules: Rules  # built from the settings and the difficulty
    difficulty: str
    lineup: tuple[Policy, ...]

    @property
    def policies(self) -> tuple[Policy, ...]:
        return self.lineup

    def labels(self) -> Labels:
        names = ",".join(policy.label for policy in self.lineup)
        return {"difficulty": self.difficulty, "players": len(self.lineup), "lineup": names}

    def prepare(self) -> None:
        play_games.compiled()
        for policy in self.lineup:
            policy.compiled()

    def table(self, key: int, first: int, count: int) -> tuple[Workbench, Any, Rows]:
        """The workbench, the minds and the empty rows for these games."""
        players, bench = len(self.lineup), Workbench.blank()
        bench.key, bench.public.players = key, players
        rows, orders = np.zeros(count, Row.dtype), seatings(players)
        rows["entrant"][:, :players] = orders[(first + np.arange(count)) % len(orders)]
        return bench, new_minds(self.lineup), rows

    def _play(self, key: int, first: int, count: int, log: Ints) -> tuple[Workbench, Rows]:
        bench, minds, rows = self.table(key, first, count)

        def scene() -> Scene:
            question = self.rules, bench.public, minds[bench.last_asked]
            return Scene(self.lineup[bench.last_asked], question, bench.game_number, bench.public.turn_number)

        play_checked(
            self, play_games, self.rules, (bench, minds, first, rows.view(np.recarray), log), count, scene
        )
        return bench, rows

    def play(self, key: int, first: int, count: int) -> Rows:
        return self._play(key, first, count, _NO_LOG)[1]

    def chronicle(self, key: int, game_number: int) -> tuple[Any, Ints]:
        """One game's row and its events. It is played twice: first to learn how long its log must be."""
        bench, _ = self._play(key, game_number, 1, _NO_LOG)
        log = np.zeros((bench.events, EVENT_FIELDS), np.int64)
        return self._play(key, game_number, 1, log)[1][0], log

    def seating(self, policies: Sequence[Policy]) -> Self:
        return replace(self, lineup=tuple(policies))

    def subjects(self) -> list[str]:
        return list(dict.fromkeys(policy.label for policy in self.lineup))

    def _subject_of_each(self) -> list[int]:
        return [self.subjects().index(policy.label) for policy in self.lineup]

    def wins(self, rows: Rows) -> Ints:
        players, plays = (
            len(self.lineup),
            np.eye(len(self.subjects()), dtype=np.int64)[self._subject_of_each()],
        )
        shares = (rows["share"][:, :players, None] * plays[rows["entrant"][:, :players]]).sum(axis=1)
        return shares * (WHOLE // p.WHOLE_WIN // plays.sum(axis=0))

    def tally(self, rows: Rows) -> Tally:
        return count_games(rows, self.settings, self._subject_of_each())

    def columns(self, rows: Rows) -> Columns:
        return game_columns(rows, [policy.label for policy in self.lineup])

    @staticmethod
    def win_rates(tally: Tally) -> list[float]:
        """Each strategy's share of the wins, over all its seats."""
        return (tally["figures"][:, SHARE, 0] / (p.WHOLE_WIN * tally["turns"].sum())).tolist()
