"""Master's best plans for one position, for advice."""

import numpy as np

from islandsim.policies.forbidden_island.master.memory import MAX_FORKS, Memory
from islandsim.policies.forbidden_island.plans import MAX_PLANS
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.policy import Policy, new_minds
from islandsim.simulator.records import word_count

MOST_PLANS = MAX_PLANS
WIDEST_SEARCH = {"forks": MAX_FORKS, "finalists": 1}


def shortlist(master: Policy, rules: Rules, state: State, count: int) -> list[tuple[list[int], State]]:
    """Up to `count` plans, the best by the network first: each one's moves, and where they lead."""
    searcher = master.with_weights({**master.weights, **WIDEST_SEARCH})
    mind = new_minds([searcher])[0]
    searcher.compiled()(rules, state, mind)
    plans = mind.memory[: word_count(Memory)].view(Memory.dtype).view(np.recarray)[0].plans
    return [
        (
            plans.moves[plan, : plans.length[plan]].tolist(),
            plans.end[plan].copy().view(State.dtype).view(np.recarray)[0],
        )
        for plan in np.argsort(-plans.reward[: plans.count], kind="stable")[:count]
    ]
