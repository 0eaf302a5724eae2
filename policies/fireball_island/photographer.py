"""The `photographer`: it tours the snapshots, races home for the Penny and boards at once.

Tokens only decide between routes that are about as short.
"""

from islandsim.policies.fireball_island.tactics import aims as a
from islandsim.policies.fireball_island.tactics.answers import answer
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View


class Weights(a.Habits):
    snapshot: int
    detour: int  # steps, times UNIT, that a snapshot not needed for boarding is worth
    tour_pull: int


@kernel
def _aim(rules: Rules, view: View, w: Weights, aims: a.Aims) -> None:
    a.plain_aims(rules, view, w, aims)
    aims.snapshot, aims.tour, aims.tour_pull = w.snapshot, a.best_tour(rules, view, w.detour), w.tour_pull
    aims.board = a.ALWAYS


@kernel
def choose(rules: Rules, view: View, w: Weights, memory: a.Memory, _rng: Stream) -> int:
    if a.needs_aims(view):
        _aim(rules, view, w, memory.aims)
    return answer(rules, view, memory)
