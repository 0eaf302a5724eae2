"""What there is to choose from."""

from typing import Any

import pandas as pd

from islandsim.api.games import DEFAULT_GAME, find_game
from islandsim.simulator.rulebook import value_text


def list_policies(game: str = DEFAULT_GAME) -> pd.DataFrame:
    """The built-in policies, each with a line on how it plays."""
    played = find_game(game)
    listed = played.catalogue.policies.values()
    return pd.DataFrame([{"game": played.name, "policy": one.name, "summary": one.summary} for one in listed])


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
