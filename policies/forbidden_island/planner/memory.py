"""Planner's scratch space."""

from islandsim.policies.forbidden_island.value.evaluate import Evaluator
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.forbidden_island.pieces import MAX_ACTIONS, MAX_TILES
from islandsim.simulator.forbidden_island.state import State

MAX_OFFERS = MAX_TILES + 4 * MAX_ACTIONS + 5  # shorings, gifts of four kinds, navigations, a capture, a spare
NO_JOB = MAX_JOBS = 30  # the best offers become jobs, each a bit
NO_TILE = MAX_TILES
# A leap is a flight or a lift. Routes are worked out for before it, and for after it or without one.
WALKING, READY_TO_LEAP = range(2)
NO_LEAP = -1


class Offers(Record):
    """What the active player could spend an action on, apart from moving."""

    count: int
    price: Ints = array(MAX_OFFERS)
    move: Ints = array(MAX_OFFERS)
    tiles: Ints = array(MAX_OFFERS)  # from which it can be done


class Gift(Record):
    """The best way found to pass on cards of one kind."""

    merit: int
    gain: int
    actions: int
    move: int  # the first of them
    tiles: int


class Jobs(Record):
    """The offers in order of price, so that the best of a set is its first member."""

    shorings: int
    price: Ints = array(MAX_JOBS + 1)
    move: Ints = array(MAX_JOBS + 1)
    at: Ints = array(MAX_TILES)


class Routes(Record):
    leap: int  # the stem of a flight or a lift, or NO_LEAP
    onward: Ints = array(MAX_TILES)  # where a move leads from each tile
    within: Ints = array(MAX_ACTIONS + 1)  # where the pawn can walk and still have so many actions
    standing: Ints = array(2, MAX_TILES)  # the price of ending on a tile
    # By leap, actions left and tile: the best way to go on, and its first step. See routes.py.
    best: Ints = array(2, MAX_ACTIONS + 1, NO_TILE + 1)
    step: Ints = array(2, MAX_ACTIONS + 1, MAX_TILES)


class Plan(Record):
    turn: int  # for which it holds
    length: int
    played: int
    jobs: int  # all that the best way does
    is_whole: int  # whether it runs to the end of the actions, and not just to a change of prices
    moves: Ints = array(MAX_ACTIONS + 1)


class Memory(Record):
    evaluator: Evaluator
    plan: Plan
    trial: State
    after_capture: State
    gift: Gift
    offers: Offers
    jobs: Jobs
    routes: Routes
