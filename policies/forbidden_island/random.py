"""The `random` policy: any legal move, each as likely."""

from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Record
from islandsim.simulator.core.streams import Stream, roll
from islandsim.simulator.forbidden_island.movegen import MoveList, generate_moves, nth_move
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@kernel
def choose(rules: Rules, state: State, _weights: Record, move_list: MoveList, rng: Stream) -> int:
    """Pick one of the legal moves at random. The policy's memory is the list of them."""
    generate_moves(rules, state, move_list)
    return nth_move(move_list, roll(rng, move_list.moves))
