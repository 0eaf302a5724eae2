"""The board, the decks and the settings as one record of numbers. Changing them never recompiles."""

from collections.abc import Iterable

import numpy as np

from islandsim.simulator.compiler.records import Bytes, Ints, Record, array
from islandsim.simulator.core.bits import members
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.board import SEA, Board, lanes_from_the_sea
from islandsim.simulator.fireball_island.settings import Settings

FAR = 255
CAVE_STEPS = 25  # counted from cave to cave: the die seldom gives the one that is wanted
UNSTABLE_STEPS = 2  # counted in a tour for the part of a move that a bridge or ladder wastes


class Rules(Record):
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
    consequence: Ints = array(len(p.ENDINGS))
    # Scoring.
    token_points: Ints = array(p.MAX_SET + 1)  # by tokens of a colour; the last stands for more too
    heart_points: int
    penny_points: int
    snapshot_points: int
    # Cards. Each is a bit of the sets that are hands and decks.
    action_cards: int
    card_move: Ints = array(p.MAX_CARDS)
    card_action: Ints = array(p.MAX_CARDS)
    card_amount: Ints = array(p.MAX_CARDS)
    souvenirs: int
    souvenirs_with: Ints = array(len(p.EFFECTS))
    souvenir_amount: Ints = array(p.MAX_CARDS)
    # Spaces.
    spaces: int
    helipad: int
    heart_space: int
    caves: int
    cave_space: Ints = array(p.MAX_CAVES)
    token_slots: int
    slot_space: Ints = array(p.MAX_TOKEN_SPACES)
    token_slot: Ints = array(p.PLACES)  # a set: the one slot on the space, or none
    snapshot: Ints = array(p.PLACES)  # a set: the space's colour, or none
    terrain: Ints = array(p.PLACES)
    degree: Ints = array(p.PLACES)
    neighbour: Ints = array(p.PLACES, p.MAX_NEIGHBOURS)
    river_end: Ints = array(p.PLACES)  # or NOTHING
    distance: Bytes = array(p.PLACES, p.PLACES, of=np.uint8)
    tour: Ints = array(p.ALL_COLOURS + 1, p.PLACES)  # steps to take a set of snapshots and reach the helipad
    # Marbles. A lane's number is above those of all that can follow it.
    ember_accuracy: int
    marble_stops: int
    carry: int
    trees: int
    embers: int
    knock_down: Ints = array(p.PLACES)
    falls: Ints = array(2, len(p.FALLS))  # from stable and unstable spaces
    lanes: int
    lane_length: Ints = array(p.MAX_LANES)
    lane_space: Ints = array(p.MAX_LANES, p.MAX_LANE_LENGTH)
    lane_fork: Ints = array(p.MAX_LANES)
    lanes_over: Ints = array(p.PLACES)  # a set
    lanes_leading_to: Ints = array(p.PLACES)  # a set: those over the space, and all above them
    facings: Ints = array(p.FORKS)
    branches: Ints = array(p.FORKS, p.MAX_FACINGS)
    branch_lane: Ints = array(p.FORKS, p.MAX_FACINGS, p.MAX_BRANCHES)
    branch_odds: Ints = array(p.FORKS, p.MAX_FACINGS, p.MAX_BRANCHES)
    exposure: Ints = array(p.PLACES)  # the chance that a marble from anywhere fells a pawn here


def _chance(fraction: float) -> int:
    return round(min(fraction, 1) * p.CERTAIN)


def _whole_odds(fractions: Iterable[float]) -> Ints:
    """Rounded so that they sum to exactly CERTAIN."""
    running = np.cumsum([0.0, *fractions])
    return np.diff(np.round(running / running[-1] * p.CERTAIN)).astype(np.int64)


def _put(field: Ints, values: Iterable[int]) -> int:
    """Fill the start of an array, and return how many values there were."""
    listed = list(values)
    field[: len(listed)] = listed
    return len(listed)


def _fill_cards(rules: Rules, settings: Settings) -> None:
    actions, souvenirs = settings.action_deck, settings.souvenir_deck
    rules.action_cards = _put(rules.card_move, (card.move for card in actions))
    _put(rules.card_action, (p.ACTIONS.index(card.action) for card in actions))
    _put(rules.card_amount, (card.amount for card in actions))
    rules.souvenirs = _put(rules.souvenir_amount, (card.amount for card in souvenirs))
    for number, card in enumerate(souvenirs):
        rules.souvenirs_with[p.EFFECTS.index(card.effect)] |= 1 << number


def _fill_score(rules: Rules, settings: Settings) -> None:
    score = settings.score
    rules.token_points[1:] = score.tokens + score.tokens[-1:] * (p.MAX_SET - len(score.tokens))
    rules.heart_points, rules.penny_points, rules.snapshot_points = score.heart, score.penny, score.snapshot


def _fill_spaces(rules: Rules, board: Board, number: dict[str, int]) -> None:
    spaces = list(board.spaces.values())
    rules.spaces = _put(rules.terrain, (p.TERRAINS.index(space.terrain) for space in spaces))
    _put(rules.snapshot, (1 << p.COLOURS.index(space.snapshot) if space.snapshot else 0 for space in spaces))
    rules.helipad = number[board.spaces_of("helipad")[0]]
    rules.heart_space = [space.heart for space in spaces].index(True)
    caves = sorted((space.cave, place) for place, space in enumerate(spaces) if space.cave)
    rules.caves = _put(rules.cave_space, (place for _, place in caves))
    rules.token_slots = _put(rules.slot_space, (place for place, space in enumerate(spaces) if space.token))
    rules.token_slot[rules.slot_space[: rules.token_slots]] = 1 << np.arange(rules.token_slots)
    for name, others in board.neighbours().items():
        rules.degree[number[name]] = _put(rules.neighbour[number[name]], (number[other] for other in others))
    rules.degree[p.HELICOPTER] = _put(rules.neighbour[p.HELICOPTER], [rules.helipad])
    rules.river_end[:] = p.NOTHING
    for river in board.rivers.values():
        rules.river_end[[number[name] for name in river.beside]] = number[river.end]


def _shortest_ways(rules: Rules, cost_to_enter: Ints) -> Ints:
    """Floyd and Warshall's shortest paths, from each space to each."""
    count, caves = rules.spaces, rules.cave_space[: rules.caves]
    steps = np.full((count, count), FAR, np.int16)
    steps[np.ix_(caves, caves)] = CAVE_STEPS
    for space in range(count):
        neighbours = rules.neighbour[space, : rules.degree[space]]
        steps[space, neighbours] = cost_to_enter[neighbours]
        steps[space, space] = 0
    for via in range(count):
        steps = np.minimum(steps, steps[:, via, None] + steps[via])
    return steps.astype(np.int64)


def _fill_distances(rules: Rules) -> None:
    """Each tour builds on those for fewer colours."""
    count = rules.spaces
    rules.distance[:] = FAR
    rules.distance[:count, :count] = _shortest_ways(rules, np.ones(count, np.int64))
    steps = _shortest_ways(rules, 1 + UNSTABLE_STEPS * np.isin(rules.terrain, (p.BRIDGE, p.LADDER)))
    rules.tour[0, :count] = steps[:, rules.helipad]
    for colours in range(1, p.ALL_COLOURS + 1):
        spots = np.flatnonzero(rules.snapshot & colours)
        onward = rules.tour[colours & ~rules.snapshot[spots], spots]
        rules.tour[colours, :count] = (steps[:, spots] + onward).min(axis=1, initial=FAR)
    rules.tour[:, p.HELICOPTER] = rules.tour[:, rules.helipad] + 1


def _fill_forks(rules: Rules, board: Board, lanes: list[str]) -> None:
    forks = {p.VUL_KAR: list(board.vul_kar.facings.values())}
    forks |= {p.FIRST_TREE + n: list(tree.facings.values()) for n, tree in enumerate(board.trees.values())}
    forks |= {p.FIRST_EMBER + n: [ember.lanes] for n, ember in enumerate(board.embers.values())}
    forks |= {p.FIRST_LANE_END + n: [board.lanes[lane].then] for n, lane in enumerate(lanes)}
    rules.trees, rules.embers = len(board.trees), len(board.embers)
    for fork, facings in forks.items():
        rules.facings[fork] = len(facings)
        for facing, odds in enumerate(facings):
            targets = (p.SEA if lane == SEA else lanes.index(lane) for lane in odds)
            rules.branches[fork, facing] = _put(rules.branch_lane[fork, facing], targets)
            _put(rules.branch_odds[fork, facing], _whole_odds(odds.values()))


def _fill_lanes(rules: Rules, board: Board, number: dict[str, int], lanes: list[str]) -> None:
    rules.lanes, downhill, below = len(lanes), board.downhill(), dict[str, set[int]]()
    for index, name in enumerate(lanes):
        lane = board.lanes[name]
        over = [number[space] for space in lane.over]
        rules.lane_length[index] = _put(rules.lane_space[index], over)
        tree = p.FIRST_TREE + list(board.trees).index(lane.tree) if lane.tree else None
        rules.lane_fork[index] = p.FIRST_LANE_END + index if tree is None else tree
        below[name] = set(over).union(*(below[following] for following in downhill[name]))
        rules.lanes_over[over] |= 1 << index
        rules.lanes_leading_to[list(below[name])] |= 1 << index


def _fill_odds(rules: Rules, settings: Settings, scale: float) -> None:
    odds = settings.odds
    rules.ember_accuracy, rules.marble_stops = _chance(odds.ember_accuracy), _chance(odds.marble_stops)
    rules.carry = odds.carry
    by_terrain = odds.knock_down.model_dump()
    spaces = settings.board.spaces.values()
    _put(rules.knock_down, (_chance(by_terrain.get(space.terrain, 0) * scale) for space in spaces))
    rules.falls[:] = [_whole_odds(odds.falls.stable.values()), _whole_odds(odds.falls.unstable.values())]


def _fill_exposure(rules: Rules) -> None:
    """Half the marbles come from Vul-Kar and half from the embers, with every facing as likely."""
    traffic = np.zeros(p.SEA + 1, np.int64)

    def feed(fork: int, share: int) -> None:
        facings = rules.facings[fork]
        np.add.at(traffic, rules.branch_lane[fork], share * rules.branch_odds[fork] // (p.CERTAIN * facings))

    feed(p.VUL_KAR, p.CERTAIN // 2)
    for ember in range(rules.embers):
        feed(p.FIRST_EMBER + ember, p.CERTAIN // 2 // rules.embers)
    for lane in reversed(range(rules.lanes)):
        feed(rules.lane_fork[lane], traffic[lane])
    passing = np.array([traffic[members(lanes)].sum() for lanes in rules.lanes_over])
    rules.exposure[:] = passing * rules.knock_down // p.CERTAIN


def build_rules(settings: Settings, difficulty: str) -> Rules:
    rules, board, level = Rules.blank(), settings.board, settings.difficulties[difficulty]
    for name in Rules.__annotations__:
        if isinstance(value := getattr(settings, name, None), int):
            setattr(rules, name, value)
    rules.cataclysms_per_fireball = level.cataclysms_per_fireball
    triggers = [settings.three_snapshots, settings.last_fireball, settings.first_boarding]
    rules.consequence[[p.THREE_SNAPSHOTS, p.LAST_FIREBALL, p.FIRST_BOARDING]] = list(
        map(p.CONSEQUENCES.index, triggers)
    )
    number, lanes = {name: place for place, name in enumerate(board.spaces)}, lanes_from_the_sea(board)
    _fill_cards(rules, settings)
    _fill_score(rules, settings)
    _fill_spaces(rules, board, number)
    _fill_distances(rules)
    _fill_forks(rules, board, lanes)
    _fill_lanes(rules, board, number, lanes)
    _fill_odds(rules, settings, level.knock_down_scale)
    _fill_exposure(rules)
    return rules
