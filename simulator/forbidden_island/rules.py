"""Turn the settings into the record of numbers and look-up arrays that the kernels read."""

from itertools import count, takewhile
from typing import Any

import numpy as np

from islandsim.simulator.compiler.records import Bytes, Ints, Record, array
from islandsim.simulator.core.bits import bit, first_n, set_of
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.layouts import DIAGONALS, DIRECTIONS, Coordinates, tile_coordinates
from islandsim.simulator.forbidden_island.names import MAX_NAME_LENGTH
from islandsim.simulator.forbidden_island.roles import (
    GAME_TRAITS,
    PLAIN_TRAITS,
    PRINTED_ROLES,
    SIZED_ABILITIES,
    TRAITS,
    UNLIMITED,
)
from islandsim.simulator.forbidden_island.scenario import RANDOM, Seat
from islandsim.simulator.forbidden_island.settings import Settings

MAX_DISTANCE = 15  # any greater distance is stored as this one
NO_LIMIT = 1 << 30  # stands for "any", in a range or a number of flights
NONE = -1  # in place of a tile's id, a role or a card
_NAME_BYTES = 4 * MAX_NAME_LENGTH  # a character takes up to four in UTF-8
# Steps along the eight lines through a tile. Each is followed by its opposite, which leads to lower numbers.
LINES = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1), (1, -1), (-1, 1))


class Traits(Record):
    """One role as the kernels read it. The fields up to `fewer_floods` are explained in `roles.Role`."""

    actions_per_turn: int
    hand_limit: int
    treasure_draws: int
    cards_to_capture: int
    diagonals: int
    steps_per_move: int
    dives: int
    swims: int
    carries: int
    moves_others: int
    flights_per_turn: int
    flights_per_game: int
    flight_cost: int
    shore_tiles: int
    shore_range: int
    give_range: int
    cards_per_gift: int
    takes_cards: int
    flood_peek: int
    fewer_floods: int
    start_id: int  # the id of its starting tile
    public_number: int  # as plug-ins see it: its index in `pieces.ROLES`, or higher for a designer's own
    ability: int  # the printed role whose ability is most like its traits, or NO_ABILITY
    differing: int  # the set of the `roles.TRAITS` in which it differs from that role
    difference: Ints = array(len(TRAITS))  # by trait: its value, less that role's
    name: Bytes = array(_NAME_BYTES, of=np.uint8)
    neighbours: Ints = array(p.MAX_TILES)  # by tile: the set of tiles one step away, sunk or not
    shore_reach: Ints = array(p.MAX_TILES)  # by tile: the set of tiles within `shore_range` of it
    give_reach: Ints = array(p.MAX_TILES)  # by tile: the set of tiles within `give_range` of it


class FixedSetup(Record):
    """A scenario as the kernels read it. Its sets of tiles hold ids."""

    placed: int  # the set of tiles whose square is fixed
    flooded: int
    sunk: int
    roles: int  # the set of roles whose seat is fixed
    square: Ints = array(p.MAX_TILES)  # by id, for the tiles in `placed`
    role: Ints = array(p.MAX_PLAYERS)  # by seat, or NONE; and so are the next three
    start_id: Ints = array(p.MAX_PLAYERS)
    random_cards: Ints = array(p.MAX_PLAYERS)  # how many are dealt from the deck
    fixed_kinds: Ints = array(p.MAX_PLAYERS)  # the set of the kinds of which `hand` has any
    hand: Ints = array(p.MAX_PLAYERS, p.CARD_KINDS)


class Rules(Record):
    """A rule set as the kernels read it. It is data, so changing it never recompiles anything.

    The fields up to `treasures_to_win` are copies of the settings that have the same names. The first four
    are those of a plain pawn: play goes by each role's `traits`.
    """

    actions_per_turn: int
    hand_limit: int
    treasure_draws: int
    cards_to_capture: int
    initial_floods: int
    skull_loses: int
    max_turns: int
    helicopter_rescue: int
    treasures_to_win: int
    tile_count: int
    diver_may_turn: int  # whether `diver_path` is "any"
    navigated_diver_dives: int  # whether `navigated_diver` is "dives"
    hand_limit_after_draws: int  # whether `hand_limit_check` is "after-draws"
    reshuffle_when_empty: int  # whether `reshuffle` is "when-empty"
    top_level: int  # the last water level before the skull
    island: int  # the set of all the tiles
    role_count: int
    card_kinds: int  # how many kinds of card there are, printed and own
    wild_cards: int  # the set of the kinds whose effect is WILD
    playable_cards: int  # the set of the kinds that are played for their effect
    deck: Ints = array(p.CARD_KINDS)  # how many cards of each kind the treasure deck starts with
    effect: Ints = array(p.CARD_KINDS)  # BLANK for a card that is not special
    effect_size: Ints = array(p.CARD_KINDS)
    reward: Ints = array(p.TREASURE_COUNT)  # the card that each capture grants, or NONE
    flood_cards: Ints = array(p.MAX_LEVELS + 2)  # how many a turn draws, by water level from 0 to the skull
    adjacent: Ints = array(p.MAX_TILES)  # by tile: the set of tiles up, down, left and right of it
    surrounding: Ints = array(p.MAX_TILES)  # by tile: the set of adjacent and diagonal tiles
    line: Ints = array(p.MAX_TILES, len(LINES))  # the set of tiles straight ahead, as far as the sea
    # The steps between two tiles while none is sunk. The first index is 1 if diagonal steps count, or else 0.
    distance: Bytes = array(2, p.MAX_TILES, p.MAX_TILES, of=np.uint8)
    traits: Any = array(p.MAX_ROLES, of=Traits.dtype)  # by role
    fixed: FixedSetup
    card_name: Bytes = array(p.CARD_KINDS, _NAME_BYTES, of=np.uint8)


def _store_name(field: Bytes, name: str) -> None:
    field[: len(name.encode())] = list(name.encode())


def _stored_name(field: Bytes) -> str:
    return field.tobytes().rstrip(b"\0").decode()


def role_names(rules: Rules) -> list[str]:
    """The name of each role, by its number."""
    return [_stored_name(name) for name in rules.traits["name"][: rules.role_count]]


def card_names(rules: Rules) -> list[str]:
    """The name of each kind of card, by its number."""
    return [_stored_name(name) for name in rules.card_name[: rules.card_kinds]]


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
        rules.line[tile] = [_line_from(coordinates, (row, column), direction) for direction in LINES]
    rules.distance[:] = _distances(rules.adjacent), _distances(rules.surrounding)


def _within(rules: Rules, traits: Traits, steps: int) -> Ints:
    """For each tile, the set of tiles at most this many of a role's steps away, sunk or not."""
    is_near = rules.distance[traits.diagonals].astype(np.int64) <= steps
    return (is_near << np.arange(p.MAX_TILES)).sum(axis=1) & rules.island


def _likest_ability(traits: Traits) -> int:
    """The printed role whose ability a role has in some measure, the strongest first; or NO_ABILITY."""
    signs = {
        p.PILOT: traits.flights_per_turn and traits.flights_per_game == NO_LIMIT,
        p.DIVER: traits.dives,
        p.EXPLORER: traits.diagonals,
        p.MESSENGER: traits.give_range > 1,
        p.ENGINEER: traits.shore_tiles > 1,
        p.NAVIGATOR: traits.moves_others,
    }
    fallback = p.PILOT if traits.swims == p.TO_ANYWHERE else p.NO_ABILITY
    return next((ability for ability, has_it in signs.items() if has_it), fallback)


def _printed_traits(settings: Settings, ability: int) -> dict[str, Any]:
    """Every trait of the printed role with this ability, or of a plain pawn for NO_ABILITY."""
    traits = {trait: getattr(settings, trait) for trait in GAME_TRAITS} | PLAIN_TRAITS
    name = p.ROLES[ability] if ability != p.NO_ABILITY else ""
    if name in SIZED_ABILITIES:
        trait, setting = SIZED_ABILITIES[name]
        traits[trait] = Settings.model_fields[setting].default
    return traits | {key: value for key, value in PRINTED_ROLES.get(name, {}).items() if key in traits}


def _as_numbers(values: dict[str, Any]) -> Ints:
    """A role's traits as the kernels read them, in the order of TRAITS."""
    numbers = values | {"swims": p.SWIMS.index(values["swims"])}
    return np.array([NO_LIMIT if numbers[trait] == UNLIMITED else numbers[trait] for trait in TRAITS])


def _fill_traits(rules: Rules, traits: Traits, settings: Settings, name: str) -> None:
    values = settings.traits(name)
    traits.start_id = p.TILES.index(values.pop("starts_on"))
    for trait, number in zip(TRAITS, _as_numbers(values), strict=True):
        setattr(traits, trait, number)
    traits.public_number = list(settings.roles).index(name)
    traits.ability = _likest_ability(traits)
    traits.difference[:] = _as_numbers(values) - _as_numbers(_printed_traits(settings, traits.ability))
    traits.differing = set_of(np.flatnonzero(traits.difference))
    _store_name(traits.name, name)
    traits.neighbours[:] = rules.surrounding if traits.diagonals else rules.adjacent
    traits.shore_reach[:] = _within(rules, traits, traits.shore_range)
    traits.give_reach[:] = _within(rules, traits, traits.give_range)


def _fill_cards(rules: Rules, settings: Settings) -> None:
    names = settings.card_names
    rules.card_kinds = len(names)
    rules.deck[: len(names)] = settings.deck
    for card, name in enumerate(names):
        _store_name(rules.card_name[card], name)
        if special := settings.special_cards.get(name):
            rules.effect[card] = p.EFFECTS.index(special.effect)
            rules.effect_size[card] = special.full_size
    rules.wild_cards = set_of(np.flatnonzero(rules.effect == p.WILD))
    rules.playable_cards = set_of(np.flatnonzero(rules.effect > p.WILD))
    rewards = map(settings.reward, p.TREASURES)
    rules.reward[:] = [names.index(card) if card else NONE for card in rewards]


def _fill_fixed_setup(fixed: FixedSetup, settings: Settings) -> None:
    scenario = settings.scenario
    for square, tile in enumerate(scenario.tiles or ()):
        if tile != RANDOM:
            fixed.placed |= bit(p.TILES.index(tile))
            fixed.square[p.TILES.index(tile)] = square
    fixed.flooded = set_of(map(p.TILES.index, scenario.flooded or ()))
    fixed.sunk = set_of(map(p.TILES.index, scenario.sunk or ()))
    fixed.roles = set_of(map(settings.role_names.index, scenario.fixed_roles(settings)))
    free_seats = [Seat.parse({})] * (p.MAX_PLAYERS - len(scenario.seats))
    for number, seat in enumerate(scenario.seats + free_seats):
        role = seat.fixed_role(settings)
        cards = [settings.card_names.index(card) for card in seat.fixed_cards(settings)]
        fixed.role[number] = settings.role_names.index(role) if role else NONE
        fixed.start_id[number] = p.TILES.index(seat.at) if seat.at else NONE
        fixed.random_cards[number] = seat.random_cards(settings)
        fixed.fixed_kinds[number] = set_of(cards)
        np.add.at(fixed.hand[number], cards, 1)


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
    rules.flood_cards[1 : rules.top_level + 1] = settings.water_meter
    _fill_geometry(rules, tile_coordinates(settings.layout))
    rules.role_count = len(settings.role_names)
    for role, name in enumerate(settings.role_names):
        _fill_traits(rules, rules.traits[role], settings, name)
    _fill_cards(rules, settings)
    _fill_fixed_setup(rules.fixed, settings)
    return rules
