"""Monte Carlo strategy and difficulty analysis for Forbidden Island and Fireball Island.

The names in `__all__` are the public API. Each is imported on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from islandsim import charts
    from islandsim.api.advise import Advice, advise
    from islandsim.api.bench import bench
    from islandsim.api.board import board
    from islandsim.api.policies import list_helpers, list_policies, new_policy
    from islandsim.api.replay import find_example, legal_moves, replay, replay_file
    from islandsim.api.report import report
    from islandsim.api.result import Result
    from islandsim.api.rules import check_rules, list_settings, show_rules
    from islandsim.api.saved_runs import load
    from islandsim.api.simulate import simulate
    from islandsim.api.train import Training, train
    from islandsim.games.spec import Replay
    from islandsim.simulator.errors import InputError, PolicyError, StorageError
    from islandsim.simulator.runner.progress import Watcher
    from islandsim.studies.calibrate.study import calibrate
    from islandsim.studies.compare import compare
    from islandsim.studies.sensitivity import sensitivity
    from islandsim.studies.study import Study, load_study
    from islandsim.studies.sweep import sweep
    from islandsim.studies.tune.study import tune

_NAMES_BY_MODULE = {
    "api.advise": ["Advice", "advise"],
    "api.bench": ["bench"],
    "api.board": ["board"],
    "api.policies": ["list_helpers", "list_policies", "new_policy"],
    "api.replay": ["find_example", "legal_moves", "replay", "replay_file"],
    "api.report": ["report"],
    "api.result": ["Result"],
    "api.rules": ["check_rules", "list_settings", "show_rules"],
    "api.saved_runs": ["load"],
    "api.simulate": ["simulate"],
    "api.train": ["Training", "train"],
    "games.spec": ["Replay"],
    "simulator.errors": ["InputError", "PolicyError", "StorageError"],
    "simulator.runner.progress": ["Watcher"],
    "studies.calibrate.study": ["calibrate"],
    "studies.compare": ["compare"],
    "studies.sensitivity": ["sensitivity"],
    "studies.study": ["Study", "load_study"],
    "studies.sweep": ["sweep"],
    "studies.tune.study": ["tune"],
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
