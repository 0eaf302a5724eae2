"""Helpers for a Forbidden Island policy. Seats count from 0 in turn order, and tiles in reading order."""

from islandsim.policies.plugins.forbidden_island_adapter import Game
from islandsim.simulator.compiler.intrinsics import copy_record
from islandsim.simulator.compiler.user_code import helper, record_tuple_helper
from islandsim.simulator.core import bits
from islandsim.simulator.core.streams import roll
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import odds, reach
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.effects import make_move
from islandsim.simulator.forbidden_island.events import (
    CAPTURE,
    DISCARD,
    END,
    ESCAPE,
    FLY,
    GIVE,
    LIFT,
    MOVE,
    NAVIGATE,
    PASS,
    SANDBAG,
    SHORE,
    SWIM,
)
from islandsim.simulator.forbidden_island.movegen import is_legal
from islandsim.simulator.forbidden_island.notation import Notation
from islandsim.simulator.forbidden_island.pieces import (
    DIVER,
    ENGINEER,
    EXPLORER,
    HELICOPTER,
    MESSENGER,
    NAVIGATOR,
    PILOT,
    SANDBAGS,
    WATERS_RISE,
)
from islandsim.simulator.forbidden_island.position import tile_names

TREASURES = EARTH, OCEAN, WIND, FIRE = tuple(range(p.TREASURE_COUNT))
NONE = -1
CUT_OFF = 99
ROLES = DIVER, ENGINEER, EXPLORER, MESSENGER, NAVIGATOR, PILOT
KINDS = MOVE, FLY, NAVIGATE, SHORE, GIVE, CAPTURE, END, PASS, SANDBAG, LIFT, ESCAPE, SWIM, DISCARD
CARDS = *TREASURES, HELICOPTER, SANDBAGS, WATERS_RISE


@helper
def _seat(game: Game, seat: int) -> int:
    if not 0 <= seat < game.state.players:
        raise IndexError("there is no such seat")
    return seat


@helper
def _tile(game: Game, tile: int) -> int:
    if not 0 <= tile < game.rules.tile_count:
        raise IndexError("there is no such tile")
    return tile


@helper
def _card(card: int, kinds: int) -> int:
    if not 0 <= card < kinds:
        raise IndexError("there is no such card or treasure")
    return card


@helper
def kind(move: int) -> int:
    """MOVE, FLY, NAVIGATE, SHORE, GIVE, CAPTURE, END, PASS, SANDBAG, LIFT, ESCAPE, SWIM or DISCARD."""
    return e.kind_of(move)


@helper
def tile(move: int) -> int:
    """Where the move leads, or the first tile that it shores up; or NONE."""
    return e.tile_of(move) if e.tiles_of(move) else NONE


@helper
def card(move: int) -> int:
    """The card given or discarded, or the treasure captured; or NONE."""
    return e.detail_of(move) if kind(move) in (GIVE, DISCARD, CAPTURE) else NONE


@helper
def seat(game: Game, move: int) -> int:
    """Who receives, discards, swims, is navigated or plays the special card; or else the active player."""
    return game.state.active if kind(move) in (MOVE, FLY, SHORE, CAPTURE, END, PASS) else e.seat_of(move)


@helper
def _try_out(game: Game, move: int) -> None:
    if not is_legal(game.rules, game.state, move):
        raise ValueError("after() takes a move that is legal in that game")
    copy_record(game.state, game.spare)
    if move != PASS:
        make_move(game.rules, game.spare, move)
    game.spare.awaits = p.NOTHING


@record_tuple_helper
def after(game: Game, move: int) -> Game:
    """The game once a legal move is made, before any card is drawn. It holds until the next call."""
    _try_out(game, move)
    return Game(game.rules, game.spare, game.spare, game.rng)


@helper
def has_won(game: Game) -> bool:
    """Whether the team has escaped."""
    return game.state.outcome == p.WON


@helper
def players(game: Game) -> int:
    """How many seats there are."""
    return game.state.players


@helper
def active(game: Game) -> int:
    """The seat whose turn it is."""
    return game.state.active


@helper
def actions_left(game: Game) -> int:
    """In this turn."""
    return game.state.actions_left


@helper
def role(game: Game, seat: int) -> int:
    """DIVER, ENGINEER, EXPLORER, MESSENGER, NAVIGATOR or PILOT."""
    return game.state.role[_seat(game, seat)]


@helper
def position(game: Game, seat: int) -> int:
    """The tile on which the seat's pawn stands."""
    return game.state.pawn[_seat(game, seat)]


@helper
def cards(game: Game, seat: int, card: int) -> int:
    """How many the seat holds of EARTH, OCEAN, WIND, FIRE, HELICOPTER or SANDBAGS."""
    return game.state.hand[_seat(game, seat), _card(card, p.CARD_KINDS)]


@helper
def most_cards(game: Game, card: int) -> int:
    """The most of a kind in any one hand."""
    most = 0
    for seat in range(players(game)):
        most = max(most, cards(game, seat, card))
    return most


@helper
def team_cards(game: Game, card: int) -> int:
    """How many of a kind are in all the hands."""
    return game.state.held[_card(card, p.CARD_KINDS)]


@helper
def cards_in_deck(game: Game, card: int) -> int:
    """How many of a kind, WATERS_RISE too, are still to be drawn before the reshuffle."""
    return game.state.deck[_card(card, p.CARD_KINDS)]


@helper
def room(game: Game, seat: int) -> int:
    """How many more cards the seat may hold; less than 0 if it must discard."""
    return game.rules.hand_limit - game.state.hand_size[_seat(game, seat)]


@helper
def cards_to_capture(game: Game) -> int:
    """What a capture costs under these rules."""
    return game.rules.cards_to_capture


@helper
def is_captured(game: Game, treasure: int) -> bool:
    """One of TREASURES: EARTH, OCEAN, WIND or FIRE."""
    return bits.has(game.state.captured, _card(treasure, p.TREASURE_COUNT)) == 1


@helper
def captured(game: Game) -> int:
    """How many treasures the team has."""
    return bits.size(game.state.captured)


@helper
def levels_left(game: Game) -> int:
    """How many more times the water can rise without reaching the skull."""
    return game.rules.top_level - game.state.water_level


@helper
def tile_count(game: Game) -> int:
    """Sunk ones too."""
    return game.rules.tile_count


@helper
def landing(game: Game) -> int:
    """The tile of Fool's Landing."""
    return game.state.landing


@helper
def is_flooded(game: Game, tile: int) -> bool:
    """False once it has sunk."""
    return bits.has(game.state.flooded, _tile(game, tile)) == 1


@helper
def is_sunk(game: Game, tile: int) -> bool:
    """Whether it has left the game."""
    return bits.has(game.state.land, _tile(game, tile)) == 0


@helper
def flooded_count(game: Game) -> int:
    """How many tiles are flooded."""
    return bits.size(game.state.flooded)


@helper
def treasure_at(game: Game, tile: int) -> int:
    """The uncaptured treasure whose tile this is, or NONE."""
    for treasure in TREASURES:
        if bits.has(game.state.shrines[treasure], _tile(game, tile)) and not is_captured(game, treasure):
            return treasure
    return NONE


@helper
def is_vital(game: Game, tile: int) -> bool:
    """Whether its sinking would lose the game: the landing, or an uncaptured treasure's last tile."""
    treasure = treasure_at(game, tile)
    return tile == landing(game) or (
        treasure != NONE and game.state.shrines[treasure] & game.state.land == 1 << tile
    )


@helper
def is_discarded(game: Game, tile: int) -> bool:
    """Whether its flood card is among the discards, which the next Waters Rise puts on top."""
    return bits.has(game.state.flood_discard, _tile(game, tile)) == 1


@helper
def flood_chance(game: Game, tile: int) -> float:
    """From 0 to 1: that its card comes up in the rest of this turn, if the waters do not rise."""
    state = game.state
    draws = state.draws_left if state.phase == p.FLOOD_DRAW else game.rules.flood_cards[state.water_level]
    in_deck = not is_discarded(game, tile) or draws > bits.size(state.land & ~state.flood_discard)
    return odds.flood_chance(state, tile, draws) / odds.CERTAIN * (in_deck and not is_sunk(game, tile))


@helper
def _steps_to_any(game: Game, start: int, goals: int) -> int:
    reached = ring = 1 << _tile(game, start)
    count = 0
    while ring and not ring & goals:
        ring = reach.adjacent_to_any(game.rules, ring) & game.state.land & ~reached
        reached, count = reached | ring, count + 1
    return count if ring else CUT_OFF


@helper
def steps(game: Game, start: int, goal: int) -> int:
    """The plain moves from one tile to another, round sunk ones; or CUT_OFF, which is 99."""
    return _steps_to_any(game, start, 1 << _tile(game, goal))


@helper
def steps_to_treasure(game: Game, start: int, treasure: int) -> int:
    """Likewise, to the nearer tile of a treasure."""
    return _steps_to_any(game, start, game.state.shrines[_card(treasure, p.TREASURE_COUNT)] & game.state.land)


@helper
def steps_to_goal(game: Game, seat: int) -> int:
    """To the seat's obvious errand: a treasure it can capture, a player with more of a kind that it holds,
    or else the landing.
    """
    here, nearest = position(game, seat), CUT_OFF
    for treasure in TREASURES:
        mine = 0 if is_captured(game, treasure) else cards(game, seat, treasure)
        if mine >= cards_to_capture(game):
            return steps_to_treasure(game, here, treasure)
        for other in range(players(game) * (mine > 0)):
            if other != seat and mine <= cards(game, other, treasure) < cards_to_capture(game):
                nearest = min(nearest, steps(game, here, position(game, other)))
    return nearest if nearest < CUT_OFF else steps(game, here, landing(game))


@helper
def steps_to_danger(game: Game, seat: int) -> int:
    """To the nearest flooded tile that is the landing or an uncaptured treasure's; 0 if there is none."""
    tiles = 1 << landing(game)
    for treasure in TREASURES:
        tiles |= 0 if is_captured(game, treasure) else game.state.shrines[treasure]
    return _steps_to_any(game, position(game, seat), tiles & game.state.flooded) % CUT_OFF


@helper
def random_below(game: Game, count: int) -> int:
    """From 0 to count - 1, from the policy's own stream, so that the game can be played again."""
    return roll(game.rng, count)


def describe(game: Game, move: int) -> str:
    """The move as text, for `print`. Only under --debug."""
    roles = [p.ROLES[role] for role in game.state.role[: game.state.players]]
    return Notation(tile_names(game.rules, game.state), roles).text(int(move))
