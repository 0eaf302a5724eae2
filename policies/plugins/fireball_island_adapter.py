"""Connect plug-ins to Fireball Island: list a question's options as moves, and give the helpers a game."""

from typing import NamedTuple

from islandsim.policies.fireball_island.tactics.goals import Memory as TacticsMemory
from islandsim.policies.plugins.adapter import GameAdapter
from islandsim.simulator.compiler.intrinsics import checksum
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Ints, Record, array, word_count, words_before
from islandsim.simulator.compiler.user_code import record_tuple_helper
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island.pieces import MAX_ROUTE_NODES
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Node, Question, View

_WORDS_BEFORE_OPTIONS = words_before(View, "question") + words_before(Question, "option")
_NODE_WORDS = word_count(Node)


class Game(NamedTuple):
    """The `game` that a plug-in passes to the helpers. Its fields are not public."""

    rules: Rules
    public: View
    tactics: TacticsMemory  # scratch space for the helpers that value marbles
    rng: Stream


class Memory(Record):
    """A plug-in's scratch space."""

    count: int  # of moves
    moves: Ints = array(MAX_ROUTE_NODES)
    tactics: TacticsMemory  # scratch space for the helpers that value marbles


@kernel
def _list_moves(view: View, memory: Memory) -> None:
    """Copy the options, so that a plug-in that reorders its moves does not alter the game."""
    memory.count = view.question.option_count
    for number in range(memory.count):
        memory.moves[number] = view.question.option[number]


@record_tuple_helper
def _open_game(rules: Rules, view: View, memory: Memory, rng: Stream) -> Game:
    _list_moves(view, memory)
    return Game(rules, view, memory.tactics, rng)


@kernel
def _checksum(view: View) -> int:
    """A checksum of the view up to its last option, and of its routes, which a plug-in must not alter."""
    total = checksum(view, _WORDS_BEFORE_OPTIONS + min(view.question.option_count, MAX_ROUTE_NODES))
    for number in range(min(view.routes.node_count, MAX_ROUTE_NODES)):
        total ^= checksum(view.routes.node[number], _NODE_WORDS) * (number + 1)
    return total


@kernel
def _answer(_memory: Memory, number: int) -> int:
    """The engine takes the index of an option, which is the number of the move."""
    return number


ADAPTER = GameAdapter(Rules, View, Memory, _open_game, _checksum, _answer)
