"""A simulation's request, resolved into cells, and its round trip through a manifest."""

import hashlib
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from islandsim import __version__
from islandsim.api import limits
from islandsim.api.games import DEFAULT_GAME, Game, find_game
from islandsim.api.grid import LISTS, Grid
from islandsim.simulator.errors import InputError
from islandsim.simulator.files import blaming
from islandsim.simulator.names import match
from islandsim.simulator.rulebook import DEFAULT_PRESET, GameSettings, Rulebook, value_text
from islandsim.simulator.runner.cell import Cell, cell_key, stream_key
from islandsim.simulator.runner.course import Job
from islandsim.simulator.runner.targets import Target
from islandsim.simulator.saved.manifest import Manifest, SavedPolicy, SavedRules

FINGERPRINT_GAMES, FEWEST_FINGERPRINT_GAMES = 48, 3


@dataclass(frozen=True)
class Request:
    """What the user said. None is what they left out."""

    game: str | None = None
    grid: Grid = field(default_factory=Grid)
    games: int | None = None
    precision: float | None = None
    seed: int | None = None
    rules: str | Path | None = None
    changes: Mapping[str, Any] | None = None
    per_game: bool = False


@dataclass(frozen=True)
class Plan:
    request: Request
    game: Game
    rulebook: Rulebook[GameSettings]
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
        request, words = self.request, ["islandsim", "simulate", self.game.name]
        for flag, names in request.grid.given().items():
            words += [f"--{flag}", ",".join(names)]
        words += ["--rules", str(request.rules or self.rulebook.name)]
        for key, value in (request.changes or {}).items():
            words += ["--set", f"{key}={value_text(value)}"]
        return shlex.join([*words, "--seed", str(self.seed), *self.stop_flag])

    def manifest(self) -> Manifest:
        """This plays a few games, so the cells must be prepared."""
        request, rulebook = self.request, self.rulebook
        grid = request.grid.given()
        for flag in grid.keys() & {"policy", "lineup"}:
            grid[flag] = [
                policy.name for policy in request.grid.find_policies(self.game.catalogue, grid[flag])
            ]
        return Manifest(
            version=__version__,
            command=self.command,
            game=self.game.name,
            seed=self.seed,
            games=None if request.precision else int(request.games or 0),
            precision=request.precision and float(request.precision),
            per_game=request.per_game,
            grid=grid,
            rules=SavedRules(
                name=rulebook.name, preset=rulebook.preset, settings=rulebook.settings.model_dump()
            ),
            policies=self._saved_policies(),
            cells=[dict(cell.labels()) for cell in self.cells],
        )

    def _saved_policies(self) -> dict[str, SavedPolicy]:
        saved: dict[str, SavedPolicy] = {}
        for cell in self.cells:
            for policy in (policy for policy in cell.policies if policy.name not in saved):
                built_in, weights = self.game.catalogue.base_name(policy), dict(policy.weights)
                saved[policy.name] = SavedPolicy(
                    built_in=built_in, weights=weights, fingerprint=_fingerprint(cell)
                )
        return saved


def _slowness(cell: Cell) -> int:
    return max(policy.slowness for policy in cell.policies)


def _fingerprint(cell: Cell) -> str:
    rows = cell.play(
        stream_key("fingerprint"), 0, max(FEWEST_FINGERPRINT_GAMES, FINGERPRINT_GAMES // _slowness(cell))
    )
    played = rows["turns"].tolist(), [round(float(rate), 6) for rate in cell.win_rates(cell.tally(rows))]
    return hashlib.sha256(repr(played).encode()).hexdigest()[:16]


def new_plan(request: Request, rulebook: Rulebook[GameSettings] | None = None) -> Plan:
    game = find_game(request.game or DEFAULT_GAME)
    rulebook = rulebook or game.rulebook(request.rules or DEFAULT_PRESET, request.changes)
    cells = game.cells(rulebook.settings, request.grid)
    if request.games is None and request.precision is None:
        request = replace(request, games=game.default_games // max(map(_slowness, cells)))
    target = limits.target_of(request.games, request.precision)
    return Plan(request, game, rulebook, cells, limits.seed_or_new(request.seed), target)


def saved_rulebook(game: Game, saved: Manifest) -> Rulebook[GameSettings]:
    with blaming("The run's rules"):
        preset = match("preset", saved.rules.preset, game.settings.presets)
        return Rulebook(saved.rules.name, preset, game.settings.parse(saved.rules.settings))


def plan_from(saved: Manifest, request: Request) -> Plan:
    """The saved run's plan, with whatever the request says put in its place."""
    game = find_game(request.game or saved.game)
    if game.name != saved.game:
        raise InputError(
            f"That run is of {saved.game}, not {game.name}. Leave the game out, or choose another folder."
        )
    given = request.grid.given()
    # Where the policies are not named anew, the saved weights play, and their files need not exist.
    known = (
        {}
        if given.keys() & {"policy", "lineup"}
        else {
            name: replace(game.catalogue.find(policy.built_in), name=name, weights=policy.weights)
            for name, policy in saved.policies.items()
        }
    )
    keeps_target = request.games is None and request.precision is None
    filled = replace(
        request,
        game=game.name,
        grid=Grid(**{flag: (saved.grid | given).get(flag) for flag in LISTS}, known=known),
        games=saved.games if keeps_target else request.games,
        precision=saved.precision if keeps_target else request.precision,
        seed=saved.seed if request.seed is None else request.seed,
        per_game=request.per_game or saved.per_game,
    )
    return new_plan(filled, None if request.rules else saved_rulebook(game, saved).changed(request.changes))
