"""Where a pawn wants to be: at a shrine, with a partner, near the landing, and out of danger."""

from islandsim.policies.forbidden_island.greedy.atlas import chart, gait_of
from islandsim.policies.forbidden_island.greedy.hands import cards_to_give, gift_value, wanted_kinds
from islandsim.policies.forbidden_island.greedy.memory import Memory
from islandsim.policies.forbidden_island.greedy.tiles import vital_tiles
from islandsim.policies.forbidden_island.greedy.weights import UNIT_BITS, Weights, pick, scaled
from islandsim.simulator.bits import below, first, has, only, rest, size
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import neighbours
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import inlined, kernel


@inlined
def _aim_at_shrine(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> None:
    errand, most = memory.errand, 0
    for treasure in range(p.TREASURE_COUNT):
        cards = state.hand[seat, treasure] * (1 - has(state.captured, treasure))
        most = max(most, cards * p.TREASURE_COUNT + treasure)
    cards, treasure = divmod(most, p.TREASURE_COUNT)
    errand.shrine, errand.shrine_pull = state.landing, 0
    if cards == 0 or rules.cards_to_capture - cards >= len(w.shrine_pull_by_short):
        return
    here, tiles = state.pawn[seat], state.shrines[treasure] & state.land
    errand.shrine, errand.shrine_pull = (
        first(tiles),
        pick(w.shrine_pull_by_short, rules.cards_to_capture - cards),
    )
    chart(rules, state, memory.atlas, errand.gait, errand.shrine)
    if not rest(tiles):
        errand.shrine_pull = scaled(errand.shrine_pull, w.last_shrine_pull)
        return
    other, distance = first(rest(tiles)), memory.atlas.distance
    chart(rules, state, memory.atlas, errand.gait, other)
    if distance[errand.gait, other, here] < distance[errand.gait, errand.shrine, here]:
        errand.shrine = other


@inlined
def _meeting_value(
    rules: Rules, state: State, w: Weights, memory: Memory, pair: tuple[int, int], kinds: int
) -> int:
    """The value of all that the first of `pair` has for the second. A messenger needs no meeting."""
    giver, receiver = pair
    value = 0
    while kinds:
        cards = cards_to_give(rules, state, giver, receiver, first(kinds))
        value += max(0, gift_value(rules, state, w, memory, pair, first(kinds))) * cards
        kinds = rest(kinds)
    return value * (state.ability[giver] != p.MESSENGER)


@inlined
def _aim_at_partner(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> None:
    errand = memory.errand
    errand.partner, errand.partner_pull = state.landing, 0
    others, kinds = below(state.players) & ~only(seat), wanted_kinds(state, seat)
    while others:
        other = first(others)
        shared = kinds & wanted_kinds(state, other)
        pull = scaled(_meeting_value(rules, state, w, memory, (seat, other), shared), w.giver_pull)
        pull += scaled(_meeting_value(rules, state, w, memory, (other, seat), shared), w.receiver_pull)
        if pull > errand.partner_pull:
            errand.partner, errand.partner_pull = state.pawn[other], pull
        others = rest(others)
    chart(rules, state, memory.atlas, errand.gait, errand.partner)


@kernel
def find_errand(rules: Rules, state: State, w: Weights, memory: Memory, seat: int) -> None:
    errand = memory.errand
    errand.gait = gait_of(state.ability[seat])
    chart(rules, state, memory.atlas, errand.gait, state.landing)
    _aim_at_shrine(rules, state, w, memory, seat)
    _aim_at_partner(rules, state, w, memory, seat)
    errand.home_pull = w.home_pull_by_captured[size(state.captured)]
    if state.captured == p.ALL_TREASURES and not state.held[p.HELICOPTER]:
        errand.home_pull = w.home_pull_without_helicopter
    if state.ability[seat] == p.PILOT and state.captured != p.ALL_TREASURES:
        errand.shrine_pull = scaled(errand.shrine_pull, w.pilot_detour)
        errand.home_pull = scaled(errand.home_pull, w.pilot_detour)


@kernel
def sum_detours(w: Weights, memory: Memory) -> None:
    for distance in range(1, len(memory.detour)):
        memory.detour[distance] = memory.detour[distance - 1] + pick(w.detour, distance - 1)


@inlined
def standing_value(rules: Rules, state: State, w: Weights, memory: Memory, seat: int, tile: int) -> int:
    """How good `tile` is for the pawn whose errand is in memory."""
    errand, distance, ability = memory.errand, memory.atlas.distance, state.ability[seat]
    away = errand.shrine_pull * memory.detour[distance[errand.gait, errand.shrine, tile]]
    away += errand.partner_pull * memory.detour[distance[errand.gait, errand.partner, tile]]
    away += errand.home_pull * memory.detour[distance[errand.gait, state.landing, tile]]
    exits = neighbours(rules, ability, tile) & state.land
    arm = exits | only(tile)
    value = w.room * size(exits) + w.near_flooded * size(arm & state.flooded)
    value += w.near_discarded * size(arm & state.flood_discard)
    value += w.near_key_tile * size(arm & vital_tiles(state, memory.prices))
    value += w.company * has(memory.prices.pawns & ~only(state.pawn[seat]), tile)
    can_drown = (ability != p.PILOT) & (ability != p.DIVER)
    value -= can_drown * has(state.flooded, tile) * pick(w.danger_by_exits, size(exits))
    return value - (away >> UNIT_BITS)


@kernel
def best_place(
    rules: Rules, state: State, w: Weights, memory: Memory, seat: int, tiles: int
) -> tuple[int, int]:
    """The best of some tiles for the pawn whose errand is in memory, and its gain over staying."""
    best_tile = first(tiles)
    best = standing_value(rules, state, w, memory, seat, best_tile)
    while rest(tiles):
        tiles = rest(tiles)
        value = standing_value(rules, state, w, memory, seat, first(tiles))
        best_tile = first(tiles) if value > best else best_tile
        best = max(best, value)
    return best_tile, best - standing_value(rules, state, w, memory, seat, state.pawn[seat])
