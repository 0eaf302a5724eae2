"""Put a report's files in a folder, replacing the last report's and nobody else's."""

from collections.abc import Mapping
from pathlib import Path

from islandsim.simulator.config.files import write_whole
from islandsim.simulator.errors import InputError

INDEX_NAME = ".report-files"
_PATTERNS = ("report.html", "charts/*.png", "charts/*.svg", "tables/*.csv")


def _earlier_files(folder: Path) -> set[str]:
    """The index is only believed about the kinds of file that a report has."""
    index = folder / INDEX_NAME
    listed = index.read_text("utf-8", errors="replace").split() if index.is_file() else []
    return {path.relative_to(folder).as_posix() for kind in _PATTERNS for path in folder.glob(kind)} & set(
        listed
    )


def has_report(folder: Path) -> bool:
    return bool(_earlier_files(folder))


def withdraw(folder: Path) -> None:
    """Remove a report whose run is being replaced."""
    for name in _earlier_files(folder):
        (folder / name).unlink()


def publish(folder: Path, files: Mapping[str, bytes], *, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    earlier = _earlier_files(folder)
    if not overwrite and (
        foreign := [name for name in files if name not in earlier and (folder / name).exists()]
    ):
        raise InputError(
            f"{folder / foreign[0]} is not from a report. Move it, choose another --out, or add --overwrite."
        )
    folder.mkdir(parents=True, exist_ok=True)
    write_whole(folder / INDEX_NAME, "\n".join(sorted(earlier | files.keys())))
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        write_whole(folder / name, content)
    for name in earlier - files.keys():
        (folder / name).unlink()
    write_whole(folder / INDEX_NAME, "\n".join(sorted(files)))
