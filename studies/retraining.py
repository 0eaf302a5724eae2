"""A policy that fails to adapt looks like a harder game. Say when that may be so, and retune it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from islandsim.games.spec import GameSpec, learner_for
from islandsim.policies.learning import trainer
from islandsim.policies.learning.trainer import (
    NETWORK_DEFAULTS,
    Hyperparameters,
    TrainingConfig,
    default_hyperparameters,
)
from islandsim.reports.text import joined
from islandsim.simulator.config.names import listed
from islandsim.simulator.config.settings import GameSettings, RuleSet, value_text
from islandsim.simulator.core.cell import Cell
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.runner.backends.base import Backend
from islandsim.simulator.runner.paired import PairedGames
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.targets import FixedGames

# `games` is shared among the cells, and for weights it is divided by the policy's slowness.
RETUNING = Hyperparameters(generations=30, population=16, games=1500, step=0.15)
NETWORK_RETUNING = Hyperparameters(generations=40, population=1, games=2000, step=0.05)
PRESET = "the preset"
TRIAL_GAMES = 60_000  # on which the new weights must beat the old


def _seating(cells: Sequence[Cell], old: Policy, new: Policy) -> list[Cell]:
    """The cells that seat a policy, with new weights in its seats, and those first."""
    mine = [cell for cell in cells if any(one.name == old.name for one in cell.policies)]
    orders = [sorted(cell.policies, key=lambda one: one.name != old.name) for cell in mine]
    return [_reweighted(cell.with_policies(order), new) for cell, order in zip(mine, orders, strict=True)]


def _reweighted(cell: Cell, new: Policy) -> Cell:
    return cell.with_policies(
        [one.with_weights(new.weights) if one.name == new.name else one for one in cell.policies]
    )


def _retuned(game: GameSpec, cells: Sequence[Cell], policy: Policy, seed: int, backend: Backend) -> Policy:
    cells_for = partial(_seating, cells, policy)
    count, is_network = len(cells_for(policy)), default_hyperparameters(policy) is NETWORK_DEFAULTS
    hyperparameters = NETWORK_RETUNING if is_network else RETUNING
    hyperparameters = replace(
        hyperparameters,
        games=max(1, hyperparameters.games // count // (1 if is_network else policy.slowness)),
    )
    config = TrainingConfig(policy, hyperparameters, seed, backend)
    learner = learner_for(game, config, cells_for)
    if trainer.train(learner, Watcher()) < hyperparameters.generations:
        raise KeyboardInterrupt
    trial = PairedGames.of([cells_for(policy), cells_for(new := learner.policy())], "retrain", seed)
    backend.run_step(trial.jobs, FixedGames(max(1, TRIAL_GAMES // count // policy.slowness)))
    subject = trial.entrants[0][0][1]
    return new if trial.difference((1, subject), (0, subject)).value > 0 else policy


def retrained(
    game: GameSpec, cells: Sequence[Cell], seed: int, backend: Backend, watcher: Watcher
) -> Sequence[Cell]:
    """Each policy in turn. It keeps its old weights unless the new ones win more on fresh deals."""
    backend.prepare(cells, watcher)
    for policy in {one.name: one for cell in cells for one in cell.policies if one.weights}.values():
        new = _retuned(game, cells, policy, seed, backend)
        cells = [_reweighted(cell, new) for cell in cells]
    return cells


def _as_list(value: Any) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else [str(value)]


def _unfamiliar(game: GameSpec, policy: Policy, rule_set: RuleSet[GameSettings]) -> list[str]:
    """The settings that differ from the nearest rules that it was trained under, or else PRESET."""
    presets = [name for name in _as_list(policy.training.get("rules")) if name in game.settings.presets]
    now, found = {key: value_text(value) for key, value in rule_set.settings.flat().items()}, []
    for preset, changes in zip(
        presets, _as_list(policy.training.get("changes", "")) * len(presets), strict=False
    ):
        then = {key: value_text(value) for key, value in game.rule_set(preset, None).settings.flat().items()}
        then |= {key: value for key, _, value in (change.partition("=") for change in changes.split(";"))}
        found.append([key for key, value in now.items() if then.get(key) != value])
    keys, standard = min(found, key=len, default=[]), game.rule_set(rule_set.preset, None).settings.flat()
    changed = [key for key in keys if key not in standard or value_text(standard[key]) != now[key]]
    return changed + [PRESET] * (len(changed) < len(keys))


def training_note(
    game: GameSpec, policies: Sequence[Policy], rule_sets: Sequence[RuleSet[GameSettings]], *, retrained: bool
) -> str:
    strange = {
        policy.name: [key for book in rule_sets for key in _unfamiliar(game, policy, book)]
        for policy in policies
    }
    keys = list(dict.fromkeys(key for found in strange.values() for key in found))
    keys.sort(key=PRESET.__eq__)
    if not keys:
        return ""
    names = joined([name for name in strange if strange[name]])
    if keys == [PRESET] and not retrained:
        return f"The weights of {names} were trained under the other preset."
    differences = listed([key for key in keys if key != PRESET]) + " and " * (
        len(keys) > 1 and PRESET in keys
    )
    note = f"These rules differ in {differences}{PRESET * (PRESET in keys)} from those that trained {names}."
    if retrained:
        return f"{note} The weights were briefly retuned, for each rule set or for the finalists."
    met = {key for policy in policies for key in _as_list(policy.training.get("varied", []))} & set(keys)
    varied = f" Part of that training did vary {listed(sorted(met))}." if met else ""
    return f"{note}{varied} A failure to adapt looks like a harder game; --retrain checks that."
