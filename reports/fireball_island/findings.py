"""The sentences that open a Fireball Island report."""

from collections.abc import Iterator
from math import hypot

import pandas as pd

from islandsim.reports.chart import Tables
from islandsim.reports.estimates import pooled, standard_error
from islandsim.reports.significance import Significance, Verdict, breakdown, evenly_summed, pairs
from islandsim.reports.text import games, joined, points, rate_with_interval, signed


def _gap(frame: pd.DataFrame, significance: Significance) -> tuple[float, Verdict]:
    """Between the first two rows. They share games, so their errors are added in full."""
    gap = frame["win_rate"].iloc[0] - frame["win_rate"].iloc[1]
    return gap, significance.verdict(gap, standard_error(frame).iloc[:2].sum())


def _strategies(shares: pd.DataFrame, significance: Significance) -> Iterator[str]:
    frame = pooled(shares, ["policy"]).sort_values("win_rate", ascending=False)
    significance.count(pairs(len(frame)))
    if len(frame) > 1:
        (gap, verdict), (best, second) = _gap(frame, significance), frame["policy"].iloc[:2]
        share = f"{rate_with_interval(frame.iloc[0])} of its {games(frame['games'].iloc[0])}"
        yield {
            Verdict.REAL: f"{best} wins most: {share}, {points(gap)} more than {second}.",
            Verdict.NEGLIGIBLE: f"{best} wins {share}, and its lead on {second} is negligible.",
            Verdict.UNCLEAR: f"{best} wins {share}, but it and {second} are too close to call.",
        }[verdict]


def _seats(seats: pd.DataFrame, significance: Significance) -> str:
    frame = pooled(seats, ["seat"]).sort_values("win_rate", ascending=False)
    significance.count(pairs(len(frame)))
    ends = frame.iloc[[0, -1]]
    (gap, verdict), (best, worst) = _gap(ends, significance), ends["seat"]
    return {
        Verdict.REAL: f"Seat {best} wins {points(gap)} more often than seat {worst}.",
        Verdict.NEGLIGIBLE: "The seat makes a negligible difference.",
        Verdict.UNCLEAR: "These games cannot tell whether the seat matters.",
    }[verdict]


def findings(tables: Tables, significance: Significance) -> list[str]:
    sentences, shares, seats = [], tables["win_shares"], tables["seats"]
    for players, frame in shares.groupby("players"):
        said = [*_strategies(frame, significance), _seats(seats[seats["players"] == players], significance)]
        sentences.append(f"With {players} players: {' '.join(said)}")
    ways = evenly_summed(tables["endings"], "ending", "games")
    levels = joined([str(level) for level in shares["difficulty"].unique()])
    return [*sentences, f"On {levels}, games ended by: {breakdown(ways)}."]


def comparison(tables: Tables, significance: Significance) -> list[str]:
    """How each strategy's share moves from the first run to each other, where both seated the same ones."""
    cell, sentences = ["players", "difficulty", "field", "policy"], []
    shares = tables["win_shares"]
    seated = shares["policy"] + " x" + shares["seats"].astype(str)
    table = [shares[key] for key in ("run", "players", "difficulty")]
    fields = seated.groupby(table, observed=True).transform(lambda names: ",".join(sorted(names)))
    (base_name, base), *others = shares.assign(field=fields).groupby("run", sort=False)
    for name, frame in others:
        new, old = (
            pooled(one.merge(other[cell]), ["policy"]).set_index("policy")
            for one, other in ((frame, base), (base, frame))
        )
        significance.count(len(new))
        gaps, errors = (
            new["win_rate"] - old["win_rate"],
            standard_error(new).combine(standard_error(old), hypot),
        )
        verdicts = {
            policy: significance.verdict(gaps[policy], errors[policy])
            for policy in gaps.sort_values(ascending=False).index
        }
        real = [
            f"{policy} {signed(gaps[policy])}"
            for policy, verdict in verdicts.items()
            if verdict == Verdict.REAL
        ]
        if new.empty:
            sentences.append(f"{name} and {base_name} have no table of the same strategies in common.")
        elif real:
            sentences.append(
                f"From {base_name} to {name}, shares of wins move by these points: {', '.join(real)}."
            )
        else:
            slight = set(verdicts.values()) == {Verdict.NEGLIGIBLE}
            change = "every change is negligible" if slight else "no change is clear"
            sentences.append(f"Between {base_name} and {name}, {change}.")
    return sentences
