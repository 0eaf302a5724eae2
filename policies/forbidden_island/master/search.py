"""Gather the best ways to play on to the next draw, with the network's value of each as its reward."""

from islandsim.policies.arithmetic import NO_VALUE, ranked, unranked
from islandsim.policies.forbidden_island import plans as pl
from islandsim.policies.forbidden_island.master.memory import MAX_FORKS, Memory
from islandsim.policies.forbidden_island.master.rollout import planner_move, rollout_worth
from islandsim.policies.forbidden_island.planner.evaluate import price_places
from islandsim.policies.forbidden_island.planner.policy import NO_PLAN
from islandsim.policies.forbidden_island.special_cards import fullest_holder
from islandsim.policies.forbidden_island.value.evaluate import appraise
from islandsim.policies.forbidden_island.value.network import LOGIT, Network
from islandsim.policies.forbidden_island.value.outlook import look_out, moment_of
from islandsim.policies.forbidden_island.value.pawn_features import occupied
from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.bits import below, first, only, rest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards
from islandsim.simulator.forbidden_island.movegen import awaits_draw, generate_moves
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

PLANNERS_OWN = -1
LIFT_GOALS = 3  # the best tiles by the network that a lift is tried to, beside the landing and the partners
DEPTH_COST = LOGIT // 32  # so that the early moves of a good plan are varied before the late ones of the best
_NAME_MULTIPLIER, _NAME_BITS = 1_000_003, 40


@inlined
def _keep(plans: pl.Plans) -> None:
    """The draft joins the plans, in place of the worst if there is no room."""
    if plans.count < pl.MAX_PLANS:
        plans.count += 1
        return
    worst = first(below(pl.MAX_PLANS + 1) & ~pl.best_few(plans, below(pl.MAX_PLANS + 1), pl.MAX_PLANS))
    plans.length[worst], plans.reward[worst] = plans.length[plans.count], plans.reward[plans.count]
    pl.copy_words(plans.moves[plans.count], plans.moves[worst])
    pl.copy_words(plans.end[plans.count], plans.end[worst])


@kernel
def _try(rules: Rules, net: Network, memory: Memory, move: int) -> None:
    """Go on from the fork with this move, and let planner finish."""
    plans, fork = memory.plans, memory.fork
    pl.begin_draft(plans, fork.state, memory.rollout)
    pl.copy_words(fork.moves, plans.moves[plans.count])
    plans.length[plans.count], memory.planner.plan.turn = fork.depth, NO_PLAN
    move = planner_move(rules, net, memory) if move == PLANNERS_OWN else move
    while move != e.PASS:
        if not pl.extend_draft(rules, plans, memory.rollout, move):
            return
        move = planner_move(rules, net, memory)
    if pl.end_draft(plans, memory.rollout):
        plans.reward[plans.count] = (
            rollout_worth(rules, net, memory) - plans.length[plans.count]
        )  # ties go to the shorter
        _keep(plans)


@inlined
def _best_tiles(values: Ints, tiles: int, count: int) -> int:
    kept = 0
    for _ in range(count):
        best, others = ranked(NO_VALUE, first(tiles)), tiles & ~kept
        while others:
            best, others = max(best, ranked(values[first(others)], first(others))), rest(others)
        kept |= only(unranked(best)[1])
    return kept


@kernel
def _lift_goals(rules: Rules, net: Network, memory: Memory, passengers: int, tiles: int) -> int:
    state, evaluator, values = memory.fork.state, memory.planner.evaluator, memory.fork.values
    look_out(rules, state, evaluator.outlook, moment_of(rules, state))
    price_places(
        rules, state, net, evaluator, appraise(net, rules, state, evaluator), first(passengers), tiles, values
    )
    company = occupied(state, below(state.players)) | only(state.landing)
    return _best_tiles(values, tiles, LIFT_GOALS) | tiles & company


@inlined
def _worth_trying(rules: Rules, net: Network, memory: Memory, stem: int, tiles: int) -> int:
    """A special card has hundreds of uses. Sandbags lose nothing by waiting for the flood."""
    state, kind = memory.fork.state, e.kind_of(stem)
    if kind != e.SANDBAG and kind != e.LIFT:
        return tiles
    if state.awaits == state.phase:
        is_holder = e.seat_of(stem) == fullest_holder(state, p.HELICOPTER if kind == e.LIFT else p.SANDBAGS)
        if not is_holder or state.awaits == (p.FLOOD_DRAW if kind == e.LIFT else p.ACTIONS):
            return 0
    if kind == e.LIFT:
        return _lift_goals(rules, net, memory, e.detail_of(stem), tiles)
    if state.awaits == p.TREASURE_DRAW:  # only to get the card into the next deck
        return tiles * (state.deck_size <= state.draws_left)
    return tiles & next_flood_cards(state) if awaits_draw(state) else tiles


@kernel
def _try_every_move(rules: Rules, net: Network, memory: Memory) -> None:
    move_list = memory.fork.move_list
    generate_moves(rules, memory.fork.state, move_list)
    for entry in range(move_list.entries):
        stem, tiles = move_list.stem[entry], move_list.tiles[entry]
        if not tiles:
            _try(rules, net, memory, stem)
        tiles = _worth_trying(rules, net, memory, stem, tiles) if tiles else 0
        while tiles:
            _try(rules, net, memory, e.on_tile(stem, first(tiles)))
            tiles = rest(tiles)


@inlined
def _first_new_fork(memory: Memory, plan: int) -> tuple[int, int]:
    """The depth of a plan's first position that has not been a fork, or -1; and its name."""
    name = 0
    for depth in range(memory.plans.length[plan] + 1):
        is_new = True
        for tried in range(memory.forks_tried):
            is_new &= memory.fork_names[tried] != name
        if is_new:
            return depth, name
        name = (name * _NAME_MULTIPLIER + memory.plans.moves[plan, depth] % below(_NAME_BITS) + 1) & below(
            _NAME_BITS
        )
    return -1, name


@kernel
def _go_to_next_fork(rules: Rules, state: State, memory: Memory) -> bool:
    plans, best = memory.plans, ranked(NO_VALUE, 0)
    for plan in range(plans.count):
        depth = _first_new_fork(memory, plan)[0]
        if depth >= 0:
            best = max(best, ranked(plans.reward[plan] - DEPTH_COST * depth, plan))
    value, plan = unranked(best)
    if value == NO_VALUE:
        return False
    memory.fork.depth, memory.fork_names[memory.forks_tried] = _first_new_fork(memory, plan)
    memory.forks_tried += 1
    pl.copy_words(plans.moves[plan], memory.fork.moves)
    copy_record(state, memory.rollout.state)
    for step in range(memory.fork.depth):
        pl.advance(rules, memory.rollout, plans.moves[plan, step])
    copy_record(memory.rollout.state, memory.fork.state)
    return True


@kernel
def gather_plans(rules: Rules, state: State, net: Network, memory: Memory, forks: int) -> None:
    memory.plans.count = memory.forks_tried = memory.fork.depth = 0
    copy_record(state, memory.fork.state)
    _try(rules, net, memory, PLANNERS_OWN)
    while memory.forks_tried < min(forks, MAX_FORKS) and _go_to_next_fork(rules, state, memory):
        _try_every_move(rules, net, memory)
