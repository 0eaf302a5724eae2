"""The `heart-hunter` policy, which runs for the Heart, or chases and aims marbles at whoever holds it.

Once it has the Heart, or a rival has taken that aboard, it fetches snapshots and leaves.
`tactics.goals` gives the units of the weights, and says what a pull is.
"""

from islandsim.policies.fireball_island.tactics import goals as g
from islandsim.policies.fireball_island.tactics.answers import answer
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View


class Weights(g.CommonWeights):
    """The keys of this policy's weights file, with those that it inherits."""

    heart: int  # the value of taking it
    heart_pull: int  # while nobody holds it
    chase_pull: int  # while a rival holds it
    heart_theft: int  # the value of knocking that rival down
    snapshot: int  # the value of taking one
    detour: int  # steps, times UNIT, that it will go out of its way for a snapshot that it does not need
    tour_pull: int


@kernel
def _set_goals(rules: Rules, view: View, w: Weights, goals: g.Goals) -> None:
    g.set_default_goals(rules, view, w, goals)
    holder = view.heart_holder
    goals.heart, goals.snapshot = w.heart, w.snapshot
    if holder == p.NOBODY:
        goals.heart_step_cost = w.heart_pull
    elif holder != view.active and not view.boarded[holder]:
        goals.heart_step_cost = w.chase_pull
        goals.theft[holder] = w.heart_theft
    else:
        goals.tour = g.best_tour(rules, view, w.detour)
        goals.tour_step_cost = w.tour_pull
        goals.board = g.ALWAYS


@kernel
def choose(rules: Rules, view: View, w: Weights, memory: g.Memory, _rng: Stream) -> int:
    """Return the index of the option to take, setting the goals first at the start of a turn."""
    if g.needs_goals(view):
        _set_goals(rules, view, w, memory.goals)
    return answer(rules, view, memory)
