"""What the runner needs of a game: cells that play numbered games and count them."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self

import numpy as np
import numpy.typing as npt

if TYPE_CHECKING:
    from islandsim.simulator.core.policy import Policy

FULL_WIN = 144  # any share of a win among four seats, spread over any number of seats, is so many 144ths

Labels = Mapping[str, str | int]
Rows = npt.NDArray[np.void]  # one record for each game
Tally = dict[str, npt.NDArray[np.int64]]  # named counts, which add up over games


class CodedColumn(NamedTuple):
    """A column of names, held as their numbers. A masked number is a missing value."""

    codes: npt.NDArray[Any]
    names: Sequence[str]


Columns = dict[str, npt.NDArray[Any] | CodedColumn]


class Playable(Protocol):
    """All that the runner needs."""

    @property
    def policies(self) -> Sequence["Policy"]: ...

    def labels(self) -> Labels:
        """What tells this cell from the others of its grid."""

    def prepare(self) -> None:
        """Compile, or load from the cache."""

    def play(self, key: int, first: int, count: int) -> Rows:
        """Play games `first` to `first + count - 1`. A pure function, which releases the GIL."""

    def tally(self, rows: Rows) -> Tally: ...

    def columns(self, rows: Rows) -> Columns:
        """The rows as an analyst gets them. Every cell of a game has the same columns."""

    def win_rates(self, tally: Tally) -> list[float]:
        """The rate of each policy at the table, in the cell's own order."""


class Cell(Playable, Protocol):
    """One table of a game."""

    def with_policies(self, policies: Sequence["Policy"]) -> Self:
        """The same cell with other policies."""

    def rated_policies(self) -> list[str]:
        """Whose win rates it gives."""

    def wins(self, rows: Rows) -> npt.NDArray[np.int64]:
        """By game and subject, out of WHOLE: the share of the win, for one seat if the seats compete."""


def stream_key(*parts: object) -> int:
    """A kernel's 63-bit key for these names and numbers. Different parts give unrelated streams."""
    digest = hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1


def cell_key(seed: int, cell: Cell) -> int:
    """Each cell gets its own streams, which do not depend on what else is in the grid."""
    return stream_key("simulate", seed, *cell.labels().values())
