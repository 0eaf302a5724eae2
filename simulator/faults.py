"""Call a game's engine, and turn a policy's fault into a message. No such game is ever counted."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from islandsim.simulator.errors import PolicyError
from islandsim.simulator.jit import Entry
from islandsim.simulator.policy import Policy
from islandsim.simulator.records import copied
from islandsim.simulator.runner.cell import Cell

SEATS = 4  # every engine takes so many policies


class Scene(NamedTuple):
    """Where play stopped."""

    policy: Policy
    question: Sequence[Any]  # the arguments that it was last called with
    game_number: int
    turn: int


def _error(cell: Cell, scene: Scene, what: str) -> PolicyError:
    labels = ", ".join(f"{name} {value}" for name, value in cell.labels().items())
    text = (
        f"{scene.policy.name} {what}\nThat was in turn {scene.turn} of game {scene.game_number} ({labels})."
    )
    return PolicyError(text, (cell.labels(), int(scene.game_number)))


def play_checked(
    cell: Cell, engine: Entry, rules: Any, arguments: Sequence[Any], games: int, scene: Callable[[], Scene]
) -> None:
    """The engine takes the rules, the arguments and the policies, and returns how many games it played."""
    seated = [cell.policies[seat % len(cell.policies)] for seat in range(SEATS)]
    strangers = [policy for policy in cell.policies if not policy.is_built_in]
    own_rules = copied(rules) if strangers else rules
    try:
        if any(policy.debug for policy in seated):
            asks = [policy.from_python() for policy in seated]
            with np.errstate(over="ignore"):  # the random streams overflow by design
                played = engine.uncompiled(own_rules, *arguments, *asks)
        else:
            played = engine(own_rules, *arguments, *(policy.compiled() for policy in seated))
    except Exception as error:
        if not strangers or isinstance(error, PolicyError):
            raise
        raise _error(cell, scene(), scene().policy.explain(error, scene().question)) from error
    if strangers and own_rules.tobytes() != rules.tobytes():
        raise PolicyError(f"{strangers[0].name} altered the rules. Read the game through the helpers only.")
    if played < games:
        raise _error(cell, scene(), "chose an illegal move.")
