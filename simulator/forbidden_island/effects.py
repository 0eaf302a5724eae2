"""Apply a legal move to the state. `movegen` says which moves are legal, and `chance` draws the cards."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, members
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import change_hand, discard_cards
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@inlined
def _take_action(rules: Rules, state: State, move: int) -> None:
    """Spend one of the active player's actions, or all that are left if the move is END."""
    kind, seat, detail = e.kind_of(move), e.seat_of(move), e.detail_of(move)
    state.actions_left -= 1
    if kind <= e.NAVIGATE:  # MOVE, FLY or NAVIGATE
        state.pawn[seat if kind == e.NAVIGATE else state.active] = e.tile_of(move)
        state.flights_used += 1 if kind == e.FLY else 0
    elif kind == e.SHORE:
        state.flooded &= ~e.tiles_of(move)
    elif kind == e.GIVE:
        change_hand(rules, state, state.active, detail, -1)
        change_hand(rules, state, seat, detail, 1)
    elif kind == e.CAPTURE:
        discard_cards(rules, state, state.active, detail, rules.cards_to_capture)
        state.captured |= bit(detail)
    else:
        state.actions_left = 0


@kernel
def _move_pawns(state: State, seats: int, tile: int) -> None:
    """Put the pawns of a set of seats on a tile that is not sunk."""
    state.swimmers &= ~seats
    for seat in members(seats):
        state.pawn[seat] = tile


@inlined
def make_move(rules: Rules, state: State, move: int) -> None:
    """Apply a legal move other than PASS. The caller must then call `update_phase`."""
    kind, seat = e.kind_of(move), e.seat_of(move)
    if kind <= e.END:
        _take_action(rules, state, move)
    elif kind == e.DISCARD:
        discard_cards(rules, state, seat, e.detail_of(move), 1)
    elif kind == e.SWIM:
        _move_pawns(state, bit(seat), e.tile_of(move))
    elif kind == e.SANDBAG:
        discard_cards(rules, state, seat, p.SANDBAGS, 1)
        state.flooded &= ~e.tiles_of(move)
    else:  # LIFT or ESCAPE
        discard_cards(rules, state, seat, p.HELICOPTER, 1)
        if kind == e.LIFT:
            _move_pawns(state, e.detail_of(move), e.tile_of(move))
        else:
            state.outcome = p.WON
