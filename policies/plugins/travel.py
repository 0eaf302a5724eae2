"""Set a plug-in up on a cluster's worker, from the source that came with the job."""

import hashlib
import tempfile
import threading
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from islandsim.policies.plugins.adapter import Origin, PlugIn
from islandsim.policies.plugins.loading import KEY_LENGTH, load_plug_in
from islandsim.simulator.cache import cache_folder
from islandsim.simulator.files import write_whole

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
