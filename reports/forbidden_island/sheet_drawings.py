"""The island and the water meter of a Forbidden Island rules sheet, as `sheet.html` draws them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import wrap
from typing import NamedTuple

from islandsim.reports.sheet_parts import Drawing, capitalised, player_range
from islandsim.simulator.config.overrides import Combination
from islandsim.simulator.forbidden_island.layouts import tile_coordinates
from islandsim.simulator.forbidden_island.scenario import RANDOM
from islandsim.simulator.forbidden_island.settings import Settings

NAME_WIDTH = 10  # the letters that fit across a tile


class Square(NamedTuple):
    """One tile's place in the island."""

    row: int
    column: int
    name: tuple[str, ...]  # in lines; empty if the tile is shuffled
    state: str  # "dry", "flooded" or "sunk"
    seats: tuple[int, ...]  # the players, from 1, whom the scenario puts here


@dataclass(frozen=True)
class Island(Drawing):
    """The island's shape, with whatever a scenario fixes on it."""

    squares: tuple[Square, ...]


@dataclass(frozen=True)
class Meter(Drawing):
    """A water meter. Its levels are called marks, since to a player a level is a difficulty."""

    draws: tuple[int, ...]
    has_skull: bool
    start: int = field(compare=False)

    @staticmethod
    def starts(versions: Mapping[Combination, "Meter"], counts: Sequence[int]) -> dict[int, list[list[str]]]:
        """By mark, the difficulties that start on it, each with its players unless that is all `counts`."""
        players: dict[tuple[int, str], list[int]] = {}
        for one, meter in versions.items():
            players.setdefault((meter.start, capitalised(one.difficulty)), []).append(one.players)
        labels: dict[int, list[list[str]]] = {}
        for (mark, level), some in players.items():
            labels.setdefault(mark, []).append([level, player_range(some) if len(some) < len(counts) else ""])
        return labels


def _starting_tiles(settings: Settings) -> list[str | None]:
    """The tile of each of the scenario's seats, or None where it depends on the role that is drawn."""
    roles = [seat.fixed_role(settings) for seat in settings.scenario.seats]
    own = [settings.traits(role)["starts_on"] if role else None for role in roles]
    tiles = [seat.at or tile for seat, tile in zip(settings.scenario.seats, own, strict=True)]
    return ["Fool's Landing" if tile in (settings.scenario.sunk or ()) else tile for tile in tiles]


def _squares(settings: Settings) -> tuple[Square, ...]:
    scenario, places = settings.scenario, tile_coordinates(settings.layout)
    top, left = (min(numbers) for numbers in zip(*places, strict=True))
    states = dict.fromkeys(scenario.flooded or (), "flooded") | dict.fromkeys(scenario.sunk or (), "sunk")
    pawns = _starting_tiles(settings)
    return tuple(
        Square(
            row - top,
            column - left,
            () if tile == RANDOM else tuple(wrap(tile, NAME_WIDTH, break_long_words=False)),
            states.get(tile, "dry"),
            tuple(seat for seat, start in enumerate(pawns, 1) if start == tile),
        )
        for (row, column), tile in zip(places, scenario.tiles or [RANDOM] * len(places), strict=True)
    )


def island(settings: Settings, printed: Settings) -> Island:
    """The drawing of the island."""
    squares = _squares(settings)
    return Island("The island", squares == _squares(printed), squares)


def meter(settings: Settings, printed: Settings, difficulty: str) -> Meter:
    """The drawing of the water meter."""
    is_printed = settings.water_meter == printed.water_meter and settings.skull_loses
    draws, start = tuple(settings.water_meter), settings.starting_level[difficulty]
    return Meter("The water meter", is_printed, draws, settings.skull_loses, start)
