"""Add the marbles' lanes to an island, with Vul-Kar, the trees and the embers that feed and steer them.

Every trail is a lane, from its top down. Where no trail leaves the summit in some direction, a chute does.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from islandsim.simulator.fireball_island.board import SEA, steps_from
from islandsim.simulator.fireball_island.family.dice import Dice
from islandsim.simulator.fireball_island.family.trails import HELIPAD, SUMMIT, Ground, UnusableError

TREES = ("palm", "fig", "teak", "mango", "cedar", "banyan", "pine")  # the rulebook has seven
EMBERS = 6  # printed
# Ranges from which each island draws, in percent.
STRAIGHT_AHEAD = (40, 70)  # a fireball leaves Vul-Kar the way he faces, and not to either side
ROLLS_OFF = (15, 50)  # a marble's run ends at a junction
TREE_STEERS = (60, 90)  # a turned tree sends a marble the way it favours
EMBER_FIZZLES = (25, 55)  # a badly aimed ember takes no lane
EMBER_LANES = (2, 4)
BESIDE = 17  # how far from its junction Vul-Kar or a tree is drawn


def _odds(lanes: Sequence[str], other: str, percent: int) -> dict[str, float]:
    """Odds of `percent` for the lane `other`, with the rest shared evenly among `lanes`."""
    each = (100 - percent) // len(lanes) if lanes else 0
    return dict.fromkeys(lanes, each / 100) | {other: (100 - each * len(lanes)) / 100}


def _chutes(ground: Ground) -> dict[str, tuple[str, list[str]]]:
    """For each direction, clockwise from the helipad's: the name and the spaces of a lane from the summit."""
    trails = {trail.foot: trail for trail in ground.trails if trail.top == SUMMIT}
    ways = list(ground.round_summit)
    first = ways.index(min(ways, key=lambda way: ground.gap(ground.round_summit[way], HELIPAD)))
    chutes: dict[str, tuple[str, list[str]]] = {}
    for way in ways[first:] + ways[:first]:
        foot = ground.round_summit[way]
        name, spaces = (trails[foot].name, trails[foot].spaces) if foot in trails else (f"{way}-chute", [])
        chutes[way] = (
            name,
            [*spaces, foot] if chutes else [SUMMIT, *spaces, foot],
        )  # the first passes the Heart
    return chutes


def _vul_kar(dice: Dice, ground: Ground, chutes: Mapping[str, str]) -> dict[str, Any]:
    """Vul-Kar, who sends a fireball down the lane that he faces or one next to it."""
    ahead, lanes = dice.between(*STRAIGHT_AHEAD), list(chutes.values())
    facings = {
        way: _odds([lanes[number - 1], lanes[(number + 1) % len(lanes)]], lanes[number], ahead)
        for number, way in enumerate(chutes)
    }
    return {"at": list(ground.clear_spot(SUMMIT, BESIDE)), "facings": facings}


def _tree(dice: Dice, ground: Ground, junction: str, lanes: Sequence[str], rolls_off: int) -> dict[str, Any]:
    """A tree, which changes nothing until it is turned to favour one way on or another."""
    ways = [*lanes, SEA]
    facings = {"roots-in": _odds(lanes, SEA, rolls_off)}
    for facing, favoured in zip(("roots-left", "roots-right"), ways, strict=False):
        facings[facing] = _odds(
            [way for way in ways if way != favoured], favoured, dice.between(*TREE_STEERS)
        )
    return {"at": list(ground.clear_spot(junction, BESIDE)), "facings": facings}


def _embers(
    dice: Dice, ground: Ground, over: Mapping[str, list[str]], central: Sequence[str]
) -> dict[str, Any]:
    """Embers high in the central region, each aimed at the nearest lanes that start below it."""
    fizzles = dice.between(*EMBER_FIZZLES)
    high = ground.nearest(SUMMIT, central)[1 : len(central) * 2 // 3]
    embers = {}
    for space in ground.nearest(SUMMIT, ground.scattered(dice, high, EMBERS)):
        below = [lane for lane in over if ground.depth(over[lane][0]) > ground.depth(space)]
        below.sort(key=lambda lane: ground.gap(space, over[lane][0]))
        if len(below) < min(EMBER_LANES):
            raise UnusableError
        embers[space] = {"space": space, "lanes": _odds(below[: dice.between(*EMBER_LANES)], SEA, fizzles)}
    return embers


def marble_parts(dice: Dice, ground: Ground, central: Sequence[str]) -> dict[str, Any]:
    """A board file's `lanes`, `vul_kar`, `trees` and `embers`. `central` is the central region's spaces."""
    chutes = _chutes(ground)
    over = {trail.name: [*trail.spaces, trail.foot] for trail in ground.trails} | dict(chutes.values())
    onward = {space: [trail.name for trail in ground.trails if trail.top == space] for space in ground.at}
    onward[SUMMIT] = [name for name, _ in chutes.values()]
    reached = steps_from(SUMMIT, {space: [over[lane][-1] for lane in onward[space]] for space in onward})
    forks = [junction for junction in reached if onward[junction] and junction != SUMMIT]
    tree_at = dict(zip(ground.scattered(dice, forks, len(TREES)), TREES, strict=True))
    rolls_off = dice.between(*ROLLS_OFF)
    lanes: dict[str, Any] = {}
    for name, spaces in over.items():
        foot = spaces[-1]
        fork = {"tree": tree_at[foot]} if foot in tree_at else {"then": _odds(onward[foot], SEA, rolls_off)}
        lanes[name] = {"over": spaces, **fork}
    return {
        "lanes": lanes,
        "vul_kar": _vul_kar(dice, ground, {way: name for way, (name, _) in chutes.items()}),
        "trees": {tree: _tree(dice, ground, at, onward[at], rolls_off) for at, tree in tree_at.items()},
        "embers": _embers(dice, ground, over, central),
    }
