"""What every study does: play jobs with progress, retune policies, and say how far to trust them."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from islandsim import __version__
from islandsim.games.spec import GameSpec, get_game
from islandsim.runs import arguments
from islandsim.simulator.config.settings import GameSettings, RuleSet
from islandsim.simulator.core.cell import Cell
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.errors import PolicyError
from islandsim.simulator.runner.backends.base import Backend
from islandsim.simulator.runner.progress import Watcher
from islandsim.simulator.runner.scheduler import Job
from islandsim.simulator.runner.targets import FixedGames
from islandsim.studies.retraining import retrained, training_note
from islandsim.studies.study import Study

FEWEST_GAMES = 24  # in a cell, unless the user says otherwise


@dataclass
class StudyContext(Watcher):
    game: GameSpec
    seed: int
    backend: Backend
    watcher: Watcher
    retrain: bool
    expected: int = 0  # games in all, for showing progress
    played: int = 0
    started: float = field(default_factory=time.perf_counter)
    _scale: int = 1  # games for each that the runner counts
    _before: int = 0

    @classmethod
    def opened(
        cls, game: str, seed: int | None, backend: Backend, watcher: Watcher | None, retrain: bool = False
    ) -> "StudyContext":
        return cls(get_game(game), arguments.seed_or_new(seed), backend, watcher or Watcher(), retrain)

    def rule_set(self, rules: str | Path, changes: Mapping[str, Any] | None) -> RuleSet[GameSettings]:
        return self.game.rule_set(rules, changes)

    def notice(self, text: str) -> None:
        self.watcher.notice(text)

    def progress(self, done: int, expected: int) -> None:
        so_far = self.played - self._before
        self.watcher.progress(
            so_far + done * self._scale, max(self.expected, so_far + expected * self._scale)
        )

    def games_each(self, games: int | None, usual_total: int, cells: Sequence[Cell]) -> int:
        """In each cell: as many as were asked for, or else a total that suits the policies' speed."""
        if games is not None:
            return arguments.whole_number("games", games, 1, arguments.MAX_GAMES)
        return max(FEWEST_GAMES, usual_total // slowness(cells) // len(cells))

    def play(self, jobs: Sequence[Job], games: int) -> None:
        """Bring each job to so many games."""
        self._scale = len(getattr(jobs[0].cell, "sides", [None]))
        self._before = sum(job.games for job in jobs) * self._scale
        try:
            timing = self.backend.run(jobs, FixedGames(games), self)
        except PolicyError as error:
            raise PolicyError(f"{error} The seed is {self.seed}.", error.game) from error
        if timing.interrupted:
            raise KeyboardInterrupt
        self.played += sum(job.games for job in jobs) * self._scale - self._before

    def adapted(self, cells: Sequence[Cell], name: str) -> Sequence[Cell]:
        """The cells, with their policies retuned for them if --retrain was given."""
        if not self.retrain:
            return cells
        self.notice(f"Retraining for {name}.")
        return retrained(self.game, cells, self.seed, self.backend, self.watcher)

    def notes(
        self,
        rule_sets: Sequence[RuleSet[GameSettings]],
        cells: Iterable[Cell],
        steps: Sequence[RuleSet[GameSettings]] = (),
    ) -> list[str]:
        """What stands between these results and the real game. The warnings of `steps` are left out."""
        policies: dict[str, Policy] = {policy.name: policy for cell in cells for policy in cell.policies}
        notes = [
            training_note(self.game, list(policies.values()), [*rule_sets, *steps], retrained=self.retrain)
        ]
        notes += [text for book in rule_sets for text in (*_warnings(book), book.settings.caveat())]
        return [note for note in dict.fromkeys(notes) if note]

    def study(
        self,
        kind: str,
        rule_set: RuleSet[GameSettings],
        rows: pd.DataFrame,
        findings: list[str],
        tables: dict[str, pd.DataFrame],
        **meta: Any,
    ) -> Study:
        about = {
            "study": kind,
            "game": self.game.name,
            "title": self.game.title,
            "rules": rule_set.description,
        }
        about_run = {"seed": self.seed, "games": self.played, "seconds": time.perf_counter() - self.started}
        return Study(
            about
            | about_run
            | {
                "version": __version__,
                "retrained": self.retrain,
                "caveat": rule_set.settings.caveat(),
                **meta,
            },
            rows,
            findings,
            tables,
        )


def _warnings(rule_set: RuleSet[GameSettings]) -> list[str]:
    return [f"Under {rule_set.description}: {warning}" for warning in rule_set.settings.warnings()]


def slowness(cells: Iterable[Cell]) -> int:
    return max(policy.slowness for cell in cells for policy in cell.policies)


def described(cells: Sequence[Cell]) -> str:
    """Who plays what, for a heading."""
    labels = [cell.labels() for cell in cells]
    parts = {
        name: "/".join(dict.fromkeys(str(one[name]) for one in labels)) for name in ("difficulty", "players")
    }
    policies = ", ".join(dict.fromkeys(subject for cell in cells for subject in cell.rated_policies()))
    roles = {str(one["roles"]) for one in labels if one.get("roles", "any") != "any"}
    team = f" with {roles.pop()}" if len(roles) == 1 else ""
    return f"{policies}; {parts['difficulty']}; {parts['players']} players{team}"
