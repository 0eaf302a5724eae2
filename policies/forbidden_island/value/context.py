"""The context of an evaluation: who moves next, which flood cards may come, and how far apart the tiles are.

No move changes these, so they are worked out once for all the positions that one decision compares. The
value network's features describe them in these terms:

stage
    How far the turn has gone: its start, before or between the treasure draws, or the flood cards left.
pile
    Where a tile's flood card is. The flood deck is a stack of shuffled groups, one more after each rise.
threat
    How soon a tile's flood card may be drawn, in five grades.
risk
    The threat in thirteen finer grades. A second thirteen are used while treasure draws are still to come.
importance
    What a tile's sinking would cost. A shrine's *twin* is the other shrine of its treasure.
"""

from islandsim.policies.arithmetic import lookup
from islandsim.policies.forbidden_island.value.distances import Distances, update_distances
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.bits import has, size, without_lowest
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards
from islandsim.simulator.forbidden_island.odds import CERTAIN, chance_in_group, expected_rises
from islandsim.simulator.forbidden_island.reach import active_traits, traits_of
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import flood_draws, is_between_treasure_draws, treasures_needed

# Stages. With n flood cards left to draw, the stage is LAST_FLOOD_CARD + n - 1.
TURN_START, BEFORE_DRAWS, BETWEEN_DRAWS, LAST_FLOOD_CARD = range(4)
PLAIN, SHRINE, SHRINE_WITH_FLOODED_TWIN, LAST_SHRINE, LANDING = range(5)  # importances
_PILES = 4
_LOWER_GROUPS, _TOP_GROUP, _SECOND_GROUP, _DISCARDS = range(_PILES)
NOT_SOON, NEXT_TURN, THIS_TURN, DISCARDED, AFTER_A_RISE = range(5)  # threats
# Risks. Each kind has a first grade, and goes up by one for each threshold that the card's chance exceeds.
_NO_RISK, _FIRST_NEXT_TURN_RISK, _FIRST_THIS_TURN_RISK, _FIRST_DISCARD_RISK = 0, 1, 3, 8
_NEXT_TURN_THRESHOLDS = (CERTAIN * 3 // 10,)
_THIS_TURN_THRESHOLDS = (CERTAIN // 8, CERTAIN // 4, CERTAIN * 9 // 20, CERTAIN - 1)
_RISE_THRESHOLDS = (0, CERTAIN // 20, CERTAIN // 8, CERTAIN // 4)
_THREAT_BY_RISK = (NOT_SOON, *[NEXT_TURN] * 2, *[THIS_TURN] * 5, *[DISCARDED] * 2, *[AFTER_A_RISE] * 3)
_RISK_GRADES = len(_THREAT_BY_RISK)
_TABLE_BY_PLAYERS = (0, 1, 0, 0, 0, 2, 3)
_MOST_SHORERS = 3

Shrines = tuple[int, int, int]  # the three sets of tiles that `needed_shrines` returns


class Locations(Record):
    """Where some tiles lie and what they lead to, kept until a tile sinks or a treasure is captured.

    For each tile it holds how far its row is from the row that has the same threat and zeros for the rest.
    """

    land: int  # this and `wanted` are those of the state for which the entries hold
    wanted: int
    tiles: int  # the set of the tiles that have an entry
    location: Ints = array(p.MAX_TILES)  # in the block TILE_LOCATION
    as_path: Ints = array(p.MAX_TILES)  # in the block TILE_AS_PATH


class Context(Record):
    """The facts that hold for all the positions that one decision compares."""

    distances: Distances
    locations: Locations
    table: int  # see `features`
    is_other_game: int  # whether the players or the treasures to win are not as many as printed
    shorers: int  # how many of the next seats to move are counted on to shore up
    stage: int
    draws: int  # flood cards still to come in this turn
    rise_risk: int  # the grade of the chance that the next treasure draws bring a given discard back up
    top_group: int  # the tiles whose cards are in the flood deck's top group
    second_group: int
    is_top_seen: int  # whether a role has looked at the top flood cards
    risk: Ints = array(_PILES)
    threat: Ints = array(_PILES)
    order: Ints = array(p.MAX_PLAYERS)  # by seat: how many turns start before its next one
    next_seat: int  # the seat whose `order` is 0


@inlined
def _grade(chance: int, thresholds: tuple[int, ...]) -> int:
    """How many of the thresholds the chance exceeds."""
    grade = 0
    for threshold in thresholds:
        grade += 1 if chance > threshold else 0
    return grade


@inlined
def _risk_in_deck(group: int, draws: int, next_draws: int) -> int:
    """The risk of a card in a group. `draws` is this turn's draws, less the cards above the group."""
    if draws > 0:
        return _FIRST_THIS_TURN_RISK + _grade(chance_in_group(group, draws), _THIS_TURN_THRESHOLDS)
    chance = chance_in_group(group, draws + next_draws)
    return _FIRST_NEXT_TURN_RISK + _grade(chance, _NEXT_TURN_THRESHOLDS) if chance > 0 else _NO_RISK


@kernel
def _merge_seen_cards(rules: Rules, state: State, context: Context, draws: int) -> None:
    """If a role looks at flood cards, make the top two groups those seen for these draws and for later ones.

    A group that is not seen takes the second place if no card is seen beyond the draws.
    """
    peeks = 0
    for seat in range(state.players):
        peeks += traits_of(rules, state, seat).flood_peek
    if not peeks or not draws:
        return
    now = later = 0
    index = state.flood_groups - 1
    while index >= 0 and not without_lowest(state.flood_deck[index]):
        if size(now) < draws:
            now |= state.flood_deck[index]
        else:
            later |= state.flood_deck[index]
        index -= 1
    context.is_top_seen = True
    context.top_group = now
    context.second_group = later if later or index < 0 else state.flood_deck[index]


@inlined
def _grade_risks(rules: Rules, state: State, context: Context) -> None:
    """Fill in the groups of the flood deck, and each pile's risk and threat."""
    per_turn = rules.flood_cards[state.water_level]
    context.is_top_seen = False
    context.top_group = next_flood_cards(state)
    context.second_group = state.flood_deck[state.flood_groups - 2] if state.flood_groups > 1 else 0
    if state.flood_groups > 1 and not without_lowest(context.top_group):
        _merge_seen_cards(rules, state, context, context.draws if context.draws else per_turn)
    top, second = context.top_group, context.second_group
    treasure_draws = active_traits(rules, state).treasure_draws
    treasure_draws = state.draws_left if context.stage == BETWEEN_DRAWS else treasure_draws
    rise_chance = min(expected_rises(state, treasure_draws), CERTAIN)
    after_rise = chance_in_group(state.flood_discard, lookup(rules.flood_cards, state.water_level + 1))
    context.rise_risk = _grade(rise_chance * after_rise // CERTAIN, _RISE_THRESHOLDS)
    in_deck = size(state.land & ~state.flood_discard)
    discard_risk = _FIRST_DISCARD_RISK + context.rise_risk
    if in_deck < context.draws:  # the discards will be reshuffled in this turn
        discard_risk = _risk_in_deck(state.flood_discard, context.draws - in_deck, per_turn)
    risks = (
        _risk_in_deck(state.land & ~top & ~second, context.draws - size(top | second), per_turn),
        _risk_in_deck(top, context.draws, per_turn),
        _risk_in_deck(second, context.draws - size(top), per_turn),
        discard_risk,
    )
    offset = _RISK_GRADES if BEFORE_DRAWS <= context.stage <= BETWEEN_DRAWS else 0
    for pile in range(_PILES):
        context.risk[pile] = risks[pile] + offset
        context.threat[pile] = _THREAT_BY_RISK[risks[pile]]


@inlined
def stage_of(rules: Rules, state: State) -> int:
    """The stage of the turn. After the first action it is BEFORE_DRAWS, as if all the actions were over."""
    if state.phase == p.FLOOD_DRAW:
        return LAST_FLOOD_CARD + state.draws_left - 1
    if state.phase == p.TREASURE_DRAW:
        return BETWEEN_DRAWS if is_between_treasure_draws(rules, state) else BEFORE_DRAWS
    return BEFORE_DRAWS if state.actions_left < active_traits(rules, state).actions_per_turn else TURN_START


@kernel
def update_context(rules: Rules, state: State, context: Context, stage: int) -> None:
    """Prepare to evaluate, at this stage of the turn, positions that differ from `state` only by moves."""
    if context.distances.land != state.land:
        update_distances(rules, state, context.distances)
        context.locations.tiles = 0
    context.stage = stage
    if stage == TURN_START:
        context.draws = 0
        next_seat = state.active
    else:
        context.draws = state.draws_left if stage >= LAST_FLOOD_CARD else flood_draws(rules, state)
        next_seat = state.active + 1 if state.active + 1 < state.players else 0
    context.next_seat = next_seat
    players = state.players
    context.table = _TABLE_BY_PLAYERS[players]
    context.is_other_game = context.table != 0 or rules.treasures_to_win != p.TREASURE_COUNT
    context.shorers = max(1, min(players - 1, _MOST_SHORERS))
    for seat in range(p.MAX_PLAYERS):
        context.order[seat] = seat - next_seat + (players if seat < next_seat else 0)
    _grade_risks(rules, state, context)


@inlined
def progress_of(rules: Rules, state: State) -> int:
    """The value of a `captured` axis: four, less the treasures that are still needed."""
    return p.TREASURE_COUNT - treasures_needed(rules, state)


@inlined
def spare_treasures(rules: Rules, state: State) -> int:
    """How many more treasures can still be had than are needed."""
    return size(state.wanted) - treasures_needed(rules, state)


@inlined
def levels_left(rules: Rules, state: State) -> int:
    """How many more times the water can rise without losing the game."""
    return rules.top_level - state.water_level if rules.skull_loses else p.MAX_LEVELS


@inlined
def pile_of(state: State, context: Context, tile: int) -> int:
    """Where a tile's flood card is, as an index into the context's `risk` and `threat`."""
    pile = _TOP_GROUP if has(context.top_group, tile) else _LOWER_GROUPS
    pile = _SECOND_GROUP if has(context.second_group, tile) else pile
    return _DISCARDS if has(state.flood_discard, tile) else pile


@inlined
def needed_shrines(state: State) -> Shrines:
    """The shrines of the wanted treasures: all, those with no dry twin, and those with no twin left."""
    needed = no_dry_twin = no_twin = 0
    for treasure in range(p.TREASURE_COUNT):
        unsunk = state.shrines[treasure] & state.land
        shrines = unsunk if has(state.wanted, treasure) else 0
        dry = shrines & ~state.flooded
        only_dry_one = 0 if without_lowest(dry) else dry
        needed |= shrines
        no_dry_twin |= only_dry_one if dry else shrines
        no_twin |= 0 if without_lowest(shrines) else shrines
    return needed, no_dry_twin, no_twin


@inlined
def importance_of(state: State, shrines: Shrines, tile: int) -> int:
    """What a tile's sinking would cost, from PLAIN to LANDING."""
    needed, no_dry_twin, no_twin = shrines
    # Each set lies within the one before, so this counts up from PLAIN to LAST_SHRINE.
    as_shrine = has(needed, tile) + has(no_dry_twin, tile) + has(no_twin, tile)
    return LANDING if tile == state.landing else as_shrine
