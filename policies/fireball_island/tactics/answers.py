"""Answer each kind of question by a policy's goals.

The card, an extra-move souvenir (a *boost*) and the route are chosen together, when the card is asked for.
The last two wait in the policy's memory until they are asked for in turn.
"""

from islandsim.policies.arithmetic import NO_VALUE, UNIT, ranked, unranked
from islandsim.policies.fireball_island.tactics import aiming, evaluate, outlook
from islandsim.policies.fireball_island.tactics.goals import Memory
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import has, members
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.actions import current_action
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View


@inlined
def attack_cards(rules: Rules) -> int:
    """The set of cards that launch marbles."""
    return rules.cards_with[p.LAUNCH_EMBER] | rules.cards_with[p.CATACLYSM]


@kernel
def action_value(rules: Rules, view: View, memory: Memory, card: int) -> int:
    """The value of a card's actions, judged before the move. The lanes must have been evaluated."""
    goals = memory.goals
    has_more_turns = not evaluate.is_final_turn(view)
    value = -goals.keep_attack if has_more_turns and has(attack_cards(rules), card) else 0
    ember_gain = aiming.best_ember_gain(rules, memory) if has(rules.cards_with[p.LAUNCH_EMBER], card) else 0
    index = 0
    while rules.card_actions[card, index] != p.NO_ACTION:
        action = rules.card_actions[card, index]
        if action == p.LAUNCH_EMBER:
            value += ember_gain
            ember_gain //= 2  # each further ember finds less to hit
        elif action == p.CATACLYSM:
            value += aiming.cataclysm_gain(rules, view, memory) + goals.cataclysm
        elif action == p.DRAW_SOUVENIR and has_more_turns:
            value += goals.souvenir
        index += 1
    return value


@inlined
def boost_cost(rules: Rules, view: View, memory: Memory, boost: int) -> int:
    """The value of keeping an extra-move souvenir for later."""
    return 0 if evaluate.is_final_turn(view) else memory.goals.keep_boost * rules.souvenir_amount[boost]


@kernel
def _best_move(rules: Rules, view: View, memory: Memory, card: int) -> tuple[int, int]:
    """A card's best route, as `best_route` gives it, and the boost that it needs, or DECLINE."""
    if not view.routes.node_count:  # the pawn is aboard, or will set out from a cave that is not yet known
        return ranked(
            0 if view.boarded[view.active] else memory.goals.cave_step * rules.card_move[card], 0
        ), e.DECLINE
    best = evaluate.best_route(rules, view, memory, rules.card_move[card])
    best_boost = e.DECLINE
    last_extra = 0  # copies of a souvenir have consecutive numbers, and only the first need be tried
    for boost in members(view.question.souvenirs & rules.souvenirs_with[p.EXTRA_MOVE]):
        extra = rules.souvenir_amount[boost]
        if extra != last_extra:
            route = evaluate.best_route(rules, view, memory, rules.card_move[card] + extra)
            route -= ranked(boost_cost(rules, view, memory, boost), 0)
            if route > best:
                best, best_boost = route, boost
        last_extra = extra
    return best, best_boost


@inlined
def plan_move(rules: Rules, view: View, memory: Memory, card: int, boost: int, route: int) -> None:
    """Remember the boost and the route that go with a card. Without a tree of routes, none is planned."""
    memory.card = card
    memory.boost = boost
    memory.route = route
    steps = rules.card_move[card] + (0 if boost == e.DECLINE else rules.souvenir_amount[boost])
    memory.route_steps = steps if view.routes.node_count else 0


@kernel
def _choose_card(rules: Rules, view: View, memory: Memory) -> int:
    """The index of the card with the best move and actions. Its boost and route are left in memory."""
    if view.question.hand & attack_cards(rules):
        aiming.evaluate_lanes(rules, view, memory, 0)  # the pawn can still step out of its own marble's way
    chosen, best = 0, NO_VALUE
    move, boost, steps = 0, e.DECLINE, p.NOTHING
    for index in range(view.question.option_count):
        card = view.question.option[index]
        if rules.card_move[card] != steps:  # or else the last card's move serves this one too
            move, boost = _best_move(rules, view, memory, card)
            steps = rules.card_move[card]
        move_value, route = unranked(move)
        value = move_value + action_value(rules, view, memory, card)
        if value > best:
            chosen, best = index, value
            plan_move(rules, view, memory, card, boost, route)
    return chosen


@inlined
def index_of(question: s.Question, wanted: int) -> int:
    """The index of an option, or NOTHING if it is not offered."""
    for index in range(question.option_count):
        if question.option[index] == wanted:
            return index
    return p.NOTHING


@inlined
def planned_option(rules: Rules, view: View, memory: Memory) -> int:
    """The index of the boost or the route that was planned with the card, or NOTHING. A plan serves once."""
    if view.awaits == e.USE_EXTRA_MOVE:
        is_planned = memory.card == view.turn.card and view.turn.steps == rules.card_move[view.turn.card]
        return max(index_of(view.question, memory.boost), 0) if is_planned else 0
    is_planned = view.turn.steps == memory.route_steps
    memory.route_steps = 0
    return index_of(view.question, memory.route) if is_planned else p.NOTHING


@inlined
def _marble_value(rules: Rules, view: View, memory: Memory, option: int) -> int:
    """The value of an ember's aim, a piece's new facing, or launching a cataclysm."""
    if view.awaits == e.DO_ACTION:
        return aiming.cataclysm_gain(rules, view, memory)
    fork, choice = divmod(option, p.OPTIONS_PER_FORK)
    if view.awaits == e.AIM_EMBER:
        risk = UNIT * rules.token_points[1] * rules.ember_flies_off // p.CERTAIN
        return aiming.ember_gain(rules, memory, fork, choice) - risk
    unturned = aiming.present_gain(rules, memory, fork, view.facing[fork])
    return aiming.fork_gain(rules, memory, fork, choice) - unturned


@kernel
def _souvenir_value(rules: Rules, view: View, memory: Memory) -> int:
    """Above 0 if the souvenir in question is worth using now. Shields and extra thefts always are."""
    if view.awaits == e.USE_CAVE_REROLL:
        held = view.snapshots[view.seat]
        rolled = NO_VALUE
        for cave in members(rules.caves_numbered[view.turn.die]):
            value = evaluate.space_value(rules, view, memory, rules.cave_space[cave], evaluate.NO_SLABS, held)
            rolled = max(rolled, value)
        return evaluate.mean_cave_value(rules, view, memory, held) - rolled
    if view.awaits == e.USE_TREE_TURNER:
        return has(rules.cards_with[p.CATACLYSM], view.turn.card)
    return 1


@inlined
def _pickup_value(rules: Rules, view: View, memory: Memory, option: int) -> int:
    """The value of taking a token, a snapshot or the Heart."""
    if view.awaits == e.TAKE_TOKEN:
        points = outlook.treasure_points(rules, view, view.seat, option)
        return (
            memory.goals.token[option] + UNIT * points if points else 0
        ) + 1  # a spare one can be given up
    if view.awaits == e.TAKE_HEART:
        return memory.goals.heart
    held = view.snapshots[view.seat]
    would_end = outlook.ends_game(
        rules, view, held | s.new_snapshot(rules, view, view.space[view.active], held)
    )
    return outlook.lead(rules, view, 0, 0) if would_end else 1


@inlined
def is_about_marbles(rules: Rules, view: View) -> bool:
    """Whether the options of the question are valued by the gains of the lanes."""
    is_cataclysm = view.awaits == e.DO_ACTION and current_action(rules, view) == p.CATACLYSM
    return is_cataclysm or view.awaits == e.AIM_EMBER or view.awaits == e.TURN_PIECE


@inlined
def option_value(rules: Rules, view: View, memory: Memory, option: int) -> int:
    """The value of an option of any question but that of the card. Declining has the value 0."""
    awaits = view.awaits
    if option == e.DECLINE:
        return 0
    if is_about_marbles(rules, view):
        return _marble_value(rules, view, memory, option)
    if e.TAKE_TOKEN <= awaits <= e.TAKE_HEART:
        return _pickup_value(rules, view, memory, option)
    if awaits == e.ROUTE:
        return evaluate.route_value(rules, view, memory, option, view.turn.steps)
    if awaits == e.STAND or awaits == e.PICK_CAVE:
        return evaluate.space_value(rules, view, memory, option, evaluate.NO_SLABS, view.snapshots[view.seat])
    if awaits == e.GIVE_UP:
        return -UNIT * outlook.loss_points(rules, view, view.question.seat, option)
    if awaits == e.TAKE_FROM_MAW:
        return UNIT * outlook.treasure_points(rules, view, view.seat, option)
    return _souvenir_value(rules, view, memory) if e.is_souvenir_question(awaits) else 1


@kernel
def answer(rules: Rules, view: View, memory: Memory) -> int:
    """The index of the option that best serves `memory.goals`. A tie goes to the earlier option."""
    if view.awaits == e.CARD:
        return _choose_card(rules, view, memory)
    if view.awaits == e.ROUTE or view.awaits == e.USE_EXTRA_MOVE:
        planned = planned_option(rules, view, memory)
        if planned != p.NOTHING:
            return planned
    if is_about_marbles(rules, view):
        aiming.evaluate_lanes(rules, view, memory, memory.goals.caution)
    last = view.question.option_count - 1
    best = ranked(NO_VALUE, 0)
    for index in range(view.question.option_count):
        best = max(best, ranked(option_value(rules, view, memory, view.question.option[index]), last - index))
    return last - unranked(best)[1]
