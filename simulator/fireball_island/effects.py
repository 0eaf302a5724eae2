"""Moving a pawn: the route, what it passes, caves and boarding."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import first, has, only, size
from islandsim.simulator.core.streams import roll
from islandsim.simulator.fireball_island import events as c
from islandsim.simulator.fireball_island import movegen as r
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.chance import draw_souvenir, happens, roll_marble, take_fork
from islandsim.simulator.fireball_island.context import (
    Play,
    agrees,
    ask,
    note,
    offer,
    place_pawn,
    setting,
    take_heart,
    use_souvenir,
)
from islandsim.simulator.fireball_island.rules import Rules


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


@inlined
def can_aim(rules: Rules, fork: int, branch: int) -> bool:
    return rules.branch_lane[fork, 0, branch] != p.SEA and rules.branch_odds[fork, 0, branch] > 0


@kernel
def _launch_ember(play: Play) -> None:
    rules, view = play.rules, play.public
    offer(view, s.DECLINE)
    for ember in range(rules.embers):
        fork = p.FIRST_EMBER + ember
        for branch in range(rules.branches[fork, 0]):
            if can_aim(rules, fork, branch) and not has(view.embers_rolled, ember):
                offer(view, setting(fork, rules.branch_lane[fork, 0, branch]))
    aim = ask(play, view.active, s.AIM_EMBER, 0)
    if aim != s.DECLINE:
        fork, lane = divmod(aim, p.SETTINGS_PER_FORK)
        view.embers_rolled |= only(fork - p.FIRST_EMBER)
        note(play, c.EMBER_LAUNCHED, view.active, aim)
        roll_marble(
            play, lane if happens(play.secrets.marbles, rules.ember_accuracy) else take_fork(play, fork)
        )


@kernel
def _turn_one_of(play: Play, first_fork: int, forks: int, notches: int) -> None:
    view = play.public
    offer(view, s.DECLINE)
    for fork in range(first_fork, first_fork + forks):
        for facing in range(play.rules.facings[fork]):
            apart = abs(facing - view.facing[fork])
            if 0 < min(apart, play.rules.facings[fork] - apart) <= notches:
                offer(view, setting(fork, facing))
    turn = ask(play, view.active, s.TURN_PIECE, 0)
    if turn != s.DECLINE:
        fork, facing = divmod(turn, p.SETTINGS_PER_FORK)
        view.facing[fork] = facing
        note(play, c.PIECE_TURNED, view.active, turn)


@kernel
def turn_trees(play: Play, count: int) -> None:
    for _ in range(count):
        _turn_one_of(play, p.FIRST_TREE, play.rules.trees, p.MAX_FACINGS)


@kernel
def _cataclysm(play: Play) -> None:
    """The card counts on the Tracker even if declined, and a new fireball waits for the next one."""
    view = play.public
    if agrees(play, s.DO_ACTION, p.CATACLYSM):
        while view.scar:
            view.scar -= 1
            view.fireballs_rolled += 1
            note(play, c.FIREBALL_LAUNCHED, view.active, 0)
            roll_marble(play, take_fork(play, p.VUL_KAR))
    view.cataclysms += 1
    if view.tracker and view.cataclysms % play.rules.cataclysms_per_fireball == 0:
        view.tracker -= 1
        view.scar += 1
        note(play, c.FIREBALL_ADDED, view.active, view.scar + view.fireballs_rolled)


@kernel
def take_action(play: Play, card: int) -> None:
    action, amount = play.rules.card_action[card], play.rules.card_amount[card]
    if action == p.CATACLYSM:
        _cataclysm(play)
    elif action == p.TURN_VUL_KAR:
        _turn_one_of(play, p.VUL_KAR, 1, amount)
    elif action == p.TURN_TREE:
        turn_trees(play, amount)
    elif action == p.LAUNCH_EMBER:
        for _ in range(amount):
            _launch_ember(play)
    elif action == p.DRAW_SOUVENIR and agrees(play, s.DO_ACTION, action):
        for _ in range(amount):
            draw_souvenir(play, play.public.active)
