"""Teams, roles and pairs of roles. Everything is within one number of players, and every team counts alike.

A run of random teams serves as well as one with a cell for each, since every game is counted under its team.
"""

from collections.abc import Callable, Iterator
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd

from islandsim.reports import estimates
from islandsim.reports.tallies import RunData
from islandsim.simulator.core.intervals import Z_95
from islandsim.simulator.forbidden_island.pieces import ROLE_COUNT, ROLES

TABLE = ["policy", "difficulties", "players"]
Contrast = Callable[[pd.DataFrame], Iterator[tuple[dict[str, str], pd.Series]]]


def teams(run: RunData) -> pd.DataFrame:
    """Each team's win rate, averaged over the difficulties. One that missed any of them is left out."""
    counts = run.tallies.labelled("teams", "won", "team")
    counts["difficulties"] = "+".join(counts["difficulty"].unique())
    rates = estimates.win_rates(counts, [*TABLE, "team", "difficulty"])
    levels = rates.groupby([*TABLE, "team"], observed=True)["games"].transform("size")
    frame = estimates.pooled(rates[levels == rates["difficulty"].nunique()], [*TABLE, "team"])
    names = ["+".join(name for role, name in enumerate(ROLES) if team >> role & 1) for team in frame["team"]]
    return frame.assign(team=pd.Series(names, dtype=str)).sort_values(
        [*TABLE, "win_rate"], ascending=[True] * len(TABLE) + [False], ignore_index=True
    )


def _complete(run: RunData) -> pd.DataFrame:
    """The teams of those player counts at which every team has played."""
    frame = teams(run)
    present = frame.groupby(TABLE, observed=True)["games"].transform("size")
    return frame[present == frame["players"].map(lambda players: comb(ROLE_COUNT, players))]


def _has(frame: pd.DataFrame, role: str) -> pd.Series:
    return frame["team"].str.contains(role)


def _mean_over(chosen: pd.Series) -> pd.Series:
    """The weights that average the chosen teams."""
    return chosen / chosen.sum()


def _contrasts(run: RunData, name: str, contrast: Contrast) -> pd.DataFrame:
    """Weighted sums of the teams' independent rates."""
    found = []
    for table, frame in _complete(run).groupby(TABLE, observed=True):
        for labels, weights in contrast(frame):
            margin = Z_95 * np.sqrt(((weights * estimates.standard_error(frame)) ** 2).sum())
            value = (weights * frame["win_rate"]).sum()
            estimate = {
                "games": frame["games"].sum(),
                name: value,
                "ci_low": value - margin,
                "ci_high": value + margin,
            }
            found.append({**dict(zip(TABLE, table, strict=True)), **labels, **estimate})
    return pd.DataFrame(found)


def role_effects(run: RunData) -> pd.DataFrame:
    """Teams with the role, less teams without it."""

    def contrast(frame: pd.DataFrame) -> Iterator[tuple[dict[str, str], pd.Series]]:
        for role in ROLES:
            yield {"role": role}, _mean_over(_has(frame, role)) - _mean_over(~_has(frame, role))

    return _contrasts(run, "effect", contrast)


def synergy(run: RunData) -> pd.DataFrame:
    """Teams with both roles and with neither, less those with just one or the other: zero if roles add up."""

    def contrast(frame: pd.DataFrame) -> Iterator[tuple[dict[str, str], pd.Series]]:
        for pair in combinations(ROLES, 2):
            one, other = (_has(frame, role) for role in pair)
            alike = _mean_over(one & other) + _mean_over(~one & ~other)
            yield {"pair": "+".join(pair)}, alike - _mean_over(one & ~other) - _mean_over(~one & other)

    return _contrasts(run, "synergy", contrast)


def role_pairs(run: RunData) -> pd.DataFrame:
    """The mean win rate of the teams that have both roles."""
    frame = _complete(run)
    chosen = [
        frame[_has(frame, role) & _has(frame, partner)].assign(role=role, partner=partner)
        for role in ROLES
        for partner in ROLES
        if role != partner
    ]
    return estimates.pooled(pd.concat(chosen, ignore_index=True), [*TABLE, "role", "partner"])
