"""Cache compiled kernels in a folder that is named by a hash of their sources.

numba's own cache looks only at the file of the function that Python calls, and would keep stale code after an
edit to anything that it calls. Nothing depends on the cache: without one, each run compiles.
"""

import hashlib
import os
import tempfile
from pathlib import Path
from typing import Any

import numba
import platformdirs

from islandsim.simulator.compiler import patches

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
    """A hash of all the code that plays, as it was when this process imported it."""
    return hashlib.sha256(repr(_DIGESTS_AT_IMPORT).encode()).hexdigest()


def cache_folder(sources: tuple[str, ...] = ALL_SOURCES) -> Path | None:
    """The folder for code built from `sources`. None if it is not writable, or they changed since import."""
    digests = [_digest(PACKAGE / folder) for folder in sources]
    if digests != [_DIGESTS_AT_IMPORT[folder] for folder in sources]:
        return None
    flags = (numba.__version__, numba.config.BOUNDSCHECK, str(numba.config.OPT), patches.ENABLED)
    root = Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("islandsim"))
    folder = root / hashlib.sha256(repr((digests, flags)).encode()).hexdigest()[:20]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def use_cache(dispatcher: Any, sources: tuple[str, ...] = ALL_SOURCES) -> None:
    """Have a numba function use our cache folder. numba takes that from a global, which is then put back."""
    if folder := cache_folder(sources):
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            dispatcher.enable_caching()
            patches.tolerate_cache_errors(dispatcher)
        finally:
            numba.config.CACHE_DIR = previous
