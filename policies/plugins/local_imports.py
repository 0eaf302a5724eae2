"""Run a plug-in's file, and record the *local* files that it imports.

A local file is one that is found in the plug-in's own folder, or in a folder that the plug-in adds to
`sys.path`. The digests of these files decide whether cached code is still valid, and whether the user has
trusted this code before (see trust.py).
"""

import hashlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from islandsim.policies.plugins.dependencies import is_user_module
from islandsim.policies.plugins.diagnostics import describe_exception
from islandsim.simulator.errors import InputError, PolicyError, arg

DIGEST_LENGTH = 16

# The SHA-256 of each local file, by its path from the plug-in's folder, or its whole path if it is elsewhere.
Imports = Mapping[str, str]


class UntrustedCodeError(InputError):
    """A saved run asks for a Python file that this user has never named."""

    def __init__(self, file: Path) -> None:
        super().__init__(
            f"This run plays a plug-in, which would run {str(file)!r}. You have not named that code on this "
            "machine, or it has changed since, or so has a file that it imports. It can do all that you can, "
            f"so read it first. If you trust it, add {arg('trust_code', True)}."
        )


@dataclass(frozen=True, eq=False)
class LoadedFile:
    """A plug-in's file that has been run."""

    path: Path
    source: str
    module: ModuleType
    imports: Imports


_loaded: dict[tuple[Path, str], LoadedFile] = {}  # the files that this process has run, by path and source


def are_unchanged(folder: Path, imports: Imports) -> bool:
    """Whether a plug-in in this folder would find each of these files, with the same bytes."""
    return all(
        (folder / name).is_file() and hashlib.sha256((folder / name).read_bytes()).hexdigest() == digest
        for name, digest in imports.items()
    )


class _HashedSourceLoader(SourceFileLoader):
    """Runs exactly the bytes that were hashed. A .pyc file beside them might be stale, or hold other code."""

    def __init__(self, name: str, path: str, content: bytes) -> None:
        super().__init__(name, path)
        self._content = content

    def get_code(self, fullname: str) -> CodeType:
        return compile(self._content, self.path, "exec")


class _LocalFinder:
    """An import hook that records each local module, and refuses one that is not `allowed` before it runs.

    If `allowed` is None, every module is allowed.
    """

    def __init__(self, folder: Path, allowed: Imports | None) -> None:
        self._folder = folder
        self._allowed = allowed
        self._usual_path = set(sys.path) - {str(folder)}
        self.names: set[str] = set()  # the names of the local modules that were imported
        self.imports: dict[str, str] = {}

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Put the plug-in's folder on `sys.path` and this hook on `sys.meta_path`, and restore both after."""
        earlier_path = list(sys.path)
        sys.path.insert(0, str(self._folder))
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            sys.path[:] = earlier_path

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        """Return the spec that loads a local module, or None to leave any other module to Python."""
        spec = PathFinder.find_spec(name, path)
        if spec is None or not self._is_local(spec):
            return None
        self.names.add(name)
        if spec.origin:  # a folder without __init__.py has none
            file = getattr(spec.loader, "archive", spec.origin)  # for a module in a zip file, the whole file
            content = self._record_file(Path(file))
            if isinstance(spec.loader, SourceFileLoader):
                spec.loader = _HashedSourceLoader(name, spec.origin, content)
        return spec

    def _is_local(self, spec: ModuleSpec) -> bool:
        """Whether a module is in a local package, or was found in a folder that was added to the path."""
        if spec.origin and not is_user_module(spec.name, spec.origin):
            return False
        if package := spec.name.rpartition(".")[0]:
            return package in self.names
        added_folders = [folder for folder in sys.path if folder not in self._usual_path]
        local = PathFinder.find_spec(spec.name, added_folders)
        return local is not None and local.origin == spec.origin

    def _record_file(self, file: Path) -> bytes:
        """Add a file's digest to `imports` and return its bytes, or raise UntrustedCodeError."""
        file = file.absolute()
        name = (file.relative_to(self._folder) if file.is_relative_to(self._folder) else file).as_posix()
        content = file.read_bytes()
        digest = hashlib.sha256(content).hexdigest()
        if self._allowed is not None and self._allowed.get(name) != digest:
            raise UntrustedCodeError(file)
        self.imports[name] = digest
        return content


def module_name(path: Path, content: str) -> str:
    """A module name that is unique to this path and content. numba tells functions apart by such names."""
    digest = hashlib.sha256(f"{path}{content}".encode()).hexdigest()
    return f"islandsim_plug_in_{digest[:DIGEST_LENGTH]}"


def functions_in(namespace: dict[str, Any]) -> dict[str, FunctionType]:
    """The Python functions in a namespace, by name. One that the user decorated with @njit is unwrapped."""
    unwrapped = {name: getattr(value, "py_func", value) for name, value in namespace.items()}
    return {name: value for name, value in unwrapped.items() if isinstance(value, FunctionType)}


def _rename(module: ModuleType, name: str) -> None:
    """Give a module, and the functions that it defines, a new module name."""
    for function in functions_in(vars(module)).values():
        if function.__module__ == module.__name__:
            function.__module__ = name
    module.__name__ = name
    sys.modules[name] = module


def _execute(path: Path, source: str, module: ModuleType) -> None:
    """Run the source in the module. Raises PolicyError, with the line, for an error in it."""
    try:
        exec(compile(source, path, "exec"), vars(module))
    except UntrustedCodeError:
        raise
    except SyntaxError as error:
        line = (error.text or "").strip()
        raise PolicyError(f"{error.filename}, line {error.lineno}: {error.msg}.\n    {line}") from None
    except (Exception, SystemExit) as error:
        raise PolicyError(describe_exception(error, [str(path)], default_line=1)) from None


def _run(path: Path, source: str, allowed: Imports | None) -> LoadedFile:
    """Run a plug-in's source as a new module, and name it and its local modules after all their contents."""
    module = ModuleType(module_name(path, source))
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    finder = _LocalFinder(path.parent, allowed)
    try:
        with finder.installed():
            _execute(path, source, module)
    finally:  # so that another plug-in may import modules of its own under the same names
        local = {name: sys.modules.pop(name) for name in finder.names & sys.modules.keys()}
    imports = dict(sorted(finder.imports.items()))
    modules = {**local, "": module}  # the plug-in's own module has no import name
    for name, one in modules.items():
        _rename(one, module_name(path, repr((source, imports, name))))
    return LoadedFile(path, source, module, imports)


def run_file(path: Path, source: str, allowed: Imports | None = None) -> LoadedFile:
    """Run a plug-in's source, unless this process has already run it with the same local files.

    Each module gets a name that depends on the bytes of all the files. If `allowed` is given, importing any
    other local file raises UntrustedCodeError.
    """
    known = _loaded.get((path, source))
    is_current = known is not None and are_unchanged(path.parent, known.imports)
    is_allowed = known is None or allowed is None or known.imports.items() <= allowed.items()
    if not (is_current and is_allowed):
        _loaded[path, source] = _run(path, source, allowed)
    return _loaded[path, source]
