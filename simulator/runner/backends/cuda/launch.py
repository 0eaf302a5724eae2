"""One launch: pack games of many cells into arrays, and unpack what the card made of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

import numpy as np

from islandsim.simulator.compiler.records import WORD, Ints, Table, blank
from islandsim.simulator.core import tally_buffer
from islandsim.simulator.core.base_cell import BaseCell
from islandsim.simulator.core.cell import Rows, Tally
from islandsim.simulator.core.policy import new_minds
from islandsim.simulator.runner.backends.cuda.device import Card
from islandsim.simulator.runner.backends.cuda.program import Order, Program

WARP = 32  # threads that run in step. Each order begins a new warp, so that they follow one cell's branches


class Wanted(Enum):
    TALLY = auto()
    TALLY_AND_ROWS = auto()
    WINNERS = auto()  # only the fields of each row that tell who won


@dataclass(frozen=True)
class Request:
    cell: BaseCell
    key: int
    first: int
    count: int
    wanted: Wanted

    @property
    def shapes(self) -> tally_buffer.Shapes:
        return {} if self.wanted == Wanted.WINNERS else self.cell.tally_shapes()

    @property
    def kept(self) -> np.dtype[Any]:
        """The part of each row that comes back."""
        row = self.cell.engine.row.dtype
        names = self.cell.engine.win_fields if self.wanted == Wanted.WINNERS else ()
        return (
            row if self.wanted == Wanted.TALLY_AND_ROWS else np.dtype([(name, row[name]) for name in names])
        )


@dataclass
class Shelf:
    """The rules and weights that are on the card."""

    card: Card
    _held: dict[int, tuple[object, object, int]] = field(default_factory=dict)

    def address(self, record: Any) -> int:
        if id(record) not in self._held:
            words = np.frombuffer(bytearray(record.tobytes()), np.uint8)
            self._held[id(record)] = record, *self.card.hold(words)
        return self._held[id(record)][-1]


def _bench_words(program: Program, request: Request) -> Ints:
    request.cell.lay_out(bench := blank(program.bench), request.key)
    words = np.frombuffer(bench.tobytes(), np.int64)
    return words[: np.flatnonzero(words)[-1] + 1]


def _describe(order: Order, request: Request, program: Program, shelf: Shelf) -> None:
    policies = request.cell.policies
    seats, minds = slice(len(policies)), new_minds(policies)
    order.games, order.first_game, order.entrants = request.count, request.first, len(policies)
    order.rules_address = shelf.address(request.cell.rules)
    order.is_counted, order.kept_words = request.wanted != Wanted.WINNERS, request.kept.itemsize // WORD
    order.memory_used[seats], order.carelessness[seats] = minds.memory_used, minds.carelessness
    order.weights_address[seats] = [shelf.address(policy.weights_record) for policy in policies]
    order.code[seats] = [program.functions.index(policy.choose) for policy in policies]


def _rows(order: Order, request: Request, kept: Ints) -> Rows:
    if not order.kept_words:
        return np.zeros(0, request.kept)
    return kept[order.kept_start : order.kept_start + order.games * order.kept_words].view(request.kept)


def play(program: Program, shelf: Shelf, requests: Sequence[Request]) -> list[tuple[Tally, Rows]]:
    orders: Table = np.zeros(len(requests), Order.dtype).view(np.recarray)
    benches = [_bench_words(program, request) for request in requests]
    threads = bench_words = count_words = kept_words = 0
    for order, request, bench in zip(orders, requests, benches, strict=True):
        _describe(order, request, program, shelf)
        order.first_thread, order.kept_start = threads, kept_words
        order.bench_start, order.bench_words = bench_words, len(bench)
        threads += -(-request.count // WARP) * WARP
        bench_words, kept_words = bench_words + len(bench), kept_words + request.count * order.kept_words
        count_words = tally_buffer.rule(order.ruling, request.shapes, count_words)
    counts, kept = np.zeros(count_words, np.int64), np.zeros(max(kept_words, 1), np.int64)
    shelf.card.launch(program, threads, (np.asarray(orders), np.concatenate(benches)), (counts, kept))
    return [
        (tally_buffer.read(order.ruling, request.shapes, counts), _rows(order, request, kept))
        for order, request in zip(orders, requests, strict=True)
    ]
