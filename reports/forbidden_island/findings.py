"""The sentences that open a Forbidden Island report."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import hypot

import pandas as pd

from islandsim.reports.chart import Tables
from islandsim.reports.estimates import pooled, standard_error
from islandsim.reports.significance import Significance, Verdict, breakdown, evenly_summed, pairs
from islandsim.reports.text import games, joined, points, rate_with_interval, signed

CAUSES = {
    "water": "the water reaching the skull",
    "drowned": "a drowning",
    "treasure": "a treasure sinking",
    "landing": "Fool's Landing sinking",
    "timeout": "the turn limit",
}


def _difficulty(policy: str, rates: pd.DataFrame) -> str:
    levels = [
        f"{rate_with_interval(row)} on {row['difficulty']}"
        for _, row in pooled(rates, ["difficulty"]).iterrows()
    ]
    counts = joined([str(players) for players in rates["players"].unique()])
    team = "" if (rates["roles"] == "any").all() else f", with {rates['roles'].iloc[0]} in every team"
    tables = f"averaged over {counts} players" if rates["players"].nunique() > 1 else f"with {counts} players"
    return f"{policy} wins {joined(levels)}, {tables}{team} ({games(rates['games'].sum())})."


def _players(rates: pd.DataFrame, significance: Significance) -> Iterator[str]:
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


def _roles(effects: pd.DataFrame, significance: Significance) -> Iterator[str]:
    for players, frame in effects.sort_values("effect", ascending=False).groupby("players"):
        significance.count(len(frame))
        judged = list(
            zip(
                frame["role"],
                frame["effect"],
                map(significance.verdict, frame["effect"], standard_error(frame)),
                strict=True,
            )
        )
        real = [f"{role} {signed(effect)}" for role, effect, verdict in judged if verdict == Verdict.REAL]
        parts = (
            [f"having a role in the team changes the win rate by these points: {', '.join(real)}"]
            if real
            else []
        )
        for kind, words in ((Verdict.NEGLIGIBLE, "negligible"), (Verdict.UNCLEAR, "too close to call")):
            if roles := [role for role, _, verdict in judged if verdict == kind]:
                parts.append(
                    f"the effect of {'every role' if len(roles) == len(frame) else joined(roles)} is {words}"
                )
        yield f"With {players} {frame['policy'].iloc[0]} players, {'; '.join(parts)}."


def _losses(losses: pd.DataFrame, significance: Significance) -> Iterator[str]:
    counts = evenly_summed(losses, "cause", "played")
    counts, lost = counts[counts > 0], counts.sum()
    significance.count(pairs(len(CAUSES)))
    if lost:
        top, second = [*(counts / lost), 0][:2]
        error = ((top + second - (top - second) ** 2 + 1 / lost) / lost) ** 0.5  # of two shares of one total
        leads = significance.verdict(top - second, error) == Verdict.REAL
        opening = (
            f"What kills the team most often is {CAUSES[counts.index[0]]}"
            if leads
            else "No one cause of loss clearly leads"
        )
        yield f"{opening}. Of {games(round(lost))} lost: {breakdown(counts)}."


def findings(tables: Tables, significance: Significance) -> list[str]:
    sentences = []
    for policy, rates in tables["win_rates"].groupby("policy", sort=False):
        effects, losses = (
            table[table["policy"] == policy] if len(table) else None
            for table in (tables["role_effects"], tables["losses"])
        )
        sentences.append(" ".join([_difficulty(str(policy), rates), *_players(rates, significance)]))
        sentences += [] if effects is None or not rates["win_rate"].any() else _roles(effects, significance)
        sentences += [] if losses is None else _losses(losses, significance)
    return sentences


def _scope(one: pd.DataFrame, other: pd.DataFrame) -> str:
    levels, counts = (
        joined([str(value) for value in one[key].unique()]) for key in ("difficulty", "players")
    )
    teams = [joined(list(frame["roles"].unique())) for frame in (one, other)]
    caution = f". Their teams differ too: {teams[0]} against {teams[1]}" * (teams[0] != teams[1])
    return f"on {levels} with {counts} players{caution}"


def _team_order(teams: Sequence[pd.DataFrame], significance: Significance) -> Iterator[str]:
    """How many pairs of teams the two put in opposite orders, of those that both order beyond doubt."""
    both = teams[0].merge(teams[1], on=["difficulties", "players", "team"])
    for players, frame in both.groupby("players"):
        significance.count(2 * pairs(len(frame)))
        sides = [one.merge(frame[["players", "team"]]).sort_values("team") for one in teams]
        orders = [_orders(side, significance) for side in sides]
        products = [one * other for one, other in zip(*orders, strict=True) if one * other]
        if products:
            yield (
                f"With {players} players, both clearly order {len(products)} of the {pairs(len(frame))} "
                f"pairs of teams, and they disagree on {products.count(-1)}."
            )


def _orders(teams: pd.DataFrame, significance: Significance) -> list[int]:
    """For each pair: 1 or -1 by which is clearly better, or else 0."""
    estimates = zip(teams["win_rate"], standard_error(teams), strict=True)
    return [
        (1 if rate > other else -1)
        * (significance.verdict(rate - other, hypot(error, other_error)) == Verdict.REAL)
        for (rate, error), (other, other_error) in combinations(estimates, 2)
    ]


def _teams_of(tables: Tables, rates: pd.DataFrame) -> pd.DataFrame:
    return tables["teams"].merge(rates[["run", "policy"]].drop_duplicates())


def comparison(tables: Tables, significance: Significance) -> list[str]:
    """Each policy of each run against the first, over the cells that both played."""
    rates, sentences = tables["win_rates"], []
    keys = [key for key in ("run", "policy") if rates[key].nunique() > 1]
    (base_name, base), *others = rates.groupby(keys or ["run"], sort=False)
    for name, frame in others:
        significance.count(1)
        both = [one.merge(other[["difficulty", "players"]]) for one, other in ((frame, base), (base, frame))]
        this, that = (" in ".join(map(str, parts[::-1])) for parts in (name, base_name))
        if both[0].empty:
            sentences.append(f"{this} and {that} have no difficulty and number of players in common.")
            continue
        means = pd.concat([pooled(one, ["run"]) for one in both])
        gap = means["win_rate"].iloc[0] - means["win_rate"].iloc[1]
        verdict = {
            Verdict.REAL: f"{this} wins {points(gap)} {'more' if gap > 0 else 'less'} often than {that}",
            Verdict.NEGLIGIBLE: f"The difference between {this} and {that} is negligible",
            Verdict.UNCLEAR: f"{this} and {that} are too close to call",
        }[significance.verdict(gap, hypot(*standard_error(means)))]
        teams = [_teams_of(tables, one) for one in (frame, base)] if len(tables["teams"]) else []
        sentences.append(
            " ".join([f"{verdict}, {_scope(*both)}.", *(_team_order(teams, significance) if teams else ())])
        )
    return sentences
