"""The GPU's kernel: each thread plays one game in its own local memory, and counts it.

A GPU has no function pointers here, so a kernel is compiled for a game together with a set of policies.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numba import types

from islandsim.simulator.compiler.cuda import cuda, local_record
from islandsim.simulator.compiler.intrinsics import flattened, record_at
from islandsim.simulator.compiler.jit import inlined, kernel, specialised, type_of
from islandsim.simulator.compiler.records import Ints, Record, array, shortened
from islandsim.simulator.core.base_cell import BaseCell
from islandsim.simulator.core.engine import SEATS, Engine
from islandsim.simulator.core.policy import MEMORY_WORDS, Choose, Mind, asker
from islandsim.simulator.core.tally_buffer import Ruling


class Order(Record):
    """Consecutive games of one cell. A launch takes many, so that small jobs fill the card together."""

    first_thread: int
    games: int
    first_game: int
    rules_address: int
    bench_start: int  # its workbench as laid out, without the zeros at its end
    bench_words: int
    kept_start: int  # where so many words of each game's row go
    kept_words: int
    is_counted: int
    entrants: int
    weights_address: Ints = array(SEATS)  # these four as in each entrant's Mind
    memory_used: Ints = array(SEATS)
    carelessness: Ints = array(SEATS)
    code: Ints = array(SEATS)
    ruling: Ruling


SIGNATURE = types.none(type_of(Order)[::1], *[types.int64[::1]] * 3)

# Each program gets copies of the functions that use these names, with them bound anew.
ask: Any = None
ask_later_codes: Any = None
play_game: Any = None
count_game: Any = None
CODE = 0
RULES = LOCALS = Record.dtype


def _ask_either(rules: Any, view: Any, mind: Mind) -> int:
    return ask(rules, view, mind) if mind.code == CODE else ask_later_codes(rules, view, mind)


@inlined
def _order_of(orders: Any, thread: int) -> int:
    low, high = 0, len(orders) - 1
    while low < high:
        middle = (low + high + 1) >> 1
        low, high = (middle, high) if orders[middle].first_thread <= thread else (low, middle - 1)
    return low


@inlined
def _seat(order: Order, minds: Any) -> None:
    for entrant in range(order.entrants):
        mind = minds[entrant]
        mind.weights_address, mind.memory_used = order.weights_address[entrant], order.memory_used[entrant]
        mind.carelessness, mind.code = order.carelessness[entrant], order.code[entrant]


@inlined
def _fill(block: Any, source: Ints, start: int, given: int) -> None:
    """With so many words, and then zeros."""
    flat = flattened(block).words
    for word in range(len(flat)):
        flat[word] = source[start + word] if word < given else 0


@inlined
def _keep(order: Order, game: int, row: Any, kept: Ints) -> None:
    flat = flattened(row).words
    for word in range(order.kept_words):
        kept[order.kept_start + game * order.kept_words + word] = flat[word]


def _add_together(counts: Ints, index: int, amount: int) -> None:
    cuda.atomic.add(counts, index, amount)


def _play_thread(orders: Any, benches: Ints, counts: Ints, kept: Ints) -> None:
    thread = cuda.grid(1)
    order = orders[_order_of(orders, thread)]
    game = thread - order.first_thread
    if game >= order.games:
        return
    own = local_record(LOCALS)
    bench, row, minds = own.bench, own.row, own.minds
    _fill(bench, benches, order.bench_start, order.bench_words)
    _fill(row, benches, 0, 0)
    _seat(order, minds)
    bench.game_number = order.first_game + game
    rules, no_log = record_at(order.rules_address, RULES), benches[:0]
    if not play_game(rules, bench, minds, (ask, ask, ask, ask), row, no_log):
        _add_together(counts, order.ruling.strays, 1)
    elif order.is_counted:
        count_game(bench, row, (order.ruling, counts, _add_together))
    _keep(order, game, row, kept)


@dataclass(frozen=True)
class Program:
    """All that a kernel is compiled for. A thread gets only the memory that these cells need."""

    engine: Engine
    functions: tuple[Choose, ...]  # of the policies. A policy's code is its place here
    entrants: int
    memory_words: int
    room: tuple[tuple[int, int], ...]

    @classmethod
    def for_cells(cls, cells: Iterable[BaseCell]) -> "Program":
        cells, room = list(cells), dict[int, int]()
        for length, needed in (pair for cell in cells for pair in cell.room().items()):
            # A power of two, so that most changes of the rules need no new kernel.
            room[length] = min(length, max(room.get(length, 0), 1 << (needed - 1).bit_length()))
        policies = [policy for cell in cells for policy in cell.policies]
        return cls(
            cells[0].engine,
            tuple(sorted({policy.choose for policy in policies}, key=lambda one: one.__module__)),
            1 if all(len(cell.policies) == 1 for cell in cells) else SEATS,
            max(policy.memory_words for policy in policies),
            tuple(sorted(room.items())),
        )

    @property
    def bench(self) -> np.dtype[Any]:
        return shortened(self.engine.bench.dtype, dict(self.room))

    @property
    def locals(self) -> np.dtype[Any]:
        """A thread's memory."""
        minds = array(self.entrants, of=shortened(Mind.dtype, {MEMORY_WORDS: self.memory_words}))
        return np.dtype([("minds", minds), ("bench", self.bench), ("row", self.engine.row.dtype)], align=True)

    @property
    def name(self) -> str:
        parts = [function.__module__ for function in self.functions], self.entrants, self.room
        return f"{self.engine.game}_{hashlib.sha256(repr(parts).encode()).hexdigest()[:12]}"

    def _ask_any(self) -> Choose:
        either = kernel(asker(self.functions[-1]))
        for code in reversed(range(len(self.functions) - 1)):
            bindings = {"CODE": code, "ask": kernel(asker(self.functions[code])), "ask_later_codes": either}
            either = kernel(specialised(_ask_either, f"ask_{self.name}_{code}", **bindings))
        return either

    @cache  # noqa: B019
    def source(self) -> Any:
        """The kernel, as a Python function of the SIGNATURE."""
        return specialised(
            _play_thread,
            self.name,
            ask=self._ask_any(),
            _add_together=cuda.jit(_add_together, device=True),
            play_game=self.engine.play_game,
            count_game=self.engine.count_game,
            RULES=self.engine.rules.dtype,
            LOCALS=self.locals,
        )
