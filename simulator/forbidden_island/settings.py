"""Every setting of Forbidden Island, with its limits and the two presets."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.names import likely_typos, match, normalised, same
from islandsim.simulator.config.settings import GameSettings
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.layouts import LAYOUTS, checked_layout, tile_coordinates
from islandsim.simulator.forbidden_island.names import CARD_ALIASES, Treasure, with_own_names
from islandsim.simulator.forbidden_island.roles import (
    GAME_TRAITS,
    MAX_COPIES,
    MAX_HAND,
    PLAIN_TRAITS,
    PRINTED_ROLES,
    SIZED_ABILITIES,
    UNLIMITED,
    Role,
    lineage,
)
from islandsim.simulator.forbidden_island.scenario import Scenario
from islandsim.simulator.forbidden_island.special_cards import (
    COPIES_SETTINGS,
    MAX_SPECIAL_CARDS,
    PRINTED_CARDS,
    SpecialCard,
)

MAX_ROLE_ENTRIES = 50  # those in the game, and those that are removed or only there to be `like`
EVERY_TEAM = "all"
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
    setup_settings: ClassVar[tuple[str, ...]] = (
        "initial_floods",
        "starting_hand",
        "starting_level",
        "scenario",
    )
    added_fields: ClassVar[dict[str, Any]] = {
        **GameSettings.added_fields,
        "treasures_to_win": p.TREASURE_COUNT,
        "roles": PRINTED_ROLES,
        "special_cards": PRINTED_CARDS,
        "rewards": {},
        "scenario": {},
    }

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
    hand_limit: int = Field(5, ge=1, le=MAX_HAND, description="Cards that a player may keep")
    starting_hand: int = Field(2, ge=0, le=MAX_HAND, description="Cards dealt to each player")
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
    treasures_to_win: int = Field(
        p.TREASURE_COUNT,
        ge=1,
        le=p.TREASURE_COUNT,
        description="Treasures that the escape needs; the game is lost once fewer can be had",
    )
    roles: dict[str, Role] = Field(
        default_factory=lambda: {name: Role(**entry) for name, entry in PRINTED_ROLES.items()},
        max_length=MAX_ROLE_ENTRIES,
        description="Each role's starting tile and traits; a new name adds a role",
    )
    special_cards: dict[str, SpecialCard] = Field(
        default_factory=lambda: {name: SpecialCard(**entry) for name, entry in PRINTED_CARDS.items()},
        max_length=MAX_SPECIAL_CARDS,
        description="Each special card's effect, size and copies; a new name adds a card",
    )
    rewards: dict[Treasure, str] = Field({}, description="The special card that a treasure's capture grants")
    scenario: Scenario = Field(
        default_factory=lambda: Scenario.parse({}), description="The parts of the set-up that are fixed"
    )

    @field_validator("roles")
    @classmethod
    def _name_roles(cls, roles: dict[str, Role]) -> dict[str, Role]:
        return with_own_names(roles, (p.ANY_TEAM, EVERY_TEAM))

    @field_validator("special_cards")
    @classmethod
    def _name_cards(cls, cards: dict[str, SpecialCard]) -> dict[str, SpecialCard]:
        return with_own_names(cards, set(p.CARDS) - set(PRINTED_CARDS))

    @field_validator("abilities")
    @classmethod
    def _complete_abilities(cls, abilities: dict[str, bool]) -> dict[str, bool]:
        """Spell each printed role properly, and switch on the ability of any that is left out."""
        printed = {normalised(role): role for role in p.ROLES}
        given = {printed.get(normalised(role), role): is_on for role, is_on in abilities.items()}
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
        self._check_roles()
        for name, card in self.special_cards.items():
            card.check(name)
        for treasure in self.rewards:
            with error_context(f"rewards.{treasure}"):
                self.reward(treasure)
        self.scenario.check(self)
        return self

    def _check_roles(self) -> None:
        with error_context("abilities"):
            for name in self.abilities:
                match("role", name, self.roles)
        if not 1 <= len(self.role_names) <= p.MAX_ROLES:
            raise InputError(
                f"roles has {len(self.role_names)} in the game, but there can be 1 to {p.MAX_ROLES}. "
                "Remove one with in_game = false."
            )
        for name in self.role_names:
            traits = self.traits(name)
            if traits["starts_on"] is None:
                typos = likely_typos("role", [name], p.ROLES)
                cure = 'Give it a tile, as in starts_on = "Observatory".'
                raise InputError(" ".join([f"roles.{name} has no starts_on.", cure, *typos]))
            if traits["starts_on"] not in p.TILES[: self.tile_count]:
                raise InputError(
                    f"roles.{name}.starts_on is {traits['starts_on']}, which an island of "
                    f"{self.tile_count} tiles lacks. Choose another tile."
                )
            if self.starting_hand > traits["hand_limit"]:
                raise InputError(
                    f"roles.{name}.hand_limit is under starting_hand ({self.starting_hand}). "
                    "Deal fewer cards, or raise the limit."
                )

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
    def role_names(self) -> list[str]:
        """The roles that are in the game: the printed ones, and then the designer's own."""
        return [name for name, role in self.roles.items() if role.in_game is not False]

    def _given_traits(self, name: str) -> dict[str, Any]:
        """The starting tile and the traits that a role has from its own entry, and from those it is like."""
        given: dict[str, Any] = {}
        for ancestor in reversed(lineage(self.roles, name)):
            if ancestor in SIZED_ABILITIES:
                trait, setting = SIZED_ABILITIES[ancestor]
                given[trait] = getattr(self, setting)
            given |= self.roles[ancestor].model_dump(exclude={"like", "in_game"})
        if given.get("flights_per_game", UNLIMITED) != UNLIMITED:
            given.setdefault("flights_per_turn", 1)  # else a limit for the game alone would mean no flights
        return given

    def traits(self, name: str) -> dict[str, Any]:
        """A role's `starts_on`, and the value of every trait. With its ability off, it is a plain pawn."""
        given = self._given_traits(name)
        plain = {trait: getattr(self, trait) for trait in GAME_TRAITS} | PLAIN_TRAITS
        is_off = any(same(role, name) for role, is_on in self.abilities.items() if not is_on)
        return {"starts_on": given.get("starts_on")} | plain | ({} if is_off else given)

    @property
    def card_names(self) -> list[str]:
        """Every kind of card in the order of its number: the printed ones, and then the designer's own."""
        return [*p.CARDS, *(name for name in self.special_cards if name not in p.CARDS)]

    def copies(self, card: str) -> int:
        """How many cards of this name the treasure deck starts with."""
        if card not in self.special_cards:
            return self.cards_per_treasure if card in p.TREASURES else self.waters_rise_cards
        if (copies := self.special_cards[card].copies) is not None:
            return copies
        if card in COPIES_SETTINGS:
            return getattr(self, COPIES_SETTINGS[card])
        return 0 if self.times_granted(card, p.TREASURES) else 1

    @property
    def deck(self) -> list[int]:
        """How many cards of each kind the treasure deck has, in the order of `card_names`."""
        return [self.copies(card) for card in self.card_names]

    def reward(self, treasure: str) -> str | None:
        """The special card that capturing this treasure grants, if any."""
        card = self.rewards.get(treasure)
        return None if card is None else match("special card", card, self.special_cards, CARD_ALIASES)

    def times_granted(self, card: str, treasures: Iterable[str]) -> int:
        """How many cards of this name the capture of these treasures grants."""
        return sum(self.reward(treasure) == card for treasure in treasures)

    def check_start(self, difficulty: str, players: int) -> None:
        """Raise InputError if a game cannot be set up at this difficulty with this many players."""
        level = self.starting_level[difficulty]
        if level > len(self.water_meter):
            raise InputError(
                f"{difficulty} starts at water level {level}, but water_meter has {len(self.water_meter)} "
                f"levels. Lengthen it, or lower starting_level.{difficulty}."
            )
        if players > len(self.role_names):
            raise InputError(
                f"{players} players need as many roles, and there are {len(self.role_names)}. Add some to roles."
            )
        seats = self.scenario.seats
        if players < len(seats):
            raise InputError(
                f"scenario.players has {len(seats)} seats, too many for a game of {players}. "
                f"Play with {len(seats)} or more, or remove some."
            )
        hands = [len(seat.fixed_cards(self)) + seat.random_cards(self) for seat in seats]
        dealt = sum(hands) + (players - len(seats)) * self.starting_hand
        dealable = sum(self.deck) - self.waters_rise_cards
        if dealt > dealable:
            raise InputError(
                f"The deck is too small to deal: {players} players need {dealt} "
                f"cards, and it has {dealable} besides Waters Rise. Lower starting_hand, or add cards."
            )

    def warnings(self) -> list[str]:
        """Messages about settings that are allowed, but are probably not what was meant."""
        usual_difficulties = list(Settings.model_fields["starting_level"].default)
        typos = likely_typos("difficulty", self.starting_level, usual_difficulties)
        typos += likely_typos("role", self.roles, p.ROLES)
        return [*typos, *self._overruled(), *(f"No game can be won: {why}." for why in self._obstacles())]

    def _overruled(self) -> Iterator[str]:
        """Name each changed setting that does nothing, because a role's or a card's own entry says otherwise."""
        entries = {setting: ("roles", role, trait) for role, (trait, setting) in SIZED_ABILITIES.items()}
        entries |= {setting: ("special_cards", card, "copies") for card, setting in COPIES_SETTINGS.items()}
        for setting, (table, name, key) in entries.items():
            value, own = getattr(self, setting), getattr(getattr(self, table)[name], key)
            if value != Settings.model_fields[setting].default and own not in (None, value):
                yield f"{setting} is not used, since {table}.{name}.{key} is set. Keep one of the two."

    def _obstacles(self) -> list[str]:
        """The plain reasons for which no game can be won."""
        roles = [self.traits(name) for name in self.role_names]
        wilds = [(name, card) for name, card in self.special_cards.items() if card.effect == "wild"]
        wild_worth = sum(
            card.full_size * (self.copies(name) + self.times_granted(name, p.TREASURES))
            for name, card in wilds
        )
        costs = [(role["cards_to_capture"] - wild_worth, role["hand_limit"]) for role in roles]
        cheapest = min(cost for cost, _ in costs)
        most_actions = self.max_turns * max(role["actions_per_turn"] for role in roles)
        most_draws = self.max_turns * max(role["treasure_draws"] for role in roles)
        most_dealt = p.MAX_PLAYERS * self.starting_hand + sum(
            len(seat.hand or ()) for seat in self.scenario.seats
        )
        helicopters = self.copies("helicopter") + self.times_granted("helicopter", p.TREASURES)
        reasons = {
            "there is no helicopter to escape with": helicopters == 0,
            "cards_to_capture is over cards_per_treasure": cheapest > self.cards_per_treasure,
            "cards_to_capture is over hand_limit": all(cost > limit for cost, limit in costs),
            "max_turns leaves too few actions for the captures": most_actions < self.treasures_to_win,
            "max_turns ends it before enough cards are drawn": (
                most_dealt + most_draws <= self.treasures_to_win * cheapest  # the escape takes one card more
            ),
        }
        return [reason for reason, holds in reasons.items() if holds]
