"""A run's integer counts as tidy DataFrames."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from islandsim.simulator.config.settings import RuleSet
from islandsim.simulator.core.cell import Labels, Tally
from islandsim.simulator.core.intervals import mean_and_margin


def evening_weights(games: pd.Series) -> pd.Series:
    """Factors that bring samples to their harmonic mean, which is what an even average of them is worth."""
    return (1 / (games * (1 / games).mean())).round(12)


@dataclass(frozen=True)
class CellCounts:
    labels: Labels
    games: int
    tally: Tally


@dataclass(frozen=True)
class Tallies:
    """The cells of a run that have games. Frames are indexed, or keyed, by the cell's number."""

    counts: Sequence[CellCounts]

    @cached_property
    def cells(self) -> pd.DataFrame:
        return pd.DataFrame([{**cell.labels, "games": cell.games} for cell in self.counts]).rename_axis(
            "cell"
        )

    def frame(self, name: str, *axes: str) -> pd.DataFrame:
        """One tally's entries that are not zero: the columns `cell`, its axes and `count`."""
        blocks = []
        for number, cell in enumerate(self.counts):
            places = cell.tally[name].nonzero()
            blocks.append(
                np.column_stack([np.full(len(places[0]), number), *places, cell.tally[name][places]])
            )
        return pd.DataFrame(np.concatenate(blocks), columns=["cell", *axes, "count"])

    def labelled(self, name: str, *axes: str, within: Sequence[str] | None = None) -> pd.DataFrame:
        """`frame` with each cell's labels, which sort in the order of the run.

        Counts that will be added up `within` some labels are scaled so that each cell counts alike.
        """
        cells = self.cells.drop(columns="games")
        orders = {
            label: pd.CategoricalDtype(cells[label].unique())
            for label in cells.select_dtypes(exclude="number")
        }
        frame = self.frame(name, *axes).join(cells.astype(orders), on="cell")
        if within is None:
            return frame
        weights = self.cells.groupby(list(within))["games"].transform(evening_weights)
        return frame.assign(count=frame["count"] * frame["cell"].map(weights))


@dataclass(frozen=True)
class RunData:
    """One run, as reports take it."""

    name: str
    rule_set: RuleSet[Any]
    rows: pd.DataFrame
    tallies: Tallies
    meta: dict[str, Any]


def mean_of(frame: pd.DataFrame, value: str, name: str, by: Sequence[str] = ("cell",)) -> pd.DataFrame:
    """From counts of a figure: its mean as `name`, and the half-width of its interval as `name_ci`."""
    total = frame["count"] * frame[value].astype(float)
    sums = (
        frame.assign(total=total, squares=total * frame[value])
        .groupby(list(by))[["count", "total", "squares"]]
        .sum()
    )
    mean, margin = mean_and_margin(sums["count"], sums["total"], sums["squares"])
    return pd.DataFrame({name: mean, f"{name}_ci": margin})
