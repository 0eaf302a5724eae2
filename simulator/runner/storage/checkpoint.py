"""tallies.parquet: every cell's counts at one moment, in one file, so that it is never half written."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from islandsim.simulator.config.files import write_whole
from islandsim.simulator.core.cell import Tally
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.storage.manifest import Manifest

FILE_NAME = "tallies.parquet"
_NOTES_KEY = b"islandsim"


def parquet_bytes(table: Any) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", write_page_checksum=True)
    return sink.getvalue().to_pybytes()


@dataclass
class Checkpoint:
    """Lists are by cell, in the manifest's order."""

    games: list[int]
    tallies: list[Tally]
    play_seconds: float = 0.0
    parts: int = 0  # the files of games that belong to these counts

    def write(self, folder: Path, manifest: Manifest) -> None:
        entries = [
            (cell, name, counts) for cell, tally in enumerate(self.tallies) for name, counts in tally.items()
        ]
        ends = np.cumsum([0, *(counts.size for _, _, counts in entries)])
        flat = np.concatenate([np.zeros(0, np.int64), *(counts.ravel() for _, _, counts in entries)])
        columns = {
            "cell": pa.array([cell for cell, _, _ in entries], pa.int32()),
            "games": pa.array([self.games[cell] for cell, _, _ in entries], pa.int64()),
            "tally": pa.array([name for _, name, _ in entries], pa.string()),
            "shape": pa.array([counts.shape for _, _, counts in entries], pa.list_(pa.int32())),
            "counts": pa.LargeListArray.from_arrays(ends, flat),
        }
        notes = {"manifest": manifest.identity, "play_seconds": self.play_seconds, "parts": self.parts}
        write_whole(
            folder / FILE_NAME, parquet_bytes(pa.table(columns, metadata={_NOTES_KEY: json.dumps(notes)}))
        )

    @classmethod
    def read(cls, folder: Path, manifest: Manifest) -> Self:
        """A run that was stopped before its first checkpoint has no games."""
        path, cells = folder / FILE_NAME, len(manifest.cells)
        saved = cls([0] * cells, [{} for _ in range(cells)])
        if not path.exists():
            return saved
        try:
            saved._fill(
                pq.ParquetFile(pa.BufferReader(path.read_bytes()), page_checksum_verification=True), manifest
            )
        except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
            raise InputError(
                f"{path} is damaged ({str(error).strip().splitlines()[0][:120]}). "
                "Restore the run from a copy, or delete that file and play it again with --resume."
            ) from None
        return saved

    def _fill(self, file: Any, manifest: Manifest) -> None:
        table = file.read()
        notes = json.loads(table.schema.metadata[_NOTES_KEY])
        if notes["manifest"] != manifest.identity:
            raise ValueError("it belongs to another manifest, or the manifest was edited")
        self.play_seconds, self.parts = float(notes["play_seconds"]), int(notes["parts"])
        heads = table.select(["cell", "games", "tally", "shape"]).to_pylist()
        for head, counts in zip(heads, table["counts"], strict=True):
            self.games[head["cell"]] = head["games"]
            self.tallies[head["cell"]][head["tally"]] = counts.values.to_numpy().reshape(head["shape"])
