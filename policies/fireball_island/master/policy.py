"""`master`'s choice, and the plans that `advise` weighs."""

import numpy as np

from islandsim.policies.fireball_island import balanced
from islandsim.policies.fireball_island.master.plans import Plans, goes_on, list_plans, next_event
from islandsim.policies.fireball_island.master.search import Rollout, Weights, fits_in_rollout, search
from islandsim.policies.fireball_island.tactics import answers
from islandsim.policies.fireball_island.tactics import goals as g
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Record, copied
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.core.streams import Stream, roll
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.effects import apply
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Hands, View

_KEYS = 1 << 31  # how many keys a search's luck is drawn from


class Memory(Record):
    """`master`'s scratch space."""

    tactics: g.Memory
    plans: Plans
    rollout: Rollout


@kernel
def _set_goals(rules: Rules, view: View, w: Weights, tactics: g.Memory) -> None:
    if g.needs_goals(view, tactics):
        balanced.set_goals(rules, view, w, tactics.goals)
        g.finish_goals(rules, view, tactics)


@kernel
def choose(rules: Rules, view: View, w: Weights, memory: Memory, rng: Stream) -> int:
    """Return the index of the option to take. A boost and a route that were planned need no new search."""
    tactics, plans = memory.tactics, memory.plans
    _set_goals(rules, view, w, tactics)
    if view.awaits == e.TURN_PIECE or not fits_in_rollout(view):  # a facing matters too little to search
        return answers.answer(rules, view, tactics)
    if view.awaits == e.ROUTE or view.awaits == e.USE_EXTRA_MOVE:
        planned = answers.planned_option(rules, view, tactics)
        if planned != p.NOTHING:
            return planned
    is_move = view.awaits == e.CARD or view.awaits == e.ROUTE
    list_plans(rules, view, tactics, w.card_plans if is_move else w.other_plans, plans)
    search(
        rules,
        view,
        w,
        plans,
        w.card_rollouts if is_move else w.other_rollouts,
        roll(rng, _KEYS),
        memory.rollout,
    )
    best = plans.plan[0]
    if view.awaits == e.CARD:
        answers.plan_move(rules, view, tactics, best.option, best.boost, best.route)
    return answers.index_of(view.question, best.option)


def best_plans(master: Policy, rules: Rules, view: View, count: int) -> list[list[int]]:
    """The events of the best few plans for the question that `view` lists, by `balanced`'s values.

    It runs as plain Python, and sees only the cards of the player who is asked.
    """
    tactics, plans, weights = g.Memory.blank(), Plans.blank(), master.weights_record.view(np.recarray)[0]
    _set_goals(rules, view, weights, tactics)
    list_plans(rules, view, tactics, count, plans)
    found = []
    for plan in plans.plan[: plans.count]:
        events = [int(plan.option)]
        if view.awaits == e.CARD:
            copy, hands = copied(view), Hands.blank()
            hands.cards[view.seat], hands.souvenirs[view.seat] = view.question.hand, view.question.souvenirs
            apply(rules, copy, hands, plan.option)
            while goes_on(copy, plan):
                events.append(int(next_event(rules, copy, plan)))
                apply(rules, copy, hands, events[-1])
        found.append(events)
    return found
