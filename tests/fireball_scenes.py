"""Small Fireball Island scenes, played by the kernels as plain Python with scripted answers.

`test_properties` shows that the compiled kernels play the same games. The board:

    pad - a - b - c - d - bridge - e - f - g - top     b, c: tokens   d: red snapshot   top: the Heart
              |       |                                e: yellow snapshot   f: blue snapshot
            cave1     x - y - cave2 - z                a river runs past the bridge, to y

Vul-Kar faces `down`, feeding the lane over g to c, or `away`, feeding the lane over x and y.
"""

import numpy as np

from islandsim.policies.fireball_island import CATALOGUE
from islandsim.simulator.config.settings import load_rule_set
from islandsim.simulator.core.bits import members, set_of
from islandsim.simulator.core.policy import new_policy_states
from islandsim.simulator.fireball_island import pieces, state
from islandsim.simulator.fireball_island.cell import Cell
from islandsim.simulator.fireball_island.context import GameContext
from islandsim.simulator.fireball_island.rules import build_rules
from islandsim.simulator.fireball_island.settings import Settings
from islandsim.simulator.fireball_island.setup import set_up
from islandsim.simulator.fireball_island.tally import record_result
from islandsim.simulator.fireball_island.turn import play_turn

FEATURES = {
    "pad": {"terrain": "helipad"},
    "b": {"token": True},
    "c": {"token": True},
    "d": {"snapshot": "red"},
    "e": {"snapshot": "yellow"},
    "f": {"snapshot": "blue"},
    "bridge": {"terrain": "bridge"},
    "top": {"heart": True},
    "cave1": {"terrain": "cave", "cave": 1},
    "cave2": {"terrain": "cave", "cave": 2},
}
PATHS = [path.split() for path in ("pad a b c d bridge e f g top", "b cave1", "d x y cave2 z")]
SPACES = list(dict.fromkeys(name for path in PATHS for name in path))
BOARD = {
    "name": "test",
    "paths": PATHS,
    "spaces": {
        name: {"at": [number, number % 3], **FEATURES.get(name, {})} for number, name in enumerate(SPACES)
    },
    "rivers": {"river": {"beside": ["bridge"], "end": "y"}},
    "lanes": {
        "main": {"over": ["g", "f", "e", "bridge", "d", "c"], "tree": "palm"},
        "side": {"over": ["x", "y", "cave2"]},
        "low": {"over": ["a"]},
    },
    "vul_kar": {
        "at": [0, 5],
        "facings": {"down": {"main": 1.0}, "away": {"side": 1.0}, "back": {"sea": 1.0}, "far": {"sea": 1.0}},
    },
    "trees": {"palm": {"at": [1, 5], "facings": {"closed": {"sea": 1.0}, "open": {"low": 1.0}}}},
    "embers": {
        "one": {"space": "g", "lanes": {"main": 0.5, "sea": 0.5}},
        "two": {"space": "x", "lanes": {"side": 1.0}},
    },
}
CARDS = [(move, action) for move in range(1, 6) for action in pieces.ACTIONS]
SURE_HITS = {
    "board": BOARD,
    "action_cards": [{"move": move, "action": action, "copies": 2} for move, action in CARDS],
    "souvenirs": [{"name": effect, "effect": effect} for effect in pieces.EFFECTS],
    "starting_souvenirs": 0,
    "odds.knock_down": dict.fromkeys(pieces.TERRAINS[:-1], 1.0),
    "odds.ember_accuracy": 1.0,
    "odds.marble_stops": 0.0,
    "odds.carry": 0,
}


def always(fall):
    """The changes under which every pawn falls in this way."""
    odds = dict.fromkeys(pieces.FALLS, 0.0) | {fall: 1.0}
    return {"odds.falls": {"stable": odds, "unstable": odds}}


def python_game(cell, number, policies, log=None):
    """Set up a cell's game, for the kernels to play as plain Python."""
    workspace = cell.new_workspace(1)
    states = new_policy_states(cell.policies)
    row = cell.engine.row.blank()
    log = np.zeros(0, np.int64) if log is None else log.reshape(-1)
    game = GameContext(cell.rules, workspace.public, workspace.hidden, row, workspace, states, policies, log)
    set_up(game, number)
    return game


class Scene:
    """Pawns start at `places`, where `-` is the helicopter. Every token on the board is red."""

    def __init__(self, places, preset="default", changes=None, difficulty="normal", number=0):
        settings = load_rule_set(Settings, preset, SURE_HITS | always("in_place") | (changes or {})).settings
        players = len(places.split())
        lineup = (CATALOGUE.find("random"),) * players
        cell = Cell(settings, build_rules(settings, difficulty), difficulty, lineup)
        self.game = python_game(cell, number, [self._answer] * players)
        self.view, self.hidden = self.game.public, self.game.hidden
        self.view.token_colour[:] = 0
        for seat, place in enumerate(places.split()):
            if place != "-":
                state.place_pawn(self.view, seat, SPACES.index(place))
                self.view.has_set_out[seat] = True

    def _name(self, kind, option):
        if kind in (state.STAND, state.ROUTE):
            space = self.view.routes.space[option] if kind == state.ROUTE else option
            return "aboard" if space == pieces.HELICOPTER else SPACES[space]
        if option == state.DECLINE:
            return "no"
        if kind == state.GIVE_UP:
            return pieces.COLOURS[option]
        fork, choice = divmod(option, pieces.OPTIONS_PER_FORK)
        if kind == state.TURN_PIECE:
            return list([BOARD["vul_kar"], *BOARD["trees"].values()][fork]["facings"])[choice]
        return list(BOARD["embers"])[fork - pieces.FIRST_EMBER] if kind == state.AIM_EMBER else "yes"

    def _answer(self, _rules, view, _policy_state):
        """The next scripted answer if it is on offer; otherwise the last option, which is never "no"."""
        question = view.question
        names = [self._name(question.kind, option) for option in question.option[: question.option_count]]
        self.offered.setdefault(int(question.kind), []).append(set(names))
        self.asked_seat = question.seat
        if self._script and self._script[0] in names:
            return names.index(self._script.pop(0))
        return len(names) - 1

    def turn(self, move=1, action="none", script=""):
        """Play a turn with this card. `script` holds the answers that matter, in order."""
        self._script = script.split()
        self.offered = {}  # by kind of question: the set of options of each that was asked
        self.hidden.hand[self.view.active] = 1 << 2 * CARDS.index((move, action))
        play_turn(self.game)
        assert not self._script, f"never offered: {self._script}"
        return self

    def ends(self, move):
        """Play a turn, and return the spaces at which its move could have ended."""
        return self.turn(move).offered[state.ROUTE][0]

    def at(self, seat):
        space = self.view.space[seat]
        if space == pieces.OFF_THE_PATH:
            return None
        return "-" if space == pieces.HELICOPTER else SPACES[space]

    def give(self, seat, tokens=(0, 0, 0), snapshots="", souvenir=None, heart=False):
        self.view.tokens[seat] = tokens
        self.view.snapshots[seat] = set_of(map(pieces.COLOURS.index, snapshots.split()))
        if souvenir:
            card = 1 << pieces.EFFECTS.index(souvenir)
            self.hidden.souvenirs[seat] |= card
            self.hidden.souvenir_deck &= ~card
            self.view.souvenir_count[seat] += 1
        if heart:
            self.view.heart_holder = seat
        return self

    def tokens(self, seat):
        return self.view.tokens[seat].tolist()

    def snapshots(self, seat):
        return [pieces.COLOURS[colour] for colour in members(self.view.snapshots[seat])]

    def is_down(self, seat):
        return self.view.posture[seat] != pieces.STANDING

    @property
    def ending(self):
        return None if self.view.ending == pieces.PLAYING else pieces.ENDINGS[self.view.ending]

    def result(self):
        """Each seat's score and share of the win."""
        record_result(self.game.rules, self.view, self.game.row)
        row, players = self.game.row, self.view.players
        return row.points[:players].sum(axis=1).tolist(), (row.share[:players] / pieces.WHOLE_WIN).tolist()
