"""Greedy's evaluation, in points: of shoring up a tile, of giving or keeping a card, and of where to stand.

- Shoring up is worth what the tile's sinking would cost, times the risk that this comes soon.
- A card is worth more the nearer it brings a hand, and the team, to a capture.
- A tile is good to stand on if it is safe, and near the pawn's *goals*: a shrine (a tile on which a treasure
  is captured), a partner for a gift, and the landing.

`prepare`, `find_key_tiles`, `estimate_risks`, `summarize_hands` and `find_goals` put in memory what the other
functions read, so they must be called first. weights.py explains each weight. `value_if` and `bit_if` stand
for an `if` where a CPU would mispredict the branch.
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
from islandsim.policies.forbidden_island.greedy.memory import Hands, KeyTiles, Memory, Team
from islandsim.policies.forbidden_island.greedy.weights import MAX_POINTS, Weights
from islandsim.policies.forbidden_island.special_cards import fullest_holder
from islandsim.simulator.compiler.intrinsics import short_range
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, bit_if, first, first_n, has, members, size, without_lowest
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards
from islandsim.simulator.forbidden_island.odds import CERTAIN, CERTAIN_BITS, chance_in_group, expected_rises
from islandsim.simulator.forbidden_island.reach import active_traits, pawns_on, traits_of
from islandsim.simulator.forbidden_island.rules import MAX_DISTANCE, NO_LIMIT, Rules, Traits
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import flood_draws, treasures_needed

# Multiplying a set of treasures by this repeats it for each seat, in the layout of `Hands.collected`.
_EVERY_SEAT = sum(1 << seat * p.TREASURE_COUNT for seat in range(p.MAX_PLAYERS))
_RANGES = MAX_DISTANCE + 1  # a tile and a range are packed as `tile * _RANGES + range`
_OUT_OF_REACH = 1000  # the set size of a player who can never capture: more than any hand holds
# Factors on `risk_in_deck`, once a role has shown the top flood cards.
FATAL_RISK = 256  # this turn draws the tile's card, that loses the game, and nobody has sandbags for it
SHOWN_RISK = 80  # this turn draws its card
UNSHOWN_RISK = 52  # this turn draws other cards
WILD_GIFT_FACTOR = 24  # on a wild card's gift, since its giver could have used it too


@inlined
def first_two(tiles: int) -> tuple[int, int]:
    """The two smallest members of a set that is not empty, or its only member twice."""
    others = without_lowest(tiles)
    return first(tiles), first(others if others else tiles)


@inlined
def flies_like_pilot(traits: Traits) -> bool:
    """Whether a flight is just another move to this role: it takes one action, and flights never run out."""
    return (traits.flight_cost == 1) & (traits.flights_per_game == NO_LIMIT)


@inlined
def _gift_range(giver: Traits, receiver: Traits) -> int:
    """From how many steps away a card can go from one player to the other, by being given or taken."""
    return min(max(giver.give_range, value_if(receiver.takes_cards, receiver.give_range)), MAX_DISTANCE)


@kernel
def prepare(rules: Rules, state: State, w: Weights, memory: Memory) -> None:
    """Fill in `memory.team`, and `memory.distance_factor` with the running sum of the `detour` weights."""
    for distance in range(1, len(memory.distance_factor)):
        last_step = lookup(w.detour, distance - 1)
        memory.distance_factor[distance] = memory.distance_factor[distance - 1] + last_step
    team = memory.team
    team.risk_factor = max(UNIT + w.small_team * (3 - min(max(state.players, 2), 4)), 0)
    team.treasure_draws = team.peeks = team.with_shortcuts = 0
    for seat in short_range(state.players):
        traits = traits_of(rules, state, seat)
        team.treasure_draws += traits.treasure_draws
        team.peeks |= traits.flood_peek
        team.with_shortcuts |= bit_if(traits.carries > 0 or not flies_like_pilot(traits), seat)
        for other in short_range(state.players):
            team.gift_range[seat, other] = _gift_range(traits, traits_of(rules, state, other))


@inlined
def _progress(rules: Rules, state: State) -> int:
    """How many treasures a team would have captured, in the printed game, if it needed as many more."""
    return p.TREASURE_COUNT - treasures_needed(rules, state)


@kernel
def _likeliest_treasures(state: State, count: int) -> int:
    """The `count` wanted treasures of which the team holds most cards, and then has most shrines left."""
    chosen = 0
    for _ in range(count):
        best = 0
        for treasure in members(state.wanted & ~chosen):
            shrines = size(state.shrines[treasure] & state.land)
            best = max(best, ranked(state.held[treasure] * p.SHRINES_PER_TREASURE + shrines, treasure))
        chosen |= bit(unranked(best)[1])
    return chosen


@kernel
def find_key_tiles(rules: Rules, state: State, key_tiles: KeyTiles) -> None:
    """Fill in the sets of tiles that cost more than others to lose."""
    needed = treasures_needed(rules, state)
    defended = _likeliest_treasures(state, needed) if size(state.wanted) > needed else state.wanted
    shrines = beside = last = beside_last = both_flooded = without_set = 0
    for treasure in range(p.TREASURE_COUNT):
        pair = state.shrines[treasure]
        left = value_if(has(defended, treasure), pair & state.land)
        one, other = first(pair), first(without_lowest(pair))
        around = value_if(has(left, one), rules.adjacent[one])
        around |= value_if(has(left, other), rules.adjacent[other])
        shrines |= left
        without_set |= value_if(state.held[treasure] < rules.cards_to_capture, left)
        beside |= around
        last |= left if size(left) == 1 else 0
        beside_last |= around if size(left) == 1 else 0
        both_flooded |= pair if left & state.flooded == pair else 0
    key_tiles.shrines, key_tiles.beside_shrines = shrines, beside
    key_tiles.last_shrines, key_tiles.beside_last_shrines = last, beside_last
    key_tiles.shrines_without_set = without_set
    key_tiles.shrines_with_flooded_twin = both_flooded
    key_tiles.shrines_with_dry_twin = shrines & ~last & ~both_flooded
    key_tiles.beside_landing = rules.adjacent[state.landing] & state.land
    key_tiles.landing_entrances = max(size(key_tiles.beside_landing) - 1, 0)
    under_pawns = 0
    for seat in short_range(state.players):
        under_pawns |= bit(state.pawn[seat])
    key_tiles.under_pawns = under_pawns


@inlined
def _group_risk(w: Weights, group: int, cards_above: int, turn_draws: int, round_draws: int) -> int:
    """The risk for a shuffled group of flood cards that lies under some others."""
    this_turn = w.risk_this_turn * chance_in_group(group, turn_draws - cards_above)
    this_round = w.risk_this_round * chance_in_group(group, round_draws - cards_above)
    return w.risk_in_deck + ((this_turn + this_round) >> CERTAIN_BITS)


@inlined
def fatal_tiles(state: State, key_tiles: KeyTiles) -> int:
    """The tiles whose sinking would lose the game, or a treasure that the team counts on."""
    return bit(state.landing) | key_tiles.last_shrines


@kernel
def _use_shown_cards(state: State, w: Weights, memory: Memory, draws: int) -> None:
    """If any of the turn's flood cards are known, make the two groups the fatal ones, and the rest."""
    shown = 0
    for index in range(state.flood_groups - 1, max(state.flood_groups - draws, 0) - 1, -1):
        if size(state.flood_deck[index]) > 1:
            break
        shown |= state.flood_deck[index]
    if shown:
        risks = memory.risks
        fatal = 0 if state.held[p.SANDBAGS] else shown & fatal_tiles(state, memory.key_tiles)
        risks.top_group, risks.top_risk = fatal, scaled(w.risk_in_deck, FATAL_RISK)
        risks.second_group, risks.second_risk = shown & ~fatal, scaled(w.risk_in_deck, SHOWN_RISK)
        risks.deck_risk = scaled(w.risk_in_deck, factor_if(size(shown) == draws, UNSHOWN_RISK))


@kernel
def estimate_risks(rules: Rules, state: State, w: Weights, memory: Memory) -> None:
    """Fill in the risks for the top two groups of the flood deck, and for its discard pile.

    `memory.key_tiles` must be up to date.
    """
    risks = memory.risks
    draws, round_draws = flood_draws(rules, state), rules.flood_cards[state.water_level] * state.players
    risks.deck_risk = w.risk_in_deck
    risks.top_group = next_flood_cards(state)
    risks.top_risk = _group_risk(w, risks.top_group, 0, draws, round_draws)
    below_top = state.flood_deck[max(state.flood_groups - 2, 0)]
    risks.second_group = below_top if state.flood_groups > 1 else state.flood_discard
    risks.second_risk = _group_risk(w, risks.second_group, size(risks.top_group), draws, round_draws)
    rise_now = min(CERTAIN, expected_rises(state, active_traits(rules, state).treasure_draws))
    rise_later = min(CERTAIN, expected_rises(state, memory.team.treasure_draws))
    soon = w.risk_after_rise * rise_now * chance_in_group(state.flood_discard, draws) >> CERTAIN_BITS
    risks.discard_risk = w.risk_in_discard + ((soon + w.risk_after_later_rise * rise_later) >> CERTAIN_BITS)
    if memory.team.peeks:
        _use_shown_cards(state, w, memory, draws)


@inlined
def sinking_cost(rules: Rules, state: State, w: Weights, key_tiles: KeyTiles, tile: int) -> int:
    """What it would cost to lose a flooded tile."""
    return (
        w.tile_by_neighbours[size(rules.adjacent[tile] & state.land)]
        + value_if(tile == state.landing, w.landing)
        + value_if(has(key_tiles.beside_landing, tile), w.beside_landing[key_tiles.landing_entrances])
        + value_if(has(key_tiles.last_shrines, tile), w.last_shrine)
        + value_if(has(key_tiles.shrines_with_flooded_twin, tile), w.shrine_with_flooded_twin)
        + value_if(has(key_tiles.shrines_with_dry_twin, tile), w.shrine_with_dry_twin)
        + value_if(has(key_tiles.beside_last_shrines, tile), w.beside_last_shrine)
        + value_if(has(key_tiles.beside_shrines, tile), w.beside_shrine)
        + value_if(has(key_tiles.shrines_without_set, tile), w.shrine_without_set)
        + value_if(has(key_tiles.under_pawns, tile), w.under_pawn)
    )


@inlined
def shoring_value(rules: Rules, state: State, w: Weights, memory: Memory, tile: int) -> int:
    """The value of shoring up a flooded tile: the cost of losing it, times its risk."""
    risks = memory.risks
    risk = risks.deck_risk + value_if(has(risks.top_group, tile), risks.top_risk - risks.deck_risk)
    risk += value_if(has(risks.second_group, tile), risks.second_risk - risks.deck_risk)
    risk += value_if(has(state.flood_discard, tile), risks.discard_risk - risks.deck_risk)
    risk = scaled(max(risk, 0), memory.team.risk_factor)
    return scaled(sinking_cost(rules, state, w, memory.key_tiles, tile), risk)


@inlined
def is_useless(rules: Rules, state: State, card: int) -> bool:
    """Whether one of the designer's own cards is blank, or is wild when no treasure is wanted."""
    return rules.effect[card] == p.BLANK or (rules.effect[card] == p.WILD and not state.wanted)


@kernel
def _count_useless_own_cards(rules: Rules, state: State, hands: Hands) -> None:
    for card in members(state.own_cards):
        for seat in short_range(state.players if is_useless(rules, state, card) else 0):
            hands.room[seat] += state.hand[seat, card]


@kernel
def summarize_hands(rules: Rules, state: State, hands: Hands) -> None:
    """Fill in who collects which treasures, and how much room each hand has."""
    collected, smallest, largest = 0, _OUT_OF_REACH, 1
    for seat in short_range(state.players):
        room = state.hand_limit[seat] - state.hand_size[seat]
        for treasure in range(p.TREASURE_COUNT):
            cards = state.hand[seat, treasure]
            room += 0 if has(state.wanted, treasure) else cards
            collected |= bit_if(cards > 0, seat * p.TREASURE_COUNT + treasure)
        hands.room[seat] = room
        set_size = state.set_size[seat]
        hands.set_size[seat] = set_size if set_size <= state.hand_limit[seat] else _OUT_OF_REACH
        smallest, largest = min(smallest, hands.set_size[seat]), max(largest, hands.set_size[seat])
    for seat in short_range(state.players if smallest < largest else 0):
        collected |= value_if(hands.set_size[seat] < largest, p.ALL_TREASURES << seat * p.TREASURE_COUNT)
    hands.collected = collected & (state.wanted * _EVERY_SEAT)
    if state.own_cards:
        _count_useless_own_cards(rules, state, hands)


@inlined
def collected_treasures(hands: Hands, seat: int) -> int:
    """The set of treasures that the seat collects."""
    return (hands.collected >> (seat * p.TREASURE_COUNT)) & p.ALL_TREASURES


@inlined
def _shared_treasures(hands: Hands, seat: int) -> int:
    """The members of `hands.collected` in which another seat collects a treasure that this seat does too."""
    other_seats = _EVERY_SEAT ^ bit(seat * p.TREASURE_COUNT)
    return hands.collected & (collected_treasures(hands, seat) * other_seats)


@inlined
def short_by(state: State, hands: Hands, seat: int, treasure: int) -> int:
    """How many more cards the seat needs to capture a treasure. It is 0 or less if the seat has enough."""
    return hands.set_size[seat] - state.hand[seat, treasure]


@inlined
def cards_to_give(state: State, hands: Hands, giver: int, receiver: int, treasure: int) -> int:
    """How many of the giver's cards of one treasure the receiver can use: 0 if either can capture it."""
    receiver_short = short_by(state, hands, receiver, treasure)
    cards = min(state.hand[giver, treasure], receiver_short)
    return value_if(min(short_by(state, hands, giver, treasure), receiver_short) > 0, cards)


@inlined
def _room_value(w: Weights, hands: Hands, giver: int, receiver: int, cards: int) -> int:
    """What a gift gains by the room that it makes in one hand, less what it costs by filling the other."""
    relief = lookup(w.relief_by_room, hands.room[giver])
    return relief - lookup(w.crowding_by_room, hands.room[receiver] - cards + 1)


@inlined
def gift_value(
    rules: Rules, state: State, w: Weights, hands: Hands, giver: int, receiver: int, treasure: int
) -> tuple[int, int]:
    """The value of each card given, and how many cards, if the giver gives all that the receiver can use."""
    short = short_by(state, hands, receiver, treasure)
    cards = cards_to_give(state, hands, giver, receiver, treasure)
    value = lookup(w.gift_by_short, short - cards)
    value = scaled(value, lookup(w.gift_by_team_short, hands.set_size[receiver] - state.held[treasure]))
    value = scaled(value, factor_if(cards > 1, w.gift_of_several))
    value = scaled(value, factor_if(short_by(state, hands, giver, treasure) < short, w.gift_uphill))
    value = scaled(value, factor_if(short >= rules.cards_to_capture - 1, w.gift_to_lone_card))
    value += _room_value(w, hands, giver, receiver, cards)
    return value_if(cards > 0, min(max(value, 0), MAX_POINTS)), cards


@inlined
def _least_short_by(state: State, hands: Hands, seat: int) -> int:
    """How many more cards the seat needs for the wanted treasure that it is nearest to capturing."""
    least = _OUT_OF_REACH
    for treasure in members(state.wanted):
        least = min(least, short_by(state, hands, seat, treasure))
    return least


@kernel
def wild_gift_value(
    rules: Rules, state: State, w: Weights, hands: Hands, giver: int, receiver: int, card: int
) -> int:
    """The value of giving a wild card. It is 0 unless it completes the receiver's set, and no other."""
    worth = rules.effect_size[card]
    giver_needs_it = -worth < _least_short_by(state, hands, giver) <= 0
    if (
        not state.hand[giver, card]
        or giver_needs_it
        or not 0 < _least_short_by(state, hands, receiver) <= worth
    ):
        return 0
    value = scaled(w.gift_by_short[0], w.gift_by_team_short[0]) + _room_value(w, hands, giver, receiver, 1)
    return min(max(scaled(value, WILD_GIFT_FACTOR), 0), MAX_POINTS)


@inlined
def smallest_set(state: State) -> int:
    """The fewest treasure cards with which any player could capture."""
    smallest = _OUT_OF_REACH
    for seat in short_range(state.players):
        smallest = min(smallest, state.set_size[seat])
    return smallest


@inlined
def discard_cost(rules: Rules, state: State, w: Weights, seat: int, treasure: int, team_set: int) -> int:
    """What it would cost the seat to discard one card of a treasure. Only a useless card costs 0.

    `team_set` is the `smallest_set`. A card is not a surplus one just because a wild card could replace it.
    """
    cards, full_set = state.hand[seat, treasure], traits_of(rules, state, seat).cards_to_capture
    team_short = team_set - state.held[treasure]
    cost = lookup(w.keep_by_short, state.set_size[seat] - cards) + lookup(w.keep_by_team_short, team_short)
    cost += value_if(state.deck[treasure] == team_short, w.keep_last_chance)
    cost += state.deck[treasure] * w.keep_for_each_in_deck
    cost += value_if(size(state.shrines[treasure] & state.land) == 1, w.keep_endangered)
    cost = scaled(cost, factor_if(state.held[treasure] > full_set, w.keep_surplus))
    return value_if(has(state.wanted, treasure) & (cards <= full_set), cost + 1)


@kernel
def special_card_cost(state: State, w: Weights, card: int, usual_cost: int) -> int:
    """The cost of playing a special card: its usual cost, scaled if it would come from a full hand."""
    holder = fullest_holder(state, card)
    is_full = state.hand_size[holder] >= state.hand_limit[holder]
    return scaled(usual_cost, w.special_in_full_hand) if is_full else usual_cost


@kernel
def helicopter_cost(rules: Rules, state: State, w: Weights) -> int:
    """What a lift must gain to be worth the card. The team needs one helicopter to win."""
    cost = w.spare_helicopter
    if state.held[p.HELICOPTER] == 1:
        if not rules.deck[p.HELICOPTER]:  # it was a reward, and would never be drawn again
            return MAX_POINTS
        cost = lookup(w.last_helicopter_by_captured, _progress(rules, state))
        cost = scaled(cost, w.helicopter_in_deck) if state.deck[p.HELICOPTER] else cost
    return special_card_cost(state, w, p.HELICOPTER, cost)


@inlined
def _find_shrine(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> None:
    """Aim for the nearer shrine of the collected treasure of which the seat holds most cards."""
    goals, collected = memory.goals, collected_treasures(memory.hands, seat)
    most = 0
    for treasure in range(p.TREASURE_COUNT):
        most = max(most, ranked(value_if(has(collected, treasure), state.hand[seat, treasure] + 1), treasure))
    treasure = unranked(most)[1]
    tiles = state.shrines[treasure] & state.land
    one, other = first_two(tiles | bit_if(tiles == 0, state.landing))  # the set must not be empty
    distance = rules.distance[goals.moves_diagonally, state.pawn[seat]]
    goals.shrine = other if distance[other] < distance[one] else one
    priority = lookup(w.shrine_pull_by_short, short_by(state, memory.hands, seat, treasure))
    goals.shrine_priority = value_if(collected, priority)


@inlined
def _meeting(state: State, w: Weights, team: Team, seat: int, other: int, to_give: int, to_get: int) -> int:
    """The priority of meeting a player for gifts of these values, ranked with that player's tile and range.

    A gift that can be made from any distance is no reason to meet.
    """
    range_out, range_in = team.gift_range[seat, other], team.gift_range[other, seat]
    pull_out = value_if(range_out < MAX_DISTANCE, to_give * w.giver_pull)
    pull_in = value_if(range_in < MAX_DISTANCE, to_get * w.receiver_pull)
    place = state.pawn[other] * _RANGES + (range_out if pull_out > pull_in else range_in)
    return ranked(min((pull_out + pull_in) // UNIT, MAX_POINTS), place)


@kernel
def _best_meeting_for_wild(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> int:
    """The best `_meeting` for the gift of a wild card, to or from the seat."""
    best = 0
    for card in members(state.own_cards & rules.wild_cards):
        for other in members(first_n(state.players) & ~bit(seat)):
            to_give = wild_gift_value(rules, state, w, memory.hands, seat, other, card)
            to_get = wild_gift_value(rules, state, w, memory.hands, other, seat, card)
            best = max(best, _meeting(state, w, memory.team, seat, other, to_give, to_get))
    return best


@inlined
def _find_partner(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> None:
    """Find the best receiver for each treasure, and the player who is most worth meeting."""
    goals = memory.goals
    for treasure in range(p.TREASURE_COUNT):
        goals.best_gift[treasure] = 0
    best = ranked(0, state.landing * _RANGES)
    for shared in members(_shared_treasures(memory.hands, seat)):
        other, treasure = divmod(shared, p.TREASURE_COUNT)
        value_out, cards_out = gift_value(rules, state, w, memory.hands, seat, other, treasure)
        value_in, cards_in = gift_value(rules, state, w, memory.hands, other, seat, treasure)
        best = max(
            best, _meeting(state, w, memory.team, seat, other, value_out * cards_out, value_in * cards_in)
        )
        goals.best_gift[treasure] = max(goals.best_gift[treasure], ranked(value_out, other))
    if state.own_cards & rules.wild_cards:
        best = max(best, _best_meeting_for_wild(rules, state, w, memory, seat))
    goals.partner_priority, place = unranked(best)
    goals.partner, goals.partner_range = divmod(place, _RANGES)


@kernel
def find_goals(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> None:
    """Fill `memory.goals` for the pawn in `seat`. The key tiles and the hands must be up to date."""
    goals, traits = memory.goals, traits_of(rules, state, seat)
    goals.moves_diagonally = traits.diagonals
    goals.dangerous = value_if(traits.swims == p.TO_ADJACENT, state.flooded)
    goals.company = memory.key_tiles.under_pawns & ~bit(state.pawn[seat])
    goals.to_guard = fatal_tiles(state, memory.key_tiles)
    _find_shrine(rules, state, w, memory, seat)
    _find_partner(rules, state, w, memory, seat)
    goals.landing_priority = w.home_pull_by_captured[_progress(rules, state)]
    if not state.wanted and not state.held[p.HELICOPTER]:
        goals.landing_priority = w.home_pull_without_helicopter


@inlined
def standing_value(rules: Rules, state: State, w: Weights, memory: Memory, traits: Traits, tile: int) -> int:
    """How good it is for a pawn with these traits to stand on `tile`. `memory.goals` must be that pawn's."""
    goals, factor = memory.goals, memory.distance_factor
    distance = rules.distance[goals.moves_diagonally, tile]
    distance_cost = goals.shrine_priority * factor[distance[goals.shrine]]
    distance_cost += goals.partner_priority * factor[max(-goals.partner_range + distance[goals.partner], 0)]
    distance_cost += goals.landing_priority * factor[distance[state.landing]]
    exits, in_reach = size(traits.neighbours[tile] & state.land), traits.shore_reach[tile]
    value = w.room * exits + w.near_discarded * size(in_reach & state.flood_discard)
    value += w.near_key_tile * size(in_reach & goals.to_guard)
    value += value_if(has(goals.company, tile), w.company)
    value -= value_if(has(goals.dangerous, tile), lookup(w.danger_by_exits, exits))
    return value - distance_cost // UNIT


@kernel
def best_tile(
    rules: Rules, state: State, w: Weights, memory: Memory, seat: int, tiles: int
) -> tuple[int, int]:
    """The best of `tiles` to stand on, and its gain over staying. `memory.goals` must be the seat's."""
    traits = traits_of(rules, state, seat)
    best = ranked(NO_VALUE, 0)
    for tile in members(tiles):
        best = max(best, ranked(standing_value(rules, state, w, memory, traits, tile), tile))
    value, tile = unranked(best)
    return tile, value - standing_value(rules, state, w, memory, traits, state.pawn[seat])


@kernel
def gain_from_moving(
    rules: Rules, state: State, w: Weights, memory: Memory, seat: int, tile: int, companion: int
) -> int:
    """What a pawn gains by going to `tile`, while the pawn in the seat `companion` comes along or swaps.

    The two stay as far apart as they were, so neither is the other's goal. It overwrites `memory.goals`.
    """
    find_goals(rules, state, w, memory, seat)
    if memory.goals.partner == state.pawn[companion]:
        memory.goals.partner_priority = 0
    return best_tile(rules, state, w, memory, seat, bit(tile))[1]


@kernel
def willing_passengers(
    rules: Rules, state: State, w: Weights, memory: Memory, seat: int, tile: int, most: int
) -> tuple[int, int]:
    """Up to `most` of the pawns with the seat's own that gain by going to `tile` with it, and their gain.

    It overwrites `memory.goals`.
    """
    passengers = total = 0
    for _ in range(most):
        best = 0
        for other in members(pawns_on(state, state.pawn[seat]) & ~bit(seat) & ~passengers):
            best = max(best, ranked(gain_from_moving(rules, state, w, memory, other, tile, seat), other))
        gain, other = unranked(best)
        if not gain:
            break
        passengers |= bit(other)
        total += gain
    return passengers, total
