"""Measure `--luck-adjusted`: how much variance it removes, what it costs, and how often its intervals cover.

Usage: python benchmarks/luck.py POLICY DIFFICULTY:PLAYERS:GAMES...

Each cell plays its games once, on one thread. Runs are then drawn from those games with replacement, with the
luck centred, so that their true win rate is known: it is that of all the games. Whether the luck is centred
of itself, as it must be for the estimate to be unbiased, is measured apart.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from islandsim.games.grid import Grid
from islandsim.games.spec import get_game, measuring_luck
from islandsim.simulator.core.cell import Cell, Tally, stream_key
from islandsim.simulator.core.intervals import Z_95, wilson
from islandsim.simulator.core.luck import TALLY_NAME, adjusted_rate, sum_products
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.runner.backends.pool import play_chunk
from islandsim.simulator.runner.targets import Precision, rates_to_stop_by

KEY = stream_key("luck benchmark", 101)
TIMED_CHUNKS, CHUNK_GAMES = 40, 6  # a chunk of master is about this long
RUNS = 1000
RUN_LENGTHS = (50, 200, 1000, 5000)
PRECISIONS = (0.02, 0.005)


@dataclass
class Pool:
    """Played games, from which runs are drawn."""

    won: np.ndarray
    luck: np.ndarray
    rng: np.random.Generator

    def draw(self, first: int, end: int) -> tuple[int, np.ndarray]:
        """The wins and the sums of products of a run's games from number `first` up to `end`."""
        picks = self.rng.integers(len(self.won), size=end - first)
        return self.won[picks].sum(), sum_products(np.arange(first, end), self.won[picks], self.luck[picks])

    def run_of(self, games: int) -> Tally:
        """The tally of a run of this many games."""
        return {TALLY_NAME: self.draw(0, games)[1]}

    def run_to(self, target: Precision, *, is_adjusted: bool) -> Tally:
        """The tally of a run that stops by the adjusted interval, or by the plain one."""
        games = wins = products = 0
        stop = target.next_stop(0, [])
        while stop > games:
            more_wins, more_products = self.draw(games, stop)
            games, wins, products = stop, wins + more_wins, products + more_products
            tally = {TALLY_NAME: products} if is_adjusted else {}
            stop = target.next_stop(games, *rates_to_stop_by([wins / games], tally))
        return {TALLY_NAME: products}


def share(count: int, total: int) -> str:
    low, high = wilson(count / total, total)
    return f"{count / total:.1%} ({100 * low:.1f} to {100 * high:.1f})"


def print_time(plain: Cell, adjusted: Cell) -> None:
    """Time the same chunks with and without their luck, in turn, in the process's CPU time."""
    seconds = np.zeros((TIMED_CHUNKS + 1, 2))
    for chunk, index in np.ndindex(seconds.shape):
        start = time.process_time()
        play_chunk((plain, adjusted)[index], KEY, chunk * CHUNK_GAMES, CHUNK_GAMES, False)
        seconds[chunk, index] = time.process_time() - start
    without, extra = seconds[1:, 0], np.diff(seconds[1:]).ravel()  # the first chunk warms up
    margin = Z_95 * extra.std(ddof=1) / np.sqrt(TIMED_CHUNKS) / without.mean()
    each = f"{1000 * without.mean() / CHUNK_GAMES:.2f} ms"
    print(f"  time: {extra.mean() / without.mean():+.1%} +-{margin:.1%} on {each} a game")


def print_variance(pool: Pool) -> None:
    """The variance ratio of the games as they were played, with a bootstrap interval."""
    games = len(pool.won)
    played = adjusted_rate({TALLY_NAME: sum_products(np.arange(games), pool.won, pool.luck)})
    ratios = [adjusted_rate(pool.run_of(games)).variance_ratio for _ in range(RUNS)]
    low, high = 1 / np.quantile(ratios, [0.975, 0.025])
    print(f"  won {share(pool.won.sum(), games)}, adjusted {played.rate:.2%}")
    print(f"  variance: {1 / played.variance_ratio:.2f} times less ({low:.2f} to {high:.2f})")


def print_coverage(name: str, pool: Pool, run: Callable[[], Tally]) -> None:
    estimates = [adjusted_rate(run()) for _ in range(RUNS)]
    covered = sum(low <= pool.won.mean() <= high for low, high in (one.interval for one in estimates))
    games = np.mean([one.games for one in estimates])
    print(f"  {name}: {share(covered, RUNS)} of {RUNS:,} runs cover, with {games:,.0f} games on average")


def measure(policy: str, difficulty: str, players: str, games: str) -> None:
    spec = get_game(p.GAME)
    (plain,) = spec.cells(spec.rule_set("default", None).settings, Grid(difficulty, players, policy=policy))
    (adjusted,) = measuring_luck(spec, [plain])
    adjusted.prepare()
    print(f"{policy}, {difficulty}, {players} players, {int(games):,} games")
    print_time(plain, adjusted)
    rows = adjusted.play(KEY, 0, int(games))
    pool = Pool(rows["outcome"] == p.WON, rows["luck"], np.random.default_rng(KEY))
    print_variance(pool)
    z_scores = pool.luck.mean(axis=0) / pool.luck.std(axis=0) * np.sqrt(len(rows))
    print(f"  each kind of luck's mean, in standard errors: {z_scores.round(1).tolist()}")
    pool.luck = pool.luck - pool.luck.mean(axis=0).round().astype(np.int64)
    for length in RUN_LENGTHS:
        print_coverage("fixed length", pool, lambda length=length: pool.run_of(length))
    for target in map(Precision, PRECISIONS):
        name = f"--precision {100 * target.half_width:g}"
        print_coverage(name, pool, lambda target=target: pool.run_to(target, is_adjusted=True))
        lengths = [adjusted_rate(pool.run_to(target, is_adjusted=False)).games for _ in range(RUNS // 10)]
        print(f"    by the plain interval, {np.mean(lengths):,.0f} games", flush=True)


if __name__ == "__main__":
    for cell in sys.argv[2:] or sys.exit(__doc__):
        measure(sys.argv[1], *cell.split(":"))
