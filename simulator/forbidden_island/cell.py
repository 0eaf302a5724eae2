"""One cell of a Forbidden Island grid, as the runner plays it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.records import Ints, copied
from islandsim.simulator.core.base_cell import BaseCell, Decision
from islandsim.simulator.core.bits import set_of
from islandsim.simulator.core.cell import FULL_WIN, Columns, Labels, Rows, Tally
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.core.tally_buffer import Shapes
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.engine import ENGINE, Workspace
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.tally import game_columns, tally_shapes

ANY_TEAM = "any"
FROM_POSITION = "position"  # in place of a difficulty


@dataclass(frozen=True)
class Cell(BaseCell):
    engine = ENGINE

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

    def init_workspace(self, workspace: Workspace, key: int) -> None:
        workspace.setup_options.key = key
        workspace.setup_options.players = self.players
        workspace.setup_options.fixed_roles = set_of(map(p.ROLES.index, self.roles))
        workspace.seating.entrants, workspace.draws_first = len(self.policies), self.draws_first
        if self.start is None:
            workspace.setup_options.water_level = self.settings.starting_level[self.difficulty]
        else:
            copy_record(self.start, workspace.start)

    def last_decision(self, workspace: Workspace, policy_states: Any) -> Decision:
        entrant = workspace.seating.last_asked
        return Decision(
            entrant, workspace.seating.seen if policy_states[entrant].error_rate else workspace.state
        )

    def with_policies(self, policies: Sequence[Policy]) -> Self:
        return replace(self, policies=tuple(policies))

    def rated_policies(self) -> list[str]:
        return [str(self.labels()["policy"])]

    def wins(self, rows: Rows) -> Ints:
        return FULL_WIN * (rows["outcome"] == p.WON)[:, None]

    def tally_shapes(self) -> Shapes:
        return tally_shapes(self.settings)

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
