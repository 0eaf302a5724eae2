"""What every game's cells do alike: call the engine, and turn a policy's fault into a message."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from islandsim.simulator.compiler.records import Ints, blank, copied
from islandsim.simulator.core import tally_buffer
from islandsim.simulator.core.cell import Labels, Rows, Tally
from islandsim.simulator.core.engine import SEATS, Engine
from islandsim.simulator.core.policy import Policy, new_minds
from islandsim.simulator.errors import PolicyError

_NO_LOG = np.zeros(0, np.int64)


class Scene(NamedTuple):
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
    def lay_out(self, bench: Any, key: int) -> None:
        """Make a blank workbench ready for this cell's games."""

    @abstractmethod
    def tally_shapes(self) -> tally_buffer.Shapes: ...

    @abstractmethod
    def scene(self, bench: Any, minds: Any) -> Scene: ...

    def room(self) -> Mapping[int, int]:
        """Lengths of arrays in the workbench, each with a shorter one that is enough for this cell."""
        return {}

    def prepare(self) -> None:
        self.engine.play_games.compiled()
        self.engine.count_games.compiled()
        for policy in self.policies:
            policy.compiled()

    def workbench(self, key: int) -> Any:
        self.lay_out(bench := blank(self.engine.bench.dtype), key)
        return bench

    def play(self, key: int, first: int, count: int) -> Rows:
        return self._play(self.workbench(key), first, count, _NO_LOG)

    def logged(self, key: int, game_number: int, event_size: int = 1) -> tuple[Any, Ints]:
        """One game's row and its events. It is played twice: first to learn how long its log must be."""
        bench = self.workbench(key)
        self._play(bench, game_number, 1, _NO_LOG)
        log = np.zeros(bench.events * event_size, np.int64)
        return self._play(bench, game_number, 1, log)[0], log

    def tally(self, rows: Rows) -> Tally:
        ruling, shapes = tally_buffer.Ruling.blank(), self.tally_shapes()
        counts = np.zeros(tally_buffer.rule(ruling, shapes), np.int64)
        self.engine.count_games(self.workbench(0), rows, ruling, counts)
        return tally_buffer.read(ruling, shapes, counts)

    def _call_engine(self, *arguments: Any) -> int:
        seated = [self.policies[seat % len(self.policies)] for seat in range(SEATS)]
        if not any(policy.debug for policy in seated):
            return self.engine.play_games(*arguments, *(policy.compiled() for policy in seated))
        with np.errstate(over="ignore"):  # the random streams overflow by design
            return self.engine.play_games.uncompiled(*arguments, *(one.from_python() for one in seated))

    def _play(self, bench: Any, first: int, count: int, log: Ints) -> Rows:
        """A game in which a policy fails is never counted."""
        minds, rows = new_minds(self.policies), np.zeros(count, self.engine.row.dtype)
        strangers = [policy for policy in self.policies if not policy.is_built_in]
        rules = copied(self.rules) if strangers else self.rules
        try:
            played = self._call_engine(rules, bench, minds, first, rows.view(np.recarray), log)
        except Exception as error:
            if not strangers or isinstance(error, PolicyError):
                raise
            raise self._fault(bench, minds, error) from error
        if strangers and rules.tobytes() != self.rules.tobytes():
            raise PolicyError(
                f"{strangers[0].name} altered the rules. Read the game through the helpers only."
            )
        if played < count:
            raise self._fault(bench, minds)
        return rows

    def _fault(self, bench: Any, minds: Any, error: Exception | None = None) -> PolicyError:
        entrant, view = self.scene(bench, minds)
        policy, number, turn = self.policies[entrant], int(bench.game_number), view.turn_number
        question: Sequence[Any] = self.rules, view, minds[entrant]
        what = policy.explain(error, question) if error else "chose an illegal move."
        labels = ", ".join(f"{name} {value}" for name, value in self.labels().items())
        text = f"{policy.name} {what}\nThat was in turn {turn} of game {number} ({labels})."
        return PolicyError(text, (self.labels(), number))
