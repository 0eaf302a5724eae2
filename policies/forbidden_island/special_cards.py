"""Uses of the special cards (helicopters and sandbags) that need no judgement, shared by the policies."""

from islandsim.policies.arithmetic import value_if
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.core.bits import first, first_few, first_n
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import pawns_on
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@kernel
def fullest_holder(state: State, card: int) -> int:
    """The seat with the largest hand among those that hold this card. That hand most needs the room."""
    holder = largest = 0
    for seat in range(p.MAX_PLAYERS):
        cards = value_if(state.hand[seat, card] > 0, state.hand_size[seat])
        holder = seat if cards > largest else holder
        largest = max(largest, cards)
    return holder


@kernel
def lift(state: State, passengers: int, tile: int) -> int:
    """The move that lifts a set of seats to `tile`, with the helicopter of the fullest holder."""
    return e.on_tile(e.pack(e.LIFT, fullest_holder(state, p.HELICOPTER), passengers), tile)


@kernel
def finishing_move(rules: Rules, state: State) -> int:
    """The next move of a sure win by helicopters alone, or PASS if the team holds too few.

    Enough treasures must have been captured. Each helicopter load of pawns away from the landing takes one
    card, and the escape takes one more.
    """
    away = first_n(state.players) & ~pawns_on(state, state.landing)
    lifts = load = 0
    while away:
        load = first_few(away & pawns_on(state, state.pawn[first(away)]), rules.effect_size[p.HELICOPTER])
        away &= ~load
        lifts += 1
    if state.held[p.HELICOPTER] < lifts + 1:
        return e.PASS
    if lifts:
        return lift(state, load, state.landing)
    return e.pack(e.ESCAPE, fullest_holder(state, p.HELICOPTER), 0)
