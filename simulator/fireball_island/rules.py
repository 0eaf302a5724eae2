"""The board, decks and other settings as one record of numbers, so that changing them compiles nothing.

The record also holds tables worked out from the board for the policies to use: distances, tours and exposure.
A tour is the shortest walk that collects a set of snapshots and ends on the helipad.
"""

from collections.abc import Iterable

import numpy as np

from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.compiler.records import Bytes, Ints, Record, array
from islandsim.simulator.core.bits import bit, members, set_of
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.board import SEA, Board, sorted_lanes
from islandsim.simulator.fireball_island.settings import Settings

FAR = 255  # the greatest distance, which also stands for no way at all
_CAVE_STEPS = 25  # the distance between any two caves: the die seldom gives the one that is wanted
_UNSTABLE_STEPS = 2  # added to a tour for each bridge or ladder, which wastes the rest of a move
SLAB_RANGES = (0, 2, 4, 7, 12, 24)  # in steps: the distances by which policies sort the slabs near them


class Rules(Record):
    """The rules as kernels read them. Chances and odds are out of CERTAIN."""

    # These are the settings of the same names.
    aboard_to_end: int
    snapshots_to_board: int
    last_turns: int
    equal_turns: int
    max_turns: int
    hand_size: int
    starting_souvenirs: int
    pawns_with_two_players: int
    tokens_per_colour: int
    scar_fireballs: int
    tracker_fireballs: int
    heart_fireballs: int
    cataclysms_per_fireball: int
    longest_move: int
    points_by_seat: Ints = array(p.MAX_PLAYERS)
    souvenirs_by_seat: Ints = array(p.MAX_PLAYERS)
    consequence: Ints = array(len(p.ENDINGS))  # one of CONSEQUENCES for each
    # Scoring.
    token_points: Ints = array(p.MAX_SET + 1)  # by the number of tokens of one colour
    heart_points: int
    penny_points: int
    snapshot_points: int
    # Cards. Each copy has a number of its own, so that hands and decks can be bit sets.
    action_deck_size: int
    card_move: Ints = array(p.MAX_CARDS)  # steps
    card_actions: Ints = array(p.MAX_CARDS, p.MAX_ACTIONS)  # ACTIONS in order, with repeats, then NO_ACTION
    card_notches: Ints = array(p.MAX_CARDS)  # how far the card's TURN_VUL_KAR may turn him
    cards_with: Ints = array(len(p.ACTIONS))  # the set of cards with each action
    souvenir_deck_size: int
    souvenirs_with: Ints = array(len(p.EFFECTS))  # the set of souvenirs with each effect
    souvenir_amount: Ints = array(p.MAX_CARDS)  # steps, treasures or trees
    # Spaces.
    space_count: int
    helipad: int
    heart_space: int
    terrain: Ints = array(p.PLACES)
    degree: Ints = array(p.PLACES)  # how many neighbours the space has
    neighbour: Ints = array(p.PLACES, p.MAX_NEIGHBOURS)
    river_end_count: Ints = array(p.PLACES)  # of the river beside the space; 0 if there is none
    river_end: Ints = array(p.PLACES, p.MAX_RIVER_ENDS)
    die_sides: int
    cave_count: int
    cave_space: Ints = array(p.MAX_CAVES)
    caves_numbered: Ints = array(p.MAX_DIE_SIDES)  # the set of caves with each number, from 0
    slab_count: int
    slab_room: int  # how many tokens all the slabs take
    slab_space: Ints = array(p.MAX_SLABS)
    slab_size: Ints = array(p.MAX_SLABS)
    slab_at: Ints = array(p.PLACES)  # a set: the space's slab, or none
    viewpoint_count: int
    viewpoint_space: Ints = array(p.MAX_VIEWPOINTS)
    viewpoint_cards: Ints = array(p.MAX_VIEWPOINTS)  # how many snapshots it starts with
    viewpoint_at: Ints = array(p.PLACES)  # a set: the space's viewpoint, or none
    viewpoints_of: Ints = array(p.ALL_COLOURS + 1)  # the set of viewpoints with any of a set of colours
    snapshot_colour: Ints = array(p.PLACES)  # of a viewpoint's space
    distance: Bytes = array(p.PLACES, p.PLACES, of=np.uint8)  # in steps
    travel: Bytes = array(p.PLACES, p.PLACES, of=np.uint8)  # the same, with steps added for bridges
    slabs_within: Ints = array(p.PLACES, len(SLAB_RANGES))  # the set of slabs in each range of a place
    tour_steps: Ints = array(p.ALL_COLOURS + 1, p.PLACES)  # by the set of colours and the starting place
    # Marbles. A lane's number is above those of all the lanes that can follow it.
    ember_accuracy: int  # the chance that an ember takes the lane aimed at
    ember_flies_off: int  # the chance that an ember leaves the island
    marble_stops: int  # the chance that a marble stops after a hit
    carry: int  # the most spaces that a pawn can be swept along a lane
    tree_count: int
    ember_count: int
    hit_chance: Ints = array(p.PLACES)  # that a passing marble hits a pawn on the space
    fall_odds: Ints = array(p.PLACES, len(p.FALLS))  # by the space that the pawn stood on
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
    lanes_from: Ints = array(p.FORKS, p.MAX_FACINGS)  # the set of its branches' lanes that have any odds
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
    rules.action_deck_size = _put(rules.card_move, (card.move for card in settings.action_deck))
    for number, card in enumerate(settings.action_deck):
        actions = [p.ACTIONS.index(action) for action in card.actions_in_order]
        _put(rules.card_actions[number], actions)
        rules.cards_with[actions] |= bit(number)
        rules.card_notches[number] = card.amount if actions[-1:] == [p.TURN_VUL_KAR] else 1
    rules.souvenir_deck_size = _put(rules.souvenir_amount, (card.amount for card in settings.souvenir_deck))
    for number, souvenir in enumerate(settings.souvenir_deck):
        rules.souvenirs_with[p.EFFECTS.index(souvenir.effect)] |= bit(number)


def _fill_score(rules: Rules, settings: Settings) -> None:
    score = settings.score
    rules.token_points[1:] = np.pad(score.tokens, (0, p.MAX_SET - len(score.tokens)), mode="edge")
    rules.heart_points, rules.penny_points, rules.snapshot_points = score.heart, score.penny, score.snapshot


def _fill_spaces(rules: Rules, board: Board, number: dict[str, int]) -> None:
    spaces = list(board.spaces.values())
    rules.space_count = _put(rules.terrain, (p.TERRAINS.index(space.terrain) for space in spaces))
    rules.helipad = number[board.spaces_of("helipad")[0]]
    rules.heart_space = [space.heart for space in spaces].index(True)
    for name, others in board.neighbours().items():
        rules.degree[number[name]] = _put(rules.neighbour[number[name]], (number[other] for other in others))
    rules.degree[p.HELICOPTER] = _put(rules.neighbour[p.HELICOPTER], [rules.helipad])
    for river in board.rivers.values():
        for name in river.beside:
            ends = (number[end] for end in river.ends)
            rules.river_end_count[number[name]] = _put(rules.river_end[number[name]], ends)
    caves = sorted((space.cave, index) for index, space in enumerate(spaces) if space.cave)
    rules.cave_count = _put(rules.cave_space, (index for _, index in caves))
    rules.die_sides = caves[-1][0]
    for cave, (die, _) in enumerate(caves):
        rules.caves_numbered[die - 1] |= bit(cave)


def _fill_supplies(rules: Rules, settings: Settings, number: dict[str, int]) -> None:
    """Fill in the slabs and the viewpoints."""
    spaces = settings.board.spaces
    slabs = {number[name]: space.slab_size for name, space in spaces.items() if space.slab_size}
    rules.slab_count = _put(rules.slab_space, slabs)
    _put(rules.slab_size, slabs.values())
    rules.slab_room = sum(slabs.values())
    rules.slab_at[list(slabs)] = 1 << np.arange(len(slabs))
    rules.viewpoint_count = _put(rules.viewpoint_cards, settings.viewpoints.values())
    for viewpoint, name in enumerate(settings.viewpoints):
        colour = p.COLOURS.index(spaces[name].snapshot)
        rules.viewpoint_space[viewpoint] = number[name]
        rules.viewpoint_at[number[name]] = bit(viewpoint)
        rules.snapshot_colour[number[name]] = colour
        rules.viewpoints_of[np.arange(p.ALL_COLOURS + 1) & bit(colour) > 0] |= bit(viewpoint)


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
    """Fill the tables of distances. A tour goes to one snapshot, and then tours the others."""
    count = rules.space_count
    is_slow = np.isin(rules.terrain, (p.BRIDGE, p.LADDER))
    for table, extra_steps in ((rules.distance, 0), (rules.travel, _UNSTABLE_STEPS)):
        table[:] = FAR
        table[:count, :count] = _shortest_paths(rules, np.where(is_slow, 1 + extra_steps, 1))
        table[p.HELICOPTER] = np.minimum(table[rules.helipad], FAR - 1) + 1
    to_slabs = rules.travel[:, None, rules.slab_space[: rules.slab_count]]
    rules.slabs_within[:] = (to_slabs <= np.array(SLAB_RANGES)[:, None]) @ (1 << np.arange(rules.slab_count))
    rules.tour_steps[0] = rules.travel[:, rules.helipad]
    for colours in range(1, p.ALL_COLOURS + 1):
        first_stops = rules.viewpoint_space[members(rules.viewpoints_of[colours])]
        onward = rules.tour_steps[colours & ~(1 << rules.snapshot_colour[first_stops]), first_stops]
        rules.tour_steps[colours] = (rules.travel[:, first_stops] + onward).min(axis=1, initial=FAR)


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
            possible = rules.branch_lane[fork, facing][rules.branch_odds[fork, facing] > 0]
            rules.lanes_from[fork, facing] = set_of(possible)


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
        rules.lanes_over[over] |= bit(index)
        rules.lanes_leading_to[list(reachable[name])] |= bit(index)


def _fill_odds(rules: Rules, settings: Settings, knock_down_scale: float) -> None:
    odds = settings.odds
    rules.ember_accuracy = _whole_chance(odds.ember_accuracy)
    rules.ember_flies_off = _whole_chance(odds.ember_flies_off)
    rules.marble_stops = _whole_chance(odds.marble_stops)
    rules.carry = odds.carry
    by_terrain = odds.knock_down.model_dump()  # which leaves out caves, where no pawn is hit
    chances = (by_terrain.get(space.terrain, 0) for space in settings.board.spaces.values())
    _put(rules.hit_chance, (_whole_chance(chance * knock_down_scale) for chance in chances))
    stable, unstable = (_whole_odds(falls.values()) for falls in (odds.falls.stable, odds.falls.unstable))
    rules.fall_odds[:] = np.where(np.isin(rules.terrain, (p.BRIDGE, p.LADDER))[:, None], unstable, stable)
    is_dry = rules.river_end_count == 0  # a pawn with no river to fall into lands beside the path instead
    rules.fall_odds[is_dry, p.BESIDE_PATH] += rules.fall_odds[is_dry, p.IN_RIVER]
    rules.fall_odds[is_dry, p.IN_RIVER] = 0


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
    rules.consequence[p.HELIPAD_CALL] = p.CONSEQUENCES.index(settings.helipad_with_snapshots)
    rules.consequence[p.ALL_ABOARD] = p.ENDS_GAME
    _put(rules.points_by_seat, settings.points_by_seat)
    _put(rules.souvenirs_by_seat, settings.souvenirs_by_seat)
    space_numbers = {name: number for number, name in enumerate(board.spaces)}
    lanes = sorted_lanes(board)
    _fill_cards(rules, settings)
    _fill_score(rules, settings)
    _fill_spaces(rules, board, space_numbers)
    _fill_supplies(rules, settings, space_numbers)
    _fill_distances(rules)
    _fill_forks(rules, board, lanes)
    _fill_lanes(rules, board, space_numbers, lanes)
    _fill_odds(rules, settings, level.knock_down_scale)
    _fill_exposure(rules)
    return rules
