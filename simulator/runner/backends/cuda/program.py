"""The GPU's kernel: each thread plays one game in its own local memory, and counts it.

The CPU's engine takes policies as function pointers, which a GPU does not have here. So a kernel is compiled
for a game together with a set of policies: that is a `Program`. Each policy's function has a number in it,
its *code*, and a chain of comparisons calls the right one.
"""

import hashlib
import math
from collections.abc import Sequence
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
from islandsim.simulator.core.policy import MEMORY_WORDS, Choose, PolicyState, as_engine_callback
from islandsim.simulator.core.tally_buffer import TallyLayout

LENGTH_STEP = 256  # a shortened array's length is rounded up to a multiple of this
USUAL_ENTRANTS = 4  # any lineup of two to this many policies shares one kernel

# Placeholders. Each program gets copies of the functions that use these names, with its own values for them.
ask: Any = None
ask_later_codes: Any = None
play_game: Any = None
count_game: Any = None
CODE = 0
RULES = THREAD_MEMORY = Record.dtype


class BatchHeader(Record):
    """Describes consecutive games of one cell. A launch takes many, so that small jobs fill the GPU."""

    first_thread: int  # the thread that plays the first game
    first_game: int
    games: int
    rules_address: int
    workspace_start: int  # where the initial workspace lies in the array `workspaces`
    workspace_words: int  # how many of its words are stored there. The rest are zeros
    rows_start: int  # where the games' rows go in the array `rows`
    row_words: int  # how many words of each row go there
    is_counted: int  # whether the games are added to a tally
    entrants: int  # how many policies the cell has
    # This array and the next three hold the same fields of each policy's PolicyState.
    weights_address: Ints = array(SEATS)
    memory_used: Ints = array(SEATS)
    error_rate: Ints = array(SEATS)
    code: Ints = array(SEATS)
    tally_layout: TallyLayout  # where the tally lies in the array `counts`


SIGNATURE = types.none(type_of(BatchHeader)[::1], *[types.int64[::1]] * 3)  # the signature of `_play_thread`


def _ask_by_code(rules: Any, view: Any, policy_state: PolicyState) -> int:
    """Ask the policy whose code is CODE if `policy_state` has that code, or else try the later codes."""
    if policy_state.gpu_index == CODE:
        return ask(rules, view, policy_state)
    return ask_later_codes(rules, view, policy_state)


@inlined
def _batch_of(headers: Any, thread: int) -> int:
    """The index of the last batch that starts at or before this thread, by binary search."""
    low, high = 0, len(headers) - 1
    while low < high:
        middle = (low + high + 1) >> 1
        if headers[middle].first_thread <= thread:
            low = middle
        else:
            high = middle - 1
    return low


@inlined
def _init_policy_states(header: BatchHeader, policy_states: Any) -> None:
    """Copy the header's fields for each policy of the lineup into that policy's state."""
    for entrant in range(header.entrants):
        policy_states[entrant].weights_address = header.weights_address[entrant]
        policy_states[entrant].memory_used = header.memory_used[entrant]
        policy_states[entrant].error_rate = header.error_rate[entrant]
        policy_states[entrant].gpu_index = header.code[entrant]


@inlined
def _fill(record: Any, source: Ints, start: int, count: int) -> None:
    """Fill a record with `count` words from `source[start:]`, and then with zeros."""
    words = as_words(record).words
    for index in range(len(words)):
        words[index] = source[start + index] if index < count else 0


def _add_atomically(counts: Ints, index: int, amount: int) -> None:
    cuda.atomic.add(counts, index, amount)


def _play_thread(headers: Any, workspaces: Ints, counts: Ints, rows: Ints) -> None:
    """Play this thread's game, add it to its batch's counts, and copy out the wanted part of its row."""
    thread = cuda.grid(1)
    header = headers[_batch_of(headers, thread)]
    game = thread - header.first_thread
    if game >= header.games:  # a spare thread of the batch's last warp, or of the launch's last block
        return
    memory = local_record(THREAD_MEMORY)
    _fill(memory.workspace, workspaces, header.workspace_start, header.workspace_words)
    _fill(memory.row, workspaces, 0, 0)  # all zeros
    _init_policy_states(header, memory.policy_states)
    memory.workspace.game_number = header.first_game + game
    rules = record_at(header.rules_address, RULES)
    no_log = workspaces[:0]
    policies = (ask, ask, ask, ask, ask, ask)  # one for each of SEATS
    if not play_game(rules, memory.workspace, memory.policy_states, policies, memory.row, no_log):
        # A policy chose an illegal move. This count makes reading the tally fail.
        _add_atomically(counts, header.tally_layout.uncounted, 1)
    elif header.is_counted:
        count_game(memory.workspace, memory.row, (header.tally_layout, counts, _add_atomically))
    row = as_words(memory.row).words
    for index in range(header.row_words):
        rows[header.rows_start + game * header.row_words + index] = row[index]


@dataclass(frozen=True)
class Program:
    """The game, the policies and the size of a thread's memory for which one GPU kernel is compiled."""

    engine: Engine
    functions: tuple[Choose, ...]  # each policy's `choose`. A policy's code is its index here
    entrants: int  # how many policy states a thread has
    memory_words: int  # the scratch space in each of them
    # Each declared length of a workspace array, and its shorter one.
    array_lengths: tuple[tuple[int, int], ...]

    @classmethod
    def for_cells(cls, cells: Sequence[BaseCell]) -> "Program":
        """The program that plays all these cells, of one game, in little memory."""
        lengths: dict[int, int] = {}
        for cell in cells:
            for declared, needed in cell.array_lengths().items():
                # Round up, so that most changes of rules need no new kernel.
                rounded = math.ceil(needed / LENGTH_STEP) * LENGTH_STEP
                lengths[declared] = min(declared, max(lengths.get(declared, 0), rounded))
        policies = [policy for cell in cells for policy in cell.policies]
        functions = sorted({policy.choose for policy in policies}, key=lambda function: function.__module__)
        longest = max(len(cell.policies) for cell in cells)
        entrants = 1 if longest == 1 else max(longest, USUAL_ENTRANTS)
        memory_words = max(policy.memory_words for policy in policies)
        return cls(cells[0].engine, tuple(functions), entrants, memory_words, tuple(sorted(lengths.items())))

    @property
    def workspace(self) -> np.dtype[Any]:
        """The layout of the engine's workspace, with its arrays shortened."""
        return shortened(self.engine.workspace.dtype, dict(self.array_lengths))

    @property
    def thread_memory(self) -> np.dtype[Any]:
        """The layout of a thread's local memory."""
        states = array(self.entrants, of=shortened(PolicyState.dtype, {MEMORY_WORDS: self.memory_words}))
        fields = [("policy_states", states), ("workspace", self.workspace), ("row", self.engine.row.dtype)]
        return np.dtype(fields, align=True)

    @property
    def name(self) -> str:
        """A name that tells this program's kernel from others in the cache."""
        parts = [function.__module__ for function in self.functions], self.entrants, self.array_lengths
        return f"{self.engine.game}_{hashlib.sha256(repr(parts).encode()).hexdigest()[:12]}"

    def _dispatch_chain(self) -> Choose:
        """Build a function that calls the policy with a PolicyState's code, by chaining `_ask_by_code`."""
        chain = kernel(as_engine_callback(self.functions[-1]))
        for code in reversed(range(len(self.functions) - 1)):
            bindings = {
                "CODE": code,
                "ask": kernel(as_engine_callback(self.functions[code])),
                "ask_later_codes": chain,
            }
            chain = kernel(with_globals(_ask_by_code, f"ask_{self.name}_{code}", **bindings))
        return chain

    @cache  # noqa: B019
    def kernel_function(self) -> Any:
        """The kernel, not yet compiled: a Python function with the SIGNATURE."""
        return with_globals(
            _play_thread,
            self.name,
            ask=self._dispatch_chain(),
            _add_atomically=cuda.jit(_add_atomically, device=True),
            play_game=self.engine.play_game,
            count_game=self.engine.count_game,
            RULES=self.engine.rules.dtype,
            THREAD_MEMORY=self.thread_memory,
        )
