"""What the five study commands share: call the study, then print it, save it and report it."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import islandsim
from islandsim.commands import options as o
from islandsim.commands.console import print_notice, print_result, showing_progress
from islandsim.commands.report import new_run_folder, write_report
from islandsim.simulator.config.files import user_path
from islandsim.simulator.config.names import command_line
from islandsim.simulator.errors import StorageError


def run_study(function: Callable[..., Any], flags: dict[str, Any]) -> None:
    """Call a study's API function with a command's `flags`. A folder that cannot take it is refused first."""
    from islandsim.studies.study import reserved_folder

    named = flags["save"] or (new_run_folder() if flags["with_report"] else None)
    folder = user_path(named) if named else None
    with reserved_folder(folder, overwrite=flags["overwrite"]) if folder else nullcontext():
        try:
            with showing_progress() as watcher:
                study = function(**o.api_arguments(flags, "save", "overwrite"), watcher=watcher)
        except StorageError as error:
            if isinstance(error.result, islandsim.Study):
                _print_and_save(error.result, folder, flags)
            raise
        _print_and_save(study, folder, flags)


def _print_and_save(study: "islandsim.Study", folder: Path | None, flags: dict[str, Any]) -> None:
    from islandsim.studies.study import write_study

    drawn_seed = ["--seed", str(study.meta["seed"])] if flags["seed"] is None else []
    study.meta["command"] = command_line([*sys.argv[1:], *drawn_seed])
    try:
        print_result(study, flags["style"])
    finally:  # a closed pipe must not lose the study, nor a full disk its printing
        if folder:
            study = write_study(study, folder)
    if flags["style"] == o.TableFormat.CSV:
        print_notice("\n".join(study.findings))
    if flags["with_report"]:
        print_notice(f"Report: {write_report([study], None, overwrite=False)}")
