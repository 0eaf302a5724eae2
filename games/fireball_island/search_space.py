"""Fireball Island's settings as the studies vary them, and the shares that make a game fair."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from islandsim.games.metrics import Metric, share, win_rate
from islandsim.games.spec import SearchSpace
from islandsim.simulator.config.parameters import Parameter, Step, plain_steps
from islandsim.simulator.core.intervals import Estimate
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.cell import Cell
from islandsim.simulator.fireball_island.settings import Settings
from islandsim.simulator.runner.scheduler import Job

ODDS_FACTORS = (0.5, 1.5)  # an assumed chance could easily be this far out
_POINTS, _POINT_PRICE, _SET_PRICE = range(26), 0.3, 0.4
_KNOWN = (
    *("three_snapshots", "last_fireball", "first_boarding", "snapshots_to_board", "last_turns", "hand_size"),
    *(
        "starting_souvenirs",
        "tokens_per_colour",
        "snapshots_per_colour",
        "scar_fireballs",
        "tracker_fireballs",
    ),
    *("score.heart", "score.penny", "score.snapshot"),
)


def _scaled_chances(settings: Settings, factor: float) -> Iterator[Step]:
    for key, value in settings.flat().items():
        if key.startswith("odds.") and isinstance(value, float) and ".falls." not in key:
            chance = round(min(value * factor, 1), 3)
            yield Step(key, f"{value:g} to {chance:g}", {key: chance}, is_assumed=True)
    for ground, odds in settings.odds.falls.model_dump().items():
        weights = odds | {"in_place": odds["in_place"] * factor}
        shares = {fall: weight / sum(weights.values()) for fall, weight in weights.items()}
        text = f"{odds['in_place']:g} to {shares['in_place']:.2f}"
        yield Step(f"odds.falls.{ground}.in_place", text, {f"odds.falls.{ground}": shares}, is_assumed=True)


def _changed_decks(settings: Settings, change: int) -> Iterator[Step]:
    actions, souvenirs = (settings.model_dump()[deck] for deck in ("action_cards", "souvenirs"))
    moves = [card | {"move": card["move"] + change} for card in actions]
    yield Step("action_cards", f"each move {change:+}", {"action_cards": moves}, is_assumed=True)
    for deck, cards, field in (("action_cards", actions, "action"), ("souvenirs", souvenirs, "effect")):
        for kind in dict.fromkeys(card[field] for card in cards):
            changed = [card | {"copies": card["copies"] + change * (card[field] == kind)} for card in cards]
            yield Step(deck, f"{kind} cards, each {change:+} copy", {deck: changed}, is_assumed=True)


def _steps(settings: Settings) -> Iterator[Step]:
    yield from plain_steps(settings, _KNOWN)
    yield from plain_steps(settings, ["odds.carry", "board"], is_assumed=True)
    for change, factor in zip((-1, 1), ODDS_FACTORS, strict=True):
        yield Step(
            "score.tokens",
            f"each {change:+}",
            {"score.tokens": [points + change for points in settings.score.tokens]},
        )
        yield from _scaled_chances(settings, factor)
        yield from _changed_decks(settings, change)


def _parameters(settings: Settings, _difficulties: Sequence[str]) -> Iterator[Parameter]:
    yield from (
        Parameter(f"score.{source}", _POINTS, _POINT_PRICE) for source in ("heart", "penny", "snapshot")
    )
    yield from (
        Parameter(f"score.tokens.{held + 1}", _POINTS, _SET_PRICE)
        for held in range(len(settings.score.tokens))
    )


def _of_size(jobs: Sequence[Job], players: int) -> list[Job]:
    return [job for job in jobs if job.cell.labels()["players"] == players]


def _strategy_share(players: int, strategy: str, jobs: Sequence[Job]) -> Estimate:
    return win_rate(_of_size(jobs, players), strategy)


def _seat_share(players: int, seat: int, jobs: Sequence[Job]) -> Estimate:
    tables = _of_size(jobs, players)
    won = sum(job.tally["seats"][:, seat].sum(axis=0) @ np.arange(p.WHOLE_WIN + 1) for job in tables)
    games = sum(job.games for job in tables)
    return share(won / p.WHOLE_WIN / games, games)


def _fair_shares(cells: Sequence[Cell]) -> dict[str, tuple[Metric, float]]:
    shares: dict[str, tuple[Metric, float]] = {}
    for cell in cells:
        players = len(cell.policies)
        for strategy in cell.rated_policies():
            shares[f"{strategy} of {players}"] = partial(_strategy_share, players, strategy), 1 / players
    for players in sorted({len(cell.policies) for cell in cells}):
        for seat in range(players):
            shares[f"seat {seat + 1} of {players}"] = partial(_seat_share, players, seat), 1 / players
    return shares


SEARCH_SPACE = SearchSpace(_steps, _parameters, {}, _fair_shares)
