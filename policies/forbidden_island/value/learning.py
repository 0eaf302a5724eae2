"""Train the network by self-play: each generation plays some games, and then fits the network to them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from islandsim.policies.forbidden_island.planner import player as planner
from islandsim.policies.forbidden_island.value import factors, selfplay
from islandsim.policies.forbidden_island.value.fitting import Pupil, fit
from islandsim.policies.forbidden_island.value.network import ONE_BITS, ROWS, SIGNS, WIDTH, Listing
from islandsim.policies.training import Course
from islandsim.simulator.forbidden_island.cell import Cell
from islandsim.simulator.policy import Policy, new_minds, pack, unpack
from islandsim.simulator.records import Table
from islandsim.simulator.runner.cell import stream_key
from islandsim.simulator.runner.waiting import Watcher, compile_first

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
    pupil, kinds = Pupil.blank(), factors.links()[2]
    pupil.pace[:], pupil.decay[:] = np.take(PACE, kinds), np.take(DECAY, kinds)
    if start:
        pupil.start[:] = unpack(str(start.weights[TABLE]), ROWS * WIDTH).reshape(ROWS, WIDTH) / (
            1 << ONE_BITS
        )
    else:
        noise = np.random.default_rng(stream_key("network", seed))
        pupil.factors[:] = (
            noise.normal(0, FIRST_SPREAD, pupil.factors.shape) * (kinds <= factors.SINGLE)[:, None]
        )
        pupil.start[0] = FIRST_LANE
    pupil.start[SIGNS] = np.resize([1, -1], WIDTH)
    pupil.weights[:] = pupil.start
    return pupil


def _watch(cell: Cell, key: int, learner: Policy, games: int, trust: float) -> Any:
    """The positions of some games, each with the chance of winning that the learner should give it."""
    net, notebook = learner.weights_record.view(np.recarray)[0], selfplay.Notebook.blank()
    listings = np.empty(min(games * POSITIONS_PER_GAME, MOST_POSITIONS), Listing.dtype)
    table = cell.rules, cell.workbench(key), new_minds(cell.policies), cell.policies[0].compiled()
    selfplay.play_games(*table, net, notebook, listings, games, trust)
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
        entries = player, _PLANNER, selfplay.play_games, fit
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
            fit(self.pupil, listings, batch, *factors.links()[:2], effort.step * RATE_PER_STEP * share)

    def policy(self) -> Policy:
        start = self.course.start
        return start.with_weights({**start.weights, TABLE: pack(_as_integers(self.pupil.weights))})

    def progress(self) -> dict[str, Table]:
        return {name: np.array(getattr(self.pupil, name)) for name in _KEPT}

    def restore(self, progress: Mapping[str, Table], generations: int) -> None:
        for name in _KEPT:
            setattr(self.pupil, name, progress[name])
