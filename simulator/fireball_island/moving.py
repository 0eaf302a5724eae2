"""Moving a pawn: the route, what it passes, caves and boarding."""

from islandsim.simulator.bits import first, size
from islandsim.simulator.fireball_island import chronicle as c
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import routes as r
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.play import Play, agrees, ask, note, offer, place_pawn, use_souvenir
from islandsim.simulator.jit import kernel
from islandsim.simulator.streams import roll


@kernel
def take_heart(play: Play) -> None:
    note(play, c.HEART_TAKEN, play.public.active, play.public.heart_holder)
    play.public.heart_holder = play.public.active


@kernel
def _collect_token(play: Play, slot: int) -> None:
    view = play.public
    colour = view.token_colour[first(slot)]
    if agrees(play, s.TAKE_TOKEN, colour):
        view.tokens_lying &= ~slot
        view.tokens[view.active, colour] += 1
        note(play, c.TOKEN_TAKEN, view.active, colour)


@kernel
def _collect_snapshot(play: Play, colour: int, to_board: bool) -> None:
    """A route chosen for boarding takes the snapshots that boarding needs without asking."""
    view = play.public
    needed = to_board and size(view.snapshots[view.active]) < r.snapshots_needed(play.rules, view)
    if needed or agrees(play, s.TAKE_SNAPSHOT, first(colour)):
        view.snapshots[view.active] |= colour
        view.snapshot_supply[first(colour)] -= 1
        note(play, c.SNAPSHOT_TAKEN, view.active, first(colour))


@kernel
def _step_on(play: Play, space: int, to_board: bool) -> None:
    rules, view, seat = play.rules, play.public, play.public.active
    place_pawn(view, seat, space)
    view.has_set_out[seat] |= space != rules.helipad
    play.row.visits[space] += 1
    note(play, c.STEPPED, seat, space)
    if rules.token_slot[space] & view.tokens_lying:
        _collect_token(play, rules.token_slot[space])
    colour = r.snapshot_on_offer(rules, view, space, view.snapshots[seat])
    if colour:
        _collect_snapshot(play, colour, to_board)
    if space == rules.heart_space and view.heart_holder == p.NOBODY and agrees(play, s.TAKE_HEART, 0):
        take_heart(play)


@kernel
def _board(play: Play) -> None:
    view, seat = play.public, play.public.active
    place_pawn(view, seat, p.HELICOPTER)
    view.aboard += 1
    view.boarded[seat] = view.aboard
    if view.aboard == 1:
        view.penny_holder = seat
    note(play, c.BOARDED, seat, view.aboard)


@kernel
def _walk(play: Play, end: int) -> None:
    view, routes, node = play.public, play.public.routes, 0
    while node != end:
        onward = end
        while routes.parent[onward] != node:
            onward = routes.parent[onward]
        node, space = onward, routes.space[onward]
        if routes.kind[node] == r.BOARD:
            _board(play)
        elif routes.kind[node] != r.JUMP:
            _step_on(play, space, routes.kind[end] == r.BOARD)
        else:
            note(play, c.JUMPED, view.active, view.occupant[space])
            if view.occupant[space] == view.heart_holder:
                take_heart(play)


@kernel
def _roll_for_cave(play: Play) -> int:
    cave = roll(play.secrets.die, play.rules.caves)
    note(play, c.DIE_ROLLED, play.public.active, cave + 1)
    return play.rules.cave_space[cave]


@kernel
def _go_underground(play: Play) -> None:
    view = play.public
    while True:
        space = view.question.detail = _roll_for_cave(play)
        if not use_souvenir(play, view.active, p.CAVE_REROLL):
            break
    if view.occupant[space] == p.NOBODY:
        place_pawn(view, view.active, space)
        note(play, c.CAVE_REACHED, view.active, space)


@kernel
def _choose_route(play: Play, length: int) -> int:
    routes = play.public.routes
    required = r.required_steps(routes, length)
    for node in range(routes.nodes):
        if r.can_end(routes, node, required):
            offer(play.public, node)
    return ask(play, play.public.active, s.ROUTE, length)


@kernel
def move_pawn(play: Play, length: int) -> None:
    """Move `length` steps. The routes are already grown that far, and grow afresh after each cave."""
    routes = play.public.routes
    while length:
        end = _choose_route(play, length)
        _walk(play, end)
        if routes.kind[end] != r.CAVE_MOUTH:
            break
        length -= routes.steps[end]
        _go_underground(play)
        r.grow_routes(play.rules, play.public, length)
    r.wipe_routes(routes)
