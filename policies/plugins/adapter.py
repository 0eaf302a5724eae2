"""Make a policy of a plug-in's function. It is compiled with bounds checks, and cached, like a built-in."""

import math
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import errors
from numba.extending import overload, register_jitable

from islandsim.policies.plugins import explaining
from islandsim.policies.plugins.mirror import Mirror
from islandsim.simulator.errors import PolicyError
from islandsim.simulator.jit import INLINED, INNER, F, specialised
from islandsim.simulator.policy import Choose, Policy
from islandsim.simulator.raw import fields_of, recast
from islandsim.simulator.records import Record
from islandsim.simulator.streams import Stream

_TRAVELLING = ("name", "source", "weights", "skill")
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
class Kit:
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


def _by_scores(rules: Any, view: Any, weights: Any, memory: Any, luck: Stream) -> int:
    game, before = open_game(rules, view, memory, luck), checksum(view)
    best, chosen = -math.inf, 0
    for number in range(memory.count):
        score = _as_score(users_function(game, int(memory.moves[number]), *fields_of(weights)[:WEIGHT_COUNT]))
        if score > best:
            best, chosen = score, number
    if checksum(view) != before:
        raise ValueError(_ALTERED)
    return answer(memory, chosen)


def _by_choice(rules: Any, view: Any, weights: Any, memory: Any, luck: Stream) -> int:
    game, before = open_game(rules, view, memory, luck), checksum(view)
    move = users_function(game, memory.moves[: memory.count], *fields_of(weights)[:WEIGHT_COUNT])
    if checksum(view) != before:
        raise ValueError(_ALTERED)
    open_game(rules, view, memory, luck)  # the list may have been reordered
    for number in range(memory.count):
        if memory.moves[number] == move:
            return answer(memory, number)
    raise ValueError("it returned an illegal move. Return one of `moves`")


def adapted(
    kit: Kit, function: FunctionType, weight_names: Sequence[str], key: str, *, scores: bool
) -> Choose:
    weights = type("Weights", (Record,), {"__annotations__": dict.fromkeys(weight_names or ["none"], int)})
    bindings = {"open_game": kit.open_game, "checksum": kit.checksum, "answer": kit.answer}
    choose = specialised(
        _by_scores if scores else _by_choice,
        f"plug_in_{key}",
        users_function=function,
        WEIGHT_COUNT=len(weight_names),
        **bindings,
    )
    choose.__annotations__ = {
        "rules": kit.rules,
        "view": kit.view,
        "weights": weights,
        "memory": kit.memory,
        "luck": Stream,
    }
    return helper(choose)


class Origin(NamedTuple):
    """Enough to load a plug-in on another machine."""

    game: str
    function: str
    files: tuple[tuple[str, str], ...]  # its own and those it imports from beside it: each path, and its text


@dataclass(frozen=True, kw_only=True)
class PlugIn(Policy):
    functions: Sequence[FunctionType] = field(compare=False)  # the user's, the policy's own first
    origin: Origin = field(compare=False)
    folder: Path = field(compare=False)  # that it was loaded from

    def __reduce__(self) -> tuple[Any, ...]:
        from islandsim.policies.plugins.travel import arrive

        return arrive, (self.origin, {name: getattr(self, name) for name in _TRAVELLING})

    def _at_home(self, text: str) -> str:
        """With the paths that its author knows, where this is a worker's copy."""
        return text.replace(str(self.folder), str(Path(self.source).parent))

    @property
    def is_built_in(self) -> bool:
        return False

    def compiled(self) -> Any:
        if self.debug:
            return None
        try:
            return super().compiled()
        except Exception as error:
            reason = self._at_home(explaining.from_compiler(error, self.functions))
            raise PolicyError(
                f"{self.name} does not compile. {reason}\n"
                "Use numbers, tuples, lists, loops, `math` and the helpers. `describe` needs --debug."
            ) from error

    def _uncompiled(self, rules: Any, view: Any, mind: Any) -> int:
        memory = recast(mind, self.choose.__annotations__["memory"].dtype)
        with np.errstate(over="ignore", divide="raise"):
            return self.choose(Mirror(rules), Mirror(view), self.weights_record[0], Mirror(memory), mind.luck)

    def from_python(self) -> Choose:
        return self._uncompiled if self.debug else self.compiled()

    def explain(self, error: Exception, question: Sequence[Any]) -> str:
        """Compiled code leaves no traceback, so the same question is put again in plain Python."""
        try:
            if not self.debug and _ALTERED not in str(error):
                self._uncompiled(*question)
        except Exception as again:
            error = again
        return f"failed. {self._at_home(explaining.in_function(error, self.functions))}"
