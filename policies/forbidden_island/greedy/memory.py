"""Greedy's scratch space."""

import numpy as np

from islandsim.simulator.forbidden_island.pieces import MAX_PLAYERS, MAX_TILES
from islandsim.simulator.records import Bytes, Ints, Record, array

# A job is a bit: a tile to shore up, or, above those, a deed (a gift, a capture, a navigation).
FIRST_DEED = MAX_TILES
MAX_DEEDS = 14
JOB_BITS = 6
WALKING, DIAGONALLY, DIVING = range(3)
GAITS = 3
FAR = 15  # this many steps or more, or no way at all


class Prices(Record):
    """What decides the value of shoring up each tile."""

    last_shrines: int  # these five are sets of tiles
    shrines: int
    shrines_with_flooded_twin: int
    beside_last_shrines: int
    beside_shrines: int
    pawns: int
    top_group: int
    top_risk: int
    second_group: int
    second_risk: int
    discard_risk: int


class Errand(Record):
    """The tiles that one pawn is drawn to, and how strongly."""

    shrine: int
    shrine_pull: int
    partner: int
    partner_pull: int
    home_pull: int
    gait: int


class Jobs(Record):
    anywhere: int  # the deeds that can be done from any tile
    deeds: int
    deed_move: Ints = array(MAX_DEEDS)
    deeds_at: Ints = array(MAX_TILES)
    rank: Ints = array(FIRST_DEED + MAX_DEEDS)  # a job's value, with its number in the low bits


class Route(Record):
    """The search's best way to each tile, and the plan chosen."""

    turn: int  # for which the plan holds
    value: int
    end: int
    chosen: int  # jobs
    path: int  # the tiles yet to visit
    came_from: Ints = array(MAX_TILES)
    onward: Ints = array(MAX_TILES)  # the next tile of the path
    jobs: Ints = array(MAX_TILES)
    work: Ints = array(MAX_TILES)


class Atlas(Record):
    """Distances from the tiles that have been asked about since the last sinking."""

    land: int
    known: Ints = array(GAITS)
    distance: Bytes = array(GAITS, MAX_TILES, MAX_TILES, of=np.int8)


class Memory(Record):
    prices: Prices
    errand: Errand
    jobs: Jobs
    route: Route
    room: Ints = array(MAX_PLAYERS)  # for useful cards, in each hand
    detour: Ints = array(FAR + 1)  # the factor on a pull, by distance
    atlas: Atlas
