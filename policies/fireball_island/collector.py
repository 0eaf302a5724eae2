"""The `collector`: sets of one colour pay best, so it goes where the colours it needs lie thickest.

It seeks neither snapshots nor the Heart, and heads home only in the last turns.
"""

from islandsim.policies.arithmetic import pick
from islandsim.policies.fireball_island.tactics import aims as a
from islandsim.policies.fireball_island.tactics.answers import answer
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Ints, array
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View


class Weights(a.Habits):
    token_by_held: Ints = array(6)  # the value of a token, by how many of its colour are held
    token_points: int  # and for each point that it adds at once
    token_pull: int


@kernel
def _aim(rules: Rules, view: View, w: Weights, aims: a.Aims) -> None:
    a.plain_aims(rules, view, w, aims)
    for colour in range(p.COLOUR_COUNT):
        promise = pick(w.token_by_held, view.tokens[view.active, colour])
        aims.token[colour] = promise + w.token_points * a.next_token_points(rules, view, colour)
    aims.token_pull = w.token_pull


@kernel
def choose(rules: Rules, view: View, w: Weights, memory: a.Memory, _rng: Stream) -> int:
    if a.needs_aims(view):
        _aim(rules, view, w, memory.aims)
    return answer(rules, view, memory)
