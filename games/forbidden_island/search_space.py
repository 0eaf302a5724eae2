"""Forbidden Island's settings as the studies vary them, and the figures that they may limit."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from islandsim.games.metrics import share
from islandsim.games.spec import SearchSpace
from islandsim.simulator.config.parameters import Parameter, Step, plain_steps
from islandsim.simulator.core.intervals import Estimate
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.runner.scheduler import Job

EARLY_TURN = 6  # a loss by its end is early
# The values that `tune` tries unless told, and how large a change one step is.
_PARAMETERS = {
    "initial_floods": (range(13), 0.7),
    "sandbag_cards": (range(6), 1),
    "helicopter_cards": (range(2, 6), 1),
    "starting_hand": (range(5), 1),
    "hand_limit": (range(4, 9), 1.3),
    "cards_per_treasure": (range(4, 8), 1.6),
    "waters_rise_cards": (range(2, 5), 1.6),
    "cards_to_capture": (range(3, 6), 2.5),
    "actions_per_turn": (range(2, 5), 2.5),
}
_LEVEL_PRICE, _METER_PRICE, _METER_DRAWS = 0.6, 1.1, range(1, 7)
_NOT_STEPPED = ("max_turns", "layout", "water_meter")


def _steps(settings: Settings) -> Iterator[Step]:
    keys = [
        key for key in settings.flat() if key not in _NOT_STEPPED and not key.startswith("starting_level")
    ]
    yield from plain_steps(settings, keys)
    for change in (-1, 1):
        levels = {name: max(level + change, 1) for name, level in settings.starting_level.items()}
        yield Step("starting_level", f"each {change:+}, from 1", {"starting_level": levels})
        meter = [max(draws + change, 0) for draws in settings.water_meter]
        yield Step("water_meter", f"each {change:+}", {"water_meter": meter})
    yield Step("water_meter", "a level fewer", {"water_meter": settings.water_meter[:-1]})
    yield Step(
        "water_meter", "a level more", {"water_meter": [*settings.water_meter, settings.water_meter[-1]]}
    )


def _parameters(settings: Settings, difficulties: Sequence[str]) -> Iterator[Parameter]:
    levels = range(1, len(settings.water_meter) + 1)
    yield from (Parameter(f"starting_level.{name}", levels, _LEVEL_PRICE) for name in difficulties)
    yield from (Parameter(key, values, price) for key, (values, price) in _PARAMETERS.items())
    yield from (Parameter(f"water_meter.{level}", _METER_DRAWS, _METER_PRICE) for level in levels)


def _early_losses(jobs: Sequence[Job]) -> Estimate:
    games = sum(job.games for job in jobs)
    return share(sum(job.tally["turns"][p.WON + 1 :, : EARLY_TURN + 1].sum() for job in jobs) / games, games)


def _gap_among(lost_and_won: np.ndarray) -> Estimate:
    """The rates are shrunk toward their mean by their noise, which would otherwise pass for a gap."""
    games = lost_and_won.sum(axis=0)
    rates, games = lost_and_won[1, games > 0] / games[games > 0], games[games > 0]
    noise = float(np.mean((rates * (1 - rates) + 1 / games) / games))
    shrinking = math.sqrt(1 - noise / max(rates.var(), noise))
    return Estimate(float(np.ptp(rates)) * shrinking, math.sqrt(2 * noise), int(games.sum()))


def _team_gap(jobs: Sequence[Job]) -> Estimate:
    """Between the best and the worst team, at the number of players where that is widest."""
    counts = {job.cell.labels()["players"] for job in jobs}
    return max(
        _gap_among(
            np.sum([job.tally["teams"] for job in jobs if job.cell.labels()["players"] == players], axis=0)
        )
        for players in counts
    )


SEARCH_SPACE = SearchSpace(_steps, _parameters, {"early_losses": _early_losses, "team_gap": _team_gap})
