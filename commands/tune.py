"""`islandsim tune`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

import islandsim
from islandsim.commands import options as o
from islandsim.commands.run_study import run_study
from islandsim.simulator.config.files import user_path
from islandsim.simulator.errors import InputError


def tune(
    target: Annotated[
        str,
        Option(
            "--target",
            metavar="TARGET",
            help="In percent: 50; novice=85,normal=65; 2=50,4=50; "
            "even (for all numbers of players); or fair (Fireball Island).",
        ),
    ],
    game: o.Game = o.GAME,
    vary: Annotated[
        list[str] | None, Option(metavar="KEY[=VALUES]", help="Only these may change. Repeatable.")
    ] = None,
    limit: Annotated[
        list[str] | None,
        Option(metavar="NAME=MOST", help="turns, early_losses or team_gap; or LEAST..MOST. Repeatable."),
    ] = None,
    within: Annotated[
        float | None,
        Option(
            metavar="POINTS",
            help="How near is a hit. Default: 1; 2.5 for several; for fair, 5 and for a seat 2.",
        ),
    ] = None,
    solutions: Annotated[int, Option(metavar="N", help="How many different ones to look for.")] = 3,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the best as a rules file.")] = None,
    difficulty: o.Difficulty = None,
    players: o.Players = None,
    roles: o.Roles = None,
    policy: o.Policy = None,
    lineup: o.Lineup = None,
    skill: o.Skill = None,
    start: o.Start = None,
    games: Annotated[int | None, Option(metavar="N", help="Games in each cell, for a finalist.")] = None,
    retrain: o.Retrain = False,
    family: Annotated[int | None, Option(hidden=True)] = None,  # only to be refused with advice
    seed: o.Seed = None,
    rules: o.Rules = None,
    changes: o.Set = None,
    workers: o.Workers = None,
    device: o.Device = "cpu",
    scheduler: o.Scheduler = None,
    save: Annotated[Path | None, Option(metavar="DIR", help=o.SAVE_HELP)] = None,
    with_report: o.Report = False,
    overwrite: o.Overwrite = False,
    style: o.Format = o.TableFormat.TABLE,
) -> None:
    """Find the smallest changes to the rules that hit a target.

    Example: islandsim tune --difficulty normal --players 3 --target 50 --out even-odds.toml
    """
    if family is not None:
        raise InputError(
            "tune fits the rules to one board, so it takes no --family. Tune with --out tuned.toml, and then "
            f"test the result: islandsim simulate fireball-island --rules tuned.toml --family {family}"
        )
    if out and save and user_path(out).resolve().is_relative_to(user_path(save).resolve()):
        raise InputError("--save needs a folder of its own. Put the rules file of --out outside it.")
    run_study(partial(islandsim.tune, overwrite=overwrite), locals())
