"""One cell's way to its target: hand out chunks, and count them in order."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from islandsim.simulator.core.cell import Columns, Tally
from islandsim.simulator.runner.targets import Target

# Chunks are short so that Ctrl-C is quick, and bounded so that memory is.
CHUNK_SECONDS = 0.1
MAX_CHUNK_GAMES = 16_384
MAX_CHUNK_GROWTH = 16


@dataclass(frozen=True)
class Chunk:
    """The result of consecutive games."""

    first: int
    count: int
    tally: Tally
    seconds: float
    columns: Columns | None  # if the job keeps every game


@dataclass
class Job:
    """A cell with its streams. `tally` always counts exactly games 0 to `games` - 1."""

    cell: Any  # a Playable; in most jobs a Cell
    key: int
    games: int = 0
    tally: Tally = field(default_factory=dict)
    chunk_games: int = 1
    chunk_seconds: float = CHUNK_SECONDS
    keep: Callable[[int, Columns], None] | None = None  # is handed each game, in order, from a first number

    def win_rates(self) -> list[float]:
        return self.cell.win_rates(self.tally) if self.games else []


class ChunkScheduler:
    """Schedules one job. Chunk sizes follow the clock, but which games are played does not."""

    def __init__(self, job: Job, target: Target) -> None:
        self.job, self._target = job, target
        self._handed_out = job.games
        self._early: dict[int, Chunk] = {}
        self._stop = target.next_stop(job.games, job.win_rates())
        self.forecast = target.forecast(job.games, job.win_rates())

    @property
    def games_left(self) -> int:
        """To hand out before the next decision."""
        return self._stop - self._handed_out

    @property
    def has_work(self) -> bool:
        return self.games_left > 0

    def next_chunk(self, most: int) -> tuple[int, int]:
        """The first game and the count of a chunk to play."""
        first, count = self._handed_out, min(most, self.games_left)
        self._handed_out += count
        return first, count

    def receive(self, chunk: Chunk) -> None:
        job = self.job
        fitting = chunk.count * job.chunk_seconds / max(chunk.seconds, job.chunk_seconds / MAX_CHUNK_GROWTH)
        job.chunk_games = max(1, min(int(fitting), MAX_CHUNK_GAMES))
        self._early[chunk.first] = chunk
        while ready := self._early.pop(job.games, None):
            job.tally = {name: job.tally.get(name, 0) + counts for name, counts in ready.tally.items()}
            job.games += ready.count
            if job.keep and ready.columns:
                job.keep(ready.first, ready.columns)
        if job.games == self._stop:
            self._stop = self._target.next_stop(job.games, job.win_rates())
            self.forecast = max(self._stop, self._target.forecast(job.games, job.win_rates()))
            if not self.has_work:
                self.forecast = job.games
