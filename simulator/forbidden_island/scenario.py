"""A scenario: the parts of the set-up that a rules file fixes. The rest is dealt at random for each game."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.names import match, repeated
from islandsim.simulator.config.schema import SparseSchema
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.names import (
    CARD_ALIASES,
    MAX_LISTED,
    TILE_ALIASES,
    Cards,
    Tile,
    Tiles,
    flatten_rows,
)

if TYPE_CHECKING:
    from islandsim.simulator.forbidden_island.settings import Settings

RANDOM = "?"  # in place of a tile, a role or a card


def _tile_or_random(text: str) -> str:
    return RANDOM if text.strip() == RANDOM else match("tile", text, p.TILES, TILE_ALIASES)


Square = Annotated[str, AfterValidator(_tile_or_random)]
Squares = Annotated[list[Square], Field(max_length=MAX_LISTED), BeforeValidator(flatten_rows)]


class Seat(SparseSchema):
    """What a scenario fixes about one player."""

    role: str | None = Field(None, description=f'The role; "{RANDOM}" draws one')
    at: Tile | None = Field(None, description="The pawn's tile, in place of its role's")
    hand: Cards | None = Field(None, description=f'The whole hand; each "{RANDOM}" is dealt from the deck')

    def fixed_role(self, settings: "Settings") -> str | None:
        """The role's proper name, or None if it is drawn."""
        return None if self.role in (None, RANDOM) else match("role", str(self.role), settings.role_names)

    def fixed_cards(self, settings: "Settings") -> list[str]:
        """The proper names of the cards that are not dealt at random."""
        named = [card for card in self.hand or () if card != RANDOM]
        return [match("card", card, settings.card_names, CARD_ALIASES) for card in named]

    def random_cards(self, settings: "Settings") -> int:
        """How many cards are dealt at random."""
        return settings.starting_hand if self.hand is None else self.hand.count(RANDOM)


class Scenario(SparseSchema):
    """The fixed parts of the set-up. With nothing given, it is the printed set-up."""

    tiles: Squares | None = Field(
        None, description=f'The tile on each square, in reading order; "{RANDOM}" is shuffled'
    )
    flooded: Tiles | None = Field(None, description="Tiles that start flooded. They count in initial_floods")
    sunk: Tiles | None = Field(None, description="Tiles that start sunk")
    players: list[Seat] | None = Field(
        None, max_length=p.MAX_PLAYERS, description="The first seats, each with any of role, at and hand"
    )

    @property
    def seats(self) -> list[Seat]:
        """The seats of which something is fixed."""
        return self.players or []

    def fixed_roles(self, settings: "Settings") -> list[str]:
        """The roles that every team includes."""
        return [role for seat in self.seats if (role := seat.fixed_role(settings))]

    def cards_dealt(self, settings: "Settings", players: int) -> int:
        """How many cards the hands take from the deck. A card that is only a reward is not in it."""
        fixed = [card for seat in self.seats for card in seat.fixed_cards(settings) if settings.copies(card)]
        drawn = sum(seat.random_cards(settings) for seat in self.seats)
        return len(fixed) + drawn + (players - len(self.seats)) * settings.starting_hand

    def check(self, settings: "Settings") -> None:
        """Raise InputError if no game can be set up so, under these settings."""
        self._check_tiles(settings.tile_count)
        self._check_sunk(settings.treasures_to_win)
        for number, seat in enumerate(self.seats, 1):
            self._check_seat(settings, seat, f"scenario.players[{number}]")
        if twice := repeated(self.fixed_roles(settings)):
            raise InputError(f"scenario.players has the {twice} twice. Give each seat a different role.")
        held = Counter(card for seat in self.seats for card in seat.fixed_cards(settings))
        for card, count in held.items():
            copies = settings.copies(card) or settings.times_granted(card, p.TREASURES)
            if count > copies:
                raise InputError(
                    f"scenario.players hold {count} {card} cards, but the game has {copies}. Remove some."
                )

    def _check_tiles(self, count: int) -> None:
        if self.tiles and len(self.tiles) != count:
            raise InputError(
                f"scenario.tiles lists {len(self.tiles)}, but the layout has {count} tiles. "
                f'Give one for each, with "{RANDOM}" for those to be shuffled.'
            )
        placed = [tile for tile in self.tiles or () if tile != RANDOM]
        under_water = [*(self.flooded or ()), *(self.sunk or ())]
        for key, tiles in {"scenario.tiles": placed, "scenario.flooded with sunk": under_water}.items():
            if twice := repeated(tiles):
                raise InputError(f"{key} has {twice} twice. Keep one.")
            if absent := [tile for tile in tiles if tile not in p.TILES[:count]]:
                raise InputError(f"{key} has {absent[0]}, which an island of {count} tiles lacks. Remove it.")

    def _check_sunk(self, treasures_to_win: int) -> None:
        sunk = {p.TILES.index(tile) for tile in self.sunk or ()}
        first_shrines = range(p.FIRST_SHRINE_ID, p.FIRST_PLAIN_ID, p.SHRINES_PER_TREASURE)
        treasures_left = sum(not {shrine, shrine + 1} <= sunk for shrine in first_shrines)
        if p.LANDING_ID in sunk or treasures_left < treasures_to_win:
            raise InputError(
                "scenario.sunk loses the game before it starts. "
                f"Leave Fool's Landing, and a tile of each of {treasures_to_win} treasures."
            )

    def _check_seat(self, settings: "Settings", seat: Seat, key: str) -> None:
        if seat.at and (seat.at in (self.sunk or ()) or seat.at not in p.TILES[: settings.tile_count]):
            raise InputError(f"{key}.at is {seat.at}, which is sunk or not on this island. Choose another.")
        with error_context(f"{key}.role"):
            role = seat.fixed_role(settings)
        with error_context(f"{key}.hand"):
            if p.CARDS[p.WATERS_RISE] in seat.fixed_cards(settings):
                raise InputError("Nobody can hold waters-rise. Remove it.")
        limit = min(settings.traits(name)["hand_limit"] for name in ([role] if role else settings.role_names))
        if len(seat.hand or ()) > limit:
            raise InputError(f"{key}.hand is over the hand limit of {limit}. Remove some cards.")
