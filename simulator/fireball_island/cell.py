"""A cell of Fireball Island: one difficulty and one lineup of policies, as the runner plays it."""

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
    """Every way to seat a lineup, as rows that give the entrant at each seat.

    The games take the rows in turn. In each block of `players` rows, every entrant has every seat once.
    """
    circles = [(0, *others) for others in permutations(range(1, players))]
    return np.array([np.roll(circle, shift) for circle in circles for shift in range(players)])


@dataclass(frozen=True)
class Cell(BaseCell):
    """A lineup of policies that compete at one difficulty, changing seats from game to game."""

    engine = ENGINE

    settings: Settings
    rules: Rules  # built from the settings and the difficulty
    difficulty: str
    policies: tuple[Policy, ...]  # the lineup

    def labels(self) -> Labels:
        """What tells this cell from the others of its grid."""
        names = ",".join(policy.label for policy in self.policies)
        return {"difficulty": self.difficulty, "players": len(self.policies), "lineup": names}

    def init_workspace(self, workspace: Workspace, key: int) -> None:
        """Make a blank workspace ready for this cell's games."""
        players = workspace.public.players = len(self.policies)
        orders = seatings(players)
        workspace.key = key
        workspace.space_count = self.rules.space_count
        workspace.seating_count = len(orders)
        workspace.seating[: len(orders), :players] = orders
        workspace.policy_number[:players] = self._policy_numbers()

    def array_lengths(self) -> Mapping[int, int]:
        """The length to which a GPU may shorten the workspace's arrays of route nodes and options."""
        return {p.MAX_ROUTE_NODES: max(self.settings.max_route_nodes, p.MAX_OTHER_OPTIONS)}

    def last_decision(self, workspace: Workspace, policy_states: Any) -> Decision:
        """The entrant that was asked last, and what it was shown."""
        return Decision(workspace.last_asked, workspace.public)

    def play_with_events(self, key: int, game_number: int) -> tuple[Any, Ints]:
        """Play one game, and return its row and its events, each as (kind, seat, subject)."""
        row, log = self.play_logged(key, game_number, EVENT_FIELDS)
        return row, log.reshape(-1, EVENT_FIELDS)

    def with_policies(self, policies: Sequence[Policy]) -> Self:
        """The same cell with another lineup."""
        return replace(self, policies=tuple(policies))

    def rated_policies(self) -> list[str]:
        """The labels of the lineup's different policies, each of which gets a win rate."""
        return list(dict.fromkeys(policy.label for policy in self.policies))

    def _policy_numbers(self) -> list[int]:
        """Each entrant's index into `rated_policies`."""
        return [self.rated_policies().index(policy.label) for policy in self.policies]

    def wins(self, rows: Rows) -> Ints:
        """By game and rated policy, the mean share of the win over that policy's seats, out of FULL_WIN."""
        players = len(self.policies)
        one_hot = np.eye(len(self.rated_policies()), dtype=np.int64)[self._policy_numbers()]  # by entrant
        shares = (rows["share"][:, :players, None] * one_hot[rows["entrant"][:, :players]]).sum(axis=1)
        return shares * (FULL_WIN // p.WHOLE_WIN // one_hot.sum(axis=0))

    def tally_shapes(self) -> Shapes:
        """The shape of each table of this cell's tally."""
        return tally_shapes(self.settings, len(self.policies), len(self.rated_policies()))

    def columns(self, rows: Rows) -> Columns:
        """The rows as the columns of the per-game table."""
        return game_columns(rows, [policy.label for policy in self.policies])

    @staticmethod
    def win_rates(tally: Tally) -> list[float]:
        """Each rated policy's share of the wins, summed over its seats."""
        return (tally["figures"][:, p.SHARE, 0] / (p.WHOLE_WIN * tally["turns"].sum())).tolist()
