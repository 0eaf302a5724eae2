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
from islandsim.simulator.compiler.intrinsics import as_words, record_at
from islandsim.simulator.compiler.jit import inlined, kernel, type_of, with_globals
from islandsim.simulator.compiler.records import Ints, Record, array, shortened
from islandsim.simulator.core.base_cell import BaseCell
from islandsim.simulator.core.engine import SEATS, Engine
from islandsim.simulator.core.policy import MEMORY_WORDS, Choose, PolicyState, asker
from islandsim.simulator.core.tally_buffer import TallyLayout


class BatchHeader(Record):
    """Consecutive games of one cell. A launch takes many, so that small jobs fill the card together."""

    first_thread: int
    games: int
    first_game: int
    rules_address: int
    workspace_start: int  # its workbench as laid out, without the zeros at its end
    workspace_words: int
    kept_start: int  # where so many words of each game's row go
    kept_words: int
    is_counted: int
    entrants: int
    weights_address: Ints = array(SEATS)  # these four as in each entrant's Mind
    memory_used: Ints = array(SEATS)
    error_rate: Ints = array(SEATS)
    code: Ints = array(SEATS)
    tally_layout: TallyLayout


SIGNATURE = types.none(type_of(BatchHeader)[::1], *[types.int64[::1]] * 3)

# Each program gets copies of the functions that use these names, with them bound anew.
ask: Any = None
ask_later_codes: Any = None
play_game: Any = None
count_game: Any = None
CODE = 0
RULES = LOCALS = Record.dtype


def _ask_either(rules: Any, view: Any, policy_state: PolicyState) -> int:
    return (
        ask(rules, view, policy_state)
        if policy_state.code == CODE
        else ask_later_codes(rules, view, policy_state)
    )


@inlined
def _header_of(headers: Any, thread: int) -> int:
    low, high = 0, len(headers) - 1
    while low < high:
        middle = (low + high + 1) >> 1
        low, high = (middle, high) if headers[middle].first_thread <= thread else (low, middle - 1)
    return low


@inlined
def _seat(header: BatchHeader, policy_states: Any) -> None:
    for entrant in range(header.entrants):
        policy_state = policy_states[entrant]
        policy_state.weights_address, policy_state.memory_used = (
            header.weights_address[entrant],
            header.memory_used[entrant],
        )
        policy_state.error_rate, policy_state.code = header.error_rate[entrant], header.code[entrant]


@inlined
def _fill(block: Any, source: Ints, start: int, given: int) -> None:
    """With so many words, and then zeros."""
    flat = as_words(block).words
    for word in range(len(flat)):
        flat[word] = source[start + word] if word < given else 0


@inlined
def _keep(header: BatchHeader, game: int, row: Any, kept: Ints) -> None:
    flat = as_words(row).words
    for word in range(header.kept_words):
        kept[header.kept_start + game * header.kept_words + word] = flat[word]


def _add_together(counts: Ints, index: int, amount: int) -> None:
    cuda.atomic.add(counts, index, amount)


def _play_thread(headers: Any, workspaces: Ints, counts: Ints, kept: Ints) -> None:
    thread = cuda.grid(1)
    header = headers[_header_of(headers, thread)]
    game = thread - header.first_thread
    if game >= header.games:
        return
    own = local_record(LOCALS)
    workspace, row, policy_states = own.workspace, own.row, own.policy_states
    _fill(workspace, workspaces, header.workspace_start, header.workspace_words)
    _fill(row, workspaces, 0, 0)
    _seat(header, policy_states)
    workspace.game_number = header.first_game + game
    rules, no_log = record_at(header.rules_address, RULES), workspaces[:0]
    if not play_game(rules, workspace, policy_states, (ask, ask, ask, ask), row, no_log):
        _add_together(counts, header.tally_layout.strays, 1)
    elif header.is_counted:
        count_game(workspace, row, (header.tally_layout, counts, _add_together))
    _keep(header, game, row, kept)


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
    def workspace(self) -> np.dtype[Any]:
        return shortened(self.engine.workspace.dtype, dict(self.room))

    @property
    def locals(self) -> np.dtype[Any]:
        """A thread's memory."""
        policy_states = array(
            self.entrants, of=shortened(PolicyState.dtype, {MEMORY_WORDS: self.memory_words})
        )
        return np.dtype(
            [("policy_states", policy_states), ("workspace", self.workspace), ("row", self.engine.row.dtype)],
            align=True,
        )

    @property
    def name(self) -> str:
        parts = [function.__module__ for function in self.functions], self.entrants, self.room
        return f"{self.engine.game}_{hashlib.sha256(repr(parts).encode()).hexdigest()[:12]}"

    def _ask_any(self) -> Choose:
        either = kernel(asker(self.functions[-1]))
        for code in reversed(range(len(self.functions) - 1)):
            bindings = {"CODE": code, "ask": kernel(asker(self.functions[code])), "ask_later_codes": either}
            either = kernel(with_globals(_ask_either, f"ask_{self.name}_{code}", **bindings))
        return either

    @cache  # noqa: B019
    def source(self) -> Any:
        """The kernel, as a Python function of the SIGNATURE."""
        return with_globals(
            _play_thread,
            self.name,
            ask=self._ask_any(),
            _add_together=cuda.jit(_add_together, device=True),
            play_game=self.engine.play_game,
            count_game=self.engine.count_game,
            RULES=self.engine.rules.dtype,
            LOCALS=self.locals,
        )
