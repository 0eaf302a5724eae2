"""What the studies may vary in Fireball Island, and what makes a game of it fair.

`sensitivity` tries the steps, each a small change to one setting. `tune` searches over the parameters, which
are the scores, and calls a game fair when no policy and no seat wins more than an equal share.
"""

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

_ODDS_FACTORS = (0.5, 1.5)  # an assumed chance could easily be this far out
_POINTS = range(26)  # the values that `tune` tries for a score
_TREASURE_PRICE, _SET_PRICE = 0.3, 0.4  # how large a change `tune` takes one point to be
# The settings that are stepped one by one, and not reported as assumptions.
_ENDINGS = ("three_snapshots", "last_fireball", "first_boarding", "snapshots_to_board", "last_turns")
_DEAL = ("hand_size", "starting_souvenirs", "tokens_per_colour", "snapshots_per_colour")
_FIREBALLS = ("scar_fireballs", "tracker_fireballs")
_TREASURES = ("score.heart", "score.penny", "score.snapshot")


def _scaled_chances(settings: Settings, factor: float) -> Iterator[Step]:
    """Steps that each multiply one marble chance by `factor`. Of the falls, only `in_place` is varied."""
    for key, value in settings.flat().items():
        if key.startswith("odds.") and isinstance(value, float) and ".falls." not in key:
            chance = round(min(value * factor, 1), 3)
            yield Step(key, f"{value:g} to {chance:g}", {key: chance}, is_assumed=True)
    for footing, odds in settings.odds.falls.model_dump().items():
        weights = odds | {"in_place": odds["in_place"] * factor}
        shares = {fall: weight / sum(weights.values()) for fall, weight in weights.items()}
        text = f"{odds['in_place']:g} to {shares['in_place']:.2f}"
        yield Step(f"odds.falls.{footing}.in_place", text, {f"odds.falls.{footing}": shares}, is_assumed=True)


def _changed_decks(settings: Settings, change: int) -> Iterator[Step]:
    """Steps that add `change` to every card's move, or to the copies of each card of one kind."""
    actions, souvenirs = (settings.model_dump()[deck] for deck in ("action_cards", "souvenirs"))
    moves = [card | {"move": card["move"] + change} for card in actions]
    yield Step("action_cards", f"each move {change:+}", {"action_cards": moves}, is_assumed=True)
    for deck, cards, field in (("action_cards", actions, "action"), ("souvenirs", souvenirs, "effect")):
        kinds = [card[field] if isinstance(card[field], str) else card[field][-1] for card in cards]
        for kind in dict.fromkeys(kinds):  # a card with several actions goes by its last
            changed = [
                card | {"copies": card["copies"] + change} if own == kind else card
                for card, own in zip(cards, kinds, strict=True)
            ]
            yield Step(deck, f"{kind} cards, each {change:+} copy", {deck: changed}, is_assumed=True)


def _steps(settings: Settings) -> Iterator[Step]:
    yield from plain_steps(settings, (*_ENDINGS, *_DEAL, *_FIREBALLS, *_TREASURES))
    yield from plain_steps(settings, ["odds.carry", "board"], is_assumed=True)
    for change, factor in zip((-1, 1), _ODDS_FACTORS, strict=True):
        token_points = [points + change for points in settings.score.tokens]
        yield Step("score.tokens", f"each {change:+}", {"score.tokens": token_points})
        yield from _scaled_chances(settings, factor)
        yield from _changed_decks(settings, change)


def _parameters(settings: Settings, _difficulties: Sequence[str]) -> Iterator[Parameter]:
    for key in _TREASURES:
        yield Parameter(key, _POINTS, _TREASURE_PRICE)
    for held in range(1, len(settings.score.tokens) + 1):
        yield Parameter(f"score.tokens.{held}", _POINTS, _SET_PRICE)


def _with_players(jobs: Sequence[Job], players: int) -> list[Job]:
    return [job for job in jobs if job.cell.labels()["players"] == players]


def _policy_share(players: int, policy: str, jobs: Sequence[Job]) -> Estimate:
    """A policy's win rate for one seat, in the games with this many players."""
    return win_rate(_with_players(jobs, players), policy)


def _seat_share(players: int, seat: int, jobs: Sequence[Job]) -> Estimate:
    """A seat's share of the wins, in the games with this many players."""
    jobs = _with_players(jobs, players)
    won = sum(job.tally["seats"][:, seat].sum(axis=0) @ np.arange(p.WIN_SHARES[players] + 1) for job in jobs)
    games = sum(job.games for job in jobs)
    return share(won / p.WIN_SHARES[players] / games, games)


def _fair_shares(cells: Sequence[Cell]) -> dict[str, tuple[Metric, float]]:
    """By name, each policy's and each seat's share of the wins, with the value that would be fair."""
    shares: dict[str, tuple[Metric, float]] = {}
    for cell in cells:
        players = len(cell.policies)
        for policy in cell.rated_policies():
            shares[f"{policy} of {players}"] = partial(_policy_share, players, policy), 1 / players
    for players in sorted({len(cell.policies) for cell in cells}):
        for seat in range(players):
            shares[f"seat {seat + 1} of {players}"] = partial(_seat_share, players, seat), 1 / players
    return shares


SEARCH_SPACE = SearchSpace(_steps, _parameters, {}, _fair_shares)
