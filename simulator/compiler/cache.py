"""Keep compiled kernels under a key that any edit to their sources changes. No run depends on the cache."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs

CACHE_VARIABLE = "ISLANDSIM_CACHE"
PACKAGE = Path(__file__).parents[2]
ALL_SOURCES = ("simulator", "policies")  # the folders that hold kernels


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.py"), key=Path.as_posix):
        text = path.read_bytes().replace(b"\r\n", b"\n")
        digest.update(path.relative_to(folder).as_posix().encode() + text)
    return digest.hexdigest()


# Taken before any kernel is imported, to notice a file that is edited while the process runs.
_DIGESTS_AT_IMPORT = {folder: _digest(PACKAGE / folder) for folder in ALL_SOURCES}


def source_digest() -> str:
    return hashlib.sha256(repr(_DIGESTS_AT_IMPORT).encode()).hexdigest()


def cache_folder(sources: tuple[str, ...] = ALL_SOURCES) -> Path | None:
    """A writable folder for code built from these sources, or None if it must not be cached."""
    digests = [_digest(PACKAGE / folder) for folder in sources]
    if digests != [_DIGESTS_AT_IMPORT[folder] for folder in sources]:
        return None
    flags = (numba.__version__, numba.config.BOUNDSCHECK, str(numba.config.OPT))
    root = Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("islandsim"))
    folder = root / hashlib.sha256(repr((digests, flags)).encode()).hexdigest()[:20]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


class _Forgiving:
    """numba's cache, in which a damaged entry is a missing one, and a full disk keeps nothing."""

    def __init__(self, cache: Any) -> None:
        self._cache = cache

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cache, name)

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return self._cache.load_overload(*arguments)
        except Exception:  # unpickling can raise nearly anything
            with suppress(OSError):
                self._cache.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            self._cache.save_overload(*arguments)


def use_cache(dispatcher: Any, sources: tuple[str, ...] = ALL_SOURCES) -> None:
    """numba reads its cache folder from a global, which belongs to the user's own code."""
    if folder := cache_folder(sources):
        theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            dispatcher.enable_caching()
            dispatcher._cache = _Forgiving(dispatcher._cache)
        finally:
            numba.config.CACHE_DIR = theirs
