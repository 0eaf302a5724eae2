"""`islandsim report`."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import islandsim
from islandsim.commands import options as o
from islandsim.commands.console import print_text, showing_progress


def report(
    runs: Annotated[
        list[Path], Argument(metavar="DIR...", help="Runs saved by simulate --out, or one study.")
    ],
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: the first run's folder.")] = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Turn saved runs, or a study, into a page of charts.

    Several runs are shown side by side.

    Example: islandsim report runs/default runs/published --out both
    """
    print_text(str(write_report(runs, out, overwrite=overwrite)))


def write_report(
    runs: Sequence["islandsim.Result | islandsim.Study | Path"], out: Path | None, *, overwrite: bool
) -> Path:
    """Write a report with a progress bar, and return the path of its page."""
    with showing_progress("charts") as watcher:
        return islandsim.report(*runs, out=out, overwrite=overwrite, watcher=watcher)


def new_run_folder() -> Path:
    """An unused folder name, for --report without a folder to save in."""
    return next(folder for number in count(1) if not (folder := Path(f"islandsim-run-{number}")).exists())
