"""The `raider`: it chooses its cards for their marbles, and aims at the richest rivals.

Every token counts the same to it, whatever its colour. It heads home only in the last turns.
"""

from islandsim.policies.fireball_island.tactics import aims as a
from islandsim.policies.fireball_island.tactics.answers import answer
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.scoring import score
from islandsim.simulator.fireball_island.state import View


class Weights(a.Habits):
    theft_for_each_token: int  # that the victim holds
    theft_for_each_point: int
    cataclysm: int  # the value of moving the Tracker on, which adds fireballs
    token: int
    token_pull: int


@kernel
def _aim(rules: Rules, view: View, w: Weights, aims: a.Aims) -> None:
    a.plain_aims(rules, view, w, aims)
    for seat in range(view.players):
        aims.theft[seat] += w.theft_for_each_token * a.token_count(view, seat)
        aims.theft[seat] += w.theft_for_each_point * score(rules, view, seat)
    for colour in range(p.COLOUR_COUNT):
        aims.token[colour] = w.token
    aims.token_pull, aims.hurry = w.token_pull, w.cataclysm


@kernel
def choose(rules: Rules, view: View, w: Weights, memory: a.Memory, _rng: Stream) -> int:
    if a.needs_aims(view):
        _aim(rules, view, w, memory.aims)
    return answer(rules, view, memory)
