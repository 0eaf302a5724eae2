"""The order of play: the phases of a turn, what interrupts them, and the losses by sinking.

A turn has three phases: the player takes actions, draws treasure cards, and draws flood cards. Play is
interrupted while a pawn has to swim or be rescued, while a player has to discard, and while a role
looks at the top flood cards.
"""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, bit_if, has, size
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import unseen_group
from islandsim.simulator.forbidden_island.reach import active_traits, drowning_seats, traits_of
from islandsim.simulator.forbidden_island.rules import NONE, Rules
from islandsim.simulator.forbidden_island.state import State


@inlined
def begin_turn(rules: Rules, state: State, seat: int) -> None:
    """Start the next turn, which is that of the player in `seat`."""
    traits = traits_of(rules, state, seat)
    state.turn_number += 1
    state.active = seat
    state.phase = p.ACTIONS
    state.actions_left = traits.actions_per_turn
    state.flights_used = 0
    state.floods_skipped = traits.fewer_floods
    state.peek_depth = traits.flood_peek


@inlined
def flood_draws(rules: Rules, state: State) -> int:
    """How many flood cards this turn draws in all, if the water stays where it is."""
    return max(rules.flood_cards[state.water_level] - state.floods_skipped, 0)


@inlined
def is_between_treasure_draws(rules: Rules, state: State) -> bool:
    """Whether the turn has drawn a treasure card, and has another to draw."""
    return state.phase == p.TREASURE_DRAW and state.draws_left < active_traits(rules, state).treasure_draws


@inlined
def treasures_needed(rules: Rules, state: State) -> int:
    """How many more treasures the team must capture."""
    return max(rules.treasures_to_win - size(state.captured), 0)


@inlined
def update_wanted(rules: Rules, state: State) -> None:
    """Work out `state.wanted`, after a capture or a change to the land."""
    on_land = 0
    for treasure in range(p.TREASURE_COUNT):
        on_land |= bit_if(state.shrines[treasure] & state.land, treasure)
    state.wanted = on_land & ~state.captured if treasures_needed(rules, state) else 0


@inlined
def must_discard(rules: Rules, state: State) -> int:
    """The set of seats that must discard now, because they are over the hand limit.

    Under `hand_limit_after_draws`, the active player does not discard until the last treasure card is drawn.
    """
    if rules.hand_limit_after_draws and is_between_treasure_draws(rules, state):
        return state.overfull & ~bit(state.active)
    return state.overfull


@kernel
def loss_by_sinking(rules: Rules, state: State) -> int:
    """The loss that the sunk tiles have brought about, or PLAYING if there is none.

    The game is lost if a pawn drowns, if too few treasures are left to be had, or if Fool's Landing
    is sunk. Where several of these hold, the first is returned.
    """
    if drowning_seats(rules, state) and not (rules.helicopter_rescue and state.held[p.HELICOPTER]):
        return p.LOST_DROWNED
    if size(state.wanted) < treasures_needed(rules, state):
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
        state.draws_left = active_traits(rules, state).treasure_draws
    if state.phase == p.TREASURE_DRAW and _treasure_draws_are_over(rules, state):
        state.phase = p.FLOOD_DRAW
        state.draws_left = flood_draws(rules, state)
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
    elif state.peek_depth and unseen_group(state, state.peek_depth) != NONE:
        state.awaits = p.PEEKING
    else:
        state.awaits = state.phase
        state.peek_depth = 0
