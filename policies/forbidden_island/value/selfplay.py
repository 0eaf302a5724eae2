"""Play games, and note some of their positions with the chance of winning that each should be given.

That target is TD(lambda)'s: the network's own later estimates, blended with the result.
"""

import math
from typing import Any

from numba import types

from islandsim.policies.forbidden_island.value.appraisal import Sight, add_ground, add_team
from islandsim.policies.forbidden_island.value.network import LOGIT, Listing, Network, add, nothing, worth
from islandsim.policies.forbidden_island.value.outlook import look_out, moment_of
from islandsim.simulator.cache import ALL_SOURCES
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.chance import draw_card
from islandsim.simulator.forbidden_island.effects import make_move
from islandsim.simulator.forbidden_island.engine import ENGINE, Workbench, begin_game
from islandsim.simulator.forbidden_island.flow import settle
from islandsim.simulator.forbidden_island.legal import can_only_pass
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import Entry, inlined, kernel, type_of
from islandsim.simulator.policy import Choose
from islandsim.simulator.records import Record
from islandsim.simulator.streams import roll

RARITY = 5  # one in so many of the lesser moments is noted


class Notebook(Record):
    sight: Sight
    count: int  # of the listings


@kernel
def _note(rules: Rules, state: State, net: Network, notebook: Notebook, listings: Any) -> None:
    """List a position's features, with the network's present estimate as the target."""
    if notebook.count == len(listings):
        return
    sight, listing = notebook.sight, listings[notebook.count]
    notebook.count, listing.count = notebook.count + 1, 0
    look_out(rules, state, sight.outlook, moment_of(rules, state))
    total = add_team(add_ground(nothing(net), listing, rules, state, sight), listing, rules, state, sight)
    for index in range(listing.count):
        total = add(total, net, listing.rows[index])
    listing.target = 1 / (1 + math.exp(-worth(net, total) / LOGIT))


@inlined
def _play_game(
    rules: Rules, bench: Workbench, minds: Any, ask: Choose, net: Network, notebook: Notebook, listings: Any
) -> None:
    """The end of the actions is always noted; the other draws, and the start of a turn, sometimes."""
    state, turn_drawn, turn_begun = bench.state, 0, 0
    notebook.sight.outlook.chart.land = 0
    while state.awaits != p.NOTHING:
        move = e.PASS if can_only_pass(state) else ask(rules, state, minds[0])
        is_start = state.awaits == p.ACTIONS and state.turn_number != turn_begun
        is_sampled = (is_start or move == e.PASS) and roll(minds[0].luck, RARITY) == 0
        if is_sampled or (move == e.PASS and state.turn_number != turn_drawn):
            _note(rules, state, net, notebook, listings)
        turn_begun = state.turn_number if is_start else turn_begun
        if move == e.PASS:
            turn_drawn = state.turn_number
            draw_card(rules, state, bench.chance.treasure, bench.chance.flood)
        else:
            make_move(rules, state, move)
        settle(rules, state)


def _play_games(
    rules: Rules,
    bench: Workbench,
    minds: Any,
    ask: Choose,
    net: Network,
    notebook: Notebook,
    listings: Any,
    games: int,
    trust: float,
) -> None:
    """Play from game 0 until so many are done or the listings are full. `trust` is 1 - lambda."""
    for number in range(games):
        start = notebook.count
        if start == len(listings):
            return
        begin_game(rules, bench, minds, number)
        _play_game(rules, bench, minds, ask, net, notebook, listings)
        later = 1.0 if bench.state.outcome == p.WON else 0.0
        if notebook.count == len(listings):  # the game's end may be missing
            later = listings[notebook.count - 1].target
        for index in range(notebook.count - 1, start - 1, -1):
            estimate, listings[index].target = listings[index].target, later
            later += trust * (estimate - later)


_NOTES = type_of(Network), type_of(Notebook), type_of(Listing)[::1]
play_games = Entry(
    _play_games,
    types.none(*ENGINE.table_types, ENGINE.policy_type, *_NOTES, types.int64, types.float64),
    sources=ALL_SOURCES,
)
