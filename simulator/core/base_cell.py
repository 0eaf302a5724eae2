"""The base class of every game's cells. It calls the engine, and turns a policy's failure into a message."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from islandsim.simulator.compiler.records import Ints, blank, copied
from islandsim.simulator.core import tally_buffer
from islandsim.simulator.core.cell import Labels, Rows, Tally
from islandsim.simulator.core.engine import SEATS, Engine
from islandsim.simulator.core.policy import Policy, new_policy_states
from islandsim.simulator.errors import PolicyError

_NO_LOG = np.zeros(0, np.int64)
_NO_EVENT = np.iinfo(np.int64).min
LOGGED_EVENTS = 1024  # the room that a log first has for each game. Few games need half of it


class Decision(NamedTuple):
    """The most recent call of a policy. If a policy failed, it failed in this call."""

    entrant: int  # the policy's index in the lineup
    view: Any  # the view that the policy was given


class BaseCell(ABC):
    """Implements playing and counting, for the `Cell` protocol, on top of a game's Engine."""

    engine: ClassVar[Engine]
    rules: Any  # a record of the class `engine.rules`
    policies: tuple[Policy, ...]  # the lineup

    @abstractmethod
    def labels(self) -> Labels:
        """See `Playable.labels`."""

    @abstractmethod
    def init_workspace(self, workspace: Any, key: int) -> None:
        """Fill in a blank workspace with the values that all this cell's games share, such as `key`."""

    @abstractmethod
    def tally_shapes(self) -> tally_buffer.Shapes:
        """The name and shape of each array of counts in this cell's tally."""

    @abstractmethod
    def last_decision(self, workspace: Any, policy_states: Any) -> Decision:
        """Read the last call of a policy from a workspace in which play has stopped."""

    def array_lengths(self) -> Mapping[int, int]:
        """Map the declared length of a workspace array to a shorter one that is enough for this cell.

        A GPU uses this to save memory.
        """
        return {}

    def prepare(self) -> None:
        """Compile the engine and the policies, or load them from the cache."""
        self.engine.play_games.compiled()
        self.engine.count_games.compiled()
        for policy in self.policies:
            policy.compiled()

    def new_workspace(self, key: int) -> Any:
        """A workspace in which one thread can play this cell's games."""
        workspace = blank(self.engine.workspace.dtype)
        self.init_workspace(workspace, key)
        return workspace

    def play(self, key: int, first: int, count: int) -> Rows:
        """Play `count` games from number `first`, and return a row for each."""
        return self._play(self.new_workspace(key), first, count, _NO_LOG)

    def play_logged(self, key: int, game_number: int) -> tuple[Any, Ints]:
        """Return one game's row and its events.

        The game is played twice. The first time only finds how long the log must be.
        """
        workspace = self.new_workspace(key)
        self._play(workspace, game_number, 1, _NO_LOG)
        log = np.zeros(workspace.events, np.int64)
        return self._play(workspace, game_number, 1, log)[0], log

    def play_all_logged(self, key: int, first: int, count: int) -> tuple[Rows, Ints]:
        """Like `play`, and also return the events of all the games, end to end.

        If the log fills up, the games are played again with a longer one.
        """
        room = count * LOGGED_EVENTS
        while True:
            log = np.full(room + 1, _NO_EVENT, np.int64)
            rows = self._play(self.new_workspace(key), first, count, log)
            if log[room] == _NO_EVENT:
                return rows, log[log != _NO_EVENT]
            room *= 4

    def tally(self, rows: Rows) -> Tally:
        """Sum the rows into counts."""
        tally_layout = tally_buffer.TallyLayout.blank()
        shapes = self.tally_shapes()
        counts = np.zeros(tally_buffer.lay_out(tally_layout, shapes), np.int64)
        self.engine.count_games(self.new_workspace(0), rows, tally_layout, counts)
        return tally_buffer.read(tally_layout, shapes, counts)

    def _call_engine(self, *arguments: Any) -> int:
        """Call `Engine.play_games` with a policy for each seat. It runs as plain Python in debug mode."""
        seated = [self.policies[seat % len(self.policies)] for seat in range(SEATS)]
        if not any(policy.debug for policy in seated):
            return self.engine.play_games(*arguments, *(policy.compiled() for policy in seated))
        with np.errstate(over="ignore"):  # the random streams overflow by design
            return self.engine.play_games.uncompiled(*arguments, *(one.python_callable() for one in seated))

    def _play(self, workspace: Any, first: int, count: int, log: Ints) -> Rows:
        """Play games in `workspace`. A policy's failure raises PolicyError, so its game is never counted."""
        policy_states = new_policy_states(self.policies)
        rows = np.zeros(count, self.engine.row.dtype)
        plug_ins = [policy for policy in self.policies if not policy.is_built_in]
        # A plug-in gets a copy of the rules, since it might alter them and other threads share them.
        rules = copied(self.rules) if plug_ins else self.rules
        try:
            played = self._call_engine(rules, workspace, policy_states, first, rows.view(np.recarray), log)
        except Exception as error:
            if not plug_ins or isinstance(error, PolicyError):
                raise
            raise self._failure(workspace, policy_states, error) from error
        if plug_ins and rules.tobytes() != self.rules.tobytes():
            raise PolicyError(
                f"{plug_ins[0].name} altered the rules. Read the game through the helpers only."
            )
        if played < count:
            raise self._failure(workspace, policy_states)
        return rows

    def _failure(self, workspace: Any, policy_states: Any, error: Exception | None = None) -> PolicyError:
        """Build the error for the policy that stopped play, by raising `error` or by an illegal move."""
        entrant, view = self.last_decision(workspace, policy_states)
        policy = self.policies[entrant]
        number = int(workspace.game_number)
        arguments = self.rules, view, policy_states[entrant]
        problem = policy.explain(error, arguments) if error else "chose an illegal move."
        labels = ", ".join(f"{name} {value}" for name, value in self.labels().items())
        text = f"{policy.name} {problem}\nThat was in turn {view.turn_number} of game {number} ({labels})."
        return PolicyError(text, (self.labels(), number))
