"""The built-in players of Forbidden Island."""

from dataclasses import replace
from pathlib import Path

from islandsim.policies.catalogue import Catalogue, built_in
from islandsim.policies.forbidden_island import passive, uniform
from islandsim.policies.forbidden_island.greedy import player as greedy
from islandsim.policies.forbidden_island.master import player as master
from islandsim.simulator.forbidden_island.pieces import GAME
from islandsim.simulator.policy import Policy

_GREEDY = built_in(
    "greedy",
    "Takes the most valuable route of each turn, by trained weights",
    greedy.choose,
    Path(__file__).parent / "greedy" / "weights.toml",
)
STYLE_FACTOR = 6


def _style(name: str, summary: str, shoring: float) -> Policy:
    """Greedy, with every shoring worth `shoring` times as much against its cards and errands."""
    risks = {
        key: round(value * shoring)
        for key, value in _GREEDY.weights.items()
        if key.startswith("risk_") and isinstance(value, int)
    }
    return replace(_GREEDY, name=name, summary=summary, weights={**_GREEDY.weights, **risks})


CATALOGUE = Catalogue(
    GAME,
    [
        built_in("passive", "Does nothing unless a rule forces it", passive.choose),
        built_in("random", "Picks among the legal moves, each as likely", uniform.choose),
        _GREEDY,
        _style("defender", "A style of greedy that shores up first", STYLE_FACTOR),
        _style("collector", "A style of greedy that chases sets first", 1 / STYLE_FACTOR),
        replace(
            _GREEDY,
            name="master",
            summary="Plays out its best few plans many times before each draw. Strong, and slow",
            choose=master.choose,
            slowness=2000,
        ),
    ],
)
