"""The order of play: phases, turns, what interrupts them, and the losses."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import has, only
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import drowning
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@inlined
def begin_turn(rules: Rules, state: State, seat: int) -> None:
    state.turn_number += 1
    state.active = seat
    state.phase = p.ACTIONS
    state.actions_left = rules.actions_per_turn
    state.flights_used = 0


@inlined
def must_discard(rules: Rules, state: State) -> int:
    """The set of seats that must discard now; the limit may wait for the last of a turn's draws."""
    between_draws = state.phase == p.TREASURE_DRAW and state.draws_left < rules.treasure_draws
    if between_draws and rules.limit_after_draws:
        return state.overfull & ~only(state.active)
    return state.overfull


@kernel
def loss_by_sinking(rules: Rules, state: State) -> int:
    """The loss that the sunk tiles have brought about, or PLAYING."""
    if drowning(rules, state) and not (rules.helicopter_rescue and state.held[p.HELICOPTER]):
        return p.LOST_DROWNED
    for treasure in range(p.TREASURE_COUNT):
        if not state.shrines[treasure] & state.land and not has(state.captured, treasure):
            return p.LOST_TREASURE
    return p.PLAYING if has(state.land, state.landing) else p.LOST_LANDING


@inlined
def _treasure_draws_are_over(rules: Rules, state: State) -> bool:
    """With no card in the deck or its discards, and none about to be discarded, draws are skipped."""
    no_cards = state.deck_size + state.discard_size == 0
    return state.draws_left == 0 or (no_cards and not must_discard(rules, state))


@inlined
def _advance(rules: Rules, state: State) -> None:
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
    """After any event: leave the phases that are finished, and note what the game now awaits."""
    if state.outcome == p.PLAYING:
        _advance(rules, state)
    if state.outcome != p.PLAYING:
        state.awaits = p.NOTHING
    elif state.swimmers:
        state.awaits = p.RESCUE if drowning(rules, state) else p.SWIMMING
    elif state.overfull and must_discard(rules, state):
        state.awaits = p.DISCARDING
    else:
        state.awaits = state.phase
