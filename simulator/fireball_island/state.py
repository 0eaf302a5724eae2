"""A game's state, in two parts: the View that a policy is handed, and the Secrets that it is not."""

import math

from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.streams import Stream
from islandsim.simulator.fireball_island import pieces as p

# The questions that a policy answers, each with the number of one option. An option holds:
(
    STAND,  # a space
    CARD,  # an action card
    ROUTE,  # the node of `routes` at which the move ends
    TAKE_TOKEN,  # YES or DECLINE; the subject is the colour
    TAKE_SNAPSHOT,  # likewise
    TAKE_HEART,  # YES or DECLINE
    USE_SOUVENIR,  # one, or DECLINE; the subject is its effect, the detail the cave, victim or card at hand
    AIM_EMBER,  # a `setting` of an ember's fork and a lane, or DECLINE
    TURN_PIECE,  # a `setting` of the fork of Vul-Kar or a tree and a facing, or DECLINE
    DO_ACTION,  # YES or DECLINE; the subject is the action
    GIVE_UP,  # the colour of a token
) = range(11)
DECLINE, YES = -1, 1


class Routes(Record):
    """Every way to move, as a tree. Node 0 is where the pawn stands, and parents come first."""

    nodes: int
    deepest: int  # the most steps that any route takes
    parent: Ints = array(p.MAX_ROUTE_NODES)
    space: Ints = array(p.MAX_ROUTE_NODES)  # HELICOPTER for boarding
    steps: Ints = array(p.MAX_ROUTE_NODES)
    kind: Ints = array(p.MAX_ROUTE_NODES)
    passed: Ints = array(p.MAX_ROUTE_NODES)  # a bit for each space on the way, which several spaces share
    tokens: Ints = array(p.MAX_ROUTE_NODES)  # the slots on the way that hold one
    prizes: Ints = array(p.MAX_ROUTE_NODES)  # snapshots held on arrival if all are taken, and HEART if passed


class Question(Record):
    kind: int
    seat: int  # who is asked
    subject: int
    detail: int
    hand: int  # of that seat alone
    souvenirs: int
    options: int
    option: Ints = array(p.MAX_ROUTE_NODES)


class View(Record):
    """What lies open on the table, and the question in hand. Cards, slots, colours and embers are sets."""

    players: int
    active: int
    turn_number: int
    ending: int
    last_turns_cause: int  # or PLAYING, until they begin
    triggered: int  # the set of ENDINGS whose event has happened
    aboard: int  # how many
    heart_holder: int
    penny_holder: int
    tokens_lying: int
    scar: int
    tracker: int
    cataclysms: int
    fireballs_rolled: int  # these two lie where they fell until the island is reset
    embers_rolled: int
    action_discard: int
    souvenir_discard: int
    space: Ints = array(p.MAX_PLAYERS)
    posture: Ints = array(p.MAX_PLAYERS)  # STANDING, or one of FALLS
    fell_to: Ints = array(p.MAX_PLAYERS)  # the other space that a fallen pawn lies across, or is nearest
    has_set_out: Ints = array(p.MAX_PLAYERS)
    boarded: Ints = array(p.MAX_PLAYERS)  # 1 for the first aboard, and so on; 0 on the island
    turns_left: Ints = array(p.MAX_PLAYERS)  # once the last turns have begun
    snapshots: Ints = array(p.MAX_PLAYERS)
    souvenir_count: Ints = array(p.MAX_PLAYERS)
    tokens: Ints = array(p.MAX_PLAYERS, p.COLOUR_COUNT)
    maw: Ints = array(p.COLOUR_COUNT)
    snapshot_supply: Ints = array(p.COLOUR_COUNT)
    token_colour: Ints = array(p.MAX_TOKEN_SPACES)
    facing: Ints = array(p.FORKS)
    occupant: Ints = array(p.PLACES)
    question: Question
    routes: Routes


class Secrets(Record):
    """Hands, decks and chance. A deck has no order: a card is chosen when it is drawn."""

    action_deck: int
    souvenir_deck: int
    hand: Ints = array(p.MAX_PLAYERS)
    souvenirs: Ints = array(p.MAX_PLAYERS)
    set_up: Stream
    actions: Stream
    souvenir_draws: Stream
    die: Stream
    marbles: Stream


class Workspace(Record):
    """The memory in which one thread plays."""

    key: int
    spaces: int
    strategy: Ints = array(p.MAX_PLAYERS)  # of each entrant, numbered from 0
    seatings: int
    seating: Ints = array(math.factorial(p.MAX_PLAYERS), p.MAX_PLAYERS)  # the entrants, for each game in turn
    events: int  # in the game so far
    game_number: int
    last_asked: int  # the entrant
    is_faulty: int  # whether its answer was no option
    secrets: Secrets
    public: View  # numba reserves the attribute name `view`
