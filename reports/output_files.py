"""Write a report's files into a folder, replacing the last report's files and nobody else's.

A hidden index in the folder lists the files that the last report wrote.
"""

import os
from collections.abc import Mapping
from pathlib import Path

from islandsim.simulator.config.files import FILE_LOCK, check_inside, delete, is_inside, write_whole
from islandsim.simulator.config.locks import locked_folder
from islandsim.simulator.errors import InputError, arg

INDEX_NAME = ".report-files"
_LOCK_NAME = FILE_LOCK.format("report")  # not the run's lock, so that a run can be reported as it goes
_PATTERNS = ("report.html", "charts/*.png", "charts/*.svg", "tables/*.csv")


def _report_files(folder: Path) -> set[str]:
    """The files of the report in the folder. The index is trusted only for paths that a report can have."""
    index = folder / INDEX_NAME
    listed = index.read_text("utf-8", errors="replace").split() if index.is_file() else []
    present = {path.relative_to(folder).as_posix() for pattern in _PATTERNS for path in folder.glob(pattern)}
    return {name for name in present.intersection(listed) if is_inside(folder, Path(name).parent)}


def has_report(folder: Path) -> bool:
    """Whether the folder holds any file of a report."""
    return bool(_report_files(folder))


def delete_report(folder: Path) -> None:
    """Delete the report in the folder, if there is one, because its run or study is being replaced."""
    for name in _report_files(folder):
        delete(folder / name)


def write_report_files(folder: Path, files: Mapping[str, bytes], *, overwrite: bool) -> None:
    """Write a report's files, given by their relative paths, and delete what is left of the last report.

    A file in the way that no report wrote raises InputError, unless `overwrite` is true.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give {arg('out')} a folder.")
    with locked_folder(folder, _LOCK_NAME):
        _replace_report(folder, files, overwrite=overwrite)


def _replace_report(folder: Path, files: Mapping[str, bytes], *, overwrite: bool) -> None:
    check_inside(folder, *sorted({Path(name).parent for name in files}))
    earlier = _report_files(folder)
    foreign = [name for name in files if name not in earlier and os.path.lexists(folder / name)]
    if foreign and not overwrite:
        cure = f"Move it, choose another {arg('out')}, or add {arg('overwrite', True)}."
        raise InputError(f"{folder / foreign[0]} is not from a report. {cure}")
    # Both reports are listed meanwhile, so that an interruption leaves no file that looks foreign.
    write_whole(folder / INDEX_NAME, "\n".join(sorted(earlier | files.keys())))
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        write_whole(folder / name, content)
    for name in earlier - files.keys():
        delete(folder / name)
    write_whole(folder / INDEX_NAME, "\n".join(sorted(files)))
