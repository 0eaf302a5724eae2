"""Weights files: a policy's named numbers, and the rules they were trained under."""

from pathlib import Path
from typing import Annotated, Any

import tomli_w
from pydantic import Field

from islandsim.simulator.config.files import error_context, read_toml, write_whole
from islandsim.simulator.config.names import match
from islandsim.simulator.config.schema import Schema, check_version
from islandsim.simulator.core.policy import Policy, Weights, unpack
from islandsim.simulator.errors import InputError

FORMAT_VERSION = 2  # adds packed tables, and plug-ins as the policy
MAX_WEIGHT = 20_000  # keeps products of weights inside 64 bits

Weight = Annotated[int, Field(ge=0, le=MAX_WEIGHT)]


def _written(value: int | list[int] | str) -> str:
    return f"'''\n{value}'''" if isinstance(value, str) else str(value)


class WeightsFile(Schema):
    format_version: int = FORMAT_VERSION
    game: str
    policy: str
    training: dict[str, Any] = Field(default_factory=dict)
    weights: dict[str, Weight | list[Weight] | str]

    @classmethod
    def read(cls, path: Path) -> "WeightsFile":
        data = read_toml(path)
        with error_context(str(path)):
            check_version(data, "weights file", FORMAT_VERSION)
            return cls.parse(data)

    def write(self, path: Path) -> None:
        header = tomli_w.dumps(self.model_dump(exclude={"weights"}))
        lines = [f"{name} = {_written(value)}\n" for name, value in self.weights.items()]
        write_whole(path, f"{header}\n[weights]\n{''.join(lines)}")


def _shape(value: int | list[int] | str) -> str:
    if isinstance(value, str):
        return "a table, as `train` writes it"
    return f"a list of {len(value)} numbers" if isinstance(value, list) else "one number"


def changed_weights(policy: Policy, changes: Weights) -> Weights:
    """The policy's weights with some replaced."""
    weights = dict(policy.weights)
    for key, value in changes.items():
        name = match(f"weight of {policy.name}", key, weights)
        if _shape(value) != _shape(weights[name]):
            raise InputError(f"{name} should be {_shape(weights[name])}, not {_shape(value)}.")
        if isinstance(value, str):
            try:
                unpack(value, policy.weights_record[name].size)
            except ValueError:
                raise InputError(
                    f"The table {name} is damaged. Copy the file again, or train it anew."
                ) from None
        weights[name] = value
    return weights
