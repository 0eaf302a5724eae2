"""How the game ends. Endings are checked at the end of a turn."""

from islandsim.simulator.bits import has, only
from islandsim.simulator.fireball_island import chronicle as c
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.play import Play, note
from islandsim.simulator.fireball_island.state import View
from islandsim.simulator.jit import kernel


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
