"""Value marbles by a policy's goals.

A marble's *gain* is the expected value of the pawns that it knocks down. `evaluate_lanes` works it out for
every lane, and the other functions read the result. `pieces` says what lanes and forks are.
"""

from islandsim.policies.fireball_island.tactics.goals import Memory
from islandsim.simulator.compiler.intrinsics import short_range
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import members
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View, seat_of

_EMBER_FACING = 0  # an ember cannot be turned


@inlined
def fork_gain(rules: Rules, memory: Memory, fork: int, facing: int) -> int:
    """The gain of a marble that reaches a fork with this facing."""
    gain = 0
    for branch in short_range(rules.branch_count[fork, facing]):
        lane = rules.branch_lane[fork, facing, branch]
        gain += rules.branch_odds[fork, facing, branch] * memory.lane_gain[lane]
    return gain // p.CERTAIN


@kernel
def evaluate_lanes(rules: Rules, view: View, memory: Memory, own_fall_cost: int) -> None:
    """Fill `memory.lane_gain` for the pawns and facings as they are, ignoring that a marble can stop.

    A lane gains from the pawns on it, and from the lanes that follow it. Those have lower numbers, so one
    pass in order is enough.
    """
    for lane in range(p.SEA):
        memory.lane_gain[lane] = 0
    memory.present_fork = p.NOTHING
    lanes_to_pawns = 0
    for pawn in range(view.pawns):
        space = view.space[pawn] if view.posture[pawn] == p.STANDING else p.OFF_THE_PATH
        gain = -own_fall_cost if seat_of(view, pawn) == view.seat else memory.goals.theft[pawn]
        if gain:
            lanes_to_pawns |= rules.lanes_leading_to[space]
            for lane in members(rules.lanes_over[space]):
                memory.lane_gain[lane] += gain * rules.hit_chance[space] // p.CERTAIN
    for lane in members(lanes_to_pawns):
        fork = rules.lane_fork[lane]
        memory.lane_gain[lane] += fork_gain(rules, memory, fork, view.facing[fork])


@inlined
def present_gain(rules: Rules, memory: Memory, fork: int, facing: int) -> int:
    """`fork_gain` at the facing that the fork has now. Its options come in a row, so the last is kept."""
    if memory.present_fork != fork:
        memory.present_fork = fork
        memory.present_gain = fork_gain(rules, memory, fork, facing)
    return memory.present_gain


@inlined
def ember_gain(rules: Rules, memory: Memory, fork: int, lane: int) -> int:
    """The gain of the ember at a fork, if it is aimed at this lane and stays on the island."""
    unaimed = present_gain(rules, memory, fork, _EMBER_FACING)
    return unaimed + (memory.lane_gain[lane] - unaimed) * rules.ember_accuracy // p.CERTAIN


@inlined
def cataclysm_gain(rules: Rules, view: View, memory: Memory) -> int:
    """The gain of launching every fireball in the Scar."""
    return view.scar * fork_gain(rules, memory, p.VUL_KAR, view.facing[p.VUL_KAR])


@kernel
def best_ember_gain(rules: Rules, memory: Memory) -> int:
    """The gain of the best ember at its best aim, or 0 if none gains anything."""
    best = 0
    for fork in range(p.FIRST_EMBER, p.FIRST_EMBER + rules.ember_count):
        lane = rules.branch_lane[fork, _EMBER_FACING, 0]
        for branch in short_range(rules.branch_count[fork, _EMBER_FACING]):
            other = rules.branch_lane[fork, _EMBER_FACING, branch]
            lane = other if memory.lane_gain[other] > memory.lane_gain[lane] else lane
        best = max(best, ember_gain(rules, memory, fork, lane))
    return best
