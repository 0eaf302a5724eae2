"""The contract between the runner and a game: cells that play numbered games and count them.

A cell is one combination of rules, difficulty, players and policies. Its games are numbered from 0, and each
is decided by its number and a key alone, so they can be played in any order, anywhere.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self

import numpy as np
import numpy.typing as npt

if TYPE_CHECKING:
    from islandsim.simulator.core.policy import Policy

# A whole win, in units so small that a tie among up to five, averaged over up to five seats, is whole.
FULL_WIN = 3600
FROM_POSITION = "position"  # the `difficulty` label of a cell whose games go on from a position

Labels = Mapping[str, str | int]
Rows = npt.NDArray[np.void]  # one record for each game
Tally = dict[str, npt.NDArray[np.int64]]  # named counts, which add up over games


class CodedColumn(NamedTuple):
    """A categorical column: `codes` index `names`. A masked code is a missing value."""

    codes: npt.NDArray[Any]
    names: Sequence[str]


Columns = dict[str, npt.NDArray[Any] | CodedColumn]


class Playable(Protocol):
    """What a backend needs to play a job: a Cell, or several that are played on the same deals."""

    @property
    def policies(self) -> Sequence["Policy"]:
        """The lineup: one policy for all the seats, or one for each."""

    def labels(self) -> Labels:
        """What tells this cell from the others of its grid, such as its difficulty and its players."""

    def prepare(self) -> None:
        """Compile, or load from the cache."""

    def play(self, key: int, first: int, count: int) -> Rows:
        """Play games `first` to `first + count - 1`. A pure function, which releases the GIL."""

    def tally(self, rows: Rows) -> Tally:
        """Sum the rows into counts."""

    def columns(self, rows: Rows) -> Columns:
        """The rows as an analyst gets them. Every cell of a game has the same columns."""

    def win_rates(self, tally: Tally) -> list[float]:
        """The win rate of each of the rated policies, in their order."""


class Cell(Playable, Protocol):
    """A Playable that is a single cell of a grid, which the studies can also reseat and pair."""

    def with_policies(self, policies: Sequence["Policy"]) -> Self:
        """The same cell with other policies."""

    def rated_policies(self) -> list[str]:
        """The labels that get a win rate: each policy if the seats compete, or else the one team."""

    def wins(self, rows: Rows) -> npt.NDArray[np.int64]:
        """By game and rated policy: its share of the win out of FULL_WIN, averaged over its seats."""


def stream_key(*parts: object) -> int:
    """A 63-bit key for random streams, from any names and numbers. Other parts give unrelated streams."""
    digest = hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1


def cell_key(seed: int, cell: Cell, *, by_file_names: bool = False) -> int:
    """The key of a cell's games in `simulate`. It depends neither on the rest of the grid nor on file names.

    `by_file_names` gives the key of saved runs before format 3, which did depend on the policies' file names.
    """
    if not by_file_names:
        cell = cell.with_policies([replace(policy, name=policy.key_name) for policy in cell.policies])
    return stream_key("simulate", seed, *cell.labels().values())
