"""Overrides: settings that hold only at some difficulties, or for some numbers of players.

An override is a dict, as `[[overrides]]` gives it in a rules file. Its *conditions* are the keys `difficulty`
and `players`, and every other key is a change to a setting. `GameSettings.for_cell` applies them.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.names import match, quoted, same
from islandsim.simulator.errors import InputError

OVERRIDES = "overrides"  # the setting that lists them
CONDITIONS = ("difficulty", "players")
MAX_OVERRIDES = 200

Override = dict[str, Any]


class Combination(NamedTuple):
    """A difficulty and a number of players, which decide the overrides that apply to a cell."""

    difficulty: str | None  # None for a position that has no difficulty
    players: int

    @classmethod
    def of_labels(cls, labels: Mapping[str, Any]) -> Self:
        """The combination of a cell with these labels, or of a row of results."""
        return cls(labels["difficulty"], int(labels["players"]))

    @classmethod
    def of_position(cls, position: Any) -> Self:
        """The combination of a position of any game. Forbidden Island's have no difficulty."""
        return cls(getattr(position, "difficulty", None), len(position.players))


def changes_of(override: Override) -> dict[str, Any]:
    """An override without its conditions."""
    return {key: value for key, value in override.items() if key not in CONDITIONS}


def conditions_of(override: Override) -> dict[str, Any]:
    """An override without its changes."""
    return {key: override[key] for key in CONDITIONS if key in override}


def applies(override: Override, difficulty: str | None, players: int) -> bool:
    """Whether a difficulty and a number of players meet all of a checked override's conditions."""
    is_named = "difficulty" not in override or difficulty in override["difficulty"]
    return is_named and players in override.get("players", [players])


def _listed(override: Override, condition: str) -> list[Any]:
    """The values of a condition, which may be given as one value or as a list."""
    values = override[condition] if isinstance(override[condition], list) else [override[condition]]
    if not values:
        raise InputError("It is empty, so the override would never apply. Give a value, or remove it.")
    return values


def with_checked_conditions(
    override: Override, difficulties: Iterable[str], aliases: Mapping[str, str], counts: range
) -> Override:
    """The override with its conditions first, each as a list of the game's difficulties or player counts."""
    conditions: dict[str, list[Any]] = {}
    if "difficulty" in override:
        with error_context("difficulty"):
            names = _listed(override, "difficulty")
            conditions["difficulty"] = [match("difficulty", str(one), difficulties, aliases) for one in names]
    if "players" in override:
        with error_context("players"):
            conditions["players"] = _listed(override, "players")
            if wrong := [one for one in conditions["players"] if type(one) is not int or one not in counts]:
                raise InputError(
                    f"Give a number from {counts[0]} to {counts[-1]}, or a list such as [2, 3], "
                    f"not {quoted(wrong[0])}."
                )
    if not conditions:
        raise InputError("It does not say when it applies. Add players, difficulty or both.")
    return conditions | changes_of(override)


def in_winning_order(rules: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a rules file, then its overrides, then `changes`: each wins over those before it."""
    keys = sorted((key for key in rules if key not in changes), key=lambda key: same(str(key), OVERRIDES))
    return {key: rules[key] for key in keys} | dict(changes)


def _either(values: Iterable[object]) -> str:
    """Distinct values as "a, b or c"."""
    *others, last = dict.fromkeys(map(str, values))
    return f"{', '.join(others)} or {last}" if others else last


def conditions_text(difficulty: Sequence[str | None] = (), players: Sequence[int] = ()) -> str:
    """Conditions in words, such as "on novice with 1 or 2 players"."""
    words = [f"on {_either(difficulty)}"] if any(difficulty) else []
    if players:
        words.append(f"with {_either(players)} player{'' if set(players) == {1} else 's'}")
    return " ".join(words)


def describe(some: Collection[Combination], among: Collection[Combination]) -> str:
    """The fewest conditions that tell some combinations from the rest, in words. Empty if it takes none."""
    difficulties, counts = [one.difficulty for one in some], [one.players for one in some]
    for difficulty, players in (([], []), ([], counts), (difficulties, []), (difficulties, counts)):
        conditions: Override = {"difficulty": difficulty, "players": players}
        given = {name: values for name, values in conditions.items() if values}
        if {one for one in among if applies(given, *one)} <= set(some):
            return conditions_text(**given)
    return ", or ".join(conditions_text([one.difficulty], [one.players]) for one in some)
