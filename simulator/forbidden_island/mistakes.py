"""The mistakes of a casual player, which can be added to any policy.

Most are oversights: for a whole turn the policy is shown a *perceived* state, which is a copy of the state
with something missing, and so it may choose a worse move. The others replace the chosen move with a similar
one. `seating._ask_seat` applies both kinds.

The chance of each mistake is the percentage below at a skill of 0, and falls linearly to 0 at a skill of 1.
The percentages are a model's assumptions, not measurements of people. `calibrate` fits only the skill.
"""

from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Record
from islandsim.simulator.core.bits import bit, bit_if, first_n, has, members, set_of
from islandsim.simulator.core.policy import PolicyState, makes_mistake
from islandsim.simulator.core.streams import pick_member
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import change_hand, reshuffle_treasure
from islandsim.simulator.forbidden_island.legality import legal_tiles
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

FORGET_DISCARDS_PERCENT = 100  # drawn once in each turn
OVERLOOK_TILE_PERCENT = 50  # drawn for each flooded tile, in each turn
OVERLOOK_HAND_PERCENT = 40  # drawn for each other player's treasure cards, in each turn
WRONG_MOVE_PERCENT = 20  # drawn for each move of a pawn, except by a card, and for each discard
_PAWN_MOVES = set_of((e.MOVE, e.CARRY, e.FLY, e.NAVIGATE, e.SWIM))


class Oversights(Record):
    """What one player fails to notice during one turn."""

    turn: int  # the number of that turn; 0 until the oversights are first drawn
    forgets_discards: int  # whether the cards of both discard piles seem to be in their decks
    tiles: int  # the set of tiles that seem dry even when they are flooded
    seats: int  # the set of seats whose treasure cards seem to be in the deck


@inlined
def _pick_overlooked(policy_state: PolicyState, candidates: int, percent: int) -> int:
    """A random subset of `candidates`, for which each member has its own chance of being overlooked."""
    overlooked = 0
    for member in members(candidates):
        overlooked |= bit_if(makes_mistake(policy_state, percent), member)
    return overlooked


@inlined
def _forget_discards(perceived: State) -> None:
    """Shuffle both discard piles into their decks. This also forgets the order of the flood deck."""
    perceived.flood_deck[0] = perceived.land  # the deck becomes one shuffled group of every card in play
    perceived.flood_groups = 1
    perceived.flood_discard = 0
    reshuffle_treasure(perceived)


@inlined
def _hide_hand(rules: Rules, perceived: State, seat: int) -> None:
    """Put a player's treasure cards back in the deck. The special cards stay in the hand."""
    for card in range(p.TREASURE_COUNT):
        perceived.deck[card] += perceived.hand[seat, card]
        perceived.deck_size += perceived.hand[seat, card]
        change_hand(rules, perceived, seat, card, -perceived.hand[seat, card])


@kernel
def fill_perceived_state(
    rules: Rules, state: State, seat: int, policy_state: PolicyState, oversights: Oversights, perceived: State
) -> None:
    """Fill `perceived` with the state as the player in `seat` sees it.

    The first call in a turn draws that turn's `oversights`. A hand that is over the limit is never hidden, so
    that the perceived state awaits the same discard as the real one.
    """
    if oversights.turn != state.turn_number:
        oversights.turn = state.turn_number
        oversights.forgets_discards = makes_mistake(policy_state, FORGET_DISCARDS_PERCENT)
        oversights.tiles = _pick_overlooked(policy_state, state.land, OVERLOOK_TILE_PERCENT)
        oversights.seats = _pick_overlooked(policy_state, first_n(state.players), OVERLOOK_HAND_PERCENT)
    copy_record(state, perceived)
    perceived.flooded &= ~oversights.tiles
    if oversights.forgets_discards:
        _forget_discards(perceived)
    for other in members(oversights.seats & ~bit(seat) & ~state.overfull):
        _hide_hand(rules, perceived, other)


@kernel
def perturb_move(rules: Rules, state: State, policy_state: PolicyState, move: int) -> int:
    """The legal `move`, or by mistake another legal move that is like it.

    A pawn may go to a tile next to the one that was meant, and a discard may be of another treasure card.
    """
    kind, seat = e.kind_of(move), e.seat_of(move)
    if has(_PAWN_MOVES, kind) and makes_mistake(policy_state, WRONG_MOVE_PERCENT):
        near = legal_tiles(rules, state, move) & rules.surrounding[e.tile_of(move)]
        if not near:
            return move
        tile = pick_member(policy_state.mistake_rng, near)
        return e.on_tile(e.stem_of(move), tile)
    if kind == e.DISCARD and makes_mistake(policy_state, WRONG_MOVE_PERCENT):
        others = 0
        for card in range(p.TREASURE_COUNT):
            others |= bit_if(state.hand[seat, card] > 0 and card != e.detail_of(move), card)
        if others:
            return e.pack(kind, seat, pick_member(policy_state.mistake_rng, others))
    return move
