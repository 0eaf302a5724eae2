"""Split a job's games into chunks, and add up the chunks' results in order.

A *job* is one cell with the counts of its games so far. A *chunk* is a range of consecutive games, which a
backend plays in one go. Games are numbered from 0, and each is decided by the job's key and its own number.

Chunks may finish in any order, but each is counted only after all earlier ones, and the target is consulted
only at the game numbers that it chose. So the counts depend neither on the chunks' sizes nor on who played
them, and a job that is stopped can go on from `job.games`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from islandsim.simulator.core.cell import Columns, Tally
from islandsim.simulator.runner.targets import Target, rates_to_stop_by

CHUNK_SECONDS = 0.1  # short, so that Ctrl-C takes effect quickly
MAX_CHUNK_GAMES = 16_384  # bounds the memory that a chunk's rows take
MAX_CHUNK_GROWTH = 16  # the largest factor by which a chunk exceeds the one that was last timed


@dataclass(frozen=True)
class Chunk:
    """The result of games `first` to `first + count - 1` of one job."""

    first: int
    count: int
    tally: Tally
    seconds: float  # how long the games took to play
    columns: Columns | None  # a row for each game, if the job stores rows


@dataclass
class Job:
    """A cell to be played, and its results so far. `tally` always counts exactly games 0 to `games` - 1."""

    cell: Any  # a Playable; in most jobs a Cell
    key: int  # the random streams of all its games are derived from this
    games: int = 0
    tally: Tally = field(default_factory=dict)
    chunk_games: int = 1  # the size of the next chunk, which the scheduler fits to `chunk_seconds`
    chunk_seconds: float = CHUNK_SECONDS
    # If set, this is called with each chunk's first game number and its columns, in the games' order.
    store_rows: Callable[[int, Columns], None] | None = None

    def win_rates(self) -> list[float]:
        """The win rate of each of the cell's policies so far. Empty before the first game."""
        return self.cell.win_rates(self.tally) if self.games else []


class ChunkScheduler:
    """Hands out one job's games in chunks, and counts their results into the job until it meets its target.

    A backend calls `next_chunk` while `has_work`, plays those games, and passes the result to `receive`.
    `expected_games` is the likely final number of games, for showing progress.
    """

    def __init__(self, job: Job, target: Target) -> None:
        self.job = job
        self._target = target
        self._next_game = job.games  # the first game that has not been handed out
        # Finished chunks that wait for earlier ones, by the number of their first game.
        self._uncounted: dict[int, Chunk] = {}
        self._consult_target()

    @property
    def games_left(self) -> int:
        """How many games can be handed out before the target must be consulted again."""
        return self._stop - self._next_game

    @property
    def has_work(self) -> bool:
        """Whether there are games to hand out now. There may be more once the last chunk is received."""
        return self.games_left > 0

    def next_chunk(self, max_games: int) -> tuple[int, int]:
        """Hand out up to `max_games` games. Returns the number of the first, and how many they are."""
        first, count = self._next_game, min(max_games, self.games_left)
        self._next_game += count
        return first, count

    def receive(self, chunk: Chunk) -> None:
        """Take a finished chunk, size the next one by its speed, and count every chunk that is now due."""
        job = self.job
        # Treat a very quick chunk as slower than it was, which limits the growth to MAX_CHUNK_GROWTH.
        seconds = max(chunk.seconds, job.chunk_seconds / MAX_CHUNK_GROWTH)
        job.chunk_games = max(1, min(int(chunk.count * job.chunk_seconds / seconds), MAX_CHUNK_GAMES))
        self._uncounted[chunk.first] = chunk
        while due := self._uncounted.pop(job.games, None):
            job.tally = {name: job.tally.get(name, 0) + counts for name, counts in due.tally.items()}
            job.games += due.count
            if job.store_rows and due.columns:
                job.store_rows(due.first, due.columns)
        if job.games == self._stop:
            self._consult_target()

    def _consult_target(self) -> None:
        """Ask the target how far to play on, given the results so far."""
        results = self.job.games, *rates_to_stop_by(self.job.win_rates(), self.job.tally)
        self._stop = self._target.next_stop(*results)
        self.expected_games = max(self._stop, self._target.expected_games(*results))
