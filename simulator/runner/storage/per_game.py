"""games/: a row for each game, in numbered Parquet files that together are one table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from islandsim.simulator.config.files import write_whole
from islandsim.simulator.config.names import match
from islandsim.simulator.core.cell import CodedColumn, Columns, Labels
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.storage.checkpoint import Checkpoint, parquet_bytes
from islandsim.simulator.runner.storage.manifest import Manifest

FOLDER_NAME = "games"


def _arrow(column: Any) -> Any:
    if isinstance(column, CodedColumn):
        return pa.DictionaryArray.from_arrays(pa.array(column.codes.astype(np.int16)), pa.array(column.names))
    return pa.array(column)


def games_table(cell: int, labels: Labels, first: int, columns: Columns) -> Any:
    """An Arrow table of consecutive games of one cell."""
    figures = {name: _arrow(column) for name, column in columns.items()}
    count = len(figures["outcome"])
    constant = {
        name: _arrow(
            CodedColumn(np.zeros(count), [value])
            if isinstance(value, str)
            else np.full(count, value, np.int32)
        )
        for name, value in {"cell": cell, **labels}.items()
    }
    return pa.table({**constant, "game_number": np.arange(first, first + count), **figures})


def part_path(folder: Path, number: int) -> Path:
    return folder / FOLDER_NAME / f"part-{number:06}.parquet"


def write_part(folder: Path, number: int, tables: list[Any]) -> None:
    part_path(folder, number).parent.mkdir(exist_ok=True)
    whole = pa.concat_tables(tables).unify_dictionaries().combine_chunks()
    write_whole(part_path(folder, number), parquet_bytes(whole))


def drop_parts_from(folder: Path, number: int) -> None:
    """Remove the files that no checkpoint vouches for. The last goes first, so that no gap is left."""
    for path in sorted((folder / FOLDER_NAME).glob("part-*.parquet"), reverse=True):
        if path.name >= part_path(folder, number).name:
            path.unlink()


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeError):
        raise InputError(
            f"{path} is damaged or missing. Restore it from a copy, or play the run again."
        ) from None


def _read_part(path: Path, columns: Sequence[str] | None) -> Any:
    with _opened(path) as file:
        table = file.read(columns and [match("column", name, file.schema_arrow.names) for name in columns])
        table.validate(full=True)
        return table


def check_parts(folder: Path, saved: Checkpoint) -> None:
    """Refuse files that do not hold a row for each game that is counted."""
    rows = 0
    for number in range(saved.parts):
        with _opened(part_path(folder, number)) as file:
            rows += file.metadata.num_rows
    if rows != sum(saved.games):
        raise InputError(
            f"{folder} counts {sum(saved.games):,} games, but vouches for {rows:,} rows in {FOLDER_NAME}. "
            "Restore it from a copy, or play the run again."
        )


def read_games(folder: Path, columns: Sequence[str] | None) -> Any:
    """An Arrow table of the games that the run's tallies count."""
    manifest = Manifest.read(folder)
    saved = Checkpoint.read(folder, manifest)
    if not manifest.per_game or not any(saved.games):
        raise InputError(f"{folder} has no rows for single games. Play the run again with --per-game.")
    check_parts(folder, saved)
    return pa.concat_tables(_read_part(part_path(folder, number), columns) for number in range(saved.parts))
