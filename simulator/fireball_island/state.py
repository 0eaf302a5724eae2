"""A game's state, in two parts: the View that policies are shown, and the HiddenState that they are not.

Every decision is a Question with a list of options, and a policy answers with the index of one.
A slot is one of the spaces marked for a token, which are numbered apart so that they fit in a bit set.
"""

import math

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.bits import members
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island import pieces as p

# The kinds of question, each with what its options are.
(
    STAND,  # spaces to stand up on; the subject is the pawn's posture
    CARD,  # action cards
    ROUTE,  # the nodes of `routes` at which the move can end; the subject is its length
    TAKE_TOKEN,  # DECLINE and YES; the subject is the colour
    TAKE_SNAPSHOT,  # DECLINE and YES; the subject is the colour
    TAKE_HEART,  # DECLINE and YES
    USE_SOUVENIR,  # DECLINE and souvenirs; the subject is their effect
    AIM_EMBER,  # DECLINE, and a `fork_option` for each ember and lane
    TURN_PIECE,  # DECLINE, and a `fork_option` for each new facing of Vul-Kar or of a tree
    DO_ACTION,  # DECLINE and YES; the subject is the action
    GIVE_UP,  # the colours of the tokens that a fallen player could lose
) = range(11)
DECLINE, YES = -1, 1


class Routes(Record):
    """Every way for the active pawn to move, as a tree. Node 0 is where it stands, and parents come first."""

    node_count: int
    most_steps: int  # of any route
    parent: Ints = array(p.MAX_ROUTE_NODES)
    space: Ints = array(p.MAX_ROUTE_NODES)  # HELICOPTER for boarding
    steps: Ints = array(p.MAX_ROUTE_NODES)  # taken so far; jumping and boarding take none
    kind: Ints = array(p.MAX_ROUTE_NODES)  # how the space is entered: see `movegen`
    visited: Ints = array(p.MAX_ROUTE_NODES)  # a hashed set of the spaces so far: several share each bit
    tokens: Ints = array(p.MAX_ROUTE_NODES)  # the set of slots on the way that hold a token
    items: Ints = array(p.MAX_ROUTE_NODES)  # the set of snapshots held or passed, with HEART if it is passed


class Question(Record):
    """The decision that a policy is asked to make. Between questions it is blank."""

    kind: int
    seat: int  # who is asked
    subject: int  # what the question is about, which depends on its kind
    detail: int  # for USE_SOUVENIR: the space of the cave rolled, the victim's seat or the card played
    hand: int  # the set of that seat's action cards
    souvenirs: int  # and of its souvenirs
    option_count: int
    option: Ints = array(p.MAX_ROUTE_NODES)


class View(Record):
    """All that every player can see, and the current question."""

    players: int
    active: int  # the seat whose turn it is
    turn_number: int
    ending: int  # one of ENDINGS, or PLAYING
    last_turns_cause: int  # the one of ENDINGS that began the last turns, or PLAYING until then
    triggered: int  # the set of ENDINGS whose event has happened
    aboard: int  # how many pawns have boarded
    heart_holder: int  # a seat, or NOBODY
    penny_holder: int
    tokens_lying: int  # the set of slots that still hold a token
    scar: int  # fireballs in the Scar
    tracker: int  # fireballs on the Cataclysm Tracker
    cataclysms: int  # how many such cards have been played
    fireballs_rolled: int  # how many have left the Scar this turn
    embers_rolled: int  # the set of those launched this turn
    action_discard: int  # a set of cards
    souvenir_discard: int
    space: Ints = array(p.MAX_PLAYERS)  # each pawn's place
    posture: Ints = array(p.MAX_PLAYERS)  # STANDING, or one of FALLS
    fell_to: Ints = array(p.MAX_PLAYERS)  # the other space that a fallen pawn lies across, or its nearest
    has_set_out: Ints = array(p.MAX_PLAYERS)  # whether the pawn has been beyond the helipad
    boarded: Ints = array(p.MAX_PLAYERS)  # 1 for the first aboard, and so on; 0 until then
    turns_left: Ints = array(p.MAX_PLAYERS)  # once the last turns have begun; counts the turn in progress
    snapshots: Ints = array(p.MAX_PLAYERS)  # sets of colours
    souvenir_count: Ints = array(p.MAX_PLAYERS)
    tokens: Ints = array(p.MAX_PLAYERS, p.COLOUR_COUNT)
    maw: Ints = array(p.COLOUR_COUNT)  # tokens in the Maw
    snapshot_supply: Ints = array(p.COLOUR_COUNT)
    token_colour: Ints = array(p.MAX_TOKEN_SPACES)  # by slot
    facing: Ints = array(p.FORKS)  # always 0 for a fork that cannot turn
    occupant: Ints = array(p.PLACES)  # a seat, or NOBODY
    question: Question
    routes: Routes


class HiddenState(Record):
    """The decks, hands and random streams. A deck is a set with no order: a draw picks one of its cards."""

    action_deck: int
    souvenir_deck: int
    hand: Ints = array(p.MAX_PLAYERS)  # sets of action cards
    souvenirs: Ints = array(p.MAX_PLAYERS)
    setup_rng: Stream
    action_rng: Stream
    souvenir_rng: Stream
    die_rng: Stream
    marble_rng: Stream


class Workspace(Record):
    """The memory in which one thread plays a cell's games. An entrant is a place in the cell's lineup."""

    key: int  # of the cell's random streams
    space_count: int
    policy_number: Ints = array(p.MAX_PLAYERS)  # by entrant; those with the same policy share a number
    seating_count: int
    seating: Ints = array(math.factorial(p.MAX_PLAYERS), p.MAX_PLAYERS)  # see `cell.seatings`
    events: int  # how many the game has had so far
    game_number: int
    last_asked: int  # an entrant
    illegal_answer: int  # whether that entrant's answer was not one of the options
    hidden: HiddenState
    public: View  # numba reserves the attribute name `view`


@inlined
def in_last_turns(view: View) -> bool:
    """Whether the last turns have begun."""
    return view.last_turns_cause != p.PLAYING


@inlined
def place_pawn(view: View, seat: int, space: int) -> None:
    """Put a seat's pawn on a space, in the helicopter or off the path."""
    view.occupant[view.space[seat]] = p.NOBODY
    view.occupant[space] = seat if space < p.MAX_SPACES else p.NOBODY
    view.space[seat] = space


@inlined
def fork_option(fork: int, choice: int) -> int:
    """A fork and one of its lanes or facings, packed into one number."""
    return fork * p.OPTIONS_PER_FORK + choice


@inlined
def offer(view: View, option: int) -> None:
    """Add an option to the next question."""
    view.question.option[view.question.option_count] = option
    view.question.option_count += 1


@kernel
def offer_each(view: View, options: int) -> None:
    """Add each member of a set to the next question's options."""
    for option in members(options):
        offer(view, option)
