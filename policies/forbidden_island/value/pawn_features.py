"""The value network's features of where the pawns stand.

Most give a pawn's distance to a *goal*: the landing, a shrine, a flooded tile, or a partner with whom to
exchange cards. Distance is the last axis of those blocks, so a goal's features are consecutive rows. The
`list_*` functions find the first of those rows for each goal of one pawn. `add_goal_distances` then needs
only one look-up for each goal to try that pawn on any tile.

Each `add_*` function returns the accumulator with some features added. `features` describes their axes.
"""

from islandsim.policies.arithmetic import ranked, unranked
from islandsim.policies.forbidden_island.value import features as f
from islandsim.policies.forbidden_island.value.context import (
    Context,
    Shrines,
    importance_of,
    pile_of,
    spare_treasures,
)
from islandsim.policies.forbidden_island.value.distances import FIRST_TREASURE, distance_row
from islandsim.policies.forbidden_island.value.features import feature
from islandsim.policies.forbidden_island.value.network import Accumulator, Network, add
from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.bits import bit, bit_if, has, members, size, without_lowest
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import traits_of
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import treasures_needed

# The landing and each treasure are up to two goals, and each partner is up to three.
MAX_GOALS = 2 * (1 + p.TREASURE_COUNT) + 3 * (p.MAX_PLAYERS - 1) + p.MAX_TILES
_ON_FOOT, _FLIES, _DIVES = range(3)  # a pawn's mobility
_NO_NEED_TO_MEET = 3  # the last value of the partners' `missing` axis, for a pair with no reason to meet
# The ability that most helps two partners to exchange cards.
_NO_HELP, _NAVIGATOR_HELPS, _PILOT_HELPS, _MESSENGER_RECEIVES, _MESSENGER_GIVES = range(5)


class Goals(Record):
    """A list of one pawn's goals."""

    count: int
    first_feature: Ints = array(MAX_GOALS)  # the network's row for a distance of 0
    distance_row: Ints = array(MAX_GOALS)  # the distance matrix's row for the goal


@inlined
def _append(goals: Goals, first_feature: int, row: int) -> None:
    index = goals.count
    goals.first_feature[index] = first_feature
    goals.distance_row[index] = row
    goals.count = index + 1


@inlined
def list_key_tiles(rules: Rules, state: State, context: Context, goals: Goals, seat: int) -> None:
    """Append to a seat's goals the landing, and the nearer shrine of each wanted treasure."""
    ability = traits_of(rules, state, seat).ability
    order = context.order[seat]
    set_size = state.set_size[seat]
    movement = context.distances.movement[seat]
    needed = treasures_needed(rules, state)
    mobility = _FLIES if ability == p.PILOT else _ON_FOOT
    mobility = _DIVES if ability == p.DIVER else mobility
    row = distance_row(movement, state.landing)
    _append(goals, feature(f.TO_LANDING, (needed, order, mobility, state.held[p.HELICOPTER], 0)), row)
    if context.is_other_game:
        _append(goals, feature(f.OTHER_TO_LANDING, (context.table, needed, order, 0)), row)
    for treasure in members(state.wanted):
        one_shrine = without_lowest(state.shrines[treasure] & state.land) == 0
        missing = set_size - state.hand[seat, treasure]
        shrine = missing, order, ability == p.PILOT, one_shrine, state.held[treasure] >= set_size, 0
        row = distance_row(movement, FIRST_TREASURE + treasure)
        _append(goals, feature(f.TO_SHRINE, shrine), row)
        if context.is_other_game:
            other = context.table, spare_treasures(rules, state), missing, order, 0
            _append(goals, feature(f.OTHER_TO_SHRINE, other), row)


@inlined
def _best_exchange(state: State, early: int, late: int) -> tuple[int, int, int]:
    """Find the wanted treasure that two seats both collect, and of which they hold most cards.

    `early` is the seat that moves first. Returns how many cards of that treasure they hold together,
    how many of those `late` holds, and how many treasures they share.
    """
    best = kinds = both_hold = 0
    for treasure in range(p.TREASURE_COUNT):
        both_hold |= bit_if(min(state.hand[early, treasure], state.hand[late, treasure]), treasure)
    for treasure in members(both_hold & state.wanted):
        one, other = state.hand[early, treasure], state.hand[late, treasure]
        is_shared = (one < state.set_size[early]) & (other < state.set_size[late])
        rank = ranked(one + other, other)
        best = max(best, rank if is_shared else 0)
        kinds += 1 if is_shared else 0
    together, late_share = unranked(best)
    return together, late_share, kinds


@inlined
def _exchange_help(giver: int, receiver: int) -> int:
    """The `exchange_help` value for a giver and a receiver who have these abilities."""
    best = _NAVIGATOR_HELPS if (giver == p.NAVIGATOR) | (receiver == p.NAVIGATOR) else _NO_HELP
    best = _PILOT_HELPS if (giver == p.PILOT) | (receiver == p.PILOT) else best
    best = _MESSENGER_RECEIVES if receiver == p.MESSENGER else best
    return _MESSENGER_GIVES if giver == p.MESSENGER else best


@inlined
def list_partners(rules: Rules, state: State, context: Context, goals: Goals, seat: int, others: int) -> None:
    """Append to a seat's goals the pawns of the seats in `others`.

    A pair has the same features from either side. The seat that lacks more cards is taken to be the giver,
    or, in a tie, the one that moves earlier.
    """
    for other in members(others):
        early, late = (seat, other) if context.order[seat] < context.order[other] else (other, seat)
        together, late_share, kinds = _best_exchange(state, early, late)
        late_lead = 2 * late_share - together + state.set_size[early] - state.set_size[late]
        giver, receiver = (early, late) if late_lead >= 0 else (late, early)
        missing = min(state.set_size[receiver] - together, _NO_NEED_TO_MEET - 1)
        missing = missing if kinds else _NO_NEED_TO_MEET
        abilities = traits_of(rules, state, giver).ability, traits_of(rules, state, receiver).ability
        exchange_help = _exchange_help(abilities[0], abilities[1])
        movement = max(context.distances.movement[seat], context.distances.movement[other])
        row = distance_row(movement, state.pawn[other])
        _append(goals, feature(f.TO_PARTNER, (missing, late_lead == 0, exchange_help, kinds > 1, 0)), row)
        if context.is_other_game:
            _append(goals, feature(f.OTHER_TO_PARTNER, (context.table, missing, 0)), row)
        missing = _NO_NEED_TO_MEET if exchange_help == _MESSENGER_GIVES else missing
        by_order = missing, context.order[giver], context.order[receiver], 0
        _append(goals, feature(f.TO_PARTNER_BY_ORDER, by_order), row)


@inlined
def list_flooded_tiles(
    rules: Rules, state: State, context: Context, goals: Goals, seat: int, tiles: int, shrines: Shrines
) -> None:
    """Append to a seat's goals the flooded ones among `tiles` that it might be the one to shore up.

    For the seat that moves next, that is all of them. For the other `context.shorers` it is the landing,
    and the needed shrines with no dry twin.
    """
    order = context.order[seat]
    ability = traits_of(rules, state, seat).ability
    _, no_dry_twin, _ = shrines
    tiles &= state.flooded if order == 0 else state.flooded & (no_dry_twin | bit(state.landing))
    for tile in members(tiles if order < context.shorers else 0):
        threat = context.threat[pile_of(state, context, tile)]
        flooded = importance_of(state, shrines, tile), order, threat, ability == p.PILOT, 0
        _append(
            goals, feature(f.TO_FLOODED_TILE, flooded), distance_row(context.distances.movement[seat], tile)
        )


@inlined
def add_goal_distances(
    acc: Accumulator, net: Network, context: Context, goals: Goals, tile: int
) -> Accumulator:
    """Add the feature of each listed goal, for a pawn on `tile`."""
    for goal in range(goals.count):
        steps = context.distances.steps[goals.distance_row[goal], tile]
        acc = add(acc, net, goals.first_feature[goal] + steps)
    return acc


@inlined
def add_pawn_tile(
    acc: Accumulator, net: Network, rules: Rules, state: State, context: Context, seat: int, tile: int
) -> Accumulator:
    """Add the features of a seat's pawn on `tile`: how safe it is there, and what it could shore up."""
    traits = traits_of(rules, state, seat)
    exits = traits.neighbours[tile] & state.land
    threat = context.threat[pile_of(state, context, tile)]
    threat_if_flooded = threat + 1 if has(state.flooded, tile) else 0
    pawn_tile = traits.swims_like, size(exits), threat_if_flooded, state.held[p.HELICOPTER]
    acc = add(acc, net, feature(f.PAWN_TILE, pawn_tile))
    in_reach = exits | bit(tile)
    reach = context.order[seat], size(in_reach & state.flood_discard), size(in_reach & context.top_group)
    return add(acc, net, feature(f.SHORING_REACH, reach))


@inlined
def occupied(state: State, seats: int) -> int:
    """The tiles on which these seats' pawns stand."""
    tiles = 0
    for seat in members(seats):
        tiles |= bit(state.pawn[seat])
    return tiles


@inlined
def add_lifts_needed(
    acc: Accumulator, net: Network, rules: Rules, state: State, pawn_tiles: int
) -> Accumulator:
    """Add the feature of how many lifts would bring pawns on this set of tiles to the landing."""
    uncaptured = treasures_needed(rules, state)
    groups_away = size(pawn_tiles & ~bit(state.landing))
    return add(acc, net, feature(f.LIFTS_NEEDED, (uncaptured, state.held[p.HELICOPTER], groups_away)))
