"""Whole positions, and the change that one shoring or one pawn's move makes."""

from islandsim.policies.forbidden_island.value import places
from islandsim.policies.forbidden_island.value.cards import add_cards
from islandsim.policies.forbidden_island.value.island import add_clock, add_tiles
from islandsim.policies.forbidden_island.value.network import Network, nothing
from islandsim.policies.forbidden_island.value.outlook import Outlook
from islandsim.policies.forbidden_island.value.places import Pulls
from islandsim.simulator.bits import below, only
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel
from islandsim.simulator.lanes import Lanes
from islandsim.simulator.records import Record


class Sight(Record):
    """The scratch space for valuing positions."""

    outlook: Outlook
    pulls: Pulls


@kernel
def add_team(total: Lanes, net: Network, rules: Rules, state: State, sight: Sight) -> Lanes:
    """All that a gift or a discard can change."""
    outlook, pulls = sight.outlook, sight.pulls
    total = add_cards(total, net, rules, state, outlook)
    for seat in range(state.players):
        pulls.count = 0
        places.list_goals(rules, state, outlook, pulls, seat)
        places.list_partners(rules, state, outlook, pulls, seat, below(seat))
        total = places.add_pulls(total, net, outlook, pulls, state.pawn[seat])
    return total


@kernel
def add_ground(total: Lanes, net: Network, rules: Rules, state: State, sight: Sight) -> Lanes:
    """All that no treasure card in a hand bears on."""
    outlook, pulls = sight.outlook, sight.pulls
    total = add_clock(total, net, rules, state, outlook)
    total = add_tiles(total, net, rules, state, outlook, state.land)
    for seat in range(state.players):
        pulls.count = 0
        places.list_wards(state, outlook, pulls, seat, state.land)
        total = places.add_pulls(total, net, outlook, pulls, state.pawn[seat])
        total = places.add_footing(total, net, rules, state, outlook, seat, state.pawn[seat])
    return places.add_boarding(total, net, state, places.occupied(state, below(state.players)))


@inlined
def appraise(net: Network, rules: Rules, state: State, sight: Sight) -> Lanes:
    return add_team(add_ground(nothing(net), net, rules, state, sight), net, rules, state, sight)


@kernel
def list_pulls(rules: Rules, state: State, sight: Sight, seat: int) -> None:
    """Prepare for `place`."""
    outlook, pulls = sight.outlook, sight.pulls
    pulls.count = 0
    places.list_goals(rules, state, outlook, pulls, seat)
    places.list_partners(rules, state, outlook, pulls, seat, below(state.players) & ~only(seat))
    places.list_wards(state, outlook, pulls, seat, state.land)


@inlined
def place(net: Network, rules: Rules, state: State, sight: Sight, seat: int, tile: int) -> Lanes:
    """The features that depend on this seat's pawn, were it on `tile`."""
    total = places.add_pulls(nothing(net), net, sight.outlook, sight.pulls, tile)
    total = places.add_footing(total, net, rules, state, sight.outlook, seat, tile)
    others = places.occupied(state, below(state.players) & ~only(seat))
    return places.add_boarding(total, net, state, others | only(tile))
