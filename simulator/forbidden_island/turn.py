"""The order of play: the phases of a turn, what interrupts them, and the losses by sinking.

A turn has three phases: the player takes actions, draws treasure cards, and draws flood cards. Play is
interrupted while a pawn has to swim or be rescued, and while a player has to discard.
"""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, has
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import drowning_seats
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@inlined
def begin_turn(rules: Rules, state: State, seat: int) -> None:
    """Start the next turn, which is that of the player in `seat`."""
    state.turn_number += 1
    state.active = seat
    state.phase = p.ACTIONS
    state.actions_left = rules.actions_per_turn
    state.flights_used = 0


@inlined
def must_discard(rules: Rules, state: State) -> int:
    """The set of seats that must discard now, because they are over the hand limit.

    Under `hand_limit_after_draws`, the active player does not discard until the last treasure card is drawn.
    """
    between_draws = state.phase == p.TREASURE_DRAW and state.draws_left < rules.treasure_draws
    if between_draws and rules.hand_limit_after_draws:
        return state.overfull & ~bit(state.active)
    return state.overfull


@kernel
def loss_by_sinking(rules: Rules, state: State) -> int:
    """The loss that the sunk tiles have brought about, or PLAYING if there is none.

    The game is lost if a pawn drowns, if both tiles of an uncaptured treasure are sunk, or if Fool's Landing
    is sunk. Where several of these hold, the first is returned.
    """
    if drowning_seats(rules, state) and not (rules.helicopter_rescue and state.held[p.HELICOPTER]):
        return p.LOST_DROWNED
    for treasure in range(p.TREASURE_COUNT):
        if not state.shrines[treasure] & state.land and not has(state.captured, treasure):
            return p.LOST_TREASURE
    return p.PLAYING if has(state.land, state.landing) else p.LOST_LANDING


@inlined
def _treasure_draws_are_over(rules: Rules, state: State) -> bool:
    """Whether the turn's treasure cards are all drawn, or no card is left to draw and no discard is due."""
    no_cards = state.deck_size + state.discard_size == 0
    return state.draws_left == 0 or (no_cards and not must_discard(rules, state))


@inlined
def _leave_finished_phases(rules: Rules, state: State) -> None:
    """Go on to the next phase, or the next turn, for as long as the present one has nothing left to do."""
    if state.phase == p.ACTIONS and state.actions_left == 0:
        state.phase = p.TREASURE_DRAW
        state.draws_left = rules.treasure_draws
    if state.phase == p.TREASURE_DRAW and _treasure_draws_are_over(rules, state):
        state.phase = p.FLOOD_DRAW
        state.draws_left = rules.flood_cards[state.water_level]
    if state.phase == p.FLOOD_DRAW and state.draws_left == 0:
        if state.turn_number >= rules.max_turns:
            state.outcome = p.LOST_TIMEOUT
        else:
            begin_turn(rules, state, state.active + 1 if state.active + 1 < state.players else 0)


@inlined
def update_phase(rules: Rules, state: State) -> None:
    """Leave the phases that are finished, and set what the state awaits. It must follow every event."""
    if state.outcome == p.PLAYING:
        _leave_finished_phases(rules, state)
    if state.outcome != p.PLAYING:
        state.awaits = p.GAME_OVER
    elif state.swimmers:
        state.awaits = p.RESCUE if drowning_seats(rules, state) else p.SWIMMING
    elif state.overfull and must_discard(rules, state):
        state.awaits = p.DISCARDING
    else:
        state.awaits = state.phase
