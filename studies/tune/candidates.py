"""The rule sets among which `tune` searches.

Each setting that may change is a `Parameter`, with a list of values. A *candidate* picks one value of each
parameter, and so stands for a rule set.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from islandsim.games.grid import Grid
from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.parameters import Parameter, Vary, asked_to_vary, choices, values_by_key
from islandsim.simulator.config.settings import GameSettings, RuleSet, value_text
from islandsim.simulator.core.cell import Cell
from islandsim.simulator.errors import InputError, arg
from islandsim.studies.context import StudyContext, label_values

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


class CandidateSpace:
    """The candidates that `vary` allows, or else the game's default ones, and their rule sets and cells.

    Attributes
    ----------
    parameters : list of Parameter
        What may change. Each has its value in `base` among its values, even if `vary` leaves that out.
    unchanged : Candidate
        The candidate that stands for `base`.
    start : Candidate
        Where the search begins: `unchanged`, or the nearest candidate with values that `vary` allows.
    seat_settings : set of str
        The settings that even out the seats. Only with `for_seats` are they among the default parameters.
    """

    def __init__(
        self,
        context: StudyContext,
        base: RuleSet[GameSettings],
        grid: Grid,
        vary: Vary,
        *,
        for_seats: bool = False,
    ) -> None:
        self._game = game = context.game
        self._base = base
        self._grid = grid
        self._built: dict[Candidate, tuple[RuleSet[GameSettings], Sequence[Cell]] | None] = {}
        cells = game.cells(base.settings, grid)
        self._played = context.combinations(cells)
        self._usual = context.usual_combination(base, cells)
        self._settings = settings = base.settings.for_cell(*self._usual)  # from which changes are counted
        self._old_warnings = self._warnings(base)
        most_players = max(map(int, label_values(cells, "players")))
        seat_parameters = list(game.search_space.seat_parameters(most_players))
        self.seat_settings = {setting_of(one) for one in seat_parameters}
        defaults = list(game.search_space.parameters(settings, label_values(cells, "difficulty")))
        defaults += seat_parameters if for_seats else []
        defaults = [one for one in defaults if not context.is_settled(one.key)]
        asked = asked_to_vary(settings, vary)
        context.check_matter("vary", asked)
        named = [one for key in asked for one in _parameters_for(settings, defaults, key, asked[key])]

        self.parameters: list[Parameter] = []
        self.unchanged: Candidate = ()
        self.start: Candidate = ()
        self._allowed: list[list[int]] = []  # for each parameter, the indices that a solution may have
        current = values_by_key(settings)
        for parameter in {one.key: one for one in named or defaults}.values():
            self._add(parameter, current[parameter.key], has_given_values=bool(asked.get(parameter.key)))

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
        self.start += (min(allowed, key=lambda index: abs(index - unchanged)),)
        self._allowed.append(allowed)

    def changes(self, candidate: Candidate) -> dict[str, Any]:
        """The candidate's values that differ from the base rules, by key."""
        indices = zip(self.parameters, candidate, self.unchanged, strict=True)
        return {one.key: one.values[index] for one, index, unchanged in indices if index != unchanged}

    def describe(self, candidate: Candidate) -> str:
        """The candidate's changes in words: "hand_limit 5 to 6; sandbag_cards 2 to 3"."""
        old = values_by_key(self._settings)
        changes = self.changes(candidate).items()
        texts = [f"{key} {value_text(old[key])} to {value_text(value)}" for key, value in changes]
        return "; ".join(texts) or "no change"

    def _warnings(self, rule_set: RuleSet[GameSettings]) -> set[str]:
        return {warning for one in rule_set.played_in(self._played) for warning in one.settings.warnings()}

    def _try_build(self, candidate: Candidate) -> tuple[RuleSet[GameSettings], Sequence[Cell]] | None:
        if any(index not in allowed for index, allowed in zip(candidate, self._allowed, strict=True)):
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
            return rule_set, self._game.cells(rule_set.settings, self._grid)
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
