"""Forbidden Island as the commands see it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations, product

from islandsim.games.forbidden_island.positions import open_position, read_position, replay_record
from islandsim.games.forbidden_island.search_space import SEARCH_SPACE
from islandsim.games.grid import Grid, items
from islandsim.games.spec import GameSpec, Replay
from islandsim.policies.forbidden_island import CATALOGUE
from islandsim.policies.learning.trainer import Learner, TrainingConfig
from islandsim.reports.forbidden_island import summary
from islandsim.simulator.config.names import match, repeated
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cell import ANY_TEAM, Cell, cell_from
from islandsim.simulator.forbidden_island.layouts import LAYOUTS
from islandsim.simulator.forbidden_island.position import Position
from islandsim.simulator.forbidden_island.rules import build_rules
from islandsim.simulator.forbidden_island.settings import DIFFICULTY_ALIASES, Settings
from islandsim.simulator.forbidden_island.stepping import record_of
from islandsim.simulator.runner.progress import Watcher

EVERY_TEAM = "all"
DEFAULT_POLICY = "greedy"


def _fixed_team(names: list[str], counts: list[int]) -> list[tuple[int, tuple[str, ...]]]:
    roles = [match("role", name, p.ROLES) for name in names]
    if twice := repeated(roles):
        raise InputError(f"--roles has the {twice} twice, but each player has a different role.")
    seats = min(counts, default=p.MAX_PLAYERS)
    if len(roles) > seats:
        raise InputError(
            f"--roles names {len(roles)} roles for {seats} players. Name no more than there are seats."
        )
    return [(players, tuple(sorted(roles))) for players in counts or [max(len(roles), p.MIN_PLAYERS)]]


def _teams(grid: Grid) -> list[tuple[int, tuple[str, ...]]]:
    """Each table's number of players and the roles fixed at it."""
    counts = grid.player_counts(p.MIN_PLAYERS, p.MAX_PLAYERS)
    every_count = counts or range(p.MIN_PLAYERS, p.MAX_PLAYERS + 1)
    names = [name.strip().lower() for item in items("roles", grid.roles) for name in item.split("+")]
    if names == [EVERY_TEAM]:
        return [(players, team) for players in every_count for team in combinations(p.ROLES, players)]
    if names in ([], [ANY_TEAM]):
        return [(players, ()) for players in every_count]
    return _fixed_team(names, counts)


def _cells_from_position(settings: Settings, grid: Grid, tables: list[tuple[Policy, ...]]) -> list[Cell]:
    for flag in grid.given().keys() & {"difficulty", "players", "roles"}:
        raise InputError(f"--{flag} does not apply: the position of --from decides it. Leave it out.")
    game = open_position(settings, grid.start, Watcher())
    if len(tables[0]) not in (1, game.state.players):
        raise InputError(
            f"The position has {game.state.players} players, but --lineup has {len(tables[0])}. "
            "Name one for each."
        )
    return [cell_from(game.settings, game.rules, game.state, table) for table in tables]


def _cells(settings: Settings, grid: Grid) -> list[Cell]:
    lineup = grid.lineup_texts(p.MIN_PLAYERS, p.MAX_PLAYERS)
    tables: list[tuple[Policy, ...]] = (
        grid.tables(CATALOGUE, lineup)
        if lineup
        else [(one,) for one in grid.policies(CATALOGUE, [DEFAULT_POLICY])]
    )
    if grid.start is not None:
        return _cells_from_position(settings, grid, tables)
    difficulties = grid.difficulties(settings.starting_level, DIFFICULTY_ALIASES)
    rules = build_rules(settings)
    teams, cells = _teams(replace(grid, players=len(lineup)) if lineup else grid), []
    for difficulty, (players, roles), table in product(difficulties, teams, tables):
        settings.check_start(difficulty, players)
        cells.append(Cell(settings, rules, difficulty, players, roles, table))
    return cells


def _training_cells(settings: Settings, grid: Grid, _start: Policy) -> Callable[[Policy], list[Cell]]:
    cells = _cells(settings, grid)
    return lambda policy: [replace(cell, policies=(policy,)) for cell in cells]


def _self_play(config: TrainingConfig, cells: Sequence[Cell]) -> Learner:
    from islandsim.policies.forbidden_island.self_play import SelfPlay

    return SelfPlay(config, lambda _generation: cells)


def _replay(cell: Cell, key: int, game_number: int) -> Replay:
    return replay_record(cell.settings, record_of(cell, key, game_number))


SPEC = GameSpec(
    title="Forbidden Island",
    settings=Settings,
    catalogue=CATALOGUE,
    default_games=200_000,
    trained_policy=DEFAULT_POLICY,
    cells=_cells,
    training_cells=_training_cells,
    rows=summary.rows,
    tables=lambda _rows, _tallies: {},
    readout=lambda rows, _tables: summary.table(rows),
    replay=_replay,
    win_rates=Cell.win_rates,
    examples={
        "win": ["outcome=won"],
        "loss": ["outcome!=won"],
        "early-loss": ["outcome!=won", "turns<=4"],
        "early-drowning": ["outcome=drowned", "turns<=10"],
        "last-turn-win": ["outcome=won", "levels_left=0"],  # the next Waters Rise would have lost it
        "near-miss": ["outcome!=won", "treasures=4"],
    },
    aliases=DIFFICULTY_ALIASES,
    listings={"layout": LAYOUTS},
    search_space=SEARCH_SPACE,
    study_games=60_000,
    ladder=(DEFAULT_POLICY, "planner", "master"),
    self_play=_self_play,
    position=lambda source: Position.read(source) if isinstance(source, dict) else read_position(source),
)
