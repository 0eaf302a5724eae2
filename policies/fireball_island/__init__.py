"""The built-in policies of Fireball Island: `random`, and five trained ones that share `tactics`."""

from pathlib import Path

from islandsim.policies.catalogue import Catalogue, built_in
from islandsim.policies.fireball_island import balanced, collector, heart_hunter, photographer, raider, random
from islandsim.simulator.core.policy import Choose
from islandsim.simulator.fireball_island.pieces import GAME

_TRAINED: dict[str, tuple[str, Choose]] = {
    "collector": ("Builds sets of one colour, and stays out until the last turns", collector.choose),
    "photographer": ("Tours the snapshots and races home for the Penny", photographer.choose),
    "heart-hunter": ("Gets the Heart by any means, then guards it on the way home", heart_hunter.choose),
    "raider": ("Plays for marbles, and takes its tokens from others", raider.choose),
    "balanced": ("Weighs all points against risk, and brings on the end when ahead", balanced.choose),
}

CATALOGUE = Catalogue(
    GAME,
    [
        built_in("random", "Picks among the options of every choice, each as likely", random.choose),
        *(
            built_in(name, summary, choose, Path(__file__).parent / "weights" / f"{name}.toml")
            for name, (summary, choose) in _TRAINED.items()
        ),
    ],
)
