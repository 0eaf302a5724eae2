"""The mistakes of a casual player, which can be added to any policy.

Most are oversights: for a whole turn the policy is shown a view of the game with something missing, and so
plays what would have been its second choice. The others replace the move that it chose with a similar one.
The chance of each is the percentage below at a skill of 0, and falls linearly to nothing at a skill of 1.
"""

from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Record
from islandsim.simulator.core.bits import below, has, members, only, only_if, set_of
from islandsim.simulator.core.policy import PolicyState, makes_mistake
from islandsim.simulator.core.streams import pick_member
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import change_hand, reshuffle_treasure
from islandsim.simulator.forbidden_island.movegen import targets
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

FORGET_DISCARDS_PERCENT = 100  # for each turn
OVERLOOK_TILE_PERCENT = 50  # for each flooded tile, in each turn
OVERLOOK_HAND_PERCENT = 40  # for each other player's treasure cards, in each turn
WRONG_MOVE_PERCENT = 20  # for each move of a pawn, except by helicopter, and for each discard
_PAWN_MOVES = set_of((e.MOVE, e.FLY, e.NAVIGATE, e.SWIM))


class Oversights(Record):
    """What one player fails to notice during one turn."""

    turn: int  # the number of that turn; 0 before any have been drawn
    forgets_discards: int  # whether the cards of both discard piles seem to be in their decks
    tiles: int  # the set of tiles that seem dry even when they are flooded
    seats: int  # the set of seats whose treasure cards seem to be in the deck


@inlined
def _pick_overlooked(policy_state: PolicyState, candidates: int, percent: int) -> int:
    """A random subset of `candidates`, for which each member has its own chance of being overlooked."""
    overlooked = 0
    for member in members(candidates):
        overlooked |= only_if(makes_mistake(policy_state, percent), member)
    return overlooked


@inlined
def _forget_discards(view: State) -> None:
    """Shuffle both discard piles into their decks. What was known of the flood deck's order goes too."""
    view.flood_deck[0] = view.land
    view.flood_groups = 1
    view.flood_discard = 0
    reshuffle_treasure(view)


@inlined
def _hide_hand(rules: Rules, view: State, seat: int) -> None:
    """Put a player's treasure cards back in the deck. The special cards stay in the hand."""
    for card in range(p.TREASURE_COUNT):
        view.deck[card] += view.hand[seat, card]
        view.deck_size += view.hand[seat, card]
        change_hand(rules, view, seat, card, -view.hand[seat, card])


@kernel
def fill_view(
    rules: Rules, state: State, seat: int, policy_state: PolicyState, oversights: Oversights, view: State
) -> None:
    """Fill `view` with the game as the player in `seat` sees it. The first call in a turn draws `oversights`.

    A hand that is over the limit is never hidden, so that the view awaits the same discard as the game.
    """
    if oversights.turn != state.turn_number:
        oversights.turn = state.turn_number
        oversights.forgets_discards = makes_mistake(policy_state, FORGET_DISCARDS_PERCENT)
        oversights.tiles = _pick_overlooked(policy_state, state.land, OVERLOOK_TILE_PERCENT)
        oversights.seats = _pick_overlooked(policy_state, below(state.players), OVERLOOK_HAND_PERCENT)
    copy_record(state, view)
    view.flooded &= ~oversights.tiles
    if oversights.forgets_discards:
        _forget_discards(view)
    for other in members(oversights.seats & ~only(seat) & ~state.overfull):
        _hide_hand(rules, view, other)


@kernel
def perturb_move(rules: Rules, state: State, policy_state: PolicyState, move: int) -> int:
    """The legal `move`, or by mistake another legal move that is like it.

    A pawn may go to a tile next to the one that was meant, and a discard may be of another treasure card.
    """
    kind, seat = e.kind_of(move), e.seat_of(move)
    if has(_PAWN_MOVES, kind) and makes_mistake(policy_state, WRONG_MOVE_PERCENT):
        near = targets(rules, state, move) & rules.surrounding[e.tile_of(move)]
        return e.on_tile(e.stem(kind, seat, 0), pick_member(policy_state.mistake_rng, near)) if near else move
    if kind == e.DISCARD and makes_mistake(policy_state, WRONG_MOVE_PERCENT):
        others = 0
        for card in range(p.TREASURE_COUNT):
            others |= only_if(state.hand[seat, card] > 0 and card != e.detail_of(move), card)
        return e.stem(kind, seat, pick_member(policy_state.mistake_rng, others)) if others else move
    return move
