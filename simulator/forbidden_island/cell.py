"""A cell of Forbidden Island: what the runner needs in order to play and count one kind of game."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.records import Ints, copied
from islandsim.simulator.core.base_cell import BaseCell, Decision
from islandsim.simulator.core.bits import set_of
from islandsim.simulator.core.cell import FROM_POSITION, FULL_WIN, Columns, Labels, Rows, Tally
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.core.tally_buffer import Shapes
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.engine import ENGINE, Workspace
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.tally import game_columns, tally_shapes


@dataclass(frozen=True)
class Cell(BaseCell):
    """One combination of rule set, difficulty, player count, set of roles and lineup."""

    engine = ENGINE

    settings: Settings
    rules: Rules  # built from the settings, once for a whole grid
    difficulty: str
    players: int
    roles: tuple[str, ...]  # the roles that every team includes. Any others are drawn at random
    policies: tuple[Policy, ...]  # the lineup: one policy for all the seats, or one for each seat
    start: State | None = None  # the position from which every game goes on; None sets up new games
    draws_first: bool = False  # whether the draw that `start` awaits is made without asking a policy

    def labels(self) -> Labels:
        """The values that identify this cell within its grid."""
        return {
            "difficulty": self.difficulty,
            "players": self.players,
            "roles": "+".join(sorted(self.roles)) or p.ANY_TEAM,
            "policy": ",".join(policy.label for policy in self.policies),
        }

    def init_workspace(self, workspace: Workspace, key: int) -> None:
        """Make a blank workspace ready for this cell's games, whose random streams have this key."""
        workspace.setup_options.key = key
        workspace.setup_options.players = self.players
        workspace.setup_options.fixed_roles = set_of(map(self.settings.role_names.index, self.roles))
        workspace.seating.entrants = len(self.policies)
        workspace.draws_first = self.draws_first
        if self.start is None:
            workspace.setup_options.water_level = self.settings.starting_level[self.difficulty]
        else:
            copy_record(self.start, workspace.start)

    def last_decision(self, workspace: Workspace, policy_states: Any) -> Decision:
        """The lineup index of the policy that was asked last, and the state that it was shown."""
        entrant = workspace.seating.last_asked
        view = workspace.seating.perceived if policy_states[entrant].error_rate else workspace.state
        return Decision(entrant, view)

    def with_policies(self, policies: Sequence[Policy]) -> Self:
        """The same cell with other policies."""
        return replace(self, policies=tuple(policies))

    def rated_policies(self) -> list[str]:
        """The labels that get a win rate. The game is cooperative, so the whole lineup shares one."""
        return [str(self.labels()["policy"])]

    def wins(self, rows: Rows) -> Ints:
        """One column with a value for each game: FULL_WIN if it was won, and 0 if it was lost."""
        return np.where(rows["outcome"] == p.WON, FULL_WIN, 0)[:, None]

    def tally_shapes(self) -> Shapes:
        """The name and shape of each array in this cell's tally."""
        return tally_shapes(self.settings)

    def columns(self, rows: Rows) -> Columns:
        """The games' rows as the columns of the per-game table."""
        return game_columns(rows, self.settings, self.players)

    @staticmethod
    def win_rates(tally: Tally) -> list[float]:
        """The team's win rate, as a list of one."""
        games_by_outcome = tally["treasures"].sum(axis=1)
        return [games_by_outcome[p.WON] / games_by_outcome.sum()]


def cell_from_position(settings: Settings, rules: Rules, state: State, policies: tuple[Policy, ...]) -> Cell:
    """A cell whose games all go on from `state`. The turn in progress counts as turn 1."""
    roles = tuple(settings.role_names[role] for role in state.role[: state.players])
    start = copied(state)
    start.turn_number = 1
    return Cell(settings, rules, FROM_POSITION, len(roles), roles, policies, start)
