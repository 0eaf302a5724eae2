"""Load the turn in progress of a Position, and check that the game can await what the Position says."""

from itertools import pairwise

from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.names import repeated
from islandsim.simulator.core.bits import bit, has, set_of
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import moving
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import position as positions
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.actions import current_action
from islandsim.simulator.fireball_island.board import steps_from
from islandsim.simulator.fireball_island.marbles import is_rival_victim
from islandsim.simulator.fireball_island.notation import AWAITED, Notation, number_of
from islandsim.simulator.fireball_island.position import Position, ThisTurn
from islandsim.simulator.fireball_island.routes import may_board
from islandsim.simulator.fireball_island.rules import Rules, is_unstable
from islandsim.simulator.fireball_island.state import Hands, State

_MARBLE_ACTIONS = (p.LAUNCH_EMBER, p.CATACLYSM)
# The ACTIONS during which the game can await each of these. The others arise while a marble rolls.
_ACTIONS_AWAITING = {
    e.AIM_EMBER: (p.LAUNCH_EMBER,),
    e.FLY_OFF: (p.LAUNCH_EMBER,),
    e.TURN_PIECE: (p.TURN_VUL_KAR, p.TURN_TREE, p.ROTATE),
    e.DO_ACTION: (p.CATACLYSM, p.DRAW_SOUVENIR),
}


def at_most(what: str, value: int, most: int) -> None:
    """Refuse a number in a position that the rules do not allow."""
    if value > most:
        raise InputError(f"{what} is {value}, but can be {most} at most. Lower it, or check {arg('rules')}.")


def _require(state: State, condition: object, what: str) -> None:
    """Refuse a position that lacks `what`, without which the game cannot await what it does."""
    if not condition:
        raise InputError(f'awaits = "{AWAITED[state.awaits].name}" needs {what}. Change one or the other.')


def _named(state: State, turn: ThisTurn, key: str, kind: str, names: dict[int, str]) -> int:
    """The number of what a key of `this_turn` names. The key must be given."""
    _require(state, getattr(turn, key) is not None, f"this_turn.{key}")
    with error_context(f"this_turn.{key}"):
        return number_of(kind, getattr(turn, key), names)


def _load_awaits(rules: Rules, state: State, position: Position) -> None:
    is_down = state.posture[state.active] != p.STANDING
    if position.awaits:
        state.awaits = next(awaits for awaits, words in AWAITED.items() if words.name == position.awaits)
    else:
        state.awaits = e.GAME_OVER if position.outcome else e.STAND if is_down else e.CARD
    if state.awaits == e.GAME_OVER:
        _require(state, position.outcome, "an outcome")
    elif not rules.equal_turns:
        _require(state, not position.outcome, "a game with no outcome yet")
    if state.awaits == e.STAND:
        _require(state, is_down, "the turn's pawn to have fallen")
    elif state.awaits in {e.CARD, e.USE_TREE_TURNER} | positions.MOVING:
        _require(state, not is_down, "the turn's pawn to be standing")
    for key in position.this_turn.model_dump(exclude_defaults=True):
        if state.awaits not in positions.APPLIES_WHILE[key]:
            raise InputError(
                f"this_turn.{key} does not apply while the game awaits {AWAITED[state.awaits].description}. "
                "Remove it, or set `awaits`."
            )


def _neighbours(rules: Rules, place: int) -> list[int]:
    """The places to which a route can go on from one."""
    boarding = [p.HELICOPTER] if place == rules.helipad else []
    return rules.neighbour[place, : rules.degree[place]].tolist() + boarding


def _jumped_holder_space(rules: Rules, state: State) -> int:
    """The space of the pawn with the Heart, which the active pawn must be able to jump."""
    spaces = [space for space in state.space[: state.pawns].tolist() if space < p.MAX_SPACES]
    start = int(state.space[state.active])
    rows = {one: [other for other in _neighbours(rules, one) if other in spaces] for one in (start, *spaces)}
    space = start if state.heart_holder == p.MAW else int(state.space[state.heart_holder])
    _require(
        state, steps_from(start, rows).get(space), "the Heart on the pawn's space, or on a pawn beside it"
    )
    return space


def _route_start(rules: Rules, state: State) -> int:
    """The space with the thing that the active pawn may take."""
    space = int(state.space[state.active])
    if state.awaits == e.TAKE_TOKEN:
        _require(
            state, rules.slab_at[space] & s.stocked_slabs(state), "a token on the slab of the pawn's space"
        )
    elif state.awaits == e.TAKE_SNAPSHOT:
        snapshot = s.new_snapshot(rules, state, space, state.snapshots[state.seat])
        _require(state, snapshot, "a snapshot on the pawn's space that its player may take")
    elif state.heart_holder == p.NOBODY:
        _require(state, space == rules.heart_space, "the pawn to be on the Heart's space")
    else:
        return _jumped_holder_space(rules, state)
    return space


def _check_route(notation: Notation, rules: Rules, state: State, route: list[int]) -> None:
    """Check the rest of a route, from the space that the active pawn is on or is jumping."""
    own = int(state.space[state.active])
    if twice := repeated(
        [notation.places[place] for place in (*{own, route[0]} - {p.HELICOPTER}, *route[1:])]
    ):
        raise InputError(f"It enters {twice} twice. List only the spaces that are still to come.")
    for one, other in pairwise(route):
        name = notation.places[one]
        stops = one == p.HELICOPTER or is_unstable(rules, one) or rules.terrain[one] == p.CAVE
        if other not in _neighbours(rules, one):
            raise InputError(f"{notation.places[other]} is not next to {name}. List every space on the way.")
        if stops and state.occupant[one] == p.NOBODY:
            raise InputError(f"A route stops at {name}. End it there.")
    if state.occupant[route[-1]] not in (p.NOBODY, state.active):
        raise InputError(f"It ends on another pawn, at {notation.places[route[-1]]}. Take it further.")
    entered = [place for place in route[1:] if state.occupant[place] == p.NOBODY]
    if len(entered) > state.turn.steps:
        raise InputError(f"It takes {len(entered)} steps, but {state.turn.steps} are left. Shorten it.")
    snapshots = state.snapshots[state.seat]
    for place in [own, *entered] if state.awaits != e.TAKE_HEART else entered:
        snapshots |= s.new_snapshot(rules, state, place, snapshots)
    if route[-1] == p.HELICOPTER and not may_board(rules, state, snapshots, rules.helipad in entered):
        raise InputError("This player may not board yet. End it on the island.")


def _load_move(notation: Notation, rules: Rules, state: State, given: ThisTurn) -> None:
    turn, awaits = state.turn, state.awaits
    _require(state, not state.boarded[state.active], "a pawn that has not boarded")
    turn.steps = rules.card_move[turn.card] if given.steps is None else given.steps
    at_most("this_turn.steps", turn.steps, rules.longest_move)
    if awaits in positions.PICKUPS:
        start = _route_start(rules, state)
        with error_context("this_turn.route"):
            route = [start, *(number_of("space", name, notation.places) for name in given.route)]
            _check_route(notation, rules, state, route)
        turn.route_length = len(route)
        turn.route[: len(route)] = route
    elif awaits in positions.IN_CAVE:
        _require(state, rules.terrain[state.space[state.active]] == p.CAVE, "the turn's pawn to be in a cave")
    else:
        _require(state, turn.steps, "a step left to take")
    if awaits in positions.APPLIES_WHILE["die"]:
        _require(state, given.die, "this_turn.die")
        turn.die = (given.die or 0) - 1
        at_most("this_turn.die", turn.die + 1, rules.die_sides)
    if awaits == e.PICK_CAVE:
        caves = moving.free_caves(rules, state, rules.caves_numbered[turn.die])
        _require(state, caves, "a free cave with the number rolled")


def _load_action(notation: Notation, rules: Rules, state: State, given: ThisTurn) -> None:
    turn = state.turn
    is_draw_by_action = state.awaits == e.DRAW_SOUVENIR and given.victim is None
    kinds = (p.DRAW_SOUVENIR,) if is_draw_by_action else _ACTIONS_AWAITING.get(state.awaits, _MARBLE_ACTIONS)
    fitting = [index for index, action in enumerate(rules.card_actions[turn.card]) if action in kinds]
    index = min(fitting, default=None) if given.action is None else given.action - 1
    wanted = " or ".join(p.ACTIONS[kind] for kind in kinds)
    _require(state, index in fitting, f"the card's action in progress to be {wanted}")
    turn.action_index = index or 0
    with error_context("this_turn.embers_launched"):
        forks = [number_of("ember", name, notation.embers) for name in given.embers_launched]
    turn.embers_launched = set_of(fork - p.FIRST_EMBER for fork in forks)
    is_cataclysm = current_action(rules, state) == p.CATACLYSM
    turn.fireballs_to_launch = given.fireballs_to_launch
    at_most("this_turn.fireballs_to_launch", turn.fireballs_to_launch, state.scar if is_cataclysm else 0)
    if is_draw_by_action:
        _require(state, given.lane is None and given.marble_at is None, "this_turn.victim, if a marble rolls")
    elif state.awaits in positions.WITH_VICTIM:
        _load_victim(notation, rules, state, given)
    elif state.awaits in positions.ROLLING:
        _load_fork(notation, rules, state, given)


def _lanes(notation: Notation) -> dict[int, str]:
    return {lane: name for lane, name in notation.lanes.items() if lane != p.SEA}


def _load_fork(notation: Notation, rules: Rules, state: State, given: ThisTurn) -> None:
    """Put the marble where it is about to take a lane: at a lane's end, on an ember's spot, or in Vul-Kar."""
    turn = state.turn
    if given.lane is None and current_action(rules, state) == p.LAUNCH_EMBER:
        turn.fork = _named(state, given, "ember", "ember", notation.embers)
        turn.aim = _named(state, given, "aim", "lane", _lanes(notation))
        _require(state, has(rules.lanes_from[turn.fork, 0], turn.aim), "an aim at one of that ember's lanes")
        turn.embers_launched |= bit(turn.fork - p.FIRST_EMBER)
        return
    _require(state, given.ember is None and given.aim is None, "an ember in no lane, if it has an aim")
    turn.fork = p.VUL_KAR
    if given.lane is not None:
        turn.lane = _named(state, given, "lane", "lane", _lanes(notation))
        turn.fork = rules.lane_fork[turn.lane]


def _load_victim(notation: Notation, rules: Rules, state: State, given: ThisTurn) -> None:
    """Put the marble at the pawn that it has reached."""
    turn, awaits = state.turn, state.awaits
    _require(state, given.victim, "this_turn.victim")
    victim = turn.victim = (given.victim or 0) - 1
    at_most("this_turn.victim", victim + 1, state.pawns)
    turn.losses = given.losses if awaits in (e.GIVE_UP, e.LANDING) else 0
    if awaits in (e.GIVE_UP, e.USE_EXTRA_THEFT):
        _require(state, s.treasures_of(state, victim), "a victim with a token or the Heart")
    is_ember = current_action(rules, state) == p.LAUNCH_EMBER
    if awaits == e.GIVE_UP and is_ember and victim == state.active and given.lane is None:
        return  # it pays for an ember that flew off
    turn.lane = _named(state, given, "lane", "lane", _lanes(notation))
    space = s.whereabouts(state, victim)
    if given.marble_at is not None:
        space = _named(state, given, "marble_at", "space", notation.places)
    over = rules.lane_space[turn.lane, : rules.lane_length[turn.lane]].tolist()
    _require(state, space in over, f"a lane that runs over {notation.places[space]}")
    turn.lane_index = over.index(space)
    posture = state.posture[victim]
    if awaits in positions.BEFORE_FALL:
        is_exposed = posture == p.STANDING and state.space[victim] == space and rules.hit_chance[space]
        _require(state, is_exposed, "a victim that stands where the marble is, and can be hit there")
    elif awaits == e.LANDING:
        _require(state, posture in (p.ACROSS, p.BESIDE_PATH), "a victim that has fallen across or off_path")
    elif awaits != e.MARBLE_STOP:
        _require(state, posture != p.STANDING, "a victim that has fallen")
    _require(state, awaits != e.USE_EXTRA_THEFT or is_rival_victim(state), "another player's pawn as victim")


def load_turn(notation: Notation, rules: Rules, state: State, position: Position) -> None:
    """Set what a state awaits, and its Turn. All else but the cards must have been loaded."""
    _load_awaits(rules, state, position)
    turn, awaits, given = state.turn, state.awaits, position.this_turn
    turn.skips_cave_roll = given.skips_cave_roll
    if awaits in positions.WITH_CARD:
        turn.card = _named(state, given, "card", "action card", dict(enumerate(notation.cards)))
    if awaits == e.DRAW_CARD:
        turn.card = 0  # any will do: all that still matters is that one has been played
    elif awaits == e.TAKE_FROM_MAW:
        _require(state, state.boarded[state.active], "the turn's pawn to have boarded")
        _require(state, s.treasures_of(state, p.MAW), "something in the Maw")
    elif awaits in positions.MOVING:
        _load_move(notation, rules, state, given)
    elif given.trees_to_turn:
        _require(state, given.action is None, "either this_turn.action or this_turn.trees_to_turn")
        at_most("this_turn.trees_to_turn", given.trees_to_turn, p.MAX_AMOUNT)
        turn.trees_to_turn = given.trees_to_turn
    elif awaits in positions.ACTING:
        _load_action(notation, rules, state, given)


def check_souvenir_question(rules: Rules, state: State, hands: Hands) -> None:
    """Refuse a question about souvenirs to a player who is not known to have one that answers it."""
    if not e.is_souvenir_question(state.awaits):
        return
    seat = s.asked_seat(state)
    if state.awaits == e.USE_EXTRA_MOVE:
        usable = moving.usable_extra_moves(rules, state, hands)
    else:
        usable = s.souvenirs_with(rules, hands, seat, e.souvenir_effect(state.awaits))
    _require(state, usable, f"a souvenir of that kind, which can be used, in players[{seat + 1}].souvenirs")
