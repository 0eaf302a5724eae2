"""The slips of a casual player, laid over any policy.

Most are lapses of attention: for a whole turn the policy is shown a game with something missing, and so
plays what would have been its second choice. The rest swap its move for a near one.
"""

from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Record
from islandsim.simulator.core.bits import first, only, rest
from islandsim.simulator.core.policy import PolicyState, makes_mistake
from islandsim.simulator.core.streams import pick_member
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import change_hand, reshuffle_treasure
from islandsim.simulator.forbidden_island.movegen import targets
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

# How often a player with no skill makes each slip, in percent.
FORGETS_DISCARDS = 100  # in a turn
OVERLOOKS_TILE = 50  # for each flooded one
OVERLOOKS_HAND = 40  # for each other player's treasure cards
MISSTEPS = 20  # for each pawn moved, and each treasure card discarded
_PAWN_MOVES = sum(1 << kind for kind in (e.MOVE, e.FLY, e.NAVIGATE, e.SWIM))


class Lapse(Record):
    turn: int  # for which it holds
    forgets_discards: int
    tiles: int
    seats: int


@inlined
def _each_with_chance(policy_state: PolicyState, members: int, percent: int) -> int:
    chosen = 0
    while members:
        chosen |= only(first(members)) * makes_mistake(policy_state, percent)
        members = rest(members)
    return chosen


@inlined
def _forget_discards(seen: State) -> None:
    seen.flood_deck[0], seen.flood_groups, seen.flood_discard = seen.land, 1, 0
    reshuffle_treasure(seen)


@inlined
def _hide_hand(rules: Rules, seen: State, seat: int) -> None:
    for card in range(p.TREASURE_COUNT):
        seen.deck[card] += seen.hand[seat, card]
        seen.deck_size += seen.hand[seat, card]
        change_hand(rules, seen, seat, card, -seen.hand[seat, card])


@kernel
def perceive(
    rules: Rules, state: State, seat: int, policy_state: PolicyState, lapse: Lapse, seen: State
) -> None:
    """Fill `seen` with the game as this seat sees it. Every move that is legal there is legal in the game."""
    if lapse.turn != state.turn_number:
        lapse.turn, lapse.forgets_discards = state.turn_number, makes_mistake(policy_state, FORGETS_DISCARDS)
        lapse.tiles = _each_with_chance(policy_state, state.land, OVERLOOKS_TILE)
        lapse.seats = _each_with_chance(policy_state, only(state.players) - 1, OVERLOOKS_HAND)
    copy_record(state, seen)
    seen.flooded &= ~lapse.tiles
    if lapse.forgets_discards:
        _forget_discards(seen)
    unseen = lapse.seats & ~only(seat) & ~state.overfull
    while unseen:
        _hide_hand(rules, seen, first(unseen))
        unseen = rest(unseen)


@kernel
def fumbled(rules: Rules, state: State, policy_state: PolicyState, move: int) -> int:
    """A legal move, or at times the same move to a tile next door, or the discard of another kind."""
    kind, seat = e.kind_of(move), e.seat_of(move)
    if only(kind) & _PAWN_MOVES and makes_mistake(policy_state, MISSTEPS):
        near = targets(rules, state, move) & rules.surrounding[e.tile_of(move)]
        return e.on_tile(e.stem(kind, seat, 0), pick_member(policy_state.mistake_rng, near)) if near else move
    if kind == e.DISCARD and makes_mistake(policy_state, MISSTEPS):
        others = 0
        for card in range(p.TREASURE_COUNT):
            others |= only(card) * (state.hand[seat, card] > 0 and card != e.detail_of(move))
        return e.stem(kind, seat, pick_member(policy_state.mistake_rng, others)) if others else move
    return move
