"""The `balanced` strategy: every source of points by its expected worth, against the risk.

The further ahead it is, and the barer the island, the harder it heads home and the sooner it boards.
"""

from islandsim.policies.arithmetic import UNIT, pick, scaled
from islandsim.policies.fireball_island.tactics import aims as a
from islandsim.policies.fireball_island.tactics.answers import answer
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Ints, array
from islandsim.simulator.core.bits import size
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.scoring import score
from islandsim.simulator.fireball_island.state import View


class Weights(a.Habits):
    token_by_held: Ints = array(6)  # the value of a token, by how many of its colour are held
    token_points: int  # and for each point that it adds at once
    token_pull: int
    heart: int  # factor on its points
    heart_pull: int  # while it lies free
    theft_for_each_point: int  # that the victim has
    snapshot: int  # factor on its points
    detour: int  # steps, times UNIT, that a snapshot not needed for boarding is worth
    tour_pull_by_lacking: Ints = array(4)  # by the snapshots still to fetch
    tour_pull_for_lead: int  # factor
    tour_pull_for_bareness: int  # once every token is gone
    rival_snapshots: int  # factor on snapshots not yet aboard, in judging the lead
    board_for_points: int  # factor
    board_for_lead: int  # factor
    reluctance: int  # to board
    hurry_for_lead: int  # factor


@kernel
def _aim(rules: Rules, view: View, w: Weights, aims: a.Aims) -> None:
    a.plain_aims(rules, view, w, aims)
    lead, held = a.lead(rules, view, w.rival_snapshots), view.snapshots[view.active]
    for colour in range(p.COLOUR_COUNT):
        promise = pick(w.token_by_held, view.tokens[view.active, colour])
        aims.token[colour] = promise + w.token_points * a.next_token_points(rules, view, colour)
    for seat in range(view.players):
        aims.theft[seat] += w.theft_for_each_point * score(rules, view, seat)
    aims.token_pull, aims.hurry = w.token_pull, scaled(lead, w.hurry_for_lead)
    aims.heart, aims.heart_pull = w.heart * rules.heart_points, w.heart_pull * (view.heart_holder == p.NOBODY)
    aims.snapshot, aims.tour = w.snapshot * rules.snapshot_points, a.best_tour(rules, view, w.detour)
    gone = UNIT - UNIT * size(view.tokens_lying) // max(rules.token_slots, 1)
    aims.tour_pull = w.tour_pull_by_lacking[size(aims.tour)] + scaled(gone, w.tour_pull_for_bareness)
    aims.tour_pull += scaled(max(lead, 0), w.tour_pull_for_lead) // UNIT
    aims.board = w.board_for_points * a.boarding_points(rules, view, held) + scaled(lead, w.board_for_lead)
    aims.board -= w.reluctance


@kernel
def choose(rules: Rules, view: View, w: Weights, memory: a.Memory, _rng: Stream) -> int:
    if a.needs_aims(view):
        _aim(rules, view, w, memory.aims)
    return answer(rules, view, memory)
