"""What the studies may vary in Fireball Island, and what makes a game of it fair.

`sensitivity` tries the steps, each a small change to one setting. `tune` calls a game fair when no policy
wins much more than an equal share, and every seat wins about that. It levels the policies by the scores, and
the seats by the usual cures for going late: points, souvenirs and equal turns.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np

from islandsim.games.metrics import FairShare, share, win_rate
from islandsim.games.spec import SearchSpace
from islandsim.simulator.config.parameters import Parameter, Step, plain_steps
from islandsim.simulator.core.intervals import Estimate
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.cell import Cell
from islandsim.simulator.fireball_island.settings import NOBODY_BOARDS_EARLY, Settings
from islandsim.simulator.runner.scheduler import Job

_ODDS_FACTORS = (0.5, 1.5)  # an assumed chance could easily be this far out
_POINTS = range(26)  # the values that `tune` tries for a score
_TREASURE_PRICE, _SET_PRICE = 0.3, 0.4  # how large a change `tune` takes one point to be
_SEAT_POINTS, _SEAT_SOUVENIRS = range(16), range(4)  # the values that `tune` tries for what a seat is given
_SEAT_POINT_PRICE, _SOUVENIR_PRICE, _EQUAL_TURNS_PRICE = 0.3, 0.4, 0.4
# The settings that are stepped one by one, and not reported as assumptions.
_ENDINGS = ("three_snapshots", "helipad_with_snapshots", "last_fireball", "first_boarding", "last_turns")
_DEAL = (
    "hand_size",
    "starting_souvenirs",
    "tokens_per_colour",
    "snapshots_per_colour",
    "pawns_with_two_players",
)
_FIREBALLS = ("scar_fireballs", "tracker_fireballs", "heart_fireballs")
_SEAT_CURES = ("equal_turns", "points_by_seat.2", "souvenirs_by_seat.2")  # every game has a second seat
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
    kinds_by_card = {
        "action_cards": [card.actions or ["none"] for card in settings.action_cards],
        "souvenirs": [[card.effect] for card in settings.souvenirs],
    }
    for deck, cards in (("action_cards", actions), ("souvenirs", souvenirs)):
        for kind in dict.fromkeys(chain(*kinds_by_card[deck])):
            changed = [
                card | {"copies": card["copies"] + change} if kind in kinds else card
                for card, kinds in zip(cards, kinds_by_card[deck], strict=True)
            ]
            yield Step(deck, f"{kind} cards, each {change:+} copy", {deck: changed}, is_assumed=True)


def _steps(settings: Settings) -> Iterator[Step]:
    yield from plain_steps(settings, (*_ENDINGS, *_DEAL, *_FIREBALLS, *_TREASURES, *_SEAT_CURES))
    is_printed = settings.snapshots_to_board == NOBODY_BOARDS_EARLY  # any other number is a guess
    yield from plain_steps(settings, ["snapshots_to_board"], is_assumed=not is_printed)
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


def _seat_parameters(players: int) -> Iterator[Parameter]:
    for seat in range(1, players + 1):
        yield Parameter(f"points_by_seat.{seat}", _SEAT_POINTS, _SEAT_POINT_PRICE)
    for seat in range(1, players + 1):
        yield Parameter(f"souvenirs_by_seat.{seat}", _SEAT_SOUVENIRS, _SOUVENIR_PRICE)
    yield Parameter("equal_turns", (False, True), _EQUAL_TURNS_PRICE)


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


def _fair_shares(cells: Sequence[Cell]) -> Iterator[FairShare]:
    """Each policy's and each seat's share of the wins, for each number of players.

    From a position the policies keep their seats, so only the seats count.
    """
    seated = dict.fromkeys((len(cell.policies), policy) for cell in cells for policy in cell.rated_policies())
    for players, policy in () if cells[0].start else seated:
        yield FairShare(f"{policy} of {players}", partial(_policy_share, players, policy), 1 / players)
    for players in sorted({players for players, _ in seated}):
        for seat in range(players):
            metric = partial(_seat_share, players, seat)
            yield FairShare(f"seat {seat + 1} of {players}", metric, 1 / players, is_seat=True)


SEARCH_SPACE = SearchSpace(_steps, _parameters, {}, _fair_shares, _seat_parameters)
