"""Master's weights and scratch space."""

from islandsim.policies.forbidden_island.planner.memory import Memory as PlannerMemory
from islandsim.policies.forbidden_island.plans import MAX_PLAN_MOVES, Plans, Rollout
from islandsim.policies.forbidden_island.value.network import Network
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.forbidden_island.movegen import MoveList
from islandsim.simulator.forbidden_island.pieces import MAX_TILES
from islandsim.simulator.forbidden_island.state import State

MAX_FORKS = 64


class Weights(Network):
    """The network, and how hard to think."""

    forks: int  # positions within a turn at which every move is tried
    finalists: int  # plans that are played on
    playouts: int  # in each round of halving, shared among the plans still in the running
    turns: int  # that a playout lasts, before the network judges it
    margin: int  # in hundredths of log-odds: a plan so far behind the best is no finalist


class Fork(Record):
    """A position some moves into a plan."""

    depth: int
    moves: Ints = array(MAX_PLAN_MOVES)
    state: State
    move_list: MoveList
    values: Ints = array(MAX_TILES)


class Memory(Record):
    planner: PlannerMemory
    plans: Plans
    rollout: Rollout
    fork: Fork
    forks_tried: int
    fork_names: Ints = array(MAX_FORKS)  # a hash of each one's moves
