"""What treasure cards are worth: to give, and to keep."""

from islandsim.policies.arithmetic import factor_if, pick, scaled
from islandsim.policies.forbidden_island.greedy.memory import Hands
from islandsim.policies.forbidden_island.greedy.weights import MOST_POINTS, Weights
from islandsim.simulator.bits import has, only, size
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel

# Multiplying a set of treasures by this repeats it for each seat.
_EVERY_SEAT = sum(1 << seat * p.TREASURE_COUNT for seat in range(p.MAX_PLAYERS))


@kernel
def survey_hands(rules: Rules, state: State, hands: Hands) -> None:
    wanted = 0
    for seat in range(p.MAX_PLAYERS):
        room = rules.hand_limit - state.hand_size[seat]
        for treasure in range(p.TREASURE_COUNT):
            cards = state.hand[seat, treasure]
            room += has(state.captured, treasure) * cards
            wanted |= (cards > 0) << (seat * p.TREASURE_COUNT + treasure)
        hands.room[seat] = room
    hands.wanted = wanted & ~(state.captured * _EVERY_SEAT)


@inlined
def wanted_kinds(hands: Hands, seat: int) -> int:
    """The set of uncaptured treasures of which the seat holds a card."""
    return hands.wanted >> seat * p.TREASURE_COUNT & p.ALL_TREASURES


@inlined
def shared_kinds(hands: Hands, seat: int) -> int:
    """The set of (other seat, treasure) where both hold a card of an uncaptured treasure."""
    return hands.wanted & wanted_kinds(hands, seat) * (_EVERY_SEAT ^ only(seat * p.TREASURE_COUNT))


@inlined
def cards_to_give(rules: Rules, mine: int, theirs: int) -> int:
    return min(mine, rules.cards_to_capture - theirs) * (max(mine, theirs) < rules.cards_to_capture)


@inlined
def gift_value(
    rules: Rules, state: State, w: Weights, hands: Hands, pair: tuple[int, int], kind: int
) -> tuple[int, int]:
    """The value of each card and their number, if the first of `pair` gives the second all it can use."""
    giver, receiver = pair
    mine, theirs = state.hand[giver, kind], state.hand[receiver, kind]
    cards = cards_to_give(rules, mine, theirs)
    value = pick(w.gift_by_short, rules.cards_to_capture - theirs - cards)
    value = scaled(value, pick(w.gift_by_team_short, rules.cards_to_capture - state.held[kind]))
    value = scaled(value, factor_if(cards > 1, w.gift_of_several))
    value = scaled(value, factor_if(mine > theirs, w.gift_uphill))
    value = scaled(value, factor_if(theirs == 1, w.gift_to_lone_card))
    value += pick(w.relief_by_room, hands.room[giver])
    value -= pick(w.crowding_by_room, hands.room[receiver] - cards + 1)
    return min(max(value, 0), MOST_POINTS) * (cards > 0), cards


@kernel
def keeping_value(rules: Rules, state: State, w: Weights, seat: int, treasure: int) -> int:
    """What discarding one card of this kind would cost."""
    short = rules.cards_to_capture - state.hand[seat, treasure]
    team_short = rules.cards_to_capture - state.held[treasure]
    value = pick(w.keep_by_short, short) + pick(w.keep_by_team_short, team_short)
    value += (state.deck[treasure] == team_short) * w.keep_last_chance
    value += state.deck[treasure] * w.keep_for_each_in_deck
    value += (size(state.shrines[treasure] & state.land) == 1) * w.keep_endangered
    value = scaled(value, w.keep_surplus) if team_short < 0 else value
    return 0 if has(state.captured, treasure) or short < 0 else value + 1
