"""Write rules files for people to edit."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import tomli_w
from pydantic.fields import FieldInfo

from islandsim.simulator.config.parameters import choices
from islandsim.simulator.config.settings import RULES_FORMAT_VERSION, GameSettings, RuleSet

COMMENT_WIDTH = 100
_LIMITS = {"ge": "from {}", "le": "to {}", "min_length": "from {}", "max_length": "to {} entries"}


def _comment(text: str) -> list[str]:
    return textwrap.wrap(
        text, COMMENT_WIDTH, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False
    )


def _explained(field: FieldInfo | None, values: Sequence[Any]) -> list[str]:
    if field is None:
        return []
    limits = [
        form.format(getattr(rule, name))
        for name, form in _LIMITS.items()
        for rule in field.metadata
        if hasattr(rule, name)
    ]
    named = [value for value in values if isinstance(value, str)]
    parts = [
        field.description,
        " ".join(limits).capitalize() if len(limits) > 1 else "",
        f"Named: {', '.join(named)}" if named else "",
    ]
    return _comment(" ".join(f"{part}." for part in parts if part))


def _key(name: str) -> str:
    return tomli_w.dumps({name: 0}).removesuffix(" = 0\n")


def _value(value: Any) -> str:
    if isinstance(value, dict):
        entries = (f"{_key(name)} = {_value(item)}" for name, item in value.items() if item is not None)
        return f"{{ {', '.join(entries)} }}"
    if isinstance(value, list):
        is_long = any(isinstance(item, dict) for item in value)
        return (
            "[\n" + "".join(f"    {_value(item)},\n" for item in value) + "]"
            if is_long
            else f"[{', '.join(map(_value, value))}]"
        )
    if isinstance(value, str) and "/" in value and set(value) <= set("#./"):  # a drawing
        return '"""\n' + value.replace("/", "\n") + '\n"""'
    return tomli_w.dumps({"value": value}).removeprefix("value = ").strip()


def _lines(
    settings: GameSettings, values: Mapping[str, Any], schema: Any, path: tuple[str, ...]
) -> Iterator[str]:
    """A table's plain settings, and then its own tables."""
    fields = getattr(schema, "model_fields", {})
    for name, value in values.items():
        if value is not None and not isinstance(value, dict):
            comment = _explained(fields.get(name), () if path else choices(settings, name))
            yield from [*[""] * bool(comment), *comment, f"{_key(name)} = {_value(value)}"]
    for name, value in values.items():
        if isinstance(value, dict):
            field = fields.get(name)
            yield from ["", *_explained(field, ()), f"[{'.'.join(map(_key, (*path, name)))}]"]
            yield from _lines(settings, value, field.annotation if field else None, (*path, name))


def _differing(
    values: Mapping[str, Any], standard: Mapping[str, Any], whole: Sequence[str] = ()
) -> dict[str, Any]:
    changed = {name: value for name, value in values.items() if value != standard.get(name)}
    return {
        name: _differing(value, standard[name])
        if isinstance(value, dict) and name in standard and name not in whole
        else value
        for name, value in changed.items()
    }


def rules_text(rule_set: RuleSet[GameSettings], heading: str, *, only_changes: bool) -> str:
    """A rules file that gives these settings, each with its meaning and its limits."""
    settings, kind = rule_set.settings, type(rule_set.settings)
    values = settings.file_values()
    if only_changes:
        values = _differing(
            values, kind.parse(kind.preset_values(rule_set.preset)).file_values(), kind.whole_settings
        )
    header = {"format_version": RULES_FORMAT_VERSION, "game": kind.game, "preset": rule_set.preset}
    return "\n".join([*_comment(heading), *_lines(settings, header | values, kind, ())]) + "\n"
