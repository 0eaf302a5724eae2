"""Deal one game, and write its set-up as a scenario for a designer to edit."""

from typing import Any, cast

from islandsim.games.forbidden_island.file_tables import scenario_text
from islandsim.games.forbidden_island.spec import SPEC
from islandsim.games.forbidden_island.teams import typed_roles
from islandsim.games.grid import Grid, Names, items
from islandsim.simulator.config.rules_file import rules_text
from islandsim.simulator.config.settings import RuleSet
from islandsim.simulator.core.cell import cell_key
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.forbidden_island.cell import Cell
from islandsim.simulator.forbidden_island.settings import EVERY_TEAM
from islandsim.simulator.forbidden_island.stepping import record_game
from islandsim.simulator.runner.progress import Watcher, run_compiling


def starter_text(rule_set: RuleSet[Any], players: Names, roles: Names, seed: int, watcher: Watcher) -> str:
    """A rules file with the changes of `rule_set`, and a scenario that fixes all of one dealt set-up."""
    if len(items("players", players)) > 1 or typed_roles(roles) == [EVERY_TEAM]:
        raise InputError(
            f"A scenario is for one team. Give one number of {arg('players')}, and name any roles."
        )
    grid = Grid(rule_set.settings.difficulty_names[:1], players, roles, policy="passive")
    cell = cast(Cell, SPEC.cells(rule_set.settings, grid)[0])
    dealt = run_compiling(lambda: record_game(cell, cell_key(seed, cell), 0).start, watcher)
    scenario = dealt.model_dump(include={"tiles", "flooded", "sunk", "players"})
    fixed = rule_set.changed({"scenario": scenario})
    heading = (
        f"A scenario for {SPEC.title}, dealt with seed {seed}. Edit it, and play it like any rules file."
    )
    return rules_text(fixed, heading, only_changes=True, tables={"scenario": scenario_text(fixed.settings)})
