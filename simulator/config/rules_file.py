"""Write rules files for people to edit, with each setting's meaning and limits in a comment above it."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import tomlkit
from pydantic.fields import FieldInfo

from islandsim.simulator.config.overrides import CONDITIONS, OVERRIDES, Override
from islandsim.simulator.config.parameters import choices
from islandsim.simulator.config.settings import RULES_FORMAT_VERSION, GameSettings, RuleSet

COMMENT_WIDTH = 98
# The words for each of pydantic's constraints.
_LIMITS = {"ge": "from {}", "le": "to {}", "min_length": "from {}", "max_length": "to {} entries"}


def _add_comment(table: Any, text: str) -> None:
    for line in textwrap.wrap(text, COMMENT_WIDTH, break_on_hyphens=False):
        table.add(tomlkit.comment(line))


def _explanation(field: FieldInfo, values: Sequence[Any]) -> str:
    """A setting's comment: its meaning, its limits, and the names among its possible `values`."""
    limits = [
        form.format(getattr(constraint, name))
        for name, form in _LIMITS.items()
        for constraint in field.metadata
        if hasattr(constraint, name)
    ]
    named = [value for value in values if isinstance(value, str)]
    parts = [
        field.description,
        " ".join(limits).capitalize() if len(limits) > 1 else "",
        f"Named: {', '.join(named)}" if named else "",
    ]
    return " ".join(f"{part}." for part in parts if part)


def _item(value: Any) -> Any:
    """A value laid out for reading: a list of tables with one on each line, and an island row by row."""
    if isinstance(value, list) and any(isinstance(entry, dict) for entry in value):
        entries = tomlkit.array().multiline(multiline=True)
        for entry in value:
            entries.append(tomlkit.inline_table())
            entries[-1].update(entry)
        return entries
    # An island's map, with / between rows.
    if isinstance(value, str) and "/" in value and set(value) <= set("#./"):
        return tomlkit.value('"""\n' + value.replace("/", "\n") + '\n"""')
    return value


def _fill(table: Any, values: Mapping[str, Any], schema: Any, settings: GameSettings | None = None) -> Any:
    """Add the plain values to a TOML table, and then the subtables, which TOML wants last.

    `schema` is the pydantic class that describes the values. `settings` is given only for the top-level
    table.
    """
    fields = getattr(schema, "model_fields", {})
    for name in sorted(values, key=lambda name: isinstance(values[name], dict)):
        value, field = values[name], fields.get(name)
        if value is None:
            continue
        comment = field and _explanation(field, choices(settings, name) if settings else ())
        if comment:
            table.add(tomlkit.nl())
            _add_comment(table, comment)
        if isinstance(value, dict):
            table.add(name, _fill(tomlkit.table(is_super_table=False), value, field and field.annotation))
        else:
            table.add(name, _item(value))
        if comment and isinstance(value, dict):
            table[name].trivia.indent = ""  # no blank line between a table and its comment
    return table


def _differing(
    values: Mapping[str, Any], standard: Mapping[str, Any], whole: Sequence[str] = ()
) -> dict[str, Any]:
    """The values that differ from the `standard` ones.

    A table keeps only its differing entries, unless it is named in `whole`.
    """
    changed = {}
    for name, value in values.items():
        if value != standard.get(name):
            is_compared_by_entry = isinstance(value, dict) and name in standard and name not in whole
            changed[name] = _differing(value, standard[name]) if is_compared_by_entry else value
    return changed


def _assignments(values: Mapping[str, Any], path: Sequence[str] = ()) -> Iterator[str]:
    """A line for each value, however deep, under its dotted key."""
    for name, value in values.items():
        keys = [*path, str(name)]
        if isinstance(value, dict) and value:
            yield from _assignments(value, keys)
        elif value is not None:
            item = tomlkit.inline_table() if value == {} else tomlkit.item(_item(value))
            yield f"{tomlkit.key(keys).as_string()} = {item.as_string()}\n"


def _overrides_text(overrides: Sequence[Override]) -> str:
    """The overrides, under a comment. Without any, that has an example: `overrides = []` would bar more."""
    lines = [
        f"\n# {GameSettings.model_fields[OVERRIDES].description}.\n",
        "# Give each players, difficulty or both, as one value or a list, and then any settings.\n",
    ]
    if not overrides:
        lines.append(f"# [[{OVERRIDES}]]\n# players = 2\n# max_turns = 100\n")
    for override in overrides:
        lone = {key: override[key][0] for key in CONDITIONS if len(override.get(key, ())) == 1}
        lines += [f"\n[[{OVERRIDES}]]\n", *_assignments(override | lone)]
    return "".join(lines)


def rules_text(rule_set: RuleSet[GameSettings], heading: str, *, only_changes: bool) -> str:
    """A rules file that gives these settings, each with its meaning and its limits."""
    settings = rule_set.settings
    values = settings.file_values()
    overrides = values.pop(OVERRIDES)
    if only_changes:
        values = _differing(
            values, settings.of_preset(rule_set.preset).file_values(), settings.whole_settings
        )
    header = {"format_version": RULES_FORMAT_VERSION, "game": settings.game, "preset": rule_set.preset}
    document = tomlkit.document()
    _add_comment(document, heading)
    text = _fill(document, header | values, type(settings), settings).as_string()
    return text + _overrides_text(overrides) if overrides or not only_changes else text
