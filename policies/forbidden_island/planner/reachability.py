"""How far the active player can get in this turn, and the list of what it could do on the way."""

from islandsim.policies.forbidden_island.planner.memory import NO_LEAP, Memory
from islandsim.policies.forbidden_island.special_cards import fullest_holder
from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.core.bits import first, only, rest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import can_fly, steps
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@inlined
def offer(memory: Memory, move: int, tiles: int, price: int) -> None:
    """List a job that can be done from any of `tiles`, if it pays."""
    offers = memory.offers
    offers.price[offers.count], offers.move[offers.count], offers.tiles[offers.count] = price, move, tiles
    offers.count += price > 0


@inlined
def survey_reach(rules: Rules, state: State, memory: Memory) -> None:
    routes, seat = memory.routes, state.active
    routes.leap = e.FLY if can_fly(rules, state) else NO_LEAP
    if routes.leap == NO_LEAP and state.held[p.HELICOPTER]:
        routes.leap = e.stem(e.LIFT, fullest_holder(state, p.HELICOPTER), only(seat))
    reached = ring = routes.within[state.actions_left] = only(state.pawn[seat])
    for actions in range(state.actions_left - 1, -1, -1):
        beyond = 0
        while ring:
            routes.onward[first(ring)] = steps(rules, state, state.ability[seat], first(ring))
            beyond |= routes.onward[first(ring)]
            ring = rest(ring)
        ring = beyond & ~reached
        reached = routes.within[actions] = reached | beyond
    others = state.land & ~routes.within[1] if routes.leap != NO_LEAP else 0
    while others:
        routes.onward[first(others)] = steps(rules, state, state.ability[seat], first(others))
        others = rest(others)


@inlined
def actions_at(state: State, memory: Memory, tiles: int) -> int:
    """The most actions that the pawn can have left on reaching one of `tiles`."""
    routes, walking = memory.routes, 0
    for actions in range(1, state.actions_left + 1):
        walking += routes.within[actions] & tiles != 0
    return max(walking, (state.actions_left - (routes.leap == e.FLY)) * (routes.leap != NO_LEAP))
