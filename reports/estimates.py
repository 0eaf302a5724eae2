"""Tables of estimates. Each has its keys, then `games`, the estimate, `ci_low` and `ci_high`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from islandsim.simulator.core.intervals import Z_95, mean_and_margin, wilson


def with_wilson(
    frame: pd.DataFrame, name: str, rate: pd.Series, games: pd.Series, seats: pd.Series | int = 1
) -> pd.DataFrame:
    """Several seats win at most one game between them, so one seat's interval is a part of their sum's."""
    low, high = wilson((rate * seats).clip(0, 1), games)
    return frame.assign(**{name: rate}, ci_low=low / seats, ci_high=high / seats)


def _whole(frame: pd.DataFrame, *counts: str) -> pd.DataFrame:
    """Counts that were scaled to even out their cells are shown rounded."""
    return frame.assign(**{name: frame[name].round().astype(int) for name in ("games", *counts)})


def with_margin(frame: pd.DataFrame, name: str, value: pd.Series, margin: pd.Series) -> pd.DataFrame:
    return frame.assign(**{name: value}, ci_low=value - margin, ci_high=value + margin)


def with_mean(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """From the columns `games`, `sum` and `squares`."""
    mean, margin = mean_and_margin(frame["games"], frame["sum"].astype(float), frame["squares"].astype(float))
    return _whole(with_margin(frame.drop(columns=["sum", "squares"]), name, mean, margin))


def standard_error(frame: pd.DataFrame) -> pd.Series:
    """From the interval's width, so that it is not zero where nothing was ever won.

    Wilson's interval is as narrow as if there were Z_95**2 more games, which is undone here.
    """
    return (frame["ci_high"] - frame["ci_low"]) / (2 * Z_95) * (1 + Z_95**2 / frame["games"]) ** 0.5


def win_rates(counts: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """From the columns `won` (0 or 1) and `count`."""
    sums = counts.assign(games=counts["count"], wins=counts["count"] * counts["won"]).groupby(
        list(by), observed=True
    )
    frame = sums[["games", "wins"]].sum().reset_index()
    return _whole(with_wilson(frame, "win_rate", frame["wins"] / frame["games"], frame["games"]), "wins")


def shares(counts: pd.DataFrame, by: Sequence[str], value: str) -> pd.DataFrame:
    """Within each group: the share of `count` at each value, including those between that never occurred."""
    found = counts.groupby([*by, value], observed=True)["count"].sum().unstack(fill_value=0)
    if len(found) and pd.api.types.is_integer_dtype(found.columns):
        found = found.reindex(
            columns=pd.RangeIndex(counts[value].min(), counts[value].max() + 1, name=value), fill_value=0
        )
    frame = (
        found.melt(ignore_index=False, value_name="count")
        .reset_index()
        .sort_values([*by, value], ignore_index=True)
    )
    frame["games"] = frame.groupby(list(by), observed=True)["count"].transform("sum")
    return _whole(with_wilson(frame, "share", frame["count"] / frame["games"], frame["games"]), "count")


def pooled(frame: pd.DataFrame, by: Sequence[str], means: Sequence[str] = ()) -> pd.DataFrame:
    """Average `win_rate` and `means` over rows from independent games, giving each row the same weight."""
    margins = {f"{name}_ci": frame[f"{name}_ci"] ** 2 for name in means}
    extended = frame.assign(rarity=1 / frame["games"], seats=frame.get("seats", 1), **margins)
    groups = extended.groupby(list(by), sort=False, observed=True)
    cells = groups.size()
    effective = cells**2 / groups["rarity"].sum()  # unequal rows are worth fewer games than their sum
    result = with_wilson(
        groups[["games"]].sum(), "win_rate", groups["win_rate"].mean(), effective, groups["seats"].min()
    )
    if "seats" in frame:
        result.insert(0, "seats", groups["seats"].min())
    for name in means:
        result[name], result[f"{name}_ci"] = (
            groups[name].mean(),
            np.sqrt(groups[f"{name}_ci"].sum(min_count=1)) / cells,
        )
    return result.reset_index()
