"""What a strategy wants this turn. Values are in UNITs to the point; a pull is a value for each step."""

from islandsim.policies.arithmetic import NO_VALUE, UNIT, ranked, scaled, unranked
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.bits import has, size
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.movegen import snapshots_needed
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.scoring import score, set_points

NEVER = -1000 * UNIT
ALWAYS = 1000 * UNIT


class Habits(Record):
    """The weights that every strategy has."""

    caution: int  # the cost of being knocked down
    caution_with_heart: int
    theft: int  # the value of knocking down a rival who has a token
    souvenir: int  # of drawing one
    keep_boost: int  # of each step on a souvenir not yet used
    keep_attack: int  # of a marble card not yet played
    cave_step: int  # of each step left on coming out of a cave
    last_pace: int  # steps a turn to count on, times UNIT, when heading home in the last turns


class Aims(Record):
    token: Ints = array(p.COLOUR_COUNT)  # the value of taking one
    token_pull: int  # factor on the tokens near the end of a move
    snapshot: int
    tour: int  # the set of snapshots to fetch on the way home
    tour_pull: int
    heart: int
    heart_pull: int
    board: int
    theft: Ints = array(p.MAX_PLAYERS)  # the value of knocking each seat down
    hurry: int  # of moving the Tracker on
    caution: int
    souvenir: int
    keep_boost: int
    keep_attack: int
    cave_step: int
    last_pace: int


class Memory(Record):
    aims: Aims
    is_winning: int
    boost: int  # these two are decided with the card
    route: int
    lane_gain: Ints = array(p.SEA + 1)


@inlined
def needs_aims(view: s.View) -> bool:
    return view.question.kind == s.CARD or view.question.kind == s.STAND


@inlined
def next_token_points(rules: Rules, view: s.View, colour: int) -> int:
    held = view.tokens[view.active, colour]
    return set_points(rules, held + 1) - set_points(rules, held)


@inlined
def token_count(view: s.View, seat: int) -> int:
    count = 0
    for colour in range(p.COLOUR_COUNT):
        count += view.tokens[seat, colour]
    return count


@inlined
def boarding_points(rules: Rules, view: s.View, snapshots: int) -> int:
    return rules.snapshot_points * size(snapshots) + rules.penny_points * (view.aboard == 0)


@kernel
def lead(rules: Rules, view: s.View, snapshot_factor: int) -> int:
    """The active player's lead on the best rival, counting snapshots still on the island at a factor."""
    best, mine = NO_VALUE, 0
    for seat in range(view.players):
        ashore = rules.snapshot_points * size(view.snapshots[seat]) * (view.boarded[seat] == 0)
        value = UNIT * score(rules, view, seat) + ashore * snapshot_factor
        if seat == view.active:
            mine = value
        else:
            best = max(best, value)
    return mine - best


@inlined
def ends_game(rules: Rules, snapshots: int) -> bool:
    return snapshots == p.ALL_COLOURS and rules.consequence[p.THREE_SNAPSHOTS] == p.ENDS_GAME


@kernel
def best_tour(rules: Rules, view: s.View, detour: int) -> int:
    """The snapshots to fetch before boarding: those it needs, and each other within `detour` / UNIT steps."""
    held, here, best = view.snapshots[view.active], view.space[view.active], ranked(NO_VALUE, 0)
    available = 0
    for colour in range(p.COLOUR_COUNT):
        available |= (view.snapshot_supply[colour] > 0 and not has(held, colour)) << colour
    here = view.fell_to[view.active] if here == p.OFF_THE_PATH else here
    for tour in range(p.ALL_COLOURS + 1):
        enough = size(held | tour) >= snapshots_needed(rules, view)
        if enough and tour & ~available == 0 and not ends_game(rules, held | tour):
            best = max(best, ranked(size(tour) * detour - UNIT * rules.tour[tour, here], tour))
    return unranked(best)[1]


@kernel
def plain_aims(rules: Rules, view: s.View, habits: Habits, aims: Aims) -> None:
    """Take points that lie on the way, go out of the way for nothing, and stay on the island."""
    for colour in range(p.COLOUR_COUNT):
        aims.token[colour] = UNIT * next_token_points(rules, view, colour)
    aims.token_pull = aims.tour = aims.tour_pull = aims.heart_pull = aims.hurry = 0
    aims.snapshot, aims.heart, aims.board = UNIT, UNIT * rules.heart_points, NEVER
    for seat in range(view.players):
        loot = (
            rules.heart_points * UNIT // 2
            if view.heart_holder == seat
            else UNIT * (token_count(view, seat) > 0)
        )
        aims.theft[seat] = scaled(loot, habits.theft)
    aims.caution = habits.caution_with_heart if view.heart_holder == view.active else habits.caution
    aims.souvenir, aims.keep_boost, aims.keep_attack = habits.souvenir, habits.keep_boost, habits.keep_attack
    aims.cave_step, aims.last_pace = habits.cave_step, habits.last_pace
