"""Validate users' data with pydantic, and word its first fault as one message."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from islandsim.simulator.errors import InputError
from islandsim.simulator.names import match, quoted


class Schema(BaseModel):
    """Strictly typed, frozen data whose unknown keys are refused with the nearest known one."""

    model_config = ConfigDict(strict=True, frozen=True, defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        return {match("key", str(key), known): value for key, value in data.items()}

    @classmethod
    def parse(cls, data: object) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(_sentence(error.errors()[0])) from None


def one_of(kind: str, choices: Iterable[str], aliases: Mapping[str, str] | None = None) -> AfterValidator:
    """Validates a name as people type it."""
    return AfterValidator(lambda text: match(kind, text, choices, aliases))


def _sentence(fault: ErrorDetails) -> str:
    parts = [f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]]
    place = "".join(parts).removeprefix(".")
    if fault["type"] == "missing":
        return f"{place} is missing. Add it."
    if fault["type"] == "value_error":
        problem = str(fault["ctx"]["error"])
    elif fault["type"] == "model_type":
        problem = f"Expected named keys and their values, not {quoted(fault['input'])}."
    else:
        problem = f"{fault['msg'].replace('Input should', 'It should')}, but it is {quoted(fault['input'])}."
    return f"{place}: {problem}" if place else problem


def check_version(data: object, what: str, newest: int) -> None:
    """Refuse a file from a later release before its unknown keys are blamed."""
    version = data.get("format_version", newest) if isinstance(data, dict) else newest
    if type(version) is not int or version < 1:
        raise InputError(f"format_version should be a whole number from 1, not {quoted(version)}.")
    if version > newest:
        raise InputError(
            f"This {what} has format_version {version}, and this release reads up to {newest}. "
            "Upgrade islandsim."
        )
