"""The value network's features of the cards: how near each treasure is to capture, and what the hands hold.

Each `add_*` function returns the accumulator with some features added. `features` describes their axes.
"""

from islandsim.policies.arithmetic import ranked, unranked
from islandsim.policies.forbidden_island.value import features as f
from islandsim.policies.forbidden_island.value.context import LAST_FLOOD_CARD, Context
from islandsim.policies.forbidden_island.value.distances import FIRST_TREASURE
from islandsim.policies.forbidden_island.value.features import feature
from islandsim.policies.forbidden_island.value.network import Accumulator, Network, add
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import has, members, size, without_lowest
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

# The condition of a treasure's shrines is how many are flooded, plus this if one has sunk.
_ONE_SHRINE_SUNK = 3


@inlined
def useful_cards(state: State, seat: int, treasure: int) -> int:
    """How many cards of a treasure a seat holds, or 0 if that treasure has been captured."""
    # As a conditional, this would compile to a branch around the load, in the hottest loops.
    return state.hand[seat, treasure] * (1 - has(state.captured, treasure))


@inlined
def _useful_cards_and_kinds(state: State, seat: int) -> tuple[int, int]:
    """How many cards of uncaptured treasures a seat holds, and of how many kinds."""
    cards = kinds = 0
    for treasure in range(p.TREASURE_COUNT):
        count = useful_cards(state, seat, treasure)
        cards += count
        kinds += 1 if count > 0 else 0
    return cards, kinds


@inlined
def _special_cards(state: State, seat: int) -> int:
    return state.hand[seat, p.HELICOPTER] + state.hand[seat, p.SANDBAGS]


@inlined
def _collector(state: State, context: Context, treasure: int) -> int:
    """The seat with the most cards of a treasure; ties go to the seat that moves first."""
    best = 0
    for seat in range(state.players):
        tie_break = p.MAX_PLAYERS - 1 - context.order[seat]
        best = max(best, ranked(state.hand[seat, treasure] * p.MAX_PLAYERS + tie_break, seat))
    return unranked(best)[1]


@inlined
def add_treasure(
    acc: Accumulator, net: Network, rules: Rules, state: State, context: Context, treasure: int
) -> Accumulator:
    """Add the features of one uncaptured treasure: its shrines, its cards, and the seat that collects it."""
    seat = _collector(state, context, treasure)
    shrines = state.shrines[treasure] & state.land
    missing = rules.cards_to_capture - state.hand[seat, treasure]
    team_missing = rules.cards_to_capture - state.held[treasure]
    one_shrine = without_lowest(shrines) == 0
    condition = size(shrines & state.flooded) + (_ONE_SHRINE_SUNK if one_shrine else 0)
    room = rules.hand_limit - _useful_cards_and_kinds(state, seat)[0] - _special_cards(state, seat)
    to_landing = context.distances.steps[FIRST_TREASURE + treasure, state.landing]
    fours = state.deck_size // 4
    collector = missing, team_missing, context.order[seat], room, state.players - p.MIN_PLAYERS
    acc = add(acc, net, feature(f.SHRINES, (condition, missing, team_missing + 1)))  # 0 means a card to spare
    acc = add(acc, net, feature(f.CARD_SUPPLY, (team_missing, state.deck[treasure], fours)))
    acc = add(acc, net, feature(f.SHRINE_TO_LANDING, (one_shrine, missing <= 1, to_landing)))
    return add(acc, net, feature(f.COLLECTOR, collector))


@kernel
def add_cards(acc: Accumulator, net: Network, rules: Rules, state: State, context: Context) -> Accumulator:
    """Add the features of every uncaptured treasure, of every hand, and of the special cards."""
    for treasure in members(p.ALL_TREASURES & ~state.captured):
        acc = add_treasure(acc, net, rules, state, context, treasure)
    for seat in range(state.players):
        cards, kinds = _useful_cards_and_kinds(state, seat)
        specials = _special_cards(state, seat)
        room = rules.hand_limit - cards - specials  # a captured treasure's cards are the first to be dropped
        acc = add(acc, net, feature(f.HAND, (context.order[seat], room, kinds, specials)))
        acc = add(acc, net, feature(f.CARDS_BY_ROLE, (state.ability[seat], cards)))
    sixes = state.deck_size // 6
    helicopters = state.held[p.HELICOPTER], state.deck[p.HELICOPTER], size(state.captured), sixes
    sandbags = state.held[p.SANDBAGS], state.deck[p.SANDBAGS], sixes, context.stage >= LAST_FLOOD_CARD
    acc = add(acc, net, feature(f.HELICOPTERS, helicopters))
    return add(acc, net, feature(f.SANDBAGS, sandbags))
