"""The `collector` policy, which goes for sets of one colour, since those score best.

It heads where the colours that it needs lie thickest, makes no detour for snapshots or the Heart, and turns
for home only in the last turns.
`tactics` gives the units of the weights, and `tactics.goals` says what a pull is.
"""

from islandsim.policies.arithmetic import lookup
from islandsim.policies.fireball_island.tactics import goals as g
from islandsim.policies.fireball_island.tactics import outlook
from islandsim.policies.fireball_island.tactics.answers import answer
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Ints, array
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import scoring
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View


class Weights(g.CommonWeights):
    """The keys of this policy's weights file, with those that it inherits."""

    token_by_held: Ints = array(
        6
    )  # by the tokens held: factor on an eighth of the points that their set lacks
    token_points: int  # factor on the points that a token scores at once
    token_pull: int


@kernel
def set_goals(rules: Rules, view: View, w: Weights, goals: g.Goals) -> None:
    """Set the default goals, but value each token by the set that it adds to, and seek tokens out."""
    g.set_default_goals(rules, view, w, goals)
    for colour in range(p.COLOUR_COUNT):
        held = scoring.tokens_held(view, view.seat, colour)
        lacking = scoring.points_for_set(rules, p.MAX_SET) - scoring.points_for_set(rules, held)
        goals.token[colour] = lookup(w.token_by_held, held) * lacking // 8
        goals.token[colour] += w.token_points * outlook.treasure_points(rules, view, view.seat, colour)
    goals.nearby_tokens = w.token_pull


@kernel
def choose(rules: Rules, view: View, w: Weights, memory: g.Memory, _rng: Stream) -> int:
    """Return the index of the option to take, setting the goals first at the start of a turn."""
    if g.needs_goals(view, memory):
        set_goals(rules, view, w, memory.goals)
        g.finish_goals(rules, view, memory)
    return answer(rules, view, memory)
