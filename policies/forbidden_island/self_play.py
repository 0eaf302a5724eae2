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
from islandsim.policies.forbidden_island.value.evaluate import Evaluator, add_ground, add_team
from islandsim.policies.forbidden_island.value.network import (
    LOGIT,
    ONE_BITS,
    SIGNS,
    WIDTH,
    Network,
    Sample,
    add,
    nothing,
    worth,
)
from islandsim.policies.forbidden_island.value.optimizer import OptimizerState, fit
from islandsim.policies.forbidden_island.value.outlook import look_out, moment_of
from islandsim.policies.learning.trainer import TrainingConfig
from islandsim.simulator.compiler.cache import ALL_SOURCES
from islandsim.simulator.compiler.jit import EntryPoint, inlined, kernel, type_of
from islandsim.simulator.compiler.records import Array, Record
from islandsim.simulator.core.cell import stream_key
from islandsim.simulator.core.policy import TABLE_DTYPE, Choose, Policy, new_policy_states
from islandsim.simulator.core.streams import roll
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cell import Cell
from islandsim.simulator.forbidden_island.chance import draw_card
from islandsim.simulator.forbidden_island.effects import make_move
from islandsim.simulator.forbidden_island.engine import ENGINE, Workspace, begin_game
from islandsim.simulator.forbidden_island.movegen import can_only_pass
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import update_phase
from islandsim.simulator.runner.progress import Watcher, compile_first

RARITY = 5  # one in so many of the lesser moments is noted


class SampleBuffer(Record):
    evaluator: Evaluator
    count: int  # of the listings


@kernel
def _note(rules: Rules, state: State, net: Network, buffer: SampleBuffer, samples: Any) -> None:
    """List a position's features, with the network's present estimate as the target."""
    if buffer.count == len(samples):
        return
    evaluator, sample = buffer.evaluator, samples[buffer.count]
    buffer.count, sample.count = buffer.count + 1, 0
    look_out(rules, state, evaluator.outlook, moment_of(rules, state))
    total = add_team(
        add_ground(nothing(net), sample, rules, state, evaluator), sample, rules, state, evaluator
    )
    for index in range(sample.count):
        total = add(total, net, sample.rows[index])
    sample.target = 1 / (1 + math.exp(-worth(net, total) / LOGIT))


@inlined
def _play_game(
    rules: Rules,
    workspace: Workspace,
    policy_states: Any,
    ask: Choose,
    net: Network,
    buffer: SampleBuffer,
    samples: Any,
) -> None:
    """The end of the actions is always noted; the other draws, and the start of a turn, sometimes."""
    state, turn_drawn, turn_begun = workspace.state, 0, 0
    buffer.evaluator.outlook.distances.land = 0
    while state.awaits != p.NOTHING:
        move = e.PASS if can_only_pass(state) else ask(rules, state, policy_states[0])
        is_start = state.awaits == p.ACTIONS and state.turn_number != turn_begun
        is_sampled = (is_start or move == e.PASS) and roll(policy_states[0].rng, RARITY) == 0
        if is_sampled or (move == e.PASS and state.turn_number != turn_drawn):
            _note(rules, state, net, buffer, samples)
        turn_begun = state.turn_number if is_start else turn_begun
        if move == e.PASS:
            turn_drawn = state.turn_number
            draw_card(rules, state, workspace.chance.treasure, workspace.chance.flood)
        else:
            make_move(rules, state, move)
        update_phase(rules, state)


def _play_games(
    rules: Rules,
    workspace: Workspace,
    policy_states: Any,
    ask: Choose,
    net: Network,
    buffer: SampleBuffer,
    samples: Any,
    games: int,
    trust: float,
) -> None:
    """Play from game 0 until so many are done or the listings are full. `trust` is 1 - lambda."""
    for number in range(games):
        start = buffer.count
        if start == len(samples):
            return
        begin_game(rules, workspace, policy_states, number)
        _play_game(rules, workspace, policy_states, ask, net, buffer, samples)
        later = 1.0 if workspace.state.outcome == p.WON else 0.0
        if buffer.count == len(samples):  # the game's end may be missing
            later = samples[buffer.count - 1].target
        for index in range(buffer.count - 1, start - 1, -1):
            estimate, samples[index].target = samples[index].target, later
            later += trust * (estimate - later)


_NOTES = type_of(Network), type_of(SampleBuffer), type_of(Sample)[::1]
play_games = EntryPoint(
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


def _as_table(weights: Array) -> bytes:
    table = np.round(np.clip(weights, -LARGEST_WEIGHT, LARGEST_WEIGHT) * (1 << ONE_BITS)).astype(TABLE_DTYPE)
    table[SIGNS] = weights[SIGNS]
    return table.tobytes()


def _new_optimizer_state(start: Policy | None, seed: int) -> OptimizerState:
    optimizer_state, kinds = OptimizerState.blank(), optimizer.links()[2]
    optimizer_state.pace[:], optimizer_state.decay[:] = np.take(PACE, kinds), np.take(DECAY, kinds)
    if start:
        optimizer_state.start[:] = start.weights_record[TABLE][0] / (1 << ONE_BITS)
    else:
        noise = np.random.default_rng(stream_key("network", seed))
        optimizer_state.factors[:] = (
            noise.normal(0, FIRST_SPREAD, optimizer_state.factors.shape)
            * (kinds <= optimizer.SINGLE)[:, None]
        )
        optimizer_state.start[0] = FIRST_LANE
    optimizer_state.start[SIGNS] = np.resize([1, -1], WIDTH)
    optimizer_state.weights[:] = optimizer_state.start
    return optimizer_state


def _watch(cell: Cell, key: int, learner: Policy, games: int, trust: float) -> Any:
    """The positions of some games, each with the chance of winning that the learner should give it."""
    net, buffer = learner.weights_record.view(np.recarray)[0], SampleBuffer.blank()
    samples = np.empty(min(games * POSITIONS_PER_GAME, MOST_POSITIONS), Sample.dtype)
    table = cell.rules, cell.new_workspace(key), new_policy_states(cell.policies), cell.policies[0].compiled()
    play_games(*table, net, buffer, samples, games, trust)
    return samples[: buffer.count]


class SelfPlay:
    """Planner plays, whichever policy the network is for. With a `teacher`, it starts from nothing."""

    def __init__(
        self, config: TrainingConfig, cells_in: Callable[[int], Sequence[Cell]], teacher: Policy | None = None
    ) -> None:
        self.config, self.cells_in, self.teacher = config, cells_in, teacher
        self.optimizer_state = _new_optimizer_state(None if teacher else config.start, config.seed)

    def prepare(self, watcher: Watcher) -> None:
        player = self.teacher or _PLANNER
        entries = player, _PLANNER, play_games, fit
        compile_first(lambda: [entry.compiled() for entry in entries], watcher)

    def _play(self, generation: int) -> Any:
        teacher = self.teacher if generation < TAUGHT_GENERATIONS else None
        learner = _PLANNER.with_weights({TABLE: _as_table(self.optimizer_state.weights)})
        cells = [replace(cell, policies=(teacher or learner,)) for cell in self.cells_in(generation)]
        how = learner, self.config.hyperparameters.games, TAUGHT_TRUST if teacher else TRUST
        calls = [(cell, self.config.key(generation, number), *how) for number, cell in enumerate(cells)]
        return np.concatenate(self.config.backend.map(_watch, calls))

    def learn(self, generation: int) -> None:
        samples, hyperparameters = self._play(generation), self.config.hyperparameters
        left = (1 - generation / hyperparameters.generations) / (1 - STEADY_SHARE)
        order = np.random.default_rng(self.config.key(generation, "order")).permutation(len(samples))
        for batch in np.array_split(order, max(1, len(order) // BATCH)):
            share = max(LAST_RATE, min(1, left, self.optimizer_state.steps / WARM_UP_STEPS))
            fit(
                self.optimizer_state,
                samples,
                batch,
                *optimizer.links()[:2],
                hyperparameters.step * RATE_PER_STEP * share,
            )

    def policy(self) -> Policy:
        start = self.config.start
        return start.with_weights({**start.weights, TABLE: _as_table(self.optimizer_state.weights)})

    def progress(self) -> dict[str, Array]:
        return {name: np.array(getattr(self.optimizer_state, name)) for name in _KEPT}

    def restore(self, progress: Mapping[str, Array], generations: int) -> None:
        for name in _KEPT:
            setattr(self.optimizer_state, name, progress[name])
