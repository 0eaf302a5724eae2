"""Every setting of Forbidden Island, with its limits and the two presets."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from islandsim.simulator.config.names import likely_typos, match
from islandsim.simulator.config.settings import GameSettings
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.layouts import LAYOUTS, checked_layout, tile_coordinates

MAX_COPIES = 30  # of one kind of card
MAX_TURNS = 2000
DIFFICULTY_ALIASES = {"elite": "extreme"}


class Settings(GameSettings):
    """The rules of Forbidden Island that a designer can change, as they are written in a rules file.

    The defaults are the preset `default`. The preset `published` is the printed rulebook.
    """

    game: ClassVar[str] = p.GAME
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "default": {},
        "published": {
            "diver_path": "any",
            "navigated_diver": "steps",
            "helicopter_rescue": False,
            "hand_limit_check": "each-card",
            "reshuffle": "when-empty",
        },
    }
    player_counts: ClassVar[range] = range(p.MIN_PLAYERS, p.MAX_PLAYERS + 1)
    named_values: ClassVar[dict[str, Sequence[str]]] = {"layout": list(LAYOUTS)}
    key_aliases: ClassVar[Mapping[str, str]] = DIFFICULTY_ALIASES
    setup_settings: ClassVar[tuple[str, ...]] = ("initial_floods", "starting_hand", "starting_level")

    diver_path: Literal["straight", "any"] = Field(
        "straight", description="A diver's move keeps one direction (straight) or may turn (any)"
    )
    navigated_diver: Literal["dives", "steps"] = Field(
        "dives", description="The navigator moves the diver by whole dives, or by steps"
    )
    helicopter_rescue: bool = Field(True, description="A held helicopter must save pawns that would drown")
    hand_limit_check: Literal["after-draws", "each-card"] = Field(
        "after-draws", description="Drawn cards count against the limit after-draws, or after each-card"
    )
    reshuffle: Literal["when-needed", "when-empty"] = Field(
        "when-needed", description="Discards become the deck when-needed for a draw, or when-empty"
    )
    actions_per_turn: int = Field(3, ge=1, le=p.MAX_ACTIONS, description="Actions in a turn")
    hand_limit: int = Field(5, ge=1, le=50, description="Cards that a player may keep")
    starting_hand: int = Field(2, ge=0, le=50, description="Cards dealt to each player")
    treasure_draws: int = Field(2, ge=1, le=12, description="Treasure cards drawn in a turn")
    cards_per_treasure: int = Field(5, ge=1, le=MAX_COPIES, description="Cards of each treasure")
    cards_to_capture: int = Field(4, ge=1, le=MAX_COPIES, description="Cards that a capture costs")
    waters_rise_cards: int = Field(3, ge=0, le=MAX_COPIES, description="Waters Rise cards")
    helicopter_cards: int = Field(3, ge=0, le=MAX_COPIES, description="Helicopter cards")
    sandbag_cards: int = Field(2, ge=0, le=MAX_COPIES, description="Sandbags cards")
    initial_floods: int = Field(6, ge=0, le=p.MAX_TILES, description="Tiles flooded at set-up")
    water_meter: list[Annotated[int, Field(ge=0, le=p.MAX_TILES)]] = Field(
        [2, 2, 3, 3, 3, 4, 4, 5, 5],
        min_length=1,
        max_length=p.MAX_LEVELS,
        description="Flood cards drawn at each level; the skull follows the last",
    )
    skull_loses: bool = Field(True, description="The skull loses; if not, the water stops at the last level")
    max_turns: int = Field(200, ge=1, le=MAX_TURNS, description="Player turns before a timeout")
    starting_level: dict[str, Annotated[int, Field(ge=1)]] = Field(
        {"novice": 1, "normal": 2, "extreme": 3, "legendary": 4},
        min_length=1,
        description="Water level at which a difficulty starts; a new name adds a difficulty",
    )
    layout: Annotated[str, AfterValidator(checked_layout)] = Field(
        "classic",
        description=f"A name, or a drawing of {p.MIN_TILES} to {p.MAX_TILES} tiles: "
        "rows of # and . (the sea)",
    )
    abilities: dict[str, bool] = Field(
        dict.fromkeys(p.ROLES, True), description="Whether a role has its ability, in swimming too"
    )
    engineer_tiles: int = Field(2, ge=1, le=5, description="Tiles that the engineer shores up in one action")
    navigator_steps: int = Field(2, ge=1, le=12, description="Steps that the navigator moves another pawn")
    pilot_flights: int = Field(1, ge=0, le=12, description="The pilot's flights in a turn")

    @field_validator("abilities")
    @classmethod
    def _complete_abilities(cls, abilities: dict[str, bool]) -> dict[str, bool]:
        """Spell each role properly, and switch on the ability of any that is left out."""
        given = {match("role", role, p.ROLES): is_on for role, is_on in abilities.items()}
        return dict.fromkeys(p.ROLES, True) | given

    @field_validator("starting_level")
    @classmethod
    def _normalize_difficulties(cls, levels: dict[str, int]) -> dict[str, int]:
        """Spell each difficulty properly, and refuse a setting that was put among them by mistake."""
        if clash := levels.keys() & cls.model_fields.keys():
            raise InputError(f"{min(clash)} is a setting, not a difficulty. Move it above [starting_level].")
        return {DIFFICULTY_ALIASES.get(name.lower(), name.lower()): level for name, level in levels.items()}

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.initial_floods > self.tile_count:
            raise InputError(
                f"initial_floods is {self.initial_floods}, but there are {self.tile_count} tiles. Lower it."
            )
        if self.starting_hand > self.hand_limit:
            raise InputError(
                f"starting_hand ({self.starting_hand}) is over hand_limit ({self.hand_limit}). "
                "Deal fewer cards, or raise the limit."
            )
        return self

    @property
    def difficulty_names(self) -> list[str]:
        """The difficulties that can be played."""
        return list(self.starting_level)

    @property
    def layout_name(self) -> str:
        """The layout as results show it: its name, or its drawing."""
        return self.layout

    @property
    def tile_count(self) -> int:
        """How many tiles the layout has."""
        return len(tile_coordinates(self.layout))

    @property
    def deck(self) -> list[int]:
        """How many cards of each kind the treasure deck has, in the order of CARDS."""
        specials = [self.helicopter_cards, self.sandbag_cards, self.waters_rise_cards]
        return [self.cards_per_treasure] * p.TREASURE_COUNT + specials

    def check_start(self, difficulty: str, players: int) -> None:
        """Raise InputError if a game cannot be set up at this difficulty with this many players."""
        level = self.starting_level[difficulty]
        if level > len(self.water_meter):
            raise InputError(
                f"{difficulty} starts at water level {level}, but water_meter has {len(self.water_meter)} "
                f"levels. Lengthen it, or lower starting_level.{difficulty}."
            )
        dealable = sum(self.deck) - self.waters_rise_cards
        if players * self.starting_hand > dealable:
            raise InputError(
                f"The deck is too small to deal: {players} players need {players * self.starting_hand} "
                f"cards, and it has {dealable} besides Waters Rise. Lower starting_hand, or add cards."
            )

    def warnings(self) -> list[str]:
        """Messages about settings that are allowed, but are probably not what was meant."""
        most_actions = self.max_turns * self.actions_per_turn
        most_cards = p.MAX_PLAYERS * self.starting_hand + self.max_turns * self.treasure_draws
        cards_to_win = p.TREASURE_COUNT * self.cards_to_capture + 1  # the last is the helicopter
        reasons = {
            "there is no helicopter to escape with": self.helicopter_cards == 0,
            "cards_to_capture is over cards_per_treasure": self.cards_to_capture > self.cards_per_treasure,
            "cards_to_capture is over hand_limit": self.cards_to_capture > self.hand_limit,
            "max_turns leaves too few actions for four captures": most_actions < p.TREASURE_COUNT,
            "max_turns ends it before enough cards are drawn": most_cards < cards_to_win,
        }
        usual_difficulties = list(Settings.model_fields["starting_level"].default)
        typos = likely_typos("difficulty", self.starting_level, usual_difficulties)
        return typos + [f"No game can be won: {reason}." for reason, holds in reasons.items() if holds]
