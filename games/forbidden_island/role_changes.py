"""The traits that `tune` prices, the changes that it may make to a role, and a role's effect.

A role's *character* is the traits in which it differs from a plain pawn. A change may make one of those
stronger or weaker, but never removes it, and never gives a role part of another's character. The exception is
how it swims, which a role with another ability may lose.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from islandsim.games.metrics import share
from islandsim.simulator.core.intervals import Estimate
from islandsim.simulator.forbidden_island.roles import GAME_TRAITS, PLAIN_TRAITS, UNLIMITED
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.runner.scheduler import Job

Trait = tuple[str, Any]  # a trait's name, and a value for it

_ABILITIES: dict[str, list[Any]] = {
    "diagonals": [True],
    "steps_per_move": [2],
    "dives": [True],
    "swims": ["nearest", "anywhere"],
    "carries": [1],
    "moves_others": [1, 2],
    "flights_per_turn": [1],
    "flights_per_game": [1, 2],
    "shore_tiles": [2],
    "shore_range": [2],
    "give_range": [1, 2, UNLIMITED],
    "cards_per_gift": [2],
    "takes_cards": [True],
    "flood_peek": [3],
    "fewer_floods": [1],
}
_FLIGHT_TRAITS = ("flights_per_turn", "flights_per_game", "flight_cost")
# More draws hurry the whole game on, which helps a small team and ruins a large one. No role is given them.
_PACE = "treasure_draws"
_LIMITS = (4, 3, 2)  # tried in place of "any"


def _plain(settings: Settings) -> dict[str, Any]:
    return {trait: getattr(settings, trait) for trait in GAME_TRAITS} | PLAIN_TRAITS


def _character(settings: Settings, role: str) -> set[str]:
    traits = settings.traits(role)
    differing = {trait for trait, plain in _plain(settings).items() if traits[trait] != plain}
    return differing | set(_FLIGHT_TRAITS) if traits["flights_per_turn"] else differing


def priced_traits(settings: Settings) -> list[Trait]:
    """The entries of the price list: a step up and down in each of the game's numbers, and each ability."""
    numbers = [(trait, getattr(settings, trait) + step) for trait in GAME_TRAITS for step in (1, -1)]
    return numbers + [(trait, value) for trait, values in _ABILITIES.items() for value in values]


def own_changes(settings: Settings, role: str) -> Iterator[Trait]:
    """The changes that make a role's own traits a little stronger or weaker. Some may be out of range."""
    traits, plain = settings.traits(role), _plain(settings)
    character = _character(settings, role)
    for trait in sorted(character):
        value = traits[trait]
        if value == UNLIMITED:
            others: Sequence[Any] = _LIMITS
        elif type(value) is int:
            others = (value + 1, value - 1)
        else:
            others = _ABILITIES[trait]
        yield from ((trait, other) for other in others if other not in (value, plain[trait]))
    if {"swims"} < character:
        yield "swims", plain["swims"]


def general_changes(settings: Settings, role: str) -> Iterator[Trait]:
    """The entries of the price list that a role may be given: any but a role's ability or its own numbers."""
    abilities = {trait for one in settings.role_names for trait in _character(settings, one)}
    barred = (abilities - set(GAME_TRAITS)) | _character(settings, role) | {_PACE}
    return (one for one in priced_traits(settings) if one[0] not in barred)


def role_effect(role: str, jobs: Sequence[Job]) -> Estimate:
    """The win rate of the teams with a role, less that of the teams without it, averaged over the cells."""
    differences, variance = [], 0.0
    for job in jobs:
        teams = job.tally["teams"]  # by whether the game was won, and by its set of roles
        has_role = np.arange(teams.shape[1]) >> job.cell.settings.role_names.index(role) & 1 == 1
        counts = (teams[:, has_role].sum(axis=1), teams[:, ~has_role].sum(axis=1))
        with_it, without = (share(won / max(lost + won, 1), max(lost + won, 1)) for lost, won in counts)
        differences.append(with_it.value - without.value)
        variance += with_it.error**2 + without.error**2
    return Estimate(
        float(np.mean(differences)), math.sqrt(variance) / len(jobs), sum(job.games for job in jobs)
    )
