"""Wrap a plug-in's function as a policy's `choose`, which is compiled and cached like a built-in's.

The user's function either scores one move, as `(game, move, *weights)`, or chooses from a list, as
`(game, moves, *weights)`. The wrapper lists the legal moves, calls it, and checks that the game is intact.
"""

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

ALTERED_GAME = "it altered the game. Read it through the helpers only"

# The two `_choose_*` functions are templates, and these globals are their placeholders. `with_globals` makes
# a filled-in copy for each plug-in. A closure would be simpler, but numba cannot cache closures.
plug_in_function: Any = None
open_game: Any = None
checksum: Any = None
answer: Any = None
WEIGHT_COUNT = 0


@dataclass(frozen=True)
class GameAdapter:
    """The Record classes and the kernels that the wrappers need from a game.

    Attributes
    ----------
    memory : type
        A plug-in's scratch space. The legal moves are listed in its `moves[:count]`.
    open_game : callable
        Takes the rules, view, memory and rng. Lists the legal moves, and returns the plug-in's `game`.
    checksum : callable
        Takes the view, and returns a number that changes if the view is altered.
    answer : callable
        Takes the memory and an index, and returns the listed move at that index, as the engine takes it.
    """

    rules: type[Record]
    view: type[Record]
    memory: type[Record]
    open_game: Callable[..., Any]
    checksum: Callable[..., int]
    answer: Callable[..., int]


def _choose_by_score(rules: Any, view: Any, weights: Any, memory: Any, rng: Stream) -> int:
    """Play the first of the moves that the user's function scores highest."""
    game = open_game(rules, view, memory, rng)
    before = checksum(view)
    best_score, best_index = -math.inf, 0
    for index in range(memory.count):
        score = as_score(plug_in_function(game, int(memory.moves[index]), *fields_of(weights)[:WEIGHT_COUNT]))
        if score > best_score:
            best_score, best_index = score, index
    if checksum(view) != before:
        raise ValueError(ALTERED_GAME)
    return answer(memory, best_index)


def _choose_from_list(rules: Any, view: Any, weights: Any, memory: Any, rng: Stream) -> int:
    """Play the move that the user's function returns, if it is legal."""
    game = open_game(rules, view, memory, rng)
    before = checksum(view)
    move = plug_in_function(game, memory.moves[: memory.count], *fields_of(weights)[:WEIGHT_COUNT])
    if checksum(view) != before:
        raise ValueError(ALTERED_GAME)
    open_game(rules, view, memory, rng)  # list the moves again, since the function may have changed the list
    for index in range(memory.count):
        if memory.moves[index] == move:
            return answer(memory, index)
    raise ValueError("it returned an illegal move. Return one of `moves`")


def make_choose(
    adapter: GameAdapter, function: FunctionType, weight_names: Sequence[str], digest: str, *, scores: bool
) -> Choose:
    """A policy's `choose` that calls the user's `function`, to score each move or else to pick one.

    `digest` names the compiled code in the cache, so it must change whenever that code would.
    """
    fields = dict.fromkeys(weight_names or ["none"], int)  # a record needs one field at least
    weights = type("Weights", (Record,), {"__annotations__": fields})
    wrapper = _choose_by_score if scores else _choose_from_list
    kernels = {"open_game": adapter.open_game, "checksum": adapter.checksum, "answer": adapter.answer}
    bindings = {**kernels, "plug_in_function": function, "WEIGHT_COUNT": len(weight_names)}
    choose = with_globals(wrapper, f"plug_in_{digest}", **bindings)
    records = {"rules": adapter.rules, "view": adapter.view, "weights": weights, "memory": adapter.memory}
    choose.__annotations__ = {**records, "rng": Stream}  # a Policy reads its Record classes from these
    return helper(choose)
