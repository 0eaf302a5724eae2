"""The `random` strategy: any option of any question, each as likely."""

from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View
from islandsim.simulator.jit import kernel
from islandsim.simulator.records import Record
from islandsim.simulator.streams import Stream, roll


@kernel
def choose(_rules: Rules, view: View, _weights: Record, _memory: Record, luck: Stream) -> int:
    return roll(luck, view.question.options)
