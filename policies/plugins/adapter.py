"""Make a policy of a plug-in's function. It is compiled with bounds checks, and cached, like a built-in."""

import math
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any

import numpy as np
from numba import types
from numba.core import errors
from numba.extending import overload, register_jitable

from islandsim.simulator.compiler.intrinsics import fields_of
from islandsim.simulator.compiler.jit import INLINED, INNER, F, with_globals
from islandsim.simulator.compiler.records import Record
from islandsim.simulator.core.policy import Choose
from islandsim.simulator.core.streams import Stream

_NO_SCORE = "it should return a number for every move"
_CHECKED = {**INNER, "boundscheck": True, "error_model": "python"}


def helper(function: F) -> F:
    return register_jitable(**_CHECKED)(function)


def users_code(function: F) -> F:
    """The user's own functions may also use lists and arrays."""
    return register_jitable(**{**_CHECKED, "_nrt": True})(function)


def game_maker(function: F) -> F:
    """numba cannot return a tuple of records, so one that makes a `game` is written into its callers."""
    return register_jitable(**_CHECKED, inline="always")(function)


def _as_score(score: Any) -> float:
    if not isinstance(score, numbers.Real | np.bool_) or math.isnan(score):
        raise TypeError(_NO_SCORE)
    return float(score)


def _compiled_as_score(score):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    if not isinstance(getattr(score, "type", score), types.Integer | types.Float | types.Boolean):
        raise errors.TypingError(_NO_SCORE)

    def as_score(score):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        if score is None or math.isnan(score + 0.0):
            raise TypeError(_NO_SCORE)
        return score + 0.0

    return as_score


overload(_as_score, jit_options=INLINED)(_compiled_as_score)


@dataclass(frozen=True)
class GameAdapter:
    """What a game lends to plug-ins. Its memory has the fields `count` and `moves`."""

    rules: type[Record]
    view: type[Record]
    memory: type[Record]
    open_game: Callable[..., Any]  # (rules, view, memory, luck): list the moves; return the helpers' `game`
    checksum: Callable[..., int]  # (view)
    answer: Callable[..., int]  # (memory, the number of a move): as the engine wants it


# Each plug-in gets a copy of one of the two functions below, with these names bound anew.
users_function: Any = None
open_game: Any = None
checksum: Any = None
answer: Any = None
WEIGHT_COUNT = 0
_ALTERED = "it altered the game. Read it through the helpers only"


def _by_scores(rules: Any, view: Any, weights: Any, memory: Any, rng: Stream) -> int:
    game, before = open_game(rules, view, memory, rng), checksum(view)
    best, chosen = -math.inf, 0
    for number in range(memory.count):
        score = _as_score(users_function(game, int(memory.moves[number]), *fields_of(weights)[:WEIGHT_COUNT]))
        if score > best:
            best, chosen = score, number
    if checksum(view) != before:
        raise ValueError(_ALTERED)
    return answer(memory, chosen)


def _by_choice(rules: Any, view: Any, weights: Any, memory: Any, rng: Stream) -> int:
    game, before = open_game(rules, view, memory, rng), checksum(view)
    move = users_function(game, memory.moves[: memory.count], *fields_of(weights)[:WEIGHT_COUNT])
    if checksum(view) != before:
        raise ValueError(_ALTERED)
    open_game(rules, view, memory, rng)  # the list may have been reordered
    for number in range(memory.count):
        if memory.moves[number] == move:
            return answer(memory, number)
    raise ValueError("it returned an illegal move. Return one of `moves`")


def adapted(
    adapter: GameAdapter, function: FunctionType, weight_names: Sequence[str], key: str, *, scores: bool
) -> Choose:
    weights = type("Weights", (Record,), {"__annotations__": dict.fromkeys(weight_names or ["none"], int)})
    bindings = {"open_game": adapter.open_game, "checksum": adapter.checksum, "answer": adapter.answer}
    choose = with_globals(
        _by_scores if scores else _by_choice,
        f"plug_in_{key}",
        users_function=function,
        WEIGHT_COUNT=len(weight_names),
        **bindings,
    )
    choose.__annotations__ = {
        "rules": adapter.rules,
        "view": adapter.view,
        "weights": weights,
        "memory": adapter.memory,
        "rng": Stream,
    }
    return helper(choose)
