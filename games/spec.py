"""The games by name. Each describes itself to the commands, which test for no game's name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from islandsim.games.grid import Grid
from islandsim.games.metrics import Metric
from islandsim.policies.catalogue import Catalogue
from islandsim.policies.learning.evolution import CellsFor, Evolution
from islandsim.policies.learning.trainer import Learner, TrainingConfig, has_network
from islandsim.reports.tallies import Tallies
from islandsim.simulator.config.names import match
from islandsim.simulator.config.parameters import Parameter, Step
from islandsim.simulator.config.settings import GameSettings, RuleSet, load_rule_set
from islandsim.simulator.core.cell import Cell, Tally
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.errors import InputError

if TYPE_CHECKING:
    from islandsim.reports.chart import ReportSpec


@dataclass(frozen=True)
class SearchSpace:
    steps: Callable[[Any], Iterable[Step]]  # from the settings: what `sensitivity` tries
    parameters: Callable[
        [Any, Sequence[str]], Iterable[Parameter]
    ]  # and the difficulties played: what `tune` may turn
    shares: dict[str, Metric]  # that `tune --limit` takes, besides the length
    # From the cells of a competitive game: each share that `--target fair` holds down, and its fair size.
    fair_shares: Callable[[Sequence[Any]], dict[str, tuple[Metric, float]]] | None = None


DEFAULT_GAME = "forbidden-island"
GAMES = (DEFAULT_GAME, "fireball-island")


@dataclass(frozen=True)
class Replay:
    """One game: its story for reading, its ending for programs, and its record for keeping."""

    text: str
    ending: dict[str, Any]
    record: dict[str, Any] | None  # if the game has a format for records


@dataclass(frozen=True)
class GameSpec:
    title: str
    settings: type[GameSettings]
    catalogue: Catalogue
    default_games: int  # in each cell
    trained_policy: str  # the one that `train` tunes unless told
    cells: Callable[[Any, Grid], Sequence[Cell]]
    # From the settings, the grid and the policy to be trained: the cells that measure any one candidate.
    training_cells: Callable[[Any, Grid, Policy], Callable[[Policy], Sequence[Cell]]]
    rows: Callable[[Tallies], pd.DataFrame]
    tables: Callable[[pd.DataFrame, Tallies], dict[str, pd.DataFrame]]  # further views of the rows
    readout: Callable[[pd.DataFrame, dict[str, pd.DataFrame]], str]
    replay: Callable[[Any, int, int], Replay]  # from a cell, its key and a game number
    win_rates: Callable[[Tally], list[float]]
    examples: Mapping[str, Sequence[str]]  # for `replay --find`: conditions on the per-game columns
    aliases: Mapping[str, str]  # other names for its difficulties
    listings: Mapping[str, Mapping[str, str]]  # what `rules` lists besides the settings
    search_space: SearchSpace
    study_games: int  # for each rule set of a sweep
    ladder: Sequence[str] = ()  # policies, each stronger than the last
    study_grid: Callable[[Grid], Grid] = lambda grid: grid  # fills in what a study plays unless told
    seat_one: Callable[[Grid], Grid] = lambda grid: grid  # the table at which one --policy is measured
    self_play: Callable[[TrainingConfig, Sequence[Any]], Learner] | None = (
        None  # trains a policy's network in these cells
    )
    position: Callable[[Any], Any] | None = None  # reads one from a file or a dict, for --from

    @property
    def name(self) -> str:
        return self.settings.game

    @property
    def report_spec(self) -> "ReportSpec":
        """The game's charts and findings. They load matplotlib, so they wait until they are wanted."""
        return import_module(f"islandsim.reports.{self.name.replace('-', '_')}.charts").REPORT

    def start_from(self, source: object) -> Any:
        """The position that --from names, if it was given."""
        if source is None:
            return None
        if self.position is None:
            raise InputError(f"{self.title} has no positions. Leave --from out.")
        return self.position(source)

    def rule_set(self, rules: str | Path, changes: Mapping[str, Any] | None) -> RuleSet[GameSettings]:
        return load_rule_set(self.settings, rules, changes)


def get_game(name: str) -> GameSpec:
    """Only the game asked for is imported."""
    return import_module(f"islandsim.games.{match('game', name, GAMES).replace('-', '_')}.spec").SPEC


def learner_for(game: GameSpec, config: TrainingConfig, cells_for: CellsFor) -> Learner:
    if game.self_play and has_network(config.start):
        return game.self_play(config, cells_for(config.start))
    return Evolution(config, cells_for)
