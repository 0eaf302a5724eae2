"""Every setting of Fireball Island, with its limits, and the two presets.

The default cards, scores, odds and difficulties are in data/standard.toml.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.names import likely_typos, match
from islandsim.simulator.config.readers import read_toml
from islandsim.simulator.config.schema import Schema, one_of
from islandsim.simulator.config.settings import GameSettings
from islandsim.simulator.errors import InputError
from islandsim.simulator.fireball_island import board as boards
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.board import SHIPPED_BOARDS, Board, Chance, Odds, checked_board

STANDARD_DATA = Path(__file__).parent / "data" / "standard.toml"
MAX_POINTS = 200

Points = Annotated[int, Field(ge=0, le=MAX_POINTS)]
Copies = Annotated[int, Field(ge=0, le=p.MAX_CARDS)]
Consequence = Annotated[str, one_of("consequence", p.CONSEQUENCES)]


class ActionCard(Schema):
    """One kind of action card: how far it moves, and what it does afterwards."""

    copies: Copies = 1
    move: int = Field(ge=1, le=p.MAX_MOVE)
    action: Annotated[str, one_of("action", p.ACTIONS)] = "none"
    amount: int = Field(1, ge=1, le=p.MAX_FACINGS)  # embers, trees or souvenirs, or Vul-Kar's notches


class Souvenir(Schema):
    """One kind of souvenir card."""

    copies: Copies = 1
    name: str
    effect: Annotated[str, one_of("effect", p.EFFECTS)]
    amount: int = Field(1, ge=1, le=p.MAX_FACINGS)  # steps, tokens or trees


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

    ember_accuracy: Chance = Field(description="An ember takes the lane aimed at; if not, any by its odds")
    marble_stops: Chance = Field(description="A marble stops after a hit")
    carry: int = Field(ge=0, le=p.MAX_LANE_LENGTH, description="Spaces that a pawn may be swept along")
    knock_down: KnockDown = Field(description="A marble fells a pawn on this terrain")
    falls: Falls = Field(description="Where a pawn falls, from a bridge or ladder (unstable) or elsewhere")


class Difficulty(Schema):
    """A level of difficulty. The printed game has none."""

    knock_down_scale: float = Field(1.0, ge=0, le=100)  # multiplies every chance in `odds.knock_down`
    cataclysms_per_fireball: int = Field(3, ge=1, le=100)  # cards played for each that joins the Scar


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
            "last_fireball": "last-turns-unless-begun",
            "first_boarding": "last-turns-unless-begun",
            "snapshots_to_board": 3,
        },
    }
    whole_settings: ClassVar[tuple[str, ...]] = ("board",)
    named_values: ClassVar[dict[str, Sequence[str]]] = {
        **dict.fromkeys(("three_snapshots", "last_fireball", "first_boarding"), p.CONSEQUENCES),
        "board": SHIPPED_BOARDS,
    }

    three_snapshots: Consequence = Field("ends-game", description="When a player holds all three colours")
    last_fireball: Consequence = Field("ends-game", description="When the last fireball enters the Scar")
    first_boarding: Consequence = Field("last-turns", description="When the first player boards")
    aboard_to_end: int = Field(
        4, ge=1, le=p.MAX_PLAYERS, description="This many aboard, or all, end the game"
    )
    snapshots_to_board: int = Field(1, ge=0, le=p.COLOUR_COUNT, description="Needed until the last turns")
    last_turns: int = Field(2, ge=0, le=50, description="For each player, after the turn in progress")
    max_turns: int = Field(400, ge=1, le=p.MAX_TURNS, description="Player turns before a timeout")
    hand_size: int = Field(2, ge=1, le=12, description="Action cards in a hand")
    starting_souvenirs: int = Field(1, ge=0, le=12, description="Souvenirs dealt to each player")
    tokens_per_colour: int = Field(12, ge=0, le=50, description="Treasure tokens")
    snapshots_per_colour: int = Field(4, ge=0, le=50, description="Snapshots")
    scar_fireballs: int = Field(1, ge=0, le=20, description="Fireballs in the Scar at set-up")
    tracker_fireballs: int = Field(3, ge=1, le=20, description="Fireballs on the Cataclysm Tracker")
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
        """A setting's value, or, for a board given by its name or its path from `folder`, that board."""
        if setting != "board" or not isinstance(value, str | Path):
            return value
        path = boards.board_path(str(value), folder)
        board = boards.read_board(path)
        if board.name in SHIPPED_BOARDS and not boards.is_shipped(board):
            # An edited copy must not pass for the shipped board in pooled rows.
            board = board.model_copy(update={"name": path.name[-boards.MAX_NAME_LENGTH :]})
        with error_context(str(path)):
            return checked_board(board)

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        """Refuse decks and moves that are too large for the kernels' fixed arrays."""
        for name, deck in (("action_cards", self.action_deck), ("souvenirs", self.souvenir_deck)):
            if len(deck) > p.MAX_CARDS:
                raise InputError(f"{name} has {len(deck)} cards. Use {p.MAX_CARDS} at most.")
        if self.longest_move > p.MAX_MOVE:
            raise InputError(f"A card and a souvenir move {self.longest_move}. Keep them to {p.MAX_MOVE}.")
        name, nodes = max(self._route_node_bounds().items(), key=lambda item: item[1])
        if nodes > p.MAX_ROUTE_NODES:
            raise InputError(
                f"board: A move of {self.longest_move} from {name} has too many routes to list. "
                "Remove some paths near it, or shorten the longest card."
            )
        return self

    @property
    def max_route_nodes(self) -> int:
        """A number of nodes that is enough for the tree of routes of any move."""
        return int(max(self._route_node_bounds().values()))

    def _route_node_bounds(self) -> dict[str, float]:
        """For each space, an upper bound on the nodes in the tree of routes from it.

        Every route is a walk that never steps straight back, and such walks are easy to count. The count is
        doubled, since a node on the helipad can have a child that boards.
        """
        linked = self.board.neighbours()
        edges = {edge: n for n, edge in enumerate((one, to) for one in linked for to in linked[one])}
        joins = [(n, edges[to, on]) for (one, to), n in edges.items() for on in linked[to] if on != one]
        before, after = np.array(joins, int).reshape(-1, 2).T
        most_edges = self.longest_move + p.MAX_PLAYERS - 1  # jumping a pawn takes an edge but no step
        walks: Any = np.ones(len(edges))  # how many start with each edge
        for _ in range(most_edges - 1):
            walks = 1 + np.bincount(before, walks[after], len(edges))
        start = 2  # nodes for the helicopter and the space itself
        return {name: 2 * (start + sum(walks[edges[name, to]] for to in linked[name])) for name in linked}

    @property
    def action_deck(self) -> list[ActionCard]:
        """The action cards, with an entry for each copy."""
        return [card for card in self.action_cards for _ in range(card.copies)]

    @property
    def souvenir_deck(self) -> list[Souvenir]:
        """The souvenirs, with an entry for each copy."""
        return [card for card in self.souvenirs for _ in range(card.copies)]

    @property
    def longest_move(self) -> int:
        """The most steps that a card and a souvenir can give together."""
        extra = [card.amount for card in self.souvenir_deck if card.effect == p.EFFECTS[p.EXTRA_MOVE]]
        return max((card.move for card in self.action_deck), default=0) + max(extra, default=0)

    @property
    def highest_score(self) -> int:
        """An upper bound on one player's score."""
        each_colour = max(self.score.tokens) + self.score.snapshot
        return p.COLOUR_COUNT * each_colour + self.score.heart + self.score.penny

    @property
    def layout_name(self) -> str:
        """The board, as results name it."""
        return self.board.name

    def file_values(self) -> dict[str, Any]:
        """Every setting as a rules file gives it: a shipped board by its name, and any other in full."""
        board = self.board.name if boards.is_shipped(self.board) else self.board.model_dump(by_alias=True)
        return self.model_dump() | {"board": board}

    def check_start(self, players: int) -> None:
        """Raise an InputError if a game cannot be set up for this many players."""
        if players * self.hand_size > len(self.action_deck):
            raise InputError(
                f"The deck is too small to deal: {players} players need {players * self.hand_size} action "
                f"cards, and there are {len(self.action_deck)}. Lower hand_size, or add cards."
            )
        if players >= len(self.board.spaces):
            raise InputError(f"The board has too few spaces for {players} pawns. Add some.")

    def warnings(self) -> list[str]:
        """What a designer should know before trusting a result under these settings."""
        warnings = likely_typos("difficulty", self.difficulties, list(_standard_data()["difficulties"]))
        colours = {space.snapshot for space in self.board.spaces.values()} - {None}
        obtainable = len(colours) if self.snapshots_per_colour else 0
        if obtainable < self.snapshots_to_board:
            warnings.append("Nobody can board before the last turns: there are too few colours of snapshot.")
        return warnings

    def caveat(self) -> str:
        """A line to go under every result, which says that the board or the odds are assumed."""
        name = self.board.name
        if self.board.printed:
            return f"Board {name}: its file says it is the printed one. Marble odds are assumed."
        return f"Board {name} is a model, not the printed board. Cards and marble odds are assumed."
