"""What the features of one decision share: who moves next, and which flood cards may come."""

from islandsim.policies.arithmetic import pick
from islandsim.policies.forbidden_island.value.distances import Distances, redraw
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.bits import has, rest, size
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import next_flood_cards
from islandsim.simulator.forbidden_island.odds import CERTAIN, chance_in_group, expected_rises
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State

# Moments. The flood's are counted on by the cards it has left.
TURN_START, BEFORE_DRAWS, BETWEEN_DRAWS, LAST_FLOOD_CARD = range(4)
# Stakes: what a tile's sinking would cost.
PLAIN, SHRINE, SHRINE_WITH_FLOODED_TWIN, LAST_SHRINE, LANDING = range(5)
# Threats: how soon a tile's card may come.
DEEP, NEXT_TURN, THIS_TURN, DISCARDED, AFTER_A_RISE = range(5)
# Risks grade the threats more finely, by these chances. A second set of them holds before the treasure draws.
_NEXT_TURN_GRADES = (CERTAIN * 3 // 10,)
_THIS_TURN_GRADES = (CERTAIN // 8, CERTAIN // 4, CERTAIN * 9 // 20, CERTAIN - 1)
_RISE_GRADES = (0, CERTAIN // 20, CERTAIN // 8, CERTAIN // 4)
_FIRST_NEXT_TURN_RISK, _FIRST_THIS_TURN_RISK, _FIRST_DISCARD_RISK, _RISKS_PER_SET = 1, 3, 8, 13
_THREAT_BY_RISK = (DEEP, *[NEXT_TURN] * 2, *[THIS_TURN] * 5, *[DISCARDED] * 2, *[AFTER_A_RISE] * 3)
_PILES = 4  # deep in the flood deck, its top group, the next group, and the discards


class Outlook(Record):
    distances: Distances
    moment: int
    draws: int  # flood cards still to come in this turn
    rise_risk: int  # graded: that the next treasure draws bring up a given discarded card
    top_group: int
    second_group: int
    risk: Ints = array(_PILES)
    threat: Ints = array(_PILES)
    order: Ints = array(p.MAX_PLAYERS)
    next_seat: int


@inlined
def _grade(chance: int, grades: tuple[int, ...]) -> int:
    passed = 0
    for grade in grades:
        passed += chance > grade
    return passed


@inlined
def _risk_in_deck(group: int, draws: int, next_draws: int) -> int:
    if draws > 0:
        return _FIRST_THIS_TURN_RISK + _grade(chance_in_group(group, draws), _THIS_TURN_GRADES)
    chance = chance_in_group(group, draws + next_draws)
    return (_FIRST_NEXT_TURN_RISK + _grade(chance, _NEXT_TURN_GRADES)) * (chance > 0)


@inlined
def _grade_risks(rules: Rules, state: State, outlook: Outlook) -> None:
    each_turn, drawing = rules.flood_cards[state.water_level], BEFORE_DRAWS <= outlook.moment <= BETWEEN_DRAWS
    top = outlook.top_group = next_flood_cards(state)
    second = outlook.second_group = state.flood_deck[state.flood_groups - 2] if state.flood_groups > 1 else 0
    rises = expected_rises(
        state, state.draws_left if outlook.moment == BETWEEN_DRAWS else rules.treasure_draws
    )
    after_rise = chance_in_group(state.flood_discard, pick(rules.flood_cards, state.water_level + 1))
    outlook.rise_risk = _grade(min(rises, CERTAIN) * after_rise // CERTAIN, _RISE_GRADES)
    in_deck = size(state.land & ~state.flood_discard)
    discard_risk = _FIRST_DISCARD_RISK + outlook.rise_risk
    if in_deck < outlook.draws:
        discard_risk = _risk_in_deck(state.flood_discard, outlook.draws - in_deck, each_turn)
    risks = (
        _risk_in_deck(state.land & ~top & ~second, outlook.draws - size(top | second), each_turn),
        _risk_in_deck(top, outlook.draws, each_turn),
        _risk_in_deck(second, outlook.draws - size(top), each_turn),
        discard_risk,
    )
    for pile in range(_PILES):
        outlook.risk[pile] = risks[pile] + _RISKS_PER_SET * drawing
        outlook.threat[pile] = _THREAT_BY_RISK[risks[pile]]


@inlined
def moment_of(rules: Rules, state: State) -> int:
    """Once a turn's first action is taken, the position counts as if its last had been."""
    if state.phase == p.FLOOD_DRAW:
        return LAST_FLOOD_CARD + state.draws_left - 1
    if state.phase == p.TREASURE_DRAW:
        return BEFORE_DRAWS + (state.draws_left < rules.treasure_draws)
    return BEFORE_DRAWS if state.actions_left < rules.actions_per_turn else TURN_START


@kernel
def look_out(rules: Rules, state: State, outlook: Outlook, moment: int) -> None:
    """Prepare to value positions that differ from this one only by moves."""
    if outlook.distances.land != state.land:
        redraw(rules, state, outlook.distances)
    outlook.moment = moment
    outlook.draws = rules.flood_cards[state.water_level] * (moment != TURN_START)
    if moment >= LAST_FLOOD_CARD:
        outlook.draws = state.draws_left
    next_seat = state.active + (moment != TURN_START)
    outlook.next_seat = next_seat = next_seat * (next_seat < state.players)
    for seat in range(p.MAX_PLAYERS):
        outlook.order[seat] = seat - next_seat + state.players * (seat < next_seat)
    _grade_risks(rules, state, outlook)


@inlined
def pile_of(state: State, outlook: Outlook, tile: int) -> int:
    """Where a tile's card is, as an index into `risk` and `threat`."""
    discarded = has(state.flood_discard, tile)
    return has(outlook.top_group, tile) | 2 * has(outlook.second_group, tile) | 3 * discarded


@inlined
def key_tiles(state: State) -> tuple[int, int, int]:
    """The shrines still needed; those of them without a dry twin; and those without any."""
    needed, pressed, last = 0, 0, 0
    for treasure in range(p.TREASURE_COUNT):
        left = state.shrines[treasure] & state.land & (has(state.captured, treasure) - 1)
        dry = left & ~state.flooded
        needed |= left
        pressed |= left if dry == 0 else dry * (rest(dry) == 0)
        last |= left * (rest(left) == 0)
    return needed, pressed, last


@inlined
def stake_of(state: State, keys: tuple[int, int, int], tile: int) -> int:
    needed, pressed, last = keys
    return has(needed, tile) + has(pressed, tile) + has(last, tile) + LANDING * (tile == state.landing)
