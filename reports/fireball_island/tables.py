"""The tables behind Fireball Island's charts. Each function turns a run into a table of estimates."""

import numpy as np
import pandas as pd

from islandsim.reports import estimates
from islandsim.reports.fireball_island import summary
from islandsim.reports.tallies import RunData
from islandsim.simulator.fireball_island.board import Board
from islandsim.simulator.fireball_island.pieces import MIN_PLAYERS, SOURCES

SCORE_BIN = 5  # points, in a distribution of scores or of the gaps between them


def _binned_shares(counts: pd.DataFrame, by: list[str], metric: str, bin_width: int) -> pd.DataFrame:
    """The distribution of a column in each group, with its values rounded down to multiples of the width."""
    frame = estimates.shares(counts.assign(**{metric: counts[metric] // bin_width}), by, metric)
    return frame.assign(**{metric: frame[metric] * bin_width})


def win_shares(run: RunData) -> pd.DataFrame:
    """Each policy's share of the wins for one seat, averaged over the lineups that it is in."""
    return estimates.pooled(run.rows, ["players", "difficulty", "policy"])


def head_to_head(run: RunData) -> pd.DataFrame:
    """How often each `policy` finishes ahead of each `rival`, averaged over the difficulties."""
    return estimates.pooled(summary.head_to_head(run.tallies), ["players", "policy", "rival"])


def points_by_source(run: RunData) -> pd.DataFrame:
    """Each policy's mean `points` from each `source` of points."""
    columns = {source: f"points_{source}" for source in SOURCES}
    means = estimates.pooled(run.rows, ["players", "policy"], list(columns.values()))
    keys = means[["players", "policy", "games"]]
    frames = [
        estimates.with_margin(keys.assign(source=source), "points", means[column], means[f"{column}_ci"])
        for source, column in columns.items()
    ]
    return pd.concat(frames).sort_index(kind="stable", ignore_index=True)


def scores(run: RunData) -> pd.DataFrame:
    """The distribution of each policy's scores.

    A policy's seats in one game count as one game between them, so the intervals err on the wide side.
    """
    strategies = summary.strategies(run.tallies)
    weights = strategies.groupby(["players", "policy"])["games"].transform(estimates.balancing_weights)
    strategies["weight"] = weights / strategies["seats"]
    counts = run.tallies.frame("scores", "strategy", "score").join(strategies, on=["cell", "strategy"])
    counts["policy"] = counts["policy"].astype(pd.CategoricalDtype(strategies["policy"].unique()))
    counts["count"] = counts["count"] * counts["weight"]
    return _binned_shares(counts, ["players", "policy"], "score", SCORE_BIN)


def distribution(run: RunData, tally: str, metric: str, bin_width: int) -> pd.DataFrame:
    """The histogram `tally` as shares of the games of each number of players, by the column `metric`."""
    counts = run.tallies.labelled(tally, metric, within=["players"])
    return _binned_shares(counts, ["players"], metric, bin_width)


def game_length(run: RunData) -> pd.DataFrame:
    """The distribution of the number of rounds. That of turns is jagged, as many games end with a round."""
    counts = run.tallies.labelled("turns", "ending", "turns", within=["players"])
    with_two_players = counts["cell"].map(run.setting("pawns_with_two_players"))
    pawns_each = np.where(counts["players"] == MIN_PLAYERS, with_two_players, 1)
    counts["rounds"] = np.ceil(counts["turns"] / (counts["players"] * pawns_each)).astype(int)
    return estimates.shares(counts, ["players"], "rounds")


def endings(run: RunData) -> pd.DataFrame:
    """The share of games that end in each way."""
    counts = run.tallies.labelled("turns", "ending", "turns", within=["players", "difficulty"])
    names = pd.Categorical.from_codes(counts["ending"], pd.Index(summary.ENDING_NAMES.values()))
    counts["ending"] = names.remove_unused_categories()
    return estimates.shares(counts, ["players", "difficulty"], "ending")


def boards(run: RunData) -> dict[str, Board]:
    """The boards that the cells played, by name. One that has the name of another is numbered."""
    found: dict[str, Board] = {}
    for board in (settings.board for settings in run.cell_settings):
        if board not in found.values():
            found[f"{board.name} ({len(found) + 1})" if board.name in found else board.name] = board
    return found


def _by_space_of(run: RunData, tally: str, board: Board) -> pd.DataFrame:
    played = zip(run.tallies.counts, run.cell_settings, strict=True)
    cells = [cell for cell, settings in played if settings.board == board]
    spaces = [(name, *space.at) for name, space in board.spaces.items()]
    frame = pd.DataFrame(spaces, columns=["space", "x", "y"])
    sums = np.sum([cell.tally[tally] for cell in cells], axis=0)
    games = sum(cell.games for cell in cells)
    return estimates.with_mean(frame.assign(games=games, sum=sums[:, 0], squares=sums[:, 1]), "mean")


def by_space(run: RunData, tally: str) -> pd.DataFrame:
    """Each space's coordinates, and its `mean` count of `tally` in a game, over the games on its `layout`."""
    frames = [_by_space_of(run, tally, board).assign(layout=name) for name, board in boards(run).items()]
    return pd.concat(frames, ignore_index=True)
