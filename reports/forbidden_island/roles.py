"""The tables on teams, roles and pairs of roles.

A *team* is a set of roles. Teams are compared only with others of their size, and have equal weight. A run of
random teams serves as well as one with a cell for each, since every game is tallied under its team.

A role's effect and a pair's synergy are *contrasts*: sums of the teams' win rates, with weights that add up
to zero.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, permutations
from math import comb

import numpy as np
import pandas as pd

from islandsim.reports import estimates
from islandsim.reports.tallies import RunData
from islandsim.simulator.core.intervals import Z_95
from islandsim.simulator.forbidden_island.pieces import ROLES

GROUP = ["policy", "difficulties", "players"]  # teams are compared with those that share these labels

Contrasts = Iterator[tuple[dict[str, str], pd.Series]]  # each contrast's labels and team weights


def _team_name(role_bits: int) -> str:
    return "+".join(name for role, name in enumerate(ROLES) if role_bits >> role & 1)


def teams(run: RunData) -> pd.DataFrame:
    """Each team's win rate, averaged over the difficulties. A team that missed any of them is left out."""
    counts = run.tallies.labelled("teams", "won", "team")
    counts["difficulties"] = "+".join(counts["difficulty"].unique())
    rates = estimates.win_rates(counts, [*GROUP, "team", "difficulty"])
    difficulties_played = rates.groupby([*GROUP, "team"], observed=True)["games"].transform("size")
    frame = estimates.pooled(rates[difficulties_played == rates["difficulty"].nunique()], [*GROUP, "team"])
    frame["team"] = pd.Series([_team_name(team) for team in frame["team"]], dtype=str)
    return frame.sort_values([*GROUP, "win_rate"], ascending=[True, True, True, False], ignore_index=True)


def _complete_groups(run: RunData) -> pd.DataFrame:
    """The rows of `teams` for those groups in which every possible team has played."""
    frame = teams(run)
    present = frame.groupby(GROUP, observed=True)["games"].transform("size")
    return frame[present == frame["players"].map(lambda players: comb(len(ROLES), players))]


def _has(frame: pd.DataFrame, role: str) -> pd.Series:
    return frame["team"].str.contains(role)


def _mean_over(is_chosen: pd.Series) -> pd.Series:
    """The weights that average the chosen teams."""
    return is_chosen / is_chosen.sum()


def _estimate_contrasts(
    run: RunData, name: str, contrasts: Callable[[pd.DataFrame], Contrasts]
) -> pd.DataFrame:
    """Estimate each contrast in each complete group, as the column `name`. Teams' rates are independent."""
    rows = []
    for group, frame in _complete_groups(run).groupby(GROUP, observed=True):
        for labels, weights in contrasts(frame):
            value = (weights * frame["win_rate"]).sum()
            margin = Z_95 * np.sqrt(((weights * estimates.standard_error(frame)) ** 2).sum())
            row = {**dict(zip(GROUP, group, strict=True)), **labels, "games": frame["games"].sum()}
            rows.append(row | {name: value, "ci_low": value - margin, "ci_high": value + margin})
    return pd.DataFrame(rows)


def role_effects(run: RunData) -> pd.DataFrame:
    """Each role's `effect`: the mean win rate of the teams with it, minus that of the teams without it."""

    def contrasts(frame: pd.DataFrame) -> Contrasts:
        for role in ROLES:
            yield {"role": role}, _mean_over(_has(frame, role)) - _mean_over(~_has(frame, role))

    return _estimate_contrasts(run, "effect", contrasts)


def synergy(run: RunData) -> pd.DataFrame:
    """Each pair's `synergy`: one role's effect in teams with the other, minus its effect in teams without.

    It is zero if the two roles' effects just add up.
    """

    def contrasts(frame: pd.DataFrame) -> Contrasts:
        for pair in combinations(ROLES, 2):
            one, other = (_has(frame, role) for role in pair)
            both_or_neither = _mean_over(one & other) + _mean_over(~one & ~other)
            weights = both_or_neither - _mean_over(one & ~other) - _mean_over(~one & other)
            yield {"pair": "+".join(pair)}, weights

    return _estimate_contrasts(run, "synergy", contrasts)


def role_pairs(run: RunData) -> pd.DataFrame:
    """For each `role` and `partner`, the mean win rate of the teams that have both."""
    frame = _complete_groups(run)
    chosen = [
        frame[_has(frame, role) & _has(frame, partner)].assign(role=role, partner=partner)
        for role, partner in permutations(ROLES, 2)
    ]
    return estimates.pooled(pd.concat(chosen, ignore_index=True), [*GROUP, "role", "partner"])
