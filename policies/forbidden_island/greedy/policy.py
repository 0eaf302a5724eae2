"""Greedy's choice of a move, for each decision that a game can await.

During the actions it follows its plan: a route, and the tasks to do along it. It plans again after a lift or
a team task (a gift, a capture or a navigation), since those change the value of everything else. While
it may have a shortcut (see shortcuts.py), it plans again after every move.
"""

from islandsim.policies.forbidden_island.greedy import evaluate, reactions, search, shortcuts, task_list
from islandsim.policies.forbidden_island.greedy.memory import FIRST_TEAM_TASK, NO_PLAN, ROOT, Memory
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.policies.forbidden_island.special_cards import finishing_move
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, first, first_n, has, size
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import active_traits, drowning_seats, move_reach
from islandsim.simulator.forbidden_island.rules import MAX_DISTANCE, Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import must_discard

_SHORINGS = first_n(FIRST_TEAM_TASK)  # the set of all the tasks that shore up a tile


@inlined
def _shore_up(rules: Rules, state: State, memory: Memory, tile: int, in_reach: int) -> int:
    """The move that shores up `tile`, with the best others `in_reach` if the role shores up several."""
    tiles = bit(tile)
    while in_reach & ~tiles and size(tiles) < active_traits(rules, state).shore_tiles:
        tiles |= bit(task_list.best_task(memory.tasks, in_reach & ~tiles))
        memory.plan.is_final = False
    memory.plan.tasks &= ~tiles
    return e.on_tiles(e.SHORE, tiles)


@inlined
def _follow_plan(rules: Rules, state: State, memory: Memory) -> int:
    """The plan's next move: a task that can be done from here, or else a move along the route, or END."""
    plan = memory.plan
    tile = state.pawn[state.active]
    possible = task_list.tasks_at(state, active_traits(rules, state), memory.tasks, tile)
    if possible & plan.tasks:
        # Team tasks come first: shoring up could dry the water through which a navigated diver is to pass.
        team_tasks = possible & plan.tasks & ~_SHORINGS
        task = task_list.best_task(memory.tasks, team_tasks if team_tasks else possible & plan.tasks)
        if task < FIRST_TEAM_TASK:
            return _shore_up(rules, state, memory, task, possible & _SHORINGS)
        plan.turn = NO_PLAN
        return memory.tasks.team_move[task - FIRST_TEAM_TASK]
    if tile == plan.end:
        return e.END
    next_tile = memory.routes.next_tile[tile]
    can_walk = has(move_reach(rules, state, active_traits(rules, state), tile), next_tile)
    return e.on_tile(e.MOVE if can_walk else e.FLY, next_tile)


@inlined
def _has_valid_plan(rules: Rules, state: State, memory: Memory) -> bool:
    """Whether the plan in memory still says what to do next."""
    plan = memory.plan
    if plan.turn != state.turn_number:
        return False
    tile = state.pawn[state.active]
    if tile == plan.end:
        return plan.tasks != 0 or plan.is_final != 0
    # A diver may have shored up the water that it meant to dive through.
    traits = active_traits(rules, state)
    return not traits.dives or has(move_reach(rules, state, traits, tile), memory.routes.next_tile[tile]) == 1


@kernel
def _act(rules: Rules, state: State, w: Weights, memory: Memory) -> int:
    """The active player's next move, after making a new plan if need be."""
    if not _has_valid_plan(rules, state, memory):
        evaluate.find_key_tiles(rules, state, memory.key_tiles)
        evaluate.estimate_risks(rules, state, w, memory)
        evaluate.summarize_hands(rules, state, memory.hands)
        task_list.list_tasks(rules, state, w, memory)
        search.plan_route(rules, state, w, memory, ROOT, state.pawn[state.active], state.actions_left)
        move, gain = e.PASS, 0
        if state.held[p.HELICOPTER] and state.wanted:
            move, gain = search.better_by_helicopter(rules, state, w, memory)
        memory.plan.turn = state.turn_number if move == e.PASS else NO_PLAN
        if state.own_cards & rules.playable_cards or has(memory.team.with_shortcuts, state.active):
            memory.plan.turn = NO_PLAN
            move = shortcuts.best_shortcut(rules, state, w, memory, move, gain)
        if move != e.PASS:
            return move
    return _follow_plan(rules, state, memory)


@inlined
def _decide(rules: Rules, state: State, w: Weights, memory: Memory) -> int:
    """The move for the decision that the state awaits."""
    if state.awaits == p.TREASURE_DRAW or state.awaits == p.PEEKING:
        return e.PASS
    if state.awaits == p.FLOOD_DRAW:
        return reactions.before_flood(rules, state, w, memory)
    if state.awaits == p.ACTIONS:
        return _act(rules, state, w, memory)
    if state.awaits == p.DISCARDING:
        return reactions.discard_or_play(rules, state, w, memory, first(must_discard(rules, state)))
    if state.awaits == p.SWIMMING:
        return reactions.swim(rules, state, w, memory, first(state.swimmers))
    return reactions.rescue(rules, state, w, memory, first(drowning_seats(rules, state)))


@inlined
def choose(rules: Rules, state: State, w: Weights, memory: Memory, _rng: Stream) -> int:
    """Greedy's move. It takes a sure win if there is one, and uses no random numbers."""
    if not state.wanted and state.awaits == state.phase:
        move = finishing_move(rules, state)
        if move != e.PASS:
            return move
    if not memory.distance_factor[MAX_DISTANCE]:  # the engine has cleared the memory since it was filled
        evaluate.prepare(rules, state, w, memory)
    if state.own_cards and state.awaits == state.phase:
        move = reactions.own_card_now(rules, state, w, memory)
        if move != e.PASS:
            memory.plan.turn = NO_PLAN
            return move
    return _decide(rules, state, w, memory)
