"""Price the active player's gifts."""

from islandsim.policies.arithmetic import NO_VALUE, ranked, unranked
from islandsim.policies.forbidden_island.planner.market import actions_at, offer
from islandsim.policies.forbidden_island.planner.memory import READY_TO_LEAP, Memory
from islandsim.policies.forbidden_island.value.appraisal import add_team
from islandsim.policies.forbidden_island.value.network import LOGIT, Network, nothing, worth
from islandsim.policies.forbidden_island.value.places import add_boarding, add_footing, occupied
from islandsim.simulator.bits import below, first, has, only, rest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import change_hand, spend
from islandsim.simulator.forbidden_island.reach import navigated_reach
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel
from islandsim.simulator.lanes import Lanes
from islandsim.simulator.raw import copy_record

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
def _own_ground(rules: Rules, state: State, net: Network, memory: Memory) -> Lanes:
    """The part of `add_ground` that the active pawn's tile decides."""
    own = add_footing(
        nothing(net), net, rules, state, memory.sight.outlook, state.active, state.pawn[state.active]
    )
    return add_boarding(own, net, state, occupied(state, below(state.players)))


@kernel
def _best_count(
    rules: Rules, state: State, net: Network, memory: Memory, ground: Lanes, gift: int, most: int
) -> tuple[int, int]:
    """The gain of giving up to `most` cards, and how many. `trial` has the pawns where they meet."""
    trial, receiver, kind = memory.trial, e.seat_of(gift), e.detail_of(gift)
    tile, best = trial.pawn[state.active], ranked(NO_VALUE, 0)
    there = ground - _own_ground(rules, state, net, memory) + _own_ground(rules, trial, net, memory)
    before = memory.routes.standing[READY_TO_LEAP, tile]
    if not has(memory.routes.within[0], tile):
        before = worth(net, add_team(there, net, rules, trial, memory.sight))
    for cards in range(1, most + 1):
        change_hand(rules, trial, state.active, kind, -1)
        change_hand(rules, trial, receiver, kind, 1)
        if trial.overfull:
            _make_room(rules, trial, receiver, kind)
        gain = worth(net, add_team(there, net, rules, trial, memory.sight)) - before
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
    rules: Rules, state: State, net: Network, memory: Memory, ground: Lanes, gift: int, most: int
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
def offer_gifts(rules: Rules, state: State, net: Network, memory: Memory, ground: Lanes, kind: int) -> None:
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
