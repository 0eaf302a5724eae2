"""Check that the games of some rules can be set up, for `rules check`. No game is played."""

from islandsim.games.grid import Grid
from islandsim.games.spec import GameSpec
from islandsim.simulator.config.overrides import OVERRIDES, Combination, applies, describe
from islandsim.simulator.config.settings import GameSettings
from islandsim.simulator.errors import InputError

POLICY = "random"  # every game has it


def checked_warnings(game: GameSpec, settings: GameSettings) -> list[str]:
    """Build the default cells, and those that any override applies to, and return their warnings.

    A cell that cannot be set up raises InputError. It only gives a warning if neither the default grid nor an
    override names its number of players, since the rules may not be meant for that many.
    """
    played = [Combination.of_labels(cell.labels()) for cell in game.cells(settings, Grid(policy=POLICY))]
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
