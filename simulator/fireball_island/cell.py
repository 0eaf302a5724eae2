"""One table of Fireball Island, as the runner plays it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import permutations
from typing import Any, Self

import numpy as np

from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.base_cell import BaseCell, Decision
from islandsim.simulator.core.cell import FULL_WIN, Columns, Labels, Rows, Tally
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.core.tally_buffer import Shapes
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.engine import ENGINE
from islandsim.simulator.fireball_island.events import EVENT_FIELDS
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.settings import Settings
from islandsim.simulator.fireball_island.state import Workspace
from islandsim.simulator.fireball_island.tally import game_columns, tally_shapes


@cache
def seatings(players: int) -> Ints:
    """Every order of the lineup, taken by the games in turn. Each `players` games are one full rotation."""
    circles = [(0, *others) for others in permutations(range(1, players))]
    return np.array([np.roll(circle, shift) for circle in circles for shift in range(players)])


@dataclass(frozen=True)
class Cell(BaseCell):
    engine = ENGINE

    settings: Settings
    rules: Rules  # built from the settings and the difficulty
    difficulty: str
    policies: tuple[Policy, ...]  # the lineup

    def labels(self) -> Labels:
        names = ",".join(policy.label for policy in self.policies)
        return {"difficulty": self.difficulty, "players": len(self.policies), "lineup": names}

    def init_workspace(self, workspace: Workspace, key: int) -> None:
        players, orders = len(self.policies), seatings(len(self.policies))
        workspace.key, workspace.public.players, workspace.spaces = (
            key,
            players,
            len(self.settings.board.spaces),
        )
        workspace.seatings, workspace.seating[: len(orders), :players] = len(orders), orders
        workspace.strategy[:players] = self._subject_of_each()

    def room(self) -> Mapping[int, int]:
        return {p.MAX_ROUTE_NODES: max(self.settings.route_nodes, p.MAX_OTHER_OPTIONS)}

    def last_decision(self, workspace: Workspace, policy_states: Any) -> Decision:
        return Decision(workspace.last_asked, workspace.public)

    def chronicle(self, key: int, game_number: int) -> tuple[Any, Ints]:
        """One game's row and its events."""
        row, log = self.logged(key, game_number, EVENT_FIELDS)
        return row, log.reshape(-1, EVENT_FIELDS)

    def with_policies(self, policies: Sequence[Policy]) -> Self:
        return replace(self, policies=tuple(policies))

    def rated_policies(self) -> list[str]:
        return list(dict.fromkeys(policy.label for policy in self.policies))

    def _subject_of_each(self) -> list[int]:
        return [self.rated_policies().index(policy.label) for policy in self.policies]

    def wins(self, rows: Rows) -> Ints:
        players, plays = (
            len(self.policies),
            np.eye(len(self.rated_policies()), dtype=np.int64)[self._subject_of_each()],
        )
        shares = (rows["share"][:, :players, None] * plays[rows["entrant"][:, :players]]).sum(axis=1)
        return shares * (FULL_WIN // p.WHOLE_WIN // plays.sum(axis=0))

    def tally_shapes(self) -> Shapes:
        return tally_shapes(self.settings, len(self.policies), len(self.rated_policies()))

    def columns(self, rows: Rows) -> Columns:
        return game_columns(rows, [policy.label for policy in self.policies])

    @staticmethod
    def win_rates(tally: Tally) -> list[float]:
        """Each strategy's share of the wins, over all its seats."""
        return (tally["figures"][:, p.SHARE, 0] / (p.WHOLE_WIN * tally["turns"].sum())).tolist()
