"""Monte Carlo strategy and difficulty analysis for Forbidden Island and Fireball Island.

The names in `__all__` are the public API. Each is imported on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from islandsim import charts
    from islandsim.api.advice import Advice, advise
    from islandsim.api.benchmark import bench
    from islandsim.api.boards import board
    from islandsim.api.examples import find_example
    from islandsim.api.games import Replay
    from islandsim.api.listings import list_policies, list_settings
    from islandsim.api.plugins import list_helpers, new_policy
    from islandsim.api.positions import legal_moves, replay_file
    from islandsim.api.reporting import report
    from islandsim.api.result import Result
    from islandsim.api.rules import check_rules, show_rules
    from islandsim.api.saving import load
    from islandsim.api.simulation import replay, simulate
    from islandsim.api.studies.calibrate import calibrate
    from islandsim.api.studies.compare import compare
    from islandsim.api.studies.sensitivity import sensitivity
    from islandsim.api.studies.study import Study, load_study
    from islandsim.api.studies.sweep import sweep
    from islandsim.api.studies.tune import tune
    from islandsim.api.training import Training, train
    from islandsim.simulator.errors import InputError, PolicyError, StorageError
    from islandsim.simulator.runner.waiting import Watcher

_NAMES_BY_MODULE = {
    "api.advice": ["Advice", "advise"],
    "api.plugins": ["list_helpers", "new_policy"],
    "api.benchmark": ["bench"],
    "api.boards": ["board"],
    "api.examples": ["find_example"],
    "api.games": ["Replay"],
    "api.listings": ["list_policies", "list_settings"],
    "api.positions": ["legal_moves", "replay_file"],
    "api.reporting": ["report"],
    "api.result": ["Result"],
    "api.saving": ["load"],
    "api.simulation": ["replay", "simulate"],
    "api.rules": ["check_rules", "show_rules"],
    "api.studies.calibrate": ["calibrate"],
    "api.studies.compare": ["compare"],
    "api.studies.sensitivity": ["sensitivity"],
    "api.studies.study": ["Study", "load_study"],
    "api.studies.sweep": ["sweep"],
    "api.studies.tune": ["tune"],
    "api.training": ["Training", "train"],
    "simulator.errors": ["InputError", "PolicyError", "StorageError"],
    "simulator.runner.waiting": ["Watcher"],
}
__all__ = [
    "Advice",
    "InputError",
    "PolicyError",
    "Replay",
    "Result",
    "StorageError",
    "Study",
    "Training",
    "Watcher",
    "advise",
    "bench",
    "board",
    "calibrate",
    "charts",
    "check_rules",
    "compare",
    "find_example",
    "legal_moves",
    "list_helpers",
    "list_policies",
    "list_settings",
    "load",
    "load_study",
    "new_policy",
    "replay",
    "replay_file",
    "report",
    "sensitivity",
    "show_rules",
    "simulate",
    "sweep",
    "train",
    "tune",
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
