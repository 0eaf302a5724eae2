"""The features of the cards: how near each treasure is, and what the hands hold."""

from islandsim.policies.arithmetic import ranked, unranked
from islandsim.policies.forbidden_island.value import features as f
from islandsim.policies.forbidden_island.value.distances import FIRST_TREASURE
from islandsim.policies.forbidden_island.value.features import feature
from islandsim.policies.forbidden_island.value.network import Network, add
from islandsim.policies.forbidden_island.value.outlook import LAST_FLOOD_CARD, Outlook
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.simd import Vector
from islandsim.simulator.core.bits import first, has, rest, size
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@inlined
def _wanted_cards(state: State, seat: int) -> tuple[int, int]:
    """How many cards of uncaptured treasures a seat holds, and of how many kinds."""
    cards, kinds = 0, 0
    for treasure in range(p.TREASURE_COUNT):
        count = state.hand[seat, treasure] * (1 - has(state.captured, treasure))
        cards += count
        kinds += count > 0
    return cards, kinds


@inlined
def _specials(state: State, seat: int) -> int:
    return state.hand[seat, p.HELICOPTER] + state.hand[seat, p.SANDBAGS]


@inlined
def _collector(state: State, outlook: Outlook, treasure: int) -> int:
    """The seat with the most cards of a kind; of several, the one that moves first."""
    best = 0
    for seat in range(state.players):
        best = max(
            best,
            ranked(
                state.hand[seat, treasure] * p.MAX_PLAYERS + p.MAX_PLAYERS - 1 - outlook.order[seat], seat
            ),
        )
    return unranked(best)[1]


@inlined
def add_treasure(
    total: Vector, net: Network, rules: Rules, state: State, outlook: Outlook, treasure: int
) -> Vector:
    seat, left = _collector(state, outlook, treasure), state.shrines[treasure] & state.land
    short = rules.cards_to_capture - state.hand[seat, treasure]
    team_short = rules.cards_to_capture - state.held[treasure]
    one_shrine = rest(left) == 0
    condition = size(left & state.flooded) + 3 * one_shrine
    room = rules.hand_limit - _wanted_cards(state, seat)[0] - _specials(state, seat)
    steps_home = outlook.distances.distance[FIRST_TREASURE + treasure, state.landing]
    collector = short, team_short, outlook.order[seat], room, state.players - p.MIN_PLAYERS
    total = add(total, net, feature(f.SHRINES, (condition, short, team_short + 1)))
    total = add(total, net, feature(f.SUPPLY, (team_short, state.deck[treasure], state.deck_size >> 2)))
    total = add(total, net, feature(f.ROAD_HOME, (one_shrine, short <= 1, steps_home)))
    return add(total, net, feature(f.COLLECTOR, collector))


@inlined
def _add_specials(total: Vector, net: Network, state: State, outlook: Outlook) -> Vector:
    held, deck, sixes = state.held, state.deck, state.deck_size // 6
    helicopters = held[p.HELICOPTER], deck[p.HELICOPTER], size(state.captured), sixes
    sandbags = held[p.SANDBAGS], deck[p.SANDBAGS], sixes, outlook.moment >= LAST_FLOOD_CARD
    return add(add(total, net, feature(f.HELICOPTERS, helicopters)), net, feature(f.SANDBAGS, sandbags))


@kernel
def add_cards(total: Vector, net: Network, rules: Rules, state: State, outlook: Outlook) -> Vector:
    """Cards of captured treasures count as room, since they are the first to be discarded."""
    treasures = p.ALL_TREASURES & ~state.captured
    while treasures:
        total = add_treasure(total, net, rules, state, outlook, first(treasures))
        treasures = rest(treasures)
    for seat in range(state.players):
        (cards, kinds), specials = _wanted_cards(state, seat), _specials(state, seat)
        room = rules.hand_limit - cards - specials
        total = add(total, net, feature(f.HAND, (outlook.order[seat], room, kinds, specials)))
        total = add(total, net, feature(f.LOAD, (state.ability[seat], cards)))
    return _add_specials(total, net, state, outlook)
