"""Find the functions and constants that a plug-in's function uses, by reading its bytecode.

numba must be told of every function that is called, and it freezes constants into the compiled code, so the
cache must notice a change in any of them. Two errors are caught on the way, with their file and line: a name
that does not exist, and the use of a random generator that the seed does not control.
"""

import builtins
import difflib
import dis
import random
import sys
import sysconfig
from collections.abc import Iterator
from enum import EnumType
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from islandsim.simulator.errors import PolicyError

_LIBRARY_FOLDERS = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")
_RANDOM_GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)


def is_user_module(name: str, file: str | Path) -> bool:
    """Whether a module is the user's own, and not part of islandsim or of a library."""
    is_ours = name.partition(".")[0] == "islandsim"
    return not is_ours and not any(Path(file).is_relative_to(folder) for folder in _LIBRARY_FOLDERS)


def _globals_used(code: CodeType) -> Iterator[tuple[list[str], str]]:
    """Yield each global that the code or its inner functions load, and where: `fi.END` is ["fi", "END"]."""
    instructions = [one for one in dis.get_instructions(code) if one.opname != "EXTENDED_ARG"]
    for start, instruction in enumerate(instructions):
        if instruction.opname == "LOAD_GLOBAL":
            end = start + 1
            while instructions[end].opname in _ATTRIBUTE_LOADS:
                end += 1
            line = (instruction.positions and instruction.positions.lineno) or 0
            yield [one.argval for one in instructions[start:end]], f"{code.co_filename}, line {line}"
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_used(constant)


def _is_random(value: object) -> bool:
    """Whether this is `random`, `np.random`, one of their generators, or a method of one."""
    owner = getattr(value, "__self__", value)
    return owner is random or owner is np.random or isinstance(owner, _RANDOM_GENERATORS)


def _resolve(function: FunctionType, names: list[str], place: str) -> object:
    """The value of a dotted name in the function, which is followed for as long as it names modules."""
    scope: dict[str, Any] = vars(builtins) | function.__globals__
    for depth, name in enumerate(names):
        # A module may have attributes that are not in its namespace, if it makes them on first use.
        if name not in scope and not (depth and hasattr(sys.modules.get(scope["__name__"]), name)):
            near = difflib.get_close_matches(name, scope.get("__all__", scope), n=1)
            cure = f"Did you mean {near[0]}?" if near else "Define it, or import it."
            raise PolicyError(f"{place}: there is no {'.'.join(names[: depth + 1])}. {cure}")
        value = scope[name] if name in scope else getattr(sys.modules[scope["__name__"]], name)
        if _is_random(value):
            problem = "games played with `random` would not repeat"
            raise PolicyError(f"{place}: {problem}. Use the helper random_below.")
        if not isinstance(value, ModuleType):
            break
        scope = vars(value)
    return value


def _fingerprint(value: object) -> str:
    """Text that stands for a constant or for code. For a function it is only the name."""
    if isinstance(value, np.ndarray):
        return repr((value.dtype, value.shape, value.tobytes()))
    if isinstance(value, tuple):
        return repr([_fingerprint(item) for item in value])
    if isinstance(value, CodeType):
        return repr((value.co_code, value.co_names, _fingerprint(value.co_consts)))
    return getattr(value, "__qualname__", None) or repr(value)


class Dependencies:
    """All that a plug-in's function depends on.

    Attributes
    ----------
    functions : list of function
        The function itself, and then each of the user's functions that it can reach.
    code : str
        Text that stands for their code, and for the constants that they use.
    enums : str
        The members of the enumerations that they use, which `code` has only by name.
    """

    def __init__(self, function: FunctionType) -> None:
        self.functions: list[FunctionType] = []
        self.code = self.enums = ""
        self._add_function(function)

    def _add_function(self, function: FunctionType) -> None:
        self.functions.append(function)
        self.code += _fingerprint((function.__code__, function.__defaults__))
        for variable in function.__closure__ or ():
            self._add_value(variable.cell_contents)
        for names, place in _globals_used(function.__code__):
            self._add_value(_resolve(function, names, place))

    def _add_value(self, value: object) -> None:
        self.code += _fingerprint(value)
        if isinstance(value, EnumType):
            self.enums += repr(value.__members__)
        function: Any = getattr(value, "py_func", value)  # the user may have given it to numba already
        is_new = isinstance(function, FunctionType) and function not in self.functions
        if is_new and is_user_module(function.__module__, function.__code__.co_filename):
            self._add_function(function)
