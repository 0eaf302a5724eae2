"""tallies.parquet: every cell's counts at one moment.

It is one file, replaced atomically, so that it is never half written. It has a row for each array of counts
of each cell, and its metadata holds what applies to the whole run.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from islandsim.simulator.config.files import write_whole
from islandsim.simulator.core.cell import Tally
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.runner.storage.manifest import Manifest

FILE_NAME = "tallies.parquet"
MAX_REASON_LENGTH = 120  # of Arrow's own message, where ours quotes it
_METADATA_KEY = b"islandsim"


def write_parquet(path: Path, table: Any) -> None:
    """Write an Arrow table atomically, compressed and with checksums."""
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", write_page_checksum=True)
    write_whole(path, sink.getvalue().to_pybytes())


@dataclass
class Checkpoint:
    """How far a run has got. `games` and `tallies` have an item for each cell, in the manifest's order."""

    games: list[int]
    tallies: list[Tally]
    play_seconds: float = 0.0
    parts: int = 0  # how many of the files in games/ hold the rows of these games

    @classmethod
    def empty(cls, manifest: Manifest) -> Self:
        """The checkpoint of a run that has played no game."""
        return cls([0] * len(manifest.cells), [{} for _ in manifest.cells])

    def write(self, folder: Path, manifest: Manifest) -> None:
        """Replace the checkpoint in a run's folder."""
        cells = [cell for cell, tally in enumerate(self.tallies) for _ in tally]
        arrays = [counts for tally in self.tallies for counts in tally.values()]
        offsets = np.cumsum([0, *(counts.size for counts in arrays)])
        values = np.concatenate([np.zeros(0, np.int64), *(counts.ravel() for counts in arrays)])
        columns = {
            "cell": pa.array(cells, pa.int32()),
            "games": pa.array([self.games[cell] for cell in cells], pa.int64()),
            "tally": pa.array([name for tally in self.tallies for name in tally], pa.string()),
            "shape": pa.array([counts.shape for counts in arrays], pa.list_(pa.int32())),
            "counts": pa.LargeListArray.from_arrays(offsets, values),
        }
        metadata = {"manifest": manifest.identity, "play_seconds": self.play_seconds, "parts": self.parts}
        write_parquet(folder / FILE_NAME, pa.table(columns, metadata={_METADATA_KEY: json.dumps(metadata)}))

    @classmethod
    def read(cls, folder: Path, manifest: Manifest) -> Self:
        """Read the checkpoint in a run's folder. A run that was stopped before its first one has no games."""
        path = folder / FILE_NAME
        saved = cls.empty(manifest)
        if not path.exists():
            return saved
        try:
            file = pq.ParquetFile(pa.BufferReader(path.read_bytes()), page_checksum_verification=True)
            saved._fill_from(file.read(), manifest)
        except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
            reason = str(error).strip().splitlines()[0][:MAX_REASON_LENGTH]
            raise InputError(
                f"{path} is damaged ({reason}). Restore the run from a copy, "
                f"or delete that file and play it again with {arg('resume', True)}."
            ) from None
        return saved

    def _fill_from(self, table: Any, manifest: Manifest) -> None:
        metadata = json.loads(table.schema.metadata[_METADATA_KEY])
        if metadata["manifest"] != manifest.identity:
            raise ValueError("it belongs to another manifest, or the manifest was edited")
        self.play_seconds = float(metadata["play_seconds"])
        self.parts = int(metadata["parts"])
        rows = table.select(["cell", "games", "tally", "shape"]).to_pylist()
        for row, counts in zip(rows, table["counts"], strict=True):
            self.games[row["cell"]] = row["games"]
            self.tallies[row["cell"]][row["tally"]] = counts.values.to_numpy().reshape(row["shape"])
