"""What each legal move does to the state."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import first, only, rest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import change_hand, spend
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@inlined
def _take_action(rules: Rules, state: State, move: int) -> None:
    kind, seat, detail = e.kind_of(move), e.seat_of(move), e.detail_of(move)
    state.actions_left -= 1
    if kind <= e.NAVIGATE:
        state.pawn[seat if kind == e.NAVIGATE else state.active] = e.tile_of(move)
        state.flights_used += kind == e.FLY
    elif kind == e.SHORE:
        state.flooded &= ~e.tiles_of(move)
    elif kind == e.GIVE:
        change_hand(rules, state, state.active, detail, -1)
        change_hand(rules, state, seat, detail, 1)
    elif kind == e.CAPTURE:
        spend(rules, state, state.active, detail, rules.cards_to_capture)
        state.captured |= only(detail)
    else:
        state.actions_left = 0


@kernel
def _carry(state: State, seats: int, tile: int) -> None:
    state.swimmers &= ~seats
    while seats:
        state.pawn[first(seats)] = tile
        seats = rest(seats)


@inlined
def make_move(rules: Rules, state: State, move: int) -> None:
    """Apply a legal move other than PASS. The caller then calls `update_phase`."""
    kind, seat = e.kind_of(move), e.seat_of(move)
    if kind <= e.END:
        _take_action(rules, state, move)
    elif kind == e.DISCARD:
        spend(rules, state, seat, e.detail_of(move), 1)
    elif kind == e.SWIM:
        _carry(state, only(seat), e.tile_of(move))
    elif kind == e.SANDBAG:
        spend(rules, state, seat, p.SANDBAGS, 1)
        state.flooded &= ~e.tiles_of(move)
    else:
        spend(rules, state, seat, p.HELICOPTER, 1)
        if kind == e.LIFT:
            _carry(state, e.detail_of(move), e.tile_of(move))
        else:
            state.outcome = p.WON
