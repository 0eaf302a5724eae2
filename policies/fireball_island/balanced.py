"""The `balanced` policy, which weighs every source of points against the risk.

It values tokens as the `collector` does. The further ahead it is, and the fewer tokens are left on the
island, the harder it heads home and the sooner it boards.
`tactics.goals` gives the units of the weights, and says what a pull is.
"""

from islandsim.policies.arithmetic import UNIT, scaled
from islandsim.policies.fireball_island import collector
from islandsim.policies.fireball_island.tactics import goals as g
from islandsim.policies.fireball_island.tactics.answers import answer
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Ints, array
from islandsim.simulator.core.bits import size
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.scoring import score
from islandsim.simulator.fireball_island.state import View


class Weights(collector.Weights):
    """The keys of this policy's weights file, with those that it inherits."""

    heart: int  # factor on the Heart's points
    heart_pull: int  # while nobody holds it
    theft_for_each_point: int  # added to the value of a knock-down for each point that the victim has
    snapshot: int  # factor on a snapshot's points
    detour: int  # steps, times UNIT, that it will go out of its way for a snapshot that it does not need
    tour_pull_by_lacking: Ints = array(4)  # the pull of home, by how many snapshots it means to fetch first
    tour_pull_for_lead: int  # added to that, divided by UNIT, for each point of its lead
    tour_pull_for_bareness: int  # added to that in proportion to the tokens that are gone
    rival_snapshots: int  # factor on anyone's snapshots that are not yet aboard, in judging the lead
    board_for_points: int  # the value of boarding, for each point that it scores
    board_for_lead: int  # added to that for each point of its lead
    reluctance: int  # taken from that
    hurry_for_lead: int  # the value of moving the Tracker on, for each point of its lead


@kernel
def _set_goals(rules: Rules, view: View, w: Weights, goals: g.Goals) -> None:
    collector.set_goals(rules, view, w, goals)
    lead = g.lead(rules, view, w.rival_snapshots)
    for seat in range(view.players):
        goals.theft[seat] += w.theft_for_each_point * score(rules, view, seat)
    goals.cataclysm = scaled(lead, w.hurry_for_lead)
    goals.heart = w.heart * rules.heart_points
    goals.heart_step_cost = w.heart_pull if view.heart_holder == p.NOBODY else 0
    goals.snapshot = w.snapshot * rules.snapshot_points
    goals.tour = g.best_tour(rules, view, w.detour)
    gone = UNIT - UNIT * size(view.tokens_lying) // max(rules.slot_count, 1)  # the share of slots now empty
    goals.tour_step_cost = w.tour_pull_by_lacking[size(goals.tour)] + scaled(gone, w.tour_pull_for_bareness)
    goals.tour_step_cost += scaled(max(lead, 0), w.tour_pull_for_lead) // UNIT
    points = g.boarding_points(rules, view, view.snapshots[view.active])
    goals.board = w.board_for_points * points + scaled(lead, w.board_for_lead) - w.reluctance


@kernel
def choose(rules: Rules, view: View, w: Weights, memory: g.Memory, _rng: Stream) -> int:
    """Return the index of the option to take, setting the goals first at the start of a turn."""
    if g.needs_goals(view):
        _set_goals(rules, view, w, memory.goals)
    return answer(rules, view, memory)
