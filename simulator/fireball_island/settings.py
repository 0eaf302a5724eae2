"""Every setting of Fireball Island, with its limits, and the two presets.

The default cards, scores, odds and difficulties are in data/standard.toml.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.names import likely_typos, match, repeated
from islandsim.simulator.config.readers import read_toml
from islandsim.simulator.config.schema import Schema, one_of
from islandsim.simulator.config.settings import GameSettings
from islandsim.simulator.errors import InputError
from islandsim.simulator.fireball_island import board as boards
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.board import SHIPPED_BOARDS, Board, Chance, Odds, checked_board
from islandsim.simulator.fireball_island.family import GENERATORS, member_named

STANDARD_DATA = Path(__file__).parent / "data" / "standard.toml"
MAX_POINTS = 200

Points = Annotated[int, Field(ge=0, le=MAX_POINTS)]
Copies = Annotated[int, Field(ge=0, le=p.MAX_CARDS)]
Consequence = Annotated[str, one_of("consequence", p.CONSEQUENCES)]
Action = Annotated[str, one_of("action", p.ACTIONS)]
NOBODY_BOARDS_EARLY = p.COLOUR_COUNT + 1  # as `snapshots_to_board`: more colours than there are


class ActionCard(Schema):
    """One kind of action card: how far it moves, and what it does afterwards."""

    copies: Copies = 1
    move: int = Field(ge=1, le=p.MAX_MOVE)
    action: Action | Annotated[list[Action], Field(min_length=1, max_length=p.MAX_KINDS_OF_ACTION)] = "none"
    amount: int = Field(1, ge=1, le=p.MAX_AMOUNT)  # how often the last action is taken, or Vul-Kar's notches

    @model_validator(mode="before")
    @classmethod
    def _check_actions(cls, data: Any) -> Any:
        """Refuse an unknown action in a list here, since pydantic would only say that a list is no text."""
        actions = data.get("action") if isinstance(data, dict) else None
        if isinstance(actions, list):
            named = [match("action", str(action), p.ACTIONS) for action in actions]
            if repeated(named) or not 1 <= len(named) <= p.MAX_KINDS_OF_ACTION:
                raise InputError(f"Give a card 1 to {p.MAX_KINDS_OF_ACTION} different actions.")
        return data

    @property
    def actions(self) -> list[str]:
        """The card's different actions."""
        return [
            action
            for action in ([self.action] if isinstance(self.action, str) else self.action)
            if action != "none"
        ]

    @property
    def actions_in_order(self) -> list[str]:
        """The actions as they are offered: the last `amount` times, if it is of a kind that repeats."""
        last = [action for action in self.actions[-1:] if action not in ("turn-vul-kar", "cataclysm")]
        return self.actions + last * (self.amount - 1)


class Souvenir(Schema):
    """One kind of souvenir card."""

    copies: Copies = 1
    name: str
    effect: Annotated[str, one_of("effect", p.EFFECTS)]
    amount: int = Field(1, ge=1, le=p.MAX_AMOUNT)  # steps, treasures or trees


class Score(Schema):
    """The points for each kind of treasure."""

    tokens: list[Points] = Field(min_length=1, max_length=p.MAX_SET, description="For 1, 2, ... of a colour")
    heart: Points = Field(description="For the Heart of Vul-Kar")
    penny: Points = Field(description="For the Lucky Penny")
    snapshot: Points = Field(description="For each snapshot of a player aboard")


class KnockDown(Schema):
    """The chance that a passing marble knocks a pawn down, by terrain. In a cave it never does."""

    path: Chance
    sheltered: Chance
    bridge: Chance
    ladder: Chance
    helipad: Chance


def _every_fall(odds: dict[str, float]) -> dict[str, float]:
    """The odds under the proper names of FALLS and in their order, with 0 for each that is left out."""
    given = {match("fall", fall, p.FALLS): chance for fall, chance in odds.items()}
    return dict.fromkeys(p.FALLS, 0.0) | given


class Falls(Schema):
    """The odds of each way to fall, from a bridge or ladder (unstable) and from any other space."""

    stable: Annotated[Odds, AfterValidator(_every_fall)]
    unstable: Annotated[Odds, AfterValidator(_every_fall)]


class MarbleOdds(Schema):
    """The chances that stand in for the physics of a rolling marble."""

    added_fields: ClassVar[dict[str, Any]] = {"ember_flies_off": 0.0}

    ember_flies_off: Chance = Field(
        description="An ember leaves the island, and costs its launcher a treasure"
    )
    ember_accuracy: Chance = Field(description="An ember takes the lane aimed at; if not, any by its odds")
    marble_stops: Chance = Field(description="A marble stops after a hit")
    carry: int = Field(ge=0, le=p.MAX_LANE_LENGTH, description="Spaces that a pawn may be swept along")
    knock_down: KnockDown = Field(description="A marble fells a pawn on this terrain")
    falls: Falls = Field(description="Where a pawn falls, from a bridge or ladder (unstable) or elsewhere")


class Difficulty(Schema):
    """A level of difficulty. The printed game has none."""

    knock_down_scale: float = Field(1.0, ge=0, le=100)  # multiplies every chance in `odds.knock_down`
    cataclysms_per_fireball: int = Field(3, ge=1, le=100)  # cards played for each that joins the Scar


def _for_every_seat(values: list[int]) -> list[int]:
    """The values, with 0 for each later seat that is left out."""
    return values + [0] * (p.MAX_PLAYERS - len(values))


@cache
def _standard_data() -> dict[str, Any]:
    return read_toml(STANDARD_DATA) | {
        "board": boards.read_board(boards.board_path(SHIPPED_BOARDS[0], Path()))
    }


class Settings(GameSettings):
    """Everything that a rules file or `changes` can set."""

    game: ClassVar[str] = p.GAME
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "default": {},
        "published": {
            "three_snapshots": "nothing",
            "helipad_with_snapshots": "last-turns-unless-begun",
            "last_fireball": "last-turns-unless-begun",
            "first_boarding": "last-turns-unless-begun",
            "snapshots_to_board": NOBODY_BOARDS_EARLY,
            "pawns_with_two_players": 2,
        },
    }
    player_counts: ClassVar[range] = range(p.MIN_PLAYERS, p.MAX_PLAYERS + 1)
    added_fields: ClassVar[dict[str, Any]] = GameSettings.added_fields | {
        "helipad_with_snapshots": "nothing",
        "equal_turns": False,
        "pawns_with_two_players": 1,
        "heart_fireballs": 0,
        "points_by_seat": [0] * p.MAX_PLAYERS,
        "souvenirs_by_seat": [0] * p.MAX_PLAYERS,
    }
    whole_settings: ClassVar[tuple[str, ...]] = ("board",)
    setup_settings: ClassVar[tuple[str, ...]] = ("starting_souvenirs", "souvenirs_by_seat")
    named_values: ClassVar[dict[str, Sequence[str]]] = {
        **dict.fromkeys(
            ("three_snapshots", "helipad_with_snapshots", "last_fireball", "first_boarding"), p.CONSEQUENCES
        ),
        "board": SHIPPED_BOARDS,
    }

    three_snapshots: Consequence = Field("ends-game", description="When a player holds all three colours")
    helipad_with_snapshots: Consequence = Field(
        "nothing", description="When such a player enters the helipad"
    )
    last_fireball: Consequence = Field("ends-game", description="When the last fireball is in the Scar")
    first_boarding: Consequence = Field("last-turns", description="When the first player boards")
    aboard_to_end: int = Field(
        p.MAX_PLAYERS, ge=1, le=p.MAX_PLAYERS, description="This many players aboard, or all, end the game"
    )
    snapshots_to_board: int = Field(
        1,
        ge=0,
        le=NOBODY_BOARDS_EARLY,
        description="Needed until the last turns; with 4, nobody boards earlier",
    )
    last_turns: int = Field(2, ge=0, le=50, description="For each pawn, after the turn in progress")
    equal_turns: bool = Field(
        False, description="The round is finished, so that every seat has as many turns"
    )
    max_turns: int = Field(400, ge=1, le=p.MAX_TURNS, description="Player turns before a timeout")
    hand_size: int = Field(2, ge=1, le=12, description="Action cards in a hand")
    starting_souvenirs: int = Field(1, ge=0, le=12, description="Souvenirs dealt to each player")
    pawns_with_two_players: int = Field(1, ge=1, le=2, description="Pawns for each of two players")
    points_by_seat: Annotated[list[Points], AfterValidator(_for_every_seat)] = Field(
        [0] * p.MAX_PLAYERS, max_length=p.MAX_PLAYERS, description="Points that seats 1, 2, ... start with"
    )
    souvenirs_by_seat: Annotated[list[Copies], AfterValidator(_for_every_seat)] = Field(
        [0] * p.MAX_PLAYERS, max_length=p.MAX_PLAYERS, description="More souvenirs dealt to seats 1, 2, ..."
    )
    tokens_per_colour: int = Field(12, ge=0, le=50, description="Treasure tokens")
    snapshots_per_colour: int = Field(
        4, ge=0, le=50, description="Snapshots, shared among that colour's spaces"
    )
    scar_fireballs: int = Field(1, ge=0, le=20, description="Fireballs in the Scar at set-up")
    tracker_fireballs: int = Field(3, ge=1, le=20, description="Fireballs on the Cataclysm Tracker")
    heart_fireballs: int = Field(
        1, ge=0, le=20, description="Added to the Scar when the Heart leaves its space"
    )
    board: Annotated[Board, AfterValidator(checked_board)] = Field(description="A board's name, or its file")
    action_cards: list[ActionCard] = Field(description="The action deck")
    souvenirs: list[Souvenir] = Field(description="The souvenir deck")
    score: Score
    odds: MarbleOdds
    difficulties: dict[str, Difficulty] = Field(min_length=1, description="Levels of islandsim's own")

    @classmethod
    def preset_values(cls, preset: str) -> dict[str, Any]:
        """The values of a preset: the standard data and board, with the preset's changes."""
        return _standard_data() | cls.presets[preset]

    @classmethod
    def read_linked_file(cls, setting: str, value: object, folder: Path) -> object:
        """A setting's value, or the board or deck that it names. A board's path is from `folder`."""
        if setting in GENERATORS and (member := member_named(value)):
            return GENERATORS[setting](member)
        if setting != "board" or not isinstance(value, str | Path):
            return value
        path = boards.board_path(str(value), folder)
        board = boards.read_board(path)
        is_edited_member = (member := member_named(board.name)) and board != GENERATORS["board"](member)
        if is_edited_member or (board.name in SHIPPED_BOARDS and not boards.is_shipped(board)):
            # An edited copy must not pass for the original in pooled rows.
            board = board.model_copy(update={"name": path.name[-boards.MAX_NAME_LENGTH :]})
        with error_context(str(path)):
            return checked_board(board)

    @classmethod
    def file_value(cls, setting: str, value: Any) -> Any:
        """A setting's plain value, or the name of a shipped board."""
        return value["name"] if setting == "board" and boards.is_shipped(Board.parse(value)) else value

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        """Refuse decks and moves that are too large for the kernels' fixed arrays."""
        for name, deck in (("action_cards", self.action_deck), ("souvenirs", self.souvenir_deck)):
            if len(deck) > p.MAX_CARDS:
                raise InputError(f"{name} has {len(deck)} cards. Use {p.MAX_CARDS} at most.")
        if len(self.viewpoints) > p.MAX_VIEWPOINTS:
            raise InputError(f"board: More than {p.MAX_VIEWPOINTS} spaces hold snapshots. Unmark some.")
        if self._card_and_souvenir > p.MAX_MOVE:
            raise InputError(
                f"A card and a souvenir move {self._card_and_souvenir}. Keep them to {p.MAX_MOVE}."
            )
        self._check_routes(p.PRINTED_MAX_PLAYERS)
        return self

    def _check_routes(self, pawns: int) -> None:
        move = self._card_and_souvenir
        name, nodes = self._most_route_nodes(move, pawns)
        if nodes > p.MAX_ROUTE_NODES:
            raise InputError(
                f"board: A move of {move} from {name} has too many routes to list. "
                "Remove some paths near it, or shorten the longest card."
            )

    @property
    def max_route_nodes(self) -> int:
        """A number of nodes that is enough for the tree of routes of any move."""
        return min(int(self._most_route_nodes(self.longest_move)[1]), p.MAX_ROUTE_NODES)

    def _most_route_nodes(self, move: int, pawns: int = p.MAX_PAWNS) -> tuple[str, float]:
        """An upper bound on the nodes in the tree of routes of a move, and a space from which it applies.

        Every route is a walk that never steps straight back, and such walks are easy to count. A walk that
        ends on the helipad counts twice, since it can go on to board.
        """
        linked, (helipad,) = self.board.neighbours(), self.board.spaces_of("helipad")
        edges = {edge: n for n, edge in enumerate((one, to) for one in linked for to in linked[one])}
        joins = [(n, edges[to, on]) for (one, to), n in edges.items() for on in linked[to] if on != one]
        before, after = np.array(joins, int).reshape(-1, 2).T
        own_nodes = np.array([2.0 if to == helipad else 1.0 for _, to in edges])
        walks: Any = own_nodes  # how many nodes the walks that start with each edge have
        for _ in range(move - 1 + pawns - 1):  # jumping another pawn takes an edge but no step
            walks = own_nodes + np.bincount(before, walks[after], len(edges))
        spare = (
            3 + p.MAX_NEIGHBOURS
        )  # for the helicopter, the start, and the room that `generate_routes` keeps
        nodes = {name: spare + sum(walks[edges[name, to]] for to in linked[name]) for name in linked}
        return max(nodes.items(), key=lambda item: item[1])

    @property
    def viewpoints(self) -> dict[str, int]:
        """The spaces with snapshots, and how many each has. A colour's are dealt round its spaces in turn."""
        cards: dict[str, int] = {}
        for colour in p.COLOURS:
            names = [name for name, space in self.board.spaces.items() if space.snapshot == colour]
            cards |= Counter(islice(cycle(names), self.snapshots_per_colour))
        return cards

    @property
    def action_deck(self) -> list[ActionCard]:
        """The action cards, with an entry for each copy."""
        return [card for card in self.action_cards for _ in range(card.copies)]

    @property
    def souvenir_deck(self) -> list[Souvenir]:
        """The souvenirs, with an entry for each copy."""
        return [card for card in self.souvenirs for _ in range(card.copies)]

    @property
    def _longest_card(self) -> int:
        return max((card.move for card in self.action_deck), default=0)

    @property
    def _extra_steps(self) -> list[int]:
        return [card.amount for card in self.souvenir_deck if card.effect == p.EFFECTS[p.EXTRA_MOVE]]

    @property
    def _card_and_souvenir(self) -> int:
        """The longest move of a card with one souvenir, for which there must always be room."""
        return self._longest_card + max(self._extra_steps, default=0)

    @property
    def longest_move(self) -> int:
        """The most steps of one move: a card with every souvenir, or as many as the routes have room for."""
        move = min(self._longest_card + sum(self._extra_steps), p.MAX_MOVE)
        while move > self._card_and_souvenir and self._most_route_nodes(move)[1] > p.MAX_ROUTE_NODES:
            move -= 1
        return move

    @property
    def highest_score(self) -> int:
        """An upper bound on one player's score."""
        each_colour = max(self.score.tokens) + self.score.snapshot * self.pawns_with_two_players
        return p.COLOUR_COUNT * each_colour + self.score.heart + self.score.penny + max(self.points_by_seat)

    @property
    def difficulty_names(self) -> list[str]:
        """The difficulties that can be played."""
        return list(self.difficulties)

    @property
    def layout_name(self) -> str:
        """The board, as results name it."""
        return self.board.name

    def flat(self) -> dict[str, Any]:
        """Every setting under its dotted key. Decks that are the generated board's own go by its name."""
        values = super().flat()
        if member := member_named(self.board.name):
            for deck, card in (("action_cards", ActionCard), ("souvenirs", Souvenir)):
                if getattr(self, deck) == list(map(card.parse, GENERATORS[deck](member))):
                    values[deck] = member
        return values

    def check_start(self, players: int) -> None:
        """Raise an InputError if a game cannot be set up for this many players."""
        if players * self.hand_size > len(self.action_deck):
            raise InputError(
                f"The deck is too small to deal: {players} players need {players * self.hand_size} action "
                f"cards, and there are {len(self.action_deck)}. Lower hand_size, or add cards."
            )
        pawns = players * (self.pawns_with_two_players if players == p.MIN_PLAYERS else 1)
        if pawns >= len(self.board.spaces):
            raise InputError(f"The board has too few spaces for {pawns} pawns. Add some.")
        if pawns > p.PRINTED_MAX_PLAYERS:
            self._check_routes(pawns)

    def warnings(self) -> list[str]:
        """What a designer should know before trusting a result under these settings."""
        warnings = likely_typos("difficulty", self.difficulties, list(_standard_data()["difficulties"]))
        colours = {self.board.spaces[name].snapshot for name in self.viewpoints}
        if len(colours) < min(self.snapshots_to_board, p.COLOUR_COUNT):
            warnings.append("Nobody can board before the last turns: there are too few colours of snapshot.")
        if self.longest_move < self._longest_card + sum(self._extra_steps):
            warnings.append(
                f"Souvenirs lengthen a move to {self.longest_move} at most, or it has too many routes."
            )
        return warnings

    def caveat(self) -> str:
        """A line to go under every result, which says that the board or the odds are assumed."""
        name = self.board.name
        if self.board.printed:
            return f"Board {name}: its file says it is the printed one. Marble odds are assumed."
        return f"Board {name} is a model, not the printed board. Cards and marble odds are assumed."
