"""Monte Carlo strategy and difficulty analysis for Forbidden Island and Fireball Island.

The names in `__all__` are the public API. Each is imported on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from islandsim import charts
    from islandsim.api.boards import board
    from islandsim.api.examples import find_example
    from islandsim.api.games import Replay
    from islandsim.api.listings import list_policies, list_settings
    from islandsim.api.positions import legal_moves, replay_file
    from islandsim.api.reporting import report
    from islandsim.api.result import Result
    from islandsim.api.saving import load
    from islandsim.api.simulation import replay, simulate
    from islandsim.api.training import Training, train
    from islandsim.simulator.errors import InputError, PolicyError, StorageError
    from islandsim.simulator.runner.threads import Watcher

_NAMES_BY_MODULE = {
    "api.boards": ["board"],
    "api.examples": ["find_example"],
    "api.games": ["Replay"],
    "api.listings": ["list_policies", "list_settings"],
    "api.positions": ["legal_moves", "replay_file"],
    "api.reporting": ["report"],
    "api.result": ["Result"],
    "api.saving": ["load"],
    "api.simulation": ["replay", "simulate"],
    "api.training": ["Training", "train"],
    "simulator.errors": ["InputError", "PolicyError", "StorageError"],
    "simulator.runner.threads": ["Watcher"],
}
__all__ = [
    "InputError",
    "PolicyError",
    "Replay",
    "Result",
    "StorageError",
    "Training",
    "Watcher",
    "board",
    "charts",
    "find_example",
    "legal_moves",
    "list_policies",
    "list_settings",
    "load",
    "replay",
    "replay_file",
    "report",
    "simulate",
    "train",
]


def __getattr__(name: str) -> Any:
    if name == "charts":
        return import_module("islandsim.charts")
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"islandsim.{module}"), name)
    raise AttributeError(f"module 'islandsim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
