"""The rule sets among which `tune` searches."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from islandsim.games.grid import Grid
from islandsim.games.spec import GameSpec
from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.parameters import Parameter, asked_to_vary, choices, entries
from islandsim.simulator.config.settings import GameSettings, RuleSet, value_text
from islandsim.simulator.core.cell import Cell
from islandsim.simulator.errors import InputError
from islandsim.studies.sweep import Vary
from islandsim.studies.tune.surrogate import Candidate

USUAL_REACH = 3  # steps each way, for a setting that is named without its values and has no usual ones


def _named_parameters(
    settings: GameSettings, usual: Sequence[Parameter], key: str, values: list[Any] | None
) -> list[Parameter]:
    own, now = (
        [parameter for parameter in usual if f"{parameter.key}.".startswith(f"{key}.")],
        entries(settings),
    )
    if values is not None:
        is_each_entry = isinstance(now[key], list) and not isinstance(values[0], list)
        price = own[0].price if own else 1
        keys = [f"{key}.{place + 1}" for place in range(len(now[key]))] if is_each_entry else [key]
        return [Parameter(one, values, price) for one in keys]
    if own:
        return own
    parameters = [
        Parameter(one, choices(settings, one) or range(max(value - USUAL_REACH, 0), value + USUAL_REACH + 1))
        for one, value in now.items()
        if f"{one}.".startswith(f"{key}.") and (choices(settings, one) or isinstance(value, int))
    ]
    if not parameters:
        raise InputError(f"{key} has no usual values. Give some, as in --vary {key}=0.2..0.8:0.1.")
    return parameters


def _with_present(parameter: Parameter, now: Any) -> tuple[Parameter, int]:
    """The dial with the present value among its own, and that value's place."""
    values = {value_text(value): value for value in (now, *parameter.values)}
    parameter = replace(parameter, values=list(values.values()))
    parameter = replace(parameter, values=sorted(parameter.values)) if parameter.is_ordered else parameter
    return parameter, [value_text(value) for value in parameter.values].index(value_text(now))


def _rises(values: Any) -> bool:
    return all(one <= other for one, other in pairwise(values))


@dataclass
class Candidates:
    game: GameSpec
    base: RuleSet[GameSettings]
    grid: Grid
    parameters: list[Parameter]
    start: Candidate
    bounds: list[set[str]]  # the values that each dial may have in a solution
    _built: dict[Candidate, tuple[RuleSet[GameSettings], Sequence[Cell]] | None] = field(default_factory=dict)

    @classmethod
    def of(cls, game: GameSpec, base: RuleSet[GameSettings], grid: Grid, vary: Vary) -> "Candidates":
        played = list(
            dict.fromkeys(str(cell.labels()["difficulty"]) for cell in game.cells(base.settings, grid))
        )
        usual, now = list(game.search_space.parameters(base.settings, played)), entries(base.settings)
        asked = asked_to_vary(base.settings, vary)
        wanted = [
            parameter
            for key, values in asked.items()
            for parameter in _named_parameters(base.settings, usual, key, values)
        ] or usual
        wanted = list({parameter.key: parameter for parameter in wanted}.values())
        for parameter in (one for one in wanted if asked.get(one.key)):
            with error_context(f"--vary {parameter.key}"):
                for value in parameter.values:
                    base.changed({parameter.key: value})
        parameters, start = zip(
            *(_with_present(parameter, now[parameter.key]) for parameter in wanted), strict=True
        )
        bounds = [
            {value_text(value) for value in (parameter.values if asked.get(parameter.key) else whole.values)}
            for parameter, whole in zip(wanted, parameters, strict=True)
        ]
        return cls(game, base, grid, list(parameters), start, bounds)

    @property
    def origin(self) -> Candidate:
        """The present rules; or, if the user's bounds leave those out, the nearest within them."""
        return tuple(
            min(
                (place for place, value in enumerate(parameter.values) if value_text(value) in bounds),
                key=lambda place: abs(place - start),
            )
            for parameter, start, bounds in zip(self.parameters, self.start, self.bounds, strict=True)
        )

    def changes(self, candidate: Candidate) -> dict[str, Any]:
        places = zip(self.parameters, candidate, self.start, strict=True)
        return {
            parameter.key: parameter.values[place] for parameter, place, start in places if place != start
        }

    def describe(self, candidate: Candidate) -> str:
        now = entries(self.base.settings)
        changes = self.changes(candidate).items()
        return (
            "; ".join(f"{key} {value_text(now[key])} to {value_text(value)}" for key, value in changes)
            or "no change"
        )

    def _build(self, candidate: Candidate) -> tuple[RuleSet[GameSettings], Sequence[Cell]] | None:
        """None for rules that are out of bounds, cannot be played or won, or make a rising list dip."""
        if any(
            value_text(parameter.values[place]) not in bounds
            for parameter, place, bounds in zip(self.parameters, candidate, self.bounds, strict=True)
        ):
            return None
        try:
            rule_set = self.base.changed(self.changes(candidate))
            before, after = self.base.settings.flat(), rule_set.settings.flat()
            lists = [key for key in before if f"{key}.1" in {parameter.key for parameter in self.parameters}]
            dips = any(_rises(before[key]) and not _rises(after[key]) for key in lists)
            if dips or set(rule_set.settings.warnings()) - set(self.base.settings.warnings()):
                return None
            return rule_set, self.game.cells(rule_set.settings, self.grid)
        except InputError:
            return None

    def is_allowed(self, candidate: Candidate) -> bool:
        if candidate not in self._built:
            self._built[candidate] = self._build(candidate)
        return self._built[candidate] is not None

    def built(self, candidate: Candidate) -> tuple[RuleSet[GameSettings], Sequence[Cell]]:
        if not self.is_allowed(candidate) or (built := self._built[candidate]) is None:
            raise InputError(
                f"With {self.describe(candidate)} the game cannot be played or won. Change --vary."
            )
        return built
