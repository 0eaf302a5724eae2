"""Replace a saved run only once the new one is finished.

Until then the new run, the *replacement*, is saved in a hidden folder inside the old one. Moving its manifest
out is the one step that decides: before it the old run is whole, and after it `finish` can always go on from
wherever a kill left off.
"""

import shutil
from pathlib import Path

from islandsim.simulator.config.files import check_inside, delete, rename
from islandsim.simulator.runner.storage import checkpoint, manifest, per_game
from islandsim.simulator.runner.storage.checkpoint import Checkpoint
from islandsim.simulator.runner.storage.manifest import Manifest
from islandsim.simulator.runner.storage.run_writer import is_run

FOLDER_NAME = ".replacement"


def check_links(folder: Path) -> None:
    """Refuse a run's folder if any of the folders in it that are written to is a link."""
    check_inside(folder, per_game.FOLDER_NAME, FOLDER_NAME, Path(FOLDER_NAME, per_game.FOLDER_NAME))


def has_games(folder: Path) -> bool:
    """Whether the run in this folder has a replacement that has saved a checkpoint."""
    return (folder / FOLDER_NAME / checkpoint.FILE_NAME).is_file()


def is_committed(folder: Path) -> bool:
    """Whether `commit` has been called, and `finish` has yet to succeed."""
    return has_games(folder) and not is_run(folder / FOLDER_NAME)


def discard(folder: Path) -> None:
    """Delete the replacement, if there is one. Its checkpoint goes first, so it never looks committed."""
    if (folder / FOLDER_NAME).is_dir():
        delete(folder / FOLDER_NAME / checkpoint.FILE_NAME)
        shutil.rmtree(folder / FOLDER_NAME)


def commit(folder: Path) -> None:
    """Give up the old run for its finished replacement. Call `finish` next."""
    rename(folder / FOLDER_NAME / manifest.FILE_NAME, folder / manifest.FILE_NAME)


def finish(folder: Path) -> None:
    """Move the rest of a committed replacement into place, with its checkpoint last."""
    new = folder / FOLDER_NAME
    parts = Checkpoint.read(new, Manifest.read(folder)).parts
    delete(folder / checkpoint.FILE_NAME)
    per_game.drop_parts_from(folder, parts)
    for part in sorted((new / per_game.FOLDER_NAME).glob("part-*.parquet")):
        (folder / per_game.FOLDER_NAME).mkdir(exist_ok=True)
        rename(part, folder / per_game.FOLDER_NAME / part.name)
    rename(new / checkpoint.FILE_NAME, folder / checkpoint.FILE_NAME)
    discard(folder)
