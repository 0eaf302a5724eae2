"""Answer each kind of question by a policy's goals.

The card, the extra-move souvenir (a boost) and the route are chosen together, when the card is asked for.
The last two wait in the policy's memory until they are asked for in turn.
"""

from islandsim.policies.arithmetic import NO_VALUE, ranked, unranked
from islandsim.policies.fireball_island.tactics import evaluate
from islandsim.policies.fireball_island.tactics.goals import Memory, ends_game, lead
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.core.bits import members, only
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.scoring import points_for_set

_NO, _YES = 0, 1  # indices of options: wherever DECLINE is offered, it comes first
_NO_ROUTE = -1


@kernel
def _action_value(rules: Rules, view: s.View, memory: Memory, card: int) -> int:
    """The value of a card's action, judged before the move, as if the pawn will be out of a marble's way."""
    goals, action, amount = memory.goals, rules.card_action[card], rules.card_amount[card]
    has_more_turns = not evaluate.is_final_turn(view)
    if action == p.DRAW_SOUVENIR:
        return goals.souvenir * amount if has_more_turns else 0
    if action != p.LAUNCH_EMBER and action != p.CATACLYSM:
        return 0
    evaluate.evaluate_lanes(rules, view, memory, 0)
    cost = goals.keep_attack if has_more_turns else 0
    if action == p.CATACLYSM:
        return evaluate.cataclysm_gain(rules, view, memory) + goals.cataclysm - cost
    gain = evaluate.best_ember_gain(rules, memory)
    return gain + gain * (amount - 1) // 2 - cost  # further embers find less to hit, and count half


@kernel
def _best_move(rules: Rules, view: s.View, memory: Memory, card: int) -> tuple[int, int]:
    """A card's best route, as `best_route` gives it, and the boost that it needs, or DECLINE."""
    best = evaluate.best_route(rules, view, memory, rules.card_move[card])
    best_boost = s.DECLINE
    step_cost = 0 if evaluate.is_final_turn(view) else memory.goals.keep_boost
    last_extra = 0  # copies of a souvenir have consecutive numbers, and only the first need be tried
    for boost in members(view.question.souvenirs & rules.souvenirs_with[p.EXTRA_MOVE]):
        extra = rules.souvenir_amount[boost]
        if extra != last_extra:
            route = evaluate.best_route(rules, view, memory, rules.card_move[card] + extra)
            route -= ranked(step_cost * extra, 0)
            if route > best:
                best, best_boost = route, boost
        last_extra = extra
    return best, best_boost


@kernel
def _choose_card(rules: Rules, view: s.View, memory: Memory) -> int:
    """The index of the card with the best move and action. Its boost and route are left in memory."""
    memory.is_winning = lead(rules, view, 0) > 0
    chosen, best = 0, NO_VALUE
    for index in range(view.question.option_count):
        card = view.question.option[index]
        route, boost = _best_move(rules, view, memory, card)
        move_value, node = unranked(route)
        value = move_value + _action_value(rules, view, memory, card)
        if value > best:
            chosen, best = index, value
            memory.boost, memory.route = boost, node
    return chosen


@kernel
def _index_of(question: s.Question, wanted: int) -> int:
    """The index of an option, or the last index if it is not offered."""
    index = 0
    while index + 1 < question.option_count and question.option[index] != wanted:
        index += 1
    return index


@kernel
def _option_value(rules: Rules, view: s.View, memory: Memory, option: int) -> int:
    """The value of a space to stand on, a token to give up, an ember's aim or a piece's new facing."""
    question = view.question
    if question.kind == s.STAND:
        return evaluate.space_value(rules, view, memory.goals, option, 0, view.snapshots[view.active])
    if question.kind == s.GIVE_UP:
        held = view.tokens[question.seat, option]
        return points_for_set(rules, held - 1) - points_for_set(rules, held)
    if option == s.DECLINE:
        return 0
    fork, choice = divmod(option, p.OPTIONS_PER_FORK)
    if question.kind == s.AIM_EMBER:
        return evaluate.ember_gain(rules, memory, fork, choice)
    unturned = evaluate.fork_gain(rules, memory, fork, view.facing[fork])
    return evaluate.fork_gain(rules, memory, fork, choice) - unturned


@kernel
def _best_option(rules: Rules, view: s.View, memory: Memory) -> int:
    """The index of the option with the highest value. A tie goes to the earlier, and so to declining."""
    last = view.question.option_count - 1
    best = ranked(NO_VALUE, 0)
    for index in range(view.question.option_count):
        value = _option_value(rules, view, memory, view.question.option[index])
        best = max(best, ranked(value, last - index))
    return last - unranked(best)[1]


@kernel
def _is_poor_cave(rules: Rules, view: s.View, memory: Memory) -> bool:
    """Whether the cave just rolled is worse than the average cave."""
    held = view.snapshots[view.active]
    rolled = evaluate.space_value(rules, view, memory.goals, view.question.detail, 0, held)
    return rolled * rules.cave_count < evaluate.total_cave_value(rules, view, memory.goals, 0, held)


@kernel
def _choose_souvenir(rules: Rules, view: s.View, memory: Memory) -> int:
    """The index of the souvenir to use, or of DECLINE. Shields and extra thefts are always used."""
    question = view.question
    if question.subject == p.EXTRA_MOVE:
        return _index_of(question, memory.boost)
    if question.subject == p.CAVE_REROLL:
        return _YES if _is_poor_cave(rules, view, memory) else _NO
    if question.subject == p.TREE_TURNER:
        return _YES if rules.card_action[question.detail] == p.CATACLYSM else _NO
    return _YES


@kernel
def _choose_route(rules: Rules, view: s.View, memory: Memory) -> int:
    """The index of the route chosen with the card or, after a cave or a mistake, of the best on offer."""
    question = view.question
    intended, memory.route = memory.route, _NO_ROUTE
    index = _index_of(question, intended)
    if question.option[index] == intended:
        return index
    best = ranked(NO_VALUE, 0)
    for index in range(question.option_count):
        value = evaluate.route_value(rules, view, memory, question.option[index], question.subject)
        best = max(best, ranked(value, index))
    return unranked(best)[1]


@kernel
def answer(rules: Rules, view: s.View, memory: Memory) -> int:
    """The index of the option of the current question that best serves `memory.goals`."""
    kind, subject = view.question.kind, view.question.subject
    if kind == s.CARD:
        return _choose_card(rules, view, memory)
    if kind == s.ROUTE:
        return _choose_route(rules, view, memory)
    if kind == s.USE_SOUVENIR:
        return _choose_souvenir(rules, view, memory)
    if kind == s.TAKE_SNAPSHOT:
        would_end = ends_game(rules, view.snapshots[view.active] | only(subject))
        return _NO if would_end and lead(rules, view, 0) <= 0 else _YES
    if kind == s.TAKE_TOKEN or kind == s.TAKE_HEART or (kind == s.DO_ACTION and subject != p.CATACLYSM):
        return _YES
    if kind != s.STAND and kind != s.GIVE_UP:
        evaluate.evaluate_lanes(rules, view, memory, memory.goals.caution)
    if kind == s.DO_ACTION:
        return _YES if evaluate.cataclysm_gain(rules, view, memory) > 0 else _NO
    return _best_option(rules, view, memory)
