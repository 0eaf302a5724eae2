"""A simulation's request, resolved into cells, and its round trip through a manifest."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from islandsim import __version__
from islandsim.games.grid import LISTS, Grid
from islandsim.games.spec import DEFAULT_GAME, GameSpec, get_game
from islandsim.policies.catalogue import split_skill
from islandsim.policies.weights import decode_weights, encode_weights
from islandsim.runs import arguments
from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.names import command_line, match
from islandsim.simulator.config.settings import DEFAULT_PRESET, GameSettings, RuleSet, value_text
from islandsim.simulator.core.cell import Cell, Labels, cell_key, stream_key
from islandsim.simulator.core.policy import SKILL_MARK, Policy
from islandsim.simulator.errors import InputError, PolicyError
from islandsim.simulator.runner.scheduler import Job
from islandsim.simulator.runner.storage.manifest import Manifest, SavedPolicy, SavedRules
from islandsim.simulator.runner.targets import Target

FINGERPRINT_GAMES, FEWEST_FINGERPRINT_GAMES = 48, 3
DEBUG_GAMES = 1


@dataclass(frozen=True)
class SimulationRequest:
    """What the user said. None is what they left out."""

    game: str | None = None
    grid: Grid = field(default_factory=Grid)
    games: int | None = None
    precision: float | None = None
    seed: int | None = None
    rules: str | Path | None = None
    changes: Mapping[str, Any] | None = None
    per_game: bool = False
    start: str | Path | None = None  # the file of --from


@dataclass(frozen=True)
class Simulation:
    request: SimulationRequest
    game: GameSpec
    rule_set: RuleSet[GameSettings]
    cells: Sequence[Cell]
    seed: int
    target: Target

    def jobs(self) -> list[Job]:
        return [Job(cell, cell_key(self.seed, cell)) for cell in self.cells]

    @property
    def stop_flag(self) -> list[str]:
        if self.request.precision is not None:
            return ["--precision", f"{self.request.precision:g}"]
        return ["--games", str(self.request.games)]

    @property
    def command(self) -> str:
        """The command that repeats the run."""
        words = [
            word
            for flag, names in self.request.grid.given().items()
            for word in (f"--{flag}", ",".join(names))
        ]
        return command_line(["simulate", self.game.name, *words, *self._rules_flags, *self.stop_flag])

    @property
    def _rules_flags(self) -> list[str]:
        request = self.request
        words = ["--from", str(request.start)] if request.start else []
        words += ["--rules", str(request.rules or self.rule_set.name)]
        for key, value in (request.changes or {}).items():
            words += ["--set", f"{key}={value_text(value)}"]
        return [*words, "--seed", str(self.seed)]

    def replay_command(self, labels: Labels, game_number: int) -> str:
        """The command that shows one game, as plain Python."""
        flags = {
            name: value for name, value in self.request.grid.given().items() if name in ("policy", "lineup")
        }
        texts = [*flags.get("policy", ()), *flags.get("lineup", ())]
        named = self.request.grid.find_policies(self.game.catalogue, texts) if texts else []
        typed = {policy.name: split_skill(text)[0] for policy, text in zip(named, texts, strict=True)}
        seats = [
            label.partition(SKILL_MARK) for label in str(labels.get("lineup") or labels["policy"]).split(",")
        ]
        cell = (
            {}
            if self.request.start
            else {name: labels.get(name) for name in ("difficulty", "players", "roles")}
        )
        cell["lineup" if len(seats) > 1 else "policy"] = ",".join(
            typed.get(name, name) + mark + skill for name, mark, skill in seats
        )
        words = [
            word
            for name, value in cell.items()
            if value not in (None, "any")
            for word in (f"--{name}", str(value))
        ]
        return command_line(
            [
                "replay",
                self.game.name,
                *words,
                *self._rules_flags,
                "--game-number",
                str(game_number),
                "--debug",
            ]
        )

    @contextmanager
    def showing_faults(self) -> Iterator[None]:
        """Add the seed to a policy's fault, and the command that shows it."""
        try:
            yield
        except PolicyError as error:
            if error.game is None:
                raise
            raise PolicyError(f"{error} To see it: {self.replay_command(*error.game)}", error.game) from error

    def manifest(self) -> Manifest:
        """This plays a few games, so the cells must be prepared."""
        request, rule_set = self.request, self.rule_set
        grid = request.grid.given()
        for flag in grid.keys() & {"policy", "lineup"}:
            found = zip(request.grid.find_policies(self.game.catalogue, grid[flag]), grid[flag], strict=True)
            grid[flag] = [policy.name + text.removeprefix(split_skill(text)[0]) for policy, text in found]
        return Manifest(
            version=__version__,
            command=self.command,
            game=self.game.name,
            seed=self.seed,
            games=None if request.precision else int(request.games or 0),
            precision=request.precision and float(request.precision),
            per_game=request.per_game,
            grid=grid,
            start=request.grid.start and request.grid.start.model_dump(),
            rules=SavedRules(
                name=rule_set.name, preset=rule_set.preset, settings=rule_set.settings.model_dump()
            ),
            policies=self._saved_policies(),
            cells=[dict(cell.labels()) for cell in self.cells],
        )

    def _saved_policies(self) -> dict[str, SavedPolicy]:
        saved: dict[str, SavedPolicy] = {}
        for cell in self.cells:
            for policy in (policy for policy in cell.policies if policy.name not in saved):
                saved[policy.name] = SavedPolicy(
                    built_in=policy.source,
                    weights=encode_weights(policy.weights),
                    fingerprint=_fingerprint(cell),
                )
        return saved


def _slowness(cell: Cell) -> int:
    return max(policy.slowness for policy in cell.policies)


def _fingerprint(cell: Cell) -> str:
    games = max(FEWEST_FINGERPRINT_GAMES, FINGERPRINT_GAMES // _slowness(cell))
    try:
        rows = cell.play(stream_key("fingerprint"), 0, games)
    except PolicyError:
        return ""  # the run itself will show the fault, in a game that can be replayed
    played = rows["turns"].tolist(), [round(float(rate), 6) for rate in cell.win_rates(cell.tally(rows))]
    return hashlib.sha256(repr(played).encode()).hexdigest()[:16]


def new_simulation(request: SimulationRequest, rule_set: RuleSet[GameSettings] | None = None) -> Simulation:
    game = get_game(request.game or DEFAULT_GAME)
    rule_set = rule_set or game.rule_set(request.rules or DEFAULT_PRESET, request.changes)
    if request.start is not None:
        request = replace(request, grid=replace(request.grid, start=game.start_from(request.start)))
    if request.grid.start and request.grid.start.layout:
        rule_set = rule_set.changed({"layout": request.grid.start.layout})
    cells = game.cells(rule_set.settings, request.grid)
    if request.games is None and request.precision is None:
        request = replace(
            request,
            games=DEBUG_GAMES if request.grid.debug else game.default_games // max(map(_slowness, cells)),
        )
    target = arguments.target_of(request.games, request.precision)
    return Simulation(request, game, rule_set, cells, arguments.seed_or_new(request.seed), target)


def saved_rule_set(game: GameSpec, saved: Manifest) -> RuleSet[GameSettings]:
    with error_context("The run's rules"):
        preset = match("preset", saved.rules.preset, game.settings.presets)
        return RuleSet(saved.rules.name, preset, game.settings.parse(saved.rules.settings, stored=True))


def _saved_policies(game: GameSpec, saved: Manifest) -> dict[str, Policy]:
    return {
        name: replace(
            game.catalogue.code_of(policy.built_in), name=name, weights=decode_weights(policy.weights)
        )
        for name, policy in saved.upgraded(game.catalogue.former_names).policies.items()
    }


def resumed_simulation(saved: Manifest, request: SimulationRequest) -> Simulation:
    """The saved run's plan, with whatever the request says put in its place."""
    game = get_game(request.game or saved.game)
    if game.name != saved.game:
        raise InputError(
            f"That run is of {saved.game}, not {game.name}. Leave the game out, or choose another folder."
        )
    given = request.grid.given()
    # Where the policies are not named anew, the saved weights play, and their files need not exist.
    known = {} if given.keys() & {"policy", "lineup"} else _saved_policies(game, saved)
    keeps_target = request.games is None and request.precision is None
    filled = replace(
        request,
        game=game.name,
        grid=Grid(
            **{flag: (saved.grid | given).get(flag) for flag in LISTS},
            start=game.start_from(saved.start),
            debug=request.grid.debug,
            known=known,
        ),
        games=saved.games if keeps_target else request.games,
        precision=saved.precision if keeps_target else request.precision,
        seed=saved.seed if request.seed is None else request.seed,
        per_game=request.per_game or saved.per_game,
    )
    return new_simulation(
        filled, None if request.rules else saved_rule_set(game, saved).changed(request.changes)
    )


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
    """The saved manifest with the plan's target, or a refusal that names the first difference."""
    saved, new = saved.upgraded(simulation.game.catalogue.former_names), simulation.manifest()
    if difference := next(_as_written_today(saved, simulation.game).differences(new), None):
        raise InputError(
            f"This is not the run in {folder}: {difference}. Leave that flag out, or start a new run."
        )
    command = f"{saved.command.rsplit(' ', 2)[0]} {' '.join(simulation.stop_flag)}"
    return saved.model_copy(update={"games": new.games, "precision": new.precision, "command": command})
