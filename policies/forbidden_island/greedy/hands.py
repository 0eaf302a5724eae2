"""What treasure cards are worth: to give, and to keep."""

from islandsim.policies.forbidden_island.greedy.memory import Memory
from islandsim.policies.forbidden_island.greedy.weights import Weights, pick, scaled
from islandsim.simulator.bits import has, size
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel


@inlined
def wanted_kinds(state: State, seat: int) -> int:
    """The set of uncaptured treasures of which the seat holds a card."""
    kinds = 0
    for treasure in range(p.TREASURE_COUNT):
        kinds |= (state.hand[seat, treasure] > 0) << treasure
    return kinds & ~state.captured


@kernel
def survey_hands(rules: Rules, state: State, memory: Memory) -> None:
    for seat in range(p.MAX_PLAYERS):
        room = rules.hand_limit - state.hand_size[seat]
        for treasure in range(p.TREASURE_COUNT):
            room += has(state.captured, treasure) * state.hand[seat, treasure]
        memory.room[seat] = room


@inlined
def cards_to_give(rules: Rules, state: State, giver: int, receiver: int, treasure: int) -> int:
    return min(state.hand[giver, treasure], rules.cards_to_capture - state.hand[receiver, treasure])


@inlined
def gift_value(
    rules: Rules, state: State, w: Weights, memory: Memory, pair: tuple[int, int], kind: int
) -> int:
    """The value of each card, if the first of `pair` gives the second all it can use of this kind."""
    giver, receiver = pair
    mine, theirs = state.hand[giver, kind], state.hand[receiver, kind]
    cards = cards_to_give(rules, state, giver, receiver, kind)
    value = pick(w.gift_by_short, rules.cards_to_capture - theirs - cards) * (theirs > 0)
    value = scaled(value, pick(w.gift_by_team_short, rules.cards_to_capture - state.held[kind]))
    value = scaled(value, pick(w.gift_by_cards, cards - 1))
    value = scaled(value, w.gift_uphill) if mine > theirs else value
    value = scaled(value, w.gift_to_lone_card) if theirs == 1 else value
    value = scaled(value, w.gift_between_two) if state.players == p.MIN_PLAYERS else value
    value += pick(w.relief_by_room, memory.room[giver]) * (theirs > 0 or mine == 1)
    value -= pick(w.crowding_by_room, memory.room[receiver] - cards + 1)
    return value * (cards > 0) * (mine < rules.cards_to_capture)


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
