"""The game loop."""

from typing import Any

from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.compiler.records import Ints
from islandsim.simulator.core.engine import Engine
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.context import Play
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.setup import set_up
from islandsim.simulator.fireball_island.state import View, Workbench
from islandsim.simulator.fireball_island.tally import Row, count_game, note_result
from islandsim.simulator.fireball_island.turn import play_turn


@inlined
def play_game(rules: Rules, bench: Workbench, minds: Any, policies: Any, row: Row, log: Ints) -> bool:
    play = Play(rules, bench.public, bench.secrets, row, bench, minds, policies, log)
    set_up(play, bench.game_number)
    while play.public.ending == p.PLAYING and not bench.is_faulty:
        play_turn(play)
    note_result(rules, play.public, row)
    return not bench.is_faulty


ENGINE = Engine("fireball_island", Rules, View, Workbench, Row, ("entrant", "share"), play_game, count_game)
