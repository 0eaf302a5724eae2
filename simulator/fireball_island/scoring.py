"""Count each player's points, and rank the players. With two pawns, a player's treasures are pooled."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, bit_if, size
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import FAR, Rules
from islandsim.simulator.fireball_island.state import State, whereabouts

_TIE_BREAKS = FAR + p.MAX_PAWNS + 1  # how many values a tie-break can have


@inlined
def last_pawn(state: State, seat: int) -> int:
    """A seat's second pawn, or its only one. Its first has the seat's own number."""
    return seat + state.pawns - state.players


@inlined
def owns(state: State, seat: int, holder: int) -> bool:
    """Whether the holder of a treasure is one of a seat's pawns."""
    return (holder == seat) | (holder == last_pawn(state, seat))


@inlined
def tokens_held(state: State, seat: int, colour: int) -> int:
    """How many tokens of a colour a seat's pawns hold between them."""
    second = state.tokens[last_pawn(state, seat), colour]
    return state.tokens[seat, colour] + (second if state.pawns_each > 1 else 0)


@inlined
def is_aboard(state: State, seat: int) -> bool:
    """Whether all of a seat's pawns have boarded."""
    return (state.boarded[seat] != 0) & (state.boarded[last_pawn(state, seat)] != 0)


@inlined
def points_for_set(rules: Rules, tokens: int) -> int:
    """The points for this many tokens of one colour."""
    return rules.token_points[min(tokens, p.MAX_SET)]


@inlined
def points_by_source(rules: Rules, state: State, seat: int) -> tuple[int, int, int, int]:
    """A seat's points from each of SOURCES if the game ended now. Snapshots score only aboard."""
    tokens = 0
    for colour in range(p.COLOUR_COUNT):
        tokens += points_for_set(rules, tokens_held(state, seat, colour))
    heart, penny = rules.heart_points, rules.penny_points  # read first, so that choosing needs no branch
    snapshots = rules.snapshot_points * size(state.snapshots[seat])
    heart = heart if owns(state, seat, state.heart_holder) else 0
    penny = penny if owns(state, seat, state.penny_holder) else 0
    return tokens, heart, penny, snapshots if is_aboard(state, seat) else 0


@inlined
def score(rules: Rules, state: State, seat: int) -> int:
    """A seat's points if the game ended now, with any that the settings give that seat."""
    tokens, heart, penny, snapshots = points_by_source(rules, state, seat)
    return tokens + heart + penny + snapshots + rules.points_by_seat[seat]


@inlined
def _tie_break(rules: Rules, state: State, pawn: int) -> int:
    """A number that is highest for the pawn that reached the helipad first, and then for the nearest."""
    if state.arrived[pawn]:
        return _TIE_BREAKS - state.arrived[pawn]
    return FAR - int(rules.distance[whereabouts(state, pawn), rules.helipad])


@kernel
def rank(rules: Rules, state: State, seat: int) -> int:
    """A number that is higher for the better result: by points, and then by a seat's better tie-break."""
    tie_break = max(_tie_break(rules, state, seat), _tie_break(rules, state, last_pawn(state, seat)))
    return score(rules, state, seat) * _TIE_BREAKS + tie_break


@kernel
def winners(rules: Rules, state: State) -> int:
    """The set of seats that would win if the game ended now."""
    seats, best = 0, -1
    for seat in range(state.players):
        key = rank(rules, state, seat)
        seats = bit(seat) if key > best else seats | bit_if(key == best, seat)
        best = max(best, key)
    return seats
