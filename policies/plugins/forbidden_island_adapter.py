"""What Forbidden Island lends to plug-ins, behind its public helpers."""

from typing import NamedTuple

from islandsim.policies.plugins.adapter import Kit, game_maker
from islandsim.simulator.compiler.intrinsics import checksum
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Ints, Record, array, word_count
from islandsim.simulator.core.bits import first, rest
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island.movegen import Menu, fill_menu
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

MAX_MOVES = 4096  # 60 lifts to each of 47 tiles, and the rest
_STATE_WORDS = word_count(State)


class Game(NamedTuple):
    """The fields are not public."""

    rules: Rules
    state: State
    spare: State
    luck: Stream


class Memory(Record):
    count: int
    moves: Ints = array(MAX_MOVES)
    menu: Menu
    spare: State


@kernel
def _list_moves(rules: Rules, state: State, memory: Memory) -> None:
    menu, memory.count = memory.menu, 0
    fill_menu(rules, state, menu)
    for entry in range(menu.entries):
        tiles = menu.tiles[entry]
        while True:
            memory.moves[memory.count] = (
                e.on_tile(menu.stem[entry], first(tiles)) if tiles else menu.stem[entry]
            )
            memory.count, tiles = memory.count + 1, rest(tiles)
            if not tiles:
                break


@game_maker
def _open_game(rules: Rules, state: State, memory: Memory, luck: Stream) -> Game:
    _list_moves(rules, state, memory)
    return Game(rules, state, memory.spare, luck)


@kernel
def _checksum(state: State) -> int:
    return checksum(state, _STATE_WORDS)


@kernel
def _answer(memory: Memory, number: int) -> int:
    return memory.moves[number]


KIT = Kit(Rules, State, Memory, _open_game, _checksum, _answer)
