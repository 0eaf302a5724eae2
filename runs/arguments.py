"""Check the arguments that the commands share, and fill in their defaults."""

import numbers
import secrets

from islandsim.simulator.config.names import match, quoted
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.backends.base import Backend
from islandsim.simulator.runner.backends.pool import ThreadBackend, all_cores
from islandsim.simulator.runner.targets import FixedGames, Precision, Target

CPU, CUDA = "cpu", "cuda"
MAX_GAMES = 10**12
MAX_SEED = 2**63 - 1
MAX_WORKERS = 1024
DRAWN_SEEDS = 10**9  # short enough to retype
FINEST_POINTS, COARSEST_POINTS = 0.001, 25


def whole_number(flag: str, value: int, lowest: int, highest: int) -> int:
    if not isinstance(value, numbers.Integral) or not lowest <= int(value) <= highest:
        raise InputError(
            f"--{flag} must be a whole number from {lowest:,} to {highest:,}, not {quoted(value)}."
        )
    return int(value)


def seed_or_new(seed: int | None) -> int:
    return secrets.randbelow(DRAWN_SEEDS) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def names_gpu(device: str) -> bool:
    return match("device", device, (CPU, CUDA), {"gpu": CUDA}) == CUDA


def choose_backend(workers: int | None = None, device: str = CPU, scheduler: str | None = None) -> Backend:
    """Who plays the games."""
    is_gpu = names_gpu(device)
    given = {"--workers": workers is not None, "--device cuda": is_gpu, "--scheduler": scheduler is not None}
    if len(flags := [flag for flag, is_given in given.items() if is_given]) > 1:
        raise InputError(f"{flags[0]} and {flags[1]} both say where to play. Give one of them.")
    if is_gpu:
        from islandsim.simulator.runner.backends.cuda.backend import CudaBackend

        return CudaBackend()
    if scheduler is not None:
        from islandsim.simulator.runner.backends.cluster import DaskBackend

        return DaskBackend(scheduler)
    return ThreadBackend(all_cores() if workers is None else whole_number("workers", workers, 1, MAX_WORKERS))


def target_of(games: int | None, precision: float | None) -> Target:
    if precision is None:
        return FixedGames(whole_number("games", games or 0, 1, MAX_GAMES))
    if games is not None:
        raise InputError("--games and --precision both say when to stop. Give one of them.")
    return Precision(points("precision", precision))


def points(flag: str, value: float) -> float:
    """A width in percentage points, as a fraction."""
    if not isinstance(value, numbers.Real) or not FINEST_POINTS <= value <= COARSEST_POINTS:
        raise InputError(
            f"--{flag} is in percentage points, from {FINEST_POINTS} to {COARSEST_POINTS} "
            f"(0.5 is half a point), not {quoted(value)}."
        )
    return value / 100
