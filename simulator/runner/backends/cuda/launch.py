"""One launch: pack games of many cells into arrays, and unpack what the card made of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

import numpy as np

from islandsim.simulator.compiler.records import WORD, Array, Ints, blank
from islandsim.simulator.core import tally_buffer
from islandsim.simulator.core.base_cell import BaseCell
from islandsim.simulator.core.cell import Rows, Tally
from islandsim.simulator.core.policy import new_policy_states
from islandsim.simulator.runner.backends.cuda.device import Device
from islandsim.simulator.runner.backends.cuda.program import BatchHeader, Program

WARP = 32  # threads that run in step. Each order begins a new warp, so that they follow one cell's branches


class Output(Enum):
    TALLY = auto()
    TALLY_AND_ROWS = auto()
    WINNERS = auto()  # only the fields of each row that tell who won


@dataclass(frozen=True)
class Batch:
    cell: BaseCell
    key: int
    first: int
    count: int
    output: Output

    @property
    def shapes(self) -> tally_buffer.Shapes:
        return {} if self.output == Output.WINNERS else self.cell.tally_shapes()

    @property
    def kept(self) -> np.dtype[Any]:
        """The part of each row that comes back."""
        row = self.cell.engine.row.dtype
        names = self.cell.engine.win_fields if self.output == Output.WINNERS else ()
        return (
            row if self.output == Output.TALLY_AND_ROWS else np.dtype([(name, row[name]) for name in names])
        )


@dataclass
class DeviceRecords:
    """The rules and weights that are on the card."""

    device: Device
    _held: dict[int, tuple[object, object, int]] = field(default_factory=dict)

    def address(self, record: Any) -> int:
        if id(record) not in self._held:
            words = np.frombuffer(bytearray(record.tobytes()), np.uint8)
            self._held[id(record)] = record, *self.device.hold(words)
        return self._held[id(record)][-1]


def _workspace_words(program: Program, batch: Batch) -> Ints:
    batch.cell.init_workspace(workspace := blank(program.workspace), batch.key)
    words = np.frombuffer(workspace.tobytes(), np.int64)
    return words[: np.flatnonzero(words)[-1] + 1]


def _describe(header: BatchHeader, batch: Batch, program: Program, records: DeviceRecords) -> None:
    policies = batch.cell.policies
    seats, policy_states = slice(len(policies)), new_policy_states(policies)
    header.games, header.first_game, header.entrants = batch.count, batch.first, len(policies)
    header.rules_address = records.address(batch.cell.rules)
    header.is_counted, header.kept_words = batch.output != Output.WINNERS, batch.kept.itemsize // WORD
    header.memory_used[seats], header.error_rate[seats] = policy_states.memory_used, policy_states.error_rate
    header.weights_address[seats] = [records.address(policy.weights_record) for policy in policies]
    header.code[seats] = [program.functions.index(policy.choose) for policy in policies]


def _rows(header: BatchHeader, batch: Batch, kept: Ints) -> Rows:
    if not header.kept_words:
        return np.zeros(0, batch.kept)
    return kept[header.kept_start : header.kept_start + header.games * header.kept_words].view(batch.kept)


def play(program: Program, records: DeviceRecords, batches: Sequence[Batch]) -> list[tuple[Tally, Rows]]:
    headers: Array = np.zeros(len(batches), BatchHeader.dtype).view(np.recarray)
    workspaces = [_workspace_words(program, batch) for batch in batches]
    threads = workspace_words = count_words = kept_words = 0
    for header, batch, workspace in zip(headers, batches, workspaces, strict=True):
        _describe(header, batch, program, records)
        header.first_thread, header.kept_start = threads, kept_words
        header.workspace_start, header.workspace_words = workspace_words, len(workspace)
        threads += -(-batch.count // WARP) * WARP
        workspace_words, kept_words = (
            workspace_words + len(workspace),
            kept_words + batch.count * header.kept_words,
        )
        count_words = tally_buffer.lay_out(header.tally_layout, batch.shapes, count_words)
    counts, kept = np.zeros(count_words, np.int64), np.zeros(max(kept_words, 1), np.int64)
    records.device.launch(program, threads, (np.asarray(headers), np.concatenate(workspaces)), (counts, kept))
    return [
        (tally_buffer.read(header.tally_layout, batch.shapes, counts), _rows(header, batch, kept))
        for header, batch in zip(headers, batches, strict=True)
    ]
