"""The tables behind Fireball Island's charts."""

import numpy as np
import pandas as pd

from islandsim.reports import estimates
from islandsim.reports.fireball_island import summary
from islandsim.reports.fireball_island.summary import ENDING_WORDS
from islandsim.reports.tallies import RunData, evening_weights
from islandsim.simulator.fireball_island.pieces import SOURCES

SCORE_BIN = 5


def win_shares(run: RunData) -> pd.DataFrame:
    return estimates.pooled(run.rows, ["players", "difficulty", "policy"])


def head_to_head(run: RunData) -> pd.DataFrame:
    return estimates.pooled(summary.head_to_head(run.tallies), ["players", "policy", "rival"])


def seats(run: RunData) -> pd.DataFrame:
    return summary.by_seat(run.tallies)


def points_by_source(run: RunData) -> pd.DataFrame:
    means = estimates.pooled(run.rows, ["players", "policy"], [f"points_{source}" for source in SOURCES])
    keys = means[["players", "policy", "games"]]
    return (
        pd.concat(
            estimates.with_margin(
                keys.assign(source=source), "points", means[f"points_{source}"], means[f"points_{source}_ci"]
            )
            for source in SOURCES
        )
        .sort_index(kind="stable")
        .reset_index(drop=True)
    )


def scores(run: RunData) -> pd.DataFrame:
    """A strategy's seats in one game count as one game, which widens the interval if anything."""
    seated = summary.entrants(run.tallies)
    counts = run.tallies.frame("scores", "strategy", "score").join(seated, on=["cell", "strategy"])
    order = pd.CategoricalDtype(seated["policy"].unique())
    weights = seated.groupby(["players", "policy"])["games"].transform(evening_weights) / seated["seats"]
    counts = counts.join(weights.rename("weight"), on=["cell", "strategy"]).astype({"policy": order})
    counts = counts.assign(score=counts["score"] // SCORE_BIN, count=counts["count"] * counts["weight"])
    frame = estimates.shares(counts, ["players", "policy"], "score")
    return frame.assign(score=frame["score"] * SCORE_BIN)


def spread(run: RunData, tally: str, figure: str, step: int) -> pd.DataFrame:
    counts = run.tallies.labelled(tally, figure, within=["players"])
    frame = estimates.shares(counts.assign(**{figure: counts[figure] // step}), ["players"], figure)
    return frame.assign(**{figure: frame[figure] * step})


def game_length(run: RunData) -> pd.DataFrame:
    """In rounds, since a game often ends with a full round, which would make its turns jagged."""
    counts = run.tallies.labelled("turns", "ending", "turns", within=["players"])
    return estimates.shares(
        counts.assign(rounds=-(-counts["turns"] // counts["players"])), ["players"], "rounds"
    )


def endings(run: RunData) -> pd.DataFrame:
    counts = run.tallies.labelled("turns", "ending", "turns", within=["players", "difficulty"])
    words = pd.Categorical.from_codes(
        counts["ending"], pd.Index(ENDING_WORDS.values())
    ).remove_unused_categories()
    return estimates.shares(counts.assign(ending=words), ["players", "difficulty"], "ending")


def by_space(run: RunData, tally: str) -> pd.DataFrame:
    """The mean count in a game on each space, over all the run's games."""
    spaces, cells = run.rule_set.settings.board.spaces, run.tallies.counts
    sums = np.sum([cell.tally[tally] for cell in cells], axis=0)
    frame = pd.DataFrame([(name, *space.at) for name, space in spaces.items()], columns=["space", "x", "y"])
    games = sum(cell.games for cell in cells)
    return estimates.with_mean(frame.assign(games=games, sum=sums[:, 0], squares=sums[:, 1]), "mean")
