"""Cache compiled kernels in a folder named by a hash of their sources, the compiler and the processor.

numba's own cache looks only at the file of the function that Python calls, and would keep stale code after an
edit to anything that it calls. Nothing depends on the cache: without one, each run compiles.
"""

import hashlib
import os
import re
import shutil
import tempfile
import time
from contextlib import suppress
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numba
import platformdirs
from numba.core.codegen import get_host_cpu_features

from islandsim.simulator.compiler import patches

CACHE_VARIABLE = "ISLANDSIM_CACHE"
PACKAGE = Path(__file__).parents[2]
ALL_SOURCES = ("simulator", "policies")  # the folders that hold kernels
UNUSED_DAYS = 60  # after which a folder is deleted
NAME_LENGTH = 20
_FOLDER_NAME = re.compile(f"[0-9a-f]{{{NAME_LENGTH}}}")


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


def _processor() -> tuple[object, ...]:
    """The processor that code is compiled for: this machine's, and any that numba is told to use instead."""
    host = llvm.get_process_triple(), llvm.get_host_cpu_name(), get_host_cpu_features()
    return *host, numba.config.CPU_NAME, numba.config.CPU_FEATURES


def _is_abandoned(folder: Path) -> bool:
    """Whether this is one of our folders, and no version of islandsim has used it for UNUSED_DAYS."""
    cutoff = time.time() - timedelta(days=UNUSED_DAYS).total_seconds()
    if not _FOLDER_NAME.fullmatch(folder.name) or folder.is_symlink() or folder.stat().st_mtime > cutoff:
        return False
    # The first release does not mark its folders, but the system notes when their files are read.
    files = [path for path in folder.rglob("*") if path.is_file()]
    is_used = any(max(status.st_atime, status.st_mtime) > cutoff for status in map(Path.stat, files))
    return not is_used and any(path.suffix == ".nbi" for path in files)


@cache
def _prune(root: Path) -> None:
    """Delete the abandoned folders, once in each process. Should one be wanted again, it is compiled anew."""
    for folder in root.glob("*"):
        with suppress(OSError):  # another process may be deleting it too
            if _is_abandoned(folder):
                shutil.rmtree(folder)


def cache_folder(sources: tuple[str, ...] = ALL_SOURCES) -> Path | None:
    """The folder for code built from `sources`. None if it is not writable, or they changed since import."""
    digests = [_digest(PACKAGE / folder) for folder in sources]
    if digests != [_DIGESTS_AT_IMPORT[folder] for folder in sources]:
        return None
    versions = numba.__version__, llvmlite.__version__
    flags = versions, _processor(), numba.config.BOUNDSCHECK, str(numba.config.OPT), patches.ENABLED
    root = Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("islandsim"))
    folder = root / hashlib.sha256(repr((digests, flags)).encode()).hexdigest()[:NAME_LENGTH]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(folder)  # which marks it as in use
    _prune(root)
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
