"""Help with writing a policy: a starter file, and the list of helpers."""

import inspect
from importlib import import_module
from importlib.resources import files
from pathlib import Path

import pandas as pd

from islandsim.games.spec import DEFAULT_GAME, get_game
from islandsim.simulator.config.files import check_writable, user_path, write_whole
from islandsim.simulator.errors import InputError


def list_policies(game: str = DEFAULT_GAME) -> pd.DataFrame:
    """The built-in policies, each with a line on how it plays."""
    played = get_game(game)
    listed = played.catalogue.policies.values()
    return pd.DataFrame([{"game": played.name, "policy": one.name, "summary": one.summary} for one in listed])


PACKAGE = "islandsim.policies.plugins"
DEFAULT_FILE = "my_policy.py"
STARTER_FUNCTION = "score"


def new_policy(game: str = DEFAULT_GAME, *, out: str | Path = DEFAULT_FILE, overwrite: bool = False) -> str:
    """Write a working policy to edit. Returns its name for `policy=`."""
    name, path = get_game(game).name, user_path(out)
    if path.suffix != ".py":
        raise InputError(f"--out must end in .py, so that --policy can read it, not {path.name}.")
    check_writable(path, overwrite=overwrite)
    write_whole(path, (files(PACKAGE) / "starters" / f"{name}.py.txt").read_bytes())
    return f"{path}:{STARTER_FUNCTION}"


def list_helpers(game: str = DEFAULT_GAME) -> pd.DataFrame:
    """What a plug-in can ask about the game."""
    module = import_module(f"{PACKAGE}.{get_game(game).name.replace('-', '_')}")
    own = {
        name: value
        for name, value in vars(module).items()
        if getattr(value, "__module__", "") == module.__name__
    }
    return pd.DataFrame(
        {
            "helper": f"{name}({', '.join(inspect.signature(function).parameters)})",
            "gives": " ".join(function.__doc__.split()),
        }
        for name, function in own.items()
        if not name.startswith("_")
    )
