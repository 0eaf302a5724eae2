"""A table whose seats differ in policy or skill: who is asked, and what they see."""

from typing import Any

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Record, array
from islandsim.simulator.core.bits import first, has, only
from islandsim.simulator.core.policy import clear_memory
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.mistakes import Lapse, fumbled, perceive
from islandsim.simulator.forbidden_island.movegen import awaits_draw, is_legal
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import must_discard

NOBODY = -1


class Seating(Record):
    """An entrant is a place in the lineup. Seat 0 is entrant `first`, and the others follow round."""

    entrants: int  # one, if all seats play alike
    first: int
    last_asked: int  # the entrant
    last_mover: int  # the entrant, or NOBODY if the move was fumbled
    lapses: Any = array(p.MAX_PLAYERS, of=Lapse.dtype)  # by entrant
    seen: State


@kernel
def _consult(rules: Rules, state: State, seating: Seating, players: Any, seat: int) -> int:
    """A policy's memory may hold a plan, so it is wiped when a move was not its own."""
    policy_states, asks = players
    entrant = seating.last_asked = (seating.first + seat) % seating.entrants
    policy_state, ask = policy_states[entrant], asks[entrant]
    if seating.last_mover != entrant:
        clear_memory(policy_state)
    seating.last_mover = entrant
    if not policy_state.error_rate:
        return ask(rules, state, policy_state)
    perceive(rules, state, seat, policy_state, seating.lapses[entrant], seating.seen)
    move = ask(rules, seating.seen, policy_state)
    if not is_legal(rules, state, move):  # it planned for the game that it saw
        clear_memory(policy_state)
        move = ask(rules, seating.seen, policy_state)
    played = fumbled(rules, state, policy_state, move) if is_legal(rules, state, move) else move
    seating.last_mover = entrant if played == move else NOBODY
    return played


@inlined
def _before_draw(rules: Rules, state: State, seating: Seating, players: Any) -> int:
    """The holders of special cards speak in turn. The game is cooperative: each may call on any card."""
    asked = 0
    for after in range(state.players):
        seat = (state.active + after) % state.players
        entrant = (seating.first + seat) % seating.entrants
        if state.hand[seat, p.HELICOPTER] + state.hand[seat, p.SANDBAGS] and not has(asked, entrant):
            asked |= only(entrant)
            move = _consult(rules, state, seating, players, seat)
            if move != e.PASS:
                return move
    return e.PASS


@kernel
def table_move(rules: Rules, state: State, seating: Seating, players: Any) -> int:
    """`players` is the entrants' minds and their policies."""
    if awaits_draw(state):
        return _before_draw(rules, state, seating, players)
    waiting = state.swimmers if state.swimmers else must_discard(rules, state)
    return _consult(
        rules, state, seating, players, state.active if state.awaits == p.ACTIONS else first(waiting)
    )
