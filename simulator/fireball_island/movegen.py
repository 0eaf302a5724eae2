"""List the legal moves of the question that a game awaits. This is the one source of legality."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.bits import bit, first, first_n, has, members
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import moving, routes
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.actions import current_action
from islandsim.simulator.fireball_island.rules import FAR, Rules
from islandsim.simulator.fireball_island.state import Hands, Question, View


@inlined
def _offer(question: Question, option: int) -> None:
    question.option[question.option_count] = option
    question.option_count += 1


@inlined
def _offer_each(question: Question, options: int) -> None:
    for option in members(options):
        _offer(question, option)


@kernel
def _offer_once(question: Question, option: int) -> None:
    for index in range(question.option_count):
        if question.option[index] == option:
            return
    _offer(question, option)


@inlined
def _is_free(view: View, space: int) -> bool:
    return view.occupant[space] == p.NOBODY or view.occupant[space] == view.active


@kernel
def _offer_nearest_free(rules: Rules, view: View, wanted: int) -> None:
    """Offer the space `wanted` if it is free, or else each of the nearest spaces that are."""
    if _is_free(view, wanted):
        _offer_once(view.question, wanted)
        return
    nearest = FAR
    for space in range(rules.space_count):
        if _is_free(view, space) and rules.distance[wanted, space] < nearest:
            nearest = int(rules.distance[wanted, space])
    for space in range(rules.space_count):
        if _is_free(view, space) and rules.distance[wanted, space] == nearest:
            _offer_once(view.question, space)


@inlined
def _offer_caves(rules: Rules, view: View, caves: int) -> None:
    for cave in members(moving.free_caves(rules, view, caves)):
        _offer(view.question, rules.cave_space[cave])


@kernel
def _offer_places_to_stand(rules: Rules, view: View) -> None:
    posture, fell_to = view.posture[view.active], view.fell_to[view.active]
    if posture == p.OFF_MAP:
        _offer_caves(rules, view, first_n(rules.cave_count))
        if not view.question.option_count:
            for cave in range(rules.cave_count):
                _offer_nearest_free(rules, view, rules.cave_space[cave])
    elif posture == p.IN_RIVER:
        for end in range(rules.river_end_count[fell_to]):
            _offer_nearest_free(rules, view, rules.river_end[fell_to, end])
    elif posture == p.ACROSS:
        _offer(view.question, view.space[view.active])
        if _is_free(view, fell_to):
            _offer(view.question, fell_to)
    else:
        _offer_nearest_free(rules, view, fell_to)


@inlined
def _largest(values: Ints, cards: int) -> int:
    """The largest of the values of a set of cards, or 0 for the empty set."""
    largest = 0
    for card in members(cards):
        largest = max(largest, values[card])
    return largest


@inlined
def _offer_cards(rules: Rules, view: View) -> None:
    """Offer the hand. So that a policy can choose a card by where it leads, the routes are generated now.

    They serve any card with one souvenir. There are none for a pawn that is aboard or must roll for a cave.
    """
    question = view.question
    _offer_each(question, question.hand)
    if not view.boarded[view.active] and not moving.starts_with_cave_roll(rules, view):
        extra = _largest(rules.souvenir_amount, question.souvenirs & rules.souvenirs_with[p.EXTRA_MOVE])
        routes.generate_routes(rules, view, _largest(rules.card_move, question.hand) + extra)


@inlined
def _offer_routes(rules: Rules, view: View) -> None:
    length, question = view.turn.steps, view.question
    if view.routes.length < length:
        routes.generate_routes(rules, view, length)
    required = routes.required_steps(view.routes, length)
    for number in range(view.routes.node_count):
        if routes.can_end(view.routes.node[number], length, required):
            _offer(question, number)


@kernel
def _offer_aims(rules: Rules, view: View) -> None:
    """Offer each lane of each ember that has not been launched this turn."""
    for ember in members(first_n(rules.ember_count) & ~view.turn.embers_launched):
        fork = p.FIRST_EMBER + ember
        for lane in members(rules.lanes_from[fork, 0] & ~bit(p.SEA)):
            _offer(view.question, e.fork_option(fork, lane))


@inlined
def _offer_facings(rules: Rules, view: View, fork: int, notches: int) -> None:
    """Offer each other facing of a piece that is within so many notches, either way."""
    for facing in range(rules.facing_count[fork]):
        apart = abs(facing - view.facing[fork])
        if 0 < min(apart, rules.facing_count[fork] - apart) <= notches:
            _offer(view.question, e.fork_option(fork, facing))


@kernel
def _offer_rotations(rules: Rules, view: View) -> None:
    action = current_action(rules, view)
    if action != p.TURN_TREE:
        _offer_facings(
            rules, view, p.VUL_KAR, 1 if action == p.ROTATE else rules.card_notches[view.turn.card]
        )
    if action != p.TURN_VUL_KAR:
        for tree in range(rules.tree_count):
            _offer_facings(rules, view, p.FIRST_TREE + tree, p.MAX_FACINGS)


@inlined
def _offer_tokens(rules: Rules, view: View) -> None:
    slab = first(rules.slab_at[view.space[view.active]])
    for colour in range(p.COLOUR_COUNT):
        if has(view.slabs_with[colour], slab):
            _offer(view.question, colour)


@inlined
def _offer_optional(rules: Rules, view: View, hands: Hands) -> None:
    """Offer the options of a question that may be declined."""
    question, awaits = view.question, view.awaits
    if awaits != e.TAKE_SNAPSHOT or not moving.needs_snapshot_to_board(rules, view):
        _offer(question, e.DECLINE)
    if awaits == e.TAKE_TOKEN:
        _offer_tokens(rules, view)
    elif awaits == e.AIM_EMBER:
        _offer_aims(rules, view)
    elif awaits == e.TURN_PIECE:
        _offer_rotations(rules, view)
    elif awaits == e.USE_EXTRA_MOVE:
        _offer_each(question, moving.usable_extra_moves(rules, view, hands))
    elif e.is_souvenir_question(awaits):
        _offer_each(question, s.souvenirs_with(rules, hands, question.seat, e.souvenir_effect(awaits)))
    else:
        _offer(question, e.YES)


@kernel
def list_moves(rules: Rules, view: View, hands: Hands) -> None:
    """Fill in `view.question` for the question that the game awaits. There is always an option."""
    question, awaits = view.question, view.awaits
    for index in range(question.option_count):  # the last question's options may be another player's cards
        question.option[index] = 0
    question.option_count = 0
    question.seat = s.asked_seat(view)
    question.hand = hands.cards[question.seat]
    question.souvenirs = hands.souvenirs[question.seat]
    if awaits == e.CARD:
        _offer_cards(rules, view)
    elif awaits == e.ROUTE:
        _offer_routes(rules, view)
    elif awaits == e.STAND:
        _offer_places_to_stand(rules, view)
    elif awaits == e.PICK_CAVE:
        _offer_caves(rules, view, rules.caves_numbered[view.turn.die])
    elif awaits == e.GIVE_UP:
        _offer_each(question, s.treasures_of(view, view.turn.victim))
    elif awaits == e.TAKE_FROM_MAW:
        _offer_each(question, s.treasures_of(view, p.MAW) & bit(p.PENNY))  # first, since it wins a tie
        _offer_each(question, s.treasures_of(view, p.MAW) & ~bit(p.PENNY))
    else:
        _offer_optional(rules, view, hands)
