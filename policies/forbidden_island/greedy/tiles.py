"""What shoring up a tile is worth: what its sinking would cost, times how soon that may come."""

from islandsim.policies.arithmetic import pick, scaled
from islandsim.policies.forbidden_island.greedy.memory import Prices
from islandsim.policies.forbidden_island.greedy.weights import Weights
from islandsim.simulator.bits import first, has, only, rest, size
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards
from islandsim.simulator.forbidden_island.odds import CERTAIN, CERTAIN_BITS, chance_in_group, expected_rises
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel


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
