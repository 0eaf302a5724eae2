"""Positions and game records as they are written in files, and the Position of a game in progress.

A Position names everything in words, and counts seats and pawns from 1. `loading` goes the other way: it
checks a Position against the rules, and makes the State and the Hands that kernels play on.
"""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field

from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.config.schema import Schema, check_version, one_of
from islandsim.simulator.core.bits import bit, members, size
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.notation import AWAITED, HELICOPTER, Notation
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Hands, State

FORMAT_VERSION = 1

Game = Annotated[str, one_of("game", [p.GAME])]
Colour = Annotated[str, one_of("colour", p.COLOURS)]
Treasure = Annotated[str, one_of("treasure", p.TREASURES, {"Lucky Penny": "penny"})]
Fall = Annotated[str, one_of("fall", p.FALLS)]
Ending = Annotated[str, one_of("ending", p.ENDINGS)]
Awaits = Annotated[str, one_of("question or roll", [awaited.name for awaited in AWAITED.values()])]
Count = Annotated[int, Field(ge=0, le=p.MAX_TURNS)]
Ordinal = Annotated[int, Field(ge=1, le=p.MAX_TURNS)]

# What a game can await, in groups.
PICKUPS = {e.TAKE_TOKEN, e.TAKE_SNAPSHOT, e.TAKE_HEART}
IN_CAVE = {e.CAVE_DIE, e.USE_CAVE_REROLL, e.PICK_CAVE}
MOVING = {e.USE_EXTRA_MOVE, e.ROUTE} | IN_CAVE | PICKUPS
BEFORE_FALL = {e.HIT, e.USE_SHIELD, e.FALL}
WITH_VICTIM = BEFORE_FALL | {e.LANDING, e.GIVE_UP, e.USE_EXTRA_THEFT, e.DRAW_SOUVENIR, e.MARBLE_STOP}
ROLLING = WITH_VICTIM | {e.FLY_OFF, e.LANE}
ACTING = ROLLING | {e.AIM_EMBER, e.TURN_PIECE, e.DO_ACTION}
WITH_CARD = MOVING | ACTING | {e.TAKE_FROM_MAW, e.USE_TREE_TURNER}
# For each key of ThisTurn: what the game may be awaiting when that key has a meaning.
APPLIES_WHILE = {
    "card": WITH_CARD,
    "skips_cave_roll": {e.CARD, e.USE_EXTRA_MOVE},
    "steps": MOVING,
    "die": {e.USE_CAVE_REROLL, e.PICK_CAVE},
    "route": PICKUPS,
    "trees_to_turn": {e.TURN_PIECE},
    "action": ACTING,
    "embers_launched": ACTING,
    "fireballs_to_launch": ROLLING,
    "aim": {e.FLY_OFF, e.LANE},
    "ember": {e.FLY_OFF, e.LANE},
    "lane": WITH_VICTIM | {e.LANE},
    "marble_at": WITH_VICTIM,
    "victim": WITH_VICTIM,
    "losses": {e.GIVE_UP},
}


class Pawn(Schema):
    """Where a pawn is, and what it carries."""

    at: str = HELICOPTER  # for a pawn that lies off the path, the space that it is nearest to
    fallen: Fall | None = None
    across: str | None = None  # the second space of a pawn that has fallen across two
    treasures: list[Treasure] = Field(default_factory=list)
    boarded: Count = 0  # 1 for the first aboard, and so on
    arrived: Count = 0  # the same for reaching the helipad with the right to board; 0 takes `boarded`
    turns_left: Count | None = None  # last turns yet to begin; None is all of them but the one in progress


class Player(Pawn):
    """One player, with the keys of their pawn."""

    cards: list[str] = Field(default_factory=list)  # those that are known; the rest of the hand is dealt
    souvenirs: list[str] = Field(default_factory=list)
    hidden_souvenirs: Count = 0  # how many more the player holds
    snapshots: list[Colour] = Field(default_factory=list)
    second_pawn: Pawn | None = None


class ThisTurn(Schema):
    """How far the turn in progress has got. APPLIES_WHILE says when each key may be given."""

    card: str | None = None  # it is on no pile, unless its cataclysm is over
    skips_cave_roll: bool = False  # whether the pawn has just stood up, after falling off the island
    steps: Count | None = None  # still to take; None is all of the card's
    die: Ordinal | None = None  # the number rolled for a cave
    route: list[str] = Field(default_factory=list)  # the places still to enter or jump
    trees_to_turn: Count = 0  # for a souvenir, counting the one in question
    action: Ordinal | None = None  # which of the card's is in progress; None is the first that fits
    embers_launched: list[str] = Field(default_factory=list)
    fireballs_to_launch: Count = 0  # after the one that is rolling
    ember: str | None = None  # one that has been launched, and has not yet taken a lane
    aim: str | None = None  # the lane that it is aimed at
    lane: str | None = None  # that the marble is in, or at the end of
    marble_at: str | None = None  # the space of that lane that it has reached; None is the victim's
    victim: Ordinal | None = None  # the pawn that it has reached
    losses: Annotated[int, Field(ge=1, le=p.MAX_AMOUNT)] = 1  # treasures that the victim has yet to give up


class Position(Schema):
    """Any moment of a game. A key that is left out is as at set-up, or at the start of a turn.

    The decks and the Maw are not listed: each holds what is nowhere else.
    """

    layout: ClassVar[None] = None  # it never replaces the rules' board with one of its own

    format_version: int = FORMAT_VERSION
    game: Game = p.GAME
    board: str | None = None  # its name, which the rules' board must have
    difficulty: str = "normal"
    players: list[Player] = Field(min_length=p.MIN_PLAYERS, max_length=p.MAX_PLAYERS)  # in seat order
    turn: Ordinal = 1  # the pawn whose turn it is. Second pawns are numbered after the first ones
    turn_number: Ordinal = 1
    awaits: Awaits | None = None  # None is the start of the turn, or the end if there is an outcome
    this_turn: ThisTurn = Field(default_factory=ThisTurn)
    slabs: dict[str, list[Colour]] = Field(default_factory=dict)  # the tokens reached from each space
    snapshots_taken: list[str] = Field(default_factory=list)  # the space of each that the players hold
    heart_in_maw: bool = False
    vul_kar: str | None = None  # his facing
    trees: dict[str, str] = Field(default_factory=dict)  # their facings
    scar: Count | None = None  # fireballs; the others are on the Tracker
    tracker: list[str] = Field(default_factory=list)  # the cards on it
    cataclysms: Count | None = None  # towards the next fireball; None is one for each of those cards
    discard: list[str] = Field(default_factory=list)
    souvenir_discard: list[str] = Field(default_factory=list)
    triggered: list[Ending] | None = None  # those that have had their effect; None is all that can be seen
    last_turns: Ending | None = None  # the one that began them
    outcome: Ending | None = None  # with equal turns, it is known before the last round is finished

    @classmethod
    def read(cls, data: object) -> Self:
        """Validate a position that was read from a file. `loading` then tests it against the rules."""
        check_version(data, "position", FORMAT_VERSION)
        return cls.parse(data)

    @property
    def pawns(self) -> list[Pawn]:
        """Every pawn, in turn order."""
        return [*self.players, *(player.second_pawn for player in self.players if player.second_pawn)]


class GameRecord(Schema):
    """A game as it is written in a file: its rules, its first position, and all that followed."""

    format_version: int = FORMAT_VERSION
    game: Game = p.GAME
    rules: str | dict[str, Any] | None = None  # a preset's name, or settings
    policies: list[str] | None = None  # who played each seat
    start: Position
    events: list[str]  # the moves and the outcomes of chance, as `notation` writes them

    @classmethod
    def read(cls, data: object) -> Self:
        """Validate a game record that was read from a file."""
        check_version(data, "game record", FORMAT_VERSION)
        check_version(data.get("start") if isinstance(data, dict) else None, "position", FORMAT_VERSION)
        return cls.parse(data)


def card_in_play(rules: Rules, state: State) -> int:
    """The turn's card as a set, if the State has it among the discards and a Position on no pile."""
    turn = state.turn
    if state.awaits not in WITH_CARD:
        return 0
    finished = rules.card_actions[turn.card, : max(turn.action_index, 0)]
    return 0 if p.CATACLYSM in finished else bit(turn.card)


def _card_names(names: Sequence[str], cards: int) -> list[str]:
    return sorted(names[card] for card in members(cards))


def _colours(counts: Ints) -> list[str]:
    """A colour for each token, given how many there are of each."""
    return [colour for colour, count in zip(p.COLOURS, counts.tolist(), strict=True) for _ in range(count)]


def _ending_name(ending: int) -> str | None:
    return None if ending == p.PLAYING else p.ENDINGS[ending]


def _pawn_keys(notation: Notation, state: State, pawn: int) -> dict[str, Any]:
    posture, place, fell_to = state.posture[pawn], s.whereabouts(state, pawn), state.fell_to[pawn]
    holders = {"heart": state.heart_holder, "penny": state.penny_holder}
    return {
        "at": notation.places[place],
        "fallen": None if posture == p.STANDING else p.FALLS[posture],
        "across": notation.places[fell_to] if posture == p.ACROSS and fell_to != place else None,
        "treasures": _colours(state.tokens[pawn]) + [name for name in holders if holders[name] == pawn],
        "boarded": int(state.boarded[pawn]),
        "arrived": int(state.arrived[pawn]),
        "turns_left": max(int(state.turns_left[pawn]), 0) if s.in_last_turns(state) else None,
    }


def _player(notation: Notation, state: State, hands: Hands, seat: int) -> Player:
    has_two_pawns = state.pawns_each > 1
    return Player(
        **_pawn_keys(notation, state, seat),
        cards=_card_names(notation.cards, hands.cards[seat]),
        souvenirs=_card_names(notation.souvenirs, hands.souvenirs[seat]),
        hidden_souvenirs=int(state.souvenir_count[seat]) - size(hands.souvenirs[seat]),
        snapshots=sorted(p.COLOURS[one % p.COLOUR_COUNT] for one in members(state.snapshots[seat])),
        second_pawn=Pawn(**_pawn_keys(notation, state, seat + state.players)) if has_two_pawns else None,
    )


def _this_turn(notation: Notation, rules: Rules, state: State) -> ThisTurn:
    """The keys of ThisTurn that apply. The Turn's other fields may be left over from earlier."""
    turn, awaits = state.turn, state.awaits
    values: dict[str, Any] = {
        "skips_cave_roll": bool(turn.skips_cave_roll),
        "steps": int(turn.steps),
        "die": int(turn.die) + 1,
        "route": [notation.places[place] for place in turn.route[turn.route_index + 1 : turn.route_length]],
        "trees_to_turn": int(turn.trees_to_turn),
        "embers_launched": [notation.embers[p.FIRST_EMBER + one] for one in members(turn.embers_launched)],
        "fireballs_to_launch": int(turn.fireballs_to_launch),
        "losses": int(turn.losses),
    }
    if turn.card != p.NOTHING:
        values["card"] = notation.cards[turn.card]
    if turn.action_index != p.NOTHING:
        values["action"] = int(turn.action_index) + 1
    if turn.aim != p.NOTHING:
        values |= {"ember": notation.embers[turn.fork], "aim": notation.lanes[turn.aim]}
    if turn.victim != p.NOBODY:
        values["victim"] = int(turn.victim) + 1
    if turn.lane != p.NOTHING:
        values["lane"] = notation.lanes[turn.lane]
    if turn.lane != p.NOTHING and turn.victim != p.NOBODY:
        values["marble_at"] = notation.places[rules.lane_space[turn.lane, turn.lane_index]]
    return ThisTurn(**{key: value for key, value in values.items() if awaits in APPLIES_WHILE[key]})


def _island_keys(notation: Notation, rules: Rules, state: State) -> dict[str, Any]:
    slabs = {rules.slab_space[slab]: state.slab_tokens[slab] for slab in members(s.stocked_slabs(state))}
    taken = rules.viewpoint_space.repeat(rules.viewpoint_cards - state.viewpoint_cards)
    facing = state.facing.tolist()
    return {
        "slabs": {notation.places[space]: _colours(counts) for space, counts in slabs.items()},
        "snapshots_taken": [notation.places[space] for space in taken.tolist()],
        "heart_in_maw": bool(state.heart_holder == p.MAW),
        "vul_kar": notation.facings[p.VUL_KAR][facing[p.VUL_KAR]],
        "trees": {name: notation.facings[fork][facing[fork]] for fork, name in notation.trees.items()},
    }


def to_position(
    board: str, difficulty: str, notation: Notation, rules: Rules, state: State, hands: Hands
) -> Position:
    """The Position of a game in progress, on the board and at the difficulty of these names."""
    return Position(
        board=board,
        difficulty=difficulty,
        players=[_player(notation, state, hands, seat) for seat in range(state.players)],
        turn=int(state.active) + 1,
        turn_number=int(state.turn_number),
        awaits=AWAITED[state.awaits].name,
        this_turn=_this_turn(notation, rules, state),
        **_island_keys(notation, rules, state),
        scar=int(state.scar),
        tracker=_card_names(notation.cards, state.tracker_cards),
        cataclysms=int(state.cataclysms),
        discard=_card_names(notation.cards, state.action_discard & ~card_in_play(rules, state)),
        souvenir_discard=_card_names(notation.souvenirs, state.souvenir_discard),
        triggered=[p.ENDINGS[ending] for ending in members(state.triggered)],
        last_turns=_ending_name(state.last_turns_cause),
        outcome=_ending_name(state.ending),
    )
