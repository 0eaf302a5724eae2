"""The rule sets among which `tune` searches."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from islandsim.games.grid import Grid
from islandsim.games.spec import Game
from islandsim.simulator.config.files import blaming
from islandsim.simulator.config.parameters import Dial, asked_to_vary, choices, entries
from islandsim.simulator.config.settings import GameSettings, Rulebook, value_text
from islandsim.simulator.core.cell import Cell
from islandsim.simulator.errors import InputError
from islandsim.studies.sweep import Vary
from islandsim.studies.tune.surrogate import Candidate

USUAL_REACH = 3  # steps each way, for a setting that is named without its values and has no usual ones


def _named_dials(
    settings: GameSettings, usual: Sequence[Dial], key: str, values: list[Any] | None
) -> list[Dial]:
    own, now = [dial for dial in usual if f"{dial.key}.".startswith(f"{key}.")], entries(settings)
    if values is not None:
        is_each_entry = isinstance(now[key], list) and not isinstance(values[0], list)
        price = own[0].price if own else 1
        keys = [f"{key}.{place + 1}" for place in range(len(now[key]))] if is_each_entry else [key]
        return [Dial(one, values, price) for one in keys]
    if own:
        return own
    dials = [
        Dial(one, choices(settings, one) or range(max(value - USUAL_REACH, 0), value + USUAL_REACH + 1))
        for one, value in now.items()
        if f"{one}.".startswith(f"{key}.") and (choices(settings, one) or isinstance(value, int))
    ]
    if not dials:
        raise InputError(f"{key} has no usual values. Give some, as in --vary {key}=0.2..0.8:0.1.")
    return dials


def _with_present(dial: Dial, now: Any) -> tuple[Dial, int]:
    """The dial with the present value among its own, and that value's place."""
    values = {value_text(value): value for value in (now, *dial.values)}
    dial = replace(dial, values=list(values.values()))
    dial = replace(dial, values=sorted(dial.values)) if dial.is_ordered else dial
    return dial, [value_text(value) for value in dial.values].index(value_text(now))


def _rises(values: Any) -> bool:
    return all(one <= other for one, other in pairwise(values))


@dataclass
class Space:
    game: Game
    base: Rulebook[GameSettings]
    grid: Grid
    dials: list[Dial]
    start: Candidate
    bounds: list[set[str]]  # the values that each dial may have in a solution
    _built: dict[Candidate, tuple[Rulebook[GameSettings], Sequence[Cell]] | None] = field(
        default_factory=dict
    )

    @classmethod
    def of(cls, game: Game, base: Rulebook[GameSettings], grid: Grid, vary: Vary) -> "Space":
        played = list(
            dict.fromkeys(str(cell.labels()["difficulty"]) for cell in game.cells(base.settings, grid))
        )
        usual, now = list(game.levers.dials(base.settings, played)), entries(base.settings)
        asked = asked_to_vary(base.settings, vary)
        wanted = [
            dial for key, values in asked.items() for dial in _named_dials(base.settings, usual, key, values)
        ] or usual
        wanted = list({dial.key: dial for dial in wanted}.values())
        for dial in (one for one in wanted if asked.get(one.key)):
            with blaming(f"--vary {dial.key}"):
                for value in dial.values:
                    base.changed({dial.key: value})
        dials, start = zip(*(_with_present(dial, now[dial.key]) for dial in wanted), strict=True)
        bounds = [
            {value_text(value) for value in (dial.values if asked.get(dial.key) else whole.values)}
            for dial, whole in zip(wanted, dials, strict=True)
        ]
        return cls(game, base, grid, list(dials), start, bounds)

    @property
    def origin(self) -> Candidate:
        """The present rules; or, if the user's bounds leave those out, the nearest within them."""
        return tuple(
            min(
                (place for place, value in enumerate(dial.values) if value_text(value) in bounds),
                key=lambda place: abs(place - start),
            )
            for dial, start, bounds in zip(self.dials, self.start, self.bounds, strict=True)
        )

    def changes(self, candidate: Candidate) -> dict[str, Any]:
        places = zip(self.dials, candidate, self.start, strict=True)
        return {dial.key: dial.values[place] for dial, place, start in places if place != start}

    def describe(self, candidate: Candidate) -> str:
        now = entries(self.base.settings)
        changes = self.changes(candidate).items()
        return (
            "; ".join(f"{key} {value_text(now[key])} to {value_text(value)}" for key, value in changes)
            or "no change"
        )

    def _build(self, candidate: Candidate) -> tuple[Rulebook[GameSettings], Sequence[Cell]] | None:
        """None for rules that are out of bounds, cannot be played or won, or make a rising list dip."""
        if any(
            value_text(dial.values[place]) not in bounds
            for dial, place, bounds in zip(self.dials, candidate, self.bounds, strict=True)
        ):
            return None
        try:
            rulebook = self.base.changed(self.changes(candidate))
            before, after = self.base.settings.flat(), rulebook.settings.flat()
            lists = [key for key in before if f"{key}.1" in {dial.key for dial in self.dials}]
            dips = any(_rises(before[key]) and not _rises(after[key]) for key in lists)
            if dips or set(rulebook.settings.warnings()) - set(self.base.settings.warnings()):
                return None
            return rulebook, self.game.cells(rulebook.settings, self.grid)
        except InputError:
            return None

    def is_allowed(self, candidate: Candidate) -> bool:
        if candidate not in self._built:
            self._built[candidate] = self._build(candidate)
        return self._built[candidate] is not None

    def built(self, candidate: Candidate) -> tuple[Rulebook[GameSettings], Sequence[Cell]]:
        if not self.is_allowed(candidate) or (built := self._built[candidate]) is None:
            raise InputError(
                f"With {self.describe(candidate)} the game cannot be played or won. Change --vary."
            )
        return built
