"""One player's turn: stand up, play a card, draw one, reset the marbles, and check for the game's end."""

from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.bits import first, has, members, only, size
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.chance import draw_action_card
from islandsim.simulator.fireball_island.context import GameContext, ask, log_event, use_souvenir
from islandsim.simulator.fireball_island.effects import move_pawn, take_action, turn_trees
from islandsim.simulator.fireball_island.movegen import generate_routes
from islandsim.simulator.fireball_island.rules import FAR, Rules
from islandsim.simulator.fireball_island.scoring import score, winners


@kernel
def _offer_once(view: s.View, space: int) -> None:
    """Offer a space, unless it is already among the options."""
    for index in range(view.question.option_count):
        if view.question.option[index] == space:
            return
    s.offer(view, space)


@kernel
def _offer_nearest_free(rules: Rules, view: s.View, wanted: int) -> None:
    """Offer the space `wanted` if it is free, or else each of the nearest spaces that are."""
    if view.occupant[wanted] == p.NOBODY:
        _offer_once(view, wanted)
        return
    nearest = FAR
    for space in range(rules.space_count):
        if view.occupant[space] == p.NOBODY and rules.distance[wanted, space] < nearest:
            nearest = int(rules.distance[wanted, space])
    for space in range(rules.space_count):
        if view.occupant[space] == p.NOBODY and rules.distance[wanted, space] == nearest:
            _offer_once(view, space)


@kernel
def _stand_up(game: GameContext) -> None:
    """If the active pawn is down, have its player choose among the spaces that its fall allows."""
    rules, view, seat = game.rules, game.public, game.public.active
    posture, lying_on = view.posture[seat], view.space[seat]
    if posture == p.STANDING:
        return
    s.place_pawn(view, seat, p.OFF_THE_PATH)
    if posture == p.OFF_MAP:
        for cave in range(rules.cave_count):
            _offer_nearest_free(rules, view, rules.cave_space[cave])
    else:
        _offer_nearest_free(rules, view, view.fell_to[seat])
    if posture == p.ACROSS:
        _offer_once(view, lying_on)
    s.place_pawn(view, seat, ask(game, seat, s.STAND, posture))
    view.posture[seat] = p.STANDING
    log_event(game, e.STOOD_UP, seat, view.space[seat])


@kernel
def _largest(values: Ints, cards: int) -> int:
    """The largest of the values of a set of cards, or 0 for the empty set."""
    largest = 0
    for card in members(cards):
        largest = max(largest, values[card])
    return largest


@kernel
def _play_card(game: GameContext) -> None:
    """Have the active player choose a card, then move and take its action.

    The routes are generated first, for the longest move in hand, so that a policy can choose a card by where
    it leads.
    """
    rules, view, hidden, seat = game.rules, game.public, game.hidden, game.public.active
    extra_moves = hidden.souvenirs[seat] & rules.souvenirs_with[p.EXTRA_MOVE]
    longest = _largest(rules.card_move, hidden.hand[seat]) + _largest(rules.souvenir_amount, extra_moves)
    generate_routes(rules, view, longest)
    s.offer_each(view, hidden.hand[seat])
    card = ask(game, seat, s.CARD, 0)
    hidden.hand[seat] &= ~only(card)
    view.action_discard |= only(card)
    log_event(game, e.CARD_PLAYED, seat, card)
    move_pawn(game, rules.card_move[card] + use_souvenir(game, seat, p.EXTRA_MOVE))
    view.question.detail = card
    turn_trees(game, use_souvenir(game, seat, p.TREE_TURNER))
    take_action(game, card)


@kernel
def _reset_marbles(view: s.View) -> None:
    view.scar += view.fireballs_rolled
    view.fireballs_rolled = view.embers_rolled = 0


@kernel
def _trigger(game: GameContext, ending: int) -> None:
    """Apply the consequence of one of ENDINGS, the first time that its event happens."""
    view, consequence = game.public, game.rules.consequence[ending]
    if has(view.triggered, ending) or view.ending != p.PLAYING:
        return
    view.triggered |= only(ending)
    have_begun = s.in_last_turns(view)
    if consequence == p.ENDS_GAME:
        view.ending = ending
    elif consequence == p.LAST_TURNS or (consequence == p.LAST_TURNS_UNLESS_BEGUN and not have_begun):
        view.last_turns_cause = ending
        for seat in range(view.players):
            view.turns_left[seat] = game.rules.last_turns
        log_event(game, e.LAST_TURNS_BEGUN, view.active, ending)


@kernel
def _next_seat(view: s.View) -> int:
    """Who plays next, or NOBODY. Players who are aboard, or have had their last turns, are skipped."""
    seat = view.active
    for _ in range(view.players):
        seat = seat + 1 if seat + 1 < view.players else 0
        if not view.boarded[seat] and (not s.in_last_turns(view) or view.turns_left[seat]):
            return seat
    return p.NOBODY


@kernel
def _check_endings(game: GameContext) -> None:
    """Count down the last turns, and begin them or end the game if the turn just played calls for it."""
    rules, view = game.rules, game.public
    if s.in_last_turns(view):
        view.turns_left[view.active] -= 1
    if view.aboard >= min(view.players, rules.aboard_to_end):
        view.ending = p.ALL_ABOARD
    if view.snapshots[view.active] == p.ALL_COLOURS:
        _trigger(game, p.THREE_SNAPSHOTS)
    if not view.tracker:
        _trigger(game, p.LAST_FIREBALL)
    if view.aboard:
        _trigger(game, p.FIRST_BOARDING)
    if view.ending == p.PLAYING and _next_seat(view) == p.NOBODY:
        view.ending = view.last_turns_cause
    if view.ending == p.PLAYING and view.turn_number >= rules.max_turns:
        view.ending = p.TIMEOUT


@kernel
def _record_standings(game: GameContext) -> None:
    """Record any new sole leader in the row, and log every score."""
    row, leaders = game.row, winners(game.rules, game.public)
    if size(leaders) == 1 and first(leaders) != row.leader:
        if row.leader != p.NOBODY:
            row.lead_changes += 1
        row.leader = first(leaders)
        row.lead_turn = game.public.turn_number
    for seat in range(game.public.players):
        log_event(game, e.SCORE_NOW, seat, score(game.rules, game.public, seat))


@kernel
def play_turn(game: GameContext) -> None:
    """Play the active player's turn, and pass play on unless the game has ended."""
    view = game.public
    view.turn_number += 1
    log_event(game, e.TURN_BEGUN, view.active, view.turn_number)
    _stand_up(game)
    _play_card(game)
    draw_action_card(game, view.active)
    _reset_marbles(view)
    _check_endings(game)
    _record_standings(game)
    if view.ending == p.PLAYING:
        view.active = _next_seat(view)
