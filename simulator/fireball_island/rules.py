"""The board, decks and other settings as one record of numbers, so that changing them compiles nothing.

The record also holds tables worked out from the board for the policies to use: distances, tours and exposure.
A tour is the shortest walk that collects a set of snapshots and ends on the helipad.
"""

from collections.abc import Iterable

import numpy as np

from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.compiler.records import Bytes, Ints, Record, array
from islandsim.simulator.core.bits import members, only
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.board import SEA, Board, sorted_lanes
from islandsim.simulator.fireball_island.settings import Settings

FAR = 255  # the greatest distance, which also stands for no way at all
_CAVE_STEPS = 25  # the distance between any two caves: the die seldom gives the one that is wanted
_UNSTABLE_STEPS = 2  # added to a tour for each bridge or ladder, which wastes the rest of a move


class Rules(Record):
    """The rules as kernels read them. Chances and odds are out of CERTAIN."""

    # These are the settings of the same names.
    aboard_to_end: int
    snapshots_to_board: int
    last_turns: int
    max_turns: int
    hand_size: int
    starting_souvenirs: int
    tokens_per_colour: int
    snapshots_per_colour: int
    scar_fireballs: int
    tracker_fireballs: int
    cataclysms_per_fireball: int
    consequence: Ints = array(len(p.ENDINGS))  # one of CONSEQUENCES for each
    # Scoring.
    token_points: Ints = array(p.MAX_SET + 1)  # by the number of tokens of one colour
    heart_points: int
    penny_points: int
    snapshot_points: int
    # Cards. Each copy has a number of its own, so that hands and decks can be bit sets.
    action_deck_size: int
    card_move: Ints = array(p.MAX_CARDS)  # steps
    card_action: Ints = array(p.MAX_CARDS)  # one of ACTIONS
    card_amount: Ints = array(p.MAX_CARDS)  # embers, trees or souvenirs, or Vul-Kar's notches
    souvenir_deck_size: int
    souvenirs_with: Ints = array(len(p.EFFECTS))  # the set of souvenirs with each effect
    souvenir_amount: Ints = array(p.MAX_CARDS)  # steps, tokens or trees
    # Spaces. A slot is one of the spaces marked for a token.
    space_count: int
    helipad: int
    heart_space: int
    cave_count: int
    cave_space: Ints = array(p.MAX_CAVES)
    slot_count: int
    slot_space: Ints = array(p.MAX_TOKEN_SPACES)
    token_slot: Ints = array(p.PLACES)  # a set: the space's slot, or none
    snapshot: Ints = array(p.PLACES)  # a set: the space's colour, or none
    terrain: Ints = array(p.PLACES)
    degree: Ints = array(p.PLACES)  # how many neighbours the space has
    neighbour: Ints = array(p.PLACES, p.MAX_NEIGHBOURS)
    river_end: Ints = array(p.PLACES)  # where the river beside the space ends, or NOTHING
    distance: Bytes = array(p.PLACES, p.PLACES, of=np.uint8)  # in steps
    tour_steps: Ints = array(p.ALL_COLOURS + 1, p.PLACES)  # by the set of snapshots and the starting place
    # Marbles. A lane's number is above those of all the lanes that can follow it.
    ember_accuracy: int  # the chance that an ember takes the lane aimed at
    marble_stops: int  # the chance that a marble stops after a hit
    carry: int  # the most spaces that a pawn can be swept along a lane
    tree_count: int
    ember_count: int
    hit_chance: Ints = array(p.PLACES)  # that a passing marble hits a pawn on the space
    fall_odds: Ints = array(2, len(p.FALLS))  # from a stable space, and from an unstable one
    lane_count: int
    lane_length: Ints = array(p.MAX_LANES)
    lane_space: Ints = array(p.MAX_LANES, p.MAX_LANE_LENGTH)
    lane_fork: Ints = array(p.MAX_LANES)  # the fork at the lane's end
    lanes_over: Ints = array(p.PLACES)  # the set of lanes that pass over the space
    lanes_leading_to: Ints = array(p.PLACES)  # those, and all the lanes uphill of them
    facing_count: Ints = array(p.FORKS)
    branch_count: Ints = array(p.FORKS, p.MAX_FACINGS)  # a branch is one of the ways out of a fork
    branch_lane: Ints = array(p.FORKS, p.MAX_FACINGS, p.MAX_BRANCHES)
    branch_odds: Ints = array(p.FORKS, p.MAX_FACINGS, p.MAX_BRANCHES)
    exposure: Ints = array(p.PLACES)  # the chance that a marble from anywhere hits a pawn on the space


@inlined
def is_unstable(rules: Rules, space: int) -> bool:
    """Whether a space is a bridge or a ladder, which ends a move and has its own odds for a fall."""
    return rules.terrain[space] == p.BRIDGE or rules.terrain[space] == p.LADDER


def _whole_chance(fraction: float) -> int:
    return round(min(fraction, 1) * p.CERTAIN)


def _whole_odds(fractions: Iterable[float]) -> Ints:
    """Fractions as whole numbers that sum to exactly CERTAIN."""
    running = np.cumsum([0.0, *fractions])
    return np.diff(np.round(running / running[-1] * p.CERTAIN)).astype(np.int64)


def _put(field: Ints, values: Iterable[int]) -> int:
    """Fill the start of an array, and return how many values there were."""
    listed = list(values)
    field[: len(listed)] = listed
    return len(listed)


def _fill_cards(rules: Rules, settings: Settings) -> None:
    actions, souvenirs = settings.action_deck, settings.souvenir_deck
    rules.action_deck_size = _put(rules.card_move, (card.move for card in actions))
    _put(rules.card_action, (p.ACTIONS.index(card.action) for card in actions))
    _put(rules.card_amount, (card.amount for card in actions))
    rules.souvenir_deck_size = _put(rules.souvenir_amount, (card.amount for card in souvenirs))
    for number, card in enumerate(souvenirs):
        rules.souvenirs_with[p.EFFECTS.index(card.effect)] |= only(number)


def _fill_score(rules: Rules, settings: Settings) -> None:
    score = settings.score
    rules.token_points[1:] = np.pad(score.tokens, (0, p.MAX_SET - len(score.tokens)), mode="edge")
    rules.heart_points, rules.penny_points, rules.snapshot_points = score.heart, score.penny, score.snapshot


def _fill_spaces(rules: Rules, board: Board, number: dict[str, int]) -> None:
    spaces = list(board.spaces.values())
    rules.space_count = _put(rules.terrain, (p.TERRAINS.index(space.terrain) for space in spaces))
    _put(rules.snapshot, (only(p.COLOURS.index(space.snapshot)) if space.snapshot else 0 for space in spaces))
    rules.helipad = number[board.spaces_of("helipad")[0]]
    rules.heart_space = [space.heart for space in spaces].index(True)
    caves = sorted((space.cave, place) for place, space in enumerate(spaces) if space.cave)
    rules.cave_count = _put(rules.cave_space, (place for _, place in caves))
    rules.slot_count = _put(rules.slot_space, (place for place, space in enumerate(spaces) if space.token))
    rules.token_slot[rules.slot_space[: rules.slot_count]] = 1 << np.arange(rules.slot_count)
    for name, others in board.neighbours().items():
        rules.degree[number[name]] = _put(rules.neighbour[number[name]], (number[other] for other in others))
    rules.degree[p.HELICOPTER] = _put(rules.neighbour[p.HELICOPTER], [rules.helipad])
    rules.river_end[:] = p.NOTHING
    for river in board.rivers.values():
        rules.river_end[[number[name] for name in river.beside]] = number[river.end]


def _shortest_paths(rules: Rules, cost_to_enter: Ints) -> Ints:
    """The cost of the cheapest path from each space to each, by the Floyd-Warshall algorithm."""
    count = rules.space_count
    caves = rules.cave_space[: rules.cave_count]
    steps = np.full((count, count), FAR, np.int16)
    steps[np.ix_(caves, caves)] = _CAVE_STEPS
    for space in range(count):
        neighbours = rules.neighbour[space, : rules.degree[space]]
        steps[space, neighbours] = cost_to_enter[neighbours]
        steps[space, space] = 0
    for via in range(count):
        steps = np.minimum(steps, steps[:, via, None] + steps[via])
    return steps.astype(np.int64)


def _fill_distances(rules: Rules) -> None:
    """Fill `distance` and `tour_steps`. A tour goes to one snapshot, then follows the tour of the others."""
    count = rules.space_count
    rules.distance[:] = FAR
    rules.distance[:count, :count] = _shortest_paths(rules, np.ones(count, np.int64))
    unstable = np.isin(rules.terrain, (p.BRIDGE, p.LADDER))
    steps = _shortest_paths(rules, np.where(unstable, 1 + _UNSTABLE_STEPS, 1))
    rules.tour_steps[0, :count] = steps[:, rules.helipad]
    for colours in range(1, p.ALL_COLOURS + 1):
        first_stops = np.flatnonzero(rules.snapshot & colours)
        onward = rules.tour_steps[colours & ~rules.snapshot[first_stops], first_stops]
        rules.tour_steps[colours, :count] = (steps[:, first_stops] + onward).min(axis=1, initial=FAR)
    rules.tour_steps[:, p.HELICOPTER] = rules.tour_steps[:, rules.helipad] + 1


def _fill_forks(rules: Rules, board: Board, lanes: list[str]) -> None:
    forks = {p.VUL_KAR: list(board.vul_kar.facings.values())}
    forks |= {p.FIRST_TREE + n: list(tree.facings.values()) for n, tree in enumerate(board.trees.values())}
    forks |= {p.FIRST_EMBER + n: [ember.lanes] for n, ember in enumerate(board.embers.values())}
    forks |= {p.FIRST_LANE_END + n: [board.lanes[lane].then] for n, lane in enumerate(lanes)}
    rules.tree_count, rules.ember_count = len(board.trees), len(board.embers)
    for fork, facings in forks.items():
        rules.facing_count[fork] = len(facings)
        for facing, odds in enumerate(facings):
            targets = (p.SEA if lane == SEA else lanes.index(lane) for lane in odds)
            rules.branch_count[fork, facing] = _put(rules.branch_lane[fork, facing], targets)
            _put(rules.branch_odds[fork, facing], _whole_odds(odds.values()))


def _fill_lanes(rules: Rules, board: Board, number: dict[str, int], lanes: list[str]) -> None:
    rules.lane_count = len(lanes)
    downhill = board.downhill()
    reachable: dict[str, set[int]] = {}  # the spaces that a marble in each lane can go on to pass
    for index, name in enumerate(lanes):
        lane = board.lanes[name]
        over = [number[space] for space in lane.over]
        rules.lane_length[index] = _put(rules.lane_space[index], over)
        fork = p.FIRST_TREE + list(board.trees).index(lane.tree) if lane.tree else p.FIRST_LANE_END + index
        rules.lane_fork[index] = fork
        reachable[name] = set(over).union(*(reachable[following] for following in downhill[name]))
        rules.lanes_over[over] |= only(index)
        rules.lanes_leading_to[list(reachable[name])] |= only(index)


def _fill_odds(rules: Rules, settings: Settings, knock_down_scale: float) -> None:
    odds = settings.odds
    rules.ember_accuracy = _whole_chance(odds.ember_accuracy)
    rules.marble_stops = _whole_chance(odds.marble_stops)
    rules.carry = odds.carry
    by_terrain = odds.knock_down.model_dump()  # which leaves out caves, where no pawn is hit
    chances = (by_terrain.get(space.terrain, 0) for space in settings.board.spaces.values())
    _put(rules.hit_chance, (_whole_chance(chance * knock_down_scale) for chance in chances))
    rules.fall_odds[:] = [_whole_odds(odds.falls.stable.values()), _whole_odds(odds.falls.unstable.values())]


def _fill_exposure(rules: Rules) -> None:
    """Fill `exposure`, as if half the marbles came from Vul-Kar and half from embers, at random facings."""
    traffic = np.zeros(p.SEA + 1, np.int64)  # the chance that such a marble enters each lane

    def send_through(fork: int, chance: int) -> None:
        by_branch = chance * rules.branch_odds[fork] // (p.CERTAIN * rules.facing_count[fork])
        np.add.at(traffic, rules.branch_lane[fork], by_branch)

    send_through(p.VUL_KAR, p.CERTAIN // 2)
    for ember in range(rules.ember_count):
        send_through(p.FIRST_EMBER + ember, p.CERTAIN // 2 // rules.ember_count)
    for lane in reversed(range(rules.lane_count)):
        send_through(rules.lane_fork[lane], traffic[lane])
    passing = np.array([traffic[members(lanes)].sum() for lanes in rules.lanes_over])
    rules.exposure[:] = passing * rules.hit_chance // p.CERTAIN


def build_rules(settings: Settings, difficulty: str) -> Rules:
    """The rules record for these settings at one of their difficulties."""
    rules = Rules.blank()
    board, level = settings.board, settings.difficulties[difficulty]
    for name in Rules.__annotations__:
        if isinstance(value := getattr(settings, name, None), int):
            setattr(rules, name, value)
    rules.cataclysms_per_fireball = level.cataclysms_per_fireball
    rules.consequence[p.THREE_SNAPSHOTS] = p.CONSEQUENCES.index(settings.three_snapshots)
    rules.consequence[p.LAST_FIREBALL] = p.CONSEQUENCES.index(settings.last_fireball)
    rules.consequence[p.FIRST_BOARDING] = p.CONSEQUENCES.index(settings.first_boarding)
    space_numbers = {name: number for number, name in enumerate(board.spaces)}
    lanes = sorted_lanes(board)
    _fill_cards(rules, settings)
    _fill_score(rules, settings)
    _fill_spaces(rules, board, space_numbers)
    _fill_distances(rules)
    _fill_forks(rules, board, lanes)
    _fill_lanes(rules, board, space_numbers, lanes)
    _fill_odds(rules, settings, level.knock_down_scale)
    _fill_exposure(rules)
    return rules
