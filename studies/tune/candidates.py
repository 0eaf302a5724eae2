"""The rule sets among which `tune` searches.

Each setting that may change is a `Parameter`, with a list of values. A *candidate* picks one value of each
parameter, and so stands for a rule set.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.overrides import Combination
from islandsim.simulator.config.parameters import Parameter, asked_to_vary, choices, values_by_key
from islandsim.simulator.config.settings import GameSettings, RuleSet, value_text
from islandsim.simulator.core.cell import Cell
from islandsim.simulator.errors import InputError, arg
from islandsim.studies.context import StudyContext, label_values
from islandsim.studies.tune.request import Request, Solution, describe_changes

FURTHER_STEP_COST = 0.6  # of each step of a parameter after the first, relative to the first
DEFAULT_STEPS = 3  # each way, for a number that has no values from the user and none from the game

Candidate = tuple[int, ...]  # for each parameter, an index into its values


def _parameters_for(
    settings: GameSettings, defaults: Sequence[Parameter], key: str, values: list[Any] | None
) -> list[Parameter]:
    """The parameters for one key of `vary`: that setting, or each of its parts.

    Without `values`, they take those of the game's `defaults`, or else all their choices or nearby numbers.
    """
    current = values_by_key(settings)
    own_defaults = [one for one in defaults if f"{one.key}.".startswith(f"{key}.")]
    if values is not None:
        is_for_each_entry = isinstance(current[key], list) and not isinstance(values[0], list)
        keys = [f"{key}.{index + 1}" for index in range(len(current[key]))] if is_for_each_entry else [key]
        return [Parameter(one, values, own_defaults[0].step_cost if own_defaults else 1) for one in keys]
    parameters = own_defaults or [
        Parameter(one, choices(settings, one) or range(max(now - DEFAULT_STEPS, 0), now + DEFAULT_STEPS + 1))
        for one, now in current.items()
        if f"{one}.".startswith(f"{key}.") and (choices(settings, one) or isinstance(now, int))
    ]
    if not parameters:
        example = arg("vary", f"{key}=0.2..0.8:0.1")
        raise InputError(f"{key} has no usual values. Give some, as in {example}.")
    return parameters


def _including(parameter: Parameter, value: Any) -> Parameter:
    """The parameter with `value` among its values. Numbers are sorted."""
    values = list({value_text(one): one for one in (value, *parameter.values)}.values())
    widened = replace(parameter, values=values)
    return replace(parameter, values=sorted(values)) if widened.is_ordered else widened


def setting_of(parameter: Parameter) -> str:
    """The setting that a parameter varies: its own key, or that of the list of which it is an entry."""
    return parameter.key.rstrip("0123456789").rstrip(".")


def _never_falls(values: Any) -> bool:
    return all(one <= other for one, other in pairwise(values))


def beyond_the_box(
    context: StudyContext, rule_set: RuleSet[GameSettings], combinations: Sequence[Combination]
) -> list[str]:
    """What these combinations of the rules need that the printed game lacks."""
    if (needs := context.game.search_space.beyond_the_box) is None:
        problem = f"{context.game.title}'s cards and board are assumed, so what its box holds is not known."
        raise InputError(f"{problem} Leave {arg('in_the_box', True)} out.")
    return list(
        dict.fromkeys(need for one in rule_set.played_in(combinations) for need in needs(one.settings))
    )


def change_costs(parameters: Sequence[Parameter], start: Candidate, candidates: Any) -> Any:
    """How large a change from `start` each candidate is, given one or an array of them."""
    steps = np.abs(np.subtract(candidates, start))
    further_steps = (steps - 1) * [one.is_ordered for one in parameters]
    return ((steps > 0) * (1 + FURTHER_STEP_COST * further_steps)) @ [one.step_cost for one in parameters]


class CandidateSpace:
    """The candidates that `vary` allows, or else the game's default ones, and their rule sets and cells.

    `designs` is a further parameter, such as the island's shape. `in_table` says that the cells are one
    entry of a set-up table.

    Attributes
    ----------
    parameters : list of Parameter
        What may change. Each has its value in `base` among its values, even if `vary` leaves that out.
    unchanged : Candidate
        The candidate that stands for `base`.
    start : Candidate
        Where the search begins: `unchanged`, or the nearest candidate with values that `vary` allows. It has
        no new design, and so is not allowed itself if one is wanted.
    allowed : list of list of int
        For each parameter, the indices that a solution may have.
    seat_settings : set of str
        The settings that even out the seats. Only with `for_seats` are they among the default parameters.
    """

    def __init__(
        self,
        request: Request,
        *,
        for_seats: bool = False,
        in_table: bool = False,
        designs: Parameter | None = None,
    ) -> None:
        self._request = request
        context, cells = request.context, request.cells
        self._base = request.base
        self._built: dict[Candidate, tuple[RuleSet[GameSettings], Sequence[Cell]] | None] = {}
        self._played = context.combinations(cells)
        self._usual = context.usual_combination(self._base, cells)
        # Changes are counted from these settings.
        self._settings = settings = self._base.settings.for_cell(*self._usual)
        self._old_warnings = self._warnings(self._base)
        search_space = context.game.search_space
        seat_parameters = list(search_space.seat_parameters(max(map(int, label_values(cells, "players")))))
        self.seat_settings = {setting_of(one) for one in seat_parameters}
        defaults = list(search_space.parameters(settings, label_values(cells, "difficulty")))
        defaults += seat_parameters if for_seats else []
        defaults = [one for one in defaults if not context.is_settled(one.key)]
        asked = asked_to_vary(settings, request.vary)
        context.check_matter("vary", asked)
        named = [one for key in asked for one in _parameters_for(settings, defaults, key, asked[key])]
        named += [designs] if designs else []
        if in_table:
            defaults = [one for one in defaults if setting_of(one) not in search_space.same_in_every_cell]

        self.parameters: list[Parameter] = []
        self.unchanged: Candidate = ()
        self.start: Candidate = ()
        self.allowed: list[list[int]] = []
        current = values_by_key(settings)
        for parameter in {one.key: one for one in named or defaults}.values():
            if request.in_the_box:
                parameter = self._kept_in_the_box(parameter, is_named=bool(named))
            if parameter.values:
                has_given_values = bool(asked.get(parameter.key)) or parameter.has_designs
                self._add(parameter, current[parameter.key], has_given_values=has_given_values)

    def _beyond_the_box(self, rule_set: RuleSet[GameSettings]) -> list[str]:
        return beyond_the_box(self._request.context, rule_set, self._played)

    def _kept_in_the_box(self, parameter: Parameter, *, is_named: bool) -> Parameter:
        """The parameter with the values that need only the printed components; with none if no other does."""
        kept, needs = [], []
        for value in parameter.values:
            with suppress(InputError):
                needs += (own := self._beyond_the_box(self._base.changed({parameter.key: value})))
                kept += [] if own else [value]
        if not needs:
            return parameter
        if any(value != values_by_key(self._settings)[parameter.key] for value in kept):
            return replace(parameter, values=kept)
        if is_named:
            flags = f"{arg('vary', setting_of(parameter))} or {arg('in_the_box', True)}"
            raise InputError(f"To change {setting_of(parameter)} so takes {needs[0]}. Leave out {flags}.")
        return replace(parameter, values=[])

    def _add(self, parameter: Parameter, current: Any, *, has_given_values: bool) -> None:
        """Add a parameter. If the user gave its values, check them, and allow no other in a solution."""
        widened = _including(parameter, current)
        texts = [value_text(value) for value in widened.values]
        allowed = list(range(len(texts)))
        if has_given_values:
            with error_context(arg("vary", parameter.key)):
                for value in parameter.values:
                    self._base.changed({parameter.key: value})
            allowed = sorted(texts.index(value_text(value)) for value in parameter.values)
        unchanged = texts.index(value_text(current))
        self.parameters.append(widened)
        self.unchanged += (unchanged,)
        nearest = min(allowed, key=lambda index: abs(index - unchanged))
        self.start += (unchanged if parameter.has_designs else nearest,)
        self.allowed.append(allowed)

    def changes(self, candidate: Candidate) -> dict[str, Any]:
        """The candidate's values that differ from the base rules, by key."""
        indices = zip(self.parameters, candidate, self.unchanged, strict=True)
        return {one.key: one.values[index] for one, index, unchanged in indices if index != unchanged}

    def describe(self, candidate: Candidate) -> str:
        """The candidate's changes in words: "hand_limit 5 to 6; sandbag_cards 2 to 3"."""
        return describe_changes(self.changes(candidate), values_by_key(self._settings))

    def _warnings(self, rule_set: RuleSet[GameSettings]) -> set[str]:
        return {warning for one in rule_set.played_in(self._played) for warning in one.settings.warnings()}

    def _try_build(self, candidate: Candidate) -> tuple[RuleSet[GameSettings], Sequence[Cell]] | None:
        if any(index not in allowed for index, allowed in zip(candidate, self.allowed, strict=True)):
            return None
        try:
            rule_set = self._base.changed(self.changes(candidate))
            before, after = self._settings.flat(), rule_set.settings.for_cell(*self._usual).flat()
            varied_lists = [key for key in before if f"{key}.1" in {one.key for one in self.parameters}]
            rising = [
                key for key in varied_lists if key not in self.seat_settings and _never_falls(before[key])
            ]
            falls = not all(_never_falls(after[key]) for key in rising)
            if falls or self._warnings(rule_set) - self._old_warnings:
                return None
            if self._request.in_the_box and self._beyond_the_box(rule_set):
                return None
            return rule_set, self._request.cells_under(rule_set)
        except InputError:
            return None

    def is_allowed(self, candidate: Candidate) -> bool:
        """Whether it keeps to `vary`, can be played, draws no new warning, and keeps a rising list rising."""
        if candidate not in self._built:
            self._built[candidate] = self._try_build(candidate)
        return self._built[candidate] is not None

    def build(self, candidate: Candidate) -> tuple[RuleSet[GameSettings], Sequence[Cell]]:
        """The candidate's rule set and cells. Raises InputError if it is not allowed."""
        if not self.is_allowed(candidate) or (built := self._built[candidate]) is None:
            changes = self.describe(candidate)
            raise InputError(f"With {changes} the game cannot be played or won. Change {arg('vary')}.")
        return built

    def solution(self, candidate: Candidate) -> Solution:
        """The candidate as a search's answer."""
        return Solution(self.build(candidate)[0], self.describe(candidate), self.changes(candidate))

    @property
    def varied(self) -> list[str]:
        """The settings that may change."""
        return list(dict.fromkeys(map(setting_of, self.parameters)))
