"""Helpers for a Fireball Island policy. Seats count from 0, and spaces in the order of the board file.

Each decision of a turn is a question, and a move is one of its answers. A helper that is meant for another
kind of question gives 0, False or NONE. `list_helpers` shows users the public functions' docstrings.
"""

from islandsim.policies.fireball_island.tactics import evaluate
from islandsim.policies.plugins.fireball_island_adapter import Game
from islandsim.simulator.compiler.user_code import helper
from islandsim.simulator.core import bits
from islandsim.simulator.core.streams import roll
from islandsim.simulator.fireball_island import movegen, scoring
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.state import (
    AIM_EMBER,
    CARD,
    DECLINE,
    DO_ACTION,
    GIVE_UP,
    ROUTE,
    STAND,
    TAKE_HEART,
    TAKE_SNAPSHOT,
    TAKE_TOKEN,
    TURN_PIECE,
    USE_SOUVENIR,
)

COLOURS = RED, YELLOW, BLUE = tuple(range(p.COLOUR_COUNT))
NONE = p.NOBODY
QUESTIONS = (
    STAND,
    CARD,
    ROUTE,
    TAKE_TOKEN,
    TAKE_SNAPSHOT,
    TAKE_HEART,
    USE_SOUVENIR,
    AIM_EMBER,
    TURN_PIECE,
    DO_ACTION,
    GIVE_UP,
)
ACTIONS = p.NO_ACTION, p.LAUNCH_EMBER, p.TURN_VUL_KAR, p.TURN_TREE, p.DRAW_SOUVENIR, p.CATACLYSM
NO_ACTION, LAUNCH_EMBER, TURN_VUL_KAR, TURN_TREE, DRAW_SOUVENIR, CATACLYSM = ACTIONS


@helper
def _checked_seat(game: Game, seat: int) -> int:
    if not 0 <= seat < game.public.players:
        raise IndexError("there is no such seat")
    return seat


@helper
def _checked_space(game: Game, space: int) -> int:
    if not (0 <= space < game.rules.space_count or p.MAX_SPACES <= space < p.PLACES):
        raise IndexError("there is no such space")
    return space


@helper
def _checked_colour(colour: int) -> int:
    if not 0 <= colour < p.COLOUR_COUNT:
        raise IndexError("there is no such colour")
    return colour


@helper
def question(game: Game) -> int:
    """STAND, CARD, ROUTE, TAKE_TOKEN, TAKE_SNAPSHOT, TAKE_HEART, USE_SOUVENIR, AIM_EMBER,
    TURN_PIECE, DO_ACTION or GIVE_UP.
    """
    return game.public.question.kind


@helper
def me(game: Game) -> int:
    """The seat that is asked."""
    return game.public.question.seat


@helper
def declines(move: int) -> bool:
    """Whether the move turns down a token, a snapshot, the Heart, a souvenir or an action."""
    return move == DECLINE


@helper
def colour(game: Game, move: int) -> int:
    """RED, YELLOW or BLUE, of the token or snapshot on offer, or of the token to give up."""
    if question(game) == GIVE_UP:
        return move
    return game.public.question.subject if question(game) in (TAKE_TOKEN, TAKE_SNAPSHOT) else NONE


@helper
def card_steps(game: Game, move: int) -> int:
    """How far the card moves."""
    return game.rules.card_move[move] if question(game) == CARD else 0


@helper
def card_action(game: Game, move: int) -> int:
    """NO_ACTION, LAUNCH_EMBER, TURN_VUL_KAR, TURN_TREE, DRAW_SOUVENIR or CATACLYSM."""
    return game.rules.card_action[move] if question(game) == CARD else NONE


@helper
def end_space(game: Game, move: int) -> int:
    """Where the route ends or the pawn stands up; for any other move, where it is."""
    if question(game) == ROUTE:
        return game.public.routes.space[move]
    return move if question(game) == STAND else position(game, me(game))


@helper
def tokens_passed(game: Game, move: int, colour: int) -> int:
    """How many of a colour lie on the route."""
    slots = game.public.routes.tokens[move] if question(game) == ROUTE else 0
    count = 0
    for slot in bits.members(slots):
        if game.public.token_colour[slot] == _checked_colour(colour):
            count += 1
    return count


@helper
def points_passed(game: Game, move: int) -> int:
    """What the route's tokens and the Heart would add to the score at once."""
    gain = game.rules.heart_points if passes_heart(game, move) else 0
    for colour in COLOURS:
        held = tokens(game, me(game), colour)
        gain += scoring.points_for_set(game.rules, held + tokens_passed(game, move, colour))
        gain -= scoring.points_for_set(game.rules, held)
    return gain


@helper
def _snapshots_after(game: Game, move: int) -> int:
    """The set of snapshots that the player would hold after the move, if it took all that it passed."""
    if question(game) == ROUTE:
        return game.public.routes.items[move] & ~movegen.HEART
    return game.public.snapshots[me(game)]


@helper
def snapshots_passed(game: Game, move: int) -> int:
    """How many new snapshots the route offers."""
    return bits.size(_snapshots_after(game, move)) - snapshots(game, me(game))


@helper
def passes_heart(game: Game, move: int) -> bool:
    """Whether the route takes the Heart, from its space or by jumping its holder."""
    return question(game) == ROUTE and game.public.routes.items[move] & movegen.HEART != 0


@helper
def boards(game: Game, move: int) -> bool:
    """Whether the route ends aboard the helicopter."""
    return question(game) == ROUTE and game.public.routes.kind[move] == movegen.BOARD


@helper
def steps_to_finish(game: Game, move: int) -> int:
    """From the move's end, by the nearest snapshots that boarding still needs, to the helipad."""
    held = _snapshots_after(game, move)
    space = end_space(game, move)
    fewest = p.MAX_SPACES
    for tour in range(p.ALL_COLOURS + 1):
        if bits.size(held | tour) >= movegen.snapshots_needed(game.rules, game.public):
            fewest = min(fewest, game.rules.tour_steps[tour, space])
    return 0 if boards(game, move) else fewest


@helper
def rivals_hit(game: Game, move: int) -> float:
    """How many rivals a marble would fell on average, if the ember is so aimed, or the piece so turned."""
    if question(game) not in (AIM_EMBER, TURN_PIECE) or declines(move):
        return 0.0
    for seat in range(players(game)):
        game.tactics.goals.theft[seat] = p.CERTAIN  # so that a gain counts rivals, out of CERTAIN
    evaluate.evaluate_lanes(game.rules, game.public, game.tactics, 0)
    fork, choice = divmod(move, p.OPTIONS_PER_FORK)
    if question(game) == AIM_EMBER:
        return evaluate.ember_gain(game.rules, game.tactics, fork, choice) / p.CERTAIN
    return evaluate.fork_gain(game.rules, game.tactics, fork, choice) / p.CERTAIN


@helper
def players(game: Game) -> int:
    """How many seats there are."""
    return game.public.players


@helper
def position(game: Game, seat: int) -> int:
    """The space of the seat's pawn."""
    return game.public.space[_checked_seat(game, seat)]


@helper
def tokens(game: Game, seat: int, colour: int) -> int:
    """How many the seat has of one of COLOURS."""
    return game.public.tokens[_checked_seat(game, seat), _checked_colour(colour)]


@helper
def snapshots(game: Game, seat: int) -> int:
    """How many the seat has."""
    return bits.size(game.public.snapshots[_checked_seat(game, seat)])


@helper
def points(game: Game, seat: int) -> int:
    """The seat's score if the game ended now."""
    return scoring.score(game.rules, game.public, _checked_seat(game, seat))


@helper
def heart_holder(game: Game) -> int:
    """A seat, or NONE."""
    return game.public.heart_holder


@helper
def in_last_turns(game: Game) -> bool:
    """Whether the countdown to the end has begun."""
    return game.public.last_turns_cause != p.PLAYING


@helper
def steps(game: Game, start: int, goal: int) -> int:
    """From one space to another."""
    return int(game.rules.distance[_checked_space(game, start), _checked_space(game, goal)])


@helper
def steps_to_token(game: Game, space: int) -> int:
    """To the nearest token on another space; 0 if there is none."""
    slots = game.public.tokens_lying & ~game.rules.token_slot[_checked_space(game, space)]
    fewest = p.PLACES
    for slot in bits.members(slots):
        fewest = min(fewest, steps(game, space, game.rules.slot_space[slot]))
    return fewest if slots else 0


@helper
def danger(game: Game, space: int) -> float:
    """From 0 to 1: the chance that a marble from anywhere fells a pawn there."""
    return game.rules.exposure[_checked_space(game, space)] / p.CERTAIN


@helper
def random_below(game: Game, count: int) -> int:
    """From 0 to count - 1, from the policy's own stream, so that the game can be played again."""
    return roll(game.rng, count)
