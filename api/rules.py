"""List the settings, and write or check a rules file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from islandsim.games.spec import DEFAULT_GAME, get_game
from islandsim.runs.checking import checked_warnings
from islandsim.simulator.config.files import user_path, write_whole
from islandsim.simulator.config.locks import reserved_file
from islandsim.simulator.config.readers import read_toml
from islandsim.simulator.config.rules_file import rules_text
from islandsim.simulator.config.settings import DEFAULT_PRESET, RulesSource, toml_error_context, value_text


def _meaning(schema: Any, key: str) -> str:
    """The description of the innermost part of a dotted key that has one."""
    meaning = ""
    for part in key.split("."):
        if field := getattr(schema, "model_fields", {}).get(part):
            meaning, schema = field.description or meaning, field.annotation
    return meaning


def list_settings(game: str = DEFAULT_GAME) -> pd.DataFrame:
    """List every setting, by the key that `changes` and rules files take.

    Parameters
    ----------
    game : {"forbidden-island", "fireball-island"}, default "forbidden-island"
        Which game.

    Returns
    -------
    DataFrame
        Each `setting`, its value as text in a column for each preset, and its `meaning`.

    Examples
    --------
    >>> import islandsim
    >>> islandsim.list_settings().set_index("setting").loc["hand_limit", "published"]
    '5'
    """
    spec = get_game(game)
    presets = {name: spec.rule_set(name, None).settings.flat() for name in spec.settings.presets}
    return pd.DataFrame(
        {
            "game": spec.name,
            "setting": key,
            **{name: value_text(values[key]) for name, values in presets.items()},
            "meaning": _meaning(spec.settings, key),
        }
        for key in next(iter(presets.values()))
    )


def show_rules(
    game: str = DEFAULT_GAME,
    *,
    rules: RulesSource = DEFAULT_PRESET,
    changes: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
) -> str:
    """Make a complete rules file, with each setting's meaning and limits in comments.

    Parameters
    ----------
    game : {"forbidden-island", "fireball-island"}, default "forbidden-island"
        Which game.
    rules : str, path or dict, default "default"
        A preset ("default" or "published"), a TOML rules file, or a dict with such a file's keys.
    changes : dict, optional
        Settings to change on top of `rules`, such as ``{"hand_limit": 6}``. `list_settings` lists them.
    out : path, optional
        Also write it here.
    overwrite : bool, default False
        Whether `out` may replace a file that exists.

    Returns
    -------
    str
        The file's text.

    Examples
    --------
    >>> import islandsim
    >>> "hand_limit = 6" in islandsim.show_rules(rules={"preset": "published", "hand_limit": 6})
    True
    """
    spec = get_game(game)
    rule_set = spec.rule_set(rules, changes)
    heading = (
        f"Rules for {spec.title}. Whatever you leave out is as in the preset. {rule_set.settings.caveat()}"
    )
    text = rules_text(rule_set, heading, only_changes=False)
    if out is not None:
        with reserved_file(user_path(out), overwrite=overwrite):
            write_whole(user_path(out), text)
    return text


def check_rules(file: str | Path, game: str | None = None) -> list[str]:
    """Check a rules file, and warn of a game that plainly cannot be won.

    Parameters
    ----------
    file : path
        A TOML rules file.
    game : {"forbidden-island", "fireball-island"}, optional
        Default: the game that the file names, or else Forbidden Island.

    Returns
    -------
    list of str
        What the file changes from its preset, and then any warnings.

    Raises
    ------
    InputError
        If the file is wrong. The message gives the key and its line.

    Examples
    --------
    >>> import islandsim
    >>> _ = islandsim.show_rules(changes={"helicopter_cards": 0}, out="mine.toml")
    >>> islandsim.check_rules("mine.toml")[1:]
    ['No game can be won: there is no helicopter to escape with.']
    """
    path = user_path(file)
    with toml_error_context(path):
        spec = get_game(game or str(read_toml(path).get("game", DEFAULT_GAME)))
    # A file that has a preset's name is given by its whole path, or it would be taken for the preset.
    rule_set = spec.rule_set(path.absolute() if str(path) in spec.settings.presets else path, None)
    with toml_error_context(path):
        warnings = checked_warnings(spec, rule_set.settings)
    changes = rule_set.changes.replace(";", "; ") or "no changes"
    overrides = "".join(f" Override {text.replace(';', '; ')}." for text in rule_set.override_texts)
    return [f"{file}: {spec.title}, {rule_set.preset} with {changes}.{overrides}", *warnings]
