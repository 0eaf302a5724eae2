"""What a shoring, a pawn's place or a lift is worth, given the sum of a position's features."""

from islandsim.policies.arithmetic import NO_VALUE, ranked, unranked
from islandsim.policies.forbidden_island.planner.memory import NO_LEAP, READY_TO_LEAP, WALKING, Memory
from islandsim.policies.forbidden_island.planner.reachability import actions_at, offer
from islandsim.policies.forbidden_island.value.evaluate import (
    Evaluator,
    add_ground,
    add_team,
    appraise,
    around,
    list_pulls,
    place,
    plain_tile,
)
from islandsim.policies.forbidden_island.value.network import LOGIT, Network, nothing, worth
from islandsim.policies.forbidden_island.value.outlook import key_tiles
from islandsim.policies.forbidden_island.value.pawn_features import add_boarding, add_footing, occupied
from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.compiler.simd import Vector
from islandsim.simulator.core.bits import below, first, has, only, rest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import change_hand, spend
from islandsim.simulator.forbidden_island.reach import navigated_reach, pawns_on, within_arm
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@kernel
def worth_of(rules: Rules, state: State, net: Network, evaluator: Evaluator) -> int:
    return worth(net, appraise(net, rules, state, evaluator))


@kernel
def worth_if_dry(
    rules: Rules, trial: State, net: Network, evaluator: Evaluator, total: Vector, tile: int
) -> int:
    """`trial` is changed, and put back."""
    if has(key_tiles(trial)[0] | only(trial.landing), tile) or pawns_on(trial, tile):
        total -= around(net, rules, trial, evaluator, tile)
        trial.flooded ^= only(tile)
        total += around(net, rules, trial, evaluator, tile)
        trial.flooded ^= only(tile)
        return worth(net, total)
    return worth(net, total - plain_tile(net, rules, trial, evaluator, tile))


@kernel
def price_places(
    rules: Rules,
    state: State,
    net: Network,
    evaluator: Evaluator,
    total: Vector,
    seat: int,
    tiles: int,
    values: Ints,
) -> int:
    """Note the position's worth with the seat's pawn on each of `tiles`. Returns the best, ranked."""
    list_pulls(rules, state, evaluator, seat)
    without = total - place(net, rules, state, evaluator, seat, state.pawn[seat])
    best = ranked(NO_VALUE, 0)
    while tiles:
        tile = first(tiles)
        values[tile] = worth(net, without + place(net, rules, state, evaluator, seat, tile))
        best = max(best, ranked(values[tile], tile))
        tiles = rest(tiles)
    return best


@inlined
def best_place(
    rules: Rules, state: State, net: Network, memory: Memory, total: Vector, seat: int, tiles: int
) -> tuple[int, int]:
    """The worth with the pawn on the best of `tiles`, and that tile."""
    return unranked(
        price_places(rules, state, net, memory.evaluator, total, seat, tiles, memory.routes.step[0, 0])
    )


@kernel
def with_companions(
    rules: Rules, trial: State, net: Network, evaluator: Evaluator, lift: int
) -> tuple[int, int]:
    """A lift of one pawn with those beside it who gain by coming, and the worth. `trial` has paid."""
    seat, goal = first(e.detail_of(lift)), e.tile_of(lift)
    start, passengers = trial.pawn[seat], only(seat)
    trial.pawn[seat] = goal
    best, others = worth_of(rules, trial, net, evaluator), pawns_on(trial, start)
    while others:
        trial.pawn[first(others)] = goal
        value = worth_of(rules, trial, net, evaluator)
        if value > best:
            best, passengers = value, passengers | only(first(others))
        else:
            trial.pawn[first(others)] = start
        others = rest(others)
    return e.on_tile(e.stem(e.LIFT, e.seat_of(lift), passengers), goal), best


ACTION_PRICE = LOGIT // 8  # about what a spare action fetches, for choosing between gifts of one kind
_SPECIAL_CARD_COST = 1000  # above that of any treasure card


@kernel
def _make_room(rules: Rules, trial: State, seat: int, kept: int) -> None:
    """Guess a discard: a spent kind, or else the kind that this hand and the team have least of."""
    cheapest = ranked(-NO_VALUE, kept)
    for card in range(p.WATERS_RISE):
        cost = (
            trial.hand[seat, card] * p.MAX_PLAYERS
            + trial.held[card]
            + _SPECIAL_CARD_COST * (card >= p.HELICOPTER)
        )
        if trial.hand[seat, card] and card != kept:
            cheapest = min(cheapest, ranked(cost * (1 - has(trial.captured, card)), card))
    spend(rules, trial, seat, unranked(cheapest)[1], 1)


@inlined
def _own_ground(rules: Rules, state: State, net: Network, memory: Memory) -> Vector:
    """The part of `add_ground` that the active pawn's tile decides."""
    own = add_footing(
        nothing(net), net, rules, state, memory.evaluator.outlook, state.active, state.pawn[state.active]
    )
    return add_boarding(own, net, state, occupied(state, below(state.players)))


@kernel
def _best_count(
    rules: Rules, state: State, net: Network, memory: Memory, ground: Vector, gift: int, most: int
) -> tuple[int, int]:
    """The gain of giving up to `most` cards, and how many. `trial` has the pawns where they meet."""
    trial, receiver, kind = memory.trial, e.seat_of(gift), e.detail_of(gift)
    tile, best = trial.pawn[state.active], ranked(NO_VALUE, 0)
    there = ground - _own_ground(rules, state, net, memory) + _own_ground(rules, trial, net, memory)
    before = memory.routes.standing[READY_TO_LEAP, tile]
    if not has(memory.routes.within[0], tile):
        before = worth(net, add_team(there, net, rules, trial, memory.evaluator))
    for cards in range(1, most + 1):
        change_hand(rules, trial, state.active, kind, -1)
        change_hand(rules, trial, receiver, kind, 1)
        if trial.overfull:
            _make_room(rules, trial, receiver, kind)
        gain = worth(net, add_team(there, net, rules, trial, memory.evaluator)) - before
        best = max(best, ranked(gain - ACTION_PRICE * cards, cards))
    copy_record(state, trial)
    surplus, cards = unranked(best)
    return surplus + ACTION_PRICE * cards, cards


@inlined
def _cards_to_give(rules: Rules, state: State, receiver: int, kind: int) -> int:
    """A card goes to a hand with none of its kind only to make room, or to the messenger."""
    mine, theirs = state.hand[state.active, kind], state.hand[receiver, kind]
    is_crowded = state.hand_size[state.active] + rules.treasure_draws > rules.hand_limit
    makes_sense = theirs > 0 or is_crowded or state.ability[receiver] == p.MESSENGER
    return min(mine, rules.cards_to_capture - theirs) * makes_sense


@inlined
def _meeting(rules: Rules, state: State, memory: Memory, receiver: int) -> tuple[int, int, int]:
    """Where to give, the actions then left, and the navigator's move that fetches the receiver, or 0."""
    ability, here = state.ability[state.active], state.pawn[state.active]
    tile = here if ability == p.MESSENGER else state.pawn[receiver]
    actions = actions_at(state, memory, only(tile))
    is_far = actions < state.actions_left - 1 or not has(memory.routes.within[1], tile)
    if ability == p.NAVIGATOR and is_far and has(navigated_reach(rules, state, receiver), here):
        return here, state.actions_left - 1, e.on_tile(e.stem(e.NAVIGATE, receiver, 0), here)
    return tile, actions, 0


@inlined
def _weigh_receiver(
    rules: Rules, state: State, net: Network, memory: Memory, ground: Vector, gift: int, most: int
) -> None:
    receiver, best = e.seat_of(gift), memory.gift
    tile, actions, fetch = _meeting(rules, state, memory, receiver)
    if actions <= 0:
        return
    memory.trial.pawn[state.active] = tile
    if fetch:
        memory.trial.pawn[receiver] = tile
    gain, cards = _best_count(rules, state, net, memory, ground, gift, min(most, actions))
    merit = gain + ACTION_PRICE * (actions - cards)
    if gain > 0 and merit > best.merit:
        best.merit, best.gain, best.actions = merit, gain, cards + (fetch != 0)
        best.move = fetch if fetch else gift
        best.tiles = state.land if state.ability[state.active] == p.MESSENGER else only(tile)


@inlined
def offer_gifts(rules: Rules, state: State, net: Network, memory: Memory, ground: Vector, kind: int) -> None:
    """To the one receiver who pays best, since a card cannot go to two. Each action gets an equal share."""
    others, best = below(state.players) & ~only(state.active), memory.gift
    best.merit = best.actions = 0
    while others:
        most = _cards_to_give(rules, state, first(others), kind)
        if most > 0:
            _weigh_receiver(rules, state, net, memory, ground, e.stem(e.GIVE, first(others), kind), most)
        others = rest(others)
    for _ in range(best.actions):
        offer(memory, best.move, best.tiles, best.gain // best.actions)


LEAST_PRICE = 8  # of a shoring or a capture, which do no harm; it outweighs the cost of walking there


@inlined
def _price_standing(rules: Rules, state: State, net: Network, memory: Memory, total: Vector) -> None:
    routes, evaluator, seat, trial = memory.routes, memory.evaluator, state.active, memory.trial
    tiles = state.land if routes.leap == e.FLY else routes.within[0]
    price_places(rules, state, net, evaluator, total, seat, tiles, routes.standing[READY_TO_LEAP])
    if routes.leap == NO_LEAP or routes.leap == e.FLY:
        for tile in range(p.MAX_TILES):
            routes.standing[WALKING, tile] = routes.standing[READY_TO_LEAP, tile]
        return
    spend(rules, trial, e.seat_of(routes.leap), p.HELICOPTER, 1)
    spent = appraise(net, rules, trial, evaluator)
    price_places(rules, trial, net, evaluator, spent, seat, state.land, routes.standing[WALKING])
    copy_record(state, trial)


@inlined
def _offer_shorings(rules: Rules, state: State, net: Network, memory: Memory, total: Vector) -> None:
    routes, flooded, now = memory.routes, state.flooded, worth(net, total)
    while flooded:
        tile = first(flooded)
        stands = within_arm(rules, state.ability[state.active], tile) & state.land
        if stands & routes.within[1] or routes.leap != NO_LEAP:
            price = worth_if_dry(rules, memory.trial, net, memory.evaluator, total, tile) - now
            offer(memory, e.on_tile(e.SHORE, tile), stands, max(price, LEAST_PRICE))
        flooded = rest(flooded)


@kernel
def _offer_navigations(rules: Rules, state: State, net: Network, memory: Memory, total: Vector) -> None:
    for seat in range(state.players):
        tiles = navigated_reach(rules, state, seat) if seat != state.active else 0
        if tiles:
            value, tile = best_place(rules, state, net, memory, total, seat, tiles)
            offer(memory, e.on_tile(e.stem(e.NAVIGATE, seat, 0), tile), state.land, value - worth(net, total))


@kernel
def price_turn(rules: Rules, state: State, net: Network, memory: Memory) -> None:
    """All but captures. The outlook and the reach must have been surveyed."""
    copy_record(state, memory.trial)
    ground = add_ground(nothing(net), net, rules, state, memory.evaluator)
    total = add_team(ground, net, rules, state, memory.evaluator)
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
    before = worth_of(rules, after, net, memory.evaluator)
    spend(rules, after, state.active, treasure, rules.cards_to_capture)
    after.captured |= only(treasure)
    price = worth_of(rules, after, net, memory.evaluator) - before
    after.pawn[state.active] = state.pawn[state.active]
    price_turn(rules, after, net, memory)
    offer(memory, e.stem(e.CAPTURE, 0, treasure), tiles, max(price, LEAST_PRICE))
