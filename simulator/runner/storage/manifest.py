"""manifest.json: all that is needed to read a run, repeat it or go on with it."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from islandsim.simulator.config.files import error_context, read_json_values, write_whole
from islandsim.simulator.config.names import listed, quoted
from islandsim.simulator.config.schema import Schema, check_version
from islandsim.simulator.errors import InputError

FORMAT_VERSION = 2  # adds `start`, skills, packed tables and plug-ins
FILE_NAME = "manifest.json"


class SavedRules(Schema):
    name: str
    preset: str
    settings: dict[str, Any]


class SavedPolicy(Schema):
    built_in: str  # whose code it runs; for a plug-in, its file and function
    weights: dict[str, int | list[int] | str]
    fingerprint: str  # of a few games that it played, to notice changed code


class Manifest(Schema):
    format_version: int = FORMAT_VERSION
    version: str  # of islandsim
    command: str = Field(min_length=1)
    game: str
    seed: int
    games: int | None
    precision: float | None
    per_game: bool
    grid: dict[str, list[str]]  # the lists given, with policies by their names
    start: dict[str, Any] | None = None  # the position from which every game goes on
    rules: SavedRules
    policies: dict[str, SavedPolicy]
    cells: list[dict[str, str | int]] = Field(min_length=1)

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / FILE_NAME
        if not path.is_file():
            raise InputError(
                f"{folder} is not a saved run: it has no {FILE_NAME}. Save one with simulate --out."
            )
        _, data = next(read_json_values(path, exact=True))
        with error_context(str(path)):
            check_version(data, "run", FORMAT_VERSION)
            return cls.parse(data)

    def upgraded(self, former_names: Mapping[str, str]) -> Self:
        """In the present format. `former_names` are the built-in policies renamed since the first."""
        renamed = former_names if self.format_version == 1 else {}
        policies = {
            name: policy.model_copy(update={"built_in": renamed.get(policy.built_in, policy.built_in)})
            for name, policy in self.policies.items()
        }
        return self.model_copy(update={"format_version": FORMAT_VERSION, "policies": policies})

    def write(self, folder: Path) -> None:
        write_whole(folder / FILE_NAME, self.model_dump_json(indent=1) + "\n")

    @property
    def identity(self) -> str:
        """A digest of what decides the games, by which tallies name the manifest that they belong to."""
        weights = {name: policy.weights for name, policy in self.policies.items()}
        decisive = [
            self.game,
            self.seed,
            self.rules.settings,
            weights,
            self.cells,
            *[self.start] * bool(self.start),
        ]
        return hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()

    def differences(self, new: Self) -> Iterator[str]:
        """What would make `new` play other games than this run did."""
        yield from _changes(
            "", *(one.model_dump(include={"game", "seed", "per_game"}) for one in (self, new))
        )
        yield from _changes("", self.rules.settings, new.rules.settings)
        if self.start != new.start:
            yield "it goes on from another position"
        for label in self.cells[0]:
            old_values, new_values = (
                [str(value) for value in dict.fromkeys(cell.get(label) for cell in one.cells)]
                for one in (self, new)
            )
            if old_values != new_values:
                yield f"--{label} was {listed(old_values)} and is now {listed(new_values)}"
        for name in self.policies.keys() & new.policies.keys():
            yield from _changes(f"{name}'s weight ", self.policies[name].weights, new.policies[name].weights)
        if self.cells != new.cells:
            yield "it has other cells"
        for name in self.policies.keys() & new.policies.keys():
            if self.policies[name].fingerprint != new.policies[name].fingerprint:
                yield f"{name} plays differently now (islandsim {new.version}) than then ({self.version})"


def _changes(prefix: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from _changes(f"{prefix}{key}.", before, after)
        elif before != after:
            yield f"{prefix}{key} was {quoted(before)} and is now {quoted(after)}"
