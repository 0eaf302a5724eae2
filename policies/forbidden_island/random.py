"""The `random` policy: any legal move, each as likely."""

from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Record
from islandsim.simulator.core.streams import Stream, roll
from islandsim.simulator.forbidden_island.movegen import Menu, fill_menu, menu_move
from islandsim.simulator.forbidden_island.rules import Rules
from islandsim.simulator.forbidden_island.state import State


@kernel
def choose(rules: Rules, state: State, _weights: Record, menu: Menu, luck: Stream) -> int:
    fill_menu(rules, state, menu)
    return menu_move(menu, roll(luck, menu.moves))
