"""What a marble is expected to gain, lane by lane, as the pawns and the trees now stand."""

from islandsim.policies.fireball_island.tactics.aims import Memory
from islandsim.simulator.bits import first, rest
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View
from islandsim.simulator.jit import inlined, kernel


@inlined
def fork_gain(rules: Rules, memory: Memory, fork: int, facing: int) -> int:
    gain = 0
    for branch in range(rules.branches[fork, facing]):
        gain += (
            rules.branch_odds[fork, facing, branch]
            * memory.lane_gain[rules.branch_lane[fork, facing, branch]]
        )
    return gain // p.CERTAIN


@kernel
def survey_lanes(rules: Rules, view: View, memory: Memory, own_cost: int) -> None:
    """Fill `lane_gain`, from the sea upward. It ignores that a marble may stop at its first hit."""
    for lane in range(rules.lanes):
        memory.lane_gain[lane] = 0
    upstream = 0
    for seat in range(view.players):
        space = view.space[seat] if view.posture[seat] == p.STANDING else p.OFF_THE_PATH
        gain = -own_cost if seat == view.active else memory.aims.theft[seat]
        lanes = rules.lanes_over[space] if gain else 0
        upstream |= rules.lanes_leading_to[space] if gain else 0
        while lanes:
            memory.lane_gain[first(lanes)] += gain * rules.knock_down[space] // p.CERTAIN
            lanes = rest(lanes)
    while upstream:
        fork = rules.lane_fork[first(upstream)]
        memory.lane_gain[first(upstream)] += fork_gain(rules, memory, fork, view.facing[fork])
        upstream = rest(upstream)


@inlined
def ember_gain(rules: Rules, memory: Memory, fork: int, lane: int) -> int:
    stray = fork_gain(rules, memory, fork, 0)
    return stray + (memory.lane_gain[lane] - stray) * rules.ember_accuracy // p.CERTAIN


@inlined
def cataclysm_gain(rules: Rules, view: View, memory: Memory) -> int:
    return view.scar * fork_gain(rules, memory, p.VUL_KAR, view.facing[p.VUL_KAR])


@kernel
def best_ember_gain(rules: Rules, memory: Memory) -> int:
    best = 0
    for fork in range(p.FIRST_EMBER, p.FIRST_EMBER + rules.embers):
        lane = rules.branch_lane[fork, 0, 0]
        for branch in range(1, rules.branches[fork, 0]):
            other = rules.branch_lane[fork, 0, branch]
            lane = other if memory.lane_gain[other] > memory.lane_gain[lane] else lane
        best = max(best, ember_gain(rules, memory, fork, lane))
    return best
