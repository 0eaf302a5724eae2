"""Count each player's points, and find who wins."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import only, only_if, size
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View


@inlined
def token_count(view: View, seat: int) -> int:
    """How many tokens a seat holds, of all colours."""
    count = 0
    for colour in range(p.COLOUR_COUNT):
        count += view.tokens[seat, colour]
    return count


@inlined
def points_for_set(rules: Rules, tokens: int) -> int:
    """The points for this many tokens of one colour."""
    return rules.token_points[min(tokens, p.MAX_SET)]


@inlined
def points_by_source(rules: Rules, view: View, seat: int) -> tuple[int, int, int, int]:
    """A seat's points from each of SOURCES if the game ended now. Snapshots score only aboard."""
    tokens = 0
    for colour in range(p.COLOUR_COUNT):
        tokens += points_for_set(rules, view.tokens[seat, colour])
    heart, penny = rules.heart_points, rules.penny_points  # read first, so that choosing needs no branch
    snapshots = rules.snapshot_points * size(view.snapshots[seat])
    heart = heart if view.heart_holder == seat else 0
    penny = penny if view.penny_holder == seat else 0
    return tokens, heart, penny, snapshots if view.boarded[seat] else 0


@inlined
def score(rules: Rules, view: View, seat: int) -> int:
    """A seat's points if the game ended now."""
    tokens, heart, penny, snapshots = points_by_source(rules, view, seat)
    return tokens + heart + penny + snapshots


@inlined
def ranking_key(points: int, boarded: int) -> int:
    """A number that is higher for the better result: by points, then by who boarded first."""
    tie_break = p.MAX_PLAYERS + 1 - boarded if boarded else 0
    return points * (p.MAX_PLAYERS + 1) + tie_break


@kernel
def winners(rules: Rules, view: View) -> int:
    """The set of seats that would win now. A tie goes to whoever boarded first, or else is shared."""
    seats, best = 0, -1
    for seat in range(view.players):
        key = ranking_key(score(rules, view, seat), view.boarded[seat])
        seats = only(seat) if key > best else seats | only_if(key == best, seat)
        best = max(best, key)
    return seats
