"""Cards changing places: between the decks, the hands and the discard piles."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import only
from islandsim.simulator.forbidden_island.pieces import CARD_KINDS
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@inlined
def change_hand(rules: Rules, state: State, seat: int, card: int, change: int) -> None:
    state.hand[seat, card] += change
    state.held[card] += change
    state.hand_size[seat] += change
    state.overfull = state.overfull & ~only(seat) | (state.hand_size[seat] > rules.hand_limit) << seat


@inlined
def add_to_discard(state: State, card: int, count: int) -> None:
    state.discard[card] += count
    state.discard_size += count


@inlined
def spend(rules: Rules, state: State, seat: int, card: int, count: int) -> None:
    change_hand(rules, state, seat, card, -count)
    add_to_discard(state, card, count)


@inlined
def take_from_deck(state: State, card: int) -> None:
    state.deck[card] -= 1
    state.deck_size -= 1


@kernel
def reshuffle_treasure(state: State) -> None:
    for card in range(CARD_KINDS):
        state.deck[card] += state.discard[card]
        state.discard[card] = 0
    state.deck_size += state.discard_size
    state.discard_size = 0


@inlined
def stack_flood_discard(state: State) -> None:
    """Shuffle the flood discards and lay them on the deck."""
    if state.flood_discard:
        state.flood_deck[state.flood_groups] = state.flood_discard
        state.flood_groups += 1
        state.flood_discard = 0


@inlined
def next_flood_cards(state: State) -> int:
    """The set from which the next flood card comes."""
    return state.flood_deck[state.flood_groups - 1] if state.flood_groups else state.flood_discard


@inlined
def take_flood_card(state: State, tile: int) -> None:
    if not state.flood_groups:
        stack_flood_discard(state)
    top = state.flood_groups - 1
    state.flood_deck[top] &= ~only(tile)
    state.flood_groups -= state.flood_deck[top] == 0
