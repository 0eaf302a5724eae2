"""Train the value network by self-play, with TD(lambda).

In each generation, planner plays some games with the current network, and some of their positions are kept as
samples. A sample's target is a blend of the network's estimates at the game's later samples, and of the
result. The optimizer then makes one pass over the samples, in shuffled batches.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numba import types

from islandsim.policies.forbidden_island.planner import policy as planner
from islandsim.policies.forbidden_island.value import features, network
from islandsim.policies.forbidden_island.value.context import stage_of, update_context
from islandsim.policies.forbidden_island.value.evaluate import Evaluator, add_board, add_hands
from islandsim.policies.forbidden_island.value.network import OUTPUT_ROW, WEIGHT_BITS, Network, Sample
from islandsim.policies.forbidden_island.value.optimizer import ONE_AXIS, OptimizerState, factor_links, fit
from islandsim.policies.learning.trainer import TrainingConfig
from islandsim.simulator.compiler.cache import ALL_SOURCES
from islandsim.simulator.compiler.jit import EntryPoint, inlined, kernel, type_of
from islandsim.simulator.compiler.records import Array, Record
from islandsim.simulator.core.cell import stream_key
from islandsim.simulator.core.policy import ARRAY_DTYPE, Choose, Policy, new_policy_states
from islandsim.simulator.core.streams import roll
from islandsim.simulator.forbidden_island import events as e
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cell import Cell
from islandsim.simulator.forbidden_island.chance import draw_card
from islandsim.simulator.forbidden_island.effects import make_move
from islandsim.simulator.forbidden_island.engine import ENGINE, Workspace, begin_game
from islandsim.simulator.forbidden_island.legality import awaits_draw, can_only_pass
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State
from islandsim.simulator.forbidden_island.turn import update_phase
from islandsim.simulator.runner.progress import Watcher, run_compiling

NETWORK_KEY, LARGE_TEAM_KEY = "network", "large_team_network"  # the keys of a policy's networks
_CHECKPOINT_PREFIXES = {NETWORK_KEY: "", LARGE_TEAM_KEY: "large_team_"}  # of the names of each one's arrays
FACTOR_KEYS = ("factors", "momentum", "variance")  # the fields of OptimizerState with a row for each factor
CHECKPOINT_KEYS = ("weights", *FACTOR_KEYS, "steps")  # the saved fields
INITIAL_BIAS, INITIAL_NOISE = 0.25, 0.01  # these make a new network's hidden units active and all different
MAX_WEIGHT = 8  # larger weights are clipped when the network is stored

SAMPLE_ONE_IN = 5  # how seldom `_play_game` samples the positions that it does not always sample
SAMPLES_PER_GAME = 48  # the room allowed for each game, which is more than a usual game fills
MAX_SAMPLES = 50_000  # the most that one cell gives in one generation
# This is 1 - lambda. A target is this share of the network's next estimate, and the rest is the next target.
BOOTSTRAP = 0.6
TEACHER_GENERATIONS, TEACHER_BOOTSTRAP = 6, 0.1  # a new network never wins, so a teacher plays at first

BATCH_SIZE = 4000
RATE_PER_STEP = 1 / 2000  # the peak learning rate is the hyperparameter `step` times this
WARM_UP_STEPS = 20  # the learning rate rises to its peak over this many steps
STEADY_SHARE = 1 / 3  # it starts to fall after this share of the generations
FINAL_RATE = 0.02  # it never falls below this share of its peak
RATE_SCALES = (0.5, 1, 1, 1)  # multiplies the learning rate, for each kind of factor in `optimizer`
WEIGHT_DECAYS = (0, 0, 0.3, 1)  # the weight decay for each kind of factor

_PLANNER = Policy("planner", "", planner.choose)


class Sampler(Record):
    """The scratch space for taking samples."""

    evaluator: Evaluator
    count: int  # how many samples have been taken


@kernel
def _take_sample(rules: Rules, state: State, net: Network, sampler: Sampler, samples: Any) -> None:
    """Append a position to the samples, if there is room, with the network's own estimate as its target."""
    if sampler.count == len(samples):
        return
    evaluator = sampler.evaluator
    sample = samples[sampler.count]
    sampler.count += 1
    sample.count = 0
    update_context(rules, state, evaluator.context, stage_of(rules, state))
    acc = network.empty_accumulator(net)
    add_board(acc, sample, rules, state, evaluator)  # with a Sample as the network, these two list features
    add_hands(acc, sample, rules, state, evaluator)
    for index in range(sample.count):
        acc = network.add(acc, net, sample.rows[index])
    sample.target = 1 / (1 + math.exp(-network.logit(net, acc) / network.LOGIT_SCALE))


@inlined
def _play_game(
    rules: Rules,
    workspace: Workspace,
    policy_states: Any,
    choose: Choose,
    net: Network,
    sampler: Sampler,
    samples: Any,
) -> None:
    """Play one game. Sample before each turn's first draw, and at random at its start and other draws.

    Sample too before a designer's own card is played, or one that is played at once is never seen in a hand.
    """
    state = workspace.state
    last_turn_begun = last_turn_drawn = 0
    sampler.evaluator.context.distances.land = 0  # the last game's distances do not hold
    while state.awaits != p.GAME_OVER:
        move = e.PASS if can_only_pass(rules, state) else choose(rules, state, policy_states[0])
        is_start = state.awaits == p.ACTIONS and state.turn_number != last_turn_begun
        is_draw = move == e.PASS and state.awaits != p.PEEKING
        is_picked = (is_start or is_draw) and roll(policy_states[0].rng, SAMPLE_ONE_IN) == 0
        is_own_card = e.kind_of(move) == e.PLAY and awaits_draw(state)
        if is_picked or is_own_card or (is_draw and state.turn_number != last_turn_drawn):
            _take_sample(rules, state, net, sampler, samples)
        if is_start:
            last_turn_begun = state.turn_number
        if is_draw:
            last_turn_drawn = state.turn_number
        if move == e.PASS:
            draw_card(rules, state, workspace.chance.treasure, workspace.chance.flood)
        else:
            make_move(rules, state, move)
        update_phase(rules, state)


def _play_games(
    rules: Rules,
    workspace: Workspace,
    policy_states: Any,
    choose: Choose,
    net: Network,
    sampler: Sampler,
    samples: Any,
    games: int,
    bootstrap: float,
) -> None:
    """Play `games` games, or until the samples are full, and give each sample its TD(lambda) target."""
    for number in range(games):
        start = sampler.count
        if start == len(samples):
            return
        begin_game(rules, workspace, policy_states, number)
        _play_game(rules, workspace, policy_states, choose, net, sampler, samples)
        target = 1.0 if workspace.state.outcome == p.WON else 0.0
        if sampler.count == len(samples):  # the game's end may be missing
            target = samples[sampler.count - 1].target
        for index in range(sampler.count - 1, start - 1, -1):
            estimate = samples[index].target
            samples[index].target = target
            target += bootstrap * (estimate - target)


_SAMPLING_TYPES = type_of(Network), type_of(Sampler), type_of(Sample)[::1], types.int64, types.float64
_SIGNATURE = types.none(*ENGINE.loop_types, ENGINE.policy_type, *_SAMPLING_TYPES)
play_games = EntryPoint(_play_games, _SIGNATURE, sources=ALL_SOURCES)


def _network_key(cell: Cell) -> str:
    return LARGE_TEAM_KEY if cell.players >= network.LARGE_TEAM else NETWORK_KEY


def _collect_samples(cell: Cell, key: int, learner: Policy, games: int, bootstrap: float) -> Any:
    """Samples from games of the cell's policy, with targets from the network of `learner`."""
    net = learner.weights_record[_network_key(cell)].reshape(-1).view(Network.dtype).view(np.recarray)[0]
    sampler = Sampler.blank()
    samples = np.empty(min(games * SAMPLES_PER_GAME, MAX_SAMPLES), Sample.dtype)
    policy_states = new_policy_states(cell.policies)
    choose = cell.policies[0].compiled()
    play_games(
        cell.rules, cell.new_workspace(key), policy_states, choose, net, sampler, samples, games, bootstrap
    )
    return samples[: sampler.count]


def _quantized(weights: Array) -> bytes:
    """Floating-point weights as the fixed-point network that policies play with."""
    matrix = np.round(np.clip(weights, -MAX_WEIGHT, MAX_WEIGHT) * (1 << WEIGHT_BITS)).astype(ARRAY_DTYPE)
    matrix[OUTPUT_ROW] = weights[OUTPUT_ROW]
    return matrix.tobytes()


def _new_optimizer(start: Array | None, seed: int, frozen_rows: int) -> OptimizerState:
    """The optimizer's state before its first step, with the network `start`, or else a random one."""
    optimizer = OptimizerState.blank()
    rows, factors, kinds = factor_links()
    optimizer.rate_scale[:] = np.take(RATE_SCALES, kinds)
    optimizer.rate_scale[factors[rows < frozen_rows]] = 0
    optimizer.weight_decay[:] = np.take(WEIGHT_DECAYS, kinds)
    if start is not None:
        optimizer.initial[:] = start / (1 << WEIGHT_BITS)
    else:
        rng = np.random.default_rng(stream_key("network", seed))
        optimizer.factors[:] = rng.normal(0, INITIAL_NOISE, optimizer.factors.shape)
        optimizer.factors[factors[rows >= features.PRINTED_ROWS]] = 0  # these add to what the others say
        optimizer.factors[kinds > ONE_AXIS] = 0  # only the most widely shared factors start with noise
        optimizer.initial[features.BIAS[0]] = INITIAL_BIAS
    optimizer.initial[OUTPUT_ROW] = np.resize([1, -1], network.HIDDEN_UNITS)  # the signs alternate
    optimizer.weights[:] = optimizer.initial
    return optimizer


def _restore(optimizer: OptimizerState, saved: Mapping[str, Array]) -> None:
    """Fill an optimizer's state from a checkpoint's arrays, which earlier releases made smaller."""
    optimizer.steps = int(saved["steps"])
    rows, factors, _ = factor_links()
    shape = saved["weights"].shape
    if shape not in (*network.EARLIER_SHAPES, optimizer.weights.shape):
        raise ValueError
    saved_rows, units = shape
    optimizer.weights[:saved_rows, :units] = saved["weights"]
    for name in FACTOR_KEYS:
        getattr(optimizer, name)[: factors[rows < saved_rows].max() + 1, :units] = saved[name]


class SelfPlay:
    """The learner that trains a value network. Planner plays the games, even if the network is for master.

    Each of the policy's two networks learns from the cells that it plays in. One that has none is left alone.

    Parameters
    ----------
    config : TrainingConfig
        The policy whose network is trained, and how.
    cells_in : callable
        Takes the number of a generation, and returns the cells that it plays. Each needs the same networks.
    teacher : Policy, optional
        If given, training starts from a random network, and this policy plays the first few generations.
    frozen_rows : int, default 0
        How many of the network's first rows are left as they are.
    """

    def __init__(
        self,
        config: TrainingConfig,
        cells_in: Callable[[int], Sequence[Cell]],
        teacher: Policy | None = None,
        frozen_rows: int = 0,
    ) -> None:
        self.config = config
        self.cells_in = cells_in
        self.teacher = teacher
        starts = {key: config.start.weights_record[key][0] for key in sorted(map(_network_key, cells_in(0)))}
        self.optimizers = {
            key: _new_optimizer(None if teacher else start, config.seed, frozen_rows)
            for key, start in starts.items()
        }

    def prepare(self, watcher: Watcher) -> None:
        """Compile everything that training calls."""
        entries = self.teacher or _PLANNER, _PLANNER, play_games, fit
        run_compiling(lambda: [entry.compiled() for entry in entries], watcher)

    def _networks(self) -> dict[str, bytes]:
        return {key: _quantized(optimizer.weights) for key, optimizer in self.optimizers.items()}

    def _play(self, generation: int) -> dict[str, Any]:
        """Play a generation's games, and return each network's samples, by its key."""
        teacher = self.teacher if generation < TEACHER_GENERATIONS else None
        cells = self.cells_in(generation)
        keys = list(map(_network_key, cells))
        learner = _PLANNER.with_weights(self._networks())
        cells = [replace(cell, policies=(teacher or learner,)) for cell in cells]
        shared = learner, self.config.hyperparameters.games, TEACHER_BOOTSTRAP if teacher else BOOTSTRAP
        calls = [(cell, self.config.key(generation, number), *shared) for number, cell in enumerate(cells)]
        played = list(zip(keys, self.config.backend.map(_collect_samples, calls), strict=True))
        return {key: np.concatenate([samples for own, samples in played if own == key]) for key in set(keys)}

    def _fit(self, optimizer: OptimizerState, samples: Any, generation: int) -> None:
        rows, factors, _ = factor_links()
        peak_rate = self.config.hyperparameters.step * RATE_PER_STEP
        cool_down = (1 - generation / self.config.hyperparameters.generations) / (1 - STEADY_SHARE)
        order = np.random.default_rng(self.config.key(generation, "order")).permutation(len(samples))
        for batch in np.array_split(order, max(1, len(order) // BATCH_SIZE)):
            share = max(FINAL_RATE, min(1, cool_down, optimizer.steps / WARM_UP_STEPS))
            fit(optimizer, samples, batch, rows, factors, peak_rate * share)

    def learn(self, generation: int) -> None:
        """Play one generation, and fit the networks to its samples."""
        for key, samples in self._play(generation).items():
            self._fit(self.optimizers[key], samples, generation)

    def policy(self) -> Policy:
        """The starting policy, with the networks as trained so far."""
        return self.config.start.with_weights({**self.config.start.weights, **self._networks()})

    def checkpoint_arrays(self) -> dict[str, Array]:
        """Copies of the arrays that a checkpoint stores."""
        return {
            _CHECKPOINT_PREFIXES[key] + name: np.array(getattr(optimizer, name))
            for key, optimizer in self.optimizers.items()
            for name in CHECKPOINT_KEYS
        }

    def restore(self, progress: Mapping[str, Array], generations: int) -> None:
        """Go on from the arrays that `checkpoint_arrays` returned."""
        for key, optimizer in self.optimizers.items():
            _restore(
                optimizer, {name: progress[_CHECKPOINT_PREFIXES[key] + name] for name in CHECKPOINT_KEYS}
            )
