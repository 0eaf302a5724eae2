"""Show single games, and list the legal moves of positions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from islandsim.games.forbidden_island.positions import replay_record
from islandsim.games.grid import Grid, Names
from islandsim.games.spec import DEFAULT_GAME, Replay
from islandsim.runs import arguments
from islandsim.runs.search import _batches, _games, _meeting, _selection, parse_condition
from islandsim.runs.simulation import SimulationRequest, checked_against, new_simulation, resumed_simulation
from islandsim.simulator.config.files import error_context, read_json_or_toml, read_json_values, user_path
from islandsim.simulator.config.names import match
from islandsim.simulator.config.settings import DEFAULT_PRESET, load_rule_set
from islandsim.simulator.core.cell import cell_key
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island.position import GameRecord, Position
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.stepping import GameStepper, prepare_stepping
from islandsim.simulator.runner.backends.pool import ThreadBackend
from islandsim.simulator.runner.progress import Watcher, compile_first
from islandsim.simulator.runner.scheduler import Job
from islandsim.simulator.runner.storage.checkpoint import Checkpoint
from islandsim.simulator.runner.storage.manifest import Manifest


def replay(
    game: str = DEFAULT_GAME,
    *,
    seed: int,
    game_number: int = 0,
    difficulty: Names = None,
    players: Names = None,
    roles: Names = None,
    policy: Names = None,
    lineup: Names = None,
    skill: Names = None,
    start: str | Path | None = None,
    debug: bool = False,
    rules: str | Path = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    watcher: Watcher | None = None,
) -> Replay:
    """The game that `simulate` plays as number `game_number`, from 0, of one cell under this seed."""
    grid = Grid(difficulty, players, roles, policy, lineup, skill, debug=debug)
    simulation = new_simulation(
        SimulationRequest(game, grid, seed=seed, rules=rules, changes=changes, start=start)
    )
    cell, *others = simulation.cells
    if others:
        varying = [
            name for name, value in cell.labels().items() if any(o.labels()[name] != value for o in others)
        ]
        flags = " and ".join(f"--{name}" for name in varying)
        raise InputError(
            f"A game belongs to one cell, and these flags leave {len(others) + 1}. Choose one {flags}."
        )
    key = cell_key(simulation.seed, cell)
    number = arguments.whole_number("game-number", game_number, 0, arguments.MAX_GAMES)
    return compile_first(lambda: simulation.game.replay(cell, key, number), watcher or Watcher())


def find_example(
    folder: str | Path,
    *,
    find: str | None = None,
    where: Sequence[str] = (),
    difficulty: Names = None,
    players: Names = None,
    roles: Names = None,
    policy: Names = None,
    lineup: Names = None,
    game_number: int | None = None,
    watcher: Watcher | None = None,
) -> Replay:
    """The first game of a saved run that meets every condition, such as "turns<=5", on the per-game columns.

    `find` names a ready-made set of conditions. The games are played again, so --per-game is not needed.
    """
    folder, watcher = user_path(folder), watcher or Watcher()
    saved = Manifest.read(folder)
    simulation, played = resumed_simulation(saved, SimulationRequest()), Checkpoint.read(folder, saved).games
    named = simulation.game.examples[match("example", find, simulation.game.examples)] if find else ()
    ThreadBackend(1).prepare(simulation.cells, watcher)
    checked_against(saved, simulation, folder)
    jobs = [replace(job, games=games) for job, games in zip(simulation.jobs(), played, strict=True)]
    samples = pa.concat_tables(_games(number, job, 0, 1) for number, job in enumerate(jobs)).to_pandas()
    cell = {"difficulty": difficulty, "players": players, "roles": roles, "policy": policy, "lineup": lineup}
    texts = [
        *named,
        *([where] if isinstance(where, str) else where),
        *_selection(samples, cell | {"game_number": game_number}),
    ]
    conditions = [parse_condition(text, samples, simulation.game.aliases) for text in texts]
    on_cells = [condition for condition in conditions if condition.column in saved.cells[0]]
    wanted = {number: jobs[number] for number in _meeting(samples, on_cells)["cell"]}
    start = max([0, *(int(one.lowest) for one in conditions if one.column == "game_number")])
    for job, batch in _batches(wanted, start, watcher):
        games = _meeting(batch, conditions)
        if len(games):
            return _shown(simulation.game.replay, job, int(games["game_number"].iloc[0]), watcher)
    raise InputError(
        f"No game in {folder} has {' and '.join(texts) or 'been played'}. Ask for less, or play more games."
    )


def _shown(replay: Callable[[Any, int, int], Replay], job: Job, number: int, watcher: Watcher) -> Replay:
    game, labels = compile_first(lambda: replay(job.cell, job.key, number), watcher), job.cell.labels()
    title = f"Game {number} of the cell: {', '.join(f'{name} {value}' for name, value in labels.items())}."
    return replace(
        game, text=f"{title}\n\n{game.text}", ending={**labels, "game_number": number, **game.ending}
    )


def legal_moves(
    file: str | Path,
    *,
    rules: str | Path = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    watcher: Watcher | None = None,
) -> list[list[str]]:
    """Every legal move of each position in a JSON file, or of the one in a TOML file."""
    settings, found = load_rule_set(Settings, rules, changes).settings, []
    values = read_json_or_toml(Path(file))
    compile_first(prepare_stepping, watcher or Watcher())
    for place, value in values:
        with error_context(place):
            found.append(GameStepper.resumed(settings, Position.read(value)).legal_moves())
    return found


def _own_settings(record: GameRecord, changes: Mapping[str, Any] | None) -> Settings:
    with error_context("rules"):
        if isinstance(record.rules, dict):
            values = Settings.added_fields | record.rules | dict(changes or {})
            return load_rule_set(Settings, DEFAULT_PRESET, values).settings
        return load_rule_set(
            Settings, match("preset", record.rules or DEFAULT_PRESET, Settings.presets), changes
        ).settings


def replay_file(
    file: str | Path,
    *,
    rules: str | Path | None = None,
    changes: Mapping[str, Any] | None = None,
    watcher: Watcher | None = None,
) -> Iterator[Replay]:
    """Replay each game record of a JSON file, under `rules` if given, or else under its own."""
    given = load_rule_set(Settings, rules, changes).settings if rules else None
    values = list(read_json_values(Path(file)))
    compile_first(prepare_stepping, watcher or Watcher())
    for line, value in values:
        with error_context(f"{file}, line {line}"):
            record = GameRecord.read(value)
            replay = replay_record(given or _own_settings(record, changes), record)
        yield replay
