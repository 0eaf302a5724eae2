"""The two effects of an action card: the pawn's move, with all that it collects, and the card's action."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import first, has, only, size
from islandsim.simulator.core.streams import roll
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import movegen
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.chance import draw_souvenir, happens, roll_marble, take_fork
from islandsim.simulator.fireball_island.context import (
    GameContext,
    ask,
    ask_yes_no,
    log_event,
    take_heart,
    use_souvenir,
)
from islandsim.simulator.fireball_island.rules import Rules


@kernel
def _collect_token(game: GameContext, slot: int) -> None:
    view = game.public
    colour = view.token_colour[slot]
    if ask_yes_no(game, s.TAKE_TOKEN, colour):
        view.tokens_lying &= ~only(slot)
        view.tokens[view.active, colour] += 1
        log_event(game, e.TOKEN_TAKEN, view.active, colour)


@kernel
def _collect_snapshot(game: GameContext, colour: int, will_board: bool) -> None:
    """Offer a snapshot. On a route that ends aboard, one that boarding needs is taken without asking."""
    view = game.public
    is_needed = will_board and size(view.snapshots[view.active]) < movegen.snapshots_needed(game.rules, view)
    if is_needed or ask_yes_no(game, s.TAKE_SNAPSHOT, colour):
        view.snapshots[view.active] |= only(colour)
        view.snapshot_supply[colour] -= 1
        log_event(game, e.SNAPSHOT_TAKEN, view.active, colour)


@kernel
def _step_on(game: GameContext, space: int, will_board: bool) -> None:
    """Move the active pawn onto a space, and offer it whatever lies there."""
    rules, view, seat = game.rules, game.public, game.public.active
    s.place_pawn(view, seat, space)
    view.has_set_out[seat] |= space != rules.helipad
    game.row.visits[space] += 1
    log_event(game, e.STEPPED, seat, space)
    if rules.token_slot[space] & view.tokens_lying:
        _collect_token(game, first(rules.token_slot[space]))
    colours = movegen.available_snapshot(rules, view, space, view.snapshots[seat])
    if colours:
        _collect_snapshot(game, first(colours), will_board)
    if space == rules.heart_space and view.heart_holder == p.NOBODY and ask_yes_no(game, s.TAKE_HEART, 0):
        take_heart(game)


@kernel
def _board_helicopter(game: GameContext) -> None:
    view, seat = game.public, game.public.active
    s.place_pawn(view, seat, p.HELICOPTER)
    view.aboard += 1
    view.boarded[seat] = view.aboard
    if view.aboard == 1:
        view.penny_holder = seat
    log_event(game, e.BOARDED, seat, view.aboard)


@kernel
def _follow_route(game: GameContext, end: int) -> None:
    """Take the active pawn from the root of the tree of routes to the node `end`."""
    view, routes = game.public, game.public.routes
    node = 0
    while node != end:
        child = end  # nodes know only their parents, so the next one is found by climbing from the end
        while routes.parent[child] != node:
            child = routes.parent[child]
        node = child
        space = routes.space[node]
        if routes.kind[node] == movegen.BOARD:
            _board_helicopter(game)
        elif routes.kind[node] != movegen.JUMP:
            _step_on(game, space, routes.kind[end] == movegen.BOARD)
        else:
            log_event(game, e.JUMPED, view.active, view.occupant[space])
            if view.occupant[space] == view.heart_holder:
                take_heart(game)


@kernel
def _travel_by_cave(game: GameContext) -> None:
    """Roll the die, again for each re-roll souvenir used, and move the pawn to that cave if it is free."""
    view = game.public
    while True:
        cave = roll(game.hidden.die_rng, game.rules.cave_count)
        log_event(game, e.DIE_ROLLED, view.active, cave + 1)
        space = view.question.detail = game.rules.cave_space[cave]
        if not use_souvenir(game, view.active, p.CAVE_REROLL):
            break
    if view.occupant[space] == p.NOBODY:
        s.place_pawn(view, view.active, space)
        log_event(game, e.CAVE_REACHED, view.active, space)


@kernel
def _choose_route(game: GameContext, length: int) -> int:
    """Ask the active player at which node a move of `length` steps ends."""
    routes = game.public.routes
    required = movegen.required_steps(routes, length)
    for node in range(routes.node_count):
        if movegen.can_end(routes, node, required):
            s.offer(game.public, node)
    return ask(game, game.public.active, s.ROUTE, length)


@kernel
def move_pawn(game: GameContext, length: int) -> None:
    """Move the active pawn `length` steps by a route of its player's choice, chosen afresh after a cave.

    The caller must have generated the routes for at least that many steps.
    """
    routes = game.public.routes
    while length:
        end = _choose_route(game, length)
        _follow_route(game, end)
        if routes.kind[end] != movegen.CAVE_MOUTH:
            break
        length -= routes.steps[end]
        _travel_by_cave(game)
        movegen.generate_routes(game.rules, game.public, length)
    movegen.clear_routes(routes)


@inlined
def _can_aim(rules: Rules, fork: int, branch: int) -> bool:
    """Whether a branch of an ember's fork is a lane that the ember can take."""
    return rules.branch_lane[fork, 0, branch] != p.SEA and rules.branch_odds[fork, 0, branch] > 0


@kernel
def _launch_ember(game: GameContext) -> None:
    """Let the active player aim an ember that has not been launched this turn, and roll it."""
    rules, view = game.rules, game.public
    s.offer(view, s.DECLINE)
    for ember in range(rules.ember_count):
        fork = p.FIRST_EMBER + ember
        for branch in range(rules.branch_count[fork, 0]):
            if _can_aim(rules, fork, branch) and not has(view.embers_rolled, ember):
                s.offer(view, s.fork_option(fork, rules.branch_lane[fork, 0, branch]))
    aim = ask(game, view.active, s.AIM_EMBER, 0)
    if aim != s.DECLINE:
        fork, lane = divmod(aim, p.OPTIONS_PER_FORK)
        view.embers_rolled |= only(fork - p.FIRST_EMBER)
        log_event(game, e.EMBER_LAUNCHED, view.active, aim)
        is_on_target = happens(game.hidden.marble_rng, rules.ember_accuracy)
        roll_marble(game, lane if is_on_target else take_fork(game, fork))


@kernel
def _turn_piece(game: GameContext, first_fork: int, fork_count: int, notches: int) -> None:
    """Let the active player turn the piece at one of these forks, by up to `notches` either way."""
    view = game.public
    s.offer(view, s.DECLINE)
    for fork in range(first_fork, first_fork + fork_count):
        for facing in range(game.rules.facing_count[fork]):
            apart = abs(facing - view.facing[fork])
            if 0 < min(apart, game.rules.facing_count[fork] - apart) <= notches:
                s.offer(view, s.fork_option(fork, facing))
    option = ask(game, view.active, s.TURN_PIECE, 0)
    if option != s.DECLINE:
        fork, facing = divmod(option, p.OPTIONS_PER_FORK)
        view.facing[fork] = facing
        log_event(game, e.PIECE_TURNED, view.active, option)


@kernel
def turn_trees(game: GameContext, count: int) -> None:
    """Let the active player turn a tree to any facing, `count` times."""
    for _ in range(count):
        _turn_piece(game, p.FIRST_TREE, game.rules.tree_count, p.MAX_FACINGS)


@kernel
def _cataclysm(game: GameContext) -> None:
    """Let the active player launch every fireball in the Scar. The card counts on the Tracker either way."""
    view = game.public
    if ask_yes_no(game, s.DO_ACTION, p.CATACLYSM):
        while view.scar:
            view.scar -= 1
            view.fireballs_rolled += 1
            log_event(game, e.FIREBALL_LAUNCHED, view.active, 0)
            roll_marble(game, take_fork(game, p.VUL_KAR))
    view.cataclysms += 1
    if view.tracker and view.cataclysms % game.rules.cataclysms_per_fireball == 0:
        view.tracker -= 1
        view.scar += 1
        log_event(game, e.FIREBALL_ADDED, view.active, view.scar + view.fireballs_rolled)


@kernel
def take_action(game: GameContext, card: int) -> None:
    """Carry out a card's action, which the active player may decline."""
    action, amount = game.rules.card_action[card], game.rules.card_amount[card]
    if action == p.CATACLYSM:
        _cataclysm(game)
    elif action == p.TURN_VUL_KAR:
        _turn_piece(game, p.VUL_KAR, 1, amount)
    elif action == p.TURN_TREE:
        turn_trees(game, amount)
    elif action == p.LAUNCH_EMBER:
        for _ in range(amount):
            _launch_ember(game)
    elif action == p.DRAW_SOUVENIR and ask_yes_no(game, s.DO_ACTION, action):
        for _ in range(amount):
            draw_souvenir(game, game.public.active)
