"""Shares of wins, scores and endings. Every interval is over games, never over seats."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from islandsim.reports.estimates import pooled, with_wilson
from islandsim.reports.tallies import Tallies, mean_of
from islandsim.reports.text import MISSING, aligned, percent, plus_minus, rate_columns
from islandsim.simulator.core.intervals import Z_95, mean_and_margin
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.pieces import AHEAD, FIGURES, SOURCES

TABLE = ["difficulty", "players"]
MEANS = {
    "score": "mean_score",
    **{source: f"points_{source}" for source in p.SOURCES},
    "boarded": "boarded_rate",
    "knocked_down": "mean_knocked_down",
    "knocked_others": "mean_knocked_others",
}


def entrants(tallies: Tallies) -> pd.DataFrame:
    """Each strategy of each cell, indexed by (cell, strategy), with the seats that it fills."""
    seated = tallies.cells.assign(policy=tallies.cells["lineup"].str.split(",")).explode("policy")
    frame = seated.groupby(["cell", "policy"], sort=False).size().rename("seats").reset_index()
    frame["strategy"] = frame.groupby("cell").cumcount()
    return frame.join(tallies.cells, on="cell").set_index(["cell", "strategy"])


def _figures(tallies: Tallies, index: pd.Index) -> pd.DataFrame:
    """Columns (figure, power): the sums over games of each figure, and of its square."""
    blocks = np.concatenate([cell.tally["figures"] for cell in tallies.counts]).astype(float)
    return pd.DataFrame(blocks.reshape(len(index), -1), index, pd.MultiIndex.from_product([FIGURES, (1, 2)]))


def _endings(tallies: Tallies) -> pd.DataFrame:
    turns = tallies.frame("turns", "ending", "turns")
    counts = turns.groupby(["cell", "ending"])["count"].sum().unstack(fill_value=0)
    counts = counts.reindex(columns=range(len(p.ENDINGS)), fill_value=0)
    counts.columns = ["timeouts" if name == "timeout" else f"ended_{name}" for name in p.ENDINGS]
    return mean_of(turns, "turns", "mean_turns").join(counts)


def rows(tallies: Tallies) -> pd.DataFrame:
    """One row for each strategy in each cell. Its figures are for one seat."""
    frame = entrants(tallies)[[*TABLE, "lineup", "policy", "seats", "games"]]
    sums, seats, games = _figures(tallies, frame.index), frame["seats"], frame["games"]
    frame = with_wilson(frame, "win_rate", sums["share", 1] / (p.WHOLE_WIN * games * seats), games, seats)
    for figure, name in MEANS.items():
        mean, margin = mean_and_margin(games, sums[figure, 1], sums[figure, 2])
        frame[name], frame[f"{name}_ci"] = mean / seats, margin / seats
    scores = tallies.frame("scores", "strategy", "score")
    over_seats = mean_of(scores, "score", "mean", by=["cell", "strategy"])["mean_ci"]
    frame["sd_score"] = over_seats / Z_95 * np.sqrt(games * seats)
    return frame.join(_endings(tallies), on="cell").reset_index(drop=True)


def by_strategy(rows: pd.DataFrame) -> pd.DataFrame:
    frame = pooled(rows, [*TABLE, "policy"], list(MEANS.values()))
    second_moment = rows.assign(square=rows["sd_score"] ** 2 + rows["mean_score"] ** 2)
    squares = second_moment.groupby([*TABLE, "policy"], sort=False)["square"].mean().to_numpy()
    return frame.assign(sd_score=np.sqrt((squares - frame["mean_score"] ** 2).clip(lower=0)))


def by_seat(tallies: Tallies) -> pd.DataFrame:
    shares = tallies.frame("seats", "strategy", "seat", "share")
    won = shares.assign(seat=shares["seat"] + 1, won=shares["share"] * shares["count"] / p.WHOLE_WIN)
    frame = won.groupby(["cell", "seat"], as_index=False)[["won"]].sum().join(tallies.cells, on="cell")
    return pooled(frame.assign(win_rate=frame["won"] / frame["games"]), [*TABLE, "seat"])


def head_to_head(tallies: Tallies) -> pd.DataFrame:
    """As `win_rate`: how often a seat of `policy` finishes ahead of one of `rival`. A tie counts half."""
    seated = entrants(tallies).reset_index()
    rivals = seated[["cell", "strategy", "policy", "seats"]].set_axis(
        ["cell", "other", "rival", "rivals"], axis=1
    )
    pairs = seated.merge(rivals, on="cell").query("strategy != other")
    pairs = pairs.merge(tallies.frame("duels", "strategy", "other"), how="left").fillna({"count": 0})
    ahead = pairs["count"] / (AHEAD * pairs["games"] * pairs["seats"] * pairs["rivals"])
    return pooled(pairs.assign(win_rate=ahead).drop(columns="seats"), [*TABLE, "policy", "rival"])


def endings(tallies: Tallies) -> pd.DataFrame:
    """The games' length and the count of each ending, over all the games played."""
    turns = tallies.frame("turns", "ending", "turns").join(tallies.cells[TABLE], on="cell")
    counts = (
        _endings(tallies).drop(columns=["mean_turns", "mean_turns_ci"]).join(tallies.cells[[*TABLE, "games"]])
    )
    frame = counts.groupby(TABLE, sort=False).sum()[["games", *counts.columns[: len(p.ENDINGS)]]]
    return frame.join(mean_of(turns, "turns", "mean_turns", by=TABLE)).reset_index()


def tables(rows: pd.DataFrame, tallies: Tallies) -> dict[str, pd.DataFrame]:
    return {
        "by_strategy": by_strategy(rows),
        "by_seat": by_seat(tallies),
        "head_to_head": head_to_head(tallies),
        "endings": endings(tallies),
    }


ENDING_WORDS = {
    "ended_all_aboard": "all aboard",
    "ended_snapshots": "three snapshots",
    "ended_fireball": "last fireball",
    "ended_boarding": "last turns after a boarding",
    "timeouts": "turn limit",
}
LEGEND = (
    "Means for one seat. sd: the spread of its scores. tokens to snapshots: its points by source.\n"
    "fell, felled: knock-downs suffered and dealt. +- is a 95% margin; csv and json give every one."
)


def _strategies(frame: pd.DataFrame) -> str:
    frame = frame.sort_values("win_rate", ascending=False, kind="stable")
    columns = {
        "strategy": frame["policy"],
        "games": frame["games"].map("{:,}".format),
        **rate_columns(frame, "wins"),
        "score": list(map(plus_minus, frame["mean_score"], frame["mean_score_ci"])),
        "sd": frame["sd_score"].map("{:.1f}".format),
        **{source: frame[f"points_{source}"].map("{:.1f}".format) for source in SOURCES},
        "fell": frame["mean_knocked_down"].map("{:.2f}".format),
        "felled": frame["mean_knocked_others"].map("{:.2f}".format),
    }
    return aligned(columns, left=1)


def _widest_margin(frame: pd.DataFrame) -> str:
    return f"+-{100 * (frame['ci_high'] - frame['ci_low']).max() / 2:.1f} points at most"


def _head_to_head(frame: pd.DataFrame) -> str:
    ahead = frame.pivot_table(index="policy", columns="rival", values="win_rate", sort=False)
    columns = {
        rival: [MISSING if rival == name else percent(ahead[rival][name]) for name in ahead.index]
        for rival in ahead.index
    }
    sample = f"{frame['games'].min():,} games or more, {_widest_margin(frame)}"
    title = f"Head to head, the row ahead of the column ({sample}):"
    return f"{title}\n{aligned({'': ahead.index, **columns}, left=1)}"


def _block(parts: Mapping[str, pd.DataFrame]) -> str:
    end, seats = parts["endings"].iloc[0], parts["by_seat"]
    ways = [f"{words} {percent(end[key] / end['games'])}" for key, words in ENDING_WORDS.items() if end[key]]
    lines = [
        f"== {end['difficulty']}, {end['players']} players: {end['games']:,} games of "
        f"{plus_minus(end['mean_turns'], end['mean_turns_ci'])} turns ==",
        _strategies(parts["by_strategy"]),
        f"Wins by seat: {', '.join(map(percent, seats['win_rate']))} ({_widest_margin(seats)})",
        f"Endings: {', '.join(ways)}",
    ]
    return "\n".join(lines + ([_head_to_head(parts["head_to_head"])] if len(parts["head_to_head"]) else []))


def readout(tables: Mapping[str, pd.DataFrame]) -> str:
    blocks = [
        _block(
            {name: frame[(frame[TABLE] == list(table)).all(axis="columns")] for name, frame in tables.items()}
        )
        for table in tables["endings"][TABLE].itertuples(index=False, name=None)
    ]
    return "\n\n".join([*blocks, LEGEND])
