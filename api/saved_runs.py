"""Play a plan into a folder, and read a folder back."""

from pathlib import Path

from islandsim.api.result import Result, result_of
from islandsim.games.spec import get_game
from islandsim.reports.output_files import has_report, withdraw
from islandsim.reports.tallies import CellCounts, Tallies
from islandsim.runs import arguments
from islandsim.runs.simulation import (
    Simulation,
    SimulationRequest,
    checked_against,
    new_simulation,
    resumed_simulation,
    saved_rule_set,
)
from islandsim.simulator.config.files import user_path
from islandsim.simulator.errors import InputError, StorageError
from islandsim.simulator.runner.backends.base import Backend
from islandsim.simulator.runner.backends.pool import ThreadBackend
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.storage.checkpoint import Checkpoint
from islandsim.simulator.runner.storage.manifest import Manifest
from islandsim.simulator.runner.storage.run_writer import RunWriter, check_destination, is_run, locked
from islandsim.simulator.runner.targets import FixedGames


def _saved_progress(folder: Path, saved: Manifest, simulation: Simulation) -> Checkpoint:
    progress = Checkpoint.read(folder, saved)
    if isinstance(simulation.target, FixedGames) and simulation.target.games < max(progress.games):
        raise InputError(
            f"{folder} already has {max(progress.games):,} games in a cell. Ask for that many or more."
        )
    if (precision := simulation.request.precision) and precision > (saved.precision or 0):
        # A new run would stop sooner than this one has, so no command would repeat the result.
        had = (
            f"--precision {saved.precision:g}. Ask for a finer one"
            if saved.precision
            else "--games. Ask for more"
        )
        raise InputError(f"{folder} was played with {had}, or start a new run.")
    return progress


def _play_into(
    folder: Path, simulation: Simulation, saved: Manifest | None, backend: Backend, watcher: Watcher
) -> Result:
    for player in (backend, ThreadBackend(1)):  # the manifest's fingerprints are played here
        player.prepare(simulation.cells, watcher)
    jobs, manifest = (
        simulation.jobs(),
        checked_against(saved, simulation, folder) if saved else simulation.manifest(),
    )
    run_writer = RunWriter(folder, manifest, jobs, watcher)
    progress = _saved_progress(folder, saved, simulation) if saved else None
    try:
        if not saved:
            withdraw(folder)
        run_writer.begin(progress)
        timing = backend.run(jobs, simulation.target, run_writer)
        run_writer.save(timing.seconds)
    except OSError as error:
        raise StorageError(
            f"Cannot write in {folder}: {error.strerror or error}. What was saved is intact: "
            "put that right, and run the command again with --resume."
        ) from None
    if progress and [job.games for job in jobs] != progress.games and has_report(folder):
        watcher.notice(
            f"The report in {folder} is of the earlier games. Renew it with: islandsim report {folder}"
        )
    seconds = run_writer.earlier_seconds + timing.seconds
    return result_of(simulation, jobs, seconds, timing.interrupted, manifest.command, folder)


def simulate_into(
    folder: Path,
    request: SimulationRequest,
    backend: Backend,
    watcher: Watcher,
    *,
    resume: bool,
    overwrite: bool,
) -> Result:
    """With its seed given, a run that never got as far as its folder can be "resumed" from the start."""
    if resume and overwrite:
        raise InputError("--resume keeps the run, and --overwrite replaces it. Give one of them.")
    if resume and request.seed is None:
        Manifest.read(folder)
    simulation = None if resume and is_run(folder) else new_simulation(request)
    check_destination(folder, may_reuse=resume or overwrite)
    with locked(folder):
        check_destination(folder, may_reuse=resume or overwrite)  # another process may have been first
        saved = Manifest.read(folder) if resume and is_run(folder) else None
        simulation = resumed_simulation(saved, request) if saved else simulation or new_simulation(request)
        for warning in simulation.rule_set.settings.warnings():
            watcher.notice(warning)
        with simulation.showing_faults():
            return _play_into(folder, simulation, saved, backend, watcher)


def load(folder: str | Path) -> Result:
    """A saved run, finished or not."""
    folder = user_path(folder)
    saved = Manifest.read(folder)
    game, progress = get_game(saved.game), Checkpoint.read(folder, saved)
    counts = [CellCounts(*cell) for cell in zip(saved.cells, progress.games, progress.tallies, strict=True)]
    if not any(progress.games):
        raise InputError(f"{folder} has no games yet. Play them with simulate --out {folder} --resume.")
    target = arguments.target_of(saved.games, saved.precision)
    partial = any(
        not cell.games or target.next_stop(cell.games, game.win_rates(cell.tally)) > cell.games
        for cell in counts
    )
    tallies, rule_set = Tallies([cell for cell in counts if cell.games]), saved_rule_set(game, saved)
    return Result(
        game,
        rule_set,
        saved.seed,
        tallies,
        progress.play_seconds,
        partial,
        saved.command,
        folder,
        saved.version,
    )
