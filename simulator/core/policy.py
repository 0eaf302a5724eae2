"""A policy is a computer player: a kernel that chooses moves, with its weights and its scratch memory.

Each policy declares its own Record classes for weights and memory. An engine knows neither. It calls every
policy through one function pointer type, with a `PolicyState` that the policy's wrapper reinterprets. So the
engine is compiled once, whoever plays.
"""

import hashlib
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

MEMORY_WORDS = 12_288  # the most scratch memory that a policy may declare
FULL_SKILL = 1.0
SKILL_MARK = "@"  # as in greedy@0.5
MAX_ERROR_RATE = 10_000  # at skill 0; it falls in a line to 0 at full skill
TABLE_DTYPE = np.dtype("<i2")

Choose = Callable[..., int]  # a function that returns a move
Weights = Mapping[str, int | list[int] | bytes]  # bytes are a table of TABLE_DTYPE, such as a network


class PolicyState(Record):
    """What one entrant of a lineup keeps between its moves."""

    memory: Ints = array(MEMORY_WORDS)  # first, so that the policy can view the record as its own Memory
    memory_used: int  # in words
    weights_address: int  # of the policy's weights record
    error_rate: int  # out of MAX_ERROR_RATE
    code: int  # on a GPU, which has no function pointers: the index of its policy's function
    rng: Stream  # for the policy's own random choices
    mistake_rng: Stream


@inlined
def clear_memory(policy_state: PolicyState) -> None:
    """Clear the scratch memory, so that no game depends on the one before."""
    for word in range(policy_state.memory_used):
        policy_state.memory[word] = 0


@inlined
def makes_mistake(policy_state: PolicyState, percent: int) -> bool:
    """Draw whether this player makes a mistake that a player of skill 0 makes `percent` of the time."""
    return roll(policy_state.mistake_rng, MAX_ERROR_RATE * 100) < policy_state.error_rate * percent


def policy_signature(rules: type[Record], view: type[Record]) -> Any:
    """The numba signature by which an engine calls any policy of its game."""
    return types.int64(type_of(rules), type_of(view), type_of(PolicyState))


@cache
def _parameter_types(choose: Choose) -> list[type[Record]]:
    return [parameter.annotation for parameter in inspect.signature(choose).parameters.values()]


# Placeholders: each policy gets a copy of `_ask` in which `with_globals` has filled them in.
choose: Any = None
WEIGHTS = MEMORY = Record.dtype


def _ask(rules: Any, view: Any, policy_state: PolicyState) -> int:
    weights = record_at(policy_state.weights_address, WEIGHTS)
    return choose(rules, view, weights, recast(policy_state, MEMORY), policy_state.rng)


def as_engine_callback(function: Choose) -> Choose:
    """Wrap a policy's `choose` so that it takes what an engine passes: the rules, the view, a PolicyState."""
    _, _, weights, memory, _ = _parameter_types(function)
    if word_count(memory) > MEMORY_WORDS:
        raise ValueError(f"The memory of {function.__module__} exceeds {MEMORY_WORDS} words.")
    name = f"{function.__module__}.{function.__name__}"
    return with_globals(_ask, name, choose=function, WEIGHTS=weights.dtype, MEMORY=memory.dtype)


@cache
def _entry_point(function: Choose) -> EntryPoint:
    signature = policy_signature(*_parameter_types(function)[:2])
    return EntryPoint(as_engine_callback(function), signature, sources=ALL_SOURCES)


@dataclass(frozen=True)
class Policy:
    """A named player.

    `choose(rules, view, weights, memory, rng)` is a kernel that returns a legal move. Its
    annotations name the Record classes of its weights and memory; `Record` itself stands for none. The
    view is the part of the game's state that a player may see.
    """

    name: str
    summary: str
    choose: Choose
    weights: Weights = field(default_factory=dict)
    slowness: int = (
        1  # roughly its cost beside the fastest policies; default numbers of games are divided by it
    )
    source: str = ""  # whose code it runs: a built-in's name, or a plug-in's file and function
    training: Mapping[str, Any] = field(default_factory=dict, compare=False)  # as in its weights file
    skill: float = FULL_SKILL
    debug: bool = False  # whether a plug-in runs as plain Python

    @property
    def is_built_in(self) -> bool:
        """Whether it ships with islandsim. A plug-in does not, and is checked more closely as it plays."""
        return True

    @property
    def label(self) -> str:
        """Its name in results: NAME, or NAME@SKILL below full skill."""
        return self.name if self.skill == FULL_SKILL else f"{self.name}{SKILL_MARK}{self.skill:g}"

    @property
    def code_label(self) -> str:
        """What its code is called, wherever that is kept."""
        return self.source

    @property
    def code_names(self) -> list[str]:
        """The name by which a training checkpoint knows its code, and then any that earlier releases used."""
        return [self.choose.__name__]

    @cached_property
    def key_name(self) -> str:
        """What stands for it in the key of its games: a built-in's name, but never the name of a file."""
        if self.is_built_in and not self.name.lower().endswith(".toml"):
            return self.name
        return f"{self.code_label}:{hashlib.sha256(repr(sorted(self.weights.items())).encode()).hexdigest()}"

    def note_named(self) -> None:
        """Note that the user has asked for this policy. Only a plug-in has anything to note."""

    def with_weights(self, weights: Weights) -> Self:
        """The same policy with other weights."""
        return replace(self, weights=weights)

    @property
    def memory_words(self) -> int:
        """The size of its scratch memory."""
        return word_count(_parameter_types(self.choose)[3])

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the fields alone, and not the cached properties."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def compiled(self) -> Any:
        """The function to hand to an engine, compiled or loaded from the cache."""
        return _entry_point(self.choose).compiled()

    @cached_property
    def weights_record(self) -> Any:
        """The weights as the kernel reads them: an array of one record, which all threads share."""
        record = aligned_zeros(_parameter_types(self.choose)[2].dtype)
        for name, value in self.weights.items():
            if isinstance(value, bytes):
                record[name] = np.frombuffer(value, TABLE_DTYPE).reshape(record[name].shape)
            else:
                record[name] = value
        return record

    def python_callable(self) -> Choose:
        """The function to hand to an engine that runs uncompiled, as it does in debug mode."""
        return self.compiled()

    def explain(self, error: Exception, arguments: Sequence[Any]) -> str:
        """Word the `error` that it raised for these `arguments`, as the rest of a sentence on its name."""
        return f"failed: {error!r}."


def new_policy_states(policies: Sequence[Policy]) -> Any:
    """A PolicyState for each policy. They point into the policies, which must outlive them."""
    policy_states = aligned_zeros(PolicyState.dtype, len(policies))
    policy_states["weights_address"] = [policy.weights_record.ctypes.data for policy in policies]
    policy_states["memory_used"] = [policy.memory_words for policy in policies]
    policy_states["error_rate"] = [round(MAX_ERROR_RATE * (FULL_SKILL - policy.skill)) for policy in policies]
    return policy_states.view(np.recarray)
