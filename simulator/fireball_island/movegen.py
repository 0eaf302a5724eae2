"""List every way that the active pawn can move, as a tree of spaces."""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import first, has, only, size
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.context import is_unstable
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import Routes, View

# A node's kind. A move goes on from the first two, and stops at the others whatever is left of it.
WALK, JUMP, UNSTABLE, CAVE_MOUTH, BOARD = range(5)
HEART = 1 << p.COLOUR_COUNT  # among a node's prizes
_PASSED_BITS = 63


@inlined
def snapshot_on_offer(rules: Rules, view: View, space: int, held: int) -> int:
    """The set with the colour that a player holding `held` can take here, or an empty one."""
    colour = rules.snapshot[space] & ~held
    return colour if colour and view.snapshot_supply[first(colour)] else 0


@inlined
def snapshots_needed(rules: Rules, view: View) -> int:
    return rules.snapshots_to_board if view.last_turns_cause == p.PLAYING else 0


@inlined
def _prizes_on(rules: Rules, view: View, space: int, kind: int, held: int) -> int:
    if kind == JUMP:
        return HEART * (view.occupant[space] == view.heart_holder)
    heart = (space == rules.heart_space) & (view.heart_holder == p.NOBODY)
    return HEART * heart | snapshot_on_offer(rules, view, space, held)


@inlined
def _add(rules: Rules, view: View, parent: int, space: int, kind: int) -> None:
    routes, node = view.routes, view.routes.nodes
    routes.parent[node], routes.space[node], routes.kind[node] = parent, space, kind
    routes.steps[node] = routes.steps[parent] + ((kind != JUMP) & (kind != BOARD))
    routes.passed[node] = routes.passed[parent] | only(space % _PASSED_BITS)
    routes.tokens[node] = routes.tokens[parent] | rules.token_slot[space] * (kind != JUMP) & view.tokens_lying
    routes.prizes[node] = routes.prizes[parent] | _prizes_on(rules, view, space, kind, routes.prizes[parent])
    routes.deepest = max(routes.deepest, routes.steps[node])
    routes.nodes += 1


@inlined
def _has_passed(routes: Routes, node: int, space: int) -> bool:
    if not has(routes.passed[node], space % _PASSED_BITS):
        return False
    while node and routes.space[node] != space:
        node = routes.parent[node]
    return routes.space[node] == space


@inlined
def _kind_of_step(rules: Rules, view: View, space: int) -> int:
    if view.occupant[space] != p.NOBODY:
        return JUMP
    if rules.terrain[space] == p.CAVE:
        return CAVE_MOUTH
    return UNSTABLE if is_unstable(rules, space) else WALK


@inlined
def _may_board(rules: Rules, view: View, node: int) -> bool:
    """Only a pawn that comes back may board: stepping out onto the helipad does not count."""
    routes = view.routes
    on_helipad = routes.space[node] == rules.helipad and routes.kind[node] == WALK
    comes_back = view.has_set_out[view.active] != 0
    return on_helipad and comes_back and size(routes.prizes[node] & ~HEART) >= snapshots_needed(rules, view)


@inlined
def _branch_out(rules: Rules, view: View, node: int) -> None:
    routes, here = view.routes, view.routes.space[node]
    for way in range(rules.degree[here]):
        space = rules.neighbour[here, way]
        if space != routes.space[routes.parent[node]] and not _has_passed(routes, node, space):
            _add(rules, view, node, space, _kind_of_step(rules, view, space))


@kernel
def wipe_routes(routes: Routes) -> None:
    """The tree's depth tells of its owner's hand, so no other player may find it."""
    for node in range(routes.nodes):
        routes.parent[node] = routes.space[node] = routes.steps[node] = 0
        routes.kind[node] = routes.passed[node] = routes.tokens[node] = routes.prizes[node] = 0
    routes.nodes = routes.deepest = 0


@kernel
def grow_routes(rules: Rules, view: View, length: int) -> None:
    """Build the tree for moves of up to `length` steps."""
    routes = view.routes
    wipe_routes(routes)
    routes.space[0], routes.prizes[0] = view.space[view.active], view.snapshots[view.active]
    routes.passed[0], routes.nodes = only(routes.space[0] % _PASSED_BITS), 1
    node = 0
    while node < routes.nodes:
        if _may_board(rules, view, node):
            _add(rules, view, node, p.HELICOPTER, BOARD)
        if routes.kind[node] <= JUMP and routes.steps[node] < length:
            _branch_out(rules, view, node)
        node += 1


@kernel
def required_steps(routes: Routes, length: int) -> int:
    """The steps that a plain move must take: all of them, or, if no route is full, the most possible.

    A route that an unstable space or a cave cuts short counts as full. Boarding is only ever a choice.
    """
    if routes.deepest >= length:
        return length
    for node in range(routes.nodes):
        if routes.kind[node] == UNSTABLE or routes.kind[node] == CAVE_MOUTH:
            return length
    return routes.deepest


@inlined
def can_end(routes: Routes, node: int, required: int) -> bool:
    if routes.kind[node] > JUMP:
        return routes.steps[node] <= required
    return routes.kind[node] == WALK and routes.steps[node] == required
