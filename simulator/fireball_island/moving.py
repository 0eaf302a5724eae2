"""A card's move: extra steps from souvenirs, caves, following a route, and all that is taken on the way."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, bit_if, first, members, size
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.actions import add_fireballs, begin_actions
from islandsim.simulator.fireball_island.routes import may_board, write_route
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Hands, State, View
from islandsim.simulator.fireball_island.turn import record_arrival, trigger


@inlined
def starts_with_cave_roll(rules: Rules, state: State) -> bool:
    """Whether the active pawn's move begins with a roll of the die, because it starts in a cave."""
    return rules.terrain[state.space[state.active]] == p.CAVE and not state.turn.skips_cave_roll


@inlined
def usable_extra_moves(rules: Rules, state: State, hands: Hands) -> int:
    """The set of extra-move souvenirs that the active player can add to the move."""
    usable = 0
    for souvenir in members(s.souvenirs_with(rules, hands, state.seat, p.EXTRA_MOVE)):
        usable |= bit_if(state.turn.steps + rules.souvenir_amount[souvenir] <= rules.longest_move, souvenir)
    return usable


@inlined
def set_out(rules: Rules, state: State) -> None:
    """Begin a move whose length is settled."""
    state.awaits = e.CAVE_DIE if starts_with_cave_roll(rules, state) else e.ROUTE


@kernel
def add_steps(rules: Rules, state: State, hands: Hands, steps: int) -> None:
    """Lengthen the move by a card's or a souvenir's steps, and let the player add a souvenir or another."""
    state.turn.steps += steps
    if usable_extra_moves(rules, state, hands):
        state.awaits = e.USE_EXTRA_MOVE
    else:
        set_out(rules, state)


@inlined
def play_card(rules: Rules, state: State, hands: Hands, card: int) -> None:
    """Play an action card. A pawn that is aboard stays there, and has only the card's actions."""
    hands.cards[state.seat] &= ~bit(card)
    state.action_discard |= bit(card)
    state.turn.card = card
    if state.boarded[state.active]:
        begin_actions(rules, state, hands)
    else:
        add_steps(rules, state, hands, rules.card_move[card])


@inlined
def free_caves(rules: Rules, state: State, caves: int) -> int:
    """Those of a set of caves that hold no pawn but the active one."""
    free = 0
    for cave in members(caves):
        pawn = state.occupant[rules.cave_space[cave]]
        free |= bit_if((pawn == p.NOBODY) | (pawn == state.active), cave)
    return free


@inlined
def end_move(rules: Rules, state: State, hands: Hands) -> None:
    """End the move, with any steps that are left, and go on to the actions."""
    state.turn.steps = state.turn.route_length = state.turn.route_index = 0
    begin_actions(rules, state, hands)


@kernel
def accept_die(rules: Rules, state: State, hands: Hands) -> None:
    """Let the player pick a cave with the number rolled. If all are occupied, the move ends."""
    if free_caves(rules, state, rules.caves_numbered[state.turn.die]):
        state.awaits = e.PICK_CAVE
    else:
        end_move(rules, state, hands)


@inlined
def come_out_of_cave(rules: Rules, state: State, hands: Hands, space: int) -> None:
    """Move the pawn to another cave at no cost. It moves on from there with the steps that it has left."""
    s.place_pawn(state, state.active, space)
    if state.turn.steps:
        state.awaits = e.ROUTE
    else:
        end_move(rules, state, hands)


@inlined
def _offer_pickup(rules: Rules, state: State, first_question: int) -> bool:
    """Ask about the next thing to take on the pawn's space, if there is one from `first_question` on."""
    space = state.space[state.active]
    if first_question <= e.TAKE_TOKEN and rules.slab_at[space] & s.stocked_slabs(state):
        state.awaits = e.TAKE_TOKEN
    elif first_question <= e.TAKE_SNAPSHOT and s.new_snapshot(
        rules, state, space, state.snapshots[state.seat]
    ):
        state.awaits = e.TAKE_SNAPSHOT
    elif first_question <= e.TAKE_HEART and space == rules.heart_space and state.heart_holder == p.NOBODY:
        state.awaits = e.TAKE_HEART
    else:
        return False
    return True


@kernel
def _reach_helipad(rules: Rules, state: State) -> None:
    """The active pawn enters the helipad, which calls the helicopter if its player has every snapshot."""
    snapshots = state.snapshots[state.seat]
    if snapshots == s.every_snapshot(state):
        trigger(rules, state, p.HELIPAD_CALL)
    has_returned = state.turn.route[state.turn.route_index - 1] != p.HELICOPTER
    if has_returned and may_board(rules, state, snapshots, True):
        record_arrival(state, state.active)


@kernel
def _board(rules: Rules, state: State, hands: Hands) -> None:
    """Put the active pawn in the helicopter, and let it take one thing from the Maw."""
    s.place_pawn(state, state.active, p.HELICOPTER)
    record_arrival(state, state.active)
    state.aboard += 1
    state.boarded[state.active] = state.aboard
    if s.treasures_of(state, p.MAW):
        state.awaits = e.TAKE_FROM_MAW
    else:
        end_move(rules, state, hands)


@kernel
def follow_route(rules: Rules, state: State, hands: Hands, first_question: int) -> None:
    """Move the pawn along its route until there is something to ask.

    `first_question` is the first of TAKE_TOKEN, TAKE_SNAPSHOT and TAKE_HEART that has not yet been
    considered on the route's present space.
    """
    turn = state.turn
    if state.awaits == e.GAME_OVER or _offer_pickup(rules, state, first_question):
        return
    while turn.route_index + 1 < turn.route_length:
        turn.route_index += 1
        space = turn.route[turn.route_index]
        if space == p.HELICOPTER:
            _board(rules, state, hands)
            return
        if state.occupant[space] == p.NOBODY:
            s.place_pawn(state, state.active, space)
            turn.steps -= 1
            if space == rules.helipad:
                _reach_helipad(rules, state)
            if state.awaits == e.GAME_OVER or _offer_pickup(rules, state, e.TAKE_TOKEN):
                return
        elif state.occupant[space] == state.heart_holder:
            state.awaits = e.TAKE_HEART
            return
    if turn.route_index and rules.terrain[state.space[state.active]] == p.CAVE:
        turn.route_length = turn.route_index = 0
        state.awaits = e.CAVE_DIE
    else:
        end_move(rules, state, hands)


@inlined
def take_route(rules: Rules, view: View, hands: Hands, node: int) -> None:
    """Set out on the route that ends at a node of the view's tree. The space that it starts on counts too."""
    write_route(view.routes, node, view.turn)
    follow_route(rules, view, hands, e.TAKE_TOKEN)


@inlined
def take_token(rules: Rules, state: State, colour: int) -> None:
    """Take a token from the slab of the pawn's space."""
    slab = first(rules.slab_at[state.space[state.active]])
    state.tokens[state.active, colour] += 1
    state.slab_tokens[slab, colour] -= 1
    state.slabs_with[colour] &= ~bit_if(state.slab_tokens[slab, colour] == 0, slab)


@kernel
def take_snapshot(rules: Rules, state: State) -> None:
    """Take a snapshot from the pawn's space."""
    space = state.space[state.active]
    viewpoint = first(rules.viewpoint_at[space])
    state.snapshots[state.seat] |= s.new_snapshot(rules, state, space, state.snapshots[state.seat])
    state.viewpoint_cards[viewpoint] -= 1
    state.open_viewpoints &= ~bit_if(state.viewpoint_cards[viewpoint] == 0, viewpoint)
    if size(state.snapshots[state.seat]) == p.COLOUR_COUNT * state.pawns_each:
        trigger(rules, state, p.THREE_SNAPSHOTS)


@inlined
def take_heart(rules: Rules, state: State) -> None:
    """Take the Heart from the pawn that is being jumped, or from its space, which stirs up Vul-Kar."""
    if state.heart_holder == p.NOBODY:
        add_fireballs(state, rules.heart_fireballs)
    state.heart_holder = state.active


@kernel
def needs_snapshot_to_board(rules: Rules, state: State) -> bool:
    """Whether the route ends aboard, and could not without the snapshot on the pawn's space."""
    turn = state.turn
    if turn.route[turn.route_length - 1] != p.HELICOPTER:
        return False
    snapshots = state.snapshots[state.seat]
    for index in range(turn.route_index + 1, turn.route_length):
        if state.occupant[turn.route[index]] == p.NOBODY:
            snapshots |= s.new_snapshot(rules, state, turn.route[index], snapshots)
    return not may_board(rules, state, snapshots, state.occupant[rules.helipad] == p.NOBODY)
