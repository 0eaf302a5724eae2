"""What a study returns, and its folder."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from islandsim.reports import study_text, text
from islandsim.reports.output_files import delete_report
from islandsim.simulator.config.files import contents, error_context, read_json_values, user_path, write_whole
from islandsim.simulator.config.schema import Schema, check_version
from islandsim.simulator.errors import InputError, StorageError

FORMAT_VERSION = 1
FILE_NAME = "study.json"


class _File(Schema):
    format_version: int
    meta: dict[str, Any]
    findings: list[str]
    rows: list[dict[str, Any]]
    tables: dict[str, list[dict[str, Any]]]


@dataclass(frozen=True, repr=False)
class Study:
    """The answer to a designer's question: `rows`, further `tables`, and `findings` in words."""

    meta: dict[str, Any]
    rows: pd.DataFrame
    findings: list[str]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    folder: Path | None = None  # where it is saved

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self) -> str:
        return study_text.to_text(self)

    def to_csv(self) -> str:
        identity = {name: self.meta[name] for name in ("game", "rules", "seed") if name not in self.rows}
        return text.to_csv(self.rows.assign(**identity)[[*identity, *self.rows.columns]])

    def to_json(self) -> str:
        tables = {name: text.records(frame) for name, frame in self.tables.items()}
        parts = {
            "meta": self.meta,
            "findings": self.findings,
            "rows": text.records(self.rows),
            "tables": tables,
        }
        return text.to_json({"format_version": FORMAT_VERSION, **parts})

    def figures(self) -> list[Any]:
        """Its charts, as matplotlib figures."""
        from islandsim.reports.study_charts import charts

        return [figure for _, figure in charts(self)]

    def save(self, folder: str | Path, *, overwrite: bool = False) -> "Study":
        folder = user_path(folder)
        check_folder(folder, overwrite=overwrite)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            write_whole(folder / FILE_NAME, self.to_json() + "\n")
            delete_report(folder)
        except OSError as error:
            raise StorageError(
                f"Cannot write in {folder}: {error.strerror or error}. Choose another folder."
            ) from None
        return replace(self, folder=folder)


def is_study(folder: str | Path) -> bool:
    return (user_path(folder) / FILE_NAME).is_file()


def check_folder(folder: Path, *, overwrite: bool) -> None:
    """A study goes into a new or empty folder, or, if asked, over another study."""
    if nearest := next((one for one in (folder, *folder.parents) if one.is_file()), None):
        raise InputError(f"{nearest} is a file. Give a folder to save the study in.")
    if is_study(folder) and not overwrite:
        raise InputError(f"{folder} already holds a study. Add --overwrite, or choose another folder.")
    if folder.is_dir() and not is_study(folder) and contents(folder):
        raise InputError(f"{folder} holds other files. Choose a new or empty folder.")


def load_study(folder: str | Path) -> Study:
    """A study that was saved."""
    path = user_path(folder) / FILE_NAME
    _, data = next(read_json_values(path, exact=True))
    with error_context(str(path)):
        check_version(data, "study", FORMAT_VERSION)
        file = _File.parse(data)
        tables = {name: pd.DataFrame(rows) for name, rows in file.tables.items()}
        study = Study(file.meta, pd.DataFrame(file.rows), file.findings, tables, path.parent)
        try:
            study.to_text()
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"It is damaged, at {error}. Run the study again.") from None
    return study
