"""Format a position as a map in plain text, and a whole game as its turns with a map after each."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.layouts import tile_coordinates

if TYPE_CHECKING:
    from islandsim.simulator.forbidden_island.position import Position

NAME_WIDTH = 10
LINE_WIDTH = 79
_PAWN_LETTERS = dict(zip(p.ROLES, "DEXMNP", strict=True))
_COMMON_WORDS = {"Temple", "Cave", "of", "the", "Fool's"}  # that do not tell one tile from another
_ENDINGS = {
    "won": "Won: the team escapes",
    "water": "Lost: the water reaches the skull",
    "drowned": "Lost: a pawn drowns",
    "treasure": "Lost: a treasure sinks",
    "landing": "Lost: Fool's Landing sinks",
    "timeout": "Lost: the turn limit is reached",
}
LEGEND = "[dry]  ~flooded~  . sunk .  Under a tile: its treasure, until captured, and pawns by letter."


def _short_name(tile: str) -> str:
    """The tile's name, or one word of it if it is too long for the map."""
    if len(tile) <= NAME_WIDTH:
        return tile
    word = next(word for word in tile.split() if word not in _COMMON_WORDS)
    return word.upper() if tile == p.TILES[p.LANDING_NAME] else word


def _treasure_on(tile: str, captured: list[str]) -> str:
    """The treasure that can still be captured on the tile, or "" if there is none."""
    index = (p.TILES.index(tile) - p.FIRST_SHRINE_NAME) // p.SHRINES_PER_TREASURE
    return p.TREASURES[index] if 0 <= index < p.TREASURE_COUNT and p.TREASURES[index] not in captured else ""


def _tile_lines(position: "Position", tile: str) -> tuple[str, str]:
    """A tile's two lines on the map: its name and state, and what is on it."""
    pawns = "".join(_PAWN_LETTERS[player.role] for player in position.players if player.at == tile)
    if tile in position.sunk:
        return f" {'. . .':^{NAME_WIDTH}} ", f" {pawns:^{NAME_WIDTH}} "
    left, right = "~~" if tile in position.flooded else "[]"
    below = f"{_treasure_on(tile, position.captured)} {pawns}".strip()
    return f"{left}{_short_name(tile):^{NAME_WIDTH}}{right}", f" {below:^{NAME_WIDTH}} "


def _format_position(position: "Position") -> str:
    """The map, each player's hand, the water level and the captured treasures."""
    places = tile_coordinates(position.layout or "classic")
    drawn = {spot: _tile_lines(position, tile) for spot, tile in zip(places, position.tiles, strict=True)}
    rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*places, strict=True))
    sea = (" " * (NAME_WIDTH + 2),) * 2
    lines = [
        " ".join(drawn.get((row, column), sea)[line] for column in columns).rstrip()
        for row in rows
        for line in (0, 1)
    ]
    for player in position.players:
        lines.append(f"{_PAWN_LETTERS[player.role]} {player.role:9}  {', '.join(player.hand) or 'no cards'}")
    captured = ", ".join(position.captured) or "nothing"
    return "\n".join([*lines, f"Water level {position.water_level}. Captured: {captured}."])


def format_game(start: "Position", turns: Sequence[tuple[list[str], "Position"]]) -> str:
    """A game as text, from its first position, and each turn's events with the position that they led to."""
    paragraphs = [LEGEND, _format_position(start)]
    before = start
    for events, after in turns:
        sunk = [tile for tile in after.sunk if tile not in before.sunk]
        text = "; ".join(events) + "." + (f" Sunk: {', '.join(sunk)}." if sunk else "")
        paragraphs.append(f"Turn {before.turn_number}: {before.turn}\n{textwrap.fill(text, LINE_WIDTH)}")
        paragraphs.append(_format_position(after))
        before = after
    ending = _ENDINGS[before.outcome] if before.outcome else "The game goes on"
    return "\n\n".join([*paragraphs, f"{ending} in turn {before.turn_number}."])
