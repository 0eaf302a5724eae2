"""Fireball Island as it was first released, before the rulebook was known.

The engine that played those rules is gone. What is kept here is enough to read the runs that it saved: the
presets against which their changes are listed, and a caveat for their results.
"""

from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import model_validator

from islandsim.games.spec import EarlierRules
from islandsim.simulator.config.readers import read_toml
from islandsim.simulator.fireball_island.settings import Settings

DEFAULT_PRESET_FILE = Path(__file__).with_suffix(".toml")


class FirstReleaseSettings(Settings):
    """The settings of a run that the first release's rules played."""

    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "default": {},
        "published": {
            "three_snapshots": "nothing",
            "last_fireball": "last-turns-unless-begun",
            "first_boarding": "last-turns-unless-begun",
            "snapshots_to_board": 3,
        },
    }

    @classmethod
    def of_preset(cls, preset: str) -> Self:
        """The settings that a preset had then."""
        return cls.parse(read_toml(DEFAULT_PRESET_FILE) | cls.presets[preset], stored=True)

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        """Accept any size. The limits are those of today's kernels, which never play these settings."""
        return self

    def caveat(self) -> str:
        """The usual line, after one that warns of the rules."""
        return f"Played under islandsim's earlier, incorrect rules: simulate it anew. {super().caveat()}"


EARLIER_RULES = EarlierRules(
    FirstReleaseSettings,
    applies_to=lambda stored: "heart_fireballs" not in stored,  # that setting came with the rulebook's rules
    reason="islandsim's Fireball Island rules differed from the rulebook then, and have been corrected",
)
