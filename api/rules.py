"""List the settings, and write or check a rules file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from islandsim.games.grid import Grid
from islandsim.games.spec import DEFAULT_GAME, find_game
from islandsim.simulator.config.files import check_writable, read_toml, user_path, write_whole
from islandsim.simulator.config.rules_file import rules_text
from islandsim.simulator.config.settings import DEFAULT_PRESET, blaming_line, value_text


def _meaning(schema: Any, key: str) -> str:
    """The description of the innermost part of a dotted key that has one."""
    meaning = ""
    for part in key.split("."):
        if field := getattr(schema, "model_fields", {}).get(part):
            meaning, schema = field.description or meaning, field.annotation
    return meaning


def list_settings(game: str = DEFAULT_GAME) -> pd.DataFrame:
    """Every setting with its value in each preset."""
    played = find_game(game)
    presets = {name: played.rulebook(name, None).settings.flat() for name in played.settings.presets}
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
    played = find_game(game)
    rulebook = played.rulebook(rules, changes)
    heading = (
        f"Rules for {played.title}. Whatever you leave out is as in the preset. {rulebook.settings.caveat()}"
    )
    text = rules_text(rulebook, heading, only_changes=False)
    if out is not None:
        check_writable(user_path(out), overwrite=overwrite)
        write_whole(user_path(out), text)
    return text


def check_rules(file: str | Path, game: str | None = None) -> list[str]:
    """What a rules file changes, and then any warnings. A fault raises InputError, with its key and line."""
    path = user_path(file)
    with blaming_line(path):
        played = find_game(game or str(read_toml(path).get("game", DEFAULT_GAME)))
    rulebook = played.rulebook(path.absolute() if str(path) in played.settings.presets else path, None)
    with blaming_line(path):
        played.cells(rulebook.settings, Grid(policy="random"))
    changes = rulebook.changes.replace(";", "; ") or "no changes"
    return [f"{file}: {played.title}, {rulebook.preset} with {changes}.", *rulebook.settings.warnings()]
