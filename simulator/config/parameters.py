"""Settings as things to vary: the values of one, and single steps from the present rules."""

import re
import typing
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from islandsim.simulator.config.names import match, quoted
from islandsim.simulator.config.settings import GameSettings, parse_value, value_text
from islandsim.simulator.errors import InputError

MAX_VALUES = 500
EVERY_VALUE = "all"
_NUMBER = r"\s*(\d{0,9}\.?\d{1,9})\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?")
_DIGITS = 9  # to which a range's fractions are rounded


@dataclass(frozen=True)
class Parameter:
    key: str
    values: Sequence[Any]
    price: float = 1  # of a step, in judging how large a change is

    @property
    def is_ordered(self) -> bool:
        return all(isinstance(value, int | float) for value in self.values)


@dataclass(frozen=True)
class Step:
    """One small change. `setting` and `text` describe it."""

    setting: str
    text: str
    changes: Mapping[str, Any]
    is_assumed: bool = False  # whether it varies a number that is not known from the printed game


def entries(settings: GameSettings) -> dict[str, Any]:
    """Every setting, and each entry of a list of numbers, by the key that `--set` takes."""
    found = settings.flat()
    for key, value in list(found.items()):
        if isinstance(value, list) and all(isinstance(entry, int) for entry in value):
            found |= {f"{key}.{place}": entry for place, entry in enumerate(value, 1)}
    return found


def choices(settings: GameSettings, key: str) -> list[Any]:
    """Every value of a switch or a setting with named values; empty for any other."""
    if isinstance(entries(settings).get(key), bool):
        return [False, True]
    field = type(settings).model_fields.get(key)
    is_literal = field is not None and typing.get_origin(field.annotation) is typing.Literal
    return list(
        typing.get_args(field.annotation) if field and is_literal else settings.named_values.get(key, ())
    )


def _range(text: str, low: str, high: str, step: str | None) -> list[Any]:
    start, stop, stride = float(low), float(high), float(step or 1)
    is_whole = "." not in low + high + (step or "")
    if not is_whole and step is None:
        raise InputError(f"The range {text} needs a step, as in {low}..{high}:0.1.")
    if stride <= 0 or stop < start or (stop - start) / stride >= MAX_VALUES:
        raise InputError(
            f"The range {text} should rise, in {MAX_VALUES} values at most, as in 4..7 or 2..10:2."
        )
    values = [
        round(start + stride * number, _DIGITS)
        for number in range(int(round((stop - start) / stride, _DIGITS)) + 1)
    ]
    return [int(value) for value in values] if is_whole else values


def parse_values(settings: GameSettings, key: str, given: object) -> list[Any]:
    """`4..7`, `2..10:2`, `a,b,c` or `all`; or the values themselves."""
    if not isinstance(given, str):
        values = list(given) if isinstance(given, typing.Iterable) else [given]
    elif given.strip().lower() == EVERY_VALUE:
        if not (values := choices(settings, key)):
            raise InputError(f"{key} has no list of all its values. Give a range, as in {key}=4..7.")
        if isinstance(now := entries(settings)[key], str):
            values.append(now)  # which may be the user's own drawing
    elif found := _RANGE.fullmatch(given):
        values = _range(given, *found.groups())
    elif given.lstrip().startswith("["):
        parsed = parse_value(f"[{given}]")
        values = parsed if isinstance(parsed, list) else [given]
    else:
        values = [parse_value(part.strip()) for part in given.split(",") if part.strip()]
    if not 0 < len(values) <= MAX_VALUES:
        raise InputError(
            f"--vary {key} needs 1 to {MAX_VALUES} values, as in 4..7 or 4,6, not {quoted(given)}."
        )
    return list({value_text(value): value for value in values}.values())


def asked_to_vary(
    settings: GameSettings, vary: Mapping[str, object] | Sequence[str] | str | None
) -> dict[str, Any]:
    """Settings by their proper keys, each with its values, or None if none were given."""
    if not isinstance(vary, Mapping):
        parts = [text.partition("=") for text in ([vary] if isinstance(vary, str) else vary or ())]
        vary = {key.strip(): values if equals else None for key, equals, values in parts}
    known = entries(settings)
    known = dict.fromkeys([*known, *(key.partition(".")[0] for key in known)])
    keys = {match("setting", key, known): given for key, given in vary.items()}
    for key in keys.keys() - entries(settings).keys():
        if keys[key] is not None:
            part = next(name for name in known if name.startswith(f"{key}."))
            raise InputError(f"{key} is a table. Vary one of its parts, such as {part}.")
    return {key: None if given is None else parse_values(settings, key, given) for key, given in keys.items()}


def plain_steps(settings: GameSettings, keys: Sequence[str], *, is_assumed: bool = False) -> Iterator[Step]:
    """One up and one down for a whole number, and each other value for a switch or a named one."""
    values = entries(settings)
    for key in keys:
        now = values[key]
        for value in choices(settings, key) or (now - 1, now + 1):
            if value_text(value) != value_text(now):
                yield Step(key, f"{value_text(now)} to {value_text(value)}", {key: value}, is_assumed)
