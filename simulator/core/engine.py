"""A game's kernels, and the loops that run them over many games on the processor."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from numba import types

from islandsim.simulator.compiler.jit import Entry, specialised, type_of
from islandsim.simulator.compiler.records import Ints, Record
from islandsim.simulator.core.policy import Choose, Mind, policy_signature
from islandsim.simulator.core.tally_buffer import Ruling, add_alone

SEATS = 4  # every engine takes so many policies

# Each game gets a copy of the two functions below, with these names bound anew.
play_game: Any = None
count_game: Any = None


def _play_games(
    rules: Any,
    bench: Any,
    minds: Any,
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
        bench.game_number = first_game + index
        if not play_game(rules, bench, minds, (one, two, three, four), rows[index], log):
            return index
    return len(rows)


def _count_games(bench: Any, rows: Any, ruling: Ruling, counts: Ints) -> None:
    for index in range(len(rows)):
        count_game(bench, rows[index], (ruling, counts, add_alone))


@dataclass(frozen=True)
class Engine:
    game: str
    rules: type[Record]
    view: type[Record]  # what a policy sees
    bench: type[Record]  # the memory in which one thread plays, with the fields game_number and events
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
        return type_of(self.rules), type_of(self.bench), type_of(Mind)[::1]

    @cached_property
    def play_games(self) -> Entry:
        games = types.int64, type_of(self.row)[::1], types.int64[::1]
        loop = specialised(_play_games, f"play_{self.game}", play_game=self.play_game)
        return Entry(loop, types.int64(*self.table_types, *games, *[self.policy_type] * SEATS))

    @cached_property
    def count_games(self) -> Entry:
        loop = specialised(_count_games, f"count_{self.game}", count_game=self.count_game)
        sheet = type_of(Ruling), types.int64[::1]
        return Entry(loop, types.none(type_of(self.bench), type_of(self.row)[::1], *sheet))
