"""The `heart-hunter`: it runs for the Heart, or chases and bombards whoever holds it.

With the Heart, or once that is safe aboard, it fetches snapshots and leaves.
"""

from islandsim.policies.fireball_island.tactics import aims as a
from islandsim.policies.fireball_island.tactics.answers import answer
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View


class Weights(a.Habits):
    heart: int
    heart_pull: int
    chase_pull: int  # when a rival holds it
    heart_theft: int  # the value of knocking its holder down
    snapshot: int
    detour: int  # steps, times UNIT, that a snapshot not needed for boarding is worth
    tour_pull: int


@kernel
def _aim(rules: Rules, view: View, w: Weights, aims: a.Aims) -> None:
    a.plain_aims(rules, view, w, aims)
    holder = view.heart_holder
    aims.heart, aims.snapshot = w.heart, w.snapshot
    if holder == p.NOBODY:
        aims.heart_pull = w.heart_pull
    elif holder != view.active and not view.boarded[holder]:
        aims.heart_pull, aims.theft[holder] = w.chase_pull, w.heart_theft
    else:
        aims.tour, aims.tour_pull, aims.board = a.best_tour(rules, view, w.detour), w.tour_pull, a.ALWAYS


@kernel
def choose(rules: Rules, view: View, w: Weights, memory: a.Memory, _rng: Stream) -> int:
    if a.needs_aims(view):
        _aim(rules, view, w, memory.aims)
    return answer(rules, view, memory)
