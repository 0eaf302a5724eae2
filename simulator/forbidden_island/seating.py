"""Ask the right policy for the next move, when the seats differ in policy or make mistakes.

The *lineup* is the list of policies that play together, and an *entrant* is an index into that list. It is
not a seat, since the lineup moves round from game to game. Either each seat has its own entrant, or one plays
them all. The arguments `policy_states` and `policies` hold each entrant's PolicyState and compiled function.
"""

from typing import Any

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Record, array
from islandsim.simulator.core.bits import bit, first, has
from islandsim.simulator.core.policy import clear_memory
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import holds_special_card
from islandsim.simulator.forbidden_island.legality import awaits_draw, is_legal
from islandsim.simulator.forbidden_island.mistakes import Oversights, fill_perceived_state, perturb_move
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import must_discard

NOBODY = -1


class Seating(Record):
    """Where the entrants sit in one game, and what each of them has been shown."""

    entrants: int  # the length of the lineup, which is 1 if one policy plays every seat
    first_entrant: int  # the entrant in seat 0; the others follow in the order of the lineup
    last_asked: int  # the entrant to name if a policy fails
    last_mover: int  # the entrant who chose the last move, or NOBODY if a mistake replaced it
    oversights: Any = array(p.MAX_PLAYERS, of=Oversights.dtype)  # one for each entrant
    perceived: State  # the game as it was last shown to an entrant who makes mistakes


@kernel
def _ask_seat(
    rules: Rules, state: State, seating: Seating, policy_states: Any, policies: Any, seat: int
) -> int:
    """The move of the player in `seat`, with any mistakes.

    A policy's memory may hold a plan, so it is cleared whenever the last move was not that policy's own.
    """
    entrant = seating.last_asked = (seating.first_entrant + seat) % seating.entrants
    policy, policy_state = policies[entrant], policy_states[entrant]
    if seating.last_mover != entrant:
        clear_memory(policy_state)
    seating.last_mover = entrant
    if not policy_state.error_rate:
        return policy(rules, state, policy_state)
    fill_perceived_state(rules, state, seat, policy_state, seating.oversights[entrant], seating.perceived)
    move = policy(rules, seating.perceived, policy_state)
    if not is_legal(rules, state, move):  # its plan was made for a state that it perceived earlier
        clear_memory(policy_state)
        move = policy(rules, seating.perceived, policy_state)
    played = perturb_move(rules, state, policy_state, move) if is_legal(rules, state, move) else move
    seating.last_mover = entrant if played == move else NOBODY
    return played


@inlined
def _ask_before_draw(rules: Rules, state: State, seating: Seating, policy_states: Any, policies: Any) -> int:
    """Ask each entrant who holds a special card, from the active seat on, until one does not pass.

    The game is cooperative, so each of them may play a card from any hand.
    """
    asked = 0
    for offset in range(state.players):
        seat = (state.active + offset) % state.players
        entrant = (seating.first_entrant + seat) % seating.entrants
        if holds_special_card(rules, state, seat) and not has(asked, entrant):
            asked |= bit(entrant)
            move = _ask_seat(rules, state, seating, policy_states, policies, seat)
            if move != e.PASS:
                return move
    return e.PASS


@kernel
def ask_lineup(rules: Rules, state: State, seating: Seating, policy_states: Any, policies: Any) -> int:
    """The next move. Each player chooses their own actions, swims and discards."""
    if awaits_draw(state):
        return _ask_before_draw(rules, state, seating, policy_states, policies)
    waiting = state.swimmers if state.swimmers else must_discard(rules, state)
    seat = state.active if state.awaits == p.ACTIONS else first(waiting)
    return _ask_seat(rules, state, seating, policy_states, policies, seat)
