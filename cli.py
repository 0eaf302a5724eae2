"""The `islandsim` command: parse, call the API, print. Heavy imports wait until a command runs."""

import atexit
import errno
import gc
import logging
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from islandsim import __version__
from islandsim.simulator.errors import InputError, PolicyError
from islandsim.simulator.files import check_spelling
from islandsim.simulator.names import command_line, quoted
from islandsim.terminal import listing_commands, streams, studies
from islandsim.terminal import options as o

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
OBJECTS_BETWEEN_COLLECTIONS = 20_000  # at Python's usual number, collecting takes a tenth of the start-up

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """How hard is the game, and for which teams? Win rates from millions of simulated games.

    Example: islandsim simulate
    """
    if version or context.invoked_subcommand is None:
        print(f"islandsim {__version__}" if version else context.get_help())
        raise typer.Exit
    group: Any = context.command
    for flag in o.repeated_lists(group.commands[context.invoked_subcommand], sys.argv):
        print(f"{flag} is given more than once, and only the last counts.", file=sys.stderr)


@app.command()
def simulate(
    game: o.GameOfRun = None,
    difficulty: o.Difficulty = None,
    players: o.Players = None,
    roles: o.Roles = None,
    policy: o.Policy = None,
    lineup: o.Lineup = None,
    skill: o.Skill = None,
    start: o.Start = None,
    debug: o.Debug = False,
    games: o.Games = None,
    precision: o.Precision = None,
    seed: o.Seed = None,
    rules: o.Rules = None,
    assignments: o.Set = None,
    workers: o.Workers = None,
    device: o.Device = "cpu",
    scheduler: o.Scheduler = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the run in this folder as it goes.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Finish or extend the run in --out.")] = False,
    overwrite: o.Overwrite = False,
    per_game: Annotated[bool, typer.Option("--per-game", help="Also save a row for each game.")] = False,
    with_report: o.Report = False,
    style: o.Format = o.TableFormat.TABLE,
) -> None:
    """Play a grid of games and print win rates.

    A LIST is comma-separated, and the run is the grid of all the lists. Ctrl-C prints what is done so far.

    Example: islandsim simulate --difficulty normal --roles pilot,engineer --precision 0.5
    """
    from islandsim.api import simulation
    from islandsim.terminal.console import show_result, watching
    from islandsim.terminal.reporting import new_run_folder, write_report

    if with_report and out is None and not resume:
        out = new_run_folder()
    with watching() as watcher:
        result = simulation.simulate(
            game,
            difficulty=difficulty,
            players=players,
            roles=roles,
            policy=policy,
            lineup=lineup,
            skill=skill,
            start=start,
            debug=debug,
            games=games,
            precision=precision,
            seed=seed,
            workers=workers,
            device=device,
            scheduler=scheduler,
            out=out,
            resume=resume,
            overwrite=overwrite,
            per_game=per_game,
            watcher=watcher,
            **o.rules_arguments(rules, assignments),
        )
    show_result(result, style)
    if style == o.TableFormat.CSV and result.meta["caveat"]:
        print(result.meta["caveat"], file=sys.stderr)
    if result.partial and out:
        print(f"To go on: {command_line(['simulate', '--out', str(out), '--resume'])}", file=sys.stderr)
    if result.partial:
        raise KeyboardInterrupt
    if with_report:
        print(f"Report: {write_report([result], None, overwrite=False)}", file=sys.stderr)


@app.command()
def report(
    runs: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Runs saved by simulate --out, or one study.")
    ],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: the first run's folder.")] = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Turn saved runs, or a study, into a page of charts.

    Several runs are shown side by side.

    Example: islandsim report runs/default runs/published --out both
    """
    from islandsim.terminal.reporting import write_report

    print(write_report(runs, out, overwrite=overwrite))


@app.command()
def replay(
    source: Annotated[
        str, typer.Argument(metavar="[GAME|DIR]", help="A game, or a saved run to search.")
    ] = o.GAME,
    find: Annotated[
        str | None, typer.Option(metavar="NAME", help="An example, such as last-turn-win.")
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="CONDITION", help='On a per-game column, such as "turns<=5". Repeatable.'),
    ] = None,
    file: Annotated[Path | None, typer.Option(help="Check and show the game records of a JSON file.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The seed of the simulation.")] = None,
    game_number: Annotated[
        int | None, typer.Option(metavar="N", help="Which game of the cell. Default: 0.")
    ] = None,
    difficulty: Annotated[str | None, typer.Option(metavar="NAME", help="The game's level.")] = None,
    players: Annotated[str | None, typer.Option(metavar="N", help="Its number of players.")] = None,
    roles: o.Roles = None,
    policy: Annotated[str | None, typer.Option(metavar="NAME", help="Its policy.")] = None,
    lineup: o.Lineup = None,
    skill: o.OneSkill = None,
    start: o.Start = None,
    debug: o.Debug = False,
    rules: o.Rules = None,
    assignments: o.Set = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the game's record here.")] = None,
    overwrite: o.Overwrite = False,
    style: o.PlainFormat = o.TextFormat.TABLE,
) -> None:
    """Show a simulated or recorded game turn by turn.

    Example: islandsim replay --seed 1 --difficulty normal --players 3 --game-number 17

    Example: islandsim replay runs/first --find early-drowning
    """
    from islandsim.terminal.replaying import Wish, show_replays

    cell = o.given(difficulty=difficulty, players=players, roles=roles, policy=policy, lineup=lineup)
    cell |= o.given(skill=skill, start=start, debug=debug or None, seed=seed, game_number=game_number)
    wish = Wish(source, file, cell, o.rules_arguments(rules, assignments), o.given(find=find, where=where))
    show_replays(wish, out, overwrite, style)


@app.command()
def moves(
    file: Annotated[
        Path,
        typer.Argument(
            help="A position in TOML or JSON, or JSON with one on each line. - is standard input."
        ),
    ],
    rules: o.Rules = None,
    assignments: o.Set = None,
    style: o.PlainFormat = o.TextFormat.TABLE,
) -> None:
    """List the legal moves of Forbidden Island positions.

    Example: islandsim moves examples/position.json --rules published
    """
    from islandsim.api.positions import legal_moves
    from islandsim.reports.text import to_json
    from islandsim.terminal.console import show, watching

    with watching() as watcher:
        found = legal_moves(file, watcher=watcher, **o.rules_arguments(rules, assignments))
    if style == o.TextFormat.JSON:
        show("\n".join(map(to_json, found)))
    else:
        show("\n\n".join("\n".join(legal) or "No moves: the game is over." for legal in found))


@app.command()
def advise(
    position: Annotated[Path, typer.Argument(help="A Forbidden Island position, in TOML or JSON.")],
    plans: Annotated[int, typer.Option(metavar="N", help="How many plans to weigh.")] = 5,
    policy: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who plays on after the plan. Default: planner.")
    ] = None,
    skill: o.OneSkill = None,
    games: Annotated[int | None, typer.Option(metavar="N", help="Games from each plan.")] = None,
    seed: o.Seed = None,
    rules: o.Rules = None,
    assignments: o.Set = None,
    workers: o.Workers = None,
    device: o.Device = "cpu",
    scheduler: o.Scheduler = None,
    style: o.Format = o.TableFormat.TABLE,
) -> None:
    """List the best plans for a position, with their chances.

    Example: islandsim advise examples/position.toml
    """
    from islandsim.api import advice
    from islandsim.terminal.console import show_result, watching

    with watching() as watcher:
        flags = o.given(
            policy=policy,
            skill=skill,
            games=games,
            seed=seed,
            workers=workers,
            device=device,
            scheduler=scheduler,
        )
        result = advice.advise(
            position, plans=plans, watcher=watcher, **flags, **o.rules_arguments(rules, assignments)
        )
    show_result(result, style)
    if result.meta["partial"]:
        raise KeyboardInterrupt


@app.command()
def train(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The weights file to write, for --policy.")],
    game: o.Game = o.GAME,
    policy: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="The policy to start from.")] = None,
    difficulty: o.Difficulty = None,
    players: o.Players = None,
    generations: Annotated[int | None, typer.Option(metavar="N", help="Steps of the search.")] = None,
    population: Annotated[int | None, typer.Option(metavar="N", help="Candidates in a generation.")] = None,
    games: Annotated[
        int | None, typer.Option(metavar="N", help="Games in each cell, for each candidate.")
    ] = None,
    step: Annotated[
        float | None, typer.Option(help="How far the weights stray at first; 0.3 is about 30%.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with interrupted training.")] = False,
    seed: o.Seed = None,
    rules: o.Rules = None,
    assignments: o.Set = None,
    workers: o.Workers = None,
    device: o.Device = "cpu",
    scheduler: o.Scheduler = None,
    overwrite: o.Overwrite = False,
    style: o.Format = o.TableFormat.TABLE,
) -> None:
    """Tune a policy's weights, and test them on fresh deals.

    --rules may be a list, to tune for several at once. The defaults of the search suit the policy.
    Ctrl-C saves the weights reached so far.

    Example: islandsim train --set hand_limit=4 --out small-hands.toml
    """
    from islandsim.api import training
    from islandsim.reports.text import aligned, rate_columns
    from islandsim.terminal.console import show_frame, watching

    with watching("generations") as watcher:
        result = training.train(
            game,
            out=out,
            policy=policy,
            difficulty=difficulty,
            players=players,
            generations=generations,
            population=population,
            games=games,
            step=step,
            seed=seed,
            workers=workers,
            device=device,
            scheduler=scheduler,
            resume=resume,
            overwrite=overwrite,
            watcher=watcher,
            **o.rules_arguments(rules, assignments),
        )
    if result.partial:
        done = result.weights.training["generations"]
        print(
            f"Wrote {out} after {done} generations. To go on, add --resume to the command.", file=sys.stderr
        )
        raise KeyboardInterrupt
    test = result.test
    columns = {
        "weights": test["weights"],
        "fresh games": test["games"].map("{:,}".format),
        **rate_columns(test),
    }
    show_frame(test, style, f"{aligned(columns, left=1)}\n\n{result.verdict}")


@app.command()
def board(
    name: Annotated[
        str, typer.Argument(metavar="[NAME|FILE]", help="crater, ridge, or a board file.")
    ] = "crater",
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A drawing (.png, .svg, .pdf), or a copy to edit (.toml)."),
    ] = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Check a Fireball Island board, and draw it.

    Example: islandsim board ridge --out ridge.png
    """
    from islandsim.api import boards

    print(boards.board(name, out=out, overwrite=overwrite))


@app.command()
def bench(
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help="Default: both.")] = None,
    policy: o.Policy = None,
    seconds: Annotated[float, typer.Option(help="About how long to time each policy.")] = 2,
    device: o.Device = "cpu",
    style: o.Format = o.TableFormat.TABLE,
) -> None:
    """Time each policy, and print a signature of its play.

    Example: islandsim bench forbidden-island --policy greedy,planner
    """
    from islandsim.api import benchmark
    from islandsim.reports.text import aligned
    from islandsim.terminal.console import show_frame, watching

    with watching("policies") as watcher:
        rows = benchmark.bench(game, policy=policy, seconds=seconds, device=device, watcher=watcher)
    figures = {
        "games timed": rows["games"].map("{:,}".format),
        "games a second": rows["games_per_second"].map("{:,.0f}".format),
    }
    show_frame(
        rows, style, aligned({name: rows[name] for name in ("game", "policy", "signature")} | figures, left=3)
    )


app.add_typer(studies.commands)
app.add_typer(listing_commands.policies)
app.add_typer(listing_commands.rules)


def _run() -> int | str | None:
    try:
        try:
            for word in sys.argv[1:]:
                check_spelling(word)
            app(prog_name="islandsim")
        finally:
            streams.flush_output()
    except SystemExit as end:
        return end.code
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return FAILED
    except MemoryError:
        print("Error: Out of memory. Split a large file, or ask for a smaller grid.", file=sys.stderr)
        return FAILED
    except (InputError, PolicyError, OSError) as error:
        if isinstance(error, OSError) and error.errno == errno.ENAMETOOLONG:
            error = InputError(f"The name {quoted(error.filename)} is too long for a file. Shorten it.")
        print(f"Error: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    return 0


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # so that Python does not search all its objects once more as it exits
    streams.open_streams()
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # it remarks on having no home folder
    status = _run()
    if status == INTERRUPTED:
        print("Interrupted.", file=sys.stderr, flush=True)
        os._exit(INTERRUPTED)  # without waiting for a compiler that may still be running
    sys.exit(status)
