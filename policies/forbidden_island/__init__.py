"""The built-in players of Forbidden Island."""

from pathlib import Path

from islandsim.policies.catalogue import Catalogue, built_in
from islandsim.policies.forbidden_island import passive, uniform
from islandsim.policies.forbidden_island.greedy import player as greedy
from islandsim.simulator.forbidden_island.pieces import GAME

_FOLDER = Path(__file__).parent

CATALOGUE = Catalogue(
    GAME,
    [
        built_in("passive", "Does nothing unless a rule forces it", passive.choose),
        built_in("random", "Picks among the legal moves, each as likely", uniform.choose),
        built_in(
            "greedy",
            "Takes the most valuable route of each turn, by trained weights",
            greedy.choose,
            _FOLDER / "greedy" / "weights.toml",
        ),
    ],
)
