"""The commands that answer a designer's questions."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import islandsim
from islandsim.simulator.errors import InputError, StorageError
from islandsim.simulator.files import user_path
from islandsim.simulator.names import command_line
from islandsim.terminal import options as o

commands = typer.Typer(rich_markup_mode=None)

_SAVE_HELP = "Save the study in this folder, for `islandsim report`."
Save = Annotated[Path | None, Option("--save", "--out", metavar="DIR", help=_SAVE_HELP)]
Retrain = Annotated[bool, Option("--retrain", help="Retune the policies' weights for the changed rules.")]
Variants = Annotated[
    list[str] | None,
    Option(
        "--with", metavar="KEY=VALUE", help="Also these rules with a change; join several by ;. Repeatable."
    ),
]


def _variants(texts: list[str] | None) -> list[dict[str, object]]:
    from islandsim.simulator.rulebook import parse_assignments

    return [parse_assignments(filter(str.strip, text.split(";"))) for text in texts or ()]


@dataclass(frozen=True)
class _Output:
    style: o.TableFormat
    folder: Path | None
    with_report: bool
    overwrite: bool

    def show(self, question: Callable[..., Any], *arguments: Any, **flags: Any) -> None:
        """Call the API with the flags that were given; print, and save."""
        from islandsim.api.studies.study import check_folder
        from islandsim.terminal.console import watching
        from islandsim.terminal.reporting import new_run_folder

        folder = self.folder or (new_run_folder() if self.with_report else None)
        if folder:
            check_folder(user_path(folder), overwrite=self.overwrite)
        try:
            with watching() as watcher:
                study = question(*arguments, watcher=watcher, **o.given(**flags))
        except StorageError as error:
            if error.result is not None:
                self._deliver(error.result, folder, flags["seed"])
            raise
        self._deliver(study, folder, flags["seed"])

    def _deliver(self, study: Any, folder: Path | None, given_seed: int | None) -> None:
        from islandsim.terminal.console import show_result
        from islandsim.terminal.reporting import write_report

        seed = [] if given_seed is not None else ["--seed", str(study.meta["seed"])]
        study.meta["command"] = command_line([*sys.argv[1:], *seed])
        try:
            show_result(study, self.style)
        finally:  # a closed pipe must not lose the study, nor a full disk its printing
            if folder:
                study = study.save(folder, overwrite=self.overwrite)
        if self.style == o.TableFormat.CSV:
            print(*study.findings, sep="\n", file=sys.stderr)
        if self.with_report:
            print(f"Report: {write_report([study], None, overwrite=False)}", file=sys.stderr)


@commands.command()
def compare(
    game: o.Game = o.GAME,
    rules: Annotated[str | None, Option(metavar="LIST", help="Presets or TOML rules files.")] = None,
    variants: Variants = None,
    policy: o.Policy = None,
    skill: o.Skill = None,
    roles: Annotated[
        list[str] | None, Option(metavar="TEAM", help="Roles in every team. Repeatable.")
    ] = None,
    lineup: Annotated[
        list[str] | None, Option(metavar="LIST", help="A policy for each seat. Repeatable.")
    ] = None,
    difficulty: o.Difficulty = None,
    players: o.Players = None,
    games: Annotated[
        int | None, Option(metavar="N", help="Games in each cell. Default: until it is clear.")
    ] = None,
    margin: Annotated[float, Option(metavar="POINTS", help="A difference that counts as none.")] = 1.0,
    independent: Annotated[bool, Option("--independent", help="Give each set-up deals of its own.")] = False,
    retrain: Retrain = False,
    seed: o.Seed = None,
    assignments: o.Set = None,
    workers: o.Workers = None,
    device: o.Device = "cpu",
    scheduler: o.Scheduler = None,
    save: Save = None,
    with_report: o.Report = False,
    overwrite: o.Overwrite = False,
    style: o.Format = o.TableFormat.TABLE,
) -> None:
    """Compare rule sets, policies or teams on the same deals.

    Whatever is given more than once makes the set-ups, and each is held against the first.

    Example: islandsim compare --rules default,published

    Example: islandsim compare --with hand_limit=6 --with "sandbag_cards=3;initial_floods=8"
    """
    sides = {
        "variants": _variants(variants),
        "policy": policy,
        "skill": skill,
        "roles": roles,
        "lineup": lineup,
    }
    grid = {"difficulty": difficulty, "players": players, **o.rules_arguments(rules, assignments)}
    how = {"games": games, "margin": margin, "independent": independent, "retrain": retrain}
    _Output(style, save, with_report, overwrite).show(
        islandsim.compare,
        game,
        **sides,
        **grid,
        **how,
        seed=seed,
        workers=workers,
        device=device,
        scheduler=scheduler,
    )


@commands.command()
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
    games: o.Games = None,
    retrain: Retrain = False,
    seed: o.Seed = None,
    rules: o.Rules = None,
    assignments: o.Set = None,
    workers: o.Workers = None,
    device: o.Device = "cpu",
    scheduler: o.Scheduler = None,
    save: Save = None,
    with_report: o.Report = False,
    overwrite: o.Overwrite = False,
    style: o.Format = o.TableFormat.TABLE,
) -> None:
    """Show win rates over the values of one or more settings.

    Example: islandsim sweep --vary hand_limit=4..7 --vary sandbag_cards=0..4 --report
    """
    grid = {"difficulty": difficulty, "players": players, "roles": roles, "policy": policy, "lineup": lineup}
    how = {"skill": skill, "games": games, "retrain": retrain, **o.rules_arguments(rules, assignments)}
    _Output(style, save, with_report, overwrite).show(
        islandsim.sweep,
        game,
        vary=vary or [],
        **grid,
        **how,
        seed=seed,
        workers=workers,
        device=device,
        scheduler=scheduler,
    )


@commands.command()
def sensitivity(
    game: o.Game = o.GAME,
    difficulty: o.Difficulty = None,
    players: o.Players = None,
    roles: o.Roles = None,
    policy: o.Policy = None,
    lineup: o.Lineup = None,
    skill: o.Skill = None,
    games: o.Games = None,
    retrain: Retrain = False,
    seed: o.Seed = None,
    rules: o.Rules = None,
    assignments: o.Set = None,
    workers: o.Workers = None,
    device: o.Device = "cpu",
    scheduler: o.Scheduler = None,
    save: Save = None,
    with_report: o.Report = False,
    overwrite: o.Overwrite = False,
    style: o.Format = o.TableFormat.TABLE,
) -> None:
    """Rank what one step in each setting does to the win rate.

    For Fireball Island it also varies the assumed numbers.

    Example: islandsim sensitivity --difficulty legendary --players 4
    """
    grid = {"difficulty": difficulty, "players": players, "roles": roles, "policy": policy, "lineup": lineup}
    how = {"skill": skill, "games": games, "retrain": retrain, **o.rules_arguments(rules, assignments)}
    _Output(style, save, with_report, overwrite).show(
        islandsim.sensitivity,
        game,
        **grid,
        **how,
        seed=seed,
        workers=workers,
        device=device,
        scheduler=scheduler,
    )


@commands.command()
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
        Option(metavar="POINTS", help="How near is a hit. Default: 1; 2.5 for several; 5 for fair."),
    ] = None,
    solutions: Annotated[int, Option(metavar="N", help="How many different ones to look for.")] = 3,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the best as a rules file.")] = None,
    difficulty: o.Difficulty = None,
    players: o.Players = None,
    roles: o.Roles = None,
    policy: o.Policy = None,
    lineup: o.Lineup = None,
    skill: o.Skill = None,
    games: Annotated[int | None, Option(metavar="N", help="Games in each cell, for a finalist.")] = None,
    retrain: Retrain = False,
    seed: o.Seed = None,
    rules: o.Rules = None,
    assignments: o.Set = None,
    workers: o.Workers = None,
    device: o.Device = "cpu",
    scheduler: o.Scheduler = None,
    save: Annotated[Path | None, Option(metavar="DIR", help=_SAVE_HELP)] = None,
    with_report: o.Report = False,
    overwrite: o.Overwrite = False,
    style: o.Format = o.TableFormat.TABLE,
) -> None:
    """Find the smallest changes to the rules that hit a target.

    Example: islandsim tune --difficulty normal --players 3 --target 50 --out even-odds.toml
    """
    if out and save and user_path(out).resolve().is_relative_to(user_path(save).resolve()):
        raise InputError("--save needs a folder of its own. Put the rules file of --out outside it.")
    aims = {"target": target, "vary": vary, "limit": limit, "within": within, "solutions": solutions}
    grid = {"difficulty": difficulty, "players": players, "roles": roles, "policy": policy, "lineup": lineup}
    how = {
        "skill": skill,
        "games": games,
        "retrain": retrain,
        "out": out,
        "overwrite": overwrite,
        **o.rules_arguments(rules, assignments),
    }
    _Output(style, save, with_report, overwrite).show(
        islandsim.tune,
        game,
        **aims,
        **grid,
        **how,
        seed=seed,
        workers=workers,
        device=device,
        scheduler=scheduler,
    )


@commands.command()
def calibrate(
    plays: Annotated[
        Path,
        Argument(metavar="PLAYS.csv", help="Columns difficulty, players, result; and roles, rules, group."),
    ],
    policy: Annotated[str | None, Option(metavar="NAME", help="Whose skill to fit. Default: greedy.")] = None,
    predict: Annotated[
        str | None, Option(metavar="LIST", help="Presets or rules files to predict too.")
    ] = None,
    variants: Variants = None,
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="List faulty rows, and go on without them.")
    ] = False,
    games: Annotated[
        int | None, Option(metavar="N", help="Games in each cell, at each of nine skills.")
    ] = None,
    seed: o.Seed = None,
    rules: o.Rules = None,
    assignments: o.Set = None,
    workers: o.Workers = None,
    device: o.Device = "cpu",
    scheduler: o.Scheduler = None,
    save: Save = None,
    with_report: o.Report = False,
    overwrite: o.Overwrite = False,
    style: o.Format = o.TableFormat.TABLE,
) -> None:
    """Fit a skill to a log of real plays of Forbidden Island.

    Example: islandsim calibrate examples/synthetic-plays.csv --with hand_limit=6
    """
    how = {
        "policy": policy,
        "predict": predict,
        "variants": _variants(variants),
        "skip_bad_rows": skip_bad_rows,
    }
    _Output(style, save, with_report, overwrite).show(
        islandsim.calibrate,
        plays,
        **how,
        games=games,
        **o.rules_arguments(rules, assignments),
        seed=seed,
        workers=workers,
        device=device,
        scheduler=scheduler,
    )
