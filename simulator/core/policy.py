"""What every game's engine knows of a player: a compiled function, its weights and its scratch space."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
from numba import types

from islandsim.simulator.compiler.cache import ALL_SOURCES
from islandsim.simulator.compiler.intrinsics import recast, record_at
from islandsim.simulator.compiler.jit import EntryPoint, inlined, type_of, with_globals
from islandsim.simulator.compiler.records import Ints, Record, aligned_zeros, array, word_count
from islandsim.simulator.core.streams import Stream, roll

MEMORY_WORDS = 12_288
FULL_SKILL, SKILL_MARK = 1.0, "@"
ALWAYS = 10_000  # carelessness at no skill
TABLE_DTYPE = np.dtype("<i2")

Choose = Callable[..., int]
Weights = Mapping[str, int | list[int] | bytes]  # bytes are a table of TABLE_DTYPE, such as a network


class PolicyState(Record):
    """One player's private block. Each policy sees `memory` as a record of its own."""

    memory: Ints = array(MEMORY_WORDS)
    memory_used: int
    weights_address: int
    error_rate: int
    code: int  # on a GPU: the number of its policy's function
    rng: Stream
    mistake_rng: Stream


@inlined
def clear_memory(policy_state: PolicyState) -> None:
    """Clear the scratch space, so that no game depends on the one before."""
    for word in range(policy_state.memory_used):
        policy_state.memory[word] = 0


@inlined
def makes_mistake(policy_state: PolicyState, percent: int) -> bool:
    """Whether this player now makes a slip that one with no skill makes so often."""
    return roll(policy_state.mistake_rng, ALWAYS * 100) < policy_state.error_rate * percent


def policy_signature(rules: type[Record], view: type[Record]) -> Any:
    """How an engine calls any policy of its game."""
    return types.int64(type_of(rules), type_of(view), type_of(PolicyState))


@cache
def _parameter_types(choose: Choose) -> list[type[Record]]:
    return [parameter.annotation for parameter in inspect.signature(choose).parameters.values()]


# Each policy gets a copy of `_ask`, with these names bound anew.
choose: Any = None
WEIGHTS = MEMORY = Record.dtype


def _ask(rules: Any, view: Any, policy_state: PolicyState) -> int:
    return choose(
        rules,
        view,
        record_at(policy_state.weights_address, WEIGHTS),
        recast(policy_state, MEMORY),
        policy_state.rng,
    )


def asker(function: Choose) -> Choose:
    """A policy's function as an engine calls it: with the rules, the view and a Mind."""
    _, _, weights, memory, _ = _parameter_types(function)
    if word_count(memory) > MEMORY_WORDS:
        raise ValueError(f"The memory of {function.__module__} exceeds {MEMORY_WORDS} words.")
    name = f"{function.__module__}.{function.__name__}"
    return with_globals(_ask, name, choose=function, WEIGHTS=weights.dtype, MEMORY=memory.dtype)


@cache
def _entry(function: Choose) -> EntryPoint:
    signature = policy_signature(*_parameter_types(function)[:2])
    return EntryPoint(asker(function), signature, sources=ALL_SOURCES)


@dataclass(frozen=True)
class Policy:
    """A named player.

    `choose(rules, view, weights, memory, rng)` is a kernel function that returns a legal move. Its
    annotations name the Record classes of its weights and memory; `Record` itself stands for none.
    """

    name: str
    summary: str
    choose: Choose
    weights: Weights = field(default_factory=dict)
    slowness: int = 1  # by which the default number of games is divided
    source: str = ""  # whose code it runs: a built-in's name, or a plug-in's file and function
    training: Mapping[str, Any] = field(default_factory=dict, compare=False)  # as in its weights file
    skill: float = FULL_SKILL
    debug: bool = False  # whether a plug-in runs as plain Python

    @property
    def is_built_in(self) -> bool:
        return True

    @property
    def label(self) -> str:
        """As results name it."""
        return self.name if self.skill == FULL_SKILL else f"{self.name}{SKILL_MARK}{self.skill:g}"

    def with_weights(self, weights: Weights) -> Self:
        return replace(self, weights=weights)

    @property
    def memory_words(self) -> int:
        return word_count(_parameter_types(self.choose)[3])

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def compiled(self) -> Any:
        return _entry(self.choose).compiled()

    @cached_property
    def weights_record(self) -> Any:
        """The weights as the kernel reads them: an array of one record, which all threads share."""
        own = aligned_zeros(_parameter_types(self.choose)[2].dtype)
        for name, value in self.weights.items():
            if isinstance(value, bytes):
                own[name] = np.frombuffer(value, TABLE_DTYPE).reshape(own[name].shape)
            else:
                own[name] = value
        return own

    def from_python(self) -> Choose:
        """How an engine that runs as plain Python asks it."""
        return self.compiled()

    def explain(self, error: Exception, question: Sequence[Any]) -> str:
        """What went wrong when it was called with these arguments."""
        return f"failed: {error!r}."


def new_policy_states(policies: Sequence[Policy]) -> Any:
    """An array with a Mind for each. They are good for as long as the policies live."""
    policy_states = aligned_zeros(PolicyState.dtype, len(policies))
    policy_states["weights_address"] = [policy.weights_record.ctypes.data for policy in policies]
    policy_states["memory_used"] = [policy.memory_words for policy in policies]
    policy_states["error_rate"] = [round(ALWAYS * (FULL_SKILL - policy.skill)) for policy in policies]
    return policy_states.view(np.recarray)
