"""The built-in policies of Fireball Island: `random`, five strategies that share `tactics`, and `master`."""

from dataclasses import replace
from pathlib import Path

from islandsim.policies.catalogue import Catalogue, built_in, named_player
from islandsim.policies.fireball_island import balanced, collector, heart_hunter, photographer, raider, random
from islandsim.policies.fireball_island.master import policy as master
from islandsim.simulator.core.policy import Choose
from islandsim.simulator.fireball_island.pieces import GAME

_TRAINED: dict[str, tuple[str, Choose]] = {
    "collector": ("Builds sets of one colour, and stays out until the last turns", collector.choose),
    "photographer": ("Tours the snapshots and races home for the Penny", photographer.choose),
    "heart-hunter": ("Gets the Heart by any means, then guards it on the way home", heart_hunter.choose),
    "raider": ("Plays for marbles, and takes its tokens from others", raider.choose),
    "balanced": ("Weighs all points against risk, and brings on the end when ahead", balanced.choose),
}

_WEIGHTS = Path(__file__).parent / "weights"
_MASTER_SLOWNESS = 100

_RANDOM = built_in("random", "Picks among the options of every choice, each as likely", random.choose)
_STRATEGIES = {
    name: built_in(name, summary, choose, _WEIGHTS / f"{name}.toml")
    for name, (summary, choose) in _TRAINED.items()
}
_SEARCH = built_in(
    "master",
    "Searches on guesses at the hidden cards, and plays to win. Slow",
    master.choose,
    _WEIGHTS / "master.toml",
    network=_WEIGHTS / "master.npy",
)
_MASTER = replace(
    _SEARCH, weights={**_STRATEGIES["balanced"].weights, **_SEARCH.weights}, slowness=_MASTER_SLOWNESS
)

_PLAYERS = [
    named_player("first-game", "someone playing for the first time", _STRATEGIES["balanced"], 0.4),
    named_player("casual", "someone who plays now and then", _STRATEGIES["balanced"], 0.7),
    named_player("experienced", "someone who knows the game well", _STRATEGIES["balanced"]),
    named_player("expert", "someone who thinks a round ahead", _MASTER),
]

CATALOGUE = Catalogue(GAME, [_RANDOM, *_STRATEGIES.values(), _MASTER], _PLAYERS)
