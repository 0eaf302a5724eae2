"""`islandsim sweep`."""

from typing import Annotated

from typer import Option

import islandsim
from islandsim.commands import options as o
from islandsim.commands.run_study import run_study


def sweep(
    game: o.Game = o.GAME,
    vary: Annotated[
        list[str] | None, Option(metavar="KEY=VALUES", help="4..7, 2..10:2, a,b,c or all. Repeatable.")
    ] = None,
    difficulty: o.Difficulty = None,
    players: o.Players = None,
    roles: o.Roles = None,
    policy: o.Policy = None,
    lineup: o.Lineup = None,
    skill: o.Skill = None,
    start: o.Start = None,
    games: o.Games = None,
    retrain: o.Retrain = False,
    luck_adjusted: o.LuckAdjusted = False,
    family: o.Family = None,
    seed: o.Seed = None,
    rules: o.Rules = None,
    changes: o.Set = None,
    workers: o.Workers = None,
    device: o.Device = "cpu",
    scheduler: o.Scheduler = None,
    save: o.Save = None,
    resume: o.Resume = False,
    time_limit: o.TimeLimit = None,
    with_report: o.Report = False,
    overwrite: o.Overwrite = False,
    style: o.Format = o.TableFormat.TABLE,
) -> None:
    """Show win rates over the values of one or more settings.

    Example: islandsim sweep --vary hand_limit=4..7 --vary sandbag_cards=0..4 --report
    """
    vary = vary or []  # the API says what is missing
    run_study(islandsim.sweep, locals())
