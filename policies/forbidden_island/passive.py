"""The `passive` policy: it acts only when a rule forces it, and then at random."""

from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Record
from islandsim.simulator.core.bits import bit_if, first
from islandsim.simulator.core.streams import Stream, pick_member
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import drowning_seats, pawns_on, swim_reach
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import must_discard


@kernel
def _discard_any_kind(state: State, seat: int, rng: Stream) -> int:
    """Discard a card. Each kind in the hand is as likely, however many cards of it there are."""
    kinds = 0
    for card in range(p.CARD_KINDS):
        kinds |= bit_if(state.hand[seat, card], card)
    return e.pack(e.DISCARD, seat, pick_member(rng, kinds))


@kernel
def _rescue_anywhere(rules: Rules, state: State, rng: Stream) -> int:
    """Lift everyone from a drowning pawn's tile to a random tile, with a random player's helicopter."""
    holders = 0
    for seat in range(state.players):
        holders |= bit_if(state.hand[seat, p.HELICOPTER], seat)
    passengers = pawns_on(state, state.pawn[first(drowning_seats(rules, state))])
    return e.on_tile(e.pack(e.LIFT, pick_member(rng, holders), passengers), pick_member(rng, state.land))


@kernel
def choose(rules: Rules, state: State, _weights: Record, _memory: Record, rng: Stream) -> int:
    """End the actions at once and play no card, unless a discard, a swim or a rescue is due."""
    if state.awaits == p.ACTIONS:
        return e.END
    if state.awaits == p.DISCARDING:
        return _discard_any_kind(state, first(must_discard(rules, state)), rng)
    if state.awaits == p.SWIMMING:
        seat = first(state.swimmers)
        return e.on_tile(e.pack(e.SWIM, seat, 0), pick_member(rng, swim_reach(rules, state, seat)))
    if state.awaits == p.RESCUE:
        return _rescue_anywhere(rules, state, rng)
    return e.PASS
