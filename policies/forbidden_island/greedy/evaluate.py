"""Greedy's evaluation, in points: of shoring up a tile, of giving or keeping a card, and of where to stand.

- Shoring up is worth what the tile's sinking would cost, times the risk that this comes soon.
- A card is worth more the nearer it brings a hand, and the team, to a capture.
- A tile is good to stand on if it is safe, and near the pawn's *goals*: a shrine (a tile on which a treasure
  is captured), a partner for a gift, and the landing.

`find_key_tiles`, `estimate_risks`, `summarize_hands` and `find_goals` put in memory what the other functions
read, so they must be called first. weights.py explains each weight. `value_if` and `bit_if` stand for an
`if` where a CPU would mispredict the branch.
"""

from islandsim.policies.arithmetic import (
    NO_VALUE,
    UNIT,
    factor_if,
    lookup,
    ranked,
    scaled,
    unranked,
    value_if,
)
from islandsim.policies.forbidden_island.greedy.memory import Goals, Hands, KeyTiles, Memory, Risks
from islandsim.policies.forbidden_island.greedy.weights import MAX_POINTS, Weights
from islandsim.policies.forbidden_island.special_cards import fullest_holder
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, bit_if, first, has, members, size, without_lowest
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards
from islandsim.simulator.forbidden_island.odds import CERTAIN, CERTAIN_BITS, chance_in_group, expected_rises
from islandsim.simulator.forbidden_island.reach import traits_of
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

# Multiplying a set of treasures by this repeats it for each seat, in the layout of `Hands.useful`.
_EVERY_SEAT = sum(1 << seat * p.TREASURE_COUNT for seat in range(p.MAX_PLAYERS))


@inlined
def first_two(tiles: int) -> tuple[int, int]:
    """The two smallest members of a set that is not empty, or its only member twice."""
    others = without_lowest(tiles)
    return first(tiles), first(others if others else tiles)


@kernel
def find_key_tiles(rules: Rules, state: State, key_tiles: KeyTiles) -> None:
    """Fill in the sets of tiles that cost more than others to lose."""
    shrines = beside = last = beside_last = both_flooded = 0
    for treasure in range(p.TREASURE_COUNT):
        pair = state.shrines[treasure]
        left = 0 if has(state.captured, treasure) else pair & state.land
        one, other = first(pair), first(without_lowest(pair))
        around = value_if(has(left, one), rules.adjacent[one])
        around |= value_if(has(left, other), rules.adjacent[other])
        shrines |= left
        beside |= around
        last |= left if size(left) == 1 else 0
        beside_last |= around if size(left) == 1 else 0
        both_flooded |= pair if left & state.flooded == pair else 0
    key_tiles.shrines, key_tiles.beside_shrines = shrines, beside
    key_tiles.last_shrines, key_tiles.beside_last_shrines = last, beside_last
    key_tiles.shrines_with_flooded_twin = both_flooded
    key_tiles.under_pawns = 0
    for seat in range(p.MAX_PLAYERS):
        key_tiles.under_pawns |= bit_if(seat < state.players, state.pawn[seat])


@inlined
def _group_risk(w: Weights, group: int, cards_above: int, draws: int, players: int) -> int:
    """The risk for a shuffled group of flood cards that lies under some others, at `draws` cards a turn."""
    this_turn = w.risk_this_turn * chance_in_group(group, draws - cards_above)
    this_round = w.risk_this_round * chance_in_group(group, draws * players - cards_above)
    return w.risk_in_deck + ((this_turn + this_round) >> CERTAIN_BITS)


@kernel
def estimate_risks(rules: Rules, state: State, w: Weights, risks: Risks) -> None:
    """Fill in the risks for the top two groups of the flood deck, and for its discard pile."""
    draws = rules.flood_cards[state.water_level]
    risks.top_group = next_flood_cards(state)
    risks.top_risk = _group_risk(w, risks.top_group, 0, draws, state.players)
    below_top = state.flood_deck[max(state.flood_groups - 2, 0)]
    risks.second_group = below_top if state.flood_groups > 1 else state.flood_discard
    risks.second_risk = _group_risk(w, risks.second_group, size(risks.top_group), draws, state.players)
    rise_now = min(CERTAIN, expected_rises(state, rules.treasure_draws))
    rise_later = min(CERTAIN, expected_rises(state, rules.treasure_draws * state.players))
    soon = w.risk_after_rise * rise_now * chance_in_group(state.flood_discard, draws) >> CERTAIN_BITS
    risks.discard_risk = w.risk_in_discard + ((soon + w.risk_after_later_rise * rise_later) >> CERTAIN_BITS)


@inlined
def sinking_cost(rules: Rules, state: State, w: Weights, key_tiles: KeyTiles, tile: int) -> int:
    """What it would cost to lose a flooded tile."""
    beside_landing = rules.adjacent[state.landing] & state.land
    with_dry_twin = key_tiles.shrines & ~key_tiles.last_shrines & ~key_tiles.shrines_with_flooded_twin
    return (
        w.tile_by_neighbours[size(rules.adjacent[tile] & state.land)]
        + value_if(tile == state.landing, w.landing)
        + value_if(has(beside_landing, tile), lookup(w.beside_landing, size(beside_landing) - 1))
        + value_if(has(key_tiles.last_shrines, tile), w.last_shrine)
        + value_if(has(key_tiles.shrines_with_flooded_twin, tile), w.shrine_with_flooded_twin)
        + value_if(has(with_dry_twin, tile), w.shrine_with_dry_twin)
        + value_if(has(key_tiles.beside_last_shrines, tile), w.beside_last_shrine)
        + value_if(has(key_tiles.beside_shrines, tile), w.beside_shrine)
        + value_if(has(key_tiles.under_pawns, tile), w.under_pawn)
    )


@inlined
def shoring_value(rules: Rules, state: State, w: Weights, memory: Memory, tile: int) -> int:
    """The value of shoring up a flooded tile: the cost of losing it, times its risk."""
    risks = memory.risks
    risk = w.risk_in_deck + value_if(has(risks.top_group, tile), risks.top_risk - w.risk_in_deck)
    risk += value_if(has(risks.second_group, tile), risks.second_risk - w.risk_in_deck)
    risk += value_if(has(state.flood_discard, tile), risks.discard_risk - w.risk_in_deck)
    return scaled(sinking_cost(rules, state, w, memory.key_tiles, tile), max(risk, 0))


@kernel
def summarize_hands(rules: Rules, state: State, hands: Hands) -> None:
    """Fill in who holds cards of which uncaptured treasures, and how much room each hand has."""
    held = 0
    for seat in range(p.MAX_PLAYERS):
        room = rules.hand_limit - state.hand_size[seat]
        for treasure in range(p.TREASURE_COUNT):
            cards = state.hand[seat, treasure]
            room += cards if has(state.captured, treasure) else 0
            held |= bit_if(cards > 0, seat * p.TREASURE_COUNT + treasure)
        hands.room[seat] = room
    hands.useful = held & ~(state.captured * _EVERY_SEAT)


@inlined
def useful_treasures(hands: Hands, seat: int) -> int:
    """The set of uncaptured treasures of which the seat holds a card."""
    return (hands.useful >> (seat * p.TREASURE_COUNT)) & p.ALL_TREASURES


@inlined
def _shared_treasures(hands: Hands, seat: int) -> int:
    """The members of `hands.useful` in which another seat holds a treasure that this seat holds too."""
    other_seats = _EVERY_SEAT ^ bit(seat * p.TREASURE_COUNT)
    return hands.useful & (useful_treasures(hands, seat) * other_seats)


@inlined
def cards_to_give(rules: Rules, giver_has: int, receiver_has: int) -> int:
    """How many of the giver's cards of one treasure the receiver can use: 0 if either can capture it."""
    cards = min(giver_has, rules.cards_to_capture - receiver_has)
    return cards if max(giver_has, receiver_has) < rules.cards_to_capture else 0


@inlined
def _gift_value(
    rules: Rules, state: State, w: Weights, hands: Hands, giver: int, receiver: int, treasure: int
) -> tuple[int, int]:
    """The value of each card given, and how many cards, if the giver gives all that the receiver can use."""
    giver_has, receiver_has = state.hand[giver, treasure], state.hand[receiver, treasure]
    cards = cards_to_give(rules, giver_has, receiver_has)
    value = lookup(w.gift_by_short, rules.cards_to_capture - receiver_has - cards)
    value = scaled(value, lookup(w.gift_by_team_short, rules.cards_to_capture - state.held[treasure]))
    value = scaled(value, factor_if(cards > 1, w.gift_of_several))
    value = scaled(value, factor_if(giver_has > receiver_has, w.gift_uphill))
    value = scaled(value, factor_if(receiver_has == 1, w.gift_to_lone_card))
    value += lookup(w.relief_by_room, hands.room[giver])
    value -= lookup(w.crowding_by_room, hands.room[receiver] - cards + 1)
    return value_if(cards > 0, min(max(value, 0), MAX_POINTS)), cards


@kernel
def discard_cost(rules: Rules, state: State, w: Weights, seat: int, treasure: int) -> int:
    """What it would cost the seat to discard one card of a treasure. Only a useless card costs 0."""
    short = rules.cards_to_capture - state.hand[seat, treasure]
    team_short = rules.cards_to_capture - state.held[treasure]
    cost = lookup(w.keep_by_short, short) + lookup(w.keep_by_team_short, team_short)
    cost += value_if(state.deck[treasure] == team_short, w.keep_last_chance)
    cost += state.deck[treasure] * w.keep_for_each_in_deck
    cost += value_if(size(state.shrines[treasure] & state.land) == 1, w.keep_endangered)
    cost = scaled(cost, w.keep_surplus) if team_short < 0 else cost
    return 0 if has(state.captured, treasure) or short < 0 else cost + 1


@kernel
def special_card_cost(rules: Rules, state: State, w: Weights, card: int, usual_cost: int) -> int:
    """The cost of playing a special card: its usual cost, scaled if it would come from a full hand."""
    is_full = state.hand_size[fullest_holder(state, card)] >= rules.hand_limit
    return scaled(usual_cost, w.special_in_full_hand) if is_full else usual_cost


@kernel
def helicopter_cost(rules: Rules, state: State, w: Weights) -> int:
    """What a lift must gain to be worth the card. The team needs one helicopter to win."""
    cost = w.spare_helicopter
    if state.held[p.HELICOPTER] == 1:
        cost = lookup(w.last_helicopter_by_captured, size(state.captured))
        cost = scaled(cost, w.helicopter_in_deck) if state.deck[p.HELICOPTER] else cost
    return special_card_cost(rules, state, w, p.HELICOPTER, cost)


@inlined
def _find_shrine(rules: Rules, state: State, w: Weights, goals: Goals, seat: int) -> None:
    """Aim for the nearer shrine of the uncaptured treasure of which the seat holds most cards."""
    most = 0
    for treasure in range(p.TREASURE_COUNT):
        cards = value_if(not has(state.captured, treasure), state.hand[seat, treasure])
        most = max(most, ranked(cards, treasure))
    cards, treasure = unranked(most)
    tiles = state.shrines[treasure] & state.land
    one, other = first_two(tiles | bit_if(tiles == 0, state.landing))  # the set must not be empty
    distance = rules.distance[goals.moves_diagonally, state.pawn[seat]]
    goals.shrine = other if distance[other] < distance[one] else one
    priority = lookup(w.shrine_pull_by_short, rules.cards_to_capture - cards)
    goals.shrine_priority = value_if(cards > 0, priority)


@inlined
def _find_partner(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> None:
    """Find the best receiver for each treasure, and the player who is most worth meeting.

    The messenger gives from any distance, so its gifts are no reason to meet.
    """
    goals = memory.goals
    for treasure in range(p.TREASURE_COUNT):
        goals.best_gift[treasure] = 0
    best = ranked(0, state.landing)
    for shared in members(_shared_treasures(memory.hands, seat)):
        other, treasure = divmod(shared, p.TREASURE_COUNT)
        value_out, cards_out = _gift_value(rules, state, w, memory.hands, seat, other, treasure)
        value_in, cards_in = _gift_value(rules, state, w, memory.hands, other, seat, treasure)
        priority = value_if(
            traits_of(rules, state, seat).ability != p.MESSENGER, value_out * cards_out * w.giver_pull
        )
        priority += value_if(
            traits_of(rules, state, other).ability != p.MESSENGER, value_in * cards_in * w.receiver_pull
        )
        best = max(best, ranked(min(priority // UNIT, MAX_POINTS), state.pawn[other]))
        goals.best_gift[treasure] = max(goals.best_gift[treasure], ranked(value_out, other))
    goals.partner_priority, goals.partner = unranked(best)


@kernel
def find_goals(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> None:
    """Fill `memory.goals` for the pawn in `seat`. `memory.hands` must be up to date."""
    goals = memory.goals
    goals.moves_diagonally = traits_of(rules, state, seat).ability == p.EXPLORER
    _find_shrine(rules, state, w, goals, seat)
    _find_partner(rules, state, w, memory, seat)
    goals.landing_priority = w.home_pull_by_captured[size(state.captured)]
    if state.captured == p.ALL_TREASURES and not state.held[p.HELICOPTER]:
        goals.landing_priority = w.home_pull_without_helicopter


@kernel
def tabulate_distance_factors(w: Weights, memory: Memory) -> None:
    """Fill `memory.distance_factor` with the running sum of the `detour` weights."""
    for distance in range(1, len(memory.distance_factor)):
        last_step = lookup(w.detour, distance - 1)
        memory.distance_factor[distance] = memory.distance_factor[distance - 1] + last_step


@inlined
def standing_value(rules: Rules, state: State, w: Weights, memory: Memory, seat: int, tile: int) -> int:
    """How good it is for the pawn in `seat` to stand on `tile`. `memory.goals` must be that pawn's."""
    goals, factor = memory.goals, memory.distance_factor
    distance_cost = goals.shrine_priority * factor[rules.distance[goals.moves_diagonally, goals.shrine, tile]]
    distance_cost += (
        goals.partner_priority * factor[rules.distance[goals.moves_diagonally, goals.partner, tile]]
    )
    distance_cost += (
        goals.landing_priority * factor[rules.distance[goals.moves_diagonally, state.landing, tile]]
    )
    ability = traits_of(rules, state, seat).ability
    exits = traits_of(rules, state, seat).neighbours[tile] & state.land
    in_reach = exits | bit(tile)
    value = w.room * size(exits) + w.near_discarded * size(in_reach & state.flood_discard)
    value += w.near_key_tile * size(in_reach & (memory.key_tiles.last_shrines | bit(state.landing)))
    value += value_if(has(memory.key_tiles.under_pawns & ~bit(state.pawn[seat]), tile), w.company)
    dangerous = value_if((ability != p.PILOT) & (ability != p.DIVER), state.flooded)
    value -= value_if(has(dangerous, tile), lookup(w.danger_by_exits, size(exits)))
    return value - distance_cost // UNIT


@kernel
def best_tile(
    rules: Rules, state: State, w: Weights, memory: Memory, seat: int, tiles: int
) -> tuple[int, int]:
    """The best of `tiles` to stand on, and its gain over staying. `memory.goals` must be the seat's."""
    best = ranked(NO_VALUE, 0)
    for tile in members(tiles):
        best = max(best, ranked(standing_value(rules, state, w, memory, seat, tile), tile))
    value, tile = unranked(best)
    return tile, value - standing_value(rules, state, w, memory, seat, state.pawn[seat])
