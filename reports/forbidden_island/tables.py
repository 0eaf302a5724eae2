"""The tables behind Forbidden Island's charts, apart from those on teams and roles, which are in `roles`.

Each function turns a run into a table of estimates. Where cells are pooled they have equal weight, however
many games each has.
"""

import pandas as pd

from islandsim.reports import estimates
from islandsim.reports.tallies import RunData
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.layouts import tile_coordinates

GROUP = ["policy", "difficulty"]  # most tables pool the cells that share these labels
LATE_RISE = 10  # a first Waters Rise in a later turn is counted under this turn
MANY_SHRINES = 4  # more flooded treasure tiles count as this many
MIN_GAMES_IN_TURN = 30  # a turn that fewer games reached has no mean


def _final_counts(run: RunData, metric: str) -> pd.DataFrame:
    """Counts of games by a metric's value at the end, their `outcome`, and their `result` (won or lost)."""
    counts = run.tallies.labelled(metric, "outcome", metric, within=GROUP)
    return counts.assign(result=counts["outcome"].map(lambda outcome: "won" if outcome == p.WON else "lost"))


def win_rates(run: RunData) -> pd.DataFrame:
    """The win rate by policy, difficulty and players. Cells for several teams are averaged, as "any" team."""
    team_count = run.rows.groupby([*GROUP, "players"])["roles"].transform("size")
    rows = run.rows.assign(roles=run.rows["roles"].where(team_count == 1, p.ANY_TEAM))
    return estimates.pooled(rows, [*GROUP, "players", "roles"])


def losses(run: RunData) -> pd.DataFrame:
    """Each cause's share of the losses. `games` counts the lost games, and `played` the won ones too."""
    counts = _final_counts(run, "treasures")
    played = counts.groupby(GROUP, observed=True)["count"].sum()
    lost = counts.query("result == 'lost'")
    causes = pd.Categorical.from_codes(lost["outcome"], pd.Index(p.OUTCOMES)).remove_unused_categories()
    frame = estimates.shares(lost.assign(cause=causes), GROUP, "cause")
    return frame.join(played.round().astype(int).rename("played"), on=GROUP)


def game_length(run: RunData) -> pd.DataFrame:
    """The distribution of the number of turns, among wins and among losses."""
    frame = estimates.shares(_final_counts(run, "turns"), [*GROUP, "result"], "turns")
    return frame.sort_values([*GROUP, "result"], ascending=[True, True, False], kind="stable")


def _games_by_turn(run: RunData) -> pd.DataFrame:
    """How many won games, and how many lost ones, had each turn. A game had every turn up to its last."""
    groups = _final_counts(run, "turns").groupby([*GROUP, "result", "turns"], observed=True)
    ended = groups["count"].sum().unstack(fill_value=0)
    last_to_first = pd.RangeIndex(int(max(ended.columns)), 0, -1, name="turn")
    reached = ended.reindex(columns=last_to_first, fill_value=0).cumsum(axis="columns")
    return reached.melt(ignore_index=False, value_name="games").reset_index().astype({"turn": int})


def mean_by_turn(run: RunData, metric: str) -> pd.DataFrame:
    """The mean of one of `pieces.TURN_METRICS` at the end of each turn, over the games that had that turn."""
    keys = [*GROUP, "result", "turn"]
    # A moment of 0 is the sum of the values, and 1 is the sum of their squares.
    sums = run.tallies.labelled("course", "won", "turn", "metric", "moment", within=GROUP)
    sums = sums[sums["metric"] == p.TURN_METRICS.index(metric)]
    sums = sums.assign(result=sums["won"].map({0: "lost", 1: "won"}), turn=sums["turn"] + 1)
    moments = sums.groupby([*keys, "moment"], observed=True)["count"].sum().unstack().reindex(columns=[0, 1])
    games = _games_by_turn(run)
    games = games[(games["games"] >= MIN_GAMES_IN_TURN) & (games["turn"] <= p.HISTORY_TURNS)]
    frame = games.join(moments.set_axis(["sum", "squares"], axis="columns"), on=keys)
    frame = frame.fillna({"sum": 0, "squares": 0}).sort_values(keys, ascending=[True, True, False, True])
    return estimates.with_mean(frame, "mean").reset_index(drop=True)


def treasures_at_loss(run: RunData) -> pd.DataFrame:
    """The distribution of the number of treasures captured in lost games."""
    return estimates.shares(_final_counts(run, "treasures").query("result == 'lost'"), GROUP, "treasures")


def water_at_win(run: RunData) -> pd.DataFrame:
    """The distribution of the water level at the end of won games."""
    return estimates.shares(_final_counts(run, "water_level").query("result == 'won'"), GROUP, "water_level")


def tiles_at_win(run: RunData) -> pd.DataFrame:
    """The distribution of the number of tiles not sunk at the end of won games."""
    counts = _final_counts(run, "sunk").query("result == 'won'")
    tiles = counts["cell"].map(run.setting("tile_count")) - counts["sunk"]
    return estimates.shares(counts.assign(tiles=tiles), GROUP, "tiles")


def landing_place(run: RunData) -> pd.DataFrame:
    """Each policy's win rate by the layout and the square on which Fool's Landing lies, with its place."""
    counts = run.tallies.labelled("landing_place", "won", "place", within=["policy"])
    counts["layout"] = counts["cell"].map(run.setting("layout"))
    rates = estimates.win_rates(counts, ["policy", "layout", "place"])
    squares = [tile_coordinates(layout)[place] for layout, place in rates[["layout", "place"]].to_numpy()]
    return rates.join(pd.DataFrame(squares, rates.index, ["row", "column"]))


def opening_floods(run: RunData) -> pd.DataFrame:
    """The win rate by whether Fool's Landing starts flooded, and by how many treasure tiles do."""
    counts = run.tallies.labelled("opening_floods", "won", "landing", "shrines", within=GROUP)
    counts["landing"] = counts["landing"].map({0: "landing dry", 1: "landing flooded"})
    counts["shrines"] = counts["shrines"].clip(upper=MANY_SHRINES)
    return estimates.win_rates(counts, [*GROUP, "landing", "shrines"])


def first_rise(run: RunData) -> pd.DataFrame:
    """The win rate by the turn of the first Waters Rise. Games with none count with the late ones."""
    counts = run.tallies.labelled("first_rise", "won", "turn", within=GROUP)
    counts["turn"] = counts["turn"].replace(0, LATE_RISE).clip(upper=LATE_RISE)
    return estimates.win_rates(counts, [*GROUP, "turn"])
