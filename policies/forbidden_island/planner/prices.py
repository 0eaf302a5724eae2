"""What a shoring, a pawn's place or a lift is worth, given the sum of a position's features."""

from islandsim.policies.arithmetic import NO_VALUE, ranked, unranked
from islandsim.policies.forbidden_island.planner.memory import Memory
from islandsim.policies.forbidden_island.value.appraisal import (
    Sight,
    appraise,
    around,
    list_pulls,
    place,
    plain_tile,
)
from islandsim.policies.forbidden_island.value.network import Network, worth
from islandsim.policies.forbidden_island.value.outlook import key_tiles
from islandsim.simulator.bits import first, has, only, rest
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island.reach import pawns_on
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel
from islandsim.simulator.lanes import Lanes
from islandsim.simulator.records import Ints


@kernel
def worth_of(rules: Rules, state: State, net: Network, sight: Sight) -> int:
    return worth(net, appraise(net, rules, state, sight))


@kernel
def worth_if_dry(rules: Rules, trial: State, net: Network, sight: Sight, total: Lanes, tile: int) -> int:
    """`trial` is changed, and put back."""
    if has(key_tiles(trial)[0] | only(trial.landing), tile) or pawns_on(trial, tile):
        total -= around(net, rules, trial, sight, tile)
        trial.flooded ^= only(tile)
        total += around(net, rules, trial, sight, tile)
        trial.flooded ^= only(tile)
        return worth(net, total)
    return worth(net, total - plain_tile(net, rules, trial, sight, tile))


@kernel
def price_places(
    rules: Rules, state: State, net: Network, sight: Sight, total: Lanes, seat: int, tiles: int, values: Ints
) -> int:
    """Note the position's worth with the seat's pawn on each of `tiles`. Returns the best, ranked."""
    list_pulls(rules, state, sight, seat)
    without = total - place(net, rules, state, sight, seat, state.pawn[seat])
    best = ranked(NO_VALUE, 0)
    while tiles:
        tile = first(tiles)
        values[tile] = worth(net, without + place(net, rules, state, sight, seat, tile))
        best = max(best, ranked(values[tile], tile))
        tiles = rest(tiles)
    return best


@inlined
def best_place(
    rules: Rules, state: State, net: Network, memory: Memory, total: Lanes, seat: int, tiles: int
) -> tuple[int, int]:
    """The worth with the pawn on the best of `tiles`, and that tile."""
    return unranked(
        price_places(rules, state, net, memory.sight, total, seat, tiles, memory.routes.step[0, 0])
    )


@kernel
def with_companions(rules: Rules, trial: State, net: Network, sight: Sight, lift: int) -> tuple[int, int]:
    """A lift of one pawn with those beside it who gain by coming, and the worth. `trial` has paid."""
    seat, goal = first(e.detail_of(lift)), e.tile_of(lift)
    start, passengers = trial.pawn[seat], only(seat)
    trial.pawn[seat] = goal
    best, others = worth_of(rules, trial, net, sight), pawns_on(trial, start)
    while others:
        trial.pawn[first(others)] = goal
        value = worth_of(rules, trial, net, sight)
        if value > best:
            best, passengers = value, passengers | only(first(others))
        else:
            trial.pawn[first(others)] = start
        others = rest(others)
    return e.on_tile(e.stem(e.LIFT, e.seat_of(lift), passengers), goal), best
