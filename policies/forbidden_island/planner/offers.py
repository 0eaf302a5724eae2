"""Price all that the active player could do in this turn. Prices are gains over stopping at once."""

from islandsim.policies.forbidden_island.planner.gifts import offer_gifts
from islandsim.policies.forbidden_island.planner.market import offer
from islandsim.policies.forbidden_island.planner.memory import NO_LEAP, READY_TO_LEAP, WALKING, Memory
from islandsim.policies.forbidden_island.planner.prices import (
    best_place,
    price_places,
    worth_if_dry,
    worth_of,
)
from islandsim.policies.forbidden_island.value.appraisal import add_ground, add_team, appraise
from islandsim.policies.forbidden_island.value.network import Network, nothing, worth
from islandsim.simulator.bits import first, has, only, rest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import spend
from islandsim.simulator.forbidden_island.reach import navigated_reach, within_arm
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel
from islandsim.simulator.lanes import Lanes
from islandsim.simulator.raw import copy_record

LEAST_PRICE = 8  # of a shoring or a capture, which do no harm; it outweighs the cost of walking there


@inlined
def _price_standing(rules: Rules, state: State, net: Network, memory: Memory, total: Lanes) -> None:
    routes, sight, seat, trial = memory.routes, memory.sight, state.active, memory.trial
    tiles = state.land if routes.leap == e.FLY else routes.within[0]
    price_places(rules, state, net, sight, total, seat, tiles, routes.standing[READY_TO_LEAP])
    if routes.leap == NO_LEAP or routes.leap == e.FLY:
        for tile in range(p.MAX_TILES):
            routes.standing[WALKING, tile] = routes.standing[READY_TO_LEAP, tile]
        return
    spend(rules, trial, e.seat_of(routes.leap), p.HELICOPTER, 1)
    spent = appraise(net, rules, trial, sight)
    price_places(rules, trial, net, sight, spent, seat, state.land, routes.standing[WALKING])
    copy_record(state, trial)


@inlined
def _offer_shorings(rules: Rules, state: State, net: Network, memory: Memory, total: Lanes) -> None:
    routes, flooded, now = memory.routes, state.flooded, worth(net, total)
    while flooded:
        tile = first(flooded)
        stands = within_arm(rules, state.ability[state.active], tile) & state.land
        if stands & routes.within[1] or routes.leap != NO_LEAP:
            price = worth_if_dry(rules, memory.trial, net, memory.sight, total, tile) - now
            offer(memory, e.on_tile(e.SHORE, tile), stands, max(price, LEAST_PRICE))
        flooded = rest(flooded)


@kernel
def _offer_navigations(rules: Rules, state: State, net: Network, memory: Memory, total: Lanes) -> None:
    for seat in range(state.players):
        tiles = navigated_reach(rules, state, seat) if seat != state.active else 0
        if tiles:
            value, tile = best_place(rules, state, net, memory, total, seat, tiles)
            offer(memory, e.on_tile(e.stem(e.NAVIGATE, seat, 0), tile), state.land, value - worth(net, total))


@kernel
def price_turn(rules: Rules, state: State, net: Network, memory: Memory) -> None:
    """All but captures. The outlook and the reach must have been surveyed."""
    copy_record(state, memory.trial)
    ground = add_ground(nothing(net), net, rules, state, memory.sight)
    total = add_team(ground, net, rules, state, memory.sight)
    memory.offers.count = 0
    _price_standing(rules, state, net, memory, total)
    _offer_shorings(rules, state, net, memory, total)
    for kind in range(p.TREASURE_COUNT):
        if 0 < state.hand[state.active, kind] * (1 - has(state.captured, kind)) != rules.cards_to_capture:
            offer_gifts(rules, state, net, memory, ground, kind)
    if state.ability[state.active] == p.NAVIGATOR:
        _offer_navigations(rules, state, net, memory, total)


@kernel
def price_turn_with_capture(rules: Rules, state: State, net: Network, memory: Memory, treasure: int) -> None:
    """A capture changes most prices, so the rest are taken as if it had been made."""
    after, tiles = memory.after_capture, state.shrines[treasure] & state.land
    near = tiles & memory.routes.within[1]
    copy_record(state, after)
    after.pawn[state.active] = first(near if near else tiles)
    before = worth_of(rules, after, net, memory.sight)
    spend(rules, after, state.active, treasure, rules.cards_to_capture)
    after.captured |= only(treasure)
    price = worth_of(rules, after, net, memory.sight) - before
    after.pawn[state.active] = state.pawn[state.active]
    price_turn(rules, after, net, memory)
    offer(memory, e.stem(e.CAPTURE, 0, treasure), tiles, max(price, LEAST_PRICE))
