"""`islandsim advise`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import islandsim
from islandsim.commands import options as o
from islandsim.commands.console import print_result, showing_progress


def advise(
    position: Annotated[Path, Argument(help="A position of either game, in TOML or JSON.")],
    plans: Annotated[int, Option(metavar="N", help="How many plans to weigh.")] = 5,
    policy: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Who plays on after the plan. Default: planner, or balanced in Fireball Island.",
        ),
    ] = None,
    skill: o.OneSkill = None,
    games: Annotated[int | None, Option(metavar="N", help="Games from each plan.")] = None,
    seed: o.Seed = None,
    rules: o.Rules = None,
    changes: o.Set = None,
    workers: o.Workers = None,
    device: o.Device = "cpu",
    scheduler: o.Scheduler = None,
    style: o.Format = o.TableFormat.TABLE,
) -> None:
    """List the best plans for a position, with their chances.

    Example: islandsim advise examples/position.toml
    """
    arguments = o.api_arguments(locals())
    with showing_progress() as watcher:
        advice = islandsim.advise(**arguments, watcher=watcher)
    print_result(advice, style)
    if advice.meta["partial"]:
        raise KeyboardInterrupt
