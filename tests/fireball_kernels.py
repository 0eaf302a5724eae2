"""A game of Fireball Island played by the kernels, and read in the names that `fireball_reference` uses."""

from collections import Counter
from copy import copy
from types import SimpleNamespace

from fireball_reference import HELICOPTER
from numba import int64, void

from islandsim.simulator.compiler.jit import EntryPoint, type_of
from islandsim.simulator.compiler.records import copied
from islandsim.simulator.core.bits import members
from islandsim.simulator.fireball_island import chance, effects, movegen, scoring, setup
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.board import SEA, sorted_lanes
from islandsim.simulator.fireball_island.rules import Rules, build_rules
from islandsim.simulator.fireball_island.state import Hands, State, View, state_of

KINDS = {
    number: name
    for name, number in vars(e).items()
    if name.isupper() and name not in ("DECLINE", "NO", "YES")
}
YES_OR_NO = ("TAKE_SNAPSHOT", "TAKE_HEART", "DO_ACTION", "FLY_OFF", "HIT", "MARBLE_STOP")

_RULES, _STATE, _VIEW, _HANDS, _CHANCE = map(type_of, (Rules, State, View, Hands, chance.Chance))
_SIGNATURES = {
    chance.start_chance: void(_CHANCE, int64, int64),
    setup.set_up: void(_RULES, _STATE, _HANDS, _CHANCE, int64),
    movegen.list_moves: void(_RULES, _VIEW, _HANDS),
    chance.roll_outcome: int64(_RULES, _VIEW, _HANDS, _CHANCE),
    chance.possible_outcomes: int64(_RULES, _VIEW, _HANDS),
    effects.apply: void(_RULES, _VIEW, _HANDS, int64),
    scoring.score: int64(_RULES, _VIEW, int64),
    scoring.winners: int64(_RULES, _VIEW),
}
PLAIN = SimpleNamespace(**{one.__name__: one for one in _SIGNATURES})
COMPILED = SimpleNamespace(**{one.__name__: EntryPoint(one, types) for one, types in _SIGNATURES.items()})


def counted(names, counts):
    return +Counter(dict(zip(names, counts, strict=False)))


class KernelGame:
    """The game `number` of these settings, from its deal. `kernels` is PLAIN or COMPILED."""

    def __init__(self, kernels, settings, difficulty, players, number):
        self.kernels, self.settings, self.players = kernels, settings, players
        self.rules = build_rules(settings, difficulty)
        board = settings.board
        self.spaces = dict(enumerate(board.spaces)) | {p.HELICOPTER: HELICOPTER, p.OFF_THE_PATH: None}
        self.lanes = dict(enumerate(sorted_lanes(board))) | {p.SEA: SEA}
        self.slabs = [name for name, space in board.spaces.items() if space.slab_size]
        self.viewpoints = list(settings.viewpoints)
        self.pieces = [("vul-kar", list(board.vul_kar.facings))]
        self.pieces += [(name, list(tree.facings)) for name, tree in board.trees.items()]
        self.view, self.hands, self.chance = View.blank(), Hands.blank(), chance.Chance.blank()
        self.deal(number)

    def deal(self, number):
        self.view = View.blank()
        self.kernels.start_chance(self.chance, 1, number)
        self.kernels.set_up(self.rules, state_of(self.view), self.hands, self.chance, self.players)

    def copy(self):
        """A game that has this one's State, Hands and random streams, in a View that is otherwise blank."""
        other = copy(self)
        other.view, other.hands, other.chance = View.blank(), copied(self.hands), copied(self.chance)
        for name in State.dtype.names:
            other.view[name] = self.view[name]
        return other

    @property
    def kind(self):
        """The name of what the game awaits."""
        return KINDS[self.view["awaits"]]

    @property
    def awaits_chance(self):
        return e.is_chance(self.view["awaits"])

    def events(self):
        """The legal moves or the possible outcomes, by name, in the order in which they are listed."""
        if self.awaits_chance:
            events = members(self.kernels.possible_outcomes(self.rules, self.view, self.hands))
        else:
            self.kernels.list_moves(self.rules, self.view, self.hands)
            question = self.view["question"]
            events = question["option"][: question["option_count"]].tolist()
        named = {self.name(event): event for event in events}
        assert len(named) == len(events), "an option is listed twice"
        return named

    def roll(self):
        return self.kernels.roll_outcome(self.rules, self.view, self.hands, self.chance)

    def apply(self, event):
        self.kernels.apply(self.rules, self.view, self.hands, event)

    def name(self, event):
        """An event of the kind that the game awaits, as the reference names it."""
        kind = self.kind
        if event == e.DECLINE:
            return None
        if kind in YES_OR_NO:
            return event == e.YES
        readers = {
            **dict.fromkeys(("STAND", "PICK_CAVE"), self.spaces.get),
            **dict.fromkeys(("TAKE_TOKEN", "TAKE_FROM_MAW", "GIVE_UP"), p.TREASURES.__getitem__),
            **dict.fromkeys(("AIM_EMBER", "TURN_PIECE"), self._fork_option),
            "ROUTE": self._route,
            "CAVE_DIE": lambda side: side + 1,
            "LANE": self.lanes.get,
            "FALL": p.FALLS.__getitem__,
            "LANDING": self._landing,
        }
        return readers.get(kind, int)(event)

    def _route(self, number):
        node = self.view["routes"]["node"][number]
        return (*(self._route(node["parent"]) if number else ()), self.spaces[node["space"]])

    def _fork_option(self, option):
        fork, choice = divmod(option, p.OPTIONS_PER_FORK)
        if fork >= p.FIRST_EMBER:
            return list(self.settings.board.embers)[fork - p.FIRST_EMBER], self.lanes[choice]
        piece, facings = self.pieces[fork]
        return piece, facings[choice]

    def _landing(self, index):
        turn, board = self.view.turn, self.settings.board
        if self.view.posture[turn.victim] == p.ACROSS:
            return board.neighbours()[self.spaces[self.view.space[turn.victim]]][index]
        return board.lanes[self.lanes[turn.lane]].over[index]

    def result(self):
        """Each seat's score, and the seats that win, if the game ended now."""
        scores = [int(self.kernels.score(self.rules, self.view, seat)) for seat in range(self.players)]
        return scores, members(self.kernels.winners(self.rules, self.view))

    def summary(self):
        """The state and the hands, under the keys of the reference's `summary`."""
        state = SimpleNamespace(**dict(zip(State.dtype.names, state_of(self.view).item(), strict=True)))
        pawns, seats = range(state.pawns), range(self.players)

        def treasures(holder):
            counts = [
                *state.tokens[holder].tolist(),
                state.heart_holder == holder,
                state.penny_holder == holder,
            ]
            return counted(p.TREASURES, map(int, counts))

        def lying(pawn):
            if state.posture[pawn] == p.STANDING:
                return None, None
            return p.FALLS[state.posture[pawn]], self.spaces[state.fell_to[pawn]]

        def in_order(ranks):
            return sorted((pawn for pawn in pawns if ranks[pawn]), key=ranks.__getitem__)

        slabs = zip(self.slabs, state.slab_tokens.tolist(), strict=False)
        return {
            "turn": (state.turn_number, state.active),
            "places": [self.spaces[state.space[pawn]] for pawn in pawns],
            "falls": [lying(pawn) for pawn in pawns],
            "treasures": [treasures(pawn) for pawn in pawns],
            "maw": treasures(p.MAW),
            "heart_is_in_place": state.heart_holder == p.NOBODY,
            "slabs": {name: counted(p.COLOURS, counts) for name, counts in slabs},
            "snapshots_left": counted(self.viewpoints, state.viewpoint_cards.tolist()),
            "snapshots": [
                Counter(p.COLOURS[one % p.COLOUR_COUNT] for one in members(state.snapshots[seat]))
                for seat in seats
            ],
            "cards": [set(members(self.hands["cards"][seat])) for seat in seats],
            "souvenirs": [set(members(self.hands["souvenirs"][seat])) for seat in seats],
            "played_cards": set(members(state.action_discard)),
            "cards_on_tracker": set(members(state.tracker_cards)),
            "used_souvenirs": set(members(state.souvenir_discard)),
            "fireballs": (state.scar, state.tracker, state.cataclysms),
            "facings": {
                name: facings[state.facing[fork]] for fork, (name, facings) in enumerate(self.pieces)
            },
            "arrivals": in_order(state.arrived),
            "aboard": in_order(state.boarded),
            "turns_left": state.turns_left[: state.pawns].tolist(),
            "last_turns_cause": (*p.ENDINGS, None)[state.last_turns_cause],
            "ending": (*p.ENDINGS, None)[state.ending],
        }
