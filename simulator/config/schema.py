"""Validate users' data with pydantic, and word its first error as one message."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    GetCoreSchemaHandler,
    SerializerFunctionWrapHandler,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)
from pydantic_core import CoreSchema

from islandsim.simulator.config.names import check_distinct, match, normalised, quoted
from islandsim.simulator.errors import InputError

_STORED = "stored"  # the validation context of data that islandsim wrote itself: see `Schema.added_fields`


def _fail_fast(schema: Any) -> None:
    """Have each list and table in a pydantic schema stop at its first bad entry.

    Only that one is reported, and the errors of a million bad entries would take gigabytes.
    """
    if isinstance(schema, dict):
        if schema.get("type") in ("list", "dict"):
            schema["fail_fast"] = True
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            _fail_fast(part)


class Schema(BaseModel):
    """Strictly typed, frozen data whose unknown keys are refused with the nearest known one.

    A field that is new since the first release must be listed in `added_fields`, with the value under which
    games play as they did without it. Stored runs, records and checkpoints that lack the field take that
    value, which need not be its default.
    """

    added_fields: ClassVar[dict[str, Any]] = {}

    model_config = ConfigDict(strict=True, frozen=True, defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, data: Any, info: ValidationInfo) -> Any:
        """Replace each loosely spelled key with its field's name, and fill in stored data's added fields."""
        if not isinstance(data, dict):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        spelled = {match("key", str(key), known): value for key, value in data.items()}
        if len(spelled) < len(data):
            check_distinct(data, normalised)
        return cls.added_fields | spelled if info.context == _STORED else spelled

    @field_validator("*", mode="before")
    @classmethod
    def _spell_named_value(cls, value: Any, info: ValidationInfo) -> Any:
        """Match the value of a `Literal` field as loosely as any other name."""
        annotation = cls.model_fields[str(info.field_name)].annotation
        if get_origin(annotation) is Literal and isinstance(value, str):
            return match("value", value, map(str, get_args(annotation)))
        return value

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        schema = handler(source)
        _fail_fast(schema)
        return schema

    @classmethod
    def parse(cls, data: object, *, stored: bool = False) -> Self:
        """Validate `data`, or raise InputError. `stored` data may be from before some fields were added."""
        try:
            return cls.model_validate(data, context=_STORED if stored else None)
        except ValidationError as error:
            raise InputError(first_fault(error)) from None


class SparseSchema(Schema):
    """Data whose fields are None unless they are given. A dump leaves those out."""

    @model_serializer(mode="wrap")
    def _given_fields(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in dump(self).items() if value is not None}


def stable_dump(data: Any) -> Any:
    """Like `model_dump`, but without added fields that change nothing, so that old digests still match."""
    if isinstance(data, SparseSchema):
        return data.model_dump()
    if isinstance(data, Schema):
        values = {name: stable_dump(value) for name, value in data}
        return {
            name: value for name, value in values.items() if (name, value) not in data.added_fields.items()
        }
    if isinstance(data, dict):
        return {key: stable_dump(value) for key, value in data.items()}
    return [stable_dump(item) for item in data] if isinstance(data, list) else data


def one_of(kind: str, choices: Iterable[str], aliases: Mapping[str, str] | None = None) -> AfterValidator:
    """A pydantic validator that turns a name, as people type it, into the choice that it spells."""
    return AfterValidator(lambda text: match(kind, text, choices, aliases))


def first_fault(failure: ValidationError) -> str:
    """Word pydantic's first error for someone who does not program. Lists are counted from 1."""
    error = failure.errors()[0]
    parts = [f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in error["loc"]]
    location = "".join(parts).removeprefix(".")
    if error["type"] == "missing":
        return f"{location} is missing. Add it."
    if error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    elif error["type"] == "model_type":
        problem = f"Expected named keys and their values, not {quoted(error['input'])}."
    else:
        problem = f"{error['msg'].replace('Input should', 'It should')}, but it is {quoted(error['input'])}."
    return f"{location}: {problem}" if location else problem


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
