"""The game loop, and the Engine through which every backend runs it."""

from typing import Any

from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.engine import Engine
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.context import GameContext
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.setup import set_up
from islandsim.simulator.fireball_island.state import View, Workspace
from islandsim.simulator.fireball_island.tally import Row, count_game, record_result
from islandsim.simulator.fireball_island.turn import play_turn


@inlined
def play_game(
    rules: Rules, workspace: Workspace, policy_states: Any, policies: Any, row: Row, log: Ints
) -> bool:
    """Play the game `workspace.game_number`, and fill its blank row. False after an illegal answer."""
    view = workspace.public
    game = GameContext(rules, view, workspace.hidden, row, workspace, policy_states, policies, log)
    set_up(game, workspace.game_number)
    while view.ending == p.PLAYING and not workspace.illegal_answer:
        play_turn(game)
    record_result(rules, view, row)
    return not workspace.illegal_answer


ENGINE = Engine("fireball_island", Rules, View, Workspace, Row, ("entrant", "share"), play_game, count_game)
