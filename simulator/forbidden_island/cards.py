"""Move cards between the decks, the hands and the discard piles, and keep the state's totals in step.

The treasure deck, its discard pile and each hand are counts by kind of card. A flood card has the number of
its tile. The flood deck is a stack of groups: each is a bit set of cards that were shuffled together, so the
next card is equally likely to be any member of the top group. A card that was seen is a group of one.
"""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, bit_if, members, without_lowest
from islandsim.simulator.forbidden_island.pieces import CARD_KINDS, FIRST_OWN_CARD, WILD
from islandsim.simulator.forbidden_island.rules import NONE, Rules
from islandsim.simulator.forbidden_island.state import State


@kernel
def _note_own_cards(rules: Rules, state: State, seat: int, card: int, change: int) -> None:
    """Keep `own_cards` and `set_size` in step, after a hand has gained or lost a designer's own cards."""
    state.own_cards = (state.own_cards & ~bit(card)) | bit_if(state.held[card], card)
    if rules.effect[card] == WILD:
        state.set_size[seat] -= change * rules.effect_size[card]


@inlined
def change_hand(rules: Rules, state: State, seat: int, card: int, change: int) -> None:
    """Add `change` cards of one kind to a player's hand, or remove them if it is negative."""
    state.hand[seat, card] += change
    state.held[card] += change
    state.hand_size[seat] += change
    is_overfull = state.hand_size[seat] > state.hand_limit[seat]
    state.overfull = (state.overfull & ~bit(seat)) | bit_if(is_overfull, seat)
    if card >= FIRST_OWN_CARD:
        _note_own_cards(rules, state, seat, card, change)


@inlined
def pass_cards(rules: Rules, state: State, giver: int, receiver: int, card: int, count: int) -> None:
    """Move `count` cards of one kind from one hand to another."""
    change_hand(rules, state, giver, card, -count)
    change_hand(rules, state, receiver, card, count)


@inlined
def holds_special_card(rules: Rules, state: State, seat: int) -> bool:
    """Whether a player holds a card that can be played for its effect."""
    cards = 0
    for card in members(rules.playable_cards):
        cards += state.hand[seat, card]
    return cards > 0


@inlined
def add_to_discard(state: State, card: int, count: int) -> None:
    """Put `count` cards of one kind on the treasure discard pile."""
    state.discard[card] += count
    state.discard_size += count


@inlined
def discard_cards(rules: Rules, state: State, seat: int, card: int, count: int) -> None:
    """Move `count` cards of one kind from a player's hand to the discard pile.

    A card of which the deck has no copies was a reward, and leaves the game instead.
    """
    change_hand(rules, state, seat, card, -count)
    add_to_discard(state, card, count if rules.deck[card] else 0)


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


@kernel
def unseen_group(state: State, depth: int) -> int:
    """The index of the topmost group whose order is unknown, among the top `depth` cards; or else NONE."""
    for index in range(state.flood_groups - 1, max(state.flood_groups - depth, 0) - 1, -1):
        if without_lowest(state.flood_deck[index]):
            return index
    return NONE


@kernel
def show_flood_card(state: State, tile: int) -> None:
    """Show that this card is the top one of the `unseen_group`, by making it a group of its own."""
    index = unseen_group(state, state.peek_depth)
    for above in range(state.flood_groups, index + 1, -1):
        state.flood_deck[above] = state.flood_deck[above - 1]
    state.flood_deck[index] &= ~bit(tile)
    state.flood_deck[index + 1] = bit(tile)
    state.flood_groups += 1
