"""Whole positions, and the change that one shoring or one pawn's move makes."""

from islandsim.policies.forbidden_island.value import pawn_features
from islandsim.policies.forbidden_island.value.card_features import add_cards, add_treasure
from islandsim.policies.forbidden_island.value.network import Network, nothing
from islandsim.policies.forbidden_island.value.outlook import PLAIN, Outlook, key_tiles
from islandsim.policies.forbidden_island.value.pawn_features import Pulls
from islandsim.policies.forbidden_island.value.tile_features import (
    add_clock,
    add_passage,
    add_stake,
    add_tiles,
)
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Record
from islandsim.simulator.compiler.simd import Vector
from islandsim.simulator.core.bits import below, has, only
from islandsim.simulator.forbidden_island.pieces import TREASURE_COUNT
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


class Evaluator(Record):
    """The scratch space for valuing positions."""

    outlook: Outlook
    pulls: Pulls


@kernel
def add_team(total: Vector, net: Network, rules: Rules, state: State, evaluator: Evaluator) -> Vector:
    """All that a gift or a discard can change."""
    outlook, pulls = evaluator.outlook, evaluator.pulls
    total = add_cards(total, net, rules, state, outlook)
    for seat in range(state.players):
        pulls.count = 0
        pawn_features.list_goals(rules, state, outlook, pulls, seat)
        pawn_features.list_partners(rules, state, outlook, pulls, seat, below(seat))
        total = pawn_features.add_pulls(total, net, outlook, pulls, state.pawn[seat])
    return total


@kernel
def add_ground(total: Vector, net: Network, rules: Rules, state: State, evaluator: Evaluator) -> Vector:
    """All that no treasure card in a hand bears on."""
    outlook, pulls = evaluator.outlook, evaluator.pulls
    total = add_clock(total, net, rules, state, outlook)
    total = add_tiles(total, net, rules, state, outlook, state.land)
    for seat in range(state.players):
        pulls.count = 0
        pawn_features.list_wards(state, outlook, pulls, seat, state.land)
        total = pawn_features.add_pulls(total, net, outlook, pulls, state.pawn[seat])
        total = pawn_features.add_footing(total, net, rules, state, outlook, seat, state.pawn[seat])
    return pawn_features.add_boarding(total, net, state, pawn_features.occupied(state, below(state.players)))


@inlined
def appraise(net: Network, rules: Rules, state: State, evaluator: Evaluator) -> Vector:
    return add_team(add_ground(nothing(net), net, rules, state, evaluator), net, rules, state, evaluator)


@inlined
def plain_tile(net: Network, rules: Rules, state: State, evaluator: Evaluator, tile: int) -> Vector:
    """The features of a flooded tile that has none when dry: one with no pawn, treasure or landing."""
    outlook, pulls, seat = evaluator.outlook, evaluator.pulls, evaluator.outlook.next_seat
    total = add_stake(nothing(net), net, state, outlook, tile, PLAIN)
    total = add_passage(total, net, rules, state, outlook, tile, key_tiles(state)[0])
    pulls.count = 0
    pawn_features.list_wards(state, outlook, pulls, seat, only(tile))
    return pawn_features.add_pulls(total, net, outlook, pulls, state.pawn[seat])


@kernel
def around(net: Network, rules: Rules, state: State, evaluator: Evaluator, tile: int) -> Vector:
    """The features that depend on whether any tile is flooded: its own, its twin's, and its pawns'."""
    outlook, pulls, total, tiles = evaluator.outlook, evaluator.pulls, nothing(net), only(tile)
    for treasure in range(TREASURE_COUNT):
        if has(state.shrines[treasure], tile) and not has(state.captured, treasure):
            tiles = state.shrines[treasure] & state.land
            total = add_treasure(total, net, rules, state, outlook, treasure)
    total = add_tiles(total, net, rules, state, outlook, tiles)
    for seat in range(state.players):
        if tiles & state.flooded and outlook.order[seat] < state.players - 1:
            pulls.count = 0
            pawn_features.list_wards(state, outlook, pulls, seat, tiles)
            total = pawn_features.add_pulls(total, net, outlook, pulls, state.pawn[seat])
        if state.pawn[seat] == tile:
            total = pawn_features.add_footing(total, net, rules, state, outlook, seat, tile)
    return total


@kernel
def list_pulls(rules: Rules, state: State, evaluator: Evaluator, seat: int) -> None:
    """Prepare for `place`."""
    outlook, pulls = evaluator.outlook, evaluator.pulls
    pulls.count = 0
    pawn_features.list_goals(rules, state, outlook, pulls, seat)
    pawn_features.list_partners(rules, state, outlook, pulls, seat, below(state.players) & ~only(seat))
    pawn_features.list_wards(state, outlook, pulls, seat, state.land)


@inlined
def place(net: Network, rules: Rules, state: State, evaluator: Evaluator, seat: int, tile: int) -> Vector:
    """The features that depend on this seat's pawn, were it on `tile`."""
    total = pawn_features.add_pulls(nothing(net), net, evaluator.outlook, evaluator.pulls, tile)
    total = pawn_features.add_footing(total, net, rules, state, evaluator.outlook, seat, tile)
    others = pawn_features.occupied(state, below(state.players) & ~only(seat))
    return pawn_features.add_boarding(total, net, state, others | only(tile))
