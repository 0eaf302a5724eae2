"""List the settings, and write or check a rules file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from islandsim.games.grid import Grid
from islandsim.games.spec import DEFAULT_GAME, get_game
from islandsim.simulator.config.files import check_writable, read_toml, user_path, write_whole
from islandsim.simulator.config.rules_file import rules_text
from islandsim.simulator.config.settings import DEFAULT_PRESET, toml_error_context, value_text


def _meaning(schema: Any, key: str) -> str:
    """The description of the innermost part of a dotted key that has one."""
    meaning = ""
    for part in key.split("."):
        if field := getattr(schema, "model_fields", {}).get(part):
            meaning, schema = field.description or meaning, field.annotation
    return meaning


def list_settings(game: str = DEFAULT_GAME) -> pd.DataFrame:
    """Every setting with its value in each preset."""
    played = get_game(game)
    presets = {name: played.rule_set(name, None).settings.flat() for name in played.settings.presets}
    return pd.DataFrame(
        {
            "game": played.name,
            "setting": key,
            **{name: value_text(values[key]) for name, values in presets.items()},
            "meaning": _meaning(played.settings, key),
        }
        for key in next(iter(presets.values()))
    )


def show_rules(
    game: str = DEFAULT_GAME,
    *,
    rules: str | Path = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
) -> str:
    """A complete, commented rules file. It is also written to `out`, if that is given."""
    played = get_game(game)
    rule_set = played.rule_set(rules, changes)
    heading = (
        f"Rules for {played.title}. Whatever you leave out is as in the preset. {rule_set.settings.caveat()}"
    )
    text = rules_text(rule_set, heading, only_changes=False)
    if out is not None:
        check_writable(user_path(out), overwrite=overwrite)
        write_whole(user_path(out), text)
    return text


def check_rules(file: str | Path, game: str | None = None) -> list[str]:
    """What a rules file changes, and then any warnings. A fault raises InputError, with its key and line."""
    path = user_path(file)
    with toml_error_context(path):
        played = get_game(game or str(read_toml(path).get("game", DEFAULT_GAME)))
    rule_set = played.rule_set(path.absolute() if str(path) in played.settings.presets else path, None)
    with toml_error_context(path):
        played.cells(rule_set.settings, Grid(policy="random"))
    changes = rule_set.changes.replace(";", "; ") or "no changes"
    return [f"{file}: {played.title}, {rule_set.preset} with {changes}.", *rule_set.settings.warnings()]
