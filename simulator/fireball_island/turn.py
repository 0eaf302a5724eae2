"""One player's turn: standing up, playing a card, and checking for the end of the game."""

from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.bits import first, has, only, rest, size
from islandsim.simulator.fireball_island import events as c
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.chance import draw_action_card
from islandsim.simulator.fireball_island.context import (
    Play,
    ask,
    note,
    offer,
    offer_each,
    place_pawn,
    use_souvenir,
)
from islandsim.simulator.fireball_island.effects import move_pawn, take_action, turn_trees
from islandsim.simulator.fireball_island.movegen import grow_routes
from islandsim.simulator.fireball_island.rules import FAR, Rules
from islandsim.simulator.fireball_island.scoring import score, winners
from islandsim.simulator.fireball_island.state import View


@kernel
def _offer_once(view: s.View, space: int) -> None:
    for option in range(view.question.options):
        if view.question.option[option] == space:
            return
    offer(view, space)


@kernel
def _offer_nearest_free(rules: Rules, view: s.View, wanted: int) -> None:
    """The space itself if it is free, or else each of the nearest that are."""
    if view.occupant[wanted] == p.NOBODY:
        _offer_once(view, wanted)
        return
    nearest = FAR
    for space in range(rules.spaces):
        if view.occupant[space] == p.NOBODY and rules.distance[wanted, space] < nearest:
            nearest = int(rules.distance[wanted, space])
    for space in range(rules.spaces):
        if view.occupant[space] == p.NOBODY and rules.distance[wanted, space] == nearest:
            _offer_once(view, space)


@kernel
def stand_up(play: Play) -> None:
    rules, view, seat = play.rules, play.public, play.public.active
    posture, lying_on = view.posture[seat], view.space[seat]
    if posture == p.STANDING:
        return
    place_pawn(view, seat, p.OFF_THE_PATH)
    if posture == p.OFF_MAP:
        for cave in range(rules.caves):
            _offer_nearest_free(rules, view, rules.cave_space[cave])
    else:
        _offer_nearest_free(rules, view, view.fell_to[seat])
    if posture == p.ACROSS:
        _offer_once(view, lying_on)
    place_pawn(view, seat, ask(play, seat, s.STAND, posture))
    view.posture[seat] = p.STANDING
    note(play, c.STOOD_UP, seat, view.space[seat])


@kernel
def _trigger(play: Play, event: int) -> None:
    """Apply an event's consequence, the first time that it happens."""
    view, consequence = play.public, play.rules.consequence[event]
    if has(view.triggered, event) or view.ending != p.PLAYING:
        return
    view.triggered |= only(event)
    have_begun = view.last_turns_cause != p.PLAYING
    if consequence == p.ENDS_GAME:
        view.ending = event
    elif consequence == p.LAST_TURNS or (consequence == p.LAST_TURNS_UNLESS_BEGUN and not have_begun):
        view.last_turns_cause = event
        for seat in range(view.players):
            view.turns_left[seat] = play.rules.last_turns
        note(play, c.LAST_TURNS_BEGUN, view.active, event)


@kernel
def next_seat(view: View) -> int:
    """Who plays next, or NOBODY. A pawn aboard takes no more turns."""
    seat = view.active
    for _ in range(view.players):
        seat = seat + 1 if seat + 1 < view.players else 0
        if not view.boarded[seat] and (view.last_turns_cause == p.PLAYING or view.turns_left[seat]):
            return seat
    return p.NOBODY


@kernel
def check_endings(play: Play) -> None:
    rules, view = play.rules, play.public
    if view.last_turns_cause != p.PLAYING:
        view.turns_left[view.active] -= 1
    if view.aboard >= min(view.players, rules.aboard_to_end):
        view.ending = p.ALL_ABOARD
    if view.snapshots[view.active] == p.ALL_COLOURS:
        _trigger(play, p.THREE_SNAPSHOTS)
    if not view.tracker:
        _trigger(play, p.LAST_FIREBALL)
    if view.aboard:
        _trigger(play, p.FIRST_BOARDING)
    if view.ending == p.PLAYING and next_seat(view) == p.NOBODY:
        view.ending = view.last_turns_cause
    if view.ending == p.PLAYING and view.turn_number >= rules.max_turns:
        view.ending = p.TIMEOUT


@kernel
def _largest(values: Ints, cards: int) -> int:
    largest = 0
    while cards:
        largest = max(largest, values[first(cards)])
        cards = rest(cards)
    return largest


@kernel
def _play_card(play: Play) -> None:
    """The routes are grown first, so that a player can choose the card by where it leads."""
    rules, view, secrets, seat = play.rules, play.public, play.secrets, play.public.active
    boosts = secrets.souvenirs[seat] & rules.souvenirs_with[p.EXTRA_MOVE]
    grow_routes(
        rules, view, _largest(rules.card_move, secrets.hand[seat]) + _largest(rules.souvenir_amount, boosts)
    )
    offer_each(view, secrets.hand[seat])
    card = ask(play, seat, s.CARD, 0)
    secrets.hand[seat] &= ~only(card)
    view.action_discard |= only(card)
    note(play, c.CARD_PLAYED, seat, card)
    move_pawn(play, rules.card_move[card] + use_souvenir(play, seat, p.EXTRA_MOVE))
    view.question.detail = card
    turn_trees(play, use_souvenir(play, seat, p.TREE_TURNER))
    take_action(play, card)


@kernel
def _reset_island(view: s.View) -> None:
    view.scar += view.fireballs_rolled
    view.fireballs_rolled = view.embers_rolled = 0


@kernel
def _note_standings(play: Play) -> None:
    row, leaders = play.row, winners(play.rules, play.public)
    if size(leaders) == 1 and first(leaders) != row.leader:
        row.lead_changes += row.leader != p.NOBODY
        row.leader, row.lead_taken = first(leaders), play.public.turn_number
    for seat in range(play.public.players):
        note(play, c.SCORE_NOW, seat, score(play.rules, play.public, seat))


@kernel
def play_turn(play: Play) -> None:
    view = play.public
    view.turn_number += 1
    note(play, c.TURN_BEGUN, view.active, view.turn_number)
    stand_up(play)
    _play_card(play)
    draw_action_card(play, view.active)
    _reset_island(view)
    check_endings(play)
    _note_standings(play)
    if view.ending == p.PLAYING:
        view.active = next_seat(view)
