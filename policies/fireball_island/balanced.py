"""The `balanced` policy, which weighs every source of points against the risk.

It values tokens as the `collector` does. It fetches the snapshots that it has time for, and keeps within
reach of the helipad as the end nears. It begins the last turns only if boarding puts it ahead.
`tactics` gives the units of the weights, and `tactics.goals` says what a pull is.
"""

from islandsim.policies.arithmetic import UNIT, scaled
from islandsim.policies.fireball_island import collector
from islandsim.policies.fireball_island.tactics import goals as g
from islandsim.policies.fireball_island.tactics import outlook
from islandsim.policies.fireball_island.tactics.answers import answer
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Ints, array
from islandsim.simulator.core.bits import size
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import scoring
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.routes import may_board
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View


class Weights(collector.Weights):
    """The keys of this policy's weights file, with those that it inherits."""

    heart: int  # factor on the Heart's points
    heart_pull: int  # factor on those, while it lies on its space
    theft_for_each_point: int  # added to the value of a knock-down for each point that the victim has
    snapshot: int  # factor on a snapshot's points
    detour: int  # steps, times UNIT, that it will go out of its way for a snapshot
    right_to_board: int  # and for having enough of them to board before the last turns
    tour_pull_by_lacking: Ints = array(4)  # the pull of a tour, by how many snapshots it has still to fetch
    tour_pull_for_lead: int  # added to that, divided by UNIT, for each point of its lead
    tour_pull_for_bareness: int  # added to that in proportion to the slabs that are empty
    home: int  # factor on the points for boarding, if that stays within reach before the last turns
    doubt: int  # steps, times UNIT, by which its reach may be wrong, for each move before the last turns
    rival_snapshots: int  # factor on the rivals' snapshots that are not yet aboard, in judging the lead
    board_for_points: int  # the value of boarding early, for each point that it scores
    board_for_lead: int  # added to that for each point by which it then leads
    reluctance: int  # taken from that
    hurry_for_lead: int  # the value of moving the Tracker on, for each point of its lead


@kernel
def _plan_way_home(rules: Rules, view: View, w: Weights, goals: g.Goals, lead: int) -> None:
    """Before the last turns: choose a tour, and whether to end it aboard. `lead` is as if it had boarded."""
    goals.later_boarding = w.home
    spread = g.PACE_SPREAD + scaled(outlook.moves_before_last_turns(rules, view), w.doubt) // UNIT
    goals.chance_for_step = max(1, UNIT // (2 * spread))
    goals.tour = g.best_tour(rules, view, goals, w.detour, w.right_to_board)
    snapshots = view.snapshots[view.seat]
    points = rules.snapshot_points * size(snapshots) + outlook.maw_points(rules, view, view.seat)
    board = w.board_for_points * points + scaled(lead, w.board_for_lead) - w.reluctance
    if lead > 0 and board > 0:
        goals.board = board
    if goals.tour or (goals.board != g.NEVER and may_board(rules, view, snapshots, True)):
        bareness = UNIT - UNIT * size(s.stocked_slabs(view)) // max(rules.slab_count, 1)
        goals.tour_step_cost = w.tour_pull_by_lacking[size(goals.tour)] + scaled(
            bareness, w.tour_pull_for_bareness
        )
        goals.tour_step_cost += scaled(max(lead, 0), w.tour_pull_for_lead) // UNIT


@kernel
def set_goals(rules: Rules, view: View, w: Weights, goals: g.Goals) -> None:
    """Set the collector's goals, and add those for the Heart, the snapshots and the way home."""
    collector.set_goals(rules, view, w, goals)
    lead = outlook.lead(rules, view, UNIT, w.rival_snapshots)
    for pawn in range(view.pawns):
        goals.theft[pawn] += w.theft_for_each_point * scoring.score(rules, view, s.seat_of(view, pawn))
    goals.cataclysm = scaled(lead, w.hurry_for_lead)
    goals.heart = w.heart * rules.heart_points
    if view.heart_holder == p.NOBODY:
        goals.heart_step_cost = scaled(goals.heart, w.heart_pull)
    goals.snapshot = w.snapshot * rules.snapshot_points
    if not s.in_last_turns(view):
        _plan_way_home(rules, view, w, goals, lead + UNIT * outlook.maw_points(rules, view, view.seat))


@kernel
def choose(rules: Rules, view: View, w: Weights, memory: g.Memory, _rng: Stream) -> int:
    """Return the index of the option to take, setting the goals first at the start of a turn."""
    if g.needs_goals(view, memory):
        set_goals(rules, view, w, memory.goals)
        g.finish_goals(rules, view, memory)
    return answer(rules, view, memory)
