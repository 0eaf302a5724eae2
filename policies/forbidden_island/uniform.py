"""The `random` policy: any legal move, each as likely."""

from islandsim.simulator.forbidden_island.menu import Menu, fill_menu, menu_move
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.jit import kernel
from islandsim.simulator.records import Record
from islandsim.simulator.streams import Stream, roll


@kernel
def choose(rules: Rules, state: State, _weights: Record, menu: Menu, luck: Stream) -> int:
    fill_menu(rules, state, menu)
    return menu_move(menu, roll(luck, menu.moves))
