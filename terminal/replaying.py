"""The three ways into `replay`: a file of records, a saved run, or a simulation's seed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from islandsim.api import simulation
from islandsim.api.examples import find_example
from islandsim.api.games import GAMES, Replay, find_game
from islandsim.api.positions import RECORDED_GAME, replay_file
from islandsim.reports.text import to_json
from islandsim.simulator.errors import InputError
from islandsim.simulator.files import check_writable, write_whole
from islandsim.simulator.runner.waiting import Watcher
from islandsim.terminal.console import show, watching
from islandsim.terminal.options import TextFormat

_NO_RECORDS = f"Only {RECORDED_GAME} has game records. Leave out --file and --out."


def _refuse(flags: Any, reason: str) -> None:
    for flag in flags:
        name = {"changes": "set", "start": "from"}.get(flag, flag.replace("_", "-"))
        raise InputError(f"--{name} does not apply: {reason}. Leave it out.")


@dataclass(frozen=True)
class Wish:
    """Which game to show. The dictionaries hold only the flags that were given, under the API's names."""

    source: str  # a game's name, or a saved run's folder
    file: Path | None
    cell: dict[str, Any]
    rules: dict[str, Any]
    search: dict[str, Any]

    def _from_run(self, watcher: Watcher) -> Replay:
        _refuse(
            [
                *self.cell.keys() & {"seed", "start", "debug", "skill"},
                *self.rules,
                *["file"] * bool(self.file),
            ],
            "a saved run has its own",
        )
        return find_example(self.source, watcher=watcher, **self.search, **self.cell)

    def replays(self, watcher: Watcher) -> list[Replay]:
        path = Path(self.source)
        if self.source not in GAMES and path.is_file():
            raise InputError(f"{path} is a file. To replay the records in it, use --file {path}.")
        if self.source not in GAMES and (path.exists() or len(path.parts) > 1 or self.search):
            return [self._from_run(watcher)]
        game = find_game(self.source).name
        _refuse(self.search, "it searches a saved run, and none is named")
        if self.file:
            _refuse(self.cell, "--file holds whole games")
            if game != RECORDED_GAME:
                raise InputError(_NO_RECORDS)
            return list(replay_file(self.file, watcher=watcher, **self.rules))
        if "seed" not in self.cell:
            raise InputError(
                "Say which game to show: a saved run, --file FILE, or the --seed and cell of a simulation."
            )
        return [simulation.replay(game, watcher=watcher, **self.cell, **self.rules)]


def show_replays(wish: Wish, out: Path | None, overwrite: bool, style: TextFormat) -> None:
    if out:
        check_writable(out, overwrite=overwrite)
    with watching() as watcher:
        replays = wish.replays(watcher)
    if out and replays[0].record is None:
        raise InputError(_NO_RECORDS)
    if out:
        write_whole(out, "".join(to_json(replay.record) + "\n" for replay in replays))
    if style == TextFormat.JSON:
        show("\n".join(to_json(replay.ending) for replay in replays))
    else:
        show("\n\n".join(replay.text for replay in replays))
