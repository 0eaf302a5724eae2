"""Build the value network's accumulator for a whole position, or for the part of it that one move changes.

A position's features fall into two halves, `add_board` and `add_hands`, so that gifts and discards can be
compared without adding the first again. The `*_rows` functions each sum the features that depend on one tile
or one pawn. To evaluate a move, subtract that sum as it is before the move, and add it as it is after.

Call `update_context` before any of these.
"""

from islandsim.policies.forbidden_island.value import pawn_features as pawns
from islandsim.policies.forbidden_island.value import tile_features
from islandsim.policies.forbidden_island.value.card_features import add_cards, add_treasure
from islandsim.policies.forbidden_island.value.context import PLAIN, Context, needed_shrines
from islandsim.policies.forbidden_island.value.network import Accumulator, Network, empty_accumulator
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Record
from islandsim.simulator.core.bits import bit, first_n, has
from islandsim.simulator.forbidden_island.pieces import TREASURE_COUNT
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


class Evaluator(Record):
    """The scratch space for evaluating positions."""

    context: Context
    goals: pawns.Goals


@kernel
def add_hands(
    acc: Accumulator, net: Network, rules: Rules, state: State, evaluator: Evaluator
) -> Accumulator:
    """Add the features of the cards, and of the distances to the landing, the shrines and the partners."""
    context, goals = evaluator.context, evaluator.goals
    acc = add_cards(acc, net, rules, state, context)
    for seat in range(state.players):
        goals.count = 0
        pawns.list_key_tiles(rules, state, context, goals, seat)
        pawns.list_partners(rules, state, context, goals, seat, first_n(seat))  # each pair once
        acc = pawns.add_goal_distances(acc, net, context, goals, state.pawn[seat])
    return acc


@kernel
def add_board(
    acc: Accumulator, net: Network, rules: Rules, state: State, evaluator: Evaluator
) -> Accumulator:
    """Add the features that `add_hands` leaves out. None depends on a treasure card in a hand."""
    context, goals = evaluator.context, evaluator.goals
    acc = tile_features.add_progress(acc, net, rules, state, context)
    acc = tile_features.add_tiles(acc, net, rules, state, context, state.land)
    for seat in range(state.players):
        goals.count = 0
        pawns.list_flooded_tiles(rules, state, context, goals, seat, state.land)
        acc = pawns.add_goal_distances(acc, net, context, goals, state.pawn[seat])
        acc = pawns.add_pawn_tile(acc, net, rules, state, context, seat, state.pawn[seat])
    return pawns.add_lifts_needed(acc, net, rules, state, pawns.occupied(state, first_n(state.players)))


@inlined
def accumulate(net: Network, rules: Rules, state: State, evaluator: Evaluator) -> Accumulator:
    """The accumulator of a whole position."""
    board = add_board(empty_accumulator(net), net, rules, state, evaluator)
    return add_hands(board, net, rules, state, evaluator)


@inlined
def plain_tile_rows(net: Network, rules: Rules, state: State, evaluator: Evaluator, tile: int) -> Accumulator:
    """The sum of the features of a flooded tile that is no needed shrine, nor the landing, and has no pawn.

    Such a tile has no features when it is dry, so this is all that shoring it up changes.
    """
    context, goals = evaluator.context, evaluator.goals
    seat = context.next_seat
    acc = tile_features.add_danger(empty_accumulator(net), net, rules, state, context, tile, PLAIN)
    acc = tile_features.add_location(acc, net, rules, state, context, tile, needed_shrines(state)[0])
    goals.count = 0
    pawns.list_flooded_tiles(rules, state, context, goals, seat, bit(tile))
    return pawns.add_goal_distances(acc, net, context, goals, state.pawn[seat])


@kernel
def tile_rows(net: Network, rules: Rules, state: State, evaluator: Evaluator, tile: int) -> Accumulator:
    """The sum of the features that depend on whether a tile is flooded.

    They are its own, those of the pawns on it, and, for a shrine, those of its treasure and its other shrine.
    """
    context, goals = evaluator.context, evaluator.goals
    acc = empty_accumulator(net)
    tiles = bit(tile)
    for treasure in range(TREASURE_COUNT):
        if has(state.shrines[treasure], tile) and has(state.wanted, treasure):
            tiles = state.shrines[treasure] & state.land
            acc = add_treasure(acc, net, rules, state, context, treasure)
    acc = tile_features.add_tiles(acc, net, rules, state, context, tiles)
    for seat in range(state.players):
        if tiles & state.flooded and context.order[seat] < context.shorers:
            goals.count = 0
            pawns.list_flooded_tiles(rules, state, context, goals, seat, tiles)
            acc = pawns.add_goal_distances(acc, net, context, goals, state.pawn[seat])
        if state.pawn[seat] == tile:
            acc = pawns.add_pawn_tile(acc, net, rules, state, context, seat, tile)
    return acc


@kernel
def list_goals(rules: Rules, state: State, evaluator: Evaluator, seat: int) -> None:
    """List everything whose distance from a seat's pawn is a feature, for `pawn_rows`."""
    context, goals = evaluator.context, evaluator.goals
    goals.count = 0
    pawns.list_key_tiles(rules, state, context, goals, seat)
    pawns.list_partners(rules, state, context, goals, seat, first_n(state.players) & ~bit(seat))
    pawns.list_flooded_tiles(rules, state, context, goals, seat, state.land)


@inlined
def pawn_rows(
    net: Network, rules: Rules, state: State, evaluator: Evaluator, seat: int, tile: int
) -> Accumulator:
    """The sum of the features that depend on a seat's pawn, were it on `tile`. Call `list_goals` first."""
    acc = pawns.add_goal_distances(empty_accumulator(net), net, evaluator.context, evaluator.goals, tile)
    acc = pawns.add_pawn_tile(acc, net, rules, state, evaluator.context, seat, tile)
    others = pawns.occupied(state, first_n(state.players) & ~bit(seat))
    return pawns.add_lifts_needed(acc, net, rules, state, others | bit(tile))
