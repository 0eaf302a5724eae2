"""Write a report's files into a folder, replacing the last report's files and nobody else's.

A hidden index in the folder lists the files that the last report wrote.
"""

from collections.abc import Mapping
from pathlib import Path

from islandsim.simulator.config.files import write_whole
from islandsim.simulator.errors import InputError, arg

INDEX_NAME = ".report-files"
_PATTERNS = ("report.html", "charts/*.png", "charts/*.svg", "tables/*.csv")


def _report_files(folder: Path) -> set[str]:
    """The files of the report in the folder. The index is trusted only for paths that a report can have."""
    index = folder / INDEX_NAME
    listed = index.read_text("utf-8", errors="replace").split() if index.is_file() else []
    present = {path.relative_to(folder).as_posix() for pattern in _PATTERNS for path in folder.glob(pattern)}
    return present.intersection(listed)


def has_report(folder: Path) -> bool:
    """Whether the folder holds any file of a report."""
    return bool(_report_files(folder))


def delete_report(folder: Path) -> None:
    """Delete the report in the folder, if there is one, because its run or study is being replaced."""
    for name in _report_files(folder):
        (folder / name).unlink()


def write_report_files(folder: Path, files: Mapping[str, bytes], *, overwrite: bool) -> None:
    """Write a report's files, given by their relative paths, and delete what is left of the last report.

    A file in the way that no report wrote raises InputError, unless `overwrite` is true.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give {arg('out')} a folder.")
    earlier = _report_files(folder)
    foreign = [name for name in files if name not in earlier and (folder / name).exists()]
    if foreign and not overwrite:
        cure = f"Move it, choose another {arg('out')}, or add {arg('overwrite', True)}."
        raise InputError(f"{folder / foreign[0]} is not from a report. {cure}")
    folder.mkdir(parents=True, exist_ok=True)
    # Both reports are listed meanwhile, so that an interruption leaves no file that looks foreign.
    write_whole(folder / INDEX_NAME, "\n".join(sorted(earlier | files.keys())))
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        write_whole(folder / name, content)
    for name in earlier - files.keys():
        (folder / name).unlink()
    write_whole(folder / INDEX_NAME, "\n".join(sorted(files)))
