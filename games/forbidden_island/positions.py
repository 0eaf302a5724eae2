"""Open Forbidden Island positions, and play game records through."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from islandsim.games.replay import Replay
from islandsim.reports.forbidden_island.replay import format_game
from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.names import match, quoted
from islandsim.simulator.config.readers import read_json_or_toml
from islandsim.simulator.config.settings import DEFAULT_PRESET, as_plain, load_rule_set
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import stepping
from islandsim.simulator.forbidden_island.position import GameRecord, Position
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.stepping import GameStepper
from islandsim.simulator.runner.progress import Watcher, run_compiling

PositionSource = str | Path | Mapping[str, Any]  # a file, or what such a file holds


def position_values(source: PositionSource) -> list[tuple[str, Any]]:
    """The data of each position in a file, or of the one in a dict, with its origin for messages."""
    if isinstance(source, Mapping):
        return [("The position", as_plain(source))]
    return read_json_or_toml(as_path("A position", source))


def as_path(what: str, source: object) -> Path:
    """The path of a file, for an argument that takes a file or a dict."""
    if not isinstance(source, str | Path):
        raise InputError(f"{what} should be a file or a dict, not {quoted(source)}.")
    return Path(source)


def read_position(source: PositionSource) -> Position:
    """The one position in a file or a dict."""
    (origin, value), *others = position_values(source)
    if others:
        raise InputError(f"{source} holds {len(others) + 1} positions. Give a file with one.")
    with error_context(origin):
        return Position.read(value)


def open_position(settings: Settings, source: PositionSource | Position, watcher: Watcher) -> GameStepper:
    """The game at a position, which must not be over."""
    position = source if isinstance(source, Position) else read_position(source)
    with error_context(str(source) if isinstance(source, str | Path) else "The position"):
        position.check(settings)
        run_compiling(stepping.resume.compiled, watcher)
        game = GameStepper.from_position(settings, position)
        if outcome := game.position().outcome:
            raise InputError(f"This game is already over ({outcome}). Give a position from before its end.")
    return game


def settings_of(record: GameRecord, changes: Mapping[str, Any] | None) -> Settings:
    """The settings that a record names, with `changes` on top."""
    with error_context("rules"):
        if isinstance(record.rules, dict):
            values = Settings.added_fields | record.rules | dict(changes or {})
            return load_rule_set(Settings, DEFAULT_PRESET, values).settings
        preset = match("preset", record.rules or DEFAULT_PRESET, Settings.presets)
        return load_rule_set(Settings, preset, changes).settings


def replay_record(settings: Settings, record: GameRecord) -> Replay:
    """Check every event of a record, and tell the game."""
    game = GameStepper.from_position(settings, record.start)
    start = game.position()
    turns = []  # each with its events, and the position that they led to
    events = []
    for number, event in enumerate(record.events, 1):
        turn = game.state.turn_number
        with error_context(f"event {number}, {quoted(event)}, is impossible"):
            game.play(event)
        events.append(event)
        if game.state.turn_number != turn or number == len(record.events):
            turns.append((events, game.position()))
            events = []
    end = game.position()
    ending = {"outcome": end.outcome, "position": end.model_dump()}
    return Replay(format_game(start, turns), ending, record.model_dump())
