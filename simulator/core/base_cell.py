"""What every game's cells do alike: call the engine, and turn a policy's fault into a message."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from islandsim.simulator.compiler.records import Ints, blank, copied
from islandsim.simulator.core import tally_buffer
from islandsim.simulator.core.cell import Labels, Rows, Tally
from islandsim.simulator.core.engine import SEATS, Engine
from islandsim.simulator.core.policy import Policy, new_policy_states
from islandsim.simulator.errors import PolicyError

_NO_LOG = np.zeros(0, np.int64)


class Decision(NamedTuple):
    """Where play stopped."""

    entrant: int  # whose policy was last asked
    view: Any  # what it was shown


class BaseCell(ABC):
    engine: ClassVar[Engine]
    rules: Any
    policies: tuple[Policy, ...]

    @abstractmethod
    def labels(self) -> Labels: ...

    @abstractmethod
    def init_workspace(self, workspace: Any, key: int) -> None:
        """Make a blank workbench ready for this cell's games."""

    @abstractmethod
    def tally_shapes(self) -> tally_buffer.Shapes: ...

    @abstractmethod
    def last_decision(self, workspace: Any, policy_states: Any) -> Decision: ...

    def room(self) -> Mapping[int, int]:
        """Lengths of arrays in the workbench, each with a shorter one that is enough for this cell."""
        return {}

    def prepare(self) -> None:
        self.engine.play_games.compiled()
        self.engine.count_games.compiled()
        for policy in self.policies:
            policy.compiled()

    def new_workspace(self, key: int) -> Any:
        self.init_workspace(workspace := blank(self.engine.workspace.dtype), key)
        return workspace

    def play(self, key: int, first: int, count: int) -> Rows:
        return self._play(self.new_workspace(key), first, count, _NO_LOG)

    def logged(self, key: int, game_number: int, event_size: int = 1) -> tuple[Any, Ints]:
        """One game's row and its events. It is played twice: first to learn how long its log must be."""
        workspace = self.new_workspace(key)
        self._play(workspace, game_number, 1, _NO_LOG)
        log = np.zeros(workspace.events * event_size, np.int64)
        return self._play(workspace, game_number, 1, log)[0], log

    def tally(self, rows: Rows) -> Tally:
        tally_layout, shapes = tally_buffer.TallyLayout.blank(), self.tally_shapes()
        counts = np.zeros(tally_buffer.lay_out(tally_layout, shapes), np.int64)
        self.engine.count_games(self.new_workspace(0), rows, tally_layout, counts)
        return tally_buffer.read(tally_layout, shapes, counts)

    def _call_engine(self, *arguments: Any) -> int:
        seated = [self.policies[seat % len(self.policies)] for seat in range(SEATS)]
        if not any(policy.debug for policy in seated):
            return self.engine.play_games(*arguments, *(policy.compiled() for policy in seated))
        with np.errstate(over="ignore"):  # the random streams overflow by design
            return self.engine.play_games.uncompiled(*arguments, *(one.from_python() for one in seated))

    def _play(self, workspace: Any, first: int, count: int, log: Ints) -> Rows:
        """A game in which a policy fails is never counted."""
        policy_states, rows = new_policy_states(self.policies), np.zeros(count, self.engine.row.dtype)
        strangers = [policy for policy in self.policies if not policy.is_built_in]
        rules = copied(self.rules) if strangers else self.rules
        try:
            played = self._call_engine(rules, workspace, policy_states, first, rows.view(np.recarray), log)
        except Exception as error:
            if not strangers or isinstance(error, PolicyError):
                raise
            raise self._fault(workspace, policy_states, error) from error
        if strangers and rules.tobytes() != self.rules.tobytes():
            raise PolicyError(
                f"{strangers[0].name} altered the rules. Read the game through the helpers only."
            )
        if played < count:
            raise self._fault(workspace, policy_states)
        return rows

    def _fault(self, workspace: Any, policy_states: Any, error: Exception | None = None) -> PolicyError:
        entrant, view = self.last_decision(workspace, policy_states)
        policy, number, turn = self.policies[entrant], int(workspace.game_number), view.turn_number
        question: Sequence[Any] = self.rules, view, policy_states[entrant]
        what = policy.explain(error, question) if error else "chose an illegal move."
        labels = ", ".join(f"{name} {value}" for name, value in self.labels().items())
        text = f"{policy.name} {what}\nThat was in turn {turn} of game {number} ({labels})."
        return PolicyError(text, (self.labels(), number))
