"""Check that the games of some rules can be set up, for `rules check` and `rules sheet`. None is played."""

from dataclasses import replace

from islandsim.games.grid import Grid
from islandsim.games.spec import GameSpec
from islandsim.simulator.config.overrides import OVERRIDES, Combination, applies, describe
from islandsim.simulator.config.settings import GameSettings
from islandsim.simulator.errors import InputError
from islandsim.simulator.runner.progress import Watcher

POLICY = "random"  # every game has it
PRINTED_COUNTS = (2, 3, 4)  # of players, in every game


def _combinations(game: GameSpec, settings: GameSettings, grid: Grid) -> list[Combination]:
    """Those of a grid's cells. Raises InputError if one cannot be set up."""
    cells = game.cells(settings, replace(grid, policy=POLICY))
    return [Combination.of_labels(cell.labels()) for cell in cells]


def checked_warnings(game: GameSpec, settings: GameSettings) -> list[str]:
    """Build the default cells, and those that any override applies to, and return their warnings.

    A cell that cannot be set up raises InputError. It only gives a warning if neither the default grid nor an
    override names its number of players, since the rules may not be meant for that many.
    """
    played = _combinations(game, settings, Grid())
    faults: dict[str, list[Combination]] = {}
    for combination in settings.combinations:
        overrides = [override for override in settings.overrides if applies(override, *combination)]
        if not overrides or combination in played:
            continue
        try:
            game.cells(settings, Grid([str(combination.difficulty)], combination.players, policy=POLICY))
        except InputError as error:
            if any("players" in override for override in overrides):
                raise
            fault = str(error).split(": ", 1)[-1] if str(error).startswith(OVERRIDES) else str(error)
            faults.setdefault(fault, []).append(combination)
        else:
            played.append(combination)
    unplayable = [
        f"No game can be set up {describe(some, settings.combinations)}: {fault}"
        for fault, some in faults.items()
    ]
    return settings.warnings_in(played) + unplayable


def sheet_combinations(
    game: GameSpec, settings: GameSettings, grid: Grid, watcher: Watcher
) -> list[Combination]:
    """The combinations of a rules sheet: each of the grid's difficulties with the same numbers of players.

    Unless the grid gives them, those are the default ones, the printed ones, and any that an override names.
    One that no override names is left out, with a notice, if it cannot be set up at every difficulty.
    """
    usual = _combinations(game, settings, grid)
    if grid.players is not None:
        return usual
    named = {players for override in settings.overrides for players in override.get("players", ())}
    found: list[Combination] = []
    faults: dict[int, InputError] = {}
    for players in sorted({*PRINTED_COUNTS, *named, *(one.players for one in usual)}):
        try:
            found += _combinations(game, settings, replace(grid, players=players))
        except InputError as error:
            if players in named:
                raise
            faults[players] = error
    if not found:
        raise faults[usual[0].players]
    for players, fault in faults.items():
        watcher.notice(f"The sheet leaves out games of {players}: {fault}")
    return found
