"""Build the `game` argument of a Forbidden Island plug-in, and list its legal moves.

The functions that a plug-in calls on that argument, its *helpers*, are in `forbidden_island.py`.
"""

from typing import NamedTuple

from islandsim.policies.plugins.adapter import GameAdapter
from islandsim.simulator.compiler.intrinsics import checksum
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Ints, Record, array, word_count
from islandsim.simulator.compiler.user_code import record_tuple_helper
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.forbidden_island.movegen import MoveList, generate_moves, nth_move
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

# Six helicopters, with everyone on one tile of 24, give 8,694 lifts.
MAX_MOVES = 9500
_STATE_WORDS = word_count(State)


class Game(NamedTuple):
    """The type of a plug-in's `game` argument: a handle to pass to the helpers. Its fields are private."""

    rules: Rules
    state: State
    scratch: State  # where the helper `after` tries a move
    rng: Stream


class Memory(Record):
    """The memory of a plug-in's policy. Nothing in it is kept from one decision to the next."""

    count: int  # how many legal moves there are, up to MAX_MOVES
    moves: Ints = array(MAX_MOVES)  # the first `count` are the legal moves
    move_list: MoveList
    scratch: State


@record_tuple_helper
def _open_game(rules: Rules, state: State, memory: Memory, rng: Stream) -> Game:
    """List the legal moves in `memory`, and return the plug-in's `game`."""
    generate_moves(rules, state, memory.move_list)
    memory.count = min(memory.move_list.moves, MAX_MOVES)
    for index in range(memory.count):
        memory.moves[index] = nth_move(memory.move_list, index)
    return Game(rules, state, memory.scratch, rng)


@kernel
def _checksum(state: State) -> int:
    """A checksum of the whole state, which shows whether a plug-in has altered it."""
    return checksum(state, _STATE_WORDS)


@kernel
def _move_at(memory: Memory, index: int) -> int:
    return memory.moves[index]


ADAPTER = GameAdapter(
    rules=Rules, view=State, memory=Memory, open_game=_open_game, checksum=_checksum, move_at=_move_at
)
