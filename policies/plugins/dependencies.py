"""Read a plug-in's function: the functions and constants that it uses, and slips that show in its text."""

import builtins
import difflib
import dis
import hashlib
import random
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from islandsim.simulator.errors import PolicyError

_LIBRARY_FOLDERS = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")


def is_users(module: str, file: str | Path) -> bool:
    """Whether a module is the user's own, and not ours or a library's."""
    is_ours = module.partition(".")[0] == "islandsim"
    return not is_ours and not any(Path(file).is_relative_to(folder) for folder in _LIBRARY_FOLDERS)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _names_used(code: CodeType) -> Iterator[tuple[list[str], int]]:
    """Each global name with the attributes taken from it, and its line."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for index, step in enumerate(steps):
        if step.opname == "LOAD_GLOBAL":
            end = index + 1
            while steps[end].opname in _ATTRIBUTE_LOADS:
                end += 1
            yield [one.argval for one in steps[index:end]], (step.positions and step.positions.lineno) or 0


def _is_random(value: object) -> bool:
    owner = getattr(value, "__self__", value)
    return (
        owner is random
        or owner is np.random
        or isinstance(owner, random.Random | np.random.RandomState | np.random.Generator)
    )


def _looked_up(function: FunctionType, names: list[str], place: str) -> object:
    scope: dict[str, Any] = vars(builtins) | function.__globals__
    for depth, name in enumerate(names):
        if name not in scope and not (depth and hasattr(sys.modules.get(scope["__name__"]), name)):
            near = difflib.get_close_matches(name, scope.get("__all__", scope), n=1)
            cure = f"Did you mean {near[0]}?" if near else "Define it, or import it."
            raise PolicyError(f"{place}: there is no {'.'.join(names[: depth + 1])}. {cure}")
        value = scope[name] if name in scope else getattr(sys.modules[scope["__name__"]], name)
        if _is_random(value):
            raise PolicyError(
                f"{place}: games played with `random` would not repeat. Use the helper random_below."
            )
        if not isinstance(value, ModuleType):
            break
        scope = vars(value)
    return value


def _fingerprint(value: object) -> str:
    if isinstance(value, np.ndarray):
        return repr((value.dtype, value.shape, value.tobytes()))
    if isinstance(value, tuple):
        return repr([_fingerprint(item) for item in value])
    if isinstance(value, CodeType):
        return repr((value.co_code, value.co_names, _fingerprint(value.co_consts)))
    return getattr(value, "__qualname__", None) or repr(value)


@dataclass
class Dependencies:
    """The user's functions that a plug-in needs, and a digest of all that its compiled code depends on."""

    functions: list[FunctionType] = field(default_factory=list)
    digest: Any = field(default_factory=hashlib.sha256)

    def follow(self, function: FunctionType) -> None:
        self.functions.append(function)
        cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
        self.digest.update(_fingerprint((function.__code__, function.__defaults__)).encode())
        for value in cells:
            self._note(value)
        for code in _codes(function.__code__):
            for names, line in _names_used(code):
                self._note(_looked_up(function, names, f"{code.co_filename}, line {line}"))

    def _note(self, value: object) -> None:
        self.digest.update(_fingerprint(value).encode())
        function: Any = getattr(value, "py_func", value)  # the user may have compiled it already
        is_new = isinstance(function, FunctionType) and function not in self.functions
        if is_new and is_users(function.__module__, function.__code__.co_filename):
            self.follow(function)
