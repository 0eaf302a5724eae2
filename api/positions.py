"""Forbidden Island positions and game records from files."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from islandsim.api.games import Replay
from islandsim.reports.forbidden_island.board import tell_game
from islandsim.simulator.errors import InputError
from islandsim.simulator.files import blaming, read_json_or_toml, read_json_values
from islandsim.simulator.forbidden_island import stepping
from islandsim.simulator.forbidden_island.match import Match, prepare_stepping
from islandsim.simulator.forbidden_island.position import GameRecord, Position
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.names import match, quoted
from islandsim.simulator.rulebook import DEFAULT_PRESET, load_rulebook
from islandsim.simulator.runner.waiting import Watcher, compile_first

RECORDED_GAME = Settings.game


def legal_moves(
    file: str | Path,
    *,
    rules: str | Path = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    watcher: Watcher | None = None,
) -> list[list[str]]:
    """Every legal move of each position in a JSON file, or of the one in a TOML file."""
    settings, found = load_rulebook(Settings, rules, changes).settings, []
    values = read_json_or_toml(Path(file))
    compile_first(prepare_stepping, watcher or Watcher())
    for place, value in values:
        with blaming(place):
            found.append(Match.resumed(settings, Position.read(value)).legal_moves())
    return found


def read_position(file: str | Path) -> Position:
    (place, value), *others = read_json_or_toml(Path(file))
    if others:
        raise InputError(f"{file} holds {len(others) + 1} positions. Give a file with one.")
    with blaming(place):
        return Position.read(value)


def open_position(settings: Settings, source: str | Path | Position, watcher: Watcher) -> Match:
    """A game that is still to be played on."""
    position = source if isinstance(source, Position) else read_position(source)
    with blaming("The position" if isinstance(source, Position) else str(source)):
        position.check(settings)
        compile_first(stepping.resume.compiled, watcher)
        game = Match.resumed(settings, position)
        if outcome := game.position().outcome:
            raise InputError(f"This game is already over ({outcome}). Give a position from before its end.")
    return game


def replay_record(settings: Settings, record: GameRecord) -> Replay:
    """Check every event of a record, and tell the game."""
    game = Match.resumed(settings, record.start)
    start, turns, events = game.position(), [], []
    for number, event in enumerate(record.events, 1):
        turn = game.state.turn_number
        with blaming(f"event {number}, {quoted(event)}, is impossible"):
            game.play(event)
        events.append(event)
        if game.state.turn_number != turn or number == len(record.events):
            turns.append((events, game.position()))
            events = []
    end = game.position()
    return Replay(
        tell_game(start, turns), {"outcome": end.outcome, "position": end.model_dump()}, record.model_dump()
    )


def _own_settings(record: GameRecord, changes: Mapping[str, Any] | None) -> Settings:
    with blaming("rules"):
        if isinstance(record.rules, dict):
            values = Settings.added_fields | record.rules | dict(changes or {})
            return load_rulebook(Settings, DEFAULT_PRESET, values).settings
        return load_rulebook(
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
    given = load_rulebook(Settings, rules, changes).settings if rules else None
    values = list(read_json_values(Path(file)))
    compile_first(prepare_stepping, watcher or Watcher())
    for line, value in values:
        with blaming(f"{file}, line {line}"):
            record = GameRecord.read(value)
            replay = replay_record(given or _own_settings(record, changes), record)
        yield replay
