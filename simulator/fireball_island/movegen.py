"""List every route that the active pawn can take, as a tree of spaces.

The tree is built breadth first from the pawn's space, and a route is the path from the root to a node. No
route enters a space twice. Each node also records what can be collected on the way to it, so that a policy
can value a route without walking it. One tree serves every move up to its depth: `required_steps` and
`can_end` pick out the nodes at which a move of a given length may end.
"""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import first, has, only, only_if, size
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.rules import Rules, is_unstable
from islandsim.simulator.fireball_island.state import Routes, View, in_last_turns

# A node's kind. A route can go on from the first two, and stops at the others however many steps are left.
WALK, JUMP, UNSTABLE, CAVE_MOUTH, BOARD = range(5)
_HEART_BIT = p.COLOUR_COUNT  # in a node's `items`, after the colours of the snapshots
HEART = 1 << _HEART_BIT
_VISITED_BITS = 63  # a space's bit in a node's `visited` is its number modulo this


@inlined
def available_snapshot(rules: Rules, view: View, space: int, held: int) -> int:
    """The snapshot that a player with the colours `held` can take on a space: a set of one colour or none."""
    colours = rules.snapshot[space] & ~held
    return colours if colours and view.snapshot_supply[first(colours)] else 0


@inlined
def snapshots_needed(rules: Rules, view: View) -> int:
    """How many snapshots a player needs to board. In the last turns none are needed."""
    return 0 if in_last_turns(view) else rules.snapshots_to_board


@inlined
def _items_on(rules: Rules, view: View, space: int, kind: int, held: int) -> int:
    """The set of items that a pawn can gain by entering or jumping a space."""
    if kind == JUMP:
        return only_if(view.occupant[space] == view.heart_holder, _HEART_BIT)
    is_heart_here = (space == rules.heart_space) & (view.heart_holder == p.NOBODY)
    return only_if(is_heart_here, _HEART_BIT) | available_snapshot(rules, view, space, held)


@inlined
def _add_node(rules: Rules, view: View, parent: int, space: int, kind: int) -> None:
    routes, node = view.routes, view.routes.node_count
    routes.parent[node], routes.space[node], routes.kind[node] = parent, space, kind
    routes.steps[node] = routes.steps[parent] + (0 if (kind == JUMP) | (kind == BOARD) else 1)
    routes.visited[node] = routes.visited[parent] | only(space % _VISITED_BITS)
    token = rules.token_slot[space] & view.tokens_lying
    routes.tokens[node] = routes.tokens[parent] | (0 if kind == JUMP else token)
    routes.items[node] = routes.items[parent] | _items_on(rules, view, space, kind, routes.items[parent])
    routes.most_steps = max(routes.most_steps, routes.steps[node])
    routes.node_count += 1


@inlined
def _has_visited(routes: Routes, node: int, space: int) -> bool:
    """Whether a space is on the route to a node. The hashed set rules most out without climbing the tree."""
    if not has(routes.visited[node], space % _VISITED_BITS):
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
    """Whether the pawn can board from a node. It must have been beyond the helipad first."""
    routes = view.routes
    on_helipad = routes.space[node] == rules.helipad and routes.kind[node] == WALK
    comes_back = view.has_set_out[view.active] != 0
    return on_helipad and comes_back and size(routes.items[node] & ~HEART) >= snapshots_needed(rules, view)


@inlined
def _expand(rules: Rules, view: View, node: int) -> None:
    """Give a node a child for each neighbouring space that its route has not visited."""
    routes, here = view.routes, view.routes.space[node]
    for index in range(rules.degree[here]):
        space = rules.neighbour[here, index]
        if space != routes.space[routes.parent[node]] and not _has_visited(routes, node, space):
            _add_node(rules, view, node, space, _kind_of_step(rules, view, space))


@kernel
def clear_routes(routes: Routes) -> None:
    """Erase the tree, whose depth would tell the other players what is in its owner's hand."""
    for node in range(routes.node_count):
        routes.parent[node] = routes.space[node] = routes.steps[node] = 0
        routes.kind[node] = routes.visited[node] = routes.tokens[node] = routes.items[node] = 0
    routes.node_count = routes.most_steps = 0


@kernel
def generate_routes(rules: Rules, view: View, length: int) -> None:
    """Build the active pawn's tree of routes of up to `length` steps, in `view.routes`."""
    routes = view.routes
    clear_routes(routes)
    routes.space[0] = view.space[view.active]
    routes.items[0] = view.snapshots[view.active]
    routes.visited[0] = only(routes.space[0] % _VISITED_BITS)
    routes.node_count = 1
    node = 0
    while node < routes.node_count:
        if _may_board(rules, view, node):
            _add_node(rules, view, node, p.HELICOPTER, BOARD)
        if routes.kind[node] <= JUMP and routes.steps[node] < length:
            _expand(rules, view, node)
        node += 1


@kernel
def required_steps(routes: Routes, length: int) -> int:
    """The steps that a move of `length` must take: all of them or, if no route is full, the most possible.

    A route that a bridge, ladder or cave cuts short counts as full. One that boards does not.
    """
    if routes.most_steps >= length:
        return length
    for node in range(routes.node_count):
        if routes.kind[node] == UNSTABLE or routes.kind[node] == CAVE_MOUTH:
            return length
    return routes.most_steps


@inlined
def can_end(routes: Routes, node: int, required: int) -> bool:
    """Whether a move can end at a node, given its `required_steps`."""
    if routes.kind[node] > JUMP:
        return routes.steps[node] <= required
    return routes.kind[node] == WALK and routes.steps[node] == required
