"""Play a plan into a folder, and read a folder back."""

from pathlib import Path

from islandsim.api.result import Result, result_of
from islandsim.games.spec import find_game
from islandsim.reports.output_files import has_report, withdraw
from islandsim.reports.tallies import CellCounts, Tallies
from islandsim.runs import arguments
from islandsim.runs.simulation import (
    Plan,
    Request,
    checked_against,
    new_plan,
    plan_from,
    saved_rulebook,
)
from islandsim.simulator.config.files import user_path
from islandsim.simulator.errors import InputError, StorageError
from islandsim.simulator.runner.backends.base import Crew
from islandsim.simulator.runner.backends.pool import Threads
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.storage.checkpoint import Checkpoint
from islandsim.simulator.runner.storage.manifest import Manifest
from islandsim.simulator.runner.storage.run_writer import Keeper, check_destination, is_run, locked
from islandsim.simulator.runner.targets import FixedGames


def _saved_progress(folder: Path, saved: Manifest, plan: Plan) -> Checkpoint:
    progress = Checkpoint.read(folder, saved)
    if isinstance(plan.target, FixedGames) and plan.target.games < max(progress.games):
        raise InputError(
            f"{folder} already has {max(progress.games):,} games in a cell. Ask for that many or more."
        )
    if (precision := plan.request.precision) and precision > (saved.precision or 0):
        # A new run would stop sooner than this one has, so no command would repeat the result.
        had = (
            f"--precision {saved.precision:g}. Ask for a finer one"
            if saved.precision
            else "--games. Ask for more"
        )
        raise InputError(f"{folder} was played with {had}, or start a new run.")
    return progress


def _play_into(folder: Path, plan: Plan, saved: Manifest | None, crew: Crew, watcher: Watcher) -> Result:
    for player in (crew, Threads(1)):  # the manifest's fingerprints are played here
        player.prepare(plan.cells, watcher)
    jobs, manifest = plan.jobs(), checked_against(saved, plan, folder) if saved else plan.manifest()
    keeper = Keeper(folder, manifest, jobs, watcher)
    progress = _saved_progress(folder, saved, plan) if saved else None
    try:
        if not saved:
            withdraw(folder)
        keeper.begin(progress)
        timing = crew.run(jobs, plan.target, keeper)
        keeper.save(timing.seconds)
    except OSError as error:
        raise StorageError(
            f"Cannot write in {folder}: {error.strerror or error}. What was saved is intact: "
            "put that right, and run the command again with --resume."
        ) from None
    if progress and [job.games for job in jobs] != progress.games and has_report(folder):
        watcher.notice(
            f"The report in {folder} is of the earlier games. Renew it with: islandsim report {folder}"
        )
    seconds = keeper.earlier_seconds + timing.seconds
    return result_of(plan, jobs, seconds, timing.interrupted, manifest.command, folder)


def simulate_into(
    folder: Path, request: Request, crew: Crew, watcher: Watcher, *, resume: bool, overwrite: bool
) -> Result:
    """With its seed given, a run that never got as far as its folder can be "resumed" from the start."""
    if resume and overwrite:
        raise InputError("--resume keeps the run, and --overwrite replaces it. Give one of them.")
    if resume and request.seed is None:
        Manifest.read(folder)
    plan = None if resume and is_run(folder) else new_plan(request)
    check_destination(folder, may_reuse=resume or overwrite)
    with locked(folder):
        check_destination(folder, may_reuse=resume or overwrite)  # another process may have been first
        saved = Manifest.read(folder) if resume and is_run(folder) else None
        plan = plan_from(saved, request) if saved else plan or new_plan(request)
        for warning in plan.rulebook.settings.warnings():
            watcher.notice(warning)
        with plan.showing_faults():
            return _play_into(folder, plan, saved, crew, watcher)


def load(folder: str | Path) -> Result:
    """A saved run, finished or not."""
    folder = user_path(folder)
    saved = Manifest.read(folder)
    game, progress = find_game(saved.game), Checkpoint.read(folder, saved)
    counts = [CellCounts(*cell) for cell in zip(saved.cells, progress.games, progress.tallies, strict=True)]
    if not any(progress.games):
        raise InputError(f"{folder} has no games yet. Play them with simulate --out {folder} --resume.")
    target = arguments.target_of(saved.games, saved.precision)
    partial = any(
        not cell.games or target.next_stop(cell.games, game.win_rates(cell.tally)) > cell.games
        for cell in counts
    )
    tallies, rulebook = Tallies([cell for cell in counts if cell.games]), saved_rulebook(game, saved)
    return Result(
        game,
        rulebook,
        saved.seed,
        tallies,
        progress.play_seconds,
        partial,
        saved.command,
        folder,
        saved.version,
    )
