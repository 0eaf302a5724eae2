"""Helpers for a Fireball Island policy. Seats count from 0, and spaces in the order of the board file.

A move is one answer to the question in hand. A helper for another kind of question gives 0, False or NONE.
"""

from islandsim.policies.fireball_island.tactics import evaluate
from islandsim.policies.plugins.fireball_island_adapter import Game
from islandsim.simulator.compiler.user_code import helper
from islandsim.simulator.core import bits
from islandsim.simulator.core.streams import roll
from islandsim.simulator.fireball_island import movegen as r
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import scoring
from islandsim.simulator.fireball_island.pieces import (
    CATACLYSM,
    DRAW_SOUVENIR,
    LAUNCH_EMBER,
    NO_ACTION,
    TURN_TREE,
    TURN_VUL_KAR,
)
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
ACTIONS = NO_ACTION, LAUNCH_EMBER, TURN_VUL_KAR, TURN_TREE, DRAW_SOUVENIR, CATACLYSM


@helper
def _seat(game: Game, seat: int) -> int:
    if not 0 <= seat < game.public.players:
        raise IndexError("there is no such seat")
    return seat


@helper
def _space(game: Game, space: int) -> int:
    if not (0 <= space < game.rules.spaces or p.MAX_SPACES <= space < p.PLACES):
        raise IndexError("there is no such space")
    return space


@helper
def _colour(colour: int) -> int:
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
    slots, count = game.public.routes.tokens[move] if question(game) == ROUTE else 0, 0
    while slots:
        count += game.public.token_colour[bits.first(slots)] == _colour(colour)
        slots = bits.rest(slots)
    return count


@helper
def points_passed(game: Game, move: int) -> int:
    """What the route's tokens and the Heart would add to the score at once."""
    gain = game.rules.heart_points * passes_heart(game, move)
    for colour in COLOURS:
        held = tokens(game, me(game), colour)
        gain += scoring.set_points(game.rules, held + tokens_passed(game, move, colour))
        gain -= scoring.set_points(game.rules, held)
    return gain


@helper
def _snapshots_after(game: Game, move: int) -> int:
    return (
        game.public.routes.prizes[move] & ~r.HEART
        if question(game) == ROUTE
        else game.public.snapshots[me(game)]
    )


@helper
def snapshots_passed(game: Game, move: int) -> int:
    """How many new snapshots the route offers."""
    return bits.size(_snapshots_after(game, move)) - snapshots(game, me(game))


@helper
def passes_heart(game: Game, move: int) -> bool:
    """Whether the route takes the Heart, from its space or by jumping its holder."""
    return question(game) == ROUTE and game.public.routes.prizes[move] & r.HEART != 0


@helper
def boards(game: Game, move: int) -> bool:
    """Whether the route ends aboard the helicopter."""
    return question(game) == ROUTE and game.public.routes.kind[move] == r.BOARD


@helper
def steps_to_finish(game: Game, move: int) -> int:
    """From the move's end, by the nearest snapshots that boarding still needs, to the helipad."""
    held, space, fewest = _snapshots_after(game, move), end_space(game, move), p.MAX_SPACES
    for tour in range(p.ALL_COLOURS + 1):
        if bits.size(held | tour) >= r.snapshots_needed(game.rules, game.public):
            fewest = min(fewest, game.rules.tour[tour, space])
    return 0 if boards(game, move) else fewest


@helper
def rivals_hit(game: Game, move: int) -> float:
    """How many rivals a marble would fell on average, if the ember is so aimed, or the piece so turned."""
    if question(game) not in (AIM_EMBER, TURN_PIECE) or declines(move):
        return 0.0
    for seat in range(players(game)):
        game.tactics.aims.theft[seat] = p.CERTAIN
    evaluate.survey_lanes(game.rules, game.public, game.tactics, 0)
    fork, choice = divmod(move, p.SETTINGS_PER_FORK)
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
    return game.public.space[_seat(game, seat)]


@helper
def tokens(game: Game, seat: int, colour: int) -> int:
    """How many the seat has of one of COLOURS."""
    return game.public.tokens[_seat(game, seat), _colour(colour)]


@helper
def snapshots(game: Game, seat: int) -> int:
    """How many the seat has."""
    return bits.size(game.public.snapshots[_seat(game, seat)])


@helper
def points(game: Game, seat: int) -> int:
    """The seat's score if the game ended now."""
    return scoring.score(game.rules, game.public, _seat(game, seat))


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
    return int(game.rules.distance[_space(game, start), _space(game, goal)])


@helper
def steps_to_token(game: Game, space: int) -> int:
    """To the nearest token on another space; 0 if there is none."""
    slots, fewest = game.public.tokens_lying & ~game.rules.token_slot[_space(game, space)], p.PLACES
    while slots:
        fewest, slots = (
            min(fewest, steps(game, space, game.rules.slot_space[bits.first(slots)])),
            bits.rest(slots),
        )
    return fewest % p.PLACES


@helper
def danger(game: Game, space: int) -> float:
    """From 0 to 1: the chance that a marble from anywhere fells a pawn there."""
    return game.rules.exposure[_space(game, space)] / p.CERTAIN


@helper
def random_below(game: Game, count: int) -> int:
    """From 0 to count - 1, from the policy's own stream, so that the game can be played again."""
    return roll(game.rng, count)
