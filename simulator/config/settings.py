"""Turn a preset or a rules file, and single changes, into one game's validated settings.

Later sources win: the preset's values, then the file's, then its overrides, then the changes. A key may be
dotted, as in `abilities.pilot` or `water_meter.3`, to change one entry of a table or a list.

Overrides stay in the settings until `for_cell` applies them. So a change wins over them by taking its key
out of them.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from pydantic import Field

from islandsim.simulator.config import overrides as o
from islandsim.simulator.config.files import error_context, user_path
from islandsim.simulator.config.merging import merged, nested, superseded
from islandsim.simulator.config.names import check_distinct, match, normalised, quoted, same
from islandsim.simulator.config.overrides import OVERRIDES, Combination, Override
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
    added_fields: ClassVar[dict[str, Any]] = {OVERRIDES: []}  # a game's own list must include these
    player_counts: ClassVar[range]
    whole_settings: ClassVar[tuple[str, ...]] = ()  # those, like a board, that are replaced and never merged
    named_values: ClassVar[dict[str, Sequence[str]]] = {}  # the choices of each setting that takes a name
    key_aliases: ClassVar[Mapping[str, str]] = {}  # other names for the keys of its tables, in lower case
    setup_settings: ClassVar[tuple[str, ...]] = ()  # those that a game from a position has no use for

    overrides: list[Override] = Field(
        [],
        max_length=o.MAX_OVERRIDES,
        description="Settings for some difficulties or numbers of players only; later ones win",
    )

    @classmethod
    def parse(cls, data: object, *, stored: bool = False) -> Self:
        """Validate `data`, and its overrides in every combination that they apply to."""
        settings = super().parse(data, stored=stored)
        return settings._with_checked_overrides() if settings.overrides else settings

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

    @classmethod
    def file_value(cls, setting: str, value: Any) -> Any:
        """The opposite of `read_linked_file`: a setting's plain value, or a name that stands for it."""
        return value

    @property
    def difficulty_names(self) -> list[str]:
        """The difficulties that can be played."""
        raise NotImplementedError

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
        values = self._file_values_of(self.model_dump())
        return values | {OVERRIDES: [self._file_values_of(override) for override in self.overrides]}

    def _file_values_of(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.file_value(name, value) for name, value in values.items()}

    def flat(self) -> dict[str, Any]:
        """Every setting under the dotted key that `changes` takes. The overrides are left out."""
        whole = {name: getattr(self, name) for name in self.whole_settings}
        return dict(_flatten(self.model_dump(exclude={OVERRIDES}) | whole))

    @property
    def combinations(self) -> list[Combination]:
        """Every difficulty with every number of players."""
        return [Combination(*one) for one in product(self.difficulty_names, self.player_counts)]

    def for_cell(
        self, difficulty: str | None, players: int, check: Callable[[Self], object] = lambda _: None
    ) -> Self:
        """The settings that are played at a difficulty by a number of players. They have no overrides.

        If `difficulty` is None, only overrides that name none apply. `check` is called with the result. If
        it raises InputError because of an override, the message gains that override's number.
        """
        with suppress(InputError):  # a position's difficulty is still as it was typed
            difficulty = difficulty and match("difficulty", difficulty, self.difficulty_names)
        numbers = self._applying(difficulty, players)
        try:
            settings = self._overridden(numbers)
            check(settings)
        except InputError as error:
            raise self._blamed(error, numbers, check) from None
        return settings

    def for_position(self, position: Any) -> Self:
        """The settings under which a position is played on."""
        return self.for_cell(*Combination.of_position(position)) if self.overrides else self

    def warnings_in(self, combinations: Iterable[Combination]) -> list[str]:
        """The warnings of the settings for these combinations. One that holds only in some says in which."""
        if not self.overrides:
            return self.warnings()
        played = list(dict.fromkeys(combinations))
        where: dict[str, list[Combination]] = {}
        for combination in played:
            for warning in self.for_cell(*combination).warnings():
                where.setdefault(warning, []).append(combination)
        conditions = {warning: o.describe(some, played) for warning, some in where.items()}
        return [f"{text[0].upper()}{text[1:]}: {one}" if text else one for one, text in conditions.items()]

    def caveat_in(self, combinations: Iterable[Combination]) -> str:
        """The distinct caveats of the settings for these combinations, as one line."""
        caveats = (self.for_cell(*one).caveat() for one in dict.fromkeys(combinations))
        return " ".join(filter(None, dict.fromkeys(caveats)))

    def _applying(self, difficulty: str | None, players: int) -> tuple[int, ...]:
        """The numbers, from 1, of the overrides that apply."""
        return tuple(n for n, one in enumerate(self.overrides, 1) if o.applies(one, difficulty, players))

    def _overridden(self, numbers: Sequence[int]) -> Self:
        """The settings with the overrides of these numbers applied, and with none left."""
        if not numbers:
            return self.model_copy(update={OVERRIDES: []}) if self.overrides else self
        values = self.model_dump(exclude={OVERRIDES})
        for number in numbers:
            for key, change in o.changes_of(self.overrides[number - 1]).items():
                _merge_into(values, match("setting", key, values), change, self)
        settings = self.parse(values)
        if added := [name for name in settings.difficulty_names if name not in self.difficulty_names]:
            raise InputError(
                f"{added[0]} is not a difficulty. Check its spelling, or add it above the overrides too."
            )
        return settings

    def _fault(self, numbers: Sequence[int], check: Callable[[Self], object] = lambda _: None) -> str:
        """What is wrong with the settings under the overrides of these numbers. Empty if nothing is."""
        try:
            check(self._overridden(numbers))
        except InputError as error:
            return str(error)
        return ""

    def _blamed(
        self, error: InputError, numbers: tuple[int, ...], check: Callable[[Self], object]
    ) -> InputError:
        """An error under some overrides, with the number of the one that brought it about, if any did.

        If only some of that override's combinations have the error, it says which.
        """
        while numbers and self._fault(numbers[:-1], check) == str(error):
            numbers = numbers[:-1]
        if not numbers:
            return error
        met = [one for one in self.combinations if numbers[-1] in self._applying(*one)]
        failing = [one for one in met if self._fault(self._applying(*one), check) == str(error)]
        conditions = f", {o.describe(failing, self.combinations)}" if 0 < len(failing) < len(met) else ""
        return InputError(f"{OVERRIDES}[{numbers[-1]}]{conditions}: {error}")

    def _with_checked_overrides(self) -> Self:
        """The same settings with their overrides' conditions as lists, and without any that is empty."""
        overrides = []
        for number, override in enumerate(self.overrides, 1):
            with error_context(f"{OVERRIDES}[{number}]"):
                known = self.difficulty_names, self.key_aliases, self.player_counts
                overrides.append(o.with_checked_conditions(override, *known))
        settings = self.model_copy(update={OVERRIDES: overrides})
        applying = {settings._applying(*one): one for one in settings.combinations}
        for combination in applying.values():
            settings.for_cell(*combination)
        settings._check_hidden_values(list(applying))
        return settings.model_copy(update={OVERRIDES: [one for one in overrides if o.changes_of(one)]})

    def _check_hidden_values(self, applying: Sequence[tuple[int, ...]]) -> None:
        """Refuse a value that no cell could have, even if later overrides replace it in every one.

        A fault between two settings is let pass, since a later override puts it right.
        """
        for number, override in enumerate(self.overrides, 1):
            if not any(numbers[-1:] == (number,) for numbers in applying):
                numbers = next(numbers for numbers in applying if number in numbers)
                fault = self._fault(numbers[: numbers.index(number) + 1])
                if re.split(r"[.:\[]", fault)[0] in o.changes_of(override):
                    raise InputError(f"{OVERRIDES}[{number}]: {fault}")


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
        changed += "".join(f" [{text}]" for text in self.override_texts)
        return changed if self.name == self.preset else f"{self.name} ({changed})"

    def changed(self, changes: Mapping[str, Any] | None) -> "RuleSet[S]":
        """The same rule set with some settings changed, and validated again."""
        if not isinstance(changes or {}, Mapping):
            example = '{"max_turns": 100}'
            raise InputError(f"{arg('changes')} should be a dict, such as {example}, not {quoted(changes)}.")
        return RuleSet(self.name, self.preset, _changed(self.settings, changes or {}, Path()))

    def for_cell(self, difficulty: str | None, players: int) -> "RuleSet[S]":
        """The rule set that is played at a difficulty by a number of players: see `GameSettings.for_cell`."""
        if not self.settings.overrides:
            return self
        return RuleSet(self.name, self.preset, self.settings.for_cell(difficulty, players))

    def played_in(self, combinations: Iterable[Combination]) -> "list[RuleSet[S]]":
        """The different rule sets that these combinations play."""
        distinct = {self.settings._applying(*one): one for one in combinations}
        return [self.for_cell(*one) for one in distinct.values()]

    @cached_property
    def override_texts(self) -> list[str]:
        """Each override in words, such as "with 1 player: hand_limit=7"."""
        texts = []
        for override in self.settings.overrides:
            changes = o.changes_of(override)
            names = {key: changes[key]["name"] for key in self.settings.whole_settings if key in changes}
            assigned = ";".join(f"{key}={value_text(value)}" for key, value in _flatten(changes | names))
            texts.append(f"{o.conditions_text(**o.conditions_of(override))}: {assigned}")
        return texts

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


def as_plain(value: Any) -> Any:
    """NumPy's numbers and arrays, and tuples, as the types that a file would give."""
    if isinstance(value, Mapping):
        return {key: as_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _merge_into(values: dict[str, Any], name: str, change: object, settings: GameSettings) -> None:
    """Change the setting `name` among some `values`, which need not have it yet."""
    is_whole = name in settings.whole_settings
    values[name] = change if is_whole else merged(values.get(name), change, settings.key_aliases)


def _read_change(
    settings: GameSettings, values: Mapping[str, Any], key: object, value: object, folder: Path
) -> tuple[str, Any]:
    """The setting among `values` that a dotted key names, and the change to it, with any linked file read."""
    head, *parts = str(key).split(".", MAX_KEY_DEPTH)
    name = match("setting", head, values)
    is_table = isinstance(values[name], dict | list) and name not in settings.whole_settings
    if parts and not is_table:
        raise InputError(f"{name} has no parts, so {quoted(key)} is not a setting. Set {name} itself.")
    change = settings.read_linked_file(name, nested(parts, as_plain(value)), folder)
    if isinstance(values[name], list) and isinstance(change, int):
        return name, [change]
    return name, as_plain(change.model_dump()) if isinstance(change, Schema) else change


def _read_override(
    settings: GameSettings, values: Mapping[str, Any], table: object, folder: Path
) -> Override:
    """An override with one properly spelled key for each condition and each setting that it changes."""
    if not isinstance(table, dict):
        raise InputError(f"Expected players or difficulty, and then settings, not {quoted(table)}.")
    check_distinct(table, _key_spelling)
    known = dict.fromkeys(o.CONDITIONS) | dict(values)
    override: Override = {}
    for key, value in table.items():
        if any(same(str(key).partition(".")[0], name) for name in (*HEADER_KEYS, OVERRIDES)):
            raise InputError(f"{key} is for the whole file. Move it to the top, above every [table].")
        _merge_into(override, *_read_change(settings, known, key, value, folder), settings)
    return override


def _read_overrides(
    settings: GameSettings, values: Mapping[str, Any], change: object, folder: Path
) -> list[Override]:
    """The overrides among `values` after a change to them. A lone table stands for a list of one."""
    is_lone = isinstance(change, dict) and not all(str(key).isdigit() for key in change)
    tables = [change] if is_lone else merged(values[OVERRIDES], change, settings.key_aliases)
    if not isinstance(tables, list):
        raise InputError(f"{OVERRIDES}: Expected a table [[{OVERRIDES}]] for each, not {quoted(tables)}.")
    overrides = []
    for number, table in enumerate(tables, 1):
        with error_context(f"{OVERRIDES}[{number}]"):
            overrides.append(_read_override(settings, values, table, folder))
    return overrides


def _changed(settings: GameSettings, changes: Mapping[str, Any], folder: Path) -> Any:
    """Apply changes in order. A file that one of them names is relative to `folder`."""
    values = settings.model_dump()
    for key, value in changes.items():
        name, change = _read_change(settings, values, key, value, folder)
        if name == OVERRIDES:
            values[name] = _read_overrides(settings, values, change, folder)
            continue
        _merge_into(values, name, change, settings)
        winner = {name: None if name in settings.whole_settings else change}
        for number, override in enumerate(values[OVERRIDES], 1):
            with error_context(f"{OVERRIDES}[{number}]"):
                values[OVERRIDES][number - 1] = superseded(override, winner, settings.key_aliases)
    return settings.parse(values)


def _key_spelling(key: str) -> str:
    return ".".join(map(normalised, key.split(".")))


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
    check_distinct(data, _key_spelling)
    headers = {normalised(key): key for key in HEADER_KEYS}
    data = {headers.get(normalised(str(key)), key): value for key, value in data.items()}
    check_version(data, "rules file", RULES_FORMAT_VERSION)
    game = data.get("game", kind.game)
    if not same(str(game), kind.game):
        raise InputError(f"These rules are for {quoted(game)}, not {kind.game}. Name that game instead.")
    preset = match("preset", str(data.get("preset", DEFAULT_PRESET)), kind.presets)
    changes = o.in_winning_order({key: value for key, value in data.items() if key not in HEADER_KEYS}, {})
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
