"""List every route that the active pawn can take, as a tree of spaces.

The tree is built breadth first from the pawn's space, and a route is the path from the root to a node. No
route enters a space twice. Each node also records what can be collected on the way to it, so that a policy
can value a route without walking it. One tree serves every move up to its length: `required_steps` and
`can_end` pick out the nodes at which a move of a given length may end.
"""

from islandsim.simulator.compiler.jit import inlined, kernel
from islandsim.simulator.core.bits import bit, bit_if, has, size
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.rules import Rules, is_unstable
from islandsim.simulator.fireball_island.state import Node, Routes, State, View

# A node's kind. A route can go on from the first two, and stops at the others however many steps are left.
WALK, JUMP, UNSTABLE, CAVE_MOUTH, BOARD = range(5)
_HEART_BIT = 2 * p.COLOUR_COUNT  # in a node's `items`, after the snapshots
HEART = 1 << _HEART_BIT
_VISITED_BITS = 64  # a space's bit in a node's `visited` is its number modulo this


@inlined
def begins_last_turns(rules: Rules, ending: int) -> bool:
    """Whether the event of one of ENDINGS begins the last turns."""
    return rules.consequence[ending] >= p.LAST_TURNS


@inlined
def may_board(rules: Rules, state: State, snapshots: int, enters_helipad: bool) -> bool:
    """Whether a player with a set of snapshots may board.

    Anyone may in the last turns, and a full set may begin those on the way. For that, it can matter whether
    the pawn enters the helipad, or jumps it or starts on it.
    """
    if s.in_last_turns(state) or size(snapshots) >= rules.snapshots_to_board * state.pawns_each:
        return True
    calls_helicopter = enters_helipad and begins_last_turns(rules, p.HELIPAD_CALL)
    is_full_set = snapshots == s.every_snapshot(state)
    return is_full_set and (calls_helicopter or begins_last_turns(rules, p.THREE_SNAPSHOTS))


@inlined
def _collect(rules: Rules, state: State, node: Node) -> None:
    """Add to a node what lies on its space."""
    node.slabs |= rules.slab_at[node.space]
    node.items |= s.new_snapshot(rules, state, node.space, node.items)
    node.items |= bit_if((node.space == rules.heart_space) & (state.heart_holder == p.NOBODY), _HEART_BIT)


@inlined
def _add_node(view: View, parent: int, space: int, kind: int) -> Node:
    """Add a child that has not yet taken a step or collected anything."""
    routes = view.routes
    before, node = routes.node[parent], routes.node[routes.node_count]
    node.parent = parent
    node.space = space
    node.kind = kind
    node.steps = before.steps
    node.visited = before.visited | bit(space % _VISITED_BITS)
    node.slabs = before.slabs
    node.items = before.items
    routes.node_count += 1
    return node


@inlined
def _step_to(rules: Rules, view: View, parent: int, space: int) -> None:
    """Add a child that enters a space, or jumps the pawn on it."""
    if view.occupant[space] != p.NOBODY:
        node = _add_node(view, parent, space, JUMP)
        node.items |= bit_if(view.occupant[space] == view.heart_holder, _HEART_BIT)
        return
    kind = UNSTABLE if is_unstable(rules, space) else WALK
    node = _add_node(view, parent, space, CAVE_MOUTH if rules.terrain[space] == p.CAVE else kind)
    node.steps += 1
    view.routes.most_steps = max(view.routes.most_steps, node.steps)
    _collect(rules, view, node)


@inlined
def _has_visited(routes: Routes, number: int, space: int) -> bool:
    """Whether a space is on the route to a node. The hashed set rules most out without climbing the tree."""
    if not has(routes.node[number].visited, space % _VISITED_BITS):
        return False
    while number and routes.node[number].space != space:
        number = routes.node[number].parent
    return routes.node[number].space == space


@inlined
def _expand(rules: Rules, view: View, number: int) -> None:
    """Give a node a child for each neighbouring space that its route has not visited, and for boarding."""
    routes, node = view.routes, view.routes.node[number]
    came_from = routes.node[node.parent].space
    is_back_on_helipad = node.space == rules.helipad and came_from != p.HELICOPTER
    if is_back_on_helipad and may_board(rules, view, node.items & ~HEART, number > 0 and node.kind == WALK):
        _add_node(view, number, p.HELICOPTER, BOARD).steps += 1
    for index in range(rules.degree[node.space]):
        space = rules.neighbour[node.space, index]
        if space != came_from and not _has_visited(routes, number, space):
            _step_to(rules, view, number, space)


@kernel
def clear_routes(routes: Routes) -> None:
    """Erase the tree, whose length would tell the other players what is in its owner's hand."""
    for number in range(routes.node_count):
        node = routes.node[number]
        node.parent = node.space = node.kind = node.steps = node.visited = node.slabs = node.items = 0
    routes.length = routes.node_count = routes.most_steps = 0


@kernel
def generate_routes(rules: Rules, view: View, length: int) -> None:
    """Build the active pawn's tree of routes of up to `length` steps, in `view.routes`.

    The settings make sure that a View has room for it. A search may use a smaller record, which then gets
    only the shorter routes.
    """
    routes, root = view.routes, view.routes.node[0]
    clear_routes(routes)
    routes.length = length
    routes.node_count = 1
    root.space = view.space[view.active]
    root.visited = bit(root.space % _VISITED_BITS)
    root.items = view.snapshots[view.seat]
    _collect(rules, view, root)
    number = 0
    while number < routes.node_count and routes.node_count + p.MAX_NEIGHBOURS < len(routes.node):
        if routes.node[number].kind <= JUMP and routes.node[number].steps < length:
            _expand(rules, view, number)
        number += 1


@inlined
def required_steps(routes: Routes, length: int) -> int:
    """The steps that a move of `length` must take: all of them or, if no route is full, the most possible.

    A route that a bridge, ladder or cave cuts short counts as full. One that boards does not, so that nobody
    is forced aboard.
    """
    if routes.most_steps >= length:
        return length
    for number in range(routes.node_count):
        if routes.node[number].kind == UNSTABLE or routes.node[number].kind == CAVE_MOUTH:
            return length
    return routes.most_steps


@inlined
def can_end(node: Node, length: int, required: int) -> bool:
    """Whether a move of `length` can end at a node, given its `required_steps`."""
    is_cut_short = (node.kind > JUMP) & (node.steps <= length)  # `&` and `|` need no branch
    return is_cut_short | ((node.kind == WALK) & (node.steps == required))


@kernel
def write_route(routes: Routes, number: int, turn: s.Turn) -> None:
    """Write the spaces of the route to a node into the Turn, and erase the tree."""
    length, ancestor = 1, number
    while ancestor:
        length += 1
        ancestor = routes.node[ancestor].parent
    turn.route_length = length
    turn.route_index = 0
    for index in range(length - 1, -1, -1):
        turn.route[index] = routes.node[number].space
        number = routes.node[number].parent
    clear_routes(routes)
