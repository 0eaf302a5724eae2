"""Small Fireball Island scenes, played by the kernels as plain Python with scripted answers.

`test_properties` shows that the compiled kernels play the same games. The board:

    pad - a - b - c - d - bridge - e - f - g - top     b, c: tokens   d: red snapshot   top: the Heart
              |       |                                e: yellow snapshot   f: blue snapshot
            cave1     x - y - cave2 - z                a river runs past the bridge, to y

Vul-Kar faces `down`, feeding the lane over g to c, or `away`, feeding the lane over x and y.
"""

import numpy as np
from fireball_kernels import PLAIN, KernelGame
from fireball_reference import HELICOPTER

from islandsim.simulator.config.settings import load_rule_set
from islandsim.simulator.core.bits import bit, has, members, set_of
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.settings import Settings
from islandsim.simulator.fireball_island.state import place_pawn, seat_of, souvenir_deck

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
CARDS = [(move, action) for move in range(1, 6) for action in p.ACTIONS]
SURE_HITS = {
    "board": BOARD,
    "action_cards": [{"move": move, "action": action} for move, action in CARDS],
    "souvenirs": [{"name": effect, "effect": effect, "copies": 2} for effect in p.EFFECTS],
    "hand_size": 1,
    "starting_souvenirs": 0,
    "odds.knock_down": dict.fromkeys(p.TERRAINS[: p.CAVE], 1.0),
    "odds.ember_flies_off": 0.0,
    "odds.ember_accuracy": 1.0,
    "odds.marble_stops": 0.0,
    "odds.carry": 0,
}
ALL = "red yellow blue"


def always(fall):
    """The changes under which every pawn falls in this way."""
    odds = dict.fromkeys(p.FALLS, 0.0) | {fall: 1.0}
    return {"odds.falls": {"stable": odds, "unstable": odds}}


def marked(**spaces):
    """The changes that give these spaces of the board other features."""
    return {
        "board": BOARD
        | {"spaces": BOARD["spaces"] | {name: {"at": [0, 0], **one} for name, one in spaces.items()}}
    }


def word(kind, name):
    """An event as scripts write it. A route goes by its last space, and an aim by its ember."""
    if kind == "ROUTE":
        return "aboard" if name[-1] == HELICOPTER and len(name) > 1 else name[-1]
    if name is None or isinstance(name, bool):
        return "yes" if name else "no"
    if kind.startswith("USE_"):
        return "use"
    if kind in ("AIM_EMBER", "TURN_PIECE"):
        return name[kind == "TURN_PIECE"]
    return f"die{name}" if kind == "CAVE_DIE" else str(name)


class Scene(KernelGame):
    """The pawns start at `places`, where `-` is the helicopter. The slabs hold red tokens, and the Maw none.

    Four places under `published` are the pawns of two players, if `players` says so. Otherwise each player
    has one pawn.
    """

    def __init__(self, places, preset="default", changes=None, difficulty="normal", players=None):
        one_pawn = {} if players else {"pawns_with_two_players": 1}
        changes = SURE_HITS | always("in_place") | one_pawn | (changes or {})
        settings = load_rule_set(Settings, preset, changes).settings
        super().__init__(PLAIN, settings, difficulty, players or len(places.split()), 0)
        self.view.tokens[p.MAW] = 0
        for slab in self.slabs:
            self.stock(slab, (settings.board.spaces[slab].slab_size, 0, 0))
        for pawn, place in enumerate(places.split()):
            if place != "-":
                self.put(pawn, place)

    def put(self, pawn, space):
        place_pawn(self.view, pawn, list(self.settings.board.spaces).index(space))
        return self

    def stock(self, space, tokens):
        """Put so many tokens of each colour on a space's slab."""
        self.view.slab_tokens[self.slabs.index(space)] = tokens
        self.view.slabs_with[:] = [set_of(np.flatnonzero(counts)) for counts in self.view.slab_tokens.T]
        return self

    def give(self, pawn, tokens=(0, 0, 0), snapshots="", souvenirs="", heart=False):
        """Set the tokens of a pawn or the Maw, and add to what else it or its player holds."""
        view, seat = self.view, seat_of(self.view, pawn)
        view.tokens[pawn] = tokens
        for colour in map(p.COLOURS.index, snapshots.split()):
            view.snapshots[seat] |= bit(colour + p.COLOUR_COUNT * has(view.snapshots[seat], colour))
        for effect in map(p.EFFECTS.index, souvenirs.split()):
            deck = souvenir_deck(self.rules, view, self.hands)
            self.hands.souvenirs[seat] |= bit(members(deck & self.rules.souvenirs_with[effect])[0])
            view.souvenir_count[seat] += 1
        if heart:
            view.heart_holder = pawn
        return self

    def _hand_over(self, card):
        """Make a card the active player's whole hand. Whoever held it gets that player's hand instead."""
        cards, seat = self.hands.cards, self.view.seat
        cards[cards == bit(card)] = cards[seat]
        cards[seat] = bit(card)
        self.view.action_discard &= ~bit(card)
        self.view.tracker_cards &= ~bit(card)

    def turn(self, move=1, action="none", script=""):
        """Play a turn with this card. `script` holds the answers and outcomes that matter, in order.

        Where its next word is not on offer, chance is rolled, a souvenir is kept, and any other question gets
        its last option that does not board, which is never "no".
        """
        cards = [(card.move, card.action) for card in self.settings.action_deck]
        self._hand_over(cards.index((move, action)))
        words, number = script.split(), self.view.turn_number
        self.steps = []  # each with its kind, the seat asked or None, and the words on offer
        while self.view.turn_number == number and self.kind != "GAME_OVER":
            self._step(words)
        assert not words, f"never offered: {words}"
        return self

    def _step(self, words):
        events = {word(self.kind, name): event for name, event in self.events().items()}
        self.steps.append((self.kind, None if self.awaits_chance else self.view.question.seat, set(events)))
        if words and words[0] in events:
            self.apply(events[words.pop(0)])
        elif self.awaits_chance:
            self.apply(self.roll())
        else:
            self.apply([event for name, event in events.items() if name not in ("use", "aboard")][-1])

    def offered(self, kind):
        """The words on offer at each step of this kind in the last turn."""
        return [words for one, _, words in self.steps if one == kind]

    def asked(self, kind):
        """The seat that answered each question of this kind in the last turn."""
        return [seat for one, seat, _ in self.steps if one == kind]

    def kinds(self):
        """The kind of each step of the last turn."""
        return [kind for kind, _, _ in self.steps]

    def ends(self, move):
        """Play a turn, and return the spaces at which its move could have ended."""
        return self.turn(move).offered("ROUTE")[0]

    def remaining_turns(self):
        """Play to the end, with nobody boarding, and return the pawn whose turn each was."""
        pawns = []
        while self.kind != "GAME_OVER":
            pawns.append(self.view.active)
            self.turn()
        return pawns

    def __getitem__(self, key):
        return self.summary()[key]

    def at(self, pawn):
        return self["places"][pawn]

    def holds(self, pawn):
        return self["treasures"][pawn]

    def down(self):
        """The pawns that are knocked down."""
        return [pawn for pawn, (fall, _) in enumerate(self["falls"]) if fall]
