"""Move cards between the decks, the hands and the discard piles, and keep the state's totals in step.

The treasure deck, its discard pile and each hand are counts by kind of card. A flood card has the number of
its tile. The flood deck is a stack of groups: each is a bit set of cards that were shuffled together, so the
next card is equally likely to be any member of the top group.
"""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, bit_if
from islandsim.simulator.forbidden_island.pieces import CARD_KINDS
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@inlined
def change_hand(rules: Rules, state: State, seat: int, card: int, change: int) -> None:
    """Add `change` cards of one kind to a player's hand, or remove them if it is negative."""
    state.hand[seat, card] += change
    state.held[card] += change
    state.hand_size[seat] += change
    state.overfull = (state.overfull & ~bit(seat)) | bit_if(state.hand_size[seat] > rules.hand_limit, seat)


@inlined
def add_to_discard(state: State, card: int, count: int) -> None:
    """Put `count` cards of one kind on the treasure discard pile."""
    state.discard[card] += count
    state.discard_size += count


@inlined
def discard_cards(rules: Rules, state: State, seat: int, card: int, count: int) -> None:
    """Move `count` cards of one kind from a player's hand to the discard pile."""
    change_hand(rules, state, seat, card, -count)
    add_to_discard(state, card, count)


@inlined
def take_from_deck(state: State, card: int) -> None:
    """Remove one card of this kind from the treasure deck."""
    state.deck[card] -= 1
    state.deck_size -= 1


@kernel
def reshuffle_treasure(state: State) -> None:
    """Shuffle the treasure discards into the treasure deck."""
    for card in range(CARD_KINDS):
        state.deck[card] += state.discard[card]
        state.discard[card] = 0
    state.deck_size += state.discard_size
    state.discard_size = 0


@inlined
def stack_flood_discard(state: State) -> None:
    """Shuffle the flood discards and lay them on top of the flood deck."""
    if state.flood_discard:
        state.flood_deck[state.flood_groups] = state.flood_discard
        state.flood_groups += 1
        state.flood_discard = 0


@inlined
def next_flood_cards(state: State) -> int:
    """The set from which the next flood card comes: the top group, or the discards if the deck is empty."""
    return state.flood_deck[state.flood_groups - 1] if state.flood_groups else state.flood_discard


@inlined
def take_flood_card(state: State, tile: int) -> None:
    """Remove one of the `next_flood_cards` from the deck. An empty deck is first formed from the discards."""
    if not state.flood_groups:
        stack_flood_discard(state)
    top = state.flood_groups - 1
    state.flood_deck[top] &= ~bit(tile)
    state.flood_groups = top + 1 if state.flood_deck[top] else top  # an empty group leaves the stack
