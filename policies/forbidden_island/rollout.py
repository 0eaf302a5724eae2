"""The `rollout` policy: Monte Carlo search over greedy's plans.

Before each draw it gathers a few different plans, which are ways to play on to that draw. From the end of
each it has greedy play the game out many times, with cards of its own drawing. It picks the plan that does
best by successive halving: after each round of rollouts, the worse half of the plans is dropped.

It needs no network, so it can check `master` under rules far from those that the network was trained on.
"""

from islandsim.policies.arithmetic import UNIT, scaled
from islandsim.policies.forbidden_island import plans as pl
from islandsim.policies.forbidden_island.greedy import policy as greedy
from islandsim.policies.forbidden_island.greedy.evaluate import prepare
from islandsim.policies.forbidden_island.greedy.memory import NO_PLAN
from islandsim.policies.forbidden_island.greedy.memory import Memory as GreedyMemory
from islandsim.policies.forbidden_island.greedy.weights import FIRST_RELEASE_WORDS, Weights
from islandsim.simulator.compiler.intrinsics import as_words, copy_record
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Record
from islandsim.simulator.core.bits import first, first_n, members, size
from islandsim.simulator.core.streams import Stream, pick_member, roll
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.legality import can_only_pass
from islandsim.simulator.forbidden_island.movegen import MoveList, generate_moves
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

PERTURBED_TRIES = 24  # how many times greedy plans with each weight multiplied by one of PERTURBATIONS
PERTURBATIONS = (UNIT // 4, UNIT // 2, UNIT, UNIT, UNIT * 2, UNIT * 4)
RANDOM_FIRST_MOVE_TRIES = 24  # how many times it plans after a random first move
ASK_GREEDY = -1  # passed as a first move, it leaves that move to greedy
ROLLOUTS_PER_ROUND = 320  # the plans that remain share these equally
MAX_ROLLOUTS_PER_PLAN = 96  # the most that one plan gets in one round
WIN_REWARD = 32
TREASURE_REWARD = 2  # a lost game earns this for each treasure, so plans differ even if few games are won
HEAD_START = 2 * WIN_REWARD  # greedy's own plan starts with this reward, so that luck seldom displaces it


class Memory(Record):
    """The scratch space of the `rollout` policy."""

    plans: pl.Plans  # the first plan is greedy's own
    rollout: pl.Rollout
    perturbed: Weights
    move_list: MoveList
    greedy: GreedyMemory


@kernel
def _reset_greedy(rules: Rules, w: Weights, memory: Memory) -> None:
    """Prepare greedy's memory for the rollout's position, and for these weights."""
    memory.greedy.plan.turn = NO_PLAN
    prepare(rules, memory.rollout.state, w, memory.greedy)


@kernel
def _greedy_move(rules: Rules, w: Weights, memory: Memory) -> int:
    """Greedy's move in the rollout's game. It is PASS if the game is over, or only a draw is possible."""
    state = memory.rollout.state
    if state.awaits == p.GAME_OVER or can_only_pass(rules, state):
        return e.PASS
    return greedy.choose(rules, state, w, memory.greedy, memory.rollout.flood_rng)


@kernel
def _try_plan(rules: Rules, state: State, w: Weights, memory: Memory, first_move: int) -> None:
    """Make `first_move`, let greedy play on to the next draw, and keep the plan if it is new."""
    plans = memory.plans
    if plans.count == pl.MAX_PLANS:
        return
    pl.begin_plan(plans, state, memory.rollout)
    _reset_greedy(rules, w, memory)
    move = _greedy_move(rules, w, memory) if first_move == ASK_GREEDY else first_move
    while move != e.PASS:
        if not pl.extend_plan(rules, plans, memory.rollout, move):
            return
        move = _greedy_move(rules, w, memory)
    if pl.finish_plan(plans, memory.rollout):
        plans.count += 1


@kernel
def _perturb(w: Weights, perturbed: Weights, rng: Stream) -> None:
    """Fill `perturbed` with the weights, those of the first release each multiplied by a random factor."""
    copy_record(w, perturbed)
    source, target = as_words(w).words, as_words(perturbed).words
    for word in range(FIRST_RELEASE_WORDS):
        target[word] = scaled(source[word], PERTURBATIONS[roll(rng, len(PERTURBATIONS))])


@kernel
def _gather_plans(rules: Rules, state: State, w: Weights, memory: Memory, rng: Stream) -> None:
    """Gather greedy's own plan, its plans under perturbed weights, and its plans after a random move.

    Special cards have hundreds of uses, nearly all bad, so the random move never plays one on a tile.
    """
    memory.plans.count = 0
    _try_plan(rules, state, w, memory, ASK_GREEDY)
    for _ in range(PERTURBED_TRIES):
        _perturb(w, memory.perturbed, rng)
        _try_plan(rules, state, memory.perturbed, memory, ASK_GREEDY)
    move_list = memory.move_list
    generate_moves(rules, state, move_list)
    for _ in range(RANDOM_FIRST_MOVE_TRIES):
        entry = roll(rng, move_list.entries)
        stem, tiles = move_list.stem[entry], move_list.tiles[entry]
        if not (e.plays_card(stem) and tiles | e.tiles_of(stem)) and stem != e.END:
            _try_plan(rules, state, w, memory, e.on_tile(stem, pick_member(rng, tiles)) if tiles else stem)


@kernel
def _play_rollout(rules: Rules, w: Weights, memory: Memory) -> int:
    """Let greedy play the rollout's game to its end, and return the reward."""
    state = memory.rollout.state
    _reset_greedy(rules, w, memory)
    move = e.PASS
    while state.awaits != p.GAME_OVER:
        pl.advance(rules, memory.rollout, move)
        move = _greedy_move(rules, w, memory)
    return WIN_REWARD if state.outcome == p.WON else TREASURE_REWARD * size(state.captured)


@kernel
def _best_plan(rules: Rules, w: Weights, memory: Memory, rng: Stream) -> int:
    """The winner of successive halving. In each round, all the plans that remain meet the same deals."""
    plans = memory.plans
    for plan in range(plans.count):
        plans.reward[plan] = HEAD_START if plan == 0 else 0
    remaining = first_n(plans.count)
    while size(remaining) > 1:
        key = roll(rng, pl.ROLLOUT_KEYS)
        for plan in members(remaining):
            for deal in range(min(ROLLOUTS_PER_ROUND // size(remaining), MAX_ROLLOUTS_PER_PLAN)):
                pl.start_rollout(plans, plan, memory.rollout, key, deal)
                plans.reward[plan] += _play_rollout(rules, w, memory)
        remaining = pl.best_members(plans.reward, remaining, (size(remaining) + 1) // 2)
    return first(remaining)


@kernel
def choose(rules: Rules, state: State, w: Weights, memory: Memory, rng: Stream) -> int:
    """Play the next move of the chosen plan, after searching for a new plan if that one is over."""
    if not pl.has_next_move(memory.plans, state):
        _gather_plans(rules, state, w, memory, rng)
        if not memory.plans.count:  # every plan was too long to record
            copy_record(state, memory.rollout.state)
            _reset_greedy(rules, w, memory)
            return _greedy_move(rules, w, memory)
        pl.commit_to(memory.plans, _best_plan(rules, w, memory, rng), memory.rollout)
    return pl.next_move(memory.plans)
