"""Run a plug-in's file, and note the *local* files that it imports.

Those are the files found in its own folder, or in one that it adds to `sys.path`. Their bytes decide whether
compiled code is still good, and whether this is code that the user has named before.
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


_loaded: dict[tuple[Path, str], LoadedFile] = {}  # by path and source


def are_unchanged(folder: Path, imports: Imports) -> bool:
    """Whether a plug-in in this folder would find each of these files, with the same bytes."""
    return all(
        (folder / name).is_file() and hashlib.sha256((folder / name).read_bytes()).hexdigest() == digest
        for name, digest in imports.items()
    )


class _NotedSourceLoader(SourceFileLoader):
    """Runs the very bytes that were noted. A .pyc file beside them might be stale, or hold other code."""

    def __init__(self, name: str, path: str, content: bytes) -> None:
        super().__init__(name, path)
        self._content = content

    def get_code(self, fullname: str) -> CodeType:
        return compile(self._content, self.path, "exec")


class _LocalFinder:
    """An import hook that notes each local module, and refuses one that is not `allowed` before it runs."""

    def __init__(self, folder: Path, allowed: Imports | None) -> None:
        self._folder = folder
        self._allowed = allowed
        self._usual_path = set(sys.path) - {str(folder)}
        self.names: set[str] = set()
        self.imports: dict[str, str] = {}

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Let imports find the folder's files, and pass through this hook."""
        earlier_path = list(sys.path)
        sys.path.insert(0, str(self._folder))
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            sys.path[:] = earlier_path

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        """How to load a local module. None leaves any other to Python."""
        spec = PathFinder.find_spec(name, path)
        if spec is None or not self._is_local(spec):
            return None
        self.names.add(name)
        if spec.origin:  # a folder without __init__.py has none
            content = self._note(Path(getattr(spec.loader, "archive", spec.origin)))
            if isinstance(spec.loader, SourceFileLoader):
                spec.loader = _NotedSourceLoader(name, spec.origin, content)
        return spec

    def _is_local(self, spec: ModuleSpec) -> bool:
        if spec.origin and not is_user_module(spec.name, spec.origin):
            return False
        if package := spec.name.rpartition(".")[0]:
            return package in self.names
        local = PathFinder.find_spec(spec.name, [one for one in sys.path if one not in self._usual_path])
        return local is not None and local.origin == spec.origin

    def _note(self, file: Path) -> bytes:
        """Add a file to `imports`, and return its bytes."""
        file = file.absolute()
        name = (file.relative_to(self._folder) if file.is_relative_to(self._folder) else file).as_posix()
        content = file.read_bytes()
        digest = hashlib.sha256(content).hexdigest()
        if self._allowed is not None and self._allowed.get(name) != digest:
            raise UntrustedCodeError(file)
        self.imports[name] = digest
        return content


def module_name(path: Path, content: str) -> str:
    """A name that no module with another file or content has. numba tells functions apart by such names."""
    return f"islandsim_plug_in_{hashlib.sha256(f'{path}{content}'.encode()).hexdigest()[:DIGEST_LENGTH]}"


def functions_in(namespace: dict[str, Any]) -> dict[str, FunctionType]:
    """The Python functions in a namespace, by name, including those that the user has given to numba."""
    unwrapped = {name: getattr(value, "py_func", value) for name, value in namespace.items()}
    return {name: value for name, value in unwrapped.items() if isinstance(value, FunctionType)}


def _rename(module: ModuleType, name: str) -> None:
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
    for name, one in {**local, "": module}.items():
        _rename(one, module_name(path, repr((source, imports, name))))
    return LoadedFile(path, source, module, imports)


def run_file(path: Path, source: str, allowed: Imports | None = None) -> LoadedFile:
    """Run a plug-in's source, unless this process has already run it with the same local files.

    Each module gets a name that depends on the bytes of them all. If `allowed` is given, the import of any
    other local file raises UntrustedCodeError.
    """
    known = _loaded.get((path, source))
    if (
        known is None
        or not are_unchanged(path.parent, known.imports)
        or (allowed is not None and not known.imports.items() <= allowed.items())
    ):
        _loaded[path, source] = _run(path, source, allowed)
    return _loaded[path, source]
