"""What Forbidden Island lends to plug-ins, behind its public helpers."""

from typing import NamedTuple

from islandsim.policies.plugins.adapter import GameAdapter
from islandsim.simulator.compiler.intrinsics import checksum
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Ints, Record, array, word_count
from islandsim.simulator.compiler.user_code import record_tuple_helper
from islandsim.simulator.core.bits import first, rest
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island.movegen import MoveList, generate_moves
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

MAX_MOVES = 4096  # 60 lifts to each of 47 tiles, and the rest
_STATE_WORDS = word_count(State)


class Game(NamedTuple):
    """The fields are not public."""

    rules: Rules
    state: State
    spare: State
    rng: Stream


class Memory(Record):
    count: int
    moves: Ints = array(MAX_MOVES)
    move_list: MoveList
    spare: State


@kernel
def _list_moves(rules: Rules, state: State, memory: Memory) -> None:
    move_list, memory.count = memory.move_list, 0
    generate_moves(rules, state, move_list)
    for entry in range(move_list.entries):
        tiles = move_list.tiles[entry]
        while True:
            memory.moves[memory.count] = (
                e.on_tile(move_list.stem[entry], first(tiles)) if tiles else move_list.stem[entry]
            )
            memory.count, tiles = memory.count + 1, rest(tiles)
            if not tiles:
                break


@record_tuple_helper
def _open_game(rules: Rules, state: State, memory: Memory, rng: Stream) -> Game:
    _list_moves(rules, state, memory)
    return Game(rules, state, memory.spare, rng)


@kernel
def _checksum(state: State) -> int:
    return checksum(state, _STATE_WORDS)


@kernel
def _answer(memory: Memory, number: int) -> int:
    return memory.moves[number]


ADAPTER = GameAdapter(Rules, State, Memory, _open_game, _checksum, _answer)
