"""Where each role can move, swim, shore up and give, by its traits. Tiles and seats are given as bit sets."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, bit_if, first, first_n, members, without_lowest
from islandsim.simulator.forbidden_island.layouts import DIRECTIONS
from islandsim.simulator.forbidden_island.pieces import MAX_PLAYERS, TO_ANYWHERE, TO_NEAREST
from islandsim.simulator.forbidden_island.rules import LINES, Rules, Traits
from islandsim.simulator.forbidden_island.state import State


@inlined
def traits_of(rules: Rules, state: State, seat: int) -> Traits:
    """The traits of the role in a seat."""
    return rules.traits[state.role[seat]]


@inlined
def active_traits(rules: Rules, state: State) -> Traits:
    """The traits of the player whose turn it is."""
    return traits_of(rules, state, state.active)


@inlined
def adjacent_to_any(rules: Rules, tiles: int) -> int:
    """The tiles that are adjacent to at least one of `tiles`, sunk or not."""
    found = 0
    for tile in members(tiles):
        found |= rules.adjacent[tile]
    return found


@inlined
def _beside_any(traits: Traits, tiles: int) -> int:
    """The tiles that are one of a role's steps from at least one of `tiles`, sunk or not."""
    found = 0
    for tile in members(tiles):
        found |= traits.neighbours[tile]
    return found


@kernel
def _turning_dives(traits: Traits, water: int, tile: int) -> int:
    """The tiles that a diver reaches from `tile` by any path through the tiles in `water`."""
    reached = traits.neighbours[tile]
    passed = bit(tile)
    while reached & water & ~passed:
        through = first(reached & water & ~passed)
        passed |= bit(through)
        reached |= traits.neighbours[through]
    return reached & ~bit(tile)


@inlined
def _up_to_lowest(line: int, stops: int) -> int:
    """The tiles of `line` that are numbered no higher than any of `stops`."""
    return line & first_n(first(stops) + 1) if stops else line


@inlined
def _down_to_highest(line: int, stops: int) -> int:
    """The tiles of `line` that are numbered no lower than any of `stops`."""
    while without_lowest(stops):
        stops = without_lowest(stops)
    return line & ~first_n(first(stops)) if stops else line


@kernel
def _straight_dives(rules: Rules, traits: Traits, water: int, tile: int) -> int:
    """The tiles that a diver reaches from `tile` without turning: each line up to its nearest dry tile."""
    reached = 0
    for line in range(0, len(LINES) if traits.diagonals else len(DIRECTIONS), 2):
        ahead, behind = rules.line[tile, line], rules.line[tile, line + 1]
        reached |= _up_to_lowest(ahead, ahead & ~water) | _down_to_highest(behind, behind & ~water)
    return reached


@inlined
def _one_step(rules: Rules, state: State, traits: Traits, tile: int) -> int:
    """The tiles to which one step leads from `tile`. A diver's may pass flooded and sunk tiles."""
    if not traits.dives:
        return traits.neighbours[tile] & state.land
    water = state.flooded | ~state.land
    if rules.diver_may_turn:
        return _turning_dives(traits, water, tile) & state.land
    return _straight_dives(rules, traits, water, tile) & state.land


@kernel
def _within_steps(rules: Rules, state: State, traits: Traits, start: int, count: int, swims: bool) -> int:
    """The other tiles that are up to `count` steps from `start`.

    A pawn that `swims` goes to a neighbouring tile each time, and only the last one must not be sunk.
    """
    reached = frontier = bit(start)
    for _ in range(count):
        found = 0
        for tile in members(frontier):
            found |= traits.neighbours[tile] if swims else _one_step(rules, state, traits, tile)
        frontier = found & ~reached
        reached |= found
    return reached & state.land & ~bit(start)


@inlined
def move_reach(rules: Rules, state: State, traits: Traits, tile: int) -> int:
    """The tiles to which one move action leads from `tile`."""
    if traits.steps_per_move > 1:
        return _within_steps(rules, state, traits, tile, traits.steps_per_move, False)
    return _one_step(rules, state, traits, tile)


@inlined
def navigated_reach(rules: Rules, state: State, seat: int) -> int:
    """The tiles to which the active player can move the pawn in `seat` with one action, by its own steps."""
    traits = traits_of(rules, state, seat)
    swims = traits.dives != 0 and not rules.navigated_diver_dives
    count = active_traits(rules, state).moves_others
    return _within_steps(rules, state, traits, state.pawn[seat], count, swims)


@kernel
def swim_reach(rules: Rules, state: State, seat: int) -> int:
    """The tiles to which the pawn in `seat` could swim if its own tile were sunk."""
    tile = state.pawn[seat]
    traits = traits_of(rules, state, seat)
    land = state.land & ~bit(tile)
    if traits.swims == TO_ANYWHERE:
        return land
    reached = traits.neighbours[tile]
    if traits.swims == TO_NEAREST:
        while land and not reached & land:
            reached |= _beside_any(traits, reached)
    return reached & land


@inlined
def can_fly(rules: Rules, state: State) -> bool:
    """Whether the active player has a flight left, in this turn and in the game, and the actions for it."""
    traits = active_traits(rules, state)
    has_flight = state.flights_used < traits.flights_per_turn and state.flights_left[state.active] > 0
    return has_flight and state.actions_left >= traits.flight_cost


@inlined
def pawns_on(state: State, tile: int) -> int:
    """The set of seats whose pawns stand on `tile`."""
    seats = 0
    for seat in range(MAX_PLAYERS):  # empty seats too, since a loop of fixed length is unrolled
        seats |= bit_if(state.pawn[seat] == tile, seat)
    return seats & first_n(state.players)


@kernel
def drowning_seats(rules: Rules, state: State) -> int:
    """The set of seats whose pawns are on a sunk tile and have nowhere to swim."""
    seats = 0
    for seat in members(state.swimmers):
        if not swim_reach(rules, state, seat):
            seats |= bit(seat)
    return seats
