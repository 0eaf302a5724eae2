"""Distances over the island as it now is, worked out only when asked for."""

from islandsim.policies.forbidden_island.greedy.memory import DIAGONALLY, DIVING, FAR, WALKING, Atlas
from islandsim.simulator.bits import first, has, only, rest
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel


@inlined
def gait_of(ability: int) -> int:
    return DIAGONALLY if ability == p.EXPLORER else DIVING if ability == p.DIVER else WALKING


@kernel
def _measure(rules: Rules, state: State, atlas: Atlas, gait: int, goal: int) -> None:
    for tile in range(p.MAX_TILES):
        atlas.distance[gait, goal, tile] = FAR
    unseen = rules.island if gait == DIVING else state.land
    ring, distance = only(goal), 0
    while ring and distance < FAR:
        unseen &= ~ring
        beyond = 0
        while ring:
            tile = first(ring)
            atlas.distance[gait, goal, tile] = distance
            beyond |= rules.surrounding[tile] if gait == DIAGONALLY else rules.adjacent[tile]
            ring = rest(ring)
        ring, distance = beyond & unseen, distance + 1
    atlas.known[gait] |= only(goal)


@inlined
def chart(rules: Rules, state: State, atlas: Atlas, gait: int, goal: int) -> None:
    """Make `atlas.distance[gait, goal]` current. A diver's distances ignore sinkings."""
    if atlas.land != state.land:
        atlas.land = state.land
        atlas.known[WALKING] = atlas.known[DIAGONALLY] = 0
    if not has(atlas.known[gait], goal):
        _measure(rules, state, atlas, gait, goal)
