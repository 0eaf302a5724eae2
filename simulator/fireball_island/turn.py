"""How a turn begins and ends, and how the game ends."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, has
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.scoring import is_aboard
from islandsim.simulator.fireball_island.state import Hands, State


@inlined
def clear_turn(turn: s.Turn) -> None:
    """Make a Turn that has not yet begun."""
    turn.card = turn.action_index = turn.aim = turn.lane = p.NOTHING
    turn.victim = p.NOBODY
    turn.steps = turn.skips_cave_roll = turn.route_length = turn.route_index = 0
    turn.trees_to_turn = turn.embers_launched = turn.fireballs_to_launch = turn.losses = 0


@kernel
def begin_turn(state: State, pawn: int) -> None:
    """Begin a pawn's turn. It stands up if it is down, and then its player plays a card."""
    state.active = pawn
    state.seat = s.seat_of(state, pawn)
    state.turn_number += 1
    if s.in_last_turns(state):
        state.turns_left[pawn] -= 1
    clear_turn(state.turn)
    state.awaits = e.CARD if state.posture[pawn] == p.STANDING else e.STAND


@inlined
def stand_up(state: State, space: int) -> None:
    """Stand the active pawn up on a space."""
    state.turn.skips_cave_roll = state.posture[state.active] == p.OFF_MAP
    state.posture[state.active] = p.STANDING
    s.place_pawn(state, state.active, space)
    state.awaits = e.CARD


@inlined
def record_arrival(state: State, pawn: int) -> None:
    """Note that a pawn has reached the helipad with the right to board, which breaks ties."""
    if not state.arrived[pawn]:
        state.arrivals += 1
        state.arrived[pawn] = state.arrivals


@kernel
def _begin_last_turns(rules: Rules, state: State, cause: int) -> None:
    """Give every pawn its last turns, after the turn in progress or, with equal turns, after this round."""
    state.last_turns_cause = cause
    for pawn in range(state.pawns):
        is_behind_in_turns = rules.equal_turns and pawn > state.active
        state.turns_left[pawn] = rules.last_turns + (1 if is_behind_in_turns else 0)
    if state.occupant[rules.helipad] != p.NOBODY:
        record_arrival(state, state.occupant[rules.helipad])


@kernel
def trigger(rules: Rules, state: State, ending: int) -> None:
    """Apply the consequence of one of ENDINGS, the first time that its event happens.

    An ending that ends the game does so at once. With equal turns, `end_turn` does so after the round.
    """
    if has(state.triggered, ending):
        return
    state.triggered |= bit(ending)
    consequence = rules.consequence[ending]
    if consequence == p.ENDS_GAME and state.ending == p.PLAYING:
        state.ending = ending
        if not rules.equal_turns:
            state.awaits = e.GAME_OVER
    elif consequence == p.LAST_TURNS or (
        consequence == p.LAST_TURNS_UNLESS_BEGUN and not s.in_last_turns(state)
    ):
        _begin_last_turns(rules, state, ending)


@kernel
def await_card_draw(rules: Rules, state: State, hands: Hands) -> None:
    """Await the draw of an action card. An empty deck is first refilled from the played cards."""
    if not s.action_deck(rules, state, hands):
        state.action_discard = 0
    if not s.action_deck(rules, state, hands):
        state.tracker_cards = 0
    state.awaits = e.DRAW_CARD


@inlined
def _players_aboard(state: State) -> int:
    count = 0
    for seat in range(state.players):
        count += 1 if is_aboard(state, seat) else 0
    return count


@kernel
def end_turn(rules: Rules, state: State) -> None:
    """Check the endings that wait for the end of a turn, and begin the next turn unless the game is over."""
    if state.aboard and _players_aboard(state) >= min(state.players, rules.aboard_to_end):
        trigger(rules, state, p.ALL_ABOARD)
    if not state.tracker:
        trigger(rules, state, p.LAST_FIREBALL)
    if state.aboard:
        trigger(rules, state, p.FIRST_BOARDING)
    following = state.active + 1 if state.active + 1 < state.pawns else 0
    if state.ending == p.PLAYING and s.in_last_turns(state) and not state.turns_left[following]:
        state.ending = state.last_turns_cause
    if state.ending == p.PLAYING and state.turn_number >= rules.max_turns:
        state.ending = p.TIMEOUT
    finishes_round = rules.equal_turns and following != 0 and state.turn_number < rules.max_turns
    if state.ending == p.PLAYING or finishes_round:
        begin_turn(state, following)
    else:
        state.awaits = e.GAME_OVER
