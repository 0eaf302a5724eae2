"""Make a policy of a plug-in's function. It is compiled with bounds checks, and cached, like a built-in."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from islandsim.simulator.compiler.intrinsics import fields_of
from islandsim.simulator.compiler.jit import with_globals
from islandsim.simulator.compiler.records import Record
from islandsim.simulator.compiler.user_code import as_score, helper
from islandsim.simulator.core.policy import Choose
from islandsim.simulator.core.streams import Stream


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
        score = as_score(users_function(game, int(memory.moves[number]), *fields_of(weights)[:WEIGHT_COUNT]))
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
