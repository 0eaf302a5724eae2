"""The `photographer` policy, which fetches snapshots, races home for the Penny and boards at once.

Tokens only decide between routes that are about as short.
`tactics` gives the units of the weights, and `tactics.goals` says what a pull is.
"""

from islandsim.policies.fireball_island.tactics import goals as g
from islandsim.policies.fireball_island.tactics.answers import answer
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View


class Weights(g.CommonWeights):
    """The keys of this policy's weights file, with those that it inherits."""

    snapshot: int  # the value of taking one, besides its points
    detour: int  # steps, times UNIT, that it will go out of its way for a snapshot that it does not need
    tour_pull: int  # factor on a snapshot's points
    token_pull: int


@kernel
def _set_goals(rules: Rules, view: View, w: Weights, goals: g.Goals) -> None:
    g.set_default_goals(rules, view, w, goals)
    goals.nearby_tokens = w.token_pull
    g.head_home(rules, view, goals, w.snapshot, w.detour, w.tour_pull)


@kernel
def choose(rules: Rules, view: View, w: Weights, memory: g.Memory, _rng: Stream) -> int:
    """Return the index of the option to take, setting the goals first at the start of a turn."""
    if g.needs_goals(view, memory):
        _set_goals(rules, view, w, memory.goals)
        g.finish_goals(rules, view, memory)
    return answer(rules, view, memory)
