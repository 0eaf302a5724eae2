"""Game settings as the studies vary them: the values to try for a setting, and single steps from its value.

A setting is named by a dotted key, as in `changes`: "hand_limit", "abilities.pilot", or "water_meter.3" for
the third entry of a list.
"""

import re
import typing
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from islandsim.simulator.config.names import match, quoted, repeated
from islandsim.simulator.config.settings import GameSettings, parse_value, value_text
from islandsim.simulator.errors import InputError, arg

MAX_VALUES = 500  # the most values that one setting may be given
ALL_VALUES = "all"
_NUMBER = r"\s*(\d{0,9}\.?\d{1,9})\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?")  # LOW..HIGH or LOW..HIGH:STEP
_DIGITS = 9  # a range's values are rounded to this many digits, so that 0.1 + 0.2 is 0.3

Vary = Mapping[str, Any] | Sequence[str] | str | None  # values by key, or texts: "KEY=VALUES" or "KEY"


@dataclass(frozen=True)
class Parameter:
    """A setting that `tune` may change, and the values that it may take."""

    key: str
    values: Sequence[Any]
    step_cost: float = 1  # how large a change it is to go from one value to the next
    # Whether the values are new designs, such as shapes. Every solution then has a different one.
    has_designs: bool = False

    @cached_property
    def is_ordered(self) -> bool:
        """Whether the values are numbers, so that each has neighbours above and below."""
        return all(isinstance(value, int | float) for value in self.values)


@dataclass(frozen=True)
class Step:
    """One small change to the rules, which `sensitivity` tries."""

    setting: str  # the setting's name in the results
    text: str  # describes the change, as in "5 to 6"
    changes: Mapping[str, Any]
    is_assumed: bool = False  # whether it varies a number that is not known from the printed game


def values_by_key(settings: GameSettings) -> dict[str, Any]:
    """Each setting's value, written or implied, and each entry of a list of numbers, by dotted key."""
    values = settings.flat()
    values |= {key: value for key, value in settings.implied_values().items() if key not in values}
    for key, value in list(values.items()):
        if isinstance(value, list) and all(isinstance(entry, int) for entry in value):
            values |= {f"{key}.{number}": entry for number, entry in enumerate(value, 1)}
    return values


def choices(settings: GameSettings, key: str) -> list[Any]:
    """Every value of a switch or of a setting with named values. The list is empty for any other setting."""
    if isinstance(values_by_key(settings).get(key), bool):
        return [False, True]
    field = type(settings).model_fields.get(key)
    if field and typing.get_origin(field.annotation) is typing.Literal:
        return list(typing.get_args(field.annotation))
    any_entry = re.sub(r"\..+\.", ".*.", key)  # as in roles.*.swims
    return list(settings.named_values.get(any_entry, ()))


def _range_values(text: str, low: str, high: str, step: str | None) -> list[Any]:
    """The values of the range `text`, from the parts that `_RANGE` found in it. Both ends are included."""
    start, stop, stride = float(low), float(high), float(step or 1)
    is_whole = "." not in low + high + (step or "")
    if not is_whole and step is None:
        raise InputError(f"The range {text} needs a step, as in {low}..{high}:0.1.")
    if stride <= 0 or stop < start or (stop - start) / stride >= MAX_VALUES:
        raise InputError(
            f"The range {text} should rise, in {MAX_VALUES} values at most, as in 4..7 or 2..10:2."
        )
    count = int(round((stop - start) / stride, _DIGITS)) + 1
    values = [round(start + stride * number, _DIGITS) for number in range(count)]
    return [int(value) for value in values] if is_whole else values


def _parse_values(settings: GameSettings, key: str, given: object) -> list[Any]:
    """The distinct values that `given` lists, or spells as "4..7", "2..10:2", "a,b,c" or "all"."""
    if not isinstance(given, str):
        values = list(given) if isinstance(given, Iterable) else [given]
    elif given.strip().lower() == ALL_VALUES:
        if not (values := choices(settings, key)):
            raise InputError(f"{key} has no list of all its values. Give a range, as in {key}=4..7.")
        if isinstance(current := values_by_key(settings)[key], str):
            values.append(current)  # it may be a layout that the user drew
    elif found := _RANGE.fullmatch(given):
        values = _range_values(given, *found.groups())
    elif given.lstrip().startswith("["):
        # Each value is itself a list, as in "[1,2],[3,4]", so parse them as one list of lists.
        parsed = parse_value(f"[{given}]")
        values = parsed if isinstance(parsed, list) else [given]
    else:
        values = [parse_value(part.strip()) for part in given.split(",") if part.strip()]
    if not 0 < len(values) <= MAX_VALUES:
        raise InputError(
            f"{arg('vary', key)} needs 1 to {MAX_VALUES} values, as in 4..7 or 4,6, not {quoted(given)}."
        )
    return list({value_text(value): value for value in values}.values())


def asked_to_vary(settings: GameSettings, vary: Vary) -> dict[str, Any]:
    """Parse `vary` into a list of values for each setting's key, or None where it names only the setting."""
    if isinstance(vary, Mapping):
        pairs = list(vary.items())
    else:
        parts = [text.partition("=") for text in ([vary] if isinstance(vary, str) else vary or ())]
        pairs = [(key.strip(), values if equals else None) for key, equals, values in parts]
    current = values_by_key(settings)
    # A table's own name, such as "abilities", is known as well as its dotted keys.
    known = dict.fromkeys([*current, *(key.partition(".")[0] for key in current)])
    pairs = [(match("setting", key, known), given) for key, given in pairs]
    if twice := repeated([key for key, _ in pairs]):
        raise InputError(f"{arg('vary')} has {twice} twice. Give all its values at once, as in 4,6.")
    asked = dict(pairs)
    for key, given in asked.items():
        if key not in current and given is not None:
            part = next(name for name in current if name.startswith(f"{key}."))
            raise InputError(f"{key} is a table. Vary one of its parts, such as {part}.")
    return {key: None if one is None else _parse_values(settings, key, one) for key, one in asked.items()}


def plain_steps(settings: GameSettings, keys: Sequence[str], *, is_assumed: bool = False) -> Iterator[Step]:
    """Yield the steps of these settings: one down and one up for a number, or else to each other choice."""
    values = values_by_key(settings)
    for key in keys:
        current = values[key]
        for value in choices(settings, key) or (current - 1, current + 1):
            if value_text(value) != value_text(current):
                yield Step(key, f"{value_text(current)} to {value_text(value)}", {key: value}, is_assumed)
