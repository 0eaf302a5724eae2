"""List the few best plans for a question, by `balanced`'s values.

A *plan* is one option of the question. For the choice of a card, it also has the boost and the route.
"""

from typing import Any

from islandsim.policies.fireball_island.tactics import aiming, answers, evaluate
from islandsim.policies.fireball_island.tactics.goals import Memory
from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Record, array
from islandsim.simulator.core.bits import members
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import routes
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View

MAX_PLANS = 32


class Plan(Record):
    """One way to answer."""

    option: int
    boost: int  # with a card: an extra-move souvenir, or DECLINE
    route: int  # with a card: the node at which the move ends, or NOTHING if the routes are not yet known
    value: int  # by which the plans are ordered


class Plans(Record):
    """The best plans so far, from the best down."""

    limit: int  # how many are kept
    count: int
    plan: Any = array(MAX_PLANS + 1, of=Plan.dtype)  # the last is room for one that is being sorted in


@kernel
def add_plan(plans: Plans, option: int, boost: int, route: int, value: int) -> None:
    """Sort a plan into the list, after any of equal value. It drops the worst if there are then too many."""
    index = plans.count
    while index and plans.plan[index - 1].value < value:
        copy_record(plans.plan[index - 1], plans.plan[index])
        index -= 1
    plan = plans.plan[index]
    plan.option = option
    plan.boost = boost
    plan.route = route
    plan.value = value
    plans.count = min(plans.count + 1, plans.limit)


@kernel
def _add_routes(rules: Rules, view: View, memory: Memory, card: int, boost: int, plans: Plans) -> None:
    length, value = rules.card_move[card], answers.action_value(rules, view, memory, card)
    if boost != e.DECLINE:
        length += rules.souvenir_amount[boost]
        value -= answers.boost_cost(rules, view, memory, boost)
    if not view.routes.node_count:
        add_plan(plans, card, boost, p.NOTHING, value + memory.goals.cave_step * length)
    required = routes.required_steps(view.routes, length)
    for number in range(view.routes.node_count):
        node = view.routes.node[number]
        is_boost_wasted = (
            boost != e.DECLINE and node.kind != routes.CAVE_MOUTH and node.steps <= rules.card_move[card]
        )
        if routes.can_end(node, length, required) and not is_boost_wasted:
            add_plan(
                plans, card, boost, number, value + evaluate.route_value(rules, view, memory, number, length)
            )


@inlined
def _add_cards(rules: Rules, view: View, memory: Memory, plans: Plans) -> None:
    aiming.evaluate_lanes(rules, view, memory, 0)
    boosts = 0 if view.boarded[view.active] else view.question.souvenirs & rules.souvenirs_with[p.EXTRA_MOVE]
    for index in range(view.question.option_count):
        card = view.question.option[index]
        _add_routes(rules, view, memory, card, e.DECLINE, plans)
        last_extra = 0  # copies of a souvenir have consecutive numbers, and only the first need be tried
        for boost in members(boosts):
            if rules.souvenir_amount[boost] != last_extra:
                _add_routes(rules, view, memory, card, boost, plans)
            last_extra = rules.souvenir_amount[boost]


@kernel
def list_plans(rules: Rules, view: View, memory: Memory, limit: int, plans: Plans) -> None:
    """Fill `plans` with the best by the goals in `memory`, up to `limit` of them."""
    plans.limit = max(1, min(limit, MAX_PLANS))
    plans.count = 0
    if view.awaits == e.CARD:
        _add_cards(rules, view, memory, plans)
        return
    if answers.is_about_marbles(rules, view):
        aiming.evaluate_lanes(rules, view, memory, memory.goals.caution)
    for index in range(view.question.option_count):
        option = view.question.option[index]
        if view.awaits != e.TAKE_TOKEN or option != e.DECLINE:  # a token never does harm
            add_plan(plans, option, e.DECLINE, p.NOTHING, answers.option_value(rules, view, memory, option))


@inlined
def next_event(rules: Rules, view: View, plan: Plan) -> int:
    """A card's plan's answer to what the game awaits after the card: USE_EXTRA_MOVE or ROUTE."""
    if view.awaits == e.ROUTE:
        return plan.route
    return plan.boost if view.turn.steps == rules.card_move[view.turn.card] else e.DECLINE


@inlined
def goes_on(view: View, plan: Plan) -> bool:
    """Whether a card's plan has an answer to what the game awaits."""
    return view.awaits == e.USE_EXTRA_MOVE or (view.awaits == e.ROUTE and plan.route != p.NOTHING)
