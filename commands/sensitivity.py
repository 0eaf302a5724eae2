"""`islandsim sensitivity`."""

import islandsim
from islandsim.commands import options as o
from islandsim.commands.run_study import run_study


def sensitivity(
    game: o.Game = o.GAME,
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
    """Rank what one step in each setting does to the win rate.

    For Fireball Island it also varies the assumed numbers.

    Example: islandsim sensitivity --difficulty legendary --players 4
    """
    run_study(islandsim.sensitivity, locals())
