"""A game in progress: the State that everyone can see, and the Hands that only their owners can.

The two together are the whole game, so a copy of them can be played on. A deck is whatever is in no hand and
on no pile, and has no order. A policy is shown a View, which adds the current question to the State.

Pawns are numbered in turn order, and pawn number `n` belongs to seat `n % players`. A player's snapshots are
a bit set, with a member for each colour, and three more for the second of each that two pawns allow.
"""

from typing import Any

from islandsim.simulator.compiler.intrinsics import recast
from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.bits import bit, bit_if, first_n
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules


class Turn(Record):
    """How far the current turn has got."""

    card: int  # the action card played, or NOTHING until then
    # The move.
    steps: int  # still to take
    skips_cave_roll: int  # whether the pawn has just stood up in a cave, after falling off the island
    die: int  # the number last rolled for a cave, from 0
    route: Ints = array(p.MAX_ROUTE_LENGTH)  # the spaces of the chosen route, from the one that it starts on
    route_length: int
    route_index: int  # of the space that the pawn is on, or is jumping
    # The actions.
    action_index: int  # of the card's action that is in progress, or NOTHING before the first
    trees_to_turn: int  # still to come from a souvenir
    embers_launched: int  # a set
    fireballs_to_launch: int  # still to come in a cataclysm
    # The marble that is rolling.
    fork: int  # the last fork that it reached
    aim: int  # the lane at which an ember is aimed, or NOTHING once it has taken a lane
    lane: int  # the lane that it is in, or NOTHING
    lane_index: int  # of the space of that lane that it has reached
    victim: int  # the pawn that it has reached, or NOBODY
    losses: int  # how many treasures the victim has still to give up


class State(Record):
    """All that every player can see."""

    awaits: int  # see `events`
    players: int
    pawns: int
    pawns_each: int
    active: int  # the pawn whose turn it is
    seat: int  # the seat that owns that pawn
    turn_number: int
    ending: int  # the one of ENDINGS that ends the game, or PLAYING
    last_turns_cause: int  # the one of ENDINGS that began the last turns, or PLAYING until then
    triggered: int  # the set of ENDINGS whose event has happened
    arrivals: int  # how many pawns have reached the helipad with the right to board
    aboard: int  # how many pawns have boarded
    heart_holder: int  # a pawn, MAW, or NOBODY while it lies on its space
    penny_holder: int  # a pawn or MAW
    scar: int  # fireballs in the Scar
    tracker: int  # fireballs on the Cataclysm Tracker
    cataclysms: int  # how many such cards have been played since the Tracker was last cleared
    tracker_cards: int  # the set of action cards on the Tracker
    action_discard: int  # a set of action cards
    souvenir_discard: int  # a set of souvenirs
    open_viewpoints: int  # the set of viewpoints that have a snapshot left
    slabs_with: Ints = array(p.COLOUR_COUNT)  # the set of slabs that hold a token of each colour
    # By pawn.
    space: Ints = array(p.MAX_PAWNS)  # a space, HELICOPTER or OFF_THE_PATH
    posture: Ints = array(p.MAX_PAWNS)  # STANDING, or one of FALLS
    fell_to: Ints = array(p.MAX_PAWNS)  # the other space that a fallen pawn lies across, or the nearest
    arrived: Ints = array(p.MAX_PAWNS)  # 1 for the first of the arrivals, and so on; 0 until then
    boarded: Ints = array(p.MAX_PAWNS)  # 1 for the first aboard, and so on; 0 until then
    turns_left: Ints = array(p.MAX_PAWNS)  # how many last turns it has yet to begin
    tokens: Ints = array(p.MAW + 1, p.COLOUR_COUNT)  # by pawn or MAW
    # By seat.
    snapshots: Ints = array(p.MAX_PLAYERS)
    souvenir_count: Ints = array(p.MAX_PLAYERS)
    # The island.
    slab_tokens: Ints = array(p.MAX_SLABS, p.COLOUR_COUNT)
    viewpoint_cards: Ints = array(p.MAX_VIEWPOINTS)  # how many snapshots each has left
    facing: Ints = array(p.FORKS)  # always 0 for a fork that cannot turn
    occupant: Ints = array(p.PLACES)  # a pawn, or NOBODY
    turn: Turn


class Hands(Record):
    """The cards that each seat holds, as sets."""

    cards: Ints = array(p.MAX_PLAYERS)
    souvenirs: Ints = array(p.MAX_PLAYERS)


class Node(Record):
    """One space on a route, with all that the route has passed so far."""

    parent: int  # the node before it
    space: int  # HELICOPTER for boarding
    kind: int  # how the space is entered: see `routes`
    steps: int  # taken so far
    visited: int  # a hashed set of the spaces so far, in which several spaces share each bit
    slabs: int  # the set of slabs passed, empty or not
    items: int  # the set of snapshots held or passed, with `routes.HEART` if the Heart is passed


class Routes(Record):
    """Every way for the active pawn to move, as a tree. Node 0 is where it stands, and parents come first."""

    length: int  # the longest move that the tree serves, or 0 if there is no tree
    most_steps: int  # of any route that does not board
    node_count: int
    node: Any = array(p.MAX_ROUTE_NODES, of=Node.dtype)


class Question(Record):
    """The options of the question that the game awaits, and the cards of the player who is asked."""

    seat: int
    hand: int  # a set of action cards
    souvenirs: int  # a set
    option_count: int
    option: Ints = array(p.MAX_ROUTE_NODES)  # events. DECLINE, if it is among them, comes first


class View(State):
    """What a policy is shown. It answers with the index of one of the question's options."""

    question: Question
    routes: Routes


_STATE = State.dtype


@inlined
def state_of(view: View) -> State:
    """The part of a view that is its State, for copying. It shares the view's memory."""
    return recast(view, _STATE)


@inlined
def seat_of(state: State, pawn: int) -> int:
    """The seat that owns a pawn."""
    return pawn if pawn < state.players else pawn - state.players


@inlined
def asked_seat(state: State) -> int:
    """Who must answer the question that the game awaits."""
    is_for_victim = (state.awaits == e.GIVE_UP) | (state.awaits == e.USE_SHIELD)
    return seat_of(state, state.turn.victim if is_for_victim else state.active)


@inlined
def in_last_turns(state: State) -> bool:
    """Whether the last turns have begun. In the printed rules, that is when the helicopter returns."""
    return state.last_turns_cause != p.PLAYING


@inlined
def place_pawn(state: State, pawn: int, space: int) -> None:
    """Put a pawn on a space, in the helicopter or off the path."""
    state.occupant[state.space[pawn]] = p.NOBODY
    state.occupant[space] = pawn if space < p.MAX_SPACES else p.NOBODY
    state.space[pawn] = space


@inlined
def whereabouts(state: State, pawn: int) -> int:
    """A pawn's place or, if it lies off the path, the space that it is nearest to."""
    return state.fell_to[pawn] if state.space[pawn] == p.OFF_THE_PATH else state.space[pawn]


@inlined
def stocked_slabs(state: State) -> int:
    """The set of slabs that still hold a token."""
    slabs = 0
    for colour in range(p.COLOUR_COUNT):
        slabs |= state.slabs_with[colour]
    return slabs


@inlined
def every_snapshot(state: State) -> int:
    """The set of snapshots of a player who has all that are allowed."""
    return first_n(p.COLOUR_COUNT * state.pawns_each)


@inlined
def colours_of(snapshots: int) -> int:
    """The set of colours in a set of snapshots."""
    return (snapshots | snapshots >> p.COLOUR_COUNT) & p.ALL_COLOURS


@inlined
def new_snapshot(rules: Rules, state: State, space: int, held: int) -> int:
    """The snapshot that a player who has the set `held` can take on a space: a set of one, or of none."""
    if not rules.viewpoint_at[space] & state.open_viewpoints:
        return 0
    colour = rules.snapshot_colour[space]
    return bit(colour) & ~held or bit(colour + p.COLOUR_COUNT) & every_snapshot(state) & ~held


@inlined
def treasures_of(state: State, holder: int) -> int:
    """The set of TREASURES that a pawn can lose, or that the Maw has. Nobody loses the Penny."""
    held = bit_if(state.heart_holder == holder, p.HEART)
    held |= bit_if((state.penny_holder == p.MAW) & (holder == p.MAW), p.PENNY)
    for colour in range(p.COLOUR_COUNT):
        held |= bit_if(state.tokens[holder, colour], colour)
    return held


@inlined
def pass_treasure(state: State, treasure: int, giver: int, taker: int) -> None:
    """Move one of TREASURES from one holder to another. Each is a pawn or MAW."""
    if treasure == p.HEART:
        state.heart_holder = taker
    elif treasure == p.PENNY:
        state.penny_holder = taker
    else:
        state.tokens[giver, treasure] -= 1
        state.tokens[taker, treasure] += 1


@inlined
def _in_any_hand(hands: Ints) -> int:
    cards = 0
    for seat in range(p.MAX_PLAYERS):
        cards |= hands[seat]
    return cards


@inlined
def action_deck(rules: Rules, state: State, hands: Hands) -> int:
    """The set of action cards that are still to be drawn."""
    elsewhere = _in_any_hand(hands.cards) | state.action_discard | state.tracker_cards
    return first_n(rules.action_deck_size) & ~elsewhere


@inlined
def souvenir_deck(rules: Rules, state: State, hands: Hands) -> int:
    """The set of souvenirs that are still to be drawn."""
    return first_n(rules.souvenir_deck_size) & ~(_in_any_hand(hands.souvenirs) | state.souvenir_discard)


@inlined
def souvenirs_with(rules: Rules, hands: Hands, seat: int, effect: int) -> int:
    """The set of a seat's souvenirs that have one of EFFECTS."""
    return hands.souvenirs[seat] & rules.souvenirs_with[effect]
