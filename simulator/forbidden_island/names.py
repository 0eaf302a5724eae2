"""The names that people type for tiles, cards and roles: the usual spellings, and names of their own."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, TypeVar, cast

from pydantic import Field

from islandsim.simulator.config.names import check_distinct, normalised, quoted, same
from islandsim.simulator.config.schema import one_of
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import pieces as p

MAX_NAME_LENGTH = 24  # of a role or a card
MAX_LISTED = 500  # names in one list; a longer one is refused before each name is matched
_OWN_NAME = re.compile(r"[^\W_]+(?:[-_][^\W_]+)*")  # words of letters and digits, joined by - or _

_TREASURE_ALIASES = {
    "earth": ("Earth Stone", "The Earth Stone", "stone"),
    "ocean": ("Chalice of Oceans", "Ocean's Chalice", "The Ocean's Chalice", "chalice", "water"),
    "wind": ("Statue of the Wind", "The Statue of the Wind", "statue", "air"),
    "fire": ("Crystal Flame", "Crystal of Fire", "The Crystal of Fire", "crystal"),
}
CARD_ALIASES = {alias: name for name, aliases in _TREASURE_ALIASES.items() for alias in aliases}
CARD_ALIASES |= {"Helicopter Lift": "helicopter", "heli": "helicopter", "Water Rise": "waters-rise"}
TILE_ALIASES = {alias: name for name in p.TILES for alias in (f"The {name}", name.replace(" the ", " "))}
TILE_ALIASES |= {"Landing": p.TILES[p.LANDING_ID], "Cliff of Abandon": "Cliffs of Abandon"}

Tile = Annotated[str, one_of("tile", p.TILES, TILE_ALIASES)]
Tiles = Annotated[list[Tile], Field(max_length=MAX_LISTED)]
Treasure = Annotated[str, one_of("treasure", p.TREASURES, CARD_ALIASES)]
Cards = Annotated[list[str], Field(max_length=MAX_LISTED)]  # only the rules know which cards there are
Entry = TypeVar("Entry")


def flatten_rows(tiles: object) -> object:
    """The tiles as one list, if they were given as a list for each row of the island."""
    is_rows = isinstance(tiles, list) and all(isinstance(row, list) for row in tiles)
    return [tile for row in cast(list[list[object]], tiles) for tile in row] if is_rows else tiles


def with_own_names(entries: Mapping[str, Entry], reserved: Iterable[str]) -> dict[str, Entry]:
    """A table of roles or cards, with each name as one word in lower case, which is how moves write it."""
    check_distinct(entries, normalised)
    named = {"-".join(name.lower().split()): entry for name, entry in entries.items()}
    for name in named:
        if not _OWN_NAME.fullmatch(name) or len(name) > MAX_NAME_LENGTH:
            raise InputError(
                f"{quoted(name)} cannot be a name. Use up to {MAX_NAME_LENGTH} letters, digits and hyphens."
            )
        if any(same(name, word) for word in reserved):
            raise InputError(f"{quoted(name)} already means something else. Choose another name.")
    return named
