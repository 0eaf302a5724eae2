"""The `raider` policy, which chooses its cards for their marbles, and aims at the richest rivals.

Every token counts the same to it, whatever its colour. It heads home only in the last turns.
`tactics` gives the units of the weights, and `tactics.goals` says what a pull is.
"""

from islandsim.policies.arithmetic import UNIT
from islandsim.policies.fireball_island.tactics import goals as g
from islandsim.policies.fireball_island.tactics.answers import answer
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import scoring
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View

_TYPICAL_SET = 3  # it prices a token by a set of this many, and a knock-down at no less than that whole set


class Weights(g.CommonWeights):
    """The keys of this policy's weights file, with those that it inherits."""

    theft_for_each_token: int  # added to the value of a knock-down for each token that the victim has
    theft_for_each_point: int  # and for each point
    cataclysm: int  # the value of moving the Tracker on, which adds fireballs
    token: int  # factor on a token's points
    token_pull: int


@kernel
def _set_goals(rules: Rules, view: View, w: Weights, goals: g.Goals) -> None:
    g.set_default_goals(rules, view, w, goals)
    for pawn in range(view.pawns):
        if s.treasures_of(view, pawn):
            tokens = 0
            for colour in range(p.COLOUR_COUNT):
                tokens += view.tokens[pawn, colour]
            goals.theft[pawn] += UNIT * rules.token_points[_TYPICAL_SET] + w.theft_for_each_token * tokens
            goals.theft[pawn] += w.theft_for_each_point * scoring.score(rules, view, s.seat_of(view, pawn))
    for colour in range(p.COLOUR_COUNT):
        goals.token[colour] = w.token * rules.token_points[_TYPICAL_SET] // _TYPICAL_SET
    goals.nearby_tokens = w.token_pull
    goals.cataclysm = w.cataclysm


@kernel
def choose(rules: Rules, view: View, w: Weights, memory: g.Memory, _rng: Stream) -> int:
    """Return the index of the option to take, setting the goals first at the start of a turn."""
    if g.needs_goals(view, memory):
        _set_goals(rules, view, w, memory.goals)
        g.finish_goals(rules, view, memory)
    return answer(rules, view, memory)
