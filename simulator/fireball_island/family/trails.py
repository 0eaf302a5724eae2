"""Lay out an island's paths.

*Junctions* lie on a triangular grid that is cut to an oval and shaken a little. A *trail* is a chain of
spaces between two that are neighbours on the grid, so no trails cross. Those round the edge make the coast,
and some of the others are dropped. The ground falls away on all sides from one junction, the summit.

Positions are whole numbers, so that no rounding can differ between machines.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, count, product
from math import isqrt
from typing import NamedTuple

from islandsim.simulator.fireball_island.board import steps_from
from islandsim.simulator.fireball_island.family.dice import Dice

Point = tuple[int, int]
Links = dict[Point, list[Point]]  # on the grid: each junction's neighbours

# The steps to a junction's neighbours on the grid, clockwise. A row has a junction in every other column.
DIRECTIONS = {
    "east": (2, 0),
    "southeast": (1, -1),
    "southwest": (-1, -1),
    "west": (-2, 0),
    "northwest": (-1, 1),
    "northeast": (1, 1),
}
COLUMN_WIDTH, ROW_HEIGHT = 50, 87  # which put neighbours 100 apart
SHAKE = 12  # the farthest that a junction is moved along each axis
OVAL_HALF_WIDTH, OVAL_HALF_HEIGHT = (190, 340), (130, 240)
JUNCTIONS = range(14, 24)
SPACES_ON_TRAILS = (80, 120)  # shared among the trails; rounding moves the total a little
MIN_TRAIL_LENGTH = 2
COAST_BEND, INLAND_BEND = (6, 18), (-7, 7)  # sideways at a trail's middle, in percent of its length
BEACH_LENGTH = (1, 3)
BEACH_STEP = 22  # from one of its spaces to the next
HELIPAD, SUMMIT = "helipad", "altar"


class UnusableError(Exception):
    """This attempt at an island lacks something, and another is needed."""


class Trail(NamedTuple):
    """The spaces between two junctions, from the higher one down."""

    name: str
    top: str
    spaces: list[str]
    foot: str
    is_coast: bool


@dataclass(frozen=True)
class Ground:
    """An island's spaces and trails, before anything is put on them."""

    at: dict[str, Point]  # each space's position
    trails: list[Trail]
    round_summit: dict[str, str]  # the junction next to the summit in each of DIRECTIONS

    def gap(self, one: str, other: str) -> int:
        """The distance between two spaces, as the crow flies."""
        return distance(self.at[one], self.at[other])

    def nearest(self, space: str, others: Iterable[str]) -> list[str]:
        """The `others`, with the nearest to `space` first."""
        return sorted(others, key=lambda other: self.gap(space, other))

    def depth(self, space: str) -> int:
        """How far a space is below the summit."""
        return self.gap(space, SUMMIT)

    def scattered(self, dice: Dice, spaces: Iterable[str], number: int) -> list[str]:
        """So many of the spaces, well apart: each is the farthest of a random third from those before it."""
        left = dice.shuffled(spaces)
        if len(left) < number:
            raise UnusableError
        chosen = [left.pop()]
        while len(chosen) < number:
            offered = dice.shuffled(left)[: 1 + len(left) // 3]
            chosen.append(max(offered, key=lambda space: min(self.gap(space, one) for one in chosen)))
            left.remove(chosen[-1])
        return chosen

    def clear_spot(self, space: str, reach: int) -> Point:
        """Of eight points round a space, `reach` away, the one that is farthest from every space."""
        x, y = self.at[space]
        diagonal = isqrt(reach**2 // 2)
        offsets = [(reach, 0), (-reach, 0), (0, reach), (0, -reach)]
        offsets += product((diagonal, -diagonal), (diagonal, -diagonal))
        spots = [(x + dx, y + dy) for dx, dy in offsets]
        return max(spots, key=lambda spot: min(distance(spot, other) for other in self.at.values()))


def distance(one: Point, other: Point) -> int:
    """The distance between two points, rounded down."""
    return isqrt((one[0] - other[0]) ** 2 + (one[1] - other[1]) ** 2)


def _grid(dice: Dice) -> Links:
    """The junctions inside a random oval, as (column, row), with their neighbours."""
    width, height = dice.between(*OVAL_HALF_WIDTH), dice.between(*OVAL_HALF_HEIGHT)
    centre_x, centre_y = dice.between(-COLUMN_WIDTH, COLUMN_WIDTH), dice.between(0, ROW_HEIGHT)
    reach = range(-width // COLUMN_WIDTH - 1, width // COLUMN_WIDTH + 2)
    inside = [
        (column, row)
        for column, row in product(reach, repeat=2)
        if (column + row) % 2 == 0
        and distance(
            (column * COLUMN_WIDTH * height, row * ROW_HEIGHT * width), (centre_x * height, centre_y * width)
        )
        < width * height
    ]
    if len(inside) not in JUNCTIONS:
        raise UnusableError
    return {
        (column, row): [to for dx, dy in DIRECTIONS.values() if (to := (column + dx, row + dy)) in inside]
        for column, row in inside
    }


def _inland_of(grid: Links, one: Point, other: Point) -> Point | None:
    """For a link on the coast, the junction that makes a triangle with it. An inland link has two: None."""
    shared = [junction for junction in grid[one] if junction in grid[other]]
    return shared[0] if len(shared) == 1 else None


def _thinned(dice: Dice, grid: Links, summit: Point) -> Links:
    """The grid without most inland links at its busy junctions. No junction becomes a dead end."""
    links = {junction: list(others) for junction, others in grid.items()}
    thoroughness = dice.between(75, 100)
    for one, other in dice.shuffled(pair for pair in combinations(grid, 2) if pair[1] in grid[pair[0]]):
        has_spare = all(len(links[end]) > (3 if end == summit else 2) for end in (one, other))
        is_busy = max(len(links[one]), len(links[other])) > 3
        if has_spare and is_busy and not _inland_of(grid, one, other) and dice.chance(thoroughness):
            links[one].remove(other)
            links[other].remove(one)
    if len(steps_from(summit, links)) < len(links):
        raise UnusableError
    return links


def _curve(start: Point, end: Point, points: int, bend: int) -> list[Point]:
    """So many points between two others, on an arc that swings `bend` percent of its length to the left."""
    (x, y), dx, dy, steps = start, end[0] - start[0], end[1] - start[1], points + 1
    scale = 100 * steps**2
    swings = {step: 4 * bend * step * (steps - step) for step in range(1, steps)}  # a parabola
    return [
        (x + dx * step // steps - dy * swing // scale, y + dy * step // steps + dx * swing // scale)
        for step, swing in swings.items()
    ]


def _bend(dice: Dice, start: Point, end: Point, inland: Point | None) -> int:
    """A bend for the trail between two junctions. The coast bulges away from the junction `inland`."""
    if inland is None:
        return dice.between(*INLAND_BEND)
    is_left = (end[0] - start[0]) * (inland[1] - start[1]) > (end[1] - start[1]) * (inland[0] - start[0])
    return dice.between(*COAST_BEND) * (-1 if is_left else 1)


def _add_trail(
    ground: Ground, name: str, top: str, foot: str, length: int, bend: int, is_coast: bool
) -> None:
    points = _curve(ground.at[top], ground.at[foot], length, bend)
    spaces = {f"{name}-{number}": point for number, point in enumerate(points, 1)}
    ground.at.update(spaces)
    ground.trails.append(Trail(name, top, list(spaces), foot, is_coast))


def _add_helipad(dice: Dice, ground: Ground) -> None:
    """Put the helipad at the end of a beach, which runs straight downhill from a junction on the coast."""
    landing = dice.pick([trail.foot for trail in ground.trails if trail.is_coast])
    length, depth = dice.between(*BEACH_LENGTH), ground.depth(landing)
    (x, y), (top_x, top_y) = ground.at[landing], ground.at[SUMMIT]
    reach = BEACH_STEP * (length + 1)
    helipad = x + (x - top_x) * reach // depth, y + (y - top_y) * reach // depth
    if any(distance(helipad, point) < reach * 3 // 4 for point in ground.at.values()):
        raise UnusableError  # the beach would run along the coast, and not out to sea
    ground.at[HELIPAD] = helipad
    _add_trail(ground, "beach", landing, HELIPAD, length, bend=0, is_coast=True)


def lay_out(dice: Dice) -> Ground:
    """Make an island's ground. Junctions are lettered from the summit down, and trails by their two ends."""
    grid = _grid(dice)
    summit = dice.pick([junction for junction in grid if len(grid[junction]) == len(DIRECTIONS)])
    links = _thinned(dice, grid, summit)
    at = {
        (column, row): (
            column * COLUMN_WIDTH + dice.between(-SHAKE, SHAKE),
            row * ROW_HEIGHT + dice.between(-SHAKE, SHAKE),
        )
        for column, row in grid
    }
    downhill = sorted(grid, key=lambda junction: distance(at[junction], at[summit]))
    letters = dict(zip(downhill, map(chr, count(ord("a"))), strict=False))
    names = letters | {summit: SUMMIT}
    round_summit = {way: names[junction] for way, junction in zip(DIRECTIONS, grid[summit], strict=True)}
    ground = Ground({names[junction]: at[junction] for junction in downhill}, [], round_summit)

    pairs = [(top, foot) for top, foot in combinations(downhill, 2) if foot in links[top]]
    mean_length = (dice.between(*SPACES_ON_TRAILS) - len(grid)) / len(pairs)
    for top, foot in pairs:
        inland = _inland_of(grid, top, foot)
        length = max(MIN_TRAIL_LENGTH, int(mean_length + dice.between(-50, 150) / 100))
        bend = _bend(dice, top, foot, inland)
        _add_trail(ground, letters[top] + letters[foot], names[top], names[foot], length, bend, bool(inland))
    _add_helipad(dice, ground)
    return ground
