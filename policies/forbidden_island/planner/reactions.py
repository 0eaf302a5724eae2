"""The decisions outside the actions: discards, swims, and special cards before a draw."""

from islandsim.policies.arithmetic import NO_VALUE
from islandsim.policies.forbidden_island.planner.evaluate import (
    best_place,
    with_companions,
    worth_if_dry,
    worth_of,
)
from islandsim.policies.forbidden_island.planner.memory import Memory
from islandsim.policies.forbidden_island.special_cards import fullest_holder
from islandsim.policies.forbidden_island.value.evaluate import add_ground, add_team, appraise
from islandsim.policies.forbidden_island.value.network import Network, nothing, worth
from islandsim.policies.forbidden_island.value.outlook import look_out, moment_of
from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import below, first, has, only, rest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards, spend
from islandsim.simulator.forbidden_island.reach import pawns_on, swim_reach
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

Choice = tuple[int, int]  # the worth after a move, and that move


@inlined
def _paying(rules: Rules, state: State, memory: Memory, holder: int, card: int) -> State:
    copy_record(state, memory.trial)
    spend(rules, memory.trial, holder, card, 1)
    return memory.trial


@kernel
def best_sandbag(rules: Rules, state: State, net: Network, memory: Memory, holder: int, tiles: int) -> Choice:
    """With no tile to play it on, the choice is to discard it."""
    trial = _paying(rules, state, memory, holder, p.SANDBAGS)
    total = appraise(net, rules, trial, memory.evaluator)
    best = NO_VALUE if tiles else worth(net, total), e.stem(e.DISCARD, holder, p.SANDBAGS)
    while tiles:
        value = worth_if_dry(rules, trial, net, memory.evaluator, total, first(tiles))
        best = (value, e.on_tile(e.stem(e.SANDBAG, holder, 0), first(tiles))) if value > best[0] else best
        tiles = rest(tiles)
    return best


@kernel
def best_lift(rules: Rules, state: State, net: Network, memory: Memory, holder: int, seats: int) -> Choice:
    """Of one of `seats`, and whoever gains by coming along. If none gains, the choice is to discard it."""
    trial = _paying(rules, state, memory, holder, p.HELICOPTER)
    total = appraise(net, rules, trial, memory.evaluator)
    best, move = worth(net, total), e.stem(e.DISCARD, holder, p.HELICOPTER)
    while seats:
        seat, seats = first(seats), rest(seats)
        value, tile = best_place(rules, trial, net, memory, total, seat, state.land & ~only(state.pawn[seat]))
        if value > best:
            best, move = value, e.on_tile(e.stem(e.LIFT, holder, only(seat)), tile)
    if e.kind_of(move) == e.LIFT and rest(pawns_on(state, state.pawn[first(e.detail_of(move))])):
        move, best = with_companions(rules, trial, net, memory.evaluator, move)
    return best, move


@inlined
def _better(one: Choice, other: Choice) -> Choice:
    return other if other[0] > one[0] else one


@kernel
def shed_card(rules: Rules, state: State, net: Network, memory: Memory, seat: int) -> int:
    for treasure in range(p.TREASURE_COUNT):
        if state.hand[seat, treasure] * has(state.captured, treasure):
            return e.stem(e.DISCARD, seat, treasure)
    look_out(rules, state, memory.evaluator.outlook, moment_of(rules, state))
    best, ground = (NO_VALUE, e.PASS), add_ground(nothing(net), net, rules, state, memory.evaluator)
    for treasure in range(p.TREASURE_COUNT):
        if state.hand[seat, treasure]:
            trial = _paying(rules, state, memory, seat, treasure)
            value = worth(net, add_team(ground, net, rules, trial, memory.evaluator))
            best = _better(best, (value, e.stem(e.DISCARD, seat, treasure)))
    if state.hand[seat, p.SANDBAGS]:
        best = _better(best, best_sandbag(rules, state, net, memory, seat, state.flooded))
    if state.hand[seat, p.HELICOPTER]:
        best = _better(best, best_lift(rules, state, net, memory, seat, below(state.players)))
    return best[1]


@kernel
def refuge(rules: Rules, state: State, net: Network, memory: Memory, seat: int, tiles: int) -> int:
    """The best of some tiles for a pawn whose own has sunk."""
    if not rest(tiles):
        return first(tiles)
    look_out(rules, state, memory.evaluator.outlook, moment_of(rules, state))
    return best_place(rules, state, net, memory, appraise(net, rules, state, memory.evaluator), seat, tiles)[
        1
    ]


@inlined
def _trapped(rules: Rules, state: State, sinking: int) -> int:
    """The seats that would drown if one of these tiles sank."""
    seats = 0
    for seat in range(state.players):
        if has(sinking, state.pawn[seat]) and not swim_reach(rules, state, seat):
            seats |= only(seat)
    return seats


@kernel
def before_flood(rules: Rules, state: State, net: Network, memory: Memory) -> int:
    """A special card to play before the next flood card, or PASS."""
    sinking = next_flood_cards(state) & state.flooded
    may_shore = state.held[p.SANDBAGS] and sinking
    may_lift = state.held[p.HELICOPTER] and not rules.helicopter_rescue
    trapped = _trapped(rules, state, sinking) if may_lift else 0
    if not may_shore and not trapped:
        return e.PASS
    look_out(rules, state, memory.evaluator.outlook, moment_of(rules, state))
    best = worth_of(rules, state, net, memory.evaluator), e.PASS
    if may_shore:
        best = _better(
            best, best_sandbag(rules, state, net, memory, fullest_holder(state, p.SANDBAGS), sinking)
        )
    if trapped:
        best = _better(
            best, best_lift(rules, state, net, memory, fullest_holder(state, p.HELICOPTER), trapped)
        )
    return e.PASS if e.kind_of(best[1]) == e.DISCARD else best[1]
