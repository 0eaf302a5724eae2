"""Small Forbidden Island scenes. Tiles are named by their place on this island:

        a1 a2
     b0 b1 b2 b3
  c0 c1 c2 c3 c4 c5
  d0 d1 d2 d3 d4 d5
     e0 e1 e2 e3
        f1 f2

The landing is f2. Earth lies at a1 and a2, ocean at c0 and d0, wind at c5 and d5, fire at e3 and f1.
"""

import re

from islandsim.policies.forbidden_island import CATALOGUE
from islandsim.simulator.config.settings import load_rule_set
from islandsim.simulator.core.policy import new_policy_states
from islandsim.simulator.forbidden_island import pieces
from islandsim.simulator.forbidden_island.position import Position
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.stepping import GameStepper

PLACES = re.findall(r"[a-f]\d", __doc__.split("The landing")[0])
_LANDING_AND_SHRINES = ["f2", "a1", "a2", "c0", "d0", "c5", "d5", "e3", "f1"]
_FIXED_TILES = dict(zip(_LANDING_AND_SHRINES, pieces.TILES[pieces.LANDING_ID :], strict=False))
_OTHER_TILES = (tile for tile in pieces.TILES if tile not in _FIXED_TILES.values())
TILE = {place: _FIXED_TILES.get(place) or next(_OTHER_TILES) for place in PLACES}
PLACE = {tile: place for place, tile in TILE.items()}
ALL_TREASURES = list(pieces.TREASURES)


def _with_tile_names(text):
    return re.sub(r"\b[a-f]\d\b", lambda place: TILE[place[0]], text)


def _with_places(text):
    return re.sub("|".join(PLACE), lambda tile: PLACE[tile[0]], text)


def _tiles(places):
    return [TILE[place] for place in places.split()]


def position_data(*players, flooded="", sunk="", flood_discard="", flood_top=(), **others):
    """A position as it is written in a file. Each player is "ROLE PLACE CARD...", and the first is active.

    A lone player gets a partner on the landing. Sets of tiles are places separated by spaces.
    """
    seats = [player.split() for player in players]
    if len(seats) == 1:
        seats.append(["messenger" if seats[0][0] != "messenger" else "pilot", "f2"])
    return {
        "tiles": list(TILE.values()),
        "players": [{"role": role, "at": TILE[at], "hand": hand} for role, at, *hand in seats],
        "turn": seats[0][0],
        "water_level": 1,
        "flooded": _tiles(flooded),
        "sunk": _tiles(sunk),
        "flood_discard": _tiles(flood_discard),
        "flood_top": [_tiles(group) for group in flood_top],
    } | others


class Scene:
    """A game that goes on from a position, with its tiles named by their places."""

    def __init__(self, *players, preset="default", changes=None, **position):
        settings = load_rule_set(Settings, preset, changes).settings
        self.match = GameStepper.from_position(settings, Position.read(position_data(*players, **position)))

    def play(self, *events):
        """Apply moves and draws, and return the scene."""
        for event in events:
            self.match.play(_with_tile_names(event))
        return self

    def moves(self, prefix=""):
        """What follows `prefix` in each legal move that starts with it."""
        moves = [_with_places(move) for move in self.match.legal_moves()]
        return {move.removeprefix(prefix).strip() for move in moves if move.startswith(prefix)}

    def verbs(self):
        """The first word of each legal move."""
        return {move.split()[0] for move in self.moves()}

    @property
    def now(self):
        """The present position."""
        return self.match.position()

    def places(self, key):
        """The places of the tiles in one of the position's lists, such as "flooded"."""
        return {PLACE[tile] for tile in getattr(self.now, key)}

    def at(self, seat):
        """The place of the seat's pawn."""
        return PLACE[self.now.players[seat].at]

    def hand(self, seat):
        return self.now.players[seat].hand


def places(text):
    return set(text.split())


def choices(name, scene, times=1):
    policy, game = CATALOGUE.find(name), scene.match
    policy_state = new_policy_states([policy])[0]
    return [game.notation.text(policy.compiled()(game.rules, game.state, policy_state)) for _ in range(times)]


def play_actions(scene, name="greedy"):
    moves = []
    while scene.now.phase == "actions" and not scene.now.outcome:
        moves += choices(name, scene)
        scene.match.play(moves[-1])
    return moves
