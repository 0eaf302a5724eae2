"""Turn the settings into the record of numbers and look-up arrays that the kernels read."""

from itertools import count, takewhile

import numpy as np

from islandsim.simulator.compiler.records import Bytes, Ints, Record, array
from islandsim.simulator.core.bits import first_n, set_of
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.layouts import DIAGONALS, DIRECTIONS, Coordinates, tile_coordinates
from islandsim.simulator.forbidden_island.settings import Settings

MAX_DISTANCE = 15  # any greater distance is stored as this one


class Rules(Record):
    """A rule set as the kernels read it. It is data, so changing it never recompiles anything.

    The fields up to `pilot_flights` are copies of the settings that have the same names.
    """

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
    diver_may_turn: int  # whether `diver_path` is "any"
    navigated_diver_dives: int  # whether `navigated_diver` is "dives"
    hand_limit_after_draws: int  # whether `hand_limit_check` is "after-draws"
    reshuffle_when_empty: int  # whether `reshuffle` is "when-empty"
    top_level: int  # the last water level before the skull
    island: int  # the set of all the tiles
    deck: Ints = array(p.CARD_KINDS)  # how many cards of each kind the game has
    ability: Ints = array(p.ROLE_COUNT)  # by role: the role itself, or NO_ABILITY if it is switched off
    flood_cards: Ints = array(p.MAX_LEVELS + 2)  # how many a turn draws, by water level from 0 to the skull
    adjacent: Ints = array(p.MAX_TILES)  # by tile: the set of tiles up, down, left and right of it
    surrounding: Ints = array(p.MAX_TILES)  # by tile: the set of adjacent and diagonal tiles
    line: Ints = array(p.MAX_TILES, len(DIRECTIONS))  # the set of tiles straight ahead, as far as the sea
    # The steps between two tiles while none is sunk. The first index is 1 if diagonal steps count, or else 0.
    distance: Bytes = array(2, p.MAX_TILES, p.MAX_TILES, of=np.uint8)


def _tiles_at(coordinates: list[Coordinates], wanted: list[Coordinates]) -> int:
    """The set of tiles at the `wanted` coordinates, some of which may be open sea."""
    return set_of(coordinates.index(square) for square in wanted if square in coordinates)


def _line_from(coordinates: list[Coordinates], start: Coordinates, direction: Coordinates) -> int:
    """The set of tiles straight ahead of `start`, as far as the open sea."""
    ahead = ((start[0] + direction[0] * steps, start[1] + direction[1] * steps) for steps in count(1))
    return _tiles_at(coordinates, list(takewhile(lambda square: square in coordinates, ahead)))


def _distances(neighbours: Ints) -> Ints:
    """The steps between any two tiles, up to MAX_DISTANCE, by a breadth-first search from every tile."""
    is_neighbour = ((neighbours[:, None] >> np.arange(p.MAX_TILES)) & 1).astype(bool)  # a column for each bit
    reached = np.eye(p.MAX_TILES, dtype=bool)
    steps = np.zeros(reached.shape, np.int64)
    for _ in range(MAX_DISTANCE):
        steps[~reached] += 1
        reached |= reached @ is_neighbour
    return steps


def _fill_geometry(rules: Rules, coordinates: list[Coordinates]) -> None:
    """Fill in the fields that follow from the layout. `coordinates` has the row and column of each tile."""
    rules.tile_count = len(coordinates)
    rules.island = first_n(len(coordinates))
    for tile, (row, column) in enumerate(coordinates):
        sides = [(row + down, column + right) for down, right in DIRECTIONS]
        corners = [(row + down, column + right) for down, right in DIAGONALS]
        rules.adjacent[tile] = _tiles_at(coordinates, sides)
        rules.surrounding[tile] = _tiles_at(coordinates, sides + corners)
        rules.line[tile] = [_line_from(coordinates, (row, column), direction) for direction in DIRECTIONS]
    rules.distance[:] = _distances(rules.adjacent), _distances(rules.surrounding)


def build_rules(settings: Settings) -> Rules:
    """The Rules record for these settings."""
    rules = Rules.blank()
    for name in Rules.__annotations__.keys() & Settings.model_fields.keys():
        setattr(rules, name, getattr(settings, name))
    rules.diver_may_turn = settings.diver_path == "any"
    rules.navigated_diver_dives = settings.navigated_diver == "dives"
    rules.hand_limit_after_draws = settings.hand_limit_check == "after-draws"
    rules.reshuffle_when_empty = settings.reshuffle == "when-empty"
    rules.top_level = len(settings.water_meter)
    rules.deck[:] = settings.deck
    for role, name in enumerate(p.ROLES):
        rules.ability[role] = role if settings.abilities[name] else p.NO_ABILITY
    rules.flood_cards[1 : rules.top_level + 1] = settings.water_meter
    _fill_geometry(rules, tile_coordinates(settings.layout))
    return rules
