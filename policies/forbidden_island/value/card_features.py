"""The value network's features of the cards: how near each treasure is to capture, and what the hands hold.

Each `add_*` function returns the accumulator with some features added. `features` describes their axes.
"""

from islandsim.policies.arithmetic import NO_VALUE, ranked, unranked
from islandsim.policies.forbidden_island.value import features as f
from islandsim.policies.forbidden_island.value.context import (
    LAST_FLOOD_CARD,
    Context,
    progress_of,
    spare_treasures,
)
from islandsim.policies.forbidden_island.value.distances import FIRST_TREASURE
from islandsim.policies.forbidden_island.value.features import feature
from islandsim.policies.forbidden_island.value.network import Accumulator, Network, add
from islandsim.policies.forbidden_island.value.variant_features import add_only_helicopter, add_own_cards
from islandsim.simulator.compiler.intrinsics import short_range
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import has, members, size, without_lowest
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import traits_of
from islandsim.simulator.forbidden_island.rules import NONE, Rules
from islandsim.simulator.forbidden_island.state import State

# The condition of a treasure's shrines is how many are flooded, plus this if one has sunk.
_ONE_SHRINE_SUNK = 3


@inlined
def useful_cards(state: State, seat: int, treasure: int) -> int:
    """How many cards of a treasure a seat holds, or 0 if that treasure is no longer wanted."""
    # As a conditional, this would compile to a branch around the load, in the hottest loops.
    return state.hand[seat, treasure] * has(state.wanted, treasure)


@inlined
def _useful_cards_and_kinds(state: State, seat: int) -> tuple[int, int]:
    """How many cards of wanted treasures a seat holds, and of how many kinds."""
    cards = kinds = 0
    for treasure in range(p.TREASURE_COUNT):
        count = useful_cards(state, seat, treasure)
        cards += count
        kinds += 1 if count > 0 else 0
    return cards, kinds


@inlined
def _special_cards(rules: Rules, state: State, seat: int) -> int:
    """How many special cards a seat holds, blank ones apart."""
    cards = state.hand[seat, p.HELICOPTER] + state.hand[seat, p.SANDBAGS]
    for card in members(state.own_cards):
        cards += state.hand[seat, card] if rules.effect[card] != p.BLANK else 0
    return cards


@inlined
def _collector(state: State, context: Context, treasure: int) -> int:
    """The seat that lacks the fewest cards of a treasure; ties go to the seat that moves first."""
    best = ranked(NO_VALUE, 0)
    for seat in short_range(state.players):
        tie_break = p.MAX_PLAYERS - 1 - context.order[seat]
        missing = state.set_size[seat] - state.hand[seat, treasure]
        best = max(best, ranked(tie_break - missing * p.MAX_PLAYERS, seat))
    return unranked(best)[1]


@inlined
def add_treasure(
    acc: Accumulator, net: Network, rules: Rules, state: State, context: Context, treasure: int
) -> Accumulator:
    """Add the features of one wanted treasure: its shrines, its cards, and the seat that collects it."""
    seat = _collector(state, context, treasure)
    shrines = state.shrines[treasure] & state.land
    missing = state.set_size[seat] - state.hand[seat, treasure]
    team_missing = state.set_size[seat] - state.held[treasure]
    one_shrine = without_lowest(shrines) == 0
    condition = size(shrines & state.flooded) + (_ONE_SHRINE_SUNK if one_shrine else 0)
    room = (
        state.hand_limit[seat] - _useful_cards_and_kinds(state, seat)[0] - _special_cards(rules, state, seat)
    )
    to_landing = context.distances.steps[FIRST_TREASURE + treasure, state.landing]
    fours = state.deck_size // 4
    collector = missing, team_missing, context.order[seat], room, state.players - f.FEWEST_PLAYERS
    acc = add(acc, net, feature(f.SHRINES, (condition, missing, team_missing + 1)))  # 0 means a card to spare
    acc = add(acc, net, feature(f.CARD_SUPPLY, (team_missing, state.deck[treasure], fours)))
    acc = add(acc, net, feature(f.SHRINE_TO_LANDING, (one_shrine, missing <= 1, to_landing)))
    if context.is_other_game:
        other = context.table, spare_treasures(rules, state), condition, missing, team_missing
        acc = add(acc, net, feature(f.OTHER_SHRINES, other))
    if rules.reward[treasure] != NONE:
        acc = add(acc, net, feature(f.REWARD, (rules.effect[rules.reward[treasure]], missing)))
    return add(acc, net, feature(f.COLLECTOR, collector))


@kernel
def add_cards(acc: Accumulator, net: Network, rules: Rules, state: State, context: Context) -> Accumulator:
    """Add the features of every wanted treasure, of every hand, and of the special cards."""
    for treasure in members(state.wanted):
        acc = add_treasure(acc, net, rules, state, context, treasure)
    for seat in short_range(state.players):
        cards, kinds = _useful_cards_and_kinds(state, seat)
        specials = _special_cards(rules, state, seat)
        room = state.hand_limit[seat] - cards - specials  # useless cards are the first to be dropped
        acc = add(acc, net, feature(f.HAND, (context.order[seat], room, kinds, specials)))
        acc = add(acc, net, feature(f.CARDS_BY_ROLE, (traits_of(rules, state, seat).ability, cards)))
        if context.is_other_game:
            acc = add(acc, net, feature(f.OTHER_HAND, (context.table, context.order[seat], room, specials)))
    if rules.card_kinds > p.FIRST_OWN_CARD:
        acc = add_own_cards(acc, net, rules, state, context)
    if state.held[p.HELICOPTER] + state.deck[p.HELICOPTER] + state.discard[p.HELICOPTER] == 1:
        acc = add_only_helicopter(acc, net, rules, state)
    sixes = state.deck_size // 6
    helicopters = state.held[p.HELICOPTER], state.deck[p.HELICOPTER], progress_of(rules, state), sixes
    sandbags = state.held[p.SANDBAGS], state.deck[p.SANDBAGS], sixes, context.stage >= LAST_FLOOD_CARD
    acc = add(acc, net, feature(f.HELICOPTERS, helicopters))
    return add(acc, net, feature(f.SANDBAGS, sandbags))
