"""What shoring up a tile is worth: what its sinking would cost, times how soon that may come."""

from islandsim.policies.arithmetic import NO_VALUE, UNIT_BITS, factor_if, pick, ranked, scaled, unranked
from islandsim.policies.forbidden_island.greedy.memory import Errand, Hands, Memory, Prices
from islandsim.policies.forbidden_island.greedy.weights import MOST_POINTS, Weights
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import first, has, only, rest, size
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards
from islandsim.simulator.forbidden_island.odds import CERTAIN, CERTAIN_BITS, chance_in_group, expected_rises
from islandsim.simulator.forbidden_island.reach import neighbours
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@kernel
def survey_key_tiles(rules: Rules, state: State, prices: Prices) -> None:
    last, shrines, twin_flooded, beside_last, beside = 0, 0, 0, 0, 0
    for treasure in range(p.TREASURE_COUNT):
        pair = state.shrines[treasure]
        left = 0 if has(state.captured, treasure) else pair & state.land
        one, other = first(pair), first(rest(pair))
        around = rules.adjacent[one] * has(left, one) | rules.adjacent[other] * has(left, other)
        alone = size(left) == 1
        shrines |= left
        beside |= around
        last |= left * alone
        beside_last |= around * alone
        twin_flooded |= left * (left & state.flooded == pair)
    prices.last_shrines, prices.shrines, prices.shrines_with_flooded_twin = last, shrines, twin_flooded
    prices.beside_last_shrines, prices.beside_shrines = beside_last, beside
    prices.pawns = 0
    for seat in range(p.MAX_PLAYERS):
        prices.pawns |= (seat < state.players) << state.pawn[seat]


@inlined
def _risk_in_deck(w: Weights, group: int, cards_above: int, draws: int, players: int) -> int:
    soon = w.risk_this_turn * chance_in_group(group, draws - cards_above)
    later = w.risk_this_round * chance_in_group(group, draws * players - cards_above)
    return w.risk_in_deck + ((soon + later) >> CERTAIN_BITS)


@kernel
def survey_risks(rules: Rules, state: State, w: Weights, prices: Prices) -> None:
    draws = rules.flood_cards[state.water_level]
    prices.top_group = next_flood_cards(state)
    above = size(prices.top_group)
    prices.top_risk = _risk_in_deck(w, prices.top_group, 0, draws, state.players)
    below_top = state.flood_deck[max(state.flood_groups - 2, 0)]
    prices.second_group = below_top if state.flood_groups > 1 else state.flood_discard
    prices.second_risk = _risk_in_deck(w, prices.second_group, above, draws, state.players)
    rise_now = min(CERTAIN, expected_rises(state, rules.treasure_draws))
    rise_later = min(CERTAIN, expected_rises(state, rules.treasure_draws * state.players))
    soon = w.risk_after_rise * rise_now * chance_in_group(state.flood_discard, draws) >> CERTAIN_BITS
    prices.discard_risk = w.risk_in_discard + ((soon + w.risk_after_later_rise * rise_later) >> CERTAIN_BITS)


@inlined
def worth(rules: Rules, state: State, w: Weights, prices: Prices, tile: int) -> int:
    landing_ways = rules.adjacent[state.landing] & state.land
    plain = w.tile_by_neighbours[size(rules.adjacent[tile] & state.land)]
    plain += has(landing_ways, tile) * pick(w.beside_landing, size(landing_ways) - 1)
    plain += has(prices.beside_last_shrines, tile) * w.beside_last_shrine
    plain += has(prices.beside_shrines, tile) * w.beside_shrine + has(prices.pawns, tile) * w.under_pawn
    twin_dry = prices.shrines & ~prices.last_shrines & ~prices.shrines_with_flooded_twin
    key = (tile == state.landing) * w.landing + has(prices.last_shrines, tile) * w.last_shrine
    key += has(prices.shrines_with_flooded_twin, tile) * w.shrine_with_flooded_twin
    key += has(twin_dry, tile) * w.shrine_with_dry_twin
    return key + plain


@inlined
def shoring_value(rules: Rules, state: State, w: Weights, prices: Prices, tile: int) -> int:
    risk = w.risk_in_deck + has(prices.top_group, tile) * (prices.top_risk - w.risk_in_deck)
    risk += has(prices.second_group, tile) * (prices.second_risk - w.risk_in_deck)
    risk += has(state.flood_discard, tile) * (prices.discard_risk - w.risk_in_deck)
    return scaled(worth(rules, state, w, prices, tile), max(risk, 0))


@inlined
def vital_tiles(state: State, prices: Prices) -> int:
    """The tiles whose sinking loses the game."""
    return prices.last_shrines | only(state.landing)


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


@inlined
def _aim_at_shrine(rules: Rules, state: State, w: Weights, errand: Errand, seat: int) -> None:
    most = 0
    for treasure in range(p.TREASURE_COUNT):
        most = max(most, ranked(state.hand[seat, treasure] * (1 - has(state.captured, treasure)), treasure))
    cards, treasure = unranked(most)
    tiles = state.shrines[treasure] & state.land
    tiles |= (tiles == 0) << state.landing
    one, other = first(tiles), first(rest(tiles) | tiles * (rest(tiles) == 0))
    distance = rules.distance[errand.is_diagonal, state.pawn[seat]]
    errand.shrine = one + (distance[other] < distance[one]) * (other - one)
    errand.shrine_pull = pick(w.shrine_pull_by_short, rules.cards_to_capture - cards) * (cards > 0)


@inlined
def _aim_at_partner(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> None:
    """Find each kind's best receiver, and the player most worth meeting. A messenger needs no meeting."""
    errand, best = memory.errand, ranked(0, state.landing)
    for treasure in range(p.TREASURE_COUNT):
        errand.best_gift[treasure] = 0
    pairs = shared_kinds(memory.hands, seat)
    while pairs:
        other, kind = divmod(first(pairs), p.TREASURE_COUNT)
        giving, given = gift_value(rules, state, w, memory.hands, (seat, other), kind)
        getting, got = gift_value(rules, state, w, memory.hands, (other, seat), kind)
        pull = giving * given * w.giver_pull * (state.ability[seat] != p.MESSENGER)
        pull += getting * got * w.receiver_pull * (state.ability[other] != p.MESSENGER)
        best = max(best, ranked(min(pull >> UNIT_BITS, MOST_POINTS), state.pawn[other]))
        errand.best_gift[kind] = max(errand.best_gift[kind], ranked(giving, other))
        pairs = rest(pairs)
    errand.partner_pull, errand.partner = unranked(best)


@kernel
def find_errand(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> None:
    errand = memory.errand
    errand.is_diagonal = state.ability[seat] == p.EXPLORER
    _aim_at_shrine(rules, state, w, errand, seat)
    _aim_at_partner(rules, state, w, memory, seat)
    errand.home_pull = w.home_pull_by_captured[size(state.captured)]
    if state.captured == p.ALL_TREASURES and not state.held[p.HELICOPTER]:
        errand.home_pull = w.home_pull_without_helicopter


@kernel
def sum_detours(w: Weights, memory: Memory) -> None:
    for distance in range(1, len(memory.detour)):
        memory.detour[distance] = memory.detour[distance - 1] + pick(w.detour, distance - 1)


@inlined
def standing_value(rules: Rules, state: State, w: Weights, memory: Memory, seat: int, tile: int) -> int:
    """How good `tile` is for the pawn whose errand is in memory."""
    errand, ability = memory.errand, state.ability[seat]
    away = errand.shrine_pull * memory.detour[rules.distance[errand.is_diagonal, errand.shrine, tile]]
    away += errand.partner_pull * memory.detour[rules.distance[errand.is_diagonal, errand.partner, tile]]
    away += errand.home_pull * memory.detour[rules.distance[errand.is_diagonal, state.landing, tile]]
    exits = neighbours(rules, ability, tile) & state.land
    arm = exits | only(tile)
    value = w.room * size(exits) + w.near_discarded * size(arm & state.flood_discard)
    value += w.near_key_tile * size(arm & vital_tiles(state, memory.prices))
    value += w.company * has(memory.prices.pawns & ~only(state.pawn[seat]), tile)
    can_drown = (ability != p.PILOT) & (ability != p.DIVER)
    value -= has(state.flooded * can_drown, tile) * pick(w.danger_by_exits, size(exits))
    return value - (away >> UNIT_BITS)


@kernel
def best_place(
    rules: Rules, state: State, w: Weights, memory: Memory, seat: int, tiles: int
) -> tuple[int, int]:
    """The best of some tiles for the pawn whose errand is in memory, and its gain over staying."""
    best = ranked(NO_VALUE, 0)
    while tiles:
        best = max(best, ranked(standing_value(rules, state, w, memory, seat, first(tiles)), first(tiles)))
        tiles = rest(tiles)
    value, tile = unranked(best)
    return tile, value - standing_value(rules, state, w, memory, seat, state.pawn[seat])
