"""Choose the card, the souvenir that lengthens it, and the route, all together."""

from islandsim.policies.arithmetic import NO_VALUE, ranked, unranked
from islandsim.policies.fireball_island.tactics.aiming import best_ember_gain, cataclysm_gain, survey_lanes
from islandsim.policies.fireball_island.tactics.aims import Memory, lead
from islandsim.policies.fireball_island.tactics.travel import best_route, is_final_turn
from islandsim.simulator.bits import first, rest
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import DECLINE, View
from islandsim.simulator.jit import kernel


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
