"""What Fireball Island lends to plug-ins, behind its public helpers."""

from typing import NamedTuple

from islandsim.policies.fireball_island.tactics.aims import Memory as Tactics
from islandsim.policies.plugins.adapter import GameAdapter
from islandsim.simulator.compiler.intrinsics import checksum
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Ints, Record, array, words_before
from islandsim.simulator.compiler.user_code import record_tuple_helper
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island.pieces import MAX_ROUTE_NODES
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Question, View

_TABLE_WORDS = words_before(View, "question") + words_before(Question, "option")


class Game(NamedTuple):
    """The fields are not public."""

    rules: Rules
    public: View
    tactics: Tactics
    rng: Stream


class Memory(Record):
    count: int
    moves: Ints = array(MAX_ROUTE_NODES)
    tactics: Tactics


@kernel
def _list_moves(view: View, memory: Memory) -> None:
    memory.count = view.question.options
    for number in range(memory.count):
        memory.moves[number] = view.question.option[number]


@record_tuple_helper
def _open_game(rules: Rules, view: View, memory: Memory, rng: Stream) -> Game:
    _list_moves(view, memory)
    return Game(rules, view, memory.tactics, rng)


@kernel
def _checksum(view: View) -> int:
    """Of the table, the options and the routes."""
    total, routes = checksum(view, _TABLE_WORDS + min(view.question.options, MAX_ROUTE_NODES)), view.routes
    for node in range(min(routes.nodes, MAX_ROUTE_NODES)):
        total ^= (routes.parent[node] + routes.space[node] + routes.steps[node] + routes.kind[node]) * (
            node + 1
        )
    return total


@kernel
def _answer(_memory: Memory, number: int) -> int:
    return number


ADAPTER = GameAdapter(Rules, View, Memory, _open_game, _checksum, _answer)
