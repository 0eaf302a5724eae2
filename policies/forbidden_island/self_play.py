"""Play games, and note some of their positions with the chance of winning that each should be given.

That target is TD(lambda)'s: the network's own later estimates, blended with the result.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numba import types

from islandsim.policies.forbidden_island.planner import policy as planner
from islandsim.policies.forbidden_island.value import optimizer
from islandsim.policies.forbidden_island.value.evaluate import Sight, add_ground, add_team
from islandsim.policies.forbidden_island.value.network import (
    LOGIT,
    ONE_BITS,
    ROWS,
    SIGNS,
    WIDTH,
    Listing,
    Network,
    add,
    nothing,
    worth,
)
from islandsim.policies.forbidden_island.value.optimizer import Pupil, fit
from islandsim.policies.forbidden_island.value.outlook import look_out, moment_of
from islandsim.policies.learning.trainer import Course
from islandsim.simulator.compiler.cache import ALL_SOURCES
from islandsim.simulator.compiler.jit import Entry, inlined, kernel, type_of
from islandsim.simulator.compiler.records import Record, Table
from islandsim.simulator.core.cell import stream_key
from islandsim.simulator.core.policy import Choose, Policy, new_minds, pack, unpack
from islandsim.simulator.core.streams import roll
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cell import Cell
from islandsim.simulator.forbidden_island.chance import draw_card
from islandsim.simulator.forbidden_island.effects import make_move
from islandsim.simulator.forbidden_island.engine import ENGINE, Workbench, begin_game
from islandsim.simulator.forbidden_island.movegen import can_only_pass
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import settle
from islandsim.simulator.runner.progress import Watcher, compile_first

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

TABLE = "network"  # its name among a policy's weights
FIRST_LANE, FIRST_SPREAD = 0.25, 0.01  # a new network's lanes start where they are active, and all differ
LARGEST_WEIGHT = 8
BATCH = 4000
POSITIONS_PER_GAME = 48  # room for more than a usual game has noted
MOST_POSITIONS = 50_000  # from a cell in a generation
RATE_PER_STEP = 1 / 2000  # the learning rate is --step times this
STEADY_SHARE, LAST_RATE, WARM_UP_STEPS = 1 / 3, 0.02, 20  # the rate rises, holds, and then falls in a line
PACE = (0.5, 1, 1, 1)  # by the kind of factor, as is the weight decay
DECAY = (0, 0, 0.3, 1)
TRUST = 0.6  # in the network's next estimate, against what came after
TAUGHT_GENERATIONS, TAUGHT_TRUST = 6, 0.1  # a new network first watches a teacher, or it would never win
_PLANNER = Policy("planner", "", planner.choose)
_KEPT = ("weights", "factors", "momentum", "variance", "steps")


def _as_integers(weights: Table) -> Table:
    table = np.round(np.clip(weights, -LARGEST_WEIGHT, LARGEST_WEIGHT) * (1 << ONE_BITS)).astype(np.int16)
    table[SIGNS] = weights[SIGNS]
    return table


def _pupil(start: Policy | None, seed: int) -> Pupil:
    pupil, kinds = Pupil.blank(), optimizer.links()[2]
    pupil.pace[:], pupil.decay[:] = np.take(PACE, kinds), np.take(DECAY, kinds)
    if start:
        pupil.start[:] = unpack(str(start.weights[TABLE]), ROWS * WIDTH).reshape(ROWS, WIDTH) / (
            1 << ONE_BITS
        )
    else:
        noise = np.random.default_rng(stream_key("network", seed))
        pupil.factors[:] = (
            noise.normal(0, FIRST_SPREAD, pupil.factors.shape) * (kinds <= optimizer.SINGLE)[:, None]
        )
        pupil.start[0] = FIRST_LANE
    pupil.start[SIGNS] = np.resize([1, -1], WIDTH)
    pupil.weights[:] = pupil.start
    return pupil


def _watch(cell: Cell, key: int, learner: Policy, games: int, trust: float) -> Any:
    """The positions of some games, each with the chance of winning that the learner should give it."""
    net, notebook = learner.weights_record.view(np.recarray)[0], Notebook.blank()
    listings = np.empty(min(games * POSITIONS_PER_GAME, MOST_POSITIONS), Listing.dtype)
    table = cell.rules, cell.workbench(key), new_minds(cell.policies), cell.policies[0].compiled()
    play_games(*table, net, notebook, listings, games, trust)
    return listings[: notebook.count]


class SelfPlay:
    """Planner plays, whichever policy the network is for. With a `teacher`, it starts from nothing."""

    def __init__(
        self, course: Course, cells_in: Callable[[int], Sequence[Cell]], teacher: Policy | None = None
    ) -> None:
        self.course, self.cells_in, self.teacher = course, cells_in, teacher
        self.pupil = _pupil(None if teacher else course.start, course.seed)

    def prepare(self, watcher: Watcher) -> None:
        player = self.teacher or _PLANNER
        entries = player, _PLANNER, play_games, fit
        compile_first(lambda: [entry.compiled() for entry in entries], watcher)

    def _play(self, generation: int) -> Any:
        teacher = self.teacher if generation < TAUGHT_GENERATIONS else None
        learner = _PLANNER.with_weights({TABLE: pack(_as_integers(self.pupil.weights))})
        cells = [replace(cell, policies=(teacher or learner,)) for cell in self.cells_in(generation)]
        how = learner, self.course.effort.games, TAUGHT_TRUST if teacher else TRUST
        calls = [(cell, self.course.key(generation, number), *how) for number, cell in enumerate(cells)]
        return np.concatenate(self.course.crew.map(_watch, calls))

    def learn(self, generation: int) -> None:
        listings, effort = self._play(generation), self.course.effort
        left = (1 - generation / effort.generations) / (1 - STEADY_SHARE)
        order = np.random.default_rng(self.course.key(generation, "order")).permutation(len(listings))
        for batch in np.array_split(order, max(1, len(order) // BATCH)):
            share = max(LAST_RATE, min(1, left, self.pupil.steps / WARM_UP_STEPS))
            fit(self.pupil, listings, batch, *optimizer.links()[:2], effort.step * RATE_PER_STEP * share)

    def policy(self) -> Policy:
        start = self.course.start
        return start.with_weights({**start.weights, TABLE: pack(_as_integers(self.pupil.weights))})

    def progress(self) -> dict[str, Table]:
        return {name: np.array(getattr(self.pupil, name)) for name in _KEPT}

    def restore(self, progress: Mapping[str, Table], generations: int) -> None:
        for name in _KEPT:
            setattr(self.pupil, name, progress[name])
