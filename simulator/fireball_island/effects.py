"""Apply an event to a game: hand it to the rule that it belongs to, which also says what is awaited next."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit
from islandsim.simulator.fireball_island import actions, marbles, moving, turn
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Hands, State, View


@inlined
def _apply_pickup(rules: Rules, state: State, hands: Hands, event: int) -> None:
    """Take a token, a snapshot or the Heart, unless it is declined, and go on along the route."""
    question = state.awaits
    if event != e.DECLINE:
        if question == e.TAKE_TOKEN:
            moving.take_token(rules, state, event)
        elif question == e.TAKE_SNAPSHOT:
            moving.take_snapshot(rules, state)
        else:
            moving.take_heart(rules, state)
    moving.follow_route(rules, state, hands, question + 1)


@inlined
def _apply_moving(rules: Rules, view: View, hands: Hands, event: int) -> None:
    """Apply the answer to one of the questions from STAND to TAKE_FROM_MAW."""
    if view.awaits == e.CARD:
        moving.play_card(rules, view, hands, event)
    elif view.awaits == e.ROUTE:
        moving.take_route(rules, view, hands, event)
    elif view.awaits == e.STAND:
        turn.stand_up(view, event)
    elif view.awaits == e.PICK_CAVE:
        moving.come_out_of_cave(rules, view, hands, event)
    elif view.awaits == e.TAKE_FROM_MAW:
        s.pass_treasure(view, event, p.MAW, view.active)
        moving.end_move(rules, view, hands)
    else:
        _apply_pickup(rules, view, hands, event)


@inlined
def _apply_action(rules: Rules, state: State, hands: Hands, event: int) -> None:
    """Apply the answer to one of the questions from AIM_EMBER to GIVE_UP."""
    if state.awaits == e.TURN_PIECE:
        actions.turn_piece(rules, state, hands, event)
    elif state.awaits == e.GIVE_UP:
        marbles.give_up(rules, state, hands, event)
    elif event == e.DECLINE:
        actions.next_action(rules, state, hands)
    elif state.awaits == e.AIM_EMBER:
        marbles.launch_ember(rules, state, event)
    elif actions.current_action(rules, state) == p.CATACLYSM:
        marbles.launch_fireballs(rules, state, hands)
    elif not actions.await_souvenir_draw(rules, state, hands):
        actions.next_action(rules, state, hands)


@kernel
def _keep_souvenir(rules: Rules, state: State, hands: Hands) -> None:
    """Go on without the souvenir that the game asked about."""
    if state.awaits == e.USE_EXTRA_MOVE:
        moving.set_out(rules, state)
    elif state.awaits == e.USE_CAVE_REROLL:
        moving.accept_die(rules, state, hands)
    elif state.awaits == e.USE_EXTRA_THEFT:
        marbles.console_victim(rules, state, hands)
    elif state.awaits == e.USE_SHIELD:
        state.awaits = e.FALL
    else:
        actions.next_action(rules, state, hands)


@kernel
def _use_souvenir(rules: Rules, state: State, hands: Hands, souvenir: int) -> None:
    seat, amount = s.asked_seat(state), rules.souvenir_amount[souvenir]
    hands.souvenirs[seat] &= ~bit(souvenir)
    state.souvenir_count[seat] -= 1
    state.souvenir_discard |= bit(souvenir)
    if state.awaits == e.USE_EXTRA_MOVE:
        moving.add_steps(rules, state, hands, amount)
    elif state.awaits == e.USE_CAVE_REROLL:
        state.awaits = e.CAVE_DIE
    elif state.awaits == e.USE_EXTRA_THEFT:
        state.turn.losses = amount
        marbles.collect_losses(rules, state, hands)
    elif state.awaits == e.USE_SHIELD:
        state.awaits = e.MARBLE_STOP
    else:
        state.turn.trees_to_turn = amount
        actions.begin_actions(rules, state, hands)


@inlined
def _draw_souvenir(rules: Rules, state: State, hands: Hands, souvenir: int) -> None:
    """Give a souvenir to the player of a marble's victim, or else to the active player for an action."""
    has_victim = state.turn.victim != p.NOBODY
    seat = s.seat_of(state, state.turn.victim) if has_victim else state.seat
    hands.souvenirs[seat] |= bit(souvenir)
    state.souvenir_count[seat] += 1
    if has_victim:
        state.awaits = e.MARBLE_STOP
    else:
        actions.next_action(rules, state, hands)


@inlined
def _apply_marble(rules: Rules, state: State, hands: Hands, event: int) -> None:
    """Apply the outcome of one of the rolls from FLY_OFF to MARBLE_STOP."""
    awaits = state.awaits
    if awaits == e.LANE:
        marbles.enter_lane(rules, state, hands, event)
    elif awaits == e.FALL:
        marbles.knock_down(rules, state, hands, event)
    elif awaits == e.LANDING:
        state.fell_to[state.turn.victim] = marbles.landing_space(rules, state, event)
        marbles.collect_losses(rules, state, hands)
    elif awaits == e.FLY_OFF and event == e.YES:
        marbles.pay_for_lost_ember(rules, state, hands)
    elif awaits == e.FLY_OFF:
        state.awaits = e.LANE
    elif event == e.NO:  # it misses the pawn, or does not stop after hitting it
        marbles.roll_on(rules, state, hands)
    elif awaits == e.HIT:
        marbles.hit_pawn(rules, state, hands)
    else:
        marbles.end_marble(rules, state, hands)


@inlined
def _apply_chance(rules: Rules, state: State, hands: Hands, event: int) -> None:
    if state.awaits == e.DRAW_CARD:
        hands.cards[state.seat] |= bit(event)
        state.turn.card = p.NOTHING
        turn.end_turn(rules, state)
    elif state.awaits == e.DRAW_SOUVENIR:
        _draw_souvenir(rules, state, hands, event)
    elif state.awaits == e.CAVE_DIE:
        state.turn.die = event
        if s.souvenirs_with(rules, hands, state.seat, p.CAVE_REROLL):
            state.awaits = e.USE_CAVE_REROLL
        else:
            moving.accept_die(rules, state, hands)
    else:
        _apply_marble(rules, state, hands, event)


@kernel
def apply(rules: Rules, view: View, hands: Hands, event: int) -> None:
    """Apply an event, and go on to what the game awaits next.

    The event must be an option that `movegen.list_moves` has just listed in this view, or one of
    `chance.possible_outcomes`.
    """
    if e.is_chance(view.awaits):
        _apply_chance(rules, view, hands, event)
    elif view.awaits <= e.TAKE_FROM_MAW:
        _apply_moving(rules, view, hands, event)
    elif view.awaits <= e.GIVE_UP:
        _apply_action(rules, view, hands, event)
    elif event == e.DECLINE:
        _keep_souvenir(rules, view, hands)
    else:
        _use_souvenir(rules, view, hands, event)
