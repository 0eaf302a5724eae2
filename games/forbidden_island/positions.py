"""Forbidden Island positions and game records from files."""

from pathlib import Path

from islandsim.games.spec import Replay
from islandsim.reports.forbidden_island.replay import tell_game
from islandsim.simulator.config.files import error_context, read_json_or_toml
from islandsim.simulator.config.names import quoted
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import stepping
from islandsim.simulator.forbidden_island.position import GameRecord, Position
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.stepping import GameStepper
from islandsim.simulator.runner.progress import Watcher, compile_first


def read_position(file: str | Path) -> Position:
    (place, value), *others = read_json_or_toml(Path(file))
    if others:
        raise InputError(f"{file} holds {len(others) + 1} positions. Give a file with one.")
    with error_context(place):
        return Position.read(value)


def open_position(settings: Settings, source: str | Path | Position, watcher: Watcher) -> GameStepper:
    """A game that is still to be played on."""
    position = source if isinstance(source, Position) else read_position(source)
    with error_context("The position" if isinstance(source, Position) else str(source)):
        position.check(settings)
        compile_first(stepping.resume.compiled, watcher)
        game = GameStepper.resumed(settings, position)
        if outcome := game.position().outcome:
            raise InputError(f"This game is already over ({outcome}). Give a position from before its end.")
    return game


def replay_record(settings: Settings, record: GameRecord) -> Replay:
    """Check every event of a record, and tell the game."""
    game = GameStepper.resumed(settings, record.start)
    start, turns, events = game.position(), [], []
    for number, event in enumerate(record.events, 1):
        turn = game.state.turn_number
        with error_context(f"event {number}, {quoted(event)}, is impossible"):
            game.play(event)
        events.append(event)
        if game.state.turn_number != turn or number == len(record.events):
            turns.append((events, game.position()))
            events = []
    end = game.position()
    return Replay(
        tell_game(start, turns), {"outcome": end.outcome, "position": end.model_dump()}, record.model_dump()
    )
