"""manifest.json: the settings, cells and policies that are needed to read, repeat or resume a saved run."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from islandsim.simulator.config.files import error_context, write_whole
from islandsim.simulator.config.names import listed, quoted
from islandsim.simulator.config.readers import read_json_values
from islandsim.simulator.config.schema import Schema, check_version
from islandsim.simulator.errors import InputError, arg

# Format 2 added `start`, skills, networks and plug-ins. Format 3 added `keyed_by_file_names`.
# Format 4 added `luck_adjusted`.
FORMAT_VERSION = 4
FILE_NAME = "manifest.json"


class SavedRules(Schema):
    """A run's rule set, with the value of every setting."""

    name: str
    preset: str
    settings: dict[str, Any]


class SavedPolicy(Schema):
    """One of a run's policies."""

    # The built-in policy whose code this one runs. Despite the field's name, which saved runs fix, it may
    # also be a plug-in's file and function.
    built_in: str
    weights: dict[str, int | list[int] | str]
    fingerprint: str  # a digest of a few games that it played, to notice changed code


class Manifest(Schema):
    """The description of a saved run. Its results are in the checkpoint beside it."""

    format_version: int = FORMAT_VERSION
    version: str  # the version of islandsim that played it
    command: str = Field(min_length=1)  # the command line that repeats the run
    game: str
    seed: int
    games: int | None  # the games for each cell, or None if the run stops at a precision
    precision: float | None  # in percentage points
    per_game: bool  # whether a row is stored for each game
    luck_adjusted: bool = False  # whether the tallies also count the games' luck
    keyed_by_file_names: bool = True  # true for runs that were begun before format 3: see `cell_key`
    grid: dict[str, list[str]]  # the lists from which the cells were made, with policies by their names
    start: dict[str, Any] | None = None  # the position from which every game goes on
    rules: SavedRules
    policies: dict[str, SavedPolicy] = Field(min_length=1)  # by name
    cells: list[dict[str, str | int]] = Field(min_length=1)  # each cell's labels

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read and validate the manifest in a run's folder, of any released format."""
        path = folder / FILE_NAME
        if not path.is_file():
            hint = f"Save one with simulate {arg('out')}."
            raise InputError(f"{folder} is not a saved run: it has no {FILE_NAME}. {hint}")
        _, data = next(read_json_values(path, exact=True))
        with error_context(str(path)):
            check_version(data, "run", FORMAT_VERSION)
            return cls.parse(data)

    def write(self, folder: Path) -> None:
        """Replace the manifest in a run's folder."""
        write_whole(folder / FILE_NAME, self.model_dump_json(indent=1) + "\n")

    def upgraded(self, former_names: Mapping[str, str]) -> Self:
        """A copy in the present format. `former_names` maps policies' names in format 1 to today's."""
        renamed = former_names if self.format_version == 1 else {}
        policies = {
            name: policy.model_copy(update={"built_in": renamed.get(policy.built_in, policy.built_in)})
            for name, policy in self.policies.items()
        }
        return self.model_copy(update={"format_version": FORMAT_VERSION, "policies": policies})

    @property
    def identity(self) -> str:
        """A digest of the fields that decide the games. Checkpoints store it, so it must never change."""
        weights = {name: policy.weights for name, policy in self.policies.items()}
        decisive = [self.game, self.seed, self.rules.settings, weights, self.cells]
        if self.start:
            decisive.append(self.start)
        if not self.keyed_by_file_names:
            decisive.append("keyed by content")
        return hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()

    def differences(self, new: Self) -> Iterator[str]:
        """Describe each thing that would make `new` play other games than this run did."""
        basics = {"game", "seed", "per_game", "luck_adjusted"}
        yield from _changes(self.model_dump(include=basics), new.model_dump(include=basics))
        yield from _changes(self.rules.settings, new.rules.settings)
        if self.start != new.start:
            yield "it goes on from another position"
        for label in self.cells[0]:
            before, after = self._values_of(label), new._values_of(label)
            if before != after:
                yield f"{arg(label)} was {listed(before)} and is now {listed(after)}"
        shared = self.policies.keys() & new.policies.keys()
        for name in shared:
            yield from _changes(self.policies[name].weights, new.policies[name].weights, f"{name}'s weight ")
        if self.cells != new.cells:
            yield "it has other cells"
        for name in shared:
            if self.policies[name].fingerprint != new.policies[name].fingerprint:
                yield f"{name} plays differently now (islandsim {new.version}) than then ({self.version})"

    def _values_of(self, label: str) -> list[str]:
        """The distinct values that the cells have for a label, in order."""
        return [str(value) for value in dict.fromkeys(cell.get(label) for cell in self.cells)]


def _changes(old: Mapping[str, Any], new: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """Describe each value that differs between two nested mappings."""
    for key in {**old, **new}:
        before, after = old.get(key), new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from _changes(before, after, f"{prefix}{key}.")
        elif before != after:
            yield f"{prefix}{key} was {quoted(before)} and is now {quoted(after)}"
