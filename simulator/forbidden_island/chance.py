"""Drawing cards: which can come up, and what each does."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import has, only
from islandsim.simulator.core.streams import Stream, pick_by_count, pick_member
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import (
    add_to_discard,
    change_hand,
    next_flood_cards,
    reshuffle_treasure,
    stack_flood_discard,
    take_flood_card,
    take_from_deck,
)
from islandsim.simulator.forbidden_island.reach import pawns_on
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import loss_by_sinking


@inlined
def pick_treasure_card(state: State, stream: Stream) -> int:
    if state.deck_size:
        return pick_by_count(stream, state.deck, state.deck_size)
    return pick_by_count(stream, state.discard, state.discard_size)


@inlined
def pick_flood_card(state: State, stream: Stream) -> int:
    return pick_member(stream, next_flood_cards(state))


@kernel
def _waters_rise(rules: Rules, state: State) -> None:
    add_to_discard(state, p.WATERS_RISE, 1)
    if state.water_level < rules.top_level:
        state.water_level += 1
    elif rules.skull_loses:
        state.water_level += 1
        state.outcome = p.LOST_WATER
    stack_flood_discard(state)


@inlined
def draw_treasure_card(rules: Rules, state: State, card: int) -> None:
    if not state.deck_size:
        reshuffle_treasure(state)
    take_from_deck(state, card)
    state.draws_left -= 1
    if card == p.WATERS_RISE:
        _waters_rise(rules, state)
    else:
        change_hand(rules, state, state.active, card, 1)
    if not state.deck_size and rules.reshuffle_when_empty:
        reshuffle_treasure(state)


@kernel
def _sink(rules: Rules, state: State, tile: int) -> None:
    state.flooded &= ~only(tile)
    state.land &= ~only(tile)
    state.swimmers = pawns_on(state, tile)
    state.outcome = loss_by_sinking(rules, state)


@inlined
def draw_flood_card(rules: Rules, state: State, tile: int) -> None:
    take_flood_card(state, tile)
    state.draws_left -= 1
    if has(state.flooded, tile):
        _sink(rules, state, tile)
    else:
        state.flooded |= only(tile)
        state.flood_discard |= only(tile)
    if not state.flood_groups and rules.reshuffle_when_empty:
        stack_flood_discard(state)


@inlined
def draw_card(rules: Rules, state: State, treasure: Stream, flood: Stream) -> int:
    """Make the draw that the state awaits, and return its event. The caller then calls `update_phase`."""
    if state.awaits == p.TREASURE_DRAW:
        card = pick_treasure_card(state, treasure)
        draw_treasure_card(rules, state, card)
        return e.stem(e.DRAW, 0, card)
    tile = pick_flood_card(state, flood)
    draw_flood_card(rules, state, tile)
    return e.on_tile(e.FLOOD, tile)
