"""The two ways into `replay`: a file of records, or a simulation's seed."""

from pathlib import Path
from typing import Any

from islandsim.api import simulation
from islandsim.api.games import find_game
from islandsim.api.positions import RECORDED_GAME, replay_file
from islandsim.reports.text import to_json
from islandsim.simulator.errors import InputError
from islandsim.simulator.files import check_writable, write_whole
from islandsim.terminal.console import show, watching
from islandsim.terminal.options import TextFormat


def show_replays(
    game: str,
    file: Path | None,
    cell: dict[str, Any],
    rules: dict[str, Any],
    out: Path | None,
    overwrite: bool,
    style: TextFormat,
) -> None:
    """`cell` holds those flags that were given of the ones that pick a simulated game."""
    if find_game(game).name != RECORDED_GAME and (file or out):
        raise InputError(
            f"Only {RECORDED_GAME} has game records. Give the --seed and the cell of a simulation."
        )
    if file and cell:
        flag = next(iter(cell)).replace("_", "-")
        raise InputError(f"--file holds whole games, so --{flag} does not apply. Give one or the other.")
    if not file and "seed" not in cell:
        raise InputError("Say which game to show: --file FILE, or the --seed and the cell of a simulation.")
    if out:
        check_writable(out, overwrite=overwrite)
    with watching() as watcher:
        if file:
            replays = list(replay_file(file, watcher=watcher, **rules))
        else:
            replays = [simulation.replay(game, watcher=watcher, **cell, **rules)]
    if out:
        write_whole(out, "".join(to_json(replay.record) + "\n" for replay in replays))
    if style == TextFormat.JSON:
        show("\n".join(to_json(replay.ending) for replay in replays))
    else:
        show("\n\n".join(replay.text for replay in replays))
