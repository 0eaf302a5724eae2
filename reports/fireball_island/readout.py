"""A Fireball Island result for reading: a block for each difficulty and number of players."""

from collections.abc import Mapping

import pandas as pd

from islandsim.reports.fireball_island.summary import TABLE
from islandsim.reports.text import MISSING, aligned, percent, plus_minus, rate_columns
from islandsim.simulator.fireball_island.pieces import SOURCES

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
