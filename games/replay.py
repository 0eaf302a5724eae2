"""What `replay`, `find_example` and `replay_file` return."""

from dataclasses import dataclass
from typing import Any

from islandsim.reports import notebook


@dataclass(frozen=True, repr=False)
class Replay:
    """One game, told turn by turn. Print it to read it.

    Attributes
    ----------
    text : str
        The whole game, as the command `replay` prints it.
    ending : dict
        How it ended, as plain data. It has the `outcome`, which is None if the game goes on, and the last
        `position`. In Fireball Island it also has the `turns`, and the points of each of the `seats`.
    record : dict
        The start and every event, which `replay_file` takes.
    """

    text: str
    ending: dict[str, Any]
    record: dict[str, Any]

    def __repr__(self) -> str:
        return (
            f"<Replay: outcome {self.ending.get('outcome')}, {len(self.text.splitlines()):,} lines of text>"
        )

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return notebook.preformatted(self.text)
