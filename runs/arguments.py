"""Check the arguments that the API's functions share, and fill in their defaults."""

import numbers
import secrets
from collections.abc import Iterable
from typing import cast

from islandsim.games.grid import items
from islandsim.simulator.config.names import match, quoted
from islandsim.simulator.config.settings import RulesSource
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.runner.backends.base import Backend
from islandsim.simulator.runner.backends.pool import ThreadBackend, cpu_count
from islandsim.simulator.runner.targets import FixedGames, Precision, Target

CPU = "cpu"
CUDA = "cuda"
MAX_GAMES = 10**12
MAX_SEED = 2**63 - 1
MAX_WORKERS = 1024
DRAWN_SEEDS = 10**9  # short enough to retype
FINEST_POINTS, COARSEST_POINTS = 0.001, 25


def whole_number(name: str, value: int, lowest: int, highest: int) -> int:
    """The value of the argument `name`, if it is a whole number within the limits."""
    if not isinstance(value, numbers.Integral) or not lowest <= int(value) <= highest:
        raise InputError(
            f"{arg(name)} must be a whole number from {lowest:,} to {highest:,}, not {quoted(value)}."
        )
    return int(value)


def seed_or_new(seed: int | None) -> int:
    """The seed that was given, or else a random one."""
    return secrets.randbelow(DRAWN_SEEDS) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def names_gpu(device: str) -> bool:
    """Whether `device` asks for a GPU."""
    return match("device", device, (CPU, CUDA), {"gpu": CUDA}) == CUDA


def choose_backend(workers: int | None = None, device: str = CPU, scheduler: str | None = None) -> Backend:
    """Where to play. The three arguments become this one value as soon as a function of the API is called."""
    is_gpu = names_gpu(device)
    given = {
        arg("workers"): workers is not None,
        arg("device", CUDA): is_gpu,
        arg("scheduler"): scheduler is not None,
    }
    if len(names := [name for name, is_given in given.items() if is_given]) > 1:
        raise InputError(f"{names[0]} and {names[1]} both say where to play. Give one of them.")
    if is_gpu:
        from islandsim.simulator.runner.backends.cuda.backend import CudaBackend

        return CudaBackend()
    if scheduler is not None:
        from islandsim.simulator.runner.backends.cluster import DaskBackend

        return DaskBackend(scheduler)
    return ThreadBackend(cpu_count() if workers is None else whole_number("workers", workers, 1, MAX_WORKERS))


def target_of(games: int | None, precision: float | None) -> Target:
    """When a cell has had enough games: after a number of them, or at a precision."""
    if precision is None:
        return FixedGames(whole_number("games", games or 0, 1, MAX_GAMES))
    if games is not None:
        raise InputError(f"{arg('games')} and {arg('precision')} both say when to stop. Give one of them.")
    return Precision(points("precision", precision))


def points(name: str, value: float) -> float:
    """The argument `name`, a width in percentage points, as a fraction."""
    if not isinstance(value, numbers.Real) or not FINEST_POINTS <= value <= COARSEST_POINTS:
        raise InputError(
            f"{arg(name)} is in percentage points, from {FINEST_POINTS} to {COARSEST_POINTS} "
            f"(0.5 is half a point), not {quoted(value)}."
        )
    return value / 100


def rule_sources(rules: RulesSource | Iterable[RulesSource]) -> list[RulesSource]:
    """An argument that takes several rule sets, as a list. A text may separate them by commas."""
    if isinstance(rules, str):
        return list(items("rules", rules))
    return list(rules) if isinstance(rules, list | tuple) and rules else [cast(RulesSource, rules)]
