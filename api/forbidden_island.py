"""Forbidden Island as the commands see it."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations, product

from islandsim.api.games import Game, Replay
from islandsim.api.grid import Grid, items
from islandsim.api.positions import replay_record
from islandsim.policies.forbidden_island import CATALOGUE
from islandsim.reports.forbidden_island import summary
from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cell import ANY_TEAM, Cell
from islandsim.simulator.forbidden_island.layouts import LAYOUTS
from islandsim.simulator.forbidden_island.match import record_of
from islandsim.simulator.forbidden_island.settings import DIFFICULTY_ALIASES, Settings
from islandsim.simulator.forbidden_island.state import build_rules
from islandsim.simulator.names import match, repeated
from islandsim.simulator.policy import Policy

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


def _cells(settings: Settings, grid: Grid) -> list[Cell]:
    grid.refuse("lineup", p.GAME, instead="policy")
    difficulties = grid.difficulties(settings.starting_level, DIFFICULTY_ALIASES)
    policies, rules = grid.policies(CATALOGUE, [DEFAULT_POLICY]), build_rules(settings)
    cells = []
    for difficulty, (players, roles), policy in product(difficulties, _teams(grid), policies):
        settings.check_start(difficulty, players)
        cells.append(Cell(settings, rules, difficulty, players, roles, policy))
    return cells


def _training_cells(settings: Settings, grid: Grid, _start: Policy) -> Callable[[Policy], list[Cell]]:
    cells = _cells(settings, grid)
    return lambda policy: [replace(cell, policy=policy) for cell in cells]


def _replay(cell: Cell, key: int, game_number: int) -> Replay:
    return replay_record(cell.settings, record_of(cell, key, game_number))


GAME = Game(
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
)
