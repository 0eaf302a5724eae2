"""The game loop."""

from typing import Any

from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.engine import Engine
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.context import Play
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.setup import set_up
from islandsim.simulator.fireball_island.state import View, Workspace
from islandsim.simulator.fireball_island.tally import Row, count_game, note_result
from islandsim.simulator.fireball_island.turn import play_turn


@inlined
def play_game(
    rules: Rules, workspace: Workspace, policy_states: Any, policies: Any, row: Row, log: Ints
) -> bool:
    play = Play(rules, workspace.public, workspace.secrets, row, workspace, policy_states, policies, log)
    set_up(play, workspace.game_number)
    while play.public.ending == p.PLAYING and not workspace.is_faulty:
        play_turn(play)
    note_result(rules, play.public, row)
    return not workspace.is_faulty


ENGINE = Engine("fireball_island", Rules, View, Workspace, Row, ("entrant", "share"), play_game, count_game)
