"""The sentences that open a Forbidden Island report.

They are written from the charts' tables. Each comparison is counted and judged by a `Significance`, so that a
sentence claims only what the games show.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import hypot

import numpy as np
import pandas as pd

from islandsim.reports.chart import Tables
from islandsim.reports.estimates import balanced_totals, pooled, standard_error
from islandsim.reports.significance import Significance, Verdict, pairs
from islandsim.reports.text import breakdown, games, joined, player_count, points, rate_with_interval, signed
from islandsim.simulator.forbidden_island.pieces import ANY_TEAM

CAUSES = {
    "water": "the water reaching the skull",
    "drowned": "a drowning",
    "treasure": "a treasure sinking",
    "landing": "Fool's Landing sinking",
    "timeout": "the turn limit",
}


def _distinct(column: pd.Series) -> str:
    """The column's distinct values, as "a, b and c"."""
    return joined([str(value) for value in column.unique()])


def _win_rates(policy: str, rates: pd.DataFrame) -> str:
    """Say how often the policy wins at each difficulty."""
    by_difficulty = pooled(rates, ["difficulty"])
    wins = [f"{rate_with_interval(row)} on {row['difficulty']}" for _, row in by_difficulty.iterrows()]
    team = "" if (rates["roles"] == ANY_TEAM).all() else f", with {rates['roles'].iloc[0]} in every team"
    link = "averaged over" if rates["players"].nunique() > 1 else "with"
    players = f"{link} {player_count(_distinct(rates['players']))}"
    return f"{policy} wins {joined(wins)}, {players}{team} ({games(rates['games'].sum())})."


def _player_counts(rates: pd.DataFrame, significance: Significance) -> Iterator[str]:
    """Compare the best number of players with the worst, if several were played."""
    frame = pooled(rates, ["players"]).sort_values("win_rate")
    significance.count(pairs(len(frame)))
    if len(frame) > 1:
        gap = frame["win_rate"].iloc[-1] - frame["win_rate"].iloc[0]
        worst, best = frame["players"].iloc[[0, -1]]
        yield {
            Verdict.REAL: f"A team of {best} wins {points(gap)} more often than a team of {worst}.",
            Verdict.NEGLIGIBLE: "The number of players makes a negligible difference.",
            Verdict.UNCLEAR: "These games cannot tell whether the number of players matters.",
        }[significance.verdict(gap, hypot(*standard_error(frame).iloc[[0, -1]]))]


def _role_effects(effects: pd.DataFrame, significance: Significance) -> Iterator[str]:
    """For each number of players, say which roles change the win rate, and by how much."""
    for players, frame in effects.sort_values("effect", ascending=False).groupby("players"):
        significance.count(len(frame))
        verdicts = np.array(list(map(significance.verdict, frame["effect"], standard_error(frame))))
        clauses = []
        if len(real := frame[verdicts == Verdict.REAL]):
            changes = ", ".join(real["role"] + " " + real["effect"].map(signed))
            clauses.append(f"having a role in the team changes the win rate by these points: {changes}")
        for verdict, words in ((Verdict.NEGLIGIBLE, "negligible"), (Verdict.UNCLEAR, "too close to call")):
            if roles := list(frame["role"][verdicts == verdict]):
                subject = "every role" if len(roles) == len(frame) else joined(roles)
                clauses.append(f"the effect of {subject} is {words}")
        yield f"With {player_count(players, frame['policy'].iloc[0])}, {'; '.join(clauses)}."


def _losses(losses: pd.DataFrame, significance: Significance) -> Iterator[str]:
    """Give each cause's share of the losses, if there were any, and name the cause that clearly leads."""
    counts = balanced_totals(losses, "cause", "played")
    significance.count(pairs(len(CAUSES)))
    if lost := counts.sum():
        counts = counts[counts > 0]
        top, second = [*(counts / lost), 0][:2]  # the second share is 0 if there is only one cause
        # The standard error of the difference between two shares of one total. `1 / lost` keeps it above 0.
        error = ((top + second - (top - second) ** 2 + 1 / lost) / lost) ** 0.5
        if significance.verdict(top - second, error) == Verdict.REAL:
            opening = f"What kills the team most often is {CAUSES[counts.index[0]]}"
        else:
            opening = "No one cause of loss clearly leads"
        yield f"{opening}. Of {games(round(lost))} lost: {breakdown(counts)}."


def findings(tables: Tables, significance: Significance) -> list[str]:
    """The findings of one run: for each policy, its win rates, the roles' effects and the causes of loss."""
    effects, losses = tables["role_effects"], tables["losses"]
    sentences = []
    for policy, rates in tables["win_rates"].groupby("policy", sort=False):
        sentences.append(" ".join([_win_rates(str(policy), rates), *_player_counts(rates, significance)]))
        if len(effects) and rates["win_rate"].any():
            sentences += _role_effects(effects[effects["policy"] == policy], significance)
        if len(losses):
            sentences += _losses(losses[losses["policy"] == policy], significance)
    return sentences


def _scope(one: pd.DataFrame, other: pd.DataFrame) -> str:
    """Say which cells two sets of win rates are compared in, with a warning if their teams differ."""
    scope = f"on {_distinct(one['difficulty'])} with {player_count(_distinct(one['players']))}"
    teams, other_teams = _distinct(one["roles"]), _distinct(other["roles"])
    if teams == other_teams:
        return scope
    return f"{scope}. Their teams differ too: {teams} against {other_teams}"


def _pair_orders(teams: pd.DataFrame, significance: Significance) -> Iterator[bool | None]:
    """For each pair of teams, whether the first is the better one, or None if neither clearly is."""
    estimates = zip(teams["win_rate"], standard_error(teams), strict=True)
    for (rate, error), (other_rate, other_error) in combinations(estimates, 2):
        verdict = significance.verdict(rate - other_rate, hypot(error, other_error))
        yield rate > other_rate if verdict == Verdict.REAL else None


def _ranking_agreement(rankings: Sequence[pd.DataFrame], significance: Significance) -> Iterator[str]:
    """Say how many pairs of teams both rankings clearly order, and on how many of those they disagree."""
    common = rankings[0].merge(rankings[1], on=["difficulties", "players", "team"])
    for players, frame in common.groupby("players"):
        significance.count(2 * pairs(len(frame)))
        sides = [ranking.merge(frame[["players", "team"]]).sort_values("team") for ranking in rankings]
        orders = zip(*(_pair_orders(side, significance) for side in sides), strict=True)
        if agreements := [one == other for one, other in orders if None not in (one, other)]:
            yield (
                f"With {player_count(players)}, both clearly order {len(agreements)} of the "
                f"{pairs(len(frame))} pairs of teams, and they disagree on {agreements.count(False)}."
            )


def _in_cells_of(other: pd.DataFrame, rates: pd.DataFrame) -> pd.DataFrame:
    """The rows of `rates` for the difficulties and player counts that `other` has too."""
    return rates.merge(other[["difficulty", "players"]])


def _policy_in_run(labels: Sequence[object]) -> str:
    """The name of a group of rows: "POLICY in RUN" for the labels (run, policy), or else its only label."""
    return " in ".join(map(str, reversed(labels)))


def comparison(tables: Tables, significance: Significance) -> list[str]:
    """Compare each policy of each run with the first, over the cells that both played."""
    rates, teams = tables["win_rates"], tables["teams"]
    keys = [key for key in ("run", "policy") if rates[key].nunique() > 1]
    (base_labels, base), *others = rates.groupby(keys or ["run"], sort=False)
    paragraphs = []
    for labels, frame in others:
        significance.count(1)
        both = [_in_cells_of(base, frame), _in_cells_of(frame, base)]
        this, that = _policy_in_run(labels), _policy_in_run(base_labels)
        if both[0].empty:
            paragraphs.append(f"{this} and {that} have no difficulty and number of players in common.")
            continue
        means = pd.concat([pooled(side, ["run"]) for side in both])
        gap = means["win_rate"].iloc[0] - means["win_rate"].iloc[1]
        claim = {
            Verdict.REAL: f"{this} wins {points(gap)} {'more' if gap > 0 else 'less'} often than {that}",
            Verdict.NEGLIGIBLE: f"The difference between {this} and {that} is negligible",
            Verdict.UNCLEAR: f"{this} and {that} are too close to call",
        }[significance.verdict(gap, hypot(*standard_error(means)))]
        sentences = [f"{claim}, {_scope(*both)}."]
        if len(teams):
            rankings = [teams.merge(side[["run", "policy"]].drop_duplicates()) for side in (frame, base)]
            sentences += _ranking_agreement(rankings, significance)
        paragraphs.append(" ".join(sentences))
    return paragraphs
