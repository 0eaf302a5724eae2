"""Train the network by self-play: each generation plays some games, and then fits the network to them."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from islandsim.policies.forbidden_island.planner import player as planner
from islandsim.policies.forbidden_island.value import factors, selfplay
from islandsim.policies.forbidden_island.value.fitting import Pupil, fit
from islandsim.policies.forbidden_island.value.network import ONE_BITS, ROWS, SIGNS, WIDTH, Listing, Network
from islandsim.policies.training import Course
from islandsim.simulator.forbidden_island.cell import Cell
from islandsim.simulator.policy import Policy, new_minds, pack, unpack
from islandsim.simulator.records import Table
from islandsim.simulator.runner.cell import stream_key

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


class SelfPlay:
    """Planner plays, whichever policy the network is for. With a `teacher`, it starts from nothing."""

    def __init__(
        self, course: Course, cells_in: Callable[[int], Sequence[Cell]], teacher: Policy | None = None
    ) -> None:
        self.course, self.cells_in, self.teacher = course, cells_in, teacher
        self.pupil = _pupil(None if teacher else course.start, course.seed)
        self.player = Policy("planner", "", planner.choose)
        self.net: Network = self.player.weights_record.view(np.recarray)[0]

    def prepare(self) -> None:
        for compiled in (self.teacher or self.player, self.player, selfplay.play_games, fit):
            compiled.compiled()

    def _watch(self, cell: Cell, key: int, trust: float) -> Any:
        games, notebook = self.course.effort.games, selfplay.Notebook.blank()
        listings = np.empty(min(games * POSITIONS_PER_GAME, MOST_POSITIONS), Listing.dtype)
        table = cell.rules, cell.workbench(key), new_minds(cell.policies), cell.policies[0].compiled()
        selfplay.play_games(*table, self.net, notebook, listings, games, trust)
        return listings[: notebook.count]

    def _play(self, generation: int) -> Any:
        teacher = self.teacher if generation < TAUGHT_GENERATIONS else None
        cells = [replace(cell, policies=(teacher or self.player,)) for cell in self.cells_in(generation)]
        keys = [self.course.key(generation, number) for number in range(len(cells))]
        self.net.network[:] = _as_integers(self.pupil.weights)
        with ThreadPoolExecutor(self.course.workers) as pool:
            trusts = [TAUGHT_TRUST if teacher else TRUST] * len(cells)
            return np.concatenate(list(pool.map(self._watch, cells, keys, trusts)))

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

    def restore(self, progress: Mapping[str, Table]) -> None:
        for name in _KEPT:
            setattr(self.pupil, name, progress[name])
