"""The first phase of a turn: standing up."""

from islandsim.simulator.fireball_island import chronicle as c
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.play import Play, ask, note, offer, place_pawn
from islandsim.simulator.fireball_island.rules import FAR, Rules
from islandsim.simulator.jit import kernel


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
