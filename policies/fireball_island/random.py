"""The `random` policy, which answers every question at random."""

from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.compiler.records import Record
from islandsim.simulator.core.streams import Stream, roll
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.state import View


@kernel
def choose(_rules: Rules, view: View, _weights: Record, _memory: Record, rng: Stream) -> int:
    """Return the index of any option, each as likely."""
    return roll(rng, view.question.option_count)
