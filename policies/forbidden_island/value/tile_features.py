"""The value network's features of the island: the settings, how far the game has gone, and the tiles.

None depends on a treasure card in a hand, or on where a pawn stands. Each `add_*` function returns the
accumulator with some features added. `features` describes their axes.
"""

from islandsim.policies.arithmetic import lookup
from islandsim.policies.forbidden_island.value import features as f
from islandsim.policies.forbidden_island.value.context import (
    LAST_FLOOD_CARD,
    Context,
    importance_of,
    levels_left,
    needed_shrines,
    pile_of,
    progress_of,
    spare_treasures,
)
from islandsim.policies.forbidden_island.value.distances import is_bridge
from islandsim.policies.forbidden_island.value.features import feature
from islandsim.policies.forbidden_island.value.network import Accumulator, Network, add
from islandsim.policies.forbidden_island.value.variant_features import add_other_game, add_traits
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, first, has, members, size
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import traits_of
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

_MANY_ENTRANCES = 3  # a tile with more neighbours counts as having this many


@inlined
def _add_settings(acc: Accumulator, net: Network, rules: Rules, players: int) -> Accumulator:
    """Add the features of the rules. The subtractions make each axis start at 0: see `features`."""
    deck = rules.deck
    set_size = rules.cards_to_capture
    turn_rules = rules.actions_per_turn - 2, rules.treasure_draws - 1, rules.helicopter_rescue
    acc = add(acc, net, feature(f.BIAS, (0,)))
    acc = add(acc, net, feature(f.TURN_RULES, turn_rules))
    acc = add(acc, net, feature(f.SPARE_CARDS, (rules.hand_limit - set_size, deck[0] - set_size)))
    acc = add(acc, net, feature(f.SET_SIZE, (set_size - 3,)))
    acc = add(acc, net, feature(f.RISE_CARDS, (deck[p.WATERS_RISE] - 2, players)))
    return add(acc, net, feature(f.SPECIAL_CARDS, (deck[p.HELICOPTER] - 2, deck[p.SANDBAGS])))


@inlined
def _more_draws(rules: Rules, state: State, rises: int) -> int:
    """How many more flood cards a turn would draw after the water has risen `rises` times."""
    level = min(state.water_level + rises, rules.top_level)
    return lookup(rules.flood_cards, level) - rules.flood_cards[state.water_level]


@kernel
def add_progress(acc: Accumulator, net: Network, rules: Rules, state: State, context: Context) -> Accumulator:
    """Add the features of the game as a whole: the settings, the roles, the water meter and the decks."""
    players = state.players - f.FEWEST_PLAYERS
    captured = progress_of(rules, state)
    draws = rules.flood_cards[state.water_level] - 2
    meter = draws, _more_draws(rules, state, 1), _more_draws(rules, state, 2), _more_draws(rules, state, 3)
    land = draws, size(state.land) >> 1, captured >= p.TREASURE_COUNT - 1
    rises = state.deck[p.WATERS_RISE], state.deck_size >> 1, levels_left(rules, state)
    acc = _add_settings(acc, net, rules, players)
    acc = add(acc, net, feature(f.PROGRESS, (players, levels_left(rules, state), captured)))
    acc = add(acc, net, feature(f.WATER_METER, meter))
    acc = add(acc, net, feature(f.LAND_LEFT, land))
    acc = add(acc, net, feature(f.RISES_IN_DECK, rises))
    acc = add(acc, net, feature(f.TURN_STAGE, (context.stage, players)))
    acc = add(acc, net, feature(f.FLOOD_DECK, (size(context.top_group), context.draws)))
    acc = add(acc, net, feature(f.FLOOD_DISCARDS, (size(state.flood_discard), context.rise_risk)))
    for seat in range(state.players):
        traits = traits_of(rules, state, seat)
        acc = add(acc, net, feature(f.ROLE, (traits.ability, context.order[seat], players)))
        if traits.differing:
            acc = add_traits(acc, net, rules, state, context, seat)
    if context.is_other_game:
        acc = add_other_game(acc, net, rules, state, context)
    landing_neighbours = size(rules.adjacent[state.landing] & state.land)
    return add(acc, net, feature(f.LANDING_ACCESS, (landing_neighbours, captured)))


@inlined
def _entrances(rules: Rules, state: State, tile: int, key_tiles: int) -> int:
    """How many neighbours the first of `key_tiles` beside `tile` has left, or 0 if none is beside it."""
    beside = rules.adjacent[tile] & key_tiles
    key_tile = first(beside | bit(p.MAX_TILES - 1))  # a valid index even if there is none, to save a branch
    entrances = min(size(rules.adjacent[key_tile] & state.land), _MANY_ENTRANCES)
    return entrances if beside else 0


@kernel
def _locate(rules: Rules, state: State, context: Context, tiles: int) -> None:
    """Give each of `tiles` its entry in `context.locations`."""
    locations, distances = context.locations, context.distances
    shrines = needed_shrines(state)[0]
    locations.tiles |= tiles
    for tile in members(tiles):
        paths = 0
        for treasure in range(p.TREASURE_COUNT):
            paths += has(distances.treasure_paths[treasure], tile) & has(state.wanted, treasure)
        sides = size(rules.adjacent[tile] & state.land)
        location = 0, distances.steps[state.landing, tile], sides, is_bridge(rules, state, tile)
        to_landing = _entrances(rules, state, tile, bit(state.landing))
        as_path = 0, to_landing, _entrances(rules, state, tile, shrines), paths
        locations.location[tile] = feature(f.TILE_LOCATION, location) - f.TILE_LOCATION[0]
        locations.as_path[tile] = feature(f.TILE_AS_PATH, as_path) - f.TILE_AS_PATH[0]


@inlined
def add_locations(
    acc: Accumulator, net: Network, rules: Rules, state: State, context: Context, tiles: int
) -> Accumulator:
    """Add the features of where each of some flooded tiles lies, and of what it leads to."""
    locations = context.locations
    if locations.land != state.land or locations.wanted != state.wanted:
        locations.land, locations.wanted, locations.tiles = state.land, state.wanted, 0
    if tiles & ~locations.tiles:
        _locate(rules, state, context, tiles & ~locations.tiles)
    for tile in members(tiles):
        threat = context.threat[pile_of(state, context, tile)], 0, 0, 0
        acc = add(acc, net, feature(f.TILE_LOCATION, threat) + locations.location[tile])
        acc = add(acc, net, feature(f.TILE_AS_PATH, threat) + locations.as_path[tile])
    return acc


@inlined
def add_danger(
    acc: Accumulator, net: Network, rules: Rules, state: State, context: Context, tile: int, importance: int
) -> Accumulator:
    """Add the feature of how soon a tile may sink, and of what that would cost."""
    pile, flooded = pile_of(state, context, tile), has(state.flooded, tile)
    if context.is_other_game:
        other = context.table, spare_treasures(rules, state), importance, flooded, context.threat[pile]
        acc = add(acc, net, feature(f.OTHER_DANGER, other))
    if context.is_top_seen:
        acc = add(
            acc, net, feature(f.SEEN_DANGER, (importance, flooded, pile, context.stage >= LAST_FLOOD_CARD))
        )
    danger = importance, flooded, context.risk[pile], state.held[p.SANDBAGS]
    return add(acc, net, feature(f.TILE_DANGER, danger))


@kernel
def add_dangers(
    acc: Accumulator, net: Network, rules: Rules, state: State, context: Context, tiles: int
) -> Accumulator:
    """Add the danger of those of `tiles` that are flooded, a needed shrine, or the landing."""
    shrines = needed_shrines(state)
    for tile in members(tiles & (state.flooded | shrines[0] | bit(state.landing))):
        acc = add_danger(acc, net, rules, state, context, tile, importance_of(state, shrines, tile))
    return acc
