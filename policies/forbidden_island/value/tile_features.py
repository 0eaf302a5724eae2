"""The features that no card in a hand and no pawn bears on: the rules, the clock, and the tiles."""

from islandsim.policies.arithmetic import pick
from islandsim.policies.forbidden_island.value import features as f
from islandsim.policies.forbidden_island.value.distances import parts_around
from islandsim.policies.forbidden_island.value.features import feature
from islandsim.policies.forbidden_island.value.network import Network, add
from islandsim.policies.forbidden_island.value.outlook import Outlook, key_tiles, pile_of, stake_of
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.simd import Vector
from islandsim.simulator.core.bits import first, has, only, rest, size
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

MANY_WAYS = 3  # to a tile; more count alike


@inlined
def _add_rules(total: Vector, net: Network, rules: Rules, players: int) -> Vector:
    deck, need = rules.deck, rules.cards_to_capture
    pace = rules.actions_per_turn - 2, rules.treasure_draws - 1, rules.helicopter_rescue
    total = add(total, net, feature(f.CONSTANT, (0,)))
    total = add(total, net, feature(f.PACE, pace))
    total = add(total, net, feature(f.SLACK, (rules.hand_limit - need, deck[0] - need)))
    total = add(total, net, feature(f.SET_SIZE, (need - 3,)))
    total = add(total, net, feature(f.RISE_CARDS, (deck[p.WATERS_RISE] - 2, players)))
    return add(total, net, feature(f.SPECIAL_CARDS, (deck[p.HELICOPTER] - 2, deck[p.SANDBAGS])))


@inlined
def _more_draws(rules: Rules, state: State, rises: int) -> int:
    return (
        pick(rules.flood_cards, min(state.water_level + rises, rules.top_level))
        - rules.flood_cards[state.water_level]
    )


@kernel
def add_clock(total: Vector, net: Network, rules: Rules, state: State, outlook: Outlook) -> Vector:
    players, captured = state.players - p.MIN_PLAYERS, size(state.captured)
    levels_left = rules.top_level - state.water_level if rules.skull_loses else p.MAX_LEVELS
    draws = rules.flood_cards[state.water_level] - 2
    meter = draws, _more_draws(rules, state, 1), _more_draws(rules, state, 2), _more_draws(rules, state, 3)
    total = _add_rules(total, net, rules, players)
    total = add(total, net, feature(f.PROGRESS, (players, levels_left, captured)))
    total = add(total, net, feature(f.METER, meter))
    total = add(total, net, feature(f.LAND, (draws, size(state.land) >> 1, captured >= p.TREASURE_COUNT - 1)))
    total = add(total, net, feature(f.RISES, (state.deck[p.WATERS_RISE], state.deck_size >> 1, levels_left)))
    total = add(total, net, feature(f.MOMENT, (outlook.moment, players)))
    total = add(total, net, feature(f.FLOOD_DECK, (size(outlook.top_group), outlook.draws)))
    total = add(total, net, feature(f.FLOOD_PILE, (size(state.flood_discard), outlook.rise_risk)))
    for seat in range(state.players):
        total = add(total, net, feature(f.ROLE, (state.ability[seat], outlook.order[seat], players)))
    return add(total, net, feature(f.WAYS_HOME, (size(rules.adjacent[state.landing] & state.land), captured)))


@inlined
def _ways_if_beside(rules: Rules, state: State, tile: int, goals: int) -> int:
    """0 unless the tile is beside one of `goals`; else how many ways lead to that one, with this."""
    beside = rules.adjacent[tile] & goals
    ways = size(rules.adjacent[first(beside | only(p.MAX_TILES - 1))] & state.land)
    return min(ways, MANY_WAYS) * (beside != 0)


@inlined
def add_passage(
    total: Vector, net: Network, rules: Rules, state: State, outlook: Outlook, tile: int, shrines: int
) -> Vector:
    """A flooded tile as a way to somewhere."""
    distances, threat = outlook.distances, outlook.threat[pile_of(state, outlook, tile)]
    beyond = 0
    for treasure in range(p.TREASURE_COUNT):
        beyond += has(distances.ways_home[treasure], tile) & ~has(state.captured, treasure)
    sides, is_bridge = size(rules.adjacent[tile] & state.land), parts_around(rules, state, tile) > 1
    total = add(
        total, net, feature(f.SITE, (threat, distances.distance[state.landing, tile], sides, is_bridge))
    )
    to_landing, to_shrine = (
        _ways_if_beside(rules, state, tile, only(state.landing)),
        _ways_if_beside(rules, state, tile, shrines),
    )
    return add(total, net, feature(f.GATE, (threat, to_landing, to_shrine, beyond)))


@inlined
def add_stake(total: Vector, net: Network, state: State, outlook: Outlook, tile: int, stake: int) -> Vector:
    risk = outlook.risk[pile_of(state, outlook, tile)]
    return add(total, net, feature(f.STAKE, (stake, has(state.flooded, tile), risk, state.held[p.SANDBAGS])))


@kernel
def add_tiles(
    total: Vector, net: Network, rules: Rules, state: State, outlook: Outlook, tiles: int
) -> Vector:
    """Those of `tiles` that are flooded, or whose loss would cost a treasure or the landing."""
    keys = key_tiles(state)
    flooded, staked = tiles & state.flooded, tiles & (state.flooded | keys[0] | only(state.landing))
    while staked:
        total = add_stake(total, net, state, outlook, first(staked), stake_of(state, keys, first(staked)))
        staked = rest(staked)
    while flooded:
        total = add_passage(total, net, rules, state, outlook, first(flooded), keys[0])
        flooded = rest(flooded)
    return total
