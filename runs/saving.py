"""Play a simulation into a folder: a new run, or the rest of a saved one."""

from dataclasses import replace
from pathlib import Path

from islandsim.reports.output_files import delete_report, has_report
from islandsim.runs.manifests import checked_against, manifest_of, resumed_simulation
from islandsim.runs.simulation import Simulation, SimulationRequest, new_simulation
from islandsim.simulator.errors import InputError, StorageError, arg
from islandsim.simulator.runner.backends.base import Backend, Timing
from islandsim.simulator.runner.backends.pool import ThreadBackend
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.storage.checkpoint import Checkpoint
from islandsim.simulator.runner.storage.manifest import Manifest
from islandsim.simulator.runner.storage.run_writer import RunWriter, check_destination, is_run, locked
from islandsim.simulator.runner.targets import FixedGames


def _checkpoint_to_extend(folder: Path, saved: Manifest, simulation: Simulation) -> Checkpoint:
    """The saved counts, unless a new run would have stopped short of them: no command would repeat that."""
    checkpoint = Checkpoint.read(folder, saved)
    if isinstance(simulation.target, FixedGames) and simulation.target.games < max(checkpoint.games):
        raise InputError(
            f"{folder} already has {max(checkpoint.games):,} games in a cell. Ask for that many or more."
        )
    if (simulation.request.precision or 0) > (saved.precision or 0):
        given = f"{arg('precision')} {saved.precision:g}" if saved.precision else arg("games")
        cure = "a finer one" if saved.precision else "more"
        raise InputError(f"{folder} was played with {given}. Ask for {cure}, or start a new run.")
    return checkpoint


def _play_into(
    folder: Path, simulation: Simulation, saved: Manifest | None, backend: Backend, watcher: Watcher
) -> tuple[Timing, str]:
    backend.prepare(simulation.cells, watcher)
    ThreadBackend(1).prepare(simulation.cells, watcher)  # the manifest's fingerprints are played here
    manifest = checked_against(saved, simulation, folder) if saved else manifest_of(simulation)
    writer = RunWriter(folder, manifest, simulation.jobs, watcher)
    checkpoint = _checkpoint_to_extend(folder, saved, simulation) if saved else None
    try:
        if not saved:
            delete_report(folder)
        writer.begin(checkpoint)
        timing = simulation.play(backend, writer)
        writer.save(timing.seconds)
    except OSError as error:
        raise StorageError(
            f"Cannot write in {folder}: {error.strerror or error}. What was saved is intact: "
            f"put that right, and run the command again with {arg('resume', True)}."
        ) from None
    if checkpoint and [job.games for job in simulation.jobs] != checkpoint.games and has_report(folder):
        watcher.notice(
            f"The report in {folder} is of the earlier games. Renew it with: islandsim report {folder}"
        )
    return replace(timing, seconds=writer.earlier_seconds + timing.seconds), manifest.command


def simulate_into(
    folder: Path,
    request: SimulationRequest,
    backend: Backend,
    watcher: Watcher,
    *,
    resume: bool,
    overwrite: bool,
) -> tuple[Simulation, Timing, str]:
    """Play and save a run. Returns it, its time over all its sittings, and the command that repeats it."""
    if resume and overwrite:
        raise InputError(
            f"{arg('resume')} keeps the run, and {arg('overwrite')} replaces it. Give one of them."
        )
    if resume and request.seed is None:
        Manifest.read(folder)  # only with its seed can a run that left no folder be "resumed" from the start
    simulation = None if resume and is_run(folder) else new_simulation(request)  # before any folder is made
    check_destination(folder, may_reuse=resume or overwrite)
    with locked(folder):
        check_destination(folder, may_reuse=resume or overwrite)  # another process may have been first
        saved = Manifest.read(folder) if resume and is_run(folder) else None
        simulation = resumed_simulation(saved, request) if saved else simulation or new_simulation(request)
        for warning in simulation.warnings():
            watcher.notice(warning)
        return simulation, *_play_into(folder, simulation, saved, backend, watcher)
