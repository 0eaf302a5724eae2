"""Choose among the best plans by successive halving, and play the winner move by move."""

import numpy as np

from islandsim.policies.forbidden_island import plans as pl
from islandsim.policies.forbidden_island.master.memory import MAX_FORKS, Memory, Weights
from islandsim.policies.forbidden_island.master.rollout import ALL_BUT_SURE, chance_of, planner_move, play_on
from islandsim.policies.forbidden_island.master.search import gather_plans
from islandsim.policies.forbidden_island.planner.policy import NO_PLAN
from islandsim.policies.forbidden_island.plans import MAX_PLANS
from islandsim.policies.forbidden_island.value.network import LOGIT, Network
from islandsim.simulator.compiler.intrinsics import copy_record, recast
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import word_count
from islandsim.simulator.core.bits import below, first, only, rest, size
from islandsim.simulator.core.policy import Policy, new_policy_states
from islandsim.simulator.core.streams import Stream, roll
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

NETWORK = Network.dtype
FIRST_IMPRESSION = 8  # the network's own value of a plan counts as so many playouts


@inlined
def _finalists(plans: pl.Plans, w: Weights) -> int:
    best = plans.reward[first(pl.best_few(plans, below(plans.count), 1))]
    close = 0
    for plan in range(plans.count):
        close |= only(plan) * (plans.reward[plan] >= best - w.margin * LOGIT // 100)
    return pl.best_few(plans, close, 1 if best > ALL_BUT_SURE else max(1, min(w.finalists, size(close))))


@kernel
def _best_plan(rules: Rules, net: Network, w: Weights, memory: Memory, rng: Stream) -> int:
    plans, running = memory.plans, _finalists(memory.plans, w)
    for plan in range(plans.count):
        plans.reward[plan] = FIRST_IMPRESSION * chance_of(plans.reward[plan])
    while rest(running):
        key, others = roll(rng, pl.KEYS), running
        while others:
            for deal in range(w.playouts // size(running)):
                pl.start_rollout(plans, first(others), memory.rollout, key, deal)
                plans.reward[first(others)] += play_on(rules, net, memory, w.turns)
            others = rest(others)
        running = pl.best_few(plans, running, (size(running) + 1) // 2)
    return first(running)


@kernel
def choose(rules: Rules, state: State, w: Weights, memory: Memory, rng: Stream) -> int:
    net = recast(w, NETWORK)
    if not pl.holds(memory.plans, state):
        gather_plans(rules, state, net, memory, w.forks)
        if not memory.plans.count:
            copy_record(state, memory.rollout.state)
            memory.planner.plan.turn = NO_PLAN
            return planner_move(rules, net, memory)
        pl.adopt(memory.plans, _best_plan(rules, net, w, memory, rng), memory.rollout)
    return pl.next_move(memory.plans)


MOST_PLANS = MAX_PLANS
WIDEST_SEARCH = {"forks": MAX_FORKS, "finalists": 1}


def shortlist(master: Policy, rules: Rules, state: State, count: int) -> list[tuple[list[int], State]]:
    """Up to `count` plans, the best by the network first: each one's moves, and where they lead."""
    searcher = master.with_weights({**master.weights, **WIDEST_SEARCH})
    policy_state = new_policy_states([searcher])[0]
    searcher.compiled()(rules, state, policy_state)
    plans = policy_state.memory[: word_count(Memory)].view(Memory.dtype).view(np.recarray)[0].plans
    return [
        (
            plans.moves[plan, : plans.length[plan]].tolist(),
            plans.end[plan].copy().view(State.dtype).view(np.recarray)[0],
        )
        for plan in np.argsort(-plans.reward[: plans.count], kind="stable")[:count]
    ]
