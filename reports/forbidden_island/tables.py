"""The tables behind Forbidden Island's charts, apart from those on roles."""

import pandas as pd

from islandsim.reports import estimates
from islandsim.reports.tallies import RunData
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.layouts import spots

LEVEL = ["policy", "difficulty"]
LATE_RISE = 10  # stands for later turns too
MANY_SHRINES = 4
FEWEST_GAMES_IN_A_TURN = 30


def _ended(run: RunData, figure: str) -> pd.DataFrame:
    counts = run.tallies.labelled(figure, "outcome", figure, within=LEVEL)
    return counts.assign(result=counts["outcome"].map(lambda outcome: "won" if outcome == p.WON else "lost"))


def win_rates(run: RunData) -> pd.DataFrame:
    """A run of every team is the same as one of random teams, and each team counts alike."""
    rows = run.rows
    teams = rows.groupby([*LEVEL, "players"])["roles"].transform("size")
    return estimates.pooled(
        rows.assign(roles=rows["roles"].where(teams == 1, "any")), [*LEVEL, "players", "roles"]
    )


def losses(run: RunData) -> pd.DataFrame:
    """`games` are the lost ones, and `played` all of that difficulty."""
    ended = _ended(run, "treasures")
    counts, played = ended.query("result == 'lost'"), ended.groupby(LEVEL, observed=True)["count"].sum()
    causes = pd.Categorical.from_codes(counts["outcome"], pd.Index(p.OUTCOMES)).remove_unused_categories()
    frame = estimates.shares(counts.assign(cause=causes), LEVEL, "cause")
    return frame.join(played.round().astype(int).rename("played"), on=LEVEL)


def game_length(run: RunData) -> pd.DataFrame:
    frame = estimates.shares(_ended(run, "turns"), [*LEVEL, "result"], "turns")
    return frame.sort_values([*LEVEL, "result"], ascending=[True, True, False], kind="stable")


def course(run: RunData, figure: str) -> pd.DataFrame:
    """The figure's mean at the end of each turn, over the games that had that turn."""
    keys = [*LEVEL, "result", "turn"]
    sums = run.tallies.labelled("course", "won", "turn", "figure", "power", within=LEVEL)
    sums = sums[sums["figure"] == p.TRACED.index(figure)]
    sums = sums.assign(result=sums["won"].map({0: "lost", 1: "won"}), turn=sums["turn"] + 1)
    moments = sums.groupby([*keys, "power"], observed=True)["count"].sum().unstack().reindex(columns=[0, 1])
    ended = (
        _ended(run, "turns")
        .groupby([*LEVEL, "result", "turns"], observed=True)["count"]
        .sum()
        .unstack(fill_value=0)
    )
    ended = ended.reindex(columns=pd.RangeIndex(1, int(max(ended.columns)) + 1, name="turn"), fill_value=0)
    lasting = (
        ended.iloc[:, ::-1].cumsum(axis="columns").melt(ignore_index=False, value_name="games").reset_index()
    )
    lasting = lasting[(lasting["games"] >= FEWEST_GAMES_IN_A_TURN) & (lasting["turn"] <= p.TRACED_TURNS)]
    frame = lasting.astype({"turn": int}).join(moments.set_axis(["sum", "squares"], axis="columns"), on=keys)
    frame = frame.fillna({"sum": 0, "squares": 0}).sort_values(keys, ascending=[True, True, False, True])
    return estimates.with_mean(frame, "mean").reset_index(drop=True)


def treasures_at_loss(run: RunData) -> pd.DataFrame:
    return estimates.shares(_ended(run, "treasures").query("result == 'lost'"), LEVEL, "treasures")


def water_at_win(run: RunData) -> pd.DataFrame:
    return estimates.shares(_ended(run, "water_level").query("result == 'won'"), LEVEL, "water_level")


def tiles_at_win(run: RunData) -> pd.DataFrame:
    counts = _ended(run, "sunk").query("result == 'won'")
    return estimates.shares(
        counts.assign(tiles=run.rule_set.settings.tile_count - counts["sunk"]), LEVEL, "tiles"
    )


def landing_place(run: RunData) -> pd.DataFrame:
    frame = estimates.win_rates(
        run.tallies.labelled("landing_place", "won", "place", within=["policy"]), ["policy", "place"]
    )
    places = pd.DataFrame(spots(run.rule_set.settings.layout), columns=["row", "column"])
    return frame.join(places, on="place")


def opening_floods(run: RunData) -> pd.DataFrame:
    counts = run.tallies.labelled("opening_floods", "won", "landing", "shrines", within=LEVEL)
    named = counts.assign(landing=counts["landing"].map({0: "landing dry", 1: "landing flooded"}))
    return estimates.win_rates(
        named.assign(shrines=counts["shrines"].clip(upper=MANY_SHRINES)), [*LEVEL, "landing", "shrines"]
    )


def first_rise(run: RunData) -> pd.DataFrame:
    """Games in which the waters never rose count with the late ones."""
    counts = run.tallies.labelled("first_rise", "won", "turn", within=LEVEL)
    return estimates.win_rates(
        counts.assign(turn=counts["turn"].replace(0, LATE_RISE).clip(upper=LATE_RISE)), [*LEVEL, "turn"]
    )
