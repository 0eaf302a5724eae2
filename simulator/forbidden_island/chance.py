"""Draw treasure cards and flood cards, and do what each one says.

Picking a card at random is separate from drawing it, so that a recorded game can name the card that came up.
"""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Array
from islandsim.simulator.core.bits import bit, has
from islandsim.simulator.core.streams import Stream, pick_by_count, pick_member
from islandsim.simulator.forbidden_island import cards
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import pawns_on
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import loss_by_sinking, update_wanted


@inlined
def pick_card(rules: Rules, rng: Stream, counts: Array, total: int) -> int:
    """A random card of a pile. Without own cards, the shorter loop of fixed length is quicker."""
    if rules.card_kinds == p.FIRST_OWN_CARD:
        return pick_by_count(rng, counts[: p.FIRST_OWN_CARD], total)
    return pick_by_count(rng, counts, total)


@inlined
def _pick_treasure_card(rules: Rules, state: State, rng: Stream) -> int:
    """A random card of the treasure deck, or of its discards if the deck is empty. The state is unchanged."""
    if state.deck_size:
        return pick_card(rules, rng, state.deck, state.deck_size)
    return pick_card(rules, rng, state.discard, state.discard_size)


@inlined
def pick_flood_card(state: State, rng: Stream) -> int:
    """A random one of the flood cards that can come up next. The state is unchanged."""
    return pick_member(rng, cards.next_flood_cards(state))


@kernel
def _waters_rise(rules: Rules, state: State) -> None:
    """Discard the card, raise the water one level, and lay the shuffled flood discards on the flood deck."""
    cards.add_to_discard(state, p.WATERS_RISE, 1)
    if state.water_level < rules.top_level:
        state.water_level += 1
    elif rules.skull_loses:
        state.water_level += 1
        state.outcome = p.LOST_WATER
    cards.stack_flood_discard(state)


@inlined
def draw_treasure_card(rules: Rules, state: State, card: int) -> None:
    """Draw this treasure card. The active player keeps it, unless it is Waters Rise."""
    if not state.deck_size:
        cards.reshuffle_treasure(state)
    cards.take_from_deck(state, card)
    state.draws_left -= 1
    if card == p.WATERS_RISE:
        _waters_rise(rules, state)
    else:
        cards.change_hand(rules, state, state.active, card, 1)
    if not state.deck_size and rules.reshuffle_when_empty:
        cards.reshuffle_treasure(state)


@kernel
def _sink(rules: Rules, state: State, tile: int) -> None:
    """Sink a tile, and check for a loss. The pawns on it must swim."""
    state.flooded &= ~bit(tile)
    state.land &= ~bit(tile)
    state.swimmers = pawns_on(state, tile)
    update_wanted(rules, state)
    state.outcome = loss_by_sinking(rules, state)


@inlined
def draw_flood_card(rules: Rules, state: State, tile: int) -> None:
    """Draw this tile's flood card.

    A dry tile floods, and its card is discarded. A flooded tile sinks, and its card leaves the game.
    """
    cards.take_flood_card(state, tile)
    state.draws_left -= 1
    if has(state.flooded, tile):
        _sink(rules, state, tile)
    else:
        state.flooded |= bit(tile)
        state.flood_discard |= bit(tile)
    if not state.flood_groups and rules.reshuffle_when_empty:
        cards.stack_flood_discard(state)


@inlined
def draw_card(rules: Rules, state: State, treasure_rng: Stream, flood_rng: Stream) -> int:
    """Draw, or look at, a random card of the deck that the state awaits, and return that as an event.

    The caller must then call `update_phase`.
    """
    if state.awaits == p.TREASURE_DRAW:
        card = _pick_treasure_card(rules, state, treasure_rng)
        draw_treasure_card(rules, state, card)
        return e.pack(e.DRAW, 0, card)
    if state.awaits == p.PEEKING:
        tile = pick_member(flood_rng, state.flood_deck[cards.unseen_group(state, state.peek_depth)])
        cards.show_flood_card(state, tile)
        return e.on_tile(e.PEEK, tile)
    tile = pick_flood_card(state, flood_rng)
    draw_flood_card(rules, state, tile)
    return e.on_tile(e.FLOOD, tile)
