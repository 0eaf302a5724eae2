"""Turn a preset or a rules file, and single changes, into one game's validated settings."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from islandsim.simulator.config.files import read_text, read_toml, user_path, within_reason
from islandsim.simulator.config.names import match, quoted, same
from islandsim.simulator.config.schema import Schema, check_version
from islandsim.simulator.config.toml_lines import line_about
from islandsim.simulator.errors import InputError

RULES_FORMAT_VERSION = 1
DEFAULT_PRESET = "default"
MAX_KEY_DEPTH = 8
_SWITCHES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


class GameSettings(Schema):
    """A game's settings. Field defaults are the `default` preset; other presets list their changes."""

    game: ClassVar[str]
    presets: ClassVar[dict[str, dict[str, Any]]]
    whole_settings: ClassVar[tuple[str, ...]] = ()  # tables that have a name, and are replaced whole
    named_values: ClassVar[dict[str, Sequence[str]]] = {}  # of settings that take names

    @classmethod
    def preset_values(cls, preset: str) -> dict[str, Any]:
        return cls.presets[preset]

    @classmethod
    def read_linked_file(cls, setting: str, value: object, folder: Path) -> object:
        """A setting's value, or, if that names a data file relative to `folder`, the file's content."""
        return value

    @property
    def layout_name(self) -> str:
        """The island, as results name it."""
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
        """Every setting under the dotted key that `--set` takes."""
        return dict(_flatten(self.model_dump() | {name: getattr(self, name) for name in self.whole_settings}))


S = TypeVar("S", bound=GameSettings, covariant=True)


@dataclass(frozen=True)
class RuleSet(Generic[S]):
    """Settings, with the preset they started from and the name that results show."""

    name: str
    preset: str
    settings: S

    @property
    def description(self) -> str:
        changed = f"{self.preset} with {self.changes}" if self.changes else self.preset
        return changed if self.name == self.preset else f"{self.name} ({changed})"

    def changed(self, changes: Mapping[str, Any] | None) -> "RuleSet[S]":
        if not isinstance(changes or {}, Mapping):
            raise InputError(
                f'changes should be a dict, such as {{"max_turns": 100}}, not {quoted(changes)}.'
            )
        kind, values = type(self.settings), self.settings.model_dump()
        _apply(kind, values, dict(changes or {}), Path())
        return RuleSet(self.name, self.preset, kind.parse(values))

    @cached_property
    def changes(self) -> str:
        """The settings that differ from the preset, as `key=value` joined by semicolons."""
        kind = type(self.settings)
        standard = kind.parse(kind.preset_values(self.preset)).flat()
        changed = {key: value for key, value in self.settings.flat().items() if standard.get(key) != value}
        return ";".join(f"{key}={value_text(value)}" for key, value in changed.items())


def value_text(value: object) -> str:
    """A setting's value as `--set` takes it."""
    if isinstance(value, Schema):
        return str(value.model_dump()["name"])
    return (
        str(value)
        if isinstance(value, str | Path)
        else json.dumps(
            value,
            separators=(",", ":"),
            default=lambda odd: _plain(odd) if hasattr(odd, "tolist") else str(odd),
        )
    )


def _flatten(data: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in data.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def parse_value(text: str) -> object:
    value = _parsed(text)
    return value if within_reason(value) else text


def _parsed(text: str) -> object:
    if text.lower() in _SWITCHES:
        return _SWITCHES[text.lower()]
    text = re.sub(r"^\.(?=\d+$)", "0.", text)
    is_bare_list = "," in text and text[0] not in "[{"
    try:
        return tomllib.loads(f"value = [{text}]" if is_bare_list else f"value = {text}")["value"]
    except (ValueError, RecursionError):
        pass
    try:
        return json.loads(text)  # as results write a list of tables
    except (ValueError, RecursionError):
        return text


def _nested(path: list[str], value: object) -> object:
    return {path[0]: _nested(path[1:], value)} if path else value


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays, and tuples, as the types that a file would give."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _merged(old: object, new: object) -> object:
    """A table, such as `abilities`, is changed one entry at a time. So is a list, if given by places."""
    if isinstance(old, list) and isinstance(new, int):
        return [new]
    if isinstance(old, list) and isinstance(new, dict):
        places = {str(place): entry for place, entry in enumerate(old, 1)}
        if strays := new.keys() - places.keys():
            raise InputError(f"A list of {len(old)} has no entry {quoted(min(strays))}. Count them from 1.")
        return [_merged(entry, new[place]) if place in new else entry for place, entry in places.items()]
    if not isinstance(old, dict) or not isinstance(new, dict):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}


def _apply(kind: type[GameSettings], values: dict[str, Any], changes: dict[str, Any], folder: Path) -> None:
    for key, value in changes.items():
        head, *parts = key.split(".", MAX_KEY_DEPTH)
        name = match("setting", head, values)
        is_table = isinstance(values[name], dict | list) and name not in kind.whole_settings
        if parts and not is_table:
            raise InputError(f"{name} has no parts, so {quoted(key)} is not a setting. Set {name} itself.")
        value = kind.read_linked_file(name, _nested(parts, _plain(value)), folder)
        values[name] = value if name in kind.whole_settings else _merged(values[name], value)


@contextmanager
def toml_error_context(path: Path) -> Iterator[None]:
    """Prefix a bad-input message with a TOML file's name, and the line of the key that it names."""
    try:
        yield
    except InputError as error:
        if str(error).startswith((f"{path} ", f"{path},", f"{path}:", f"Cannot read {path}")):
            raise
        line = line_about(read_text(path), str(error)) if path.is_file() else None
        raise InputError(f"{path}, line {line}: {error}" if line else f"{path}: {error}") from None


def _read_rules_file(kind: type[GameSettings], path: Path) -> tuple[str, dict[str, Any]]:
    changes = read_toml(path)
    with toml_error_context(path):
        check_version(changes, "rules file", RULES_FORMAT_VERSION)
        changes.pop("format_version", None)
        game = changes.pop("game", kind.game)
        if not same(str(game), kind.game):
            raise InputError(f"These rules are for {quoted(game)}, not {kind.game}. Name that game instead.")
        return match("preset", str(changes.pop("preset", DEFAULT_PRESET)), kind.presets), changes


def load_rule_set(kind: type[S], rules: str | Path, changes: Mapping[str, Any] | None = None) -> RuleSet[S]:
    """Settings from a preset's name or a rules file's path, with `changes` on top."""
    path = user_path(rules)
    if "," in str(rules) and not path.exists():
        raise InputError(f"--rules takes one rule set here. To play several, use: compare --rules {rules}")
    is_file = rules not in kind.presets and bool(path.suffix or len(path.parts) > 1 or path.is_file())
    preset, filed = (
        _read_rules_file(kind, path) if is_file else (match("rules", str(rules), kind.presets), {})
    )
    settings = kind.parse(kind.preset_values(preset))
    if is_file:
        with toml_error_context(path):
            values = settings.model_dump()
            _apply(kind, values, filed, path.parent)
            settings = kind.parse(values)
    rule_set = RuleSet(path.name if is_file else preset, preset, settings)
    return rule_set.changed(changes) if changes else rule_set
