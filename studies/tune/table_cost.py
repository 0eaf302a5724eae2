"""Choose the set-up table that is easiest to read, from each entry's options.

A table's cost is that of its entries' own candidates, and more for each setting that it must list, for each
difference between neighbouring entries, and for a setting that gets easier where the level gets harder.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from islandsim.simulator.config.overrides import Combination
from islandsim.simulator.config.parameters import Parameter
from islandsim.studies.tune.candidates import Candidate

SETTING_COST = 2  # of listing a setting, as a multiple of the cost of one step of it
DIFFERENCE_COST = 0.1  # of each setting in which two neighbours differ
REVERSAL_COST = 4  # of each unit of log-odds by which a setting eases a level that is to be harder
SWEEPS = 3  # how many times each entry is chosen anew, given its neighbours


class Options(NamedTuple):
    """The candidates that one entry may have."""

    candidates: Any  # an array with a row for each
    costs: Any
    start: Any


class TableCost:
    """Prices and chooses tables for the entries that have these `targets`, in the grid's order."""

    def __init__(
        self,
        targets: Mapping[Combination, float],
        parameters: Sequence[Parameter],
        step_effects: Sequence[float],
    ) -> None:
        self._setting_costs = SETTING_COST * np.array([one.step_cost for one in parameters])
        self._easing = np.multiply(step_effects, [one.is_ordered for one in parameters])
        # For each entry: its neighbours, each with 1 for an easier level, -1 for a harder one, or else 0.
        self._neighbours: list[list[tuple[int, float]]] = [[] for _ in targets]
        entries, rates = list(targets), list(targets.values())
        for field in Combination._fields:
            for value in dict.fromkeys(getattr(entry, field) for entry in entries):
                line = [number for number, entry in enumerate(entries) if getattr(entry, field) == value]
                for one, other in pairwise(line):
                    sign = np.sign(rates[other] - rates[one]) if field == "players" else 0
                    self._neighbours[one].append((other, sign))
                    self._neighbours[other].append((one, -sign))

    def _neighbour_costs(self, entry: int, candidates: Any, table: Any) -> Any:
        """What each of an entry's candidates costs beside its neighbours in `table`."""
        costs = 0
        for neighbour, sign in self._neighbours[entry]:
            steps = candidates - table[neighbour]
            reversals = np.maximum(sign * steps * self._easing, 0)
            costs += (DIFFERENCE_COST * (steps != 0) + REVERSAL_COST * reversals).sum(axis=-1)
        return costs

    def _cheapest_without(self, options: Sequence[Options], is_barred: Any) -> tuple[float, Any]:
        """The cost of a cheap table that leaves the barred parameters as they start, and that table."""
        own_costs = [
            np.where(((one.candidates != one.start) & is_barred).any(axis=1), np.inf, one.costs)
            for one in options
        ]
        picks = [int(costs.argmin()) for costs in own_costs]
        table = np.array([one.candidates[pick] for one, pick in zip(options, picks, strict=True)])
        for entry, one in [*enumerate(options)] * SWEEPS:
            picks[entry] = (own_costs[entry] + self._neighbour_costs(entry, one.candidates, table)).argmin()
            table[entry] = one.candidates[picks[entry]]
        cost = self._setting_costs @ (table != [one.start for one in options]).any(axis=0)
        for entry, pick in enumerate(picks):  # each two neighbours are met twice
            cost += own_costs[entry][pick] + self._neighbour_costs(entry, table[entry], table) / 2
        return cost, table

    def cheapest(self, options: Sequence[Options]) -> list[Candidate]:
        """A candidate for each entry. One setting after another is barred, for as long as that pays."""
        is_barred = np.zeros(len(self._setting_costs), bool)
        cost, table = self._cheapest_without(options, is_barred)
        while (used := np.flatnonzero((table != [one.start for one in options]).any(axis=0))).size:
            trials = [is_barred | (np.arange(len(is_barred)) == number) for number in used]
            results = [self._cheapest_without(options, trial) for trial in trials]
            best = min(range(len(trials)), key=lambda number: results[number][0])
            if results[best][0] >= cost:
                break
            is_barred, (cost, table) = trials[best], results[best]
        return [tuple(row) for row in table.tolist()]
