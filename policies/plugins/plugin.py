"""Load a plug-in: the policy that `path/to/file.py:function` names.

`load_plug_in` runs the file, picks the function, reads its weights from its parameters' defaults, and wraps
it as a `PlugIn`. A `PlugIn` is pickled as the text of its files, so a Dask worker needs no copy of them: it
writes them into its cache folder, and loads them from there in the same way.
"""

import hashlib
import inspect
import re
import tempfile
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from islandsim.policies.plugins import trust
from islandsim.policies.plugins.adapter import ALTERED_GAME, GameAdapter, make_choose
from islandsim.policies.plugins.debug_view import DebugView
from islandsim.policies.plugins.dependencies import Dependencies
from islandsim.policies.plugins.diagnostics import describe_compile_error, describe_exception
from islandsim.policies.plugins.local_imports import (
    DIGEST_LENGTH,
    LoadedFile,
    functions_in,
    module_name,
    run_file,
)
from islandsim.policies.weights import MAX_WEIGHT
from islandsim.simulator.compiler.cache import cache_folder
from islandsim.simulator.compiler.intrinsics import recast
from islandsim.simulator.compiler.user_code import user_function
from islandsim.simulator.config.files import check_spelling, user_path, write_whole
from islandsim.simulator.config.names import listed, match
from islandsim.simulator.config.readers import read_text
from islandsim.simulator.core.policy import Choose, Policy
from islandsim.simulator.errors import InputError, PolicyError

SLOWNESS = 20  # the `Policy.slowness` of every plug-in
_SIGNATURES = "(game, move) to score a move, or (game, moves) to choose one"
_HELPER_MODULE = re.compile(rf"{__package__}\.(\w+_island)")
_UNPICKLING_LOCK = threading.Lock()  # since loading changes sys.path and sys.modules
_registered: set[FunctionType] = set()  # the user's functions that numba has been told of

# The relative path and the text of a plug-in's file, and then of each file that it imports from its folder.
SourceFiles = tuple[tuple[str, str], ...]


@dataclass(frozen=True, kw_only=True)
class PlugIn(Policy):
    """A policy that calls a user's function. It reports its failures at the user's own lines."""

    functions: Sequence[FunctionType] = field(compare=False)  # the policy's function, then those it calls
    load_arguments: tuple[str, SourceFiles, str] = field(compare=False)  # for `_load_from_text`
    file: LoadedFile = field(compare=False)
    former_digest: str = field(compare=False)  # of its code but not its imports, as the first release took it

    @property
    def is_built_in(self) -> bool:
        """False, so that the engine guards against the errors of its code."""
        return False

    @property
    def code_names(self) -> list[str]:
        """See `Policy.code_names`."""
        return [self.choose.__name__, f"plug_in_{self.former_digest}"]

    @property
    def code_label(self) -> str:
        """Its function's name. The code is left out, so that adding a `print` deals the same games."""
        return self.functions[0].__name__

    def note_named(self) -> None:
        """Remember that the user has named this code, so that a saved run may play it."""
        trust.remember(self.file.source, self.file.imports)

    def compiled(self) -> Any:
        """The compiled function, or None in debug mode. Raises PolicyError if it does not compile."""
        if self.debug:
            return None
        try:
            return super().compiled()
        except Exception as error:
            raise PolicyError(
                f"{self.name} does not compile. {self._describe(error, describe_compile_error)}\n"
                "Use numbers, tuples, lists, loops, `math` and the helpers. `describe` needs debug mode."
            ) from error

    def python_callable(self) -> Choose:
        """The function for an engine that runs as plain Python to call. In debug mode it is not compiled."""
        return self._call_uncompiled if self.debug else self.compiled()

    def explain(self, error: Exception, arguments: Sequence[Any]) -> str:
        """Say where the plug-in failed. Compiled code leaves no traceback, so it is run again as Python."""
        try:
            if not self.debug and ALTERED_GAME not in str(error):
                self._call_uncompiled(*arguments)
        except Exception as with_traceback:
            error = with_traceback
        return f"failed. {self._describe(error, describe_exception)}"

    def _call_uncompiled(self, rules: Any, view: Any, policy_state: Any) -> int:
        weights = self.weights_record[0]
        memory = DebugView(recast(policy_state, self.choose.__annotations__["memory"].dtype))
        with np.errstate(over="ignore", divide="raise"):
            return self.choose(DebugView(rules), DebugView(view), weights, memory, policy_state.rng)

    def _describe(self, error: Exception, describe: Callable[[Exception, list[str], int], str]) -> str:
        """Describe an error with the paths that the author knows, even if this is a worker's copy."""
        files = [function.__code__.co_filename for function in self.functions]
        text = describe(error, files, self.functions[0].__code__.co_firstlineno)
        return text.replace(str(self.file.path.parent), str(Path(self.source).parent))

    def __reduce__(self) -> tuple[Any, ...]:
        fields = {"name": self.name, "source": self.source, "weights": self.weights, "skill": self.skill}
        return _unpickle, (self.load_arguments, fields)


def load_plug_in(game: str, file: Path, name: str, *, only_if_named: bool = False) -> PlugIn:
    """Run a file, as importing it would, and make a policy of its function `name`.

    `name` may be empty if the file has just one policy. Raises InputError for a wrong file, name or game, and
    PolicyError for an error in the file's code. With `only_if_named`, code that the user has never named is
    refused before it runs.
    """
    source = read_text(file)
    path = user_path(file).resolve()
    check_spelling(path)
    loaded = run_file(path, source, trust.trusted_imports(path, source) if only_if_named else None)
    _check_game(loaded.module, game)
    return _make_policy(game, _find_function(loaded.module, name), loaded)


def _source_files(loaded: LoadedFile) -> SourceFiles:
    """The text of a plug-in's file, and of the Python files that it imports from its own folder."""
    inside = [name for name in map(Path, loaded.imports) if not name.is_absolute() and ".." not in name.parts]
    texts = [
        (name.as_posix(), read_text(loaded.path.parent / name)) for name in inside if name.suffix == ".py"
    ]
    return ((loaded.path.name, loaded.source), *texts)


def _check_game(module: ModuleType, game: str) -> None:
    """Refuse a module that imports the helpers of another game only."""
    values = vars(module).values()
    origins = (str(getattr(one, "__module__", None) or getattr(one, "__name__", "")) for one in values)
    games = {found[1].replace("_", "-") for origin in origins if (found := _HELPER_MODULE.fullmatch(origin))}
    if games and game not in games:
        raise InputError(f"{module.__file__} is written for {games.pop()}. Name that game instead.")


def _second_parameter(function: FunctionType) -> str:
    """The name that marks a function as a policy, if it is `move` or `moves`. Empty if there is none."""
    names = list(inspect.signature(function).parameters)
    return names[1] if len(names) > 1 else ""


def _find_function(module: ModuleType, name: str) -> FunctionType:
    """The module's function `name`, or for an empty name its only policy."""
    functions = functions_in(vars(module))
    own = [key for key, function in functions.items() if function.__module__ == module.__name__]
    policies = [key for key in own if _second_parameter(functions[key]) in ("move", "moves")]
    if name in functions or (not name and len(policies) == 1):
        return functions[name or policies[0]]
    file = module.__file__
    if not policies:
        raise InputError(f"{file} has no policy. Define a function that takes {_SIGNATURES}.")
    if not name:
        raise InputError(f"Say which policy of {file} to play, as FILE:NAME. It has {listed(policies)}.")
    return functions[match(f"function in {file}", name, policies)]


def _default_weights(function: FunctionType) -> dict[str, int]:
    """Check a policy's signature, and return its weights: the parameters after the second, with defaults."""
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


def _code_digest(*parts: str) -> str:
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:DIGEST_LENGTH]


@cache
def _make_policy(game: str, function: FunctionType, loaded: LoadedFile) -> PlugIn:
    adapter: GameAdapter = import_module(f"{__package__}.{game.replace('-', '_')}_adapter").ADAPTER
    weights = _default_weights(function)
    needs = Dependencies(function)
    _registered.update(user_function(one) for one in set(needs.functions) - _registered)
    path, view = loaded.path, adapter.view.__module__
    # The module's name stands for the bytes of the file and of its local imports.
    digest = _code_digest(needs.code, needs.enums, repr((view, function.__module__, function.__name__)))
    former = _code_digest(needs.code, repr((view, module_name(path, loaded.source), function.__name__)))
    scores = _second_parameter(function) != "moves"
    name = next(key for key, value in functions_in(function.__globals__).items() if value is function)
    return PlugIn(
        name=f"{path.name}:{name}",
        summary=(function.__doc__ or "").partition("\n")[0],
        choose=make_choose(adapter, function, list(weights), digest, scores=scores),
        weights=weights,
        slowness=SLOWNESS,
        source=f"{path}:{name}",
        functions=needs.functions,
        load_arguments=(game, _source_files(loaded), name),
        file=loaded,
        former_digest=former,
    )


@cache
def _load_from_text(game: str, files: SourceFiles, name: str) -> PlugIn:
    """Write a plug-in's files into a folder of the cache, and load its function `name` from there.

    The folder is named by the files' content, so that a later run finds the compiled code again.
    """
    digest = hashlib.sha256(repr(files).encode()).hexdigest()[:DIGEST_LENGTH]
    folder = (cache_folder() or Path(tempfile.mkdtemp(prefix="islandsim-"))) / "plug-ins" / digest
    for path, source in files:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        write_whole(folder / path, source)
    return load_plug_in(game, folder / files[0][0], name)


def _unpickle(load_arguments: tuple[str, SourceFiles, str], fields: dict[str, Any]) -> PlugIn:
    with _UNPICKLING_LOCK:
        return replace(_load_from_text(*load_arguments), **fields)
