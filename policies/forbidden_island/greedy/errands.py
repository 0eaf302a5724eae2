"""Where a pawn wants to be: at a shrine, with a partner, near the landing, and out of danger."""

from islandsim.policies.arithmetic import NO_VALUE, UNIT_BITS, pick, ranked, unranked
from islandsim.policies.forbidden_island.greedy.hands import gift_value, shared_kinds
from islandsim.policies.forbidden_island.greedy.memory import Errand, Memory
from islandsim.policies.forbidden_island.greedy.tiles import vital_tiles
from islandsim.policies.forbidden_island.greedy.weights import MOST_POINTS, Weights
from islandsim.simulator.bits import first, has, only, rest, size
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import neighbours
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel


@inlined
def _aim_at_shrine(rules: Rules, state: State, w: Weights, errand: Errand, seat: int) -> None:
    most = 0
    for treasure in range(p.TREASURE_COUNT):
        most = max(most, ranked(state.hand[seat, treasure] * (1 - has(state.captured, treasure)), treasure))
    cards, treasure = unranked(most)
    tiles = state.shrines[treasure] & state.land
    tiles |= (tiles == 0) << state.landing
    one, other = first(tiles), first(rest(tiles) | tiles * (rest(tiles) == 0))
    distance = rules.distance[errand.is_diagonal, state.pawn[seat]]
    errand.shrine = one + (distance[other] < distance[one]) * (other - one)
    errand.shrine_pull = pick(w.shrine_pull_by_short, rules.cards_to_capture - cards) * (cards > 0)


@inlined
def _aim_at_partner(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> None:
    """Find each kind's best receiver, and the player most worth meeting. A messenger needs no meeting."""
    errand, best = memory.errand, ranked(0, state.landing)
    for treasure in range(p.TREASURE_COUNT):
        errand.best_gift[treasure] = 0
    pairs = shared_kinds(memory.hands, seat)
    while pairs:
        other, kind = divmod(first(pairs), p.TREASURE_COUNT)
        giving, given = gift_value(rules, state, w, memory.hands, (seat, other), kind)
        getting, got = gift_value(rules, state, w, memory.hands, (other, seat), kind)
        pull = giving * given * w.giver_pull * (state.ability[seat] != p.MESSENGER)
        pull += getting * got * w.receiver_pull * (state.ability[other] != p.MESSENGER)
        best = max(best, ranked(min(pull >> UNIT_BITS, MOST_POINTS), state.pawn[other]))
        errand.best_gift[kind] = max(errand.best_gift[kind], ranked(giving, other))
        pairs = rest(pairs)
    errand.partner_pull, errand.partner = unranked(best)


@kernel
def find_errand(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> None:
    errand = memory.errand
    errand.is_diagonal = state.ability[seat] == p.EXPLORER
    _aim_at_shrine(rules, state, w, errand, seat)
    _aim_at_partner(rules, state, w, memory, seat)
    errand.home_pull = w.home_pull_by_captured[size(state.captured)]
    if state.captured == p.ALL_TREASURES and not state.held[p.HELICOPTER]:
        errand.home_pull = w.home_pull_without_helicopter


@kernel
def sum_detours(w: Weights, memory: Memory) -> None:
    for distance in range(1, len(memory.detour)):
        memory.detour[distance] = memory.detour[distance - 1] + pick(w.detour, distance - 1)


@inlined
def standing_value(rules: Rules, state: State, w: Weights, memory: Memory, seat: int, tile: int) -> int:
    """How good `tile` is for the pawn whose errand is in memory."""
    errand, ability = memory.errand, state.ability[seat]
    away = errand.shrine_pull * memory.detour[rules.distance[errand.is_diagonal, errand.shrine, tile]]
    away += errand.partner_pull * memory.detour[rules.distance[errand.is_diagonal, errand.partner, tile]]
    away += errand.home_pull * memory.detour[rules.distance[errand.is_diagonal, state.landing, tile]]
    exits = neighbours(rules, ability, tile) & state.land
    arm = exits | only(tile)
    value = w.room * size(exits) + w.near_discarded * size(arm & state.flood_discard)
    value += w.near_key_tile * size(arm & vital_tiles(state, memory.prices))
    value += w.company * has(memory.prices.pawns & ~only(state.pawn[seat]), tile)
    can_drown = (ability != p.PILOT) & (ability != p.DIVER)
    value -= has(state.flooded * can_drown, tile) * pick(w.danger_by_exits, size(exits))
    return value - (away >> UNIT_BITS)


@kernel
def best_place(
    rules: Rules, state: State, w: Weights, memory: Memory, seat: int, tiles: int
) -> tuple[int, int]:
    """The best of some tiles for the pawn whose errand is in memory, and its gain over staying."""
    best = ranked(NO_VALUE, 0)
    while tiles:
        best = max(best, ranked(standing_value(rules, state, w, memory, seat, first(tiles)), first(tiles)))
        tiles = rest(tiles)
    value, tile = unranked(best)
    return tile, value - standing_value(rules, state, w, memory, seat, state.pawn[seat])
