"""Turn a preset or a rules file, and single changes, into one game's validated settings.

Later sources win: the preset's values, then the file's, then the changes. A key may be dotted, as in
`abilities.pilot` or `water_meter.3`, to change one entry of a table or a list.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from islandsim.simulator.config.files import user_path
from islandsim.simulator.config.names import check_distinct, match, normalised, quoted, same
from islandsim.simulator.config.readers import parse_json, parse_toml, read_text, read_toml
from islandsim.simulator.config.schema import Schema, check_version
from islandsim.simulator.config.toml_lines import line_about
from islandsim.simulator.errors import InputError, arg

RULES_FORMAT_VERSION = 1
DEFAULT_PRESET = "default"
MAX_KEY_DEPTH = 8
HEADER_KEYS = ("format_version", "game", "preset")  # of a rules file; all its other keys are settings
_THOUSANDS = re.compile(r"[1-9]\d?,\d{3}")  # as in max_turns=1,000
_SWITCHES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


class GameSettings(Schema):
    """A game's settings. Field defaults are the `default` preset; other presets list their changes."""

    game: ClassVar[str]
    presets: ClassVar[dict[str, dict[str, Any]]]
    whole_settings: ClassVar[tuple[str, ...]] = ()  # those, like a board, that are replaced and never merged
    named_values: ClassVar[dict[str, Sequence[str]]] = {}  # the choices of each setting that takes a name
    key_aliases: ClassVar[Mapping[str, str]] = {}  # other names for the keys of its tables, in lower case
    setup_settings: ClassVar[tuple[str, ...]] = ()  # those that a game from a position has no use for

    @classmethod
    def preset_values(cls, preset: str) -> dict[str, Any]:
        """The values of a preset, as far as they differ from the fields' defaults."""
        return cls.presets[preset]

    @classmethod
    def of_preset(cls, preset: str) -> Self:
        """The settings of a preset."""
        return cls.parse(cls.preset_values(preset))

    @classmethod
    def read_linked_file(cls, setting: str, value: object, folder: Path) -> object:
        """A setting's value, or, if that names a data file relative to `folder`, the file's content."""
        return value

    @property
    def layout_name(self) -> str:
        """The name of the island's layout or board, for the `layout` column of results."""
        raise NotImplementedError

    def warnings(self) -> list[str]:
        """What a designer should know before trusting a result under these settings."""
        return []

    def caveat(self) -> str:
        """What is assumed, for a line under every result; empty if nothing is."""
        return ""

    def file_values(self) -> dict[str, Any]:
        """Every setting as a rules file gives it."""
        return self.model_dump()

    def flat(self) -> dict[str, Any]:
        """Every setting under the dotted key that `changes` takes."""
        return dict(_flatten(self.model_dump() | {name: getattr(self, name) for name in self.whole_settings}))


S = TypeVar("S", bound=GameSettings, covariant=True)
# A preset's name, a rules file, or such a file's keys and values.
RulesSource = str | Path | Mapping[str, Any]


@dataclass(frozen=True)
class RuleSet(Generic[S]):
    """Settings, with the preset they started from and the name that results show."""

    name: str
    preset: str
    settings: S

    @property
    def description(self) -> str:
        """Its name for people, such as "house.toml (published with hand_limit=6)"."""
        changed = f"{self.preset} with {self.changes}" if self.changes else self.preset
        return changed if self.name == self.preset else f"{self.name} ({changed})"

    def changed(self, changes: Mapping[str, Any] | None) -> "RuleSet[S]":
        """The same rule set with some settings changed, and validated again."""
        if not isinstance(changes or {}, Mapping):
            example = '{"max_turns": 100}'
            raise InputError(f"{arg('changes')} should be a dict, such as {example}, not {quoted(changes)}.")
        return RuleSet(self.name, self.preset, _changed(self.settings, changes or {}, Path()))

    @cached_property
    def changes(self) -> str:
        """The settings that differ from the preset, as `key=value` joined by semicolons."""
        standard = self.settings.of_preset(self.preset).flat()
        changed = {key: value for key, value in self.settings.flat().items() if standard.get(key) != value}
        return ";".join(f"{key}={value_text(value)}" for key, value in changed.items())


def value_text(value: object) -> str:
    """A setting's value as text, as results show it and the command line takes it."""
    if isinstance(value, Schema):
        return str(value.model_dump()["name"])
    if isinstance(value, str | Path):
        return str(value)
    return json.dumps(as_plain(value), separators=(",", ":"), default=str)


def _flatten(data: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in data.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def parse_value(text: str) -> object:
    """The opposite of `value_text`: a number, a switch such as `off`, a list, a table, or else the text."""
    if text.lower() in _SWITCHES:
        return _SWITCHES[text.lower()]
    if _THOUSANDS.fullmatch(text):
        return int(text.replace(",", ""))
    text = re.sub(r"^\.(?=\d+$)", "0.", text)  # TOML does not take .5
    is_bare_list = "," in text and text[0] not in "[{"
    with suppress(InputError):
        return parse_toml(Path(), f"value = [{text}]" if is_bare_list else f"value = {text}")["value"]
    with suppress(ValueError):  # also raised if there are several values
        [(_, value)] = parse_json(Path(), text, exact=True)  # as results write a list of tables
        return value
    return text


def _nested(path: list[str], value: object) -> object:
    """["a", "b"] and 1 give {"a": {"b": 1}}."""
    return {path[0]: _nested(path[1:], value)} if path else value


def as_plain(value: Any) -> Any:
    """NumPy's numbers and arrays, and tuples, as the types that a file would give."""
    if isinstance(value, Mapping):
        return {key: as_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _merged(old: object, new: object, aliases: Mapping[str, str]) -> object:
    """A table, such as `abilities`, is changed one entry at a time. So is a list, by position from 1."""
    if isinstance(old, list) and isinstance(new, int):
        return [new]
    if isinstance(old, list) and isinstance(new, dict):
        entries = {str(position): entry for position, entry in enumerate(old, 1)}
        if unknown := new.keys() - entries.keys():
            raise InputError(f"A list of {len(old)} has no entry {quoted(min(unknown))}. Count them from 1.")
        return [
            _merged(entry, new[position], aliases) if position in new else entry
            for position, entry in entries.items()
        ]
    if not isinstance(old, dict) or not isinstance(new, dict):
        return new

    def spelling(key: object) -> str:
        return aliases.get(str(key).lower(), str(key).lower())

    check_distinct(new, spelling)
    old_keys = {spelling(key): key for key in old}
    spelled = {key if key in old else old_keys.get(spelling(key), key): value for key, value in new.items()}
    return old | {key: _merged(old.get(key), value, aliases) for key, value in spelled.items()}


def _changed(settings: GameSettings, changes: Mapping[str, Any], folder: Path) -> Any:
    """Apply changes in order. A file that one of them names is relative to `folder`."""
    values = settings.model_dump()
    for key, value in changes.items():
        head, *parts = str(key).split(".", MAX_KEY_DEPTH)
        name = match("setting", head, values)
        is_table = isinstance(values[name], dict | list) and name not in settings.whole_settings
        if parts and not is_table:
            raise InputError(f"{name} has no parts, so {quoted(key)} is not a setting. Set {name} itself.")
        value = settings.read_linked_file(name, _nested(parts, as_plain(value)), folder)
        is_whole = name in settings.whole_settings
        values[name] = value if is_whole else _merged(values[name], value, settings.key_aliases)
    return settings.parse(values)


@contextmanager
def toml_error_context(path: Path) -> Iterator[None]:
    """Like `error_context` for a TOML file, but with the line of the key that the message names."""
    try:
        yield
    except InputError as error:
        if str(error).startswith((f"{path} ", f"{path},", f"{path}:", f"Cannot read {path}")):
            raise
        line = line_about(read_text(path), str(error)) if path.is_file() else None
        raise InputError(f"{path}, line {line}: {error}" if line else f"{path}: {error}") from None


def _from_keys(kind: type[S], data: Mapping[str, Any], path: Path | None = None) -> RuleSet[S]:
    """The rule set that a rules file's keys give. Without a `path`, it goes by the name of its preset."""
    check_distinct(data, lambda key: ".".join(map(normalised, key.split("."))))
    headers = {normalised(key): key for key in HEADER_KEYS}
    data = {headers.get(normalised(str(key)), key): value for key, value in data.items()}
    check_version(data, "rules file", RULES_FORMAT_VERSION)
    game = data.get("game", kind.game)
    if not same(str(game), kind.game):
        raise InputError(f"These rules are for {quoted(game)}, not {kind.game}. Name that game instead.")
    preset = match("preset", str(data.get("preset", DEFAULT_PRESET)), kind.presets)
    changes = {key: value for key, value in data.items() if key not in HEADER_KEYS}
    settings = _changed(kind.of_preset(preset), changes, path.parent if path else Path())
    return RuleSet(path.name if path else preset, preset, settings)


def _from_name(kind: type[S], rules: str | Path) -> RuleSet[S]:
    path = user_path(rules)
    if "," in str(rules) and not path.exists():
        raise InputError(
            f"{arg('rules')} takes one rule set here. To play several, use: compare {arg('rules', rules)}"
        )
    if rules in kind.presets or not (path.suffix or len(path.parts) > 1 or path.is_file()):
        preset = match("rules", str(rules), kind.presets)
        return RuleSet(preset, preset, kind.of_preset(preset))
    data = read_toml(path)
    with toml_error_context(path):
        return _from_keys(kind, data, path)


def load_rule_set(kind: type[S], rules: RulesSource, changes: Mapping[str, Any] | None = None) -> RuleSet[S]:
    """The rule set of a preset, a rules file or a dict, with `changes` on top."""
    if not isinstance(rules, str | Path | Mapping):
        raise InputError(f"{arg('rules')} should be a preset, a rules file or a dict, not {quoted(rules)}.")
    rule_set = _from_keys(kind, rules) if isinstance(rules, Mapping) else _from_name(kind, rules)
    return rule_set.changed(changes) if changes else rule_set
