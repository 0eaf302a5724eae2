"""Points, and who wins."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import size
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View


@inlined
def set_points(rules: Rules, tokens: int) -> int:
    """The points for this many tokens of one colour."""
    return rules.token_points[min(tokens, p.MAX_SET)]


@inlined
def points_by_source(rules: Rules, view: View, seat: int) -> tuple[int, int, int, int]:
    """In the order of SOURCES."""
    tokens = 0
    for colour in range(p.COLOUR_COUNT):
        tokens += set_points(rules, view.tokens[seat, colour])
    heart = rules.heart_points * (view.heart_holder == seat)
    penny = rules.penny_points * (view.penny_holder == seat)
    return tokens, heart, penny, rules.snapshot_points * size(view.snapshots[seat]) * (view.boarded[seat] > 0)


@inlined
def score(rules: Rules, view: View, seat: int) -> int:
    """The seat's points if the game ended now."""
    tokens, heart, penny, snapshots = points_by_source(rules, view, seat)
    return tokens + heart + penny + snapshots


@inlined
def rank_of(points: int, boarded: int) -> int:
    """A number that orders the seats: by score, then by who boarded first."""
    return points * (p.MAX_PLAYERS + 1) + (p.MAX_PLAYERS + 1 - boarded if boarded else 0)


@kernel
def winners(rules: Rules, view: View) -> int:
    """The set of seats that would win now: a tie goes to whoever boarded first, or else is shared."""
    seats, best = 0, -1
    for seat in range(view.players):
        rank = rank_of(score(rules, view, seat), view.boarded[seat])
        seats = seats * (rank <= best) | (rank >= best) << seat
        best = max(best, rank)
    return seats
