"""`Engine`: the two kernels that a game gives the runner, and the loops that run them on the CPU."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from numba import types

from islandsim.simulator.compiler.jit import EntryPoint, type_of, with_globals
from islandsim.simulator.compiler.records import Ints, Record
from islandsim.simulator.core.policy import Choose, PolicyState, policy_signature
from islandsim.simulator.core.tally_buffer import TallyLayout, add_alone

SEATS = 6  # an engine always takes this many policies; a shorter lineup is repeated

# The two loops below are templates, and these globals are their placeholders. `with_globals` makes a
# filled-in copy for each game. A closure would be simpler, but numba cannot cache closures.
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
    five: Choose,
    six: Choose,
) -> int:
    """Play one game for each of the blank `rows`, and return how many were finished.

    `log` receives as many of their events as fit, game after game. The loop stops early if a policy chooses
    an illegal move. The policies are separate parameters, because numba warns about a tuple of functions
    that Python passes in.
    """
    policies = one, two, three, four, five, six
    for index in range(len(rows)):
        workspace.game_number = first_game + index
        if not play_game(rules, workspace, policy_states, policies, rows[index], log):
            return index
        log = log[workspace.events :]
    return len(rows)


def _count_games(workspace: Any, rows: Any, tally_layout: TallyLayout, counts: Ints) -> None:
    """Add each game's row to `counts`, the flat array that `tally_layout` divides into a tally's arrays."""
    for index in range(len(rows)):
        count_game(workspace, rows[index], (tally_layout, counts, add_alone))


@dataclass(frozen=True)
class Engine:
    """A game's kernels, and the Record classes that they work on.

    `play_game(rules, workspace, policy_states, policies, row, log)` plays game `workspace.game_number`, and
    writes its result into `row`. It writes as many events as fit into `log`, and their number into
    `workspace.events`. It returns False if a policy chose an illegal move.

    `count_game(workspace, row, buffer)` adds one game's row to the counts in a TallyBuffer.
    """

    game: str
    rules: type[Record]  # the settings as numbers
    view: type[Record]  # the part of the state that a policy sees
    workspace: type[Record]  # the memory in which one thread plays
    row: type[Record]  # the result of one game
    win_fields: tuple[str, ...]  # the row's first fields, which tell who won
    play_game: Callable[..., bool]
    count_game: Callable[..., None]

    @property
    def policy_type(self) -> Any:
        """The numba type of a pointer to any policy of this game."""
        return types.FunctionType(policy_signature(self.rules, self.view))

    @property
    def loop_types(self) -> tuple[Any, ...]:
        """The numba types of the first three parameters of `_play_games`."""
        return type_of(self.rules), type_of(self.workspace), type_of(PolicyState)[::1]

    @cached_property
    def play_games(self) -> EntryPoint:
        """The compiled copy of `_play_games` that calls this game's `play_game`."""
        first_game = types.int64
        rows = type_of(self.row)[::1]  # [::1] makes the type of a contiguous array
        log = types.int64[::1]
        policies = [self.policy_type] * SEATS
        loop = with_globals(_play_games, f"play_{self.game}", play_game=self.play_game)
        return EntryPoint(loop, types.int64(*self.loop_types, first_game, rows, log, *policies))

    @cached_property
    def count_games(self) -> EntryPoint:
        """The compiled copy of `_count_games` that calls this game's `count_game`."""
        loop = with_globals(_count_games, f"count_{self.game}", count_game=self.count_game)
        rows = type_of(self.row)[::1]
        counts = types.int64[::1]
        return EntryPoint(loop, types.none(type_of(self.workspace), rows, type_of(TallyLayout), counts))
