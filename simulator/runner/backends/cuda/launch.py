"""Pack the games of many cells into the arrays of one launch, and unpack the results.

A *batch* is a range of consecutive games of one cell. The kernel takes four flat arrays, in each of which the
batches lie end to end: their headers and initial workspaces, which it reads, and their counts and rows, which
it writes. A batch's header says where its parts of the other three are.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from islandsim.simulator.compiler.records import WORD, Array, Ints, blank
from islandsim.simulator.core import tally_buffer
from islandsim.simulator.core.base_cell import BaseCell
from islandsim.simulator.core.cell import Rows, Tally
from islandsim.simulator.core.policy import new_policy_states
from islandsim.simulator.runner.backends.cuda.device import Device
from islandsim.simulator.runner.backends.cuda.program import BatchHeader, Program

# A warp is this many threads that run in step. Each batch begins a new warp, so that the threads of a warp
# follow the branches of one cell.
WARP = 32


class Output(Enum):
    """The kind of result that the GPU sends back for a batch."""

    TALLY = auto()
    TALLY_AND_ROWS = auto()
    WINNERS = auto()  # no tally, and only the fields of each row that tell who won


class BatchResult(NamedTuple):
    """A batch's tally and rows. Either is empty if the batch's `output` does not ask for it."""

    tally: Tally
    rows: Rows


@dataclass(frozen=True)
class Batch:
    """Games `first` to `first + count - 1` of a cell, with the random streams of `key`."""

    cell: BaseCell
    key: int
    first: int
    count: int
    output: Output

    @property
    def tally_shapes(self) -> tally_buffer.Shapes:
        """The shape of each array of counts that comes back."""
        return {} if self.output == Output.WINNERS else self.cell.tally_shapes()

    @property
    def row_dtype(self) -> np.dtype[Any]:
        """The fields of each row that come back, which are always its first ones."""
        row = self.cell.engine.row.dtype
        if self.output == Output.TALLY_AND_ROWS:
            return row
        names = self.cell.engine.win_fields if self.output == Output.WINNERS else ()
        return np.dtype([(name, row[name]) for name in names])

    def unpack(self, header: BatchHeader, counts: Ints, rows: Ints) -> BatchResult:
        """This batch's part of a launch's output."""
        words = rows[header.rows_start : header.rows_start + header.games * header.row_words]
        own_rows = words.view(self.row_dtype) if header.row_words else np.zeros(0, self.row_dtype)
        return BatchResult(tally_buffer.read(header.tally_layout, self.tally_shapes, counts), own_rows)


class Launcher:
    """Launches one program on a device. Rules and weights are uploaded once, for all its launches."""

    def __init__(self, device: Device, program: Program) -> None:
        self._device = device
        self._program = program
        # Maps a record's id to the record itself (kept so that its id is not reused), its copy on the GPU,
        # and the copy's address.

        self._uploads: dict[int, tuple[object, object, int]] = {}

    def play(self, batches: Sequence[Batch]) -> list[BatchResult]:
        """Play the batches in one launch, and return the result of each."""
        headers: Array = np.zeros(len(batches), BatchHeader.dtype).view(np.recarray)
        workspaces = [self._initial_workspace(batch) for batch in batches]
        threads = workspaces_end = counts_end = rows_end = 0
        for header, batch, workspace in zip(headers, batches, workspaces, strict=True):
            self._fill_header(batch, header)
            header.first_thread = threads
            header.workspace_start = workspaces_end
            header.workspace_words = len(workspace)
            header.rows_start = rows_end
            header.row_words = batch.row_dtype.itemsize // WORD
            threads += math.ceil(batch.count / WARP) * WARP
            workspaces_end += len(workspace)
            rows_end += batch.count * header.row_words
            counts_end = tally_buffer.lay_out(header.tally_layout, batch.tally_shapes, counts_end)
        inputs = np.asarray(headers), np.concatenate(workspaces)
        outputs = np.zeros(counts_end, np.int64), np.zeros(max(rows_end, 1), np.int64)
        self._device.launch(self._program, threads, inputs, outputs)
        return [batch.unpack(header, *outputs) for header, batch in zip(headers, batches, strict=True)]

    def _initial_workspace(self, batch: Batch) -> Ints:
        """The words of the workspace in which each of the batch's games starts, without trailing zeros."""
        workspace = blank(self._program.workspace)
        batch.cell.init_workspace(workspace, batch.key)
        words = np.frombuffer(workspace.tobytes(), np.int64)
        return words[: np.flatnonzero(words)[-1] + 1]

    def _fill_header(self, batch: Batch, header: BatchHeader) -> None:
        """Write into the header which games to play, by which rules, and with which policies."""
        policies = batch.cell.policies
        header.first_game, header.games = batch.first, batch.count
        header.is_counted = batch.output != Output.WINNERS
        header.rules_address = self._address_of(batch.cell.rules)
        header.entrants = len(policies)
        for entrant, (policy, state) in enumerate(zip(policies, new_policy_states(policies), strict=True)):
            header.weights_address[entrant] = self._address_of(policy.weights_record)
            header.memory_used[entrant] = state.memory_used
            header.error_rate[entrant] = state.error_rate
            header.code[entrant] = self._program.functions.index(policy.choose)

    def _address_of(self, record: Any) -> int:
        """The address of a record's copy on the GPU, which is made on first use."""
        if id(record) not in self._uploads:
            content = np.frombuffer(bytearray(record.tobytes()), np.uint8)
            self._uploads[id(record)] = record, *self._device.upload(content)
        return self._uploads[id(record)][-1]
