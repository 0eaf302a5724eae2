"""Reduce games to counts. Seats at one table are not independent, so squares are summed over whole games."""

from typing import Any

import numpy as np

from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.settings import Settings
from islandsim.simulator.records import Ints
from islandsim.simulator.runner.cell import Coded, Columns, Rows, Tally, histogram

FIGURES = ("share", "score", *p.SOURCES, "boarded", "knocked_down", "knocked_others")
SHARE = FIGURES.index("share")
AHEAD = 2  # a duel counts this for finishing ahead, and half as much for a tie
MAX_LEAD_CHANGES = 50  # stands for more too


def _standing(rows: Rows, scores: Ints) -> Ints:
    """A number that orders the seats as the rules do: by score, then by who boarded first."""
    boarded = rows["boarded"][:, : scores.shape[1]]
    return scores * (p.MAX_PLAYERS + 1) + np.where(boarded > 0, p.MAX_PLAYERS + 1 - boarded, 0)


def _moments(values: Ints) -> Ints:
    """Sums and sums of squares over the games, along a new last axis."""
    return np.stack([values.sum(axis=0), (values**2).sum(axis=0)], axis=-1)


def count_games(rows: Rows, settings: Settings, strategy_of: list[int]) -> Tally:
    """`strategy_of` numbers the strategy of each entrant of the lineup, from 0."""
    players, strategies = len(strategy_of), max(strategy_of) + 1
    points = rows["points"][:, :players]
    scores, seat = points.sum(axis=2), np.broadcast_to(np.arange(players), points.shape[:2])
    strategy = np.array(strategy_of)[rows["entrant"][:, :players]]
    plays = (strategy[:, None, :] == np.arange(strategies)[:, None]).astype(np.int64)  # game, strategy, seat
    share, boarded, fell, felled = (rows[name][:, :players] for name in ("share", *FIGURES[-3:]))
    figures = np.dstack([share, scores, points, boarded > 0, fell, felled])
    standing, ordered = _standing(rows, scores), np.sort(scores, axis=1)
    duels = np.sign(standing[:, :, None] - standing[:, None, :]) + AHEAD // 2
    spread, spaces = settings.highest_score + 1, len(settings.board.spaces)
    return {
        "figures": _moments(plays @ figures),
        "duels": (plays @ duels @ plays.transpose(0, 2, 1)).sum(axis=0),
        "seats": histogram((strategy, strategies), (seat, players), (share, p.WHOLE_WIN + 1)),
        "scores": histogram((strategy, strategies), (scores, spread)),
        "turns": histogram((rows["ending"], len(p.ENDINGS)), (rows["turns"], settings.max_turns + 1)),
        "margins": histogram((ordered[:, -1] - ordered[:, -2], spread)),
        "gaps": histogram((ordered[:, -1] - ordered[:, 0], spread)),
        "lead_changes": histogram((np.minimum(rows["lead_changes"], MAX_LEAD_CHANGES), MAX_LEAD_CHANGES + 1)),
        "visits": _moments(rows["visits"][:, :spaces].astype(np.int64)),
        "falls": _moments(rows["falls"][:, :spaces].astype(np.int64)),
    }


def _seat_columns(rows: Rows, seat: int, lineup: list[str]) -> Columns:
    """Missing values for a seat that is empty."""

    def column(values: Any, kind: type = np.int16) -> Any:
        return np.ma.masked_array(values[:, seat].astype(kind), np.full(len(rows), seat >= len(lineup)))

    names = list(dict.fromkeys(lineup))
    return {
        "policy": Coded(column(np.array([names.index(name) for name in lineup])[rows["entrant"]]), names),
        "win_share": column(rows["share"] / p.WHOLE_WIN, float),
        "score": column(rows["points"].sum(axis=2)),
        **{source: column(rows["points"][:, :, number]) for number, source in enumerate(p.SOURCES)},
        **{name: column(rows[name]) for name in ("boarded", "knocked_down", "knocked_others")},
    }


def game_columns(rows: Rows, lineup: list[str]) -> Columns:
    ordered = np.sort(rows["points"][:, : len(lineup)].sum(axis=2), axis=1)
    figures = {
        "turns": rows["turns"],
        "margin": ordered[:, -1] - ordered[:, -2],
        "lead_changes": rows["lead_changes"],
        "turns_since_lead_change": rows["turns"] - rows["lead_taken"],
    }
    columns: Columns = {"outcome": Coded(rows["ending"].copy(), p.ENDINGS)}
    columns |= {name: values.astype(np.int16) for name, values in figures.items()}
    for seat in range(p.MAX_PLAYERS):
        columns |= {
            f"seat{seat + 1}_{name}": values for name, values in _seat_columns(rows, seat, lineup).items()
        }
    return columns
