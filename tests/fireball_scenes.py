"""Small Fireball Island scenes, played by the kernel's functions as plain Python with scripted answers.

`test_properties` shows that the compiled kernel plays the same games. The board:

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
from islandsim.simulator.fireball_island.context import Play, place_pawn
from islandsim.simulator.fireball_island.rules import build_rules
from islandsim.simulator.fireball_island.settings import Settings
from islandsim.simulator.fireball_island.setup import set_up
from islandsim.simulator.fireball_island.tally import note_result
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
    odds = dict.fromkeys(pieces.FALLS, 0.0) | {fall: 1.0}
    return {"odds.falls": {"stable": odds, "unstable": odds}}


def python_play(cell, number, policies, log=None):
    workspace, policy_states, rows = (
        cell.new_workspace(1),
        new_policy_states(cell.policies),
        np.zeros(1, cell.engine.row.dtype),
    )
    log = np.zeros(0, np.int64) if log is None else log.reshape(-1)
    play = Play(
        cell.rules,
        workspace.public,
        workspace.secrets,
        rows.view(np.recarray)[0],
        workspace,
        policy_states,
        policies,
        log,
    )
    set_up(play, number)
    return play


class Scene:
    """Pawns start at `places`, where `-` is the helicopter. Every token on the board is red."""

    def __init__(self, places, preset="default", changes=None, difficulty="normal", number=0):
        settings = load_rule_set(Settings, preset, SURE_HITS | always("in_place") | (changes or {})).settings
        players = len(places.split())
        cell = Cell(
            settings, build_rules(settings, difficulty), difficulty, (CATALOGUE.find("random"),) * players
        )
        self.play = python_play(cell, number, [self._answer] * players)
        self.view, self.secrets = self.play.public, self.play.secrets
        self.view.token_colour[:] = 0
        for seat, place in enumerate(places.split()):
            if place != "-":
                place_pawn(self.view, seat, SPACES.index(place))
                self.view.has_set_out[seat] = True

    def _name(self, kind, option):
        if kind in (state.STAND, state.ROUTE):
            space = self.view.routes.space[option] if kind == state.ROUTE else option
            return "aboard" if space == pieces.HELICOPTER else SPACES[space]
        if option == state.DECLINE:
            return "no"
        if kind == state.GIVE_UP:
            return pieces.COLOURS[option]
        fork, choice = divmod(option, pieces.SETTINGS_PER_FORK)
        if kind == state.TURN_PIECE:
            return list([BOARD["vul_kar"], *BOARD["trees"].values()][fork]["facings"])[choice]
        return list(BOARD["embers"])[fork - pieces.FIRST_EMBER] if kind == state.AIM_EMBER else "yes"

    def _answer(self, _rules, view, _mind):
        """The next scripted answer if it is on offer; otherwise the last option, which is never "no"."""
        question = view.question
        names = [self._name(question.kind, option) for option in question.option[: question.options]]
        self.offered.setdefault(int(question.kind), []).append(set(names))
        self.asked_seat = question.seat
        if self._script and self._script[0] in names:
            return names.index(self._script.pop(0))
        return len(names) - 1

    def turn(self, move=1, action="none", script=""):
        """Play a turn with this card. `script` holds the answers that matter, in order."""
        self._script, self.offered = script.split(), {}
        self.secrets.hand[self.view.active] = 1 << 2 * CARDS.index((move, action))
        play_turn(self.play)
        assert not self._script, f"never offered: {self._script}"
        return self

    def ends(self, move):
        return self.turn(move).offered[state.ROUTE][0]

    def at(self, seat):
        space = self.view.space[seat]
        return {pieces.HELICOPTER: "-", pieces.OFF_THE_PATH: None}.get(
            space, SPACES[min(space, len(SPACES) - 1)]
        )

    def give(self, seat, tokens=(0, 0, 0), snapshots="", souvenir=None, heart=False):
        self.view.tokens[seat] = tokens
        self.view.snapshots[seat] = set_of(map(pieces.COLOURS.index, snapshots.split()))
        if souvenir:
            card = 1 << pieces.EFFECTS.index(souvenir)
            self.secrets.souvenirs[seat] |= card
            self.secrets.souvenir_deck &= ~card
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
        note_result(self.play.rules, self.view, self.play.row)
        players = self.view.players
        return self.play.row.points.sum(axis=1)[:players].tolist(), (
            self.play.row.share[:players] / 12
        ).tolist()
