"""A game's kernels, and the loops that run them over many games on the processor."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from numba import types

from islandsim.simulator.compiler.jit import EntryPoint, type_of, with_globals
from islandsim.simulator.compiler.records import Ints, Record
from islandsim.simulator.core.policy import Choose, PolicyState, policy_signature
from islandsim.simulator.core.tally_buffer import TallyLayout, add_alone

SEATS = 4  # every engine takes so many policies

# Each game gets a copy of the two functions below, with these names bound anew.
play_game: Any = None
count_game: Any = None


def _play_games(
    rules: Any,
    workspace: Any,
    policy_states: Any,
    first_game: int,
    rows: Any,
    log: Ints,
    one: Choose,
    two: Choose,
    three: Choose,
    four: Choose,
) -> int:
    """Fill a blank row for each game. Returns how many were played, which is fewer after an illegal move.

    The policies come one by one, because numba warns of a tuple of functions that Python passes in.
    """
    for index in range(len(rows)):
        workspace.game_number = first_game + index
        if not play_game(rules, workspace, policy_states, (one, two, three, four), rows[index], log):
            return index
    return len(rows)


def _count_games(workspace: Any, rows: Any, tally_layout: TallyLayout, counts: Ints) -> None:
    for index in range(len(rows)):
        count_game(workspace, rows[index], (tally_layout, counts, add_alone))


@dataclass(frozen=True)
class Engine:
    game: str
    rules: type[Record]
    view: type[Record]  # what a policy sees
    workspace: type[Record]  # the memory in which one thread plays, with the fields game_number and events
    row: type[Record]  # what is kept of a game
    win_fields: tuple[str, ...]  # the row's first fields, which tell who won
    # (rules, bench, minds, policies, row, log): logs as many events as fit. False after an illegal move.
    play_game: Callable[..., bool]
    count_game: Callable[..., None]  # (bench, row, sheet)

    @property
    def policy_type(self) -> Any:
        return types.FunctionType(policy_signature(self.rules, self.view))

    @property
    def table_types(self) -> tuple[Any, ...]:
        return type_of(self.rules), type_of(self.workspace), type_of(PolicyState)[::1]

    @cached_property
    def play_games(self) -> EntryPoint:
        games = types.int64, type_of(self.row)[::1], types.int64[::1]
        loop = with_globals(_play_games, f"play_{self.game}", play_game=self.play_game)
        return EntryPoint(loop, types.int64(*self.table_types, *games, *[self.policy_type] * SEATS))

    @cached_property
    def count_games(self) -> EntryPoint:
        loop = with_globals(_count_games, f"count_{self.game}", count_game=self.count_game)
        buffer = type_of(TallyLayout), types.int64[::1]
        return EntryPoint(loop, types.none(type_of(self.workspace), type_of(self.row)[::1], *buffer))
