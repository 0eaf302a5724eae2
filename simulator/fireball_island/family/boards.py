"""Generate a board: lay out its ground, put the rulebook's pieces on it, and check its distances."""

from contextlib import suppress
from typing import Any

from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.board import Board
from islandsim.simulator.fireball_island.family.dice import Dice
from islandsim.simulator.fireball_island.family.lanes import marble_parts
from islandsim.simulator.fireball_island.family.trails import HELIPAD, SUMMIT, Ground, UnusableError, lay_out

# Printed.
REGIONS = ("west", "central", "east")
TOKENS, BRIDGES, DIE_SIDES = 36, 2, 6
SNAPSHOT_SPACES = 2  # in each region
# Assumed: the ranges from which each island draws.
SIDE_REGION_PERCENT = (24, 34)  # of the spaces, in the west and again in the east
SHELTERED_PERCENT = (40, 100)  # of the coast's trails
CAVES = (6, 10)
SLABS = (9, 17)
SMALLEST_SLAB = 2
RIVER_ENDS = (1, 2)
# An island is kept only if these walks take so many steps, so that either ending can come first.
STEPS_TO_HEART = range(9, 23)
SNAPSHOT_TOUR = range(32, 53)
CAVE_SPUR = 20  # how far from its trail a cave is drawn

Spaces = dict[str, dict[str, Any]]  # as in a board file


def _in_region(spaces: Spaces, region: str) -> list[str]:
    return [name for name, space in spaces.items() if space["region"] == region]


def _empty(spaces: Spaces) -> list[str]:
    """The ordinary spaces on which nothing lies yet."""
    return [
        name
        for name, space in spaces.items()
        if space["terrain"] in ("path", "sheltered") and not space.keys() & {"heart", "snapshot", "slab"}
    ]


def _bare_spaces(dice: Dice, ground: Ground) -> Spaces:
    """The spaces with their regions, the shelter along the coast, the helipad and the Heart."""
    from_west = sorted(ground.at, key=ground.at.__getitem__)
    west, east = (len(from_west) * dice.between(*SIDE_REGION_PERCENT) // 100 for _ in range(2))
    regions = dict.fromkeys(from_west[:west], "west") | dict.fromkeys(from_west[-east:], "east")
    if SUMMIT in regions:
        raise UnusableError
    spaces: Spaces = {
        name: {"at": list(at), "region": regions.get(name, "central"), "terrain": "path"}
        for name, at in ground.at.items()
    }
    shelter = dice.between(*SHELTERED_PERCENT)
    for trail in ground.trails:
        if trail.is_coast and dice.chance(shelter):
            for name in (*trail.spaces, trail.foot):
                spaces[name]["terrain"] = "sheltered"
    spaces[HELIPAD]["terrain"] = "helipad"
    spaces[SUMMIT]["heart"] = True
    return spaces


def _add_crossings(dice: Dice, ground: Ground, spaces: Spaces) -> dict[str, Any]:
    """Put the ladder on a trail from the summit and the bridges on other inland ones. Return the rivers."""
    inland = {trail.spaces[len(trail.spaces) // 2]: trail for trail in ground.trails if not trail.is_coast}
    ladder = dice.pick([middle for middle, trail in inland.items() if trail.top == SUMMIT])
    bridges = ground.scattered(
        dice, (middle for middle, trail in inland.items() if trail.top != SUMMIT), BRIDGES
    )
    mouths = [trail.spaces[len(trail.spaces) // 2] for trail in ground.trails if trail.is_coast]
    rivers = {}
    for crossing in (ladder, *bridges):
        terrain, kind = ("ladder", "lava") if crossing == ladder else ("bridge", "river")
        spaces[crossing]["terrain"] = terrain
        trail = inland[crossing]
        ends = ground.nearest(trail.foot, mouths)[: dice.between(*RIVER_ENDS)]
        rivers[f"{trail.name}-{kind}"] = {"kind": kind, "beside": trail.spaces, "end": ends}
    return rivers


def _add_snapshots(dice: Dice, ground: Ground, spaces: Spaces) -> None:
    """Give each region its colour, but not on the fifth of it that is nearest to the helipad."""
    for region, colour in zip(REGIONS, p.COLOURS, strict=True):
        empty = ground.nearest(HELIPAD, (name for name in _empty(spaces) if spaces[name]["region"] == region))
        for name in ground.scattered(dice, empty[len(empty) // 5 :], SNAPSHOT_SPACES):
            spaces[name]["snapshot"] = colour


def _add_slabs(dice: Dice, ground: Ground, spaces: Spaces) -> None:
    """Scatter the slabs. On two islands in three, the larger ones lie nearer to the volcano."""
    sizes = dice.split(TOKENS, dice.between(*SLABS), SMALLEST_SLAB)
    if dice.between(1, 3) > 1:
        sizes.sort(reverse=True)
    places = ground.nearest(SUMMIT, ground.scattered(dice, _empty(spaces), len(sizes)))
    for name, size in zip(places, sizes, strict=True):
        spaces[name]["slab"] = size


def _add_caves(dice: Dice, ground: Ground, spaces: Spaces) -> list[list[str]]:
    """Add a cave for each side of the die, and some that share a number. Return the paths to them."""
    extra = dice.shuffled(range(1, DIE_SIDES + 1))[: dice.between(*CAVES) - DIE_SIDES]
    numbers = dice.shuffled([*range(1, DIE_SIDES + 1), *extra])
    empty = _empty(spaces)
    middles = (name for trail in ground.trails for name in trail.spaces[1:-1] if trail.foot != HELIPAD)
    paths = []
    for number, entrance in zip(
        numbers,
        ground.scattered(dice, (name for name in middles if name in empty), len(numbers)),
        strict=True,
    ):
        cave = f"{entrance}-cave"
        ground.at[cave] = ground.clear_spot(entrance, CAVE_SPUR)
        region = spaces[entrance]["region"]
        spaces[cave] = {"at": list(ground.at[cave]), "region": region, "terrain": "cave", "cave": number}
        paths.append([entrance, cave])
    return paths


def _attempt(dice: Dice, name: str) -> Board:
    ground = lay_out(dice)
    spaces = _bare_spaces(dice, ground)
    central = _in_region(spaces, "central")
    rivers = _add_crossings(dice, ground, spaces)
    _add_snapshots(dice, ground, spaces)
    _add_slabs(dice, ground, spaces)
    paths = [[trail.top, *trail.spaces, trail.foot] for trail in ground.trails]
    paths += _add_caves(dice, ground, spaces)
    parts = {"name": name, "paths": paths, "spaces": spaces, "rivers": rivers}
    board = Board.parse(parts | marble_parts(dice, ground, central))
    if board.steps_to_heart() not in STEPS_TO_HEART or board.snapshot_tour() not in SNAPSHOT_TOUR:
        raise UnusableError
    return board


def generate_board(name: str) -> Board:
    """The board for which `name` is the seed: the first attempt that has everything."""
    dice = Dice(f"board of {name}")
    while True:
        with suppress(UnusableError):
            return _attempt(dice, name)
