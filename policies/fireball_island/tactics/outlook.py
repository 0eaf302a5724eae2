"""Estimates of where a game is heading: how long it will last, how far home is, and who is ahead.

A *tour* is the shortest walk that collects a snapshot of each of a set of colours, and ends on the helipad.
"""

from islandsim.policies.arithmetic import NO_VALUE, UNIT
from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, bit_if, members, size
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import scoring
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.routes import begins_last_turns
from islandsim.simulator.fireball_island.rules import FAR, Rules
from islandsim.simulator.fireball_island.state import State

NO_COLOURS = 0  # the tour that goes straight home
MOST_MOVES = 20  # an end that is further off than this counts as this far


@inlined
def moves_before_last_turns(rules: Rules, state: State) -> int:
    """How many moves a pawn can expect, times UNIT, until the cataclysms bring the last fireball."""
    if s.in_last_turns(state):
        return 0
    cards = size(rules.cards_with[p.CATACLYSM])
    if not cards or rules.consequence[p.LAST_FIREBALL] == p.NO_CONSEQUENCE:
        return UNIT * MOST_MOVES
    to_come = max(0, state.tracker * rules.cataclysms_per_fireball - state.cataclysms)
    # That many cards cut a shuffled deck into one more run of other cards, and each turn draws one card.
    return min(UNIT * to_come * rules.action_deck_size // ((cards + 1) * state.pawns), UNIT * MOST_MOVES)


@inlined
def last_moves(rules: Rules, state: State, pawn: int) -> int:
    """How many last turns a pawn has yet to begin, or will get after the last fireball."""
    if s.in_last_turns(state):
        return state.turns_left[pawn]
    return rules.last_turns if begins_last_turns(rules, p.LAST_FIREBALL) else 0


@inlined
def tour_length(rules: Rules, state: State, colours: int, space: int) -> int:
    """The steps of a tour from a space. Its first stop is at a viewpoint that has a snapshot left."""
    viewpoints = rules.viewpoints_of[colours]
    if not viewpoints & ~state.open_viewpoints:
        return rules.tour_steps[colours, space]
    shortest = FAR
    for viewpoint in members(viewpoints & state.open_viewpoints):
        stop = rules.viewpoint_space[viewpoint]
        onward = rules.tour_steps[colours & ~bit(rules.snapshot_colour[stop]), stop]
        shortest = min(shortest, int(rules.travel[space, stop]) + onward)
    return shortest


@inlined
def colours_to_fetch(rules: Rules, state: State, seat: int) -> int:
    """The set of colours of which a seat may take a snapshot, and of which one is left."""
    in_supply = 0
    for colour in range(p.COLOUR_COUNT):
        in_supply |= bit_if(rules.viewpoints_of[bit(colour)] & state.open_viewpoints, colour)
    return in_supply & s.colours_of(s.every_snapshot(state) & ~state.snapshots[seat])


@inlined
def with_colours(snapshots: int, colours: int) -> int:
    """A set of snapshots, with one more of each of a set of colours."""
    return snapshots | colours | (snapshots & colours) << p.COLOUR_COUNT


@inlined
def ends_game(rules: Rules, state: State, snapshots: int) -> bool:
    """Whether holding this set of snapshots ends the game."""
    return snapshots == s.every_snapshot(state) and rules.consequence[p.THREE_SNAPSHOTS] == p.ENDS_GAME


@inlined
def treasure_points(rules: Rules, state: State, seat: int, treasure: int) -> int:
    """The points that a seat would gain with one of TREASURES."""
    if treasure >= p.HEART:
        return rules.heart_points if treasure == p.HEART else rules.penny_points
    held = scoring.tokens_held(state, seat, treasure)
    return scoring.points_for_set(rules, held + 1) - scoring.points_for_set(rules, held)


@inlined
def loss_points(rules: Rules, state: State, seat: int, treasure: int) -> int:
    """The points that a seat would lose with one of its treasures."""
    if treasure == p.HEART:
        return rules.heart_points
    held = scoring.tokens_held(state, seat, treasure)
    return scoring.points_for_set(rules, held) - scoring.points_for_set(rules, held - 1)


@inlined
def maw_points(rules: Rules, state: State, seat: int) -> int:
    """The points of the best thing that a seat could take from the Maw."""
    best = 0
    for treasure in members(s.treasures_of(state, p.MAW)):
        best = max(best, treasure_points(rules, state, seat, treasure))
    return best


@kernel
def lead(rules: Rules, state: State, own_factor: int, rival_factor: int) -> int:
    """The active player's lead over the best rival. Snapshots that are not aboard count by the factors."""
    best_rival, own = NO_VALUE, 0
    for seat in range(state.players):
        value = UNIT * scoring.score(rules, state, seat)
        unscored = (
            0 if scoring.is_aboard(state, seat) else rules.snapshot_points * size(state.snapshots[seat])
        )
        if seat == state.seat:
            own = value + own_factor * unscored
        else:
            best_rival = max(best_rival, value + rival_factor * unscored)
    return own - best_rival
