"""Describe a simulation as a manifest, rebuild it from one, and check that the two still agree."""

import hashlib
from dataclasses import replace
from pathlib import Path

from islandsim import __version__
from islandsim.games.grid import LISTS, Grid
from islandsim.games.spec import EarlierRules, GameSpec, get_game
from islandsim.policies.catalogue import split_skill
from islandsim.policies.weights import decode_weights, encode_weights
from islandsim.runs.simulation import Simulation, SimulationRequest, new_simulation
from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.names import match
from islandsim.simulator.config.settings import GameSettings, RuleSet
from islandsim.simulator.core.cell import Cell, stream_key
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.errors import InputError, PolicyError
from islandsim.simulator.runner.storage.manifest import Manifest, SavedPolicy, SavedRules

FINGERPRINT_GAMES = 48  # divided by the policies' slowness
FEWEST_FINGERPRINT_GAMES = 3
FINGERPRINT_LENGTH = 16
POLICY_LISTS = {"policy", "lineup"}


def _fingerprint(cell: Cell) -> str:
    """A hash of how a few games go, which changes if the code of the rules or of a policy does."""
    slowness = max(policy.slowness for policy in cell.policies)
    games = max(FEWEST_FINGERPRINT_GAMES, FINGERPRINT_GAMES // slowness)
    try:
        rows = cell.play(stream_key("fingerprint"), 0, games)
    except PolicyError:
        return ""  # the run itself will show the failure, in a game that can be replayed
    played = rows["turns"].tolist(), [round(float(rate), 6) for rate in cell.win_rates(cell.tally(rows))]
    return hashlib.sha256(repr(played).encode()).hexdigest()[:FINGERPRINT_LENGTH]


def _saved_name(policy: Policy, text: str) -> str:
    """How a manifest names the policy that was typed as `text`: with the typed skill, or else a player's."""
    skill = text.removeprefix(split_skill(text)[0])
    return policy.name + skill if skill else policy.label


def manifest_of(simulation: Simulation) -> Manifest:
    """The manifest to save a simulation with. This plays a few games, so its cells must be compiled."""
    request, rule_set = simulation.request, simulation.rule_set
    grid = request.grid.given()
    for name in grid.keys() & POLICY_LISTS:  # a policy is saved under its name, and not its path
        found = zip(
            request.grid.find_policies(simulation.game.catalogue, grid[name]), grid[name], strict=True
        )
        grid[name] = [_saved_name(policy, text) for policy, text in found]
    policies: dict[str, SavedPolicy] = {}
    for cell in simulation.cells:
        for policy in cell.policies:
            if policy.name not in policies:
                policies[policy.name] = SavedPolicy(
                    built_in=policy.source,
                    weights=encode_weights(policy.weights),
                    fingerprint=_fingerprint(cell),
                )
    return Manifest(
        version=__version__,
        command=simulation.command,
        game=simulation.game.name,
        seed=simulation.seed,
        games=None if request.precision else int(request.games or 0),
        precision=request.precision and float(request.precision),
        per_game=request.per_game,
        luck_adjusted=request.luck_adjusted,
        keyed_by_file_names=False,
        grid=grid,
        start=request.grid.start and request.grid.start.model_dump(),
        rules=SavedRules(name=rule_set.name, preset=rule_set.preset, settings=rule_set.settings.model_dump()),
        policies=policies,
        cells=[dict(cell.labels()) for cell in simulation.cells],
    )


def _earlier_rules(game: GameSpec, saved: Manifest) -> EarlierRules | None:
    """The rules that played the run, if they are not this release's."""
    earlier = game.earlier_rules
    return earlier if earlier and earlier.applies_to(saved.rules.settings) else None


def saved_rule_set(game: GameSpec, saved: Manifest) -> RuleSet[GameSettings]:
    """The rules that a run was played by. A setting added since then takes the value that it played by."""
    with error_context("The run's rules"):
        settings = (_earlier_rules(game, saved) or game).settings
        preset = match("preset", saved.rules.preset, settings.presets)
        return RuleSet(saved.rules.name, preset, settings.parse(saved.rules.settings, stored=True))


def _saved_policies(game: GameSpec, saved: Manifest, *, trust_code: bool) -> dict[str, Policy]:
    return {
        name: replace(
            game.catalogue.find_saved(policy.built_in, trust_code=trust_code),
            name=name,
            weights=decode_weights(policy.weights),
        )
        for name, policy in saved.upgraded(game.catalogue.former_names).policies.items()
    }


def resumed_simulation(saved: Manifest, request: SimulationRequest) -> Simulation:
    """The saved run's simulation, with whatever the request says put in its place."""
    game = get_game(request.game or saved.game)
    if game.name != saved.game:
        raise InputError(
            f"That run is of {saved.game}, not {game.name}. Leave the game out, or choose another folder."
        )
    if earlier := _earlier_rules(game, saved):
        raise InputError(
            f"That run's games can no longer be played: {earlier.reason}. `islandsim report` still reads it. "
            f"For games under the corrected rules, start a new run in another folder: {saved.command}"
        )
    given = request.grid.given()
    lists, policies = dict(saved.grid), {}
    if given.keys() & POLICY_LISTS:
        lists = {name: entries for name, entries in lists.items() if name not in POLICY_LISTS}
    else:  # the saved weights play, and their files need not exist
        policies = _saved_policies(game, saved, trust_code=request.trust_code)
    keeps_target = request.games is None and request.precision is None
    filled = replace(
        request,
        game=game.name,
        grid=Grid(
            **{name: (lists | given).get(name) for name in LISTS},
            start=game.start_from(saved.start),
            debug=request.grid.debug,
            saved_policies=policies,
            watcher=request.grid.watcher,
        ),
        games=saved.games if keeps_target else request.games,
        precision=saved.precision if keeps_target else request.precision,
        seed=saved.seed if request.seed is None else request.seed,
        per_game=request.per_game or saved.per_game,
        luck_adjusted=request.luck_adjusted or saved.luck_adjusted,
    )
    return new_simulation(filled, saved_rule_set(game, saved), by_file_names=saved.keyed_by_file_names)


def _as_written_today(saved: Manifest, game: GameSpec) -> Manifest:
    """The manifest as this release would write it. Only for comparing: the tallies belong to the original."""
    rules = saved.rules.model_copy(update={"settings": saved_rule_set(game, saved).settings.model_dump()})
    start = saved.start and game.start_from(saved.start).model_dump()
    policies = {  # two builds of zlib may compress one table to different texts
        name: policy.model_copy(update={"weights": encode_weights(decode_weights(policy.weights))})
        for name, policy in saved.policies.items()
    }
    return saved.model_copy(update={"rules": rules, "start": start, "policies": policies})


def checked_against(saved: Manifest, simulation: Simulation, folder: Path) -> Manifest:
    """The saved manifest with the simulation's target, or a refusal that names the first difference."""
    saved = saved.upgraded(simulation.game.catalogue.former_names)
    new = manifest_of(simulation)
    if difference := next(_as_written_today(saved, simulation.game).differences(new), None):
        raise InputError(
            f"This is not the run in {folder}: {difference}. Leave that out, or start a new run."
        )
    command = (
        f"{saved.command.rsplit(' ', 2)[0]} {' '.join(simulation.request.stop_flags)}"  # which come last
    )
    policies = {  # a plug-in that was named anew may have moved
        name: policy.model_copy(update={"built_in": new.policies.get(name, policy).built_in})
        for name, policy in saved.policies.items()
    }
    target = {"games": new.games, "precision": new.precision}
    return saved.model_copy(update={**target, "command": command, "policies": policies})
