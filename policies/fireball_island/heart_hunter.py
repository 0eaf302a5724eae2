"""The `heart-hunter` policy, which runs for the Heart, or chases and aims marbles at whoever holds it.

Once it has the Heart, or a rival has taken that aboard, it fetches snapshots and leaves.
`tactics` gives the units of the weights, and `tactics.goals` says what a pull is.
"""

from islandsim.policies.fireball_island.tactics import goals as g
from islandsim.policies.fireball_island.tactics.answers import answer
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import scoring
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View


class Weights(g.CommonWeights):
    """The keys of this policy's weights file, with those that it inherits."""

    heart: int  # the value of taking it, besides its points
    heart_pull: int  # factor on its points, while it lies on its space
    chase_pull: int  # the same, while a rival holds it
    heart_theft: int  # added to the value of knocking that rival down, which brings the Heart's loss nearer
    snapshot: int  # the value of taking one, besides its points
    detour: int  # steps, times UNIT, that it will go out of its way for a snapshot that it does not need
    tour_pull: int  # factor on a snapshot's points
    token_pull: int


@kernel
def _set_goals(rules: Rules, view: View, w: Weights, goals: g.Goals) -> None:
    g.set_default_goals(rules, view, w, goals)
    holder = view.heart_holder
    goals.heart += w.heart
    goals.nearby_tokens = w.token_pull
    if holder == p.NOBODY:
        goals.heart_step_cost = (g.LEAST_PULL + w.heart_pull) * rules.heart_points
    elif holder != p.MAW and not scoring.owns(view, view.seat, holder) and not view.boarded[holder]:
        goals.heart_step_cost = (g.LEAST_PULL + w.chase_pull) * rules.heart_points
        goals.theft[holder] += w.heart_theft
    else:
        g.head_home(rules, view, goals, w.snapshot, w.detour, w.tour_pull)


@kernel
def choose(rules: Rules, view: View, w: Weights, memory: g.Memory, _rng: Stream) -> int:
    """Return the index of the option to take, setting the goals first at the start of a turn."""
    if g.needs_goals(view, memory):
        _set_goals(rules, view, w, memory.goals)
        g.finish_goals(rules, view, memory)
    return answer(rules, view, memory)
