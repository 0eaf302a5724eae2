"""Load the policy that `path/to/file.py:name` names."""

import hashlib
import inspect
import re
import sys
import tempfile
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from islandsim.policies.plugins import diagnostics
from islandsim.policies.plugins.adapter import _ALTERED, GameAdapter, adapted
from islandsim.policies.plugins.debug_view import DebugView
from islandsim.policies.plugins.dependencies import Dependencies, is_users
from islandsim.policies.weights import MAX_WEIGHT
from islandsim.simulator.compiler.cache import cache_folder
from islandsim.simulator.compiler.intrinsics import recast
from islandsim.simulator.compiler.user_code import user_function
from islandsim.simulator.config.files import check_spelling, read_text, user_path, write_whole
from islandsim.simulator.config.names import listed, match
from islandsim.simulator.core.policy import Choose, Policy
from islandsim.simulator.errors import InputError, PolicyError

_TRAVELLING = ("name", "source", "weights", "skill")


class Origin(NamedTuple):
    """Enough to load a plug-in on another machine."""

    game: str
    function: str
    files: tuple[tuple[str, str], ...]  # its own and those it imports from beside it: each path, and its text


@dataclass(frozen=True, kw_only=True)
class PlugIn(Policy):
    functions: Sequence[FunctionType] = field(compare=False)  # the user's, the policy's own first
    origin: Origin = field(compare=False)
    folder: Path = field(compare=False)  # that it was loaded from

    def __reduce__(self) -> tuple[Any, ...]:
        return arrive, (self.origin, {name: getattr(self, name) for name in _TRAVELLING})

    def _at_home(self, text: str) -> str:
        """With the paths that its author knows, where this is a worker's copy."""
        return text.replace(str(self.folder), str(Path(self.source).parent))

    @property
    def is_built_in(self) -> bool:
        return False

    def compiled(self) -> Any:
        if self.debug:
            return None
        try:
            return super().compiled()
        except Exception as error:
            reason = self._at_home(diagnostics.from_compiler(error, self.functions))
            raise PolicyError(
                f"{self.name} does not compile. {reason}\n"
                "Use numbers, tuples, lists, loops, `math` and the helpers. `describe` needs --debug."
            ) from error

    def _uncompiled(self, rules: Any, view: Any, policy_state: Any) -> int:
        memory = recast(policy_state, self.choose.__annotations__["memory"].dtype)
        with np.errstate(over="ignore", divide="raise"):
            return self.choose(
                DebugView(rules), DebugView(view), self.weights_record[0], DebugView(memory), policy_state.rng
            )

    def from_python(self) -> Choose:
        return self._uncompiled if self.debug else self.compiled()

    def explain(self, error: Exception, question: Sequence[Any]) -> str:
        """Compiled code leaves no traceback, so the same question is put again in plain Python."""
        try:
            if not self.debug and _ALTERED not in str(error):
                self._uncompiled(*question)
        except Exception as again:
            error = again
        return f"failed. {self._at_home(diagnostics.in_function(error, self.functions))}"


KEY_LENGTH = 16
SLOWNESS = 20
_SIGNATURES = "(game, move) to score a move, or (game, moves) to choose one"
_HELPERS = re.compile(rf"{__package__}\.(\w+_island)")
_registered: set[FunctionType] = set()


def _own_name(path: object, source: str = "") -> str:
    """numba's cached code knows a function by its module's name, so no two files may share one."""
    return f"islandsim_plug_in_{hashlib.sha256(f'{path}{source}'.encode()).hexdigest()[:KEY_LENGTH]}"


def _set_apart(names: Iterable[str], folder: Path) -> list[Path]:
    """Rename the modules that a plug-in imported from beside it: another may have its own of those names."""
    files = []
    for name in names:
        file = Path(getattr(sys.modules[name], "__file__", None) or "/")
        if file.is_relative_to(folder) and is_users(name, file):
            files.append(file)
            module = sys.modules[_own_name(file)] = sys.modules.pop(name)
            module.__name__ = _own_name(file)
            for value in vars(module).values():
                if isinstance(value, FunctionType) and value.__module__ == name:
                    value.__module__ = module.__name__
    return sorted(file for file in files if file.suffix == ".py")


@cache
def _module(path: Path, source: str) -> tuple[ModuleType, tuple[tuple[str, str], ...]]:
    """And its files, as in an Origin."""
    module = ModuleType(_own_name(path, source))
    module.__file__, sys.modules[module.__name__] = str(path), module
    earlier = set(sys.modules)
    sys.path.insert(0, str(path.parent))
    try:
        exec(compile(source, path, "exec"), vars(module))
    except SyntaxError as error:
        raise PolicyError(
            f"{error.filename}, line {error.lineno}: {error.msg}.\n    {(error.text or '').strip()}"
        ) from None
    except (Exception, SystemExit) as error:
        raise PolicyError(diagnostics.at_run_time(error, [str(path)], (str(path), 1))) from None
    finally:
        sys.path.remove(str(path.parent))
        beside = _set_apart(sys.modules.keys() - earlier, path.parent)
    others = [(file.relative_to(path.parent).as_posix(), read_text(file)) for file in beside]
    return module, ((path.name, source), *others)


def _function(module: ModuleType, name: str) -> FunctionType:
    found = {key: getattr(value, "py_func", value) for key, value in vars(module).items()}
    functions = {key: value for key, value in found.items() if isinstance(value, FunctionType)}
    own = [
        key
        for key, value in functions.items()
        if list(inspect.signature(value).parameters)[1:2] in (["move"], ["moves"])
        and value.__module__ == module.__name__
    ]
    if name in functions or (not name and len(own) == 1):
        return functions[name or own[0]]
    if not own:
        raise InputError(f"{module.__file__} has no policy. Define a function that takes {_SIGNATURES}.")
    if not name:
        raise InputError(
            f"Say which policy of {module.__file__} to play, as FILE:NAME. It has {listed(own)}."
        )
    return functions[match(f"function in {module.__file__}", name, own)]


def _weights(function: FunctionType) -> dict[str, int]:
    place = f"{function.__code__.co_filename}, line {function.__code__.co_firstlineno}"
    parameters = list(inspect.signature(function).parameters.values())
    if len(parameters) < 2 or any(one.kind != one.POSITIONAL_OR_KEYWORD for one in parameters):
        raise PolicyError(f"{place}: {function.__name__} should take {_SIGNATURES}, and then any weights.")
    for weight in parameters[2:]:
        if type(weight.default) is not int or not 0 <= weight.default <= MAX_WEIGHT:
            raise PolicyError(
                f"{place}: the weight {weight.name} needs a whole number from 0 to {MAX_WEIGHT:,} as its "
                f"default, as in {weight.name}=100. Subtract it or divide it where it is used."
            )
    return {weight.name: weight.default for weight in parameters[2:]}


def _check_game(module: ModuleType, game: str) -> None:
    origins = (
        getattr(value, "__module__", None) or getattr(value, "__name__", "")
        for value in vars(module).values()
    )
    games = {found[1].replace("_", "-") for origin in origins if (found := _HELPERS.fullmatch(str(origin)))}
    if games and game not in games:
        raise InputError(f"{module.__file__} is written for {games.pop()}. Name that game instead.")


@cache
def _policy(game: str, function: FunctionType, path: Path, files: tuple[tuple[str, str], ...]) -> PlugIn:
    adapter: GameAdapter = import_module(f"{__package__}.{game.replace('-', '_')}_adapter").ADAPTER
    weights, reading = _weights(function), Dependencies()
    reading.follow(function)
    for one in set(reading.functions) - _registered:
        _registered.add(user_function(one))
    scores = list(inspect.signature(function).parameters)[1] != "moves"
    reading.digest.update(repr((adapter.view.__module__, function.__module__, function.__name__)).encode())
    choose = adapted(adapter, function, list(weights), reading.digest.hexdigest()[:KEY_LENGTH], scores=scores)
    name = next(
        key for key, value in function.__globals__.items() if getattr(value, "py_func", value) is function
    )
    summary = (function.__doc__ or "").partition("\n")[0]
    return PlugIn(
        f"{path.name}:{name}",
        summary,
        choose,
        weights,
        SLOWNESS,
        f"{path}:{name}",
        functions=reading.functions,
        origin=Origin(game, name, files),
        folder=path.parent,
    )


def load_plug_in(game: str, file: Path, name: str) -> PlugIn:
    """This runs the file, as importing it would."""
    source, path = read_text(file), user_path(file).resolve()
    check_spelling(path)
    module, files = _module(path, source)
    _check_game(module, game)
    return _policy(game, _function(module, name), path, files)


_LOCK = threading.Lock()  # loading changes sys.path and sys.modules


@cache
def _unpacked(origin: Origin) -> PlugIn:
    """Its folder is named by its content, so that its compiled code is found again by a later run."""
    name = hashlib.sha256(repr(origin.files).encode()).hexdigest()[:KEY_LENGTH]
    folder = (cache_folder() or Path(tempfile.mkdtemp(prefix="islandsim-"))) / "plug-ins" / name
    for path, source in origin.files:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        write_whole(folder / path, source)
    return load_plug_in(origin.game, folder / origin.files[0][0], origin.function)


def arrive(origin: Origin, settings: dict[str, Any]) -> PlugIn:
    with _LOCK:
        return replace(_unpacked(origin), **settings)
