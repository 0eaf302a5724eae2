"""Forbidden Island's GameSpec, and the functions that turn a Grid into cells."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, product

from islandsim.games.forbidden_island.positions import POSITIONS, open_position, replay_record
from islandsim.games.forbidden_island.search_space import SEARCH_SPACE
from islandsim.games.grid import Grid, Lineup, items
from islandsim.games.positions import UNNAMED, check_grid, check_lineup
from islandsim.games.replay import Replay
from islandsim.games.spec import GameSpec
from islandsim.policies.forbidden_island import CATALOGUE
from islandsim.policies.forbidden_island.training_range import training_warnings
from islandsim.policies.learning.trainer import Learner, TrainingConfig
from islandsim.reports.forbidden_island import summary
from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.names import match, repeated
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cell import Cell, cell_from_position
from islandsim.simulator.forbidden_island.layouts import LAYOUTS
from islandsim.simulator.forbidden_island.rules import build_rules
from islandsim.simulator.forbidden_island.settings import DIFFICULTY_ALIASES, EVERY_TEAM, Settings
from islandsim.simulator.forbidden_island.stepping import record_game
from islandsim.simulator.runner.progress import Watcher

DEFAULT_POLICY = "greedy"


def _player_counts(grid: Grid, roles: list[str]) -> Sequence[int]:
    """The numbers of players asked for, or else the printed ones, or a seat for each of the named `roles`."""
    if counts := grid.player_counts(p.MIN_PLAYERS, p.MAX_PLAYERS):
        return counts
    if roles in ([], [p.ANY_TEAM], [EVERY_TEAM]):
        return p.PRINTED_PLAYERS
    return [min(max(len(roles), min(p.PRINTED_PLAYERS)), p.MAX_PLAYERS)]


def _teams(settings: Settings, names: list[str], players: int) -> list[tuple[str, ...]]:
    """For each cell of this many players, the roles that all its teams include. `names` is what was asked."""
    if names == [EVERY_TEAM]:
        return list(combinations(settings.role_names, players))
    if names in ([], [p.ANY_TEAM]):
        return [()]
    roles = [match("role", name, settings.role_names) for name in names]
    if twice := repeated(roles):
        raise InputError(f"{arg('roles')} has the {twice} twice, but each player has a different role.")
    if len(roles) > players:
        raise InputError(
            f"{arg('roles')} names {len(roles)} roles for {players} players. "
            "Name no more than there are seats."
        )
    return [tuple(sorted(roles))]


def _cells_from_position(settings: Settings, grid: Grid, lineups: list[Lineup]) -> list[Cell]:
    """A cell for each lineup, whose games all go on from the position in `grid.start`."""
    check_grid(grid)
    with error_context(UNNAMED):
        opened = open_position(settings.for_position(grid.start), grid.start, Watcher())
    check_lineup(lineups[0], opened.state.players)
    return [cell_from_position(opened.settings, opened.rules, opened.state, lineup) for lineup in lineups]


def _cells(settings: Settings, grid: Grid) -> list[Cell]:
    """A cell for each difficulty, player count, set of roles and lineup. A lone policy plays every seat."""
    if lineup_names := grid.lineup_names(p.MIN_PLAYERS, p.MAX_PLAYERS):
        lineups = grid.at_each_skill(CATALOGUE, lineup_names)
    else:
        lineups = [(policy,) for policy in grid.policies(CATALOGUE, [DEFAULT_POLICY])]
    if grid.start is not None:
        return _cells_from_position(settings, grid, lineups)
    difficulties = grid.difficulties(settings.starting_level, DIFFICULTY_ALIASES)
    roles = [name.strip().lower() for item in items("roles", grid.roles) for name in item.split("+")]
    counts = [len(lineup_names)] if lineup_names else _player_counts(grid, roles)
    cells = []
    for difficulty, players in product(difficulties, counts):
        check = partial(Settings.check_start, difficulty=difficulty, players=players)
        own = settings.for_cell(difficulty, players, check)
        rules = build_rules(own)
        tables = product(_teams(own, roles, players), lineups)
        cells += [Cell(own, rules, difficulty, players, team, lineup) for team, lineup in tables]
    return cells


def _training_cells(settings: Settings, grid: Grid, _start: Policy) -> Callable[[Policy], list[Cell]]:
    """Return a function that gives the grid's cells with a candidate policy in every seat."""
    cells = _cells(settings, grid)
    return lambda policy: [replace(cell, policies=(policy,)) for cell in cells]


def _self_play(config: TrainingConfig, cells: Sequence[Cell]) -> Learner:
    from islandsim.policies.forbidden_island.self_play import SelfPlay  # slow to import

    return SelfPlay(config, lambda _generation: cells)


def _replay(cell: Cell, key: int, game_number: int) -> Replay:
    return replay_record(cell.settings, record_game(cell, key, game_number))


SPEC = GameSpec(
    title="Forbidden Island",
    settings=Settings,
    catalogue=CATALOGUE,
    default_games=200_000,  # gives a 95% margin of at most 0.22 points on a win rate
    default_policy_to_train=DEFAULT_POLICY,
    cells=_cells,
    training_cells=_training_cells,
    rows=summary.rows,
    tables=lambda _rows, _tallies: {},
    to_text=lambda rows, _tables: summary.to_text(rows),
    replay=_replay,
    win_rates=Cell.win_rates,
    named_searches={
        "win": ["outcome=won"],
        "loss": ["outcome!=won"],
        "early-loss": ["outcome!=won", "turns<=4"],
        "early-drowning": ["outcome=drowned", "turns<=10"],
        "last-turn-win": ["outcome=won", "levels_left=0"],  # the next Waters Rise would have lost it
        "near-miss": ["outcome!=won", "treasures=4"],
    },
    aliases=DIFFICULTY_ALIASES,
    extra_rule_lists={"layout": LAYOUTS},
    search_space=SEARCH_SPACE,
    study_games=60_000,  # gives a 95% margin of at most 0.4 points on a win rate
    policies_by_strength=(DEFAULT_POLICY, "planner", "master"),
    self_play=_self_play,
    training_warnings=training_warnings,
    positions=POSITIONS,
)
