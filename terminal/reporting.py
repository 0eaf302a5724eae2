"""Reports from the command line."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

import islandsim
from islandsim.terminal.console import watching


def new_run_folder() -> Path:
    """For --report without --out."""
    return next(folder for number in count(1) if not (folder := Path(f"islandsim-run-{number}")).exists())


def write_report(
    runs: Sequence["islandsim.Result | islandsim.Study | Path"], out: Path | None, *, overwrite: bool
) -> Path:
    with watching("charts") as watcher:
        return islandsim.report(*runs, out=out, overwrite=overwrite, watcher=watcher)
