"""What there is to choose from."""

from typing import Any

import pandas as pd

from islandsim.api.games import Game
from islandsim.simulator.rulebook import value_text


def policies_of(game: Game) -> pd.DataFrame:
    listed = game.catalogue.policies.values()
    return pd.DataFrame([{"game": game.name, "policy": one.name, "summary": one.summary} for one in listed])


def _meaning(schema: Any, key: str) -> str:
    """The description of the innermost part of a dotted key that has one."""
    meaning = ""
    for part in key.split("."):
        if field := getattr(schema, "model_fields", {}).get(part):
            meaning, schema = field.description or meaning, field.annotation
    return meaning


def settings_of(game: Game) -> pd.DataFrame:
    """Every setting with its value in each preset."""
    presets = {name: game.rulebook(name, None).settings.flat() for name in game.settings.presets}
    return pd.DataFrame(
        {
            "game": game.name,
            "setting": key,
            **{name: value_text(values[key]) for name, values in presets.items()},
            "meaning": _meaning(game.settings, key),
        }
        for key in next(iter(presets.values()))
    )
