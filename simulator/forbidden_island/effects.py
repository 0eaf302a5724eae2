"""Apply a legal move to the state. `movegen` says which moves are legal, and `chance` draws the cards."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, first, first_n, members, without_lowest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import change_hand, discard_cards, pass_cards
from islandsim.simulator.forbidden_island.reach import active_traits
from islandsim.simulator.forbidden_island.rules import NO_LIMIT, NONE, Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import update_wanted


@kernel
def _move_pawns(state: State, seats: int, tile: int) -> None:
    """Put the pawns of a set of seats on a tile that is not sunk."""
    state.swimmers &= ~seats
    for seat in members(seats):
        state.pawn[seat] = tile


@kernel
def _hand_over(rules: Rules, state: State, giver: int, receiver: int, gift: int) -> None:
    """Move the cards of a GIVE or a TAKE."""
    kinds = first_n(rules.card_kinds) if e.has_several_cards(gift) else bit(e.detail_of(gift))
    for card in members(kinds):
        pass_cards(rules, state, giver, receiver, card, e.cards_in_gift(gift, card))


@kernel
def capture(rules: Rules, state: State, treasure: int) -> None:
    """Pay for a treasure with its own cards, and with wild cards for any it lacks. Take its reward."""
    seat = state.active
    cost = active_traits(rules, state).cards_to_capture
    paid = min(cost, state.hand[seat, treasure])
    discard_cards(rules, state, seat, treasure, paid)
    for card in members(rules.wild_cards):
        while paid < cost and state.hand[seat, card]:
            discard_cards(rules, state, seat, card, 1)
            paid += rules.effect_size[card]
    state.captured |= bit(treasure)
    update_wanted(rules, state)
    if rules.reward[treasure] != NONE:
        change_hand(rules, state, seat, rules.reward[treasure], 1)


@inlined
def _fly(rules: Rules, state: State, tile: int) -> None:
    state.pawn[state.active] = tile
    state.flights_used += 1
    if active_traits(rules, state).flights_per_game != NO_LIMIT:
        state.flights_left[state.active] -= 1


@inlined
def action_cost(rules: Rules, state: State, move: int) -> int:
    """How many of the active player's actions a move takes."""
    if e.kind_of(move) == e.FLY:
        return active_traits(rules, state).flight_cost
    if e.kind_of(move) == e.END:
        return state.actions_left
    return 1 if e.is_action(move) else 0


@inlined
def _take_action(rules: Rules, state: State, move: int) -> None:
    kind, seat = e.kind_of(move), e.seat_of(move)
    state.actions_left -= action_cost(rules, state, move)
    if kind == e.MOVE or kind == e.NAVIGATE:
        state.pawn[seat if kind == e.NAVIGATE else state.active] = e.tile_of(move)
    elif kind == e.SHORE:
        state.flooded &= ~e.tiles_of(move)
    elif kind == e.GIVE:
        _hand_over(rules, state, state.active, seat, move)
    elif kind == e.FLY:
        _fly(rules, state, e.tile_of(move))
    elif kind == e.CAPTURE:
        capture(rules, state, e.detail_of(move))
    elif kind == e.TAKE:
        _hand_over(rules, state, seat, state.active, move)
    elif kind == e.CARRY:
        _move_pawns(state, bit(state.active) | e.detail_of(move), e.tile_of(move))


@inlined
def _skip_floods(state: State, count: int) -> None:
    state.floods_skipped += count
    if state.phase == p.FLOOD_DRAW:
        state.draws_left = max(state.draws_left - count, 0)


@inlined
def _raise_tiles(rules: Rules, state: State, tiles: int) -> None:
    """Bring sunk tiles back, dry. Their flood cards go to the discard pile."""
    state.land |= tiles
    state.flood_discard |= tiles
    update_wanted(rules, state)


@inlined
def _swap_pawns(state: State, seats: int) -> None:
    one, other = first(seats), first(without_lowest(seats))
    state.pawn[one], state.pawn[other] = state.pawn[other], state.pawn[one]


@kernel
def _play_card(rules: Rules, state: State, move: int) -> None:
    """Discard a special card, and do what it says."""
    card = e.card_played(move)
    effect, amount = rules.effect[card], rules.effect_size[card]
    discard_cards(rules, state, e.seat_of(move), card, 1)
    if e.kind_of(move) == e.ESCAPE:
        state.outcome = p.WON
    elif effect == p.SHORE_UP:
        state.flooded &= ~e.tiles_of(move)
    elif effect == p.LIFT_PAWNS:
        _move_pawns(state, e.detail_of(move), e.tile_of(move))
    elif effect == p.LOWER_WATER:
        state.water_level = max(state.water_level - amount, 1)
    elif effect == p.SKIP_FLOODS:
        _skip_floods(state, amount)
    elif effect == p.EXTRA_ACTIONS:
        state.actions_left = min(state.actions_left + amount, p.MAX_ACTIONS)
    elif effect == p.RAISE_TILE:
        _raise_tiles(rules, state, e.tiles_of(move))
    else:
        _swap_pawns(state, e.detail_of(move))


@inlined
def make_move(rules: Rules, state: State, move: int) -> None:
    """Apply a legal move other than PASS. The caller must then call `update_phase`."""
    kind, seat = e.kind_of(move), e.seat_of(move)
    if e.is_action(move):
        _take_action(rules, state, move)
    elif kind == e.DISCARD:
        discard_cards(rules, state, seat, e.detail_of(move), 1)
    elif kind == e.SWIM:
        _move_pawns(state, bit(seat), e.tile_of(move))
    else:
        _play_card(rules, state, move)
