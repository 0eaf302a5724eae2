"""Choose the card, the souvenir that lengthens it, and the route, all together."""

from islandsim.policies.arithmetic import NO_VALUE, ranked, unranked
from islandsim.policies.fireball_island.tactics.aims import Memory, ends_game, lead
from islandsim.policies.fireball_island.tactics.evaluate import (
    best_ember_gain,
    best_route,
    cataclysm_gain,
    ember_gain,
    fork_gain,
    is_final_turn,
    route_value,
    standing_value,
    survey_lanes,
)
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.core.bits import first, only, rest
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.scoring import set_points
from islandsim.simulator.fireball_island.state import DECLINE, View


@kernel
def _action_value(rules: Rules, view: View, memory: Memory, card: int) -> int:
    """Judged before the move, as if the pawn will be out of the marble's way."""
    aims, action, amount = memory.aims, rules.card_action[card], rules.card_amount[card]
    can_wait = not is_final_turn(view)
    if action == p.DRAW_SOUVENIR:
        return aims.souvenir * amount * can_wait
    if action != p.LAUNCH_EMBER and action != p.CATACLYSM:
        return 0
    survey_lanes(rules, view, memory, 0)
    if action == p.CATACLYSM:
        return cataclysm_gain(rules, view, memory) + aims.hurry - aims.keep_attack * can_wait
    gain = best_ember_gain(rules, memory)
    return gain + gain * (amount - 1) // 2 - aims.keep_attack * can_wait  # further embers find less to hit


@kernel
def _best_move(rules: Rules, view: View, memory: Memory, card: int) -> tuple[int, int]:
    """The card's best route, ranked, and the souvenir for it."""
    best, boost, tried = best_route(rules, view, memory, rules.card_move[card]), DECLINE, 0
    boosts = view.question.souvenirs & rules.souvenirs_with[p.EXTRA_MOVE]
    while boosts:
        extra = rules.souvenir_amount[first(boosts)]
        if extra != tried:
            price = ranked(memory.aims.keep_boost * extra * (not is_final_turn(view)), 0)
            route = best_route(rules, view, memory, rules.card_move[card] + extra) - price
            if route > best:
                best, boost = route, first(boosts)
        boosts, tried = rest(boosts), extra
    return best, boost


@kernel
def choose_card(rules: Rules, view: View, memory: Memory) -> int:
    """The option to take. The souvenir and the route are left in memory."""
    memory.is_winning = lead(rules, view, 0) > 0
    chosen, best = 0, NO_VALUE
    for option in range(view.question.options):
        card = view.question.option[option]
        route, boost = _best_move(rules, view, memory, card)
        value = unranked(route)[0] + _action_value(rules, view, memory, card)
        if value > best:
            chosen, best, memory.boost, memory.route = option, value, boost, unranked(route)[1]
    return chosen


NO, YES = 0, 1  # DECLINE, where it is offered, is the first option
NO_ROUTE = -1


@kernel
def _option_for(question: s.Question, wanted: int) -> int:
    option = 0
    while option + 1 < question.options and question.option[option] != wanted:
        option += 1
    return option


@kernel
def _place_value(rules: Rules, view: s.View, memory: Memory, space: int) -> int:
    return standing_value(rules, view, memory.aims, space, (0, view.snapshots[view.active], False))


@kernel
def _option_value(rules: Rules, view: s.View, memory: Memory, option: int) -> int:
    question = view.question
    if question.kind == s.STAND:
        return _place_value(rules, view, memory, option)
    if question.kind == s.GIVE_UP:
        held = view.tokens[question.seat, option]
        return set_points(rules, held - 1) - set_points(rules, held)
    if option == s.DECLINE:
        return 0
    fork, choice = divmod(option, p.SETTINGS_PER_FORK)
    if question.kind == s.AIM_EMBER:
        return ember_gain(rules, memory, fork, choice)
    return fork_gain(rules, memory, fork, choice) - fork_gain(rules, memory, fork, view.facing[fork])


@kernel
def _best_option(rules: Rules, view: s.View, memory: Memory) -> int:
    """Ties go to the earlier option, and so to declining."""
    last, best = view.question.options - 1, ranked(NO_VALUE, 0)
    for option in range(view.question.options):
        best = max(
            best, ranked(_option_value(rules, view, memory, view.question.option[option]), last - option)
        )
    return last - unranked(best)[1]


@kernel
def _is_a_poor_cave(rules: Rules, view: s.View, memory: Memory) -> bool:
    total = 0
    for cave in range(rules.caves):
        total += _place_value(rules, view, memory, rules.cave_space[cave])
    return _place_value(rules, view, memory, view.question.detail) * rules.caves < total


@kernel
def _souvenir(rules: Rules, view: s.View, memory: Memory) -> int:
    """Shields and thefts are used at once; a tree is turned just before a marble of one's own."""
    question = view.question
    if question.subject == p.EXTRA_MOVE:
        return _option_for(question, memory.boost)
    if question.subject == p.CAVE_REROLL:
        return YES if _is_a_poor_cave(rules, view, memory) else NO
    if question.subject == p.TREE_TURNER:
        return YES if rules.card_action[question.detail] == p.CATACLYSM else NO
    return YES


@kernel
def _route(rules: Rules, view: s.View, memory: Memory) -> int:
    """The route chosen with the card; or, after a cave or if that is not on offer, the best that is."""
    question, planned, memory.route = view.question, memory.route, NO_ROUTE
    option = _option_for(question, planned)
    if question.option[option] == planned:
        return option
    best = ranked(NO_VALUE, 0)
    for option in range(question.options):
        best = max(
            best, ranked(route_value(rules, view, memory, question.option[option], question.subject), option)
        )
    return unranked(best)[1]


@kernel
def answer(rules: Rules, view: s.View, memory: Memory) -> int:
    kind, subject = view.question.kind, view.question.subject
    if kind == s.CARD:
        return choose_card(rules, view, memory)
    if kind == s.ROUTE:
        return _route(rules, view, memory)
    if kind == s.USE_SOUVENIR:
        return _souvenir(rules, view, memory)
    if kind == s.TAKE_SNAPSHOT:
        would_lose = (
            ends_game(rules, view.snapshots[view.active] | only(subject)) and lead(rules, view, 0) <= 0
        )
        return NO if would_lose else YES
    if kind == s.TAKE_TOKEN or kind == s.TAKE_HEART or (kind == s.DO_ACTION and subject != p.CATACLYSM):
        return YES
    if kind != s.STAND and kind != s.GIVE_UP:
        survey_lanes(rules, view, memory, memory.aims.caution)
    if kind == s.DO_ACTION:
        return YES if cataclysm_gain(rules, view, memory) > 0 else NO
    return _best_option(rules, view, memory)
