"""What every game's engine knows of a player: a compiled function, its weights and its scratch space."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self

import numpy as np
from numba import types

from islandsim.simulator.jit import Entry, inlined, recast, type_of
from islandsim.simulator.records import Ints, Record, array, word_count
from islandsim.simulator.streams import Stream

MAX_WEIGHTS = 256
MEMORY_WORDS = 8192

Choose = Callable[..., int]
Weights = Mapping[str, int | list[int]]


class Mind(Record):
    """One player's private block. Each policy sees `weights` and `memory` as records of its own."""

    weights: Ints = array(MAX_WEIGHTS)
    memory: Ints = array(MEMORY_WORDS)
    memory_used: int
    luck: Stream


@inlined
def forget(mind: Mind) -> None:
    """Clear the scratch space, so that no game depends on the one before."""
    for word in range(mind.memory_used):
        mind.memory[word] = 0


def policy_signature(rules: type[Record], view: type[Record]) -> Any:
    """How an engine calls any policy of its game."""
    return types.int64(type_of(rules), type_of(view), type_of(Mind))


def _parameter_types(choose: Choose) -> list[type[Record]]:
    return [parameter.annotation for parameter in inspect.signature(choose).parameters.values()]


def _mind_layout(choose: Choose) -> np.dtype[np.void]:
    """Mind as this policy sees it: the same offsets, with its own records as the fields."""
    _, _, weights, memory, _ = _parameter_types(choose)
    names = ["weights", "memory", "luck"]
    formats = [weights.dtype, memory.dtype, Stream.dtype]
    for name, own in zip(names, formats, strict=True):
        if own.itemsize > Mind.dtype[name].itemsize:
            raise ValueError(f"The {name} of {choose.__module__} exceed {Mind.dtype[name].itemsize} bytes.")
    fields: Any = Mind.dtype.fields
    offsets = [fields[name][1] for name in names]
    return np.dtype({"names": names, "formats": formats, "offsets": offsets}, align=True)


@cache
def _entry(choose: Choose) -> Entry:
    layout = _mind_layout(choose)

    def ask(rules: Any, view: Any, mind: Mind) -> int:
        own = recast(mind, layout)
        return choose(rules, view, own.weights, own.memory, own.luck)

    # numba names cache files after the function, and two policies must not share one.
    ask.__qualname__ = f"{choose.__module__}.{choose.__name__}"
    rules, view, *_ = _parameter_types(choose)
    return Entry(ask, policy_signature(rules, view), sources=("simulator", "policies"))


@dataclass(frozen=True)
class Policy:
    """A named player.

    `choose(rules, view, weights, memory, luck)` is a kernel function that returns a legal move. Its
    annotations name the Record classes of its weights and memory; `Record` itself stands for none.
    """

    name: str
    summary: str
    choose: Choose
    weights: Weights = field(default_factory=dict)
    slowness: int = 1  # by which the default number of games is divided

    def with_weights(self, weights: Weights) -> Self:
        return replace(self, weights=weights)

    def compiled(self) -> Any:
        return _entry(self.choose).compiled()

    def load_into(self, mind: Mind) -> None:
        _, _, weights, memory, _ = _parameter_types(self.choose)
        own = mind.weights[: word_count(weights)].view(weights.dtype)
        for name, value in self.weights.items():
            own[name] = value
        mind.memory_used = word_count(memory)
