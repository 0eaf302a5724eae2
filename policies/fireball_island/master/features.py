"""Describe a seat's prospects at the start of a turn, as the numbers that the network takes.

The features are in points, steps and moves, and name no space or card. So one network serves every board,
deck and score table. Each is scaled to lie roughly between -128 and 128.
"""

from typing import Any

from islandsim.policies.arithmetic import UNIT
from islandsim.policies.fireball_island.tactics import outlook
from islandsim.simulator.compiler.intrinsics import as_words
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.compiler.records import Ints, Record, array
from islandsim.simulator.core.bits import bit, members, size
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import scoring
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.routes import begins_last_turns, may_board
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Hands, State

TRUE = 32  # the value of a feature that says yes
_POINT = 4  # the value of one point
_STEP = 2  # the value of one step
_FARTHEST = 50  # steps; a longer way counts as this
_MOST_SPARE_STEPS = 20  # either way
_PACE = 5  # steps of a move
_RANGES = (0, 2, 3, 4)  # indices of SLAB_RANGES


class PawnFeatures(Record):
    """Where one pawn is, and what it has time for. All but the first are 0 once it is aboard."""

    is_aboard: int
    is_down: int
    is_in_cave: int
    turns_to_wait: int
    moves_left: int
    exposure: int
    cheapest_loss: int  # the points that a knock-down would cost it
    steps_home: int
    spare_steps_home: int  # left over on reaching the helipad by the expected end
    shortest_tour: int  # that fetches one more snapshot
    full_tour: int  # that fetches one of each colour that its player lacks
    spare_steps_full_tour: int
    steps_to_heart: int  # if that can be taken
    token_points_within: Ints = array(len(_RANGES))  # of the best token of each slab in a range


class Features(Record):
    """One seat's features."""

    constant: int  # always TRUE, so that its weights serve as biases
    # The game.
    players: int
    has_two_pawns: int
    in_last_turns: int
    moves_before_last_turns: int
    fireball_ends_game: int
    snapshots_end_game: int
    has_helipad_call: int
    scar: int
    stocked_slabs: int
    # The seat.
    score: int
    heart_points: int
    unscored_snapshots: int  # their points
    colours_to_fetch: int
    may_board: int
    maw_points: int
    best_next_token: int
    all_next_tokens: int
    unfinished_sets: int  # the points that its sets lack
    # Its cards.
    longest_card: int
    cataclysm_cards: int
    ember_cards: int
    extra_steps: int
    shields: int
    souvenirs: int
    # Its rivals.
    lead: int  # on points
    lead_with_snapshots: int  # as if everyone boarded
    rival_full_tour: int  # the shortest
    pawn: PawnFeatures  # its pawn that moves next
    other_pawn: PawnFeatures  # all zeros if it has one pawn


@inlined
def _flag(condition: int) -> int:
    return TRUE if condition else 0


@inlined
def _steps(steps: int) -> int:
    return _STEP * min(steps, _FARTHEST)


@inlined
def _spare_steps(moves: int, steps: int) -> int:
    """The feature for the steps that are left of `moves`, which is times UNIT, after taking `steps`."""
    return 2 * _STEP * max(-_MOST_SPARE_STEPS, min(_PACE * moves // UNIT - steps, _MOST_SPARE_STEPS))


@inlined
def _token_points_within(rules: Rules, state: State, seat: int, slabs: int) -> int:
    """The points of the best token on each of a set of slabs."""
    total = 0
    for colour in range(p.COLOUR_COUNT):
        points, own_slabs = (
            outlook.treasure_points(rules, state, seat, colour),
            slabs & state.slabs_with[colour],
        )
        for other in range(p.COLOUR_COUNT):
            rival_points = outlook.treasure_points(rules, state, seat, other)
            is_better = (rival_points > points) | ((rival_points == points) & (other > colour))
            own_slabs &= ~(state.slabs_with[other] if is_better else 0)
        total += points * size(own_slabs)
    return total


@kernel
def _describe_pawn(
    rules: Rules, state: State, pawn: int, moves_before_last_turns: int, out: PawnFeatures
) -> None:
    seat, space, holder = s.seat_of(state, pawn), s.whereabouts(state, pawn), state.heart_holder
    if state.boarded[pawn]:
        out.is_aboard = TRUE
        return
    moves = moves_before_last_turns + UNIT * (outlook.last_moves(rules, state, pawn) + (pawn == state.active))
    colours = outlook.colours_to_fetch(rules, state, seat)
    full_tour = shortest_tour = outlook.tour_length(rules, state, colours, space)
    for colour in members(colours):
        shortest_tour = min(shortest_tour, outlook.tour_length(rules, state, bit(colour), space))
    out.is_down = _flag(state.posture[pawn] != p.STANDING)
    out.is_in_cave = _flag(rules.terrain[space] == p.CAVE or state.posture[pawn] == p.OFF_MAP)
    out.turns_to_wait = TRUE // 2 * (pawn - state.active + (state.pawns if pawn < state.active else 0))
    out.moves_left = min(moves // 4, 8 * TRUE)
    out.exposure = 0 if out.is_down else 16 * TRUE * rules.exposure[space] // p.CERTAIN
    for number, treasure in enumerate(members(s.treasures_of(state, pawn))):
        loss = 2 * _POINT * outlook.loss_points(rules, state, seat, treasure)
        out.cheapest_loss = min(out.cheapest_loss, loss) if number else loss
    out.steps_home = _steps(rules.tour_steps[outlook.NO_COLOURS, space])
    out.spare_steps_home = _spare_steps(moves, rules.tour_steps[outlook.NO_COLOURS, space])
    out.shortest_tour = _steps(shortest_tour)
    out.full_tour = _steps(full_tour)
    out.spare_steps_full_tour = _spare_steps(moves, full_tour)
    out.steps_to_heart = _steps(_FARTHEST)
    if holder == p.NOBODY:
        out.steps_to_heart = _steps(4 * int(rules.travel[space, rules.heart_space]))
    elif holder != p.MAW and not scoring.owns(state, seat, holder) and state.space[holder] < p.MAX_SPACES:
        out.steps_to_heart = _steps(4 * int(rules.travel[space, state.space[holder]]))
    for number, index in enumerate(_RANGES):
        points = _token_points_within(rules, state, seat, rules.slabs_within[space, index])
        out.token_points_within[number] = 4 * _POINT * points // (number + 1)


@inlined
def _describe_game(rules: Rules, state: State, moves_before_last_turns: int, out: Features) -> None:
    out.constant = TRUE
    out.players = TRUE * (state.players - p.PRINTED_MAX_PLAYERS)
    out.has_two_pawns = _flag(state.pawns_each > 1)
    out.in_last_turns = _flag(s.in_last_turns(state))
    out.moves_before_last_turns = min(moves_before_last_turns // 4, 8 * TRUE)
    out.fireball_ends_game = _flag(rules.consequence[p.LAST_FIREBALL] == p.ENDS_GAME)
    out.snapshots_end_game = _flag(rules.consequence[p.THREE_SNAPSHOTS] == p.ENDS_GAME)
    out.has_helipad_call = _flag(begins_last_turns(rules, p.HELIPAD_CALL))
    out.scar = TRUE // 2 * state.scar
    out.stocked_slabs = 2 * TRUE * size(s.stocked_slabs(state)) // max(rules.slab_count, 1)


@inlined
def _describe_holdings(rules: Rules, state: State, seat: int, out: Features) -> None:
    snapshots = state.snapshots[seat]
    out.score = _POINT * scoring.score(rules, state, seat)
    out.heart_points = _POINT * rules.heart_points if scoring.owns(state, seat, state.heart_holder) else 0
    if not scoring.is_aboard(state, seat):
        out.unscored_snapshots = _POINT * rules.snapshot_points * size(snapshots)
        out.colours_to_fetch = TRUE * size(outlook.colours_to_fetch(rules, state, seat))
        out.may_board = _flag(may_board(rules, state, snapshots, True))
        out.maw_points = 2 * _POINT * outlook.maw_points(rules, state, seat)
    for colour in range(p.COLOUR_COUNT):
        points = 2 * _POINT * outlook.treasure_points(rules, state, seat, colour)
        out.best_next_token = max(out.best_next_token, points)
        out.all_next_tokens += points
        held = scoring.tokens_held(state, seat, colour)
        out.unfinished_sets += scoring.points_for_set(rules, p.MAX_SET) - scoring.points_for_set(rules, held)


@inlined
def _describe_cards(rules: Rules, hands: Hands, seat: int, out: Features) -> None:
    for card in members(hands.cards[seat]):
        out.longest_card = max(out.longest_card, TRUE // 2 * (rules.card_move[card] - _PACE))
    out.cataclysm_cards = TRUE * size(hands.cards[seat] & rules.cards_with[p.CATACLYSM])
    out.ember_cards = TRUE * size(hands.cards[seat] & rules.cards_with[p.LAUNCH_EMBER])
    for souvenir in members(s.souvenirs_with(rules, hands, seat, p.EXTRA_MOVE)):
        out.extra_steps += TRUE // 2 * rules.souvenir_amount[souvenir]
    out.shields = TRUE * size(s.souvenirs_with(rules, hands, seat, p.SHIELD))
    out.souvenirs = TRUE // 2 * size(hands.souvenirs[seat])


@inlined
def _describe_rivals(state: State, seats: Any, seat: int) -> None:
    own = seats[seat]
    own.lead = own.lead_with_snapshots = own.rival_full_tour = _POINT * _FARTHEST
    for other in range(state.players):
        if other != seat:
            rival = seats[other]
            lead = own.score - rival.score
            own.lead = min(own.lead, lead)
            own.lead_with_snapshots = min(
                own.lead_with_snapshots, lead + own.unscored_snapshots - rival.unscored_snapshots
            )
            own.rival_full_tour = min(
                own.rival_full_tour, max(rival.pawn.full_tour, rival.other_pawn.full_tour)
            )


@kernel
def describe(rules: Rules, state: State, hands: Hands, seats: Any) -> None:
    """Fill in `seats`, an array with the Features of each seat, for a game at the start of a turn."""
    moves = outlook.moves_before_last_turns(rules, state)
    for seat in range(state.players):
        out = seats[seat]
        words = as_words(out).words
        for word in range(len(words)):
            words[word] = 0
        _describe_game(rules, state, moves, out)
        _describe_holdings(rules, state, seat, out)
        _describe_cards(rules, hands, seat, out)
        sooner, later = seat, scoring.last_pawn(state, seat)
        if sooner < state.active <= later:
            sooner, later = later, sooner
        _describe_pawn(rules, state, sooner, moves, out.pawn)
        if later != sooner:
            _describe_pawn(rules, state, later, moves, out.other_pawn)
    for seat in range(state.players):
        _describe_rivals(state, seats, seat)
