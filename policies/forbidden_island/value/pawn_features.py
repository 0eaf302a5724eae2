"""The features of where the pawns stand. Most are pulls: a run of rows, by the distance to something."""

import numpy as np

from islandsim.policies.arithmetic import ranked, unranked
from islandsim.policies.forbidden_island.value import features as f
from islandsim.policies.forbidden_island.value.distances import FIRST_TREASURE, gait_of, source
from islandsim.policies.forbidden_island.value.features import feature
from islandsim.policies.forbidden_island.value.network import Network, add
from islandsim.policies.forbidden_island.value.outlook import Outlook, key_tiles, pile_of, stake_of
from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.compiler.simd import Vector
from islandsim.simulator.core.bits import first, has, only, rest, size
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import neighbours
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

MAX_PULLS = 1 + p.TREASURE_COUNT + 2 * (p.MAX_PLAYERS - 1) + p.MAX_TILES
NOTHING_SHARED = 3  # as a pair's shortfall
# What helps two players to exchange cards.
NO_LINK, NAVIGATOR_LINK, PILOT_LINK, MESSENGER_RECEIVES, MESSENGER_GIVES = range(5)


class Pulls(Record):
    count: int
    first_row: Ints = array(MAX_PULLS)  # of the network
    source: Ints = array(MAX_PULLS)  # the row of the chart


@inlined
def _pull(pulls: Pulls, first_row: int, origin: int) -> None:
    place = np.uint64(pulls.count)
    pulls.first_row[place], pulls.source[place], pulls.count = first_row, origin, pulls.count + 1


@inlined
def list_goals(rules: Rules, state: State, outlook: Outlook, pulls: Pulls, seat: int) -> None:
    """The landing, and the shrines of each treasure still to be captured."""
    ability, order, need = state.ability[seat], outlook.order[seat], rules.cards_to_capture
    gait, is_pilot = gait_of(ability), ability == p.PILOT
    treasures, mobility = p.ALL_TREASURES & ~state.captured, is_pilot + 2 * (ability == p.DIVER)
    home = feature(f.HOME_PULL, (size(treasures), order, mobility, state.held[p.HELICOPTER], 0))
    _pull(pulls, home, source(gait, state.landing))
    while treasures:
        treasure = first(treasures)
        one_shrine = rest(state.shrines[treasure] & state.land) == 0
        shrine = (
            need - state.hand[seat, treasure],
            order,
            is_pilot,
            one_shrine,
            state.held[treasure] >= need,
            0,
        )
        _pull(pulls, feature(f.SHRINE_PULL, shrine), source(gait, FIRST_TREASURE + treasure))
        treasures = rest(treasures)


@inlined
def _best_exchange(rules: Rules, state: State, early: int, late: int) -> tuple[int, int, int]:
    """Two seats' cards of their best shared kind; the later seat's part; and how many kinds they share."""
    best, kinds = 0, 0
    for treasure in range(p.TREASURE_COUNT):
        one, other = state.hand[early, treasure], state.hand[late, treasure]
        shared = (
            (min(one, other) > 0)
            & (max(one, other) < rules.cards_to_capture)
            & ~has(state.captured, treasure)
        )
        best = max(best, ranked(one + other, other) * shared)
        kinds += shared
    together, later = unranked(best)
    return together, later, kinds


@inlined
def _link(giver: int, receiver: int) -> int:
    link = NAVIGATOR_LINK * ((giver == p.NAVIGATOR) | (receiver == p.NAVIGATOR))
    link = max(link, PILOT_LINK * ((giver == p.PILOT) | (receiver == p.PILOT)))
    return max(link, MESSENGER_RECEIVES * (receiver == p.MESSENGER), MESSENGER_GIVES * (giver == p.MESSENGER))


@inlined
def list_partners(rules: Rules, state: State, outlook: Outlook, pulls: Pulls, seat: int, others: int) -> None:
    """A pair's pulls are the same from either side. The one with fewer cards gives, or else the earlier."""
    while others:
        other = first(others)
        early, late = (seat, other) if outlook.order[seat] < outlook.order[other] else (other, seat)
        together, later, kinds = _best_exchange(rules, state, early, late)
        giver, receiver = (early, late) if 2 * later >= together else (late, early)
        short = min(rules.cards_to_capture - together, NOTHING_SHARED - 1) if kinds else NOTHING_SHARED
        link = _link(state.ability[giver], state.ability[receiver])
        origin = source(max(gait_of(state.ability[seat]), gait_of(state.ability[other])), state.pawn[other])
        _pull(pulls, feature(f.PAIR_PULL, (short, 2 * later == together, link, kinds > 1, 0)), origin)
        must_meet = NOTHING_SHARED if link == MESSENGER_GIVES else short
        _pull(
            pulls,
            feature(f.TIMING_PULL, (must_meet, outlook.order[giver], outlook.order[receiver], 0)),
            origin,
        )
        others = rest(others)


@inlined
def list_wards(state: State, outlook: Outlook, pulls: Pulls, seat: int, tiles: int) -> None:
    """The flooded ones among `tiles` that this seat might be the one to shore up.

    That is any for the next seat, key tiles for those after it, and none for the last.
    """
    keys, order, ability = key_tiles(state), outlook.order[seat], state.ability[seat]
    tiles &= state.flooded if order == 0 else state.flooded & (keys[1] | only(state.landing))
    tiles *= order < state.players - 1
    while tiles:
        tile = first(tiles)
        ward = (
            stake_of(state, keys, tile),
            order,
            outlook.threat[pile_of(state, outlook, tile)],
            ability == p.PILOT,
            0,
        )
        _pull(pulls, feature(f.GUARD_PULL, ward), source(gait_of(ability), tile))
        tiles = rest(tiles)


@inlined
def add_pulls(total: Vector, net: Network, outlook: Outlook, pulls: Pulls, tile: int) -> Vector:
    for pull in range(pulls.count):
        steps = outlook.distances.distance[
            np.uint64(pulls.source[pull]), np.uint64(tile)
        ]  # unsigned: no wrap-around check
        total = add(total, net, pulls.first_row[pull] + steps)
    return total


@inlined
def add_footing(
    total: Vector, net: Network, rules: Rules, state: State, outlook: Outlook, seat: int, tile: int
) -> Vector:
    ability = state.ability[seat]
    exits = neighbours(rules, ability, tile) & state.land
    threat = (outlook.threat[pile_of(state, outlook, tile)] + 1) * has(state.flooded, tile)
    total = add(total, net, feature(f.FOOTING, (ability, size(exits), threat, state.held[p.HELICOPTER])))
    arm = exits | only(tile)
    return add(
        total,
        net,
        feature(
            f.BEAT, (outlook.order[seat], size(arm & state.flood_discard), size(arm & outlook.top_group))
        ),
    )


@inlined
def occupied(state: State, seats: int) -> int:
    """The tiles on which these seats' pawns stand."""
    tiles = 0
    for seat in range(p.MAX_PLAYERS):
        tiles |= has(seats, seat) << state.pawn[seat]
    return tiles


@inlined
def add_boarding(total: Vector, net: Network, state: State, pawns: int) -> Vector:
    """How many lifts would bring pawns on this set of tiles to the landing."""
    uncaptured, groups = p.TREASURE_COUNT - size(state.captured), size(pawns & ~only(state.landing))
    return add(total, net, feature(f.BOARDING, (uncaptured, state.held[p.HELICOPTER], groups)))
