"""The settings as one record of numbers and tables, which is what the kernels read."""

from itertools import count, takewhile

import numpy as np

from islandsim.simulator.compiler.records import Bytes, Ints, Record, array
from islandsim.simulator.forbidden_island.layouts import DIAGONALS, DIRECTIONS, Spot, spots
from islandsim.simulator.forbidden_island.pieces import (
    CARD_KINDS,
    MAX_LEVELS,
    MAX_TILES,
    NO_ABILITY,
    ROLE_COUNT,
    ROLES,
)
from islandsim.simulator.forbidden_island.settings import Settings

FAR = 15


class Rules(Record):
    """Settings as numbers and tables. Changing them never recompiles."""

    actions_per_turn: int
    hand_limit: int
    starting_hand: int
    treasure_draws: int
    cards_to_capture: int
    initial_floods: int
    skull_loses: int
    max_turns: int
    helicopter_rescue: int
    engineer_tiles: int
    navigator_steps: int
    pilot_flights: int
    tile_count: int
    diver_turns: int
    navigated_diver_dives: int
    limit_after_draws: int
    reshuffle_when_empty: int
    top_level: int
    island: int  # every tile
    deck: Ints = array(CARD_KINDS)
    ability: Ints = array(ROLE_COUNT)  # the role itself, or NO_ABILITY
    flood_cards: Ints = array(MAX_LEVELS + 2)  # by water level, from 0 to the skull
    adjacent: Ints = array(MAX_TILES)
    surrounding: Ints = array(MAX_TILES)  # adjacent or diagonal
    line: Ints = array(MAX_TILES, len(DIRECTIONS))  # the tiles in each direction, as far as the sea
    # Steps between two tiles of the whole island, up to FAR: by sides alone [0], or diagonally too [1].
    distance: Bytes = array(2, MAX_TILES, MAX_TILES, of=np.uint8)


def _tile_set(places: list[Spot], wanted: list[Spot]) -> int:
    return sum(1 << places.index(spot) for spot in wanted if spot in places)


def _straight_on(places: list[Spot], start: Spot, direction: Spot) -> list[Spot]:
    ahead = ((start[0] + direction[0] * steps, start[1] + direction[1] * steps) for steps in count(1))
    return list(takewhile(places.__contains__, ahead))


def _fill_geometry(rules: Rules, places: list[Spot]) -> None:
    rules.island = (1 << len(places)) - 1
    for tile, (row, column) in enumerate(places):
        sides = [(row + down, column + right) for down, right in DIRECTIONS]
        corners = [(row + down, column + right) for down, right in DIAGONALS]
        rules.adjacent[tile] = _tile_set(places, sides)
        rules.surrounding[tile] = _tile_set(places, sides + corners)
        rules.line[tile] = [_tile_set(places, _straight_on(places, (row, column), way)) for way in DIRECTIONS]


def _distances(neighbours: Ints) -> Ints:
    linked = neighbours[:, None] >> np.arange(MAX_TILES) & 1
    reached = np.eye(MAX_TILES, dtype=np.int64)
    steps = np.zeros_like(reached)
    for _ in range(FAR):
        steps += 1 - reached
        reached = np.sign(reached + reached @ linked)
    return steps


def build_rules(settings: Settings) -> Rules:
    rules = Rules.blank()
    for name in Rules.__annotations__:
        if name in Settings.model_fields:
            setattr(rules, name, getattr(settings, name))
    rules.tile_count = settings.tile_count
    rules.diver_turns = settings.diver_path == "any"
    rules.navigated_diver_dives = settings.navigated_diver == "dives"
    rules.limit_after_draws = settings.hand_limit_check == "after-draws"
    rules.reshuffle_when_empty = settings.reshuffle == "when-empty"
    rules.top_level = len(settings.water_meter)
    rules.deck[:] = settings.deck
    rules.ability[:] = [role if settings.abilities[name] else NO_ABILITY for role, name in enumerate(ROLES)]
    rules.flood_cards[1 : rules.top_level + 1] = settings.water_meter
    _fill_geometry(rules, spots(settings.layout))
    rules.distance[:] = _distances(rules.adjacent), _distances(rules.surrounding)
    return rules
