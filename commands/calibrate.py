"""`islandsim calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import islandsim
from islandsim.commands import options as o
from islandsim.commands.run_study import run_study


def calibrate(
    plays: Annotated[
        Path,
        Argument(metavar="PLAYS.csv", help="Columns difficulty, players, result; and roles, rules, group."),
    ],
    policy: Annotated[str | None, Option(metavar="NAME", help="Whose skill to fit. Default: greedy.")] = None,
    predict: Annotated[
        str | None, Option(metavar="LIST", help="Presets or rules files to predict too.")
    ] = None,
    variants: o.Variants = None,
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="List faulty rows, and go on without them.")
    ] = False,
    games: Annotated[
        int | None, Option(metavar="N", help="Games in each cell, at each of nine skills.")
    ] = None,
    seed: o.Seed = None,
    rules: o.Rules = None,
    changes: o.Set = None,
    workers: o.Workers = None,
    device: o.Device = "cpu",
    scheduler: o.Scheduler = None,
    save: o.Save = None,
    with_report: o.Report = False,
    overwrite: o.Overwrite = False,
    style: o.Format = o.TableFormat.TABLE,
) -> None:
    """Fit a skill to a log of real plays of Forbidden Island.

    Example: islandsim calibrate examples/synthetic-plays.csv --with hand_limit=6
    """
    run_study(islandsim.calibrate, locals())
