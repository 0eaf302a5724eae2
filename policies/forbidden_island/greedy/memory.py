"""Greedy's scratch space."""

from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.forbidden_island.pieces import MAX_PLAYERS, MAX_TILES, TREASURE_COUNT
from islandsim.simulator.forbidden_island.rules import FAR

# A job is a bit: a tile to shore up, or, above those, a deed (a gift, a capture, a navigation).
FIRST_DEED = MAX_TILES
MAX_DEEDS = 14
NO_JOB = FIRST_DEED + MAX_DEEDS  # its rank stays zero
START = MAX_TILES
BEST_JOBS_KEPT = 3  # a longer turn plans again after those


class Prices(Record):
    """What decides the value of shoring up each tile: sets of tiles, and factors."""

    last_shrines: int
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


class Hands(Record):
    wanted: int  # a set of (seat, treasure), one for each uncaptured kind in each hand
    room: Ints = array(MAX_PLAYERS)  # for such cards


class Errand(Record):
    """The tiles that one pawn is drawn to, and how strongly."""

    shrine: int
    shrine_pull: int
    partner: int
    partner_pull: int
    home_pull: int
    is_diagonal: int  # whether it steps across corners too
    best_gift: Ints = array(TREASURE_COUNT)  # a card's value, with its receiver in the low bits


class Jobs(Record):
    anywhere: int  # the deeds that can be done from any tile
    deeds: int
    best_shoring: int  # its rank
    deed_move: Ints = array(MAX_DEEDS)
    deeds_at: Ints = array(MAX_TILES)
    rank: Ints = array(NO_JOB + 1)  # a job's value, with its number in the low bits


class Ways(Record):
    """The best way found to each tile. START is the way before its first tile: it has passed nothing."""

    came_from: Ints = array(START + 1)
    onward: Ints = array(START + 1)  # the next tile of the chosen route
    jobs: Ints = array(START + 1)  # all that the way passes
    work: Ints = array(START + 1)  # the value of those it has time for
    best: Ints = array(START + 1, BEST_JOBS_KEPT)  # their highest ranks


class Plan(Record):
    turn: int  # for which it holds
    value: int
    end: int
    chosen: int  # the jobs still to do
    is_final: int  # whether planning again, with actions to spare, would find nothing new


class Memory(Record):
    prices: Prices
    hands: Hands
    errand: Errand
    jobs: Jobs
    plan: Plan
    detour: Ints = array(FAR + 1)  # the factor on a pull, by distance
    ways: Ways
