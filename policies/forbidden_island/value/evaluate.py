"""Build the value network's accumulator for a whole position, or for the part of it that one move changes.

A position's features fall into two halves, `add_board` and `add_hands`, so that gifts and discards can be
compared without adding the first again. Likewise, spending sandbags changes `add_dangers_and_cards`, and
leaves the rest, `common_rows`, as it is.

The other `*_rows` functions each sum the features that depend on one tile or one pawn. To evaluate a move,
subtract that sum as it is before the move, and add it as it is after.

Call `update_context` before any of these.
"""

from islandsim.policies.forbidden_island.value import pawn_features as pawns
from islandsim.policies.forbidden_island.value import tile_features
from islandsim.policies.forbidden_island.value.card_features import add_cards, add_treasure
from islandsim.policies.forbidden_island.value.context import PLAIN, Context, needed_shrines
from islandsim.policies.forbidden_island.value.network import Accumulator, Network, empty_accumulator
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Record
from islandsim.simulator.core.bits import bit, first_n, has, members
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

_NO_SHRINES = 0, 0, 0  # stands for `needed_shrines` where the only tile in question is none of them


class Evaluator(Record):
    """The scratch space for evaluating positions."""

    context: Context
    goals: pawns.Goals
    other_pawns: int  # the set of the tiles on which the pawns stand, but for the one given to `list_goals`


@kernel
def _add_key_distances(
    acc: Accumulator, net: Network, rules: Rules, state: State, evaluator: Evaluator
) -> Accumulator:
    """Add the features of each pawn's distances to the landing, the shrines and its partners."""
    context, goals = evaluator.context, evaluator.goals
    for seat in range(state.players):
        goals.count = 0
        pawns.list_key_tiles(rules, state, context, goals, seat)
        pawns.list_partners(rules, state, context, goals, seat, first_n(seat))  # each pair once
        acc = pawns.add_goal_distances(acc, net, context, goals, state.pawn[seat])
    return acc


@kernel
def _add_locations_and_pawns(
    acc: Accumulator, net: Network, rules: Rules, state: State, evaluator: Evaluator
) -> Accumulator:
    """Add the features of where the flooded tiles lie, and of where the pawns stand among them."""
    context, goals = evaluator.context, evaluator.goals
    shrines = needed_shrines(state)
    acc = tile_features.add_locations(acc, net, rules, state, context, state.flooded)
    for seat in range(state.players):
        goals.count = 0
        pawns.list_flooded_tiles(rules, state, context, goals, seat, state.land, shrines)
        acc = pawns.add_goal_distances(acc, net, context, goals, state.pawn[seat])
        acc = pawns.add_pawn_tile(acc, net, rules, state, context, seat, state.pawn[seat])
    return pawns.add_lifts_needed(acc, net, rules, state, pawns.occupied(state, first_n(state.players)))


@kernel
def add_hands(
    acc: Accumulator, net: Network, rules: Rules, state: State, evaluator: Evaluator
) -> Accumulator:
    """Add the features of the cards, and of the distances to the landing, the shrines and the partners."""
    acc = add_cards(acc, net, rules, state, evaluator.context)
    return _add_key_distances(acc, net, rules, state, evaluator)


@kernel
def add_board(
    acc: Accumulator, net: Network, rules: Rules, state: State, evaluator: Evaluator
) -> Accumulator:
    """Add the features that `add_hands` leaves out. None depends on a treasure card in a hand."""
    acc = tile_features.add_progress(acc, net, rules, state, evaluator.context)
    acc = tile_features.add_dangers(acc, net, rules, state, evaluator.context, state.land)
    return _add_locations_and_pawns(acc, net, rules, state, evaluator)


@kernel
def common_rows(net: Network, rules: Rules, state: State, evaluator: Evaluator) -> Accumulator:
    """The sum of the features that do not depend on who holds sandbags."""
    acc = tile_features.add_progress(empty_accumulator(net), net, rules, state, evaluator.context)
    acc = _add_locations_and_pawns(acc, net, rules, state, evaluator)
    return _add_key_distances(acc, net, rules, state, evaluator)


@kernel
def add_dangers_and_cards(
    acc: Accumulator, net: Network, rules: Rules, state: State, evaluator: Evaluator
) -> Accumulator:
    """Add the features that `common_rows` leaves out: those of the tiles' danger, and of the cards."""
    acc = tile_features.add_dangers(acc, net, rules, state, evaluator.context, state.land)
    return add_cards(acc, net, rules, state, evaluator.context)


@kernel
def accumulate(net: Network, rules: Rules, state: State, evaluator: Evaluator) -> Accumulator:
    """The accumulator of a whole position."""
    return add_dangers_and_cards(common_rows(net, rules, state, evaluator), net, rules, state, evaluator)


@inlined
def plain_tile_rows(net: Network, rules: Rules, state: State, evaluator: Evaluator, tile: int) -> Accumulator:
    """The sum of the features of a flooded tile that is no needed shrine, nor the landing, and has no pawn.

    Such a tile has no features when it is dry, so this is all that shoring it up changes.
    """
    context, goals = evaluator.context, evaluator.goals
    seat = context.next_seat
    acc = tile_features.add_danger(empty_accumulator(net), net, rules, state, context, tile, PLAIN)
    acc = tile_features.add_locations(acc, net, rules, state, context, bit(tile))
    goals.count = 0
    pawns.list_flooded_tiles(rules, state, context, goals, seat, bit(tile), _NO_SHRINES)
    return pawns.add_goal_distances(acc, net, context, goals, state.pawn[seat])


@kernel
def tile_rows(net: Network, rules: Rules, state: State, evaluator: Evaluator, tile: int) -> Accumulator:
    """The sum of the features that depend on whether a tile is flooded.

    They are its own, those of the pawns on it, and, for a shrine, those of its treasure and its other shrine.
    """
    context, goals = evaluator.context, evaluator.goals
    acc = empty_accumulator(net)
    tiles = bit(tile)
    for treasure in members(state.wanted):
        if has(state.shrines[treasure], tile):
            tiles = state.shrines[treasure] & state.land
            acc = add_treasure(acc, net, rules, state, context, treasure)
    acc = tile_features.add_dangers(acc, net, rules, state, context, tiles)
    acc = tile_features.add_locations(acc, net, rules, state, context, tiles & state.flooded)
    shrines = needed_shrines(state)
    for seat in range(state.players):
        if tiles & state.flooded and context.order[seat] < context.shorers:
            goals.count = 0
            pawns.list_flooded_tiles(rules, state, context, goals, seat, tiles, shrines)
            acc = pawns.add_goal_distances(acc, net, context, goals, state.pawn[seat])
        if state.pawn[seat] == tile:
            acc = pawns.add_pawn_tile(acc, net, rules, state, context, seat, tile)
    return acc


@kernel
def list_goals(rules: Rules, state: State, evaluator: Evaluator, seat: int) -> None:
    """List everything whose distance from a seat's pawn is a feature, for `pawn_rows`."""
    context, goals = evaluator.context, evaluator.goals
    others = first_n(state.players) & ~bit(seat)
    evaluator.other_pawns = pawns.occupied(state, others)
    goals.count = 0
    pawns.list_key_tiles(rules, state, context, goals, seat)
    pawns.list_partners(rules, state, context, goals, seat, others)
    pawns.list_flooded_tiles(rules, state, context, goals, seat, state.land, needed_shrines(state))


@inlined
def pawn_rows(
    net: Network, rules: Rules, state: State, evaluator: Evaluator, seat: int, tile: int
) -> Accumulator:
    """The sum of the features that depend on a seat's pawn, were it on `tile`. Call `list_goals` first."""
    acc = pawns.add_goal_distances(empty_accumulator(net), net, evaluator.context, evaluator.goals, tile)
    acc = pawns.add_pawn_tile(acc, net, rules, state, evaluator.context, seat, tile)
    return pawns.add_lifts_needed(acc, net, rules, state, evaluator.other_pawns | bit(tile))
