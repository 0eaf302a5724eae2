"""One player's turn, in its four phases."""

from islandsim.simulator.bits import first, only, rest, size
from islandsim.simulator.fireball_island import chronicle as c
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.actions import take_action, turn_trees
from islandsim.simulator.fireball_island.endings import check_endings, next_seat
from islandsim.simulator.fireball_island.moving import move_pawn
from islandsim.simulator.fireball_island.play import (
    Play,
    ask,
    draw_action_card,
    note,
    offer_each,
    use_souvenir,
)
from islandsim.simulator.fireball_island.routes import grow_routes
from islandsim.simulator.fireball_island.scoring import score, winners
from islandsim.simulator.fireball_island.standing import stand_up
from islandsim.simulator.jit import kernel
from islandsim.simulator.records import Ints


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
