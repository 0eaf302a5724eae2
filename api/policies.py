"""List the built-in policies, and help with writing one: a starter file, and the list of helpers."""

import inspect
from collections.abc import Mapping
from importlib import import_module
from importlib.resources import files
from pathlib import Path

import pandas as pd

from islandsim.games.spec import DEFAULT_GAME, get_game
from islandsim.simulator.config.files import user_path, write_whole
from islandsim.simulator.config.locks import reserved_file
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.errors import InputError, arg

PACKAGE = "islandsim.policies.plugins"
DEFAULT_FILE = "my_policy.py"
STARTER_FUNCTION = "score"


def _listing(game: str, policies: Mapping[str, Policy]) -> pd.DataFrame:
    return pd.DataFrame(
        {"game": game, "policy": name, "summary": one.summary} for name, one in policies.items()
    )


def list_policies(game: str = DEFAULT_GAME) -> pd.DataFrame:
    """List the built-in policies.

    Parameters
    ----------
    game : {"forbidden-island", "fireball-island"}, default "forbidden-island"
        Which game.

    Returns
    -------
    DataFrame
        Each `policy`, with a `summary` of how it plays.

    Examples
    --------
    >>> import islandsim
    >>> "planner" in islandsim.list_policies()["policy"].tolist()
    True
    """
    spec = get_game(game)
    return _listing(spec.name, spec.catalogue.policies)


def list_players(game: str = DEFAULT_GAME) -> pd.DataFrame:
    """List the named players, from the weakest up.

    Each is a built-in policy at a fixed skill. They are our own model, and are not measured on people.

    Parameters
    ----------
    game : {"forbidden-island", "fireball-island"}, default "forbidden-island"
        Which game.

    Returns
    -------
    DataFrame
        Each player's name, which other functions take as the `policy`, with a `summary` of whom it models.

    Examples
    --------
    >>> import islandsim
    >>> "casual" in islandsim.list_players()["policy"].tolist()
    True
    """
    spec = get_game(game)
    return _listing(spec.name, spec.catalogue.players)


def new_policy(game: str = DEFAULT_GAME, *, out: str | Path = DEFAULT_FILE, overwrite: bool = False) -> str:
    """Write a working plug-in, as a start for a policy of your own.

    Parameters
    ----------
    game : {"forbidden-island", "fireball-island"}, default "forbidden-island"
        Which game.
    out : path, default "my_policy.py"
        The Python file to write.
    overwrite : bool, default False
        Whether `out` may replace a file that exists.

    Returns
    -------
    str
        The plug-in's name, as the argument `policy` of other functions takes it.

    Examples
    --------
    >>> import islandsim
    >>> islandsim.new_policy(out="mine.py")
    'mine.py:score'
    """
    name = get_game(game).name
    path = user_path(out)
    if path.suffix != ".py":
        raise InputError(
            f"{arg('out')} must end in .py, so that {arg('policy')} can read it, not {path.name}."
        )
    with reserved_file(path, overwrite=overwrite):
        write_whole(path, (files(PACKAGE) / "starters" / f"{name}.py.txt").read_bytes())
    return f"{path}:{STARTER_FUNCTION}"


def list_helpers(game: str = DEFAULT_GAME) -> pd.DataFrame:
    """List the functions by which a plug-in can ask about the game.

    Parameters
    ----------
    game : {"forbidden-island", "fireball-island"}, default "forbidden-island"
        Which game.

    Returns
    -------
    DataFrame
        Each `helper` with its parameters, and what it `gives`.

    Examples
    --------
    >>> import islandsim
    >>> "after(game, move)" in islandsim.list_helpers()["helper"].tolist()
    True
    """
    module = import_module(f"{PACKAGE}.{get_game(game).name.replace('-', '_')}")
    return pd.DataFrame(
        {
            "helper": f"{name}({', '.join(inspect.signature(function).parameters)})",
            "gives": " ".join(function.__doc__.split()),
        }
        for name, function in vars(module).items()
        if getattr(function, "__module__", "") == module.__name__ and not name.startswith("_")
    )
